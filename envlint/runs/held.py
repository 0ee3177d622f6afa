"""A reader of rollouts that are already in memory."""

from collections.abc import Iterator, Sequence

from envlint.runs.records import Header, Transcript

_NO_HEADER = Header(format="held", records_errors=False)


class HeldReader:
    def __init__(self, rows: Sequence[Transcript], header: Header = _NO_HEADER) -> None:
        self.rows = rows
        self._header = header

    def __iter__(self) -> Iterator[Transcript]:
        for place, row in enumerate(self.rows):
            row.locator = place  # Its old one led to a file that is no longer open.
            yield row

    def header(self) -> Header:
        return self._header

    def fetch(self, locator: int) -> Transcript:
        return self.rows[locator]
