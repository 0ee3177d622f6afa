"""Walk the rows of any container, setting aside bad ones and the totals that a spreadsheet adds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Literal

from envlint.errors import EnvlintError, Location
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import NO_FIELDS, Fields
from envlint.readers.files import STDIN, as_saved, beside, read_sidecar
from envlint.readers.layout import place_of
from envlint.readers.totals import Totals
from envlint.readers.transcript import Header, Transcript, Unreadable
from envlint.readers.values import MALFORMED, Json, describe


class RowReader(ABC):
    """`fields` are those that the user mapped. They replace what the format itself would read."""

    def __init__(self, table: Table, path: str, fields: Fields = NO_FIELDS) -> None:
        self.table = table
        self.path = path
        self.fields = fields
        self.place = place_of(path)
        if (
            "step" in fields.sources and not fields.sources["step"]
        ):  # The user says that there are none.
            self.place = self.place._replace(step=None)
        self.steps_from: Literal["rows", "path"] | None = None
        self.unreadable: list[Unreadable] = []
        self.rows_of_totals: list[Position] = []
        self.notes: dict[str, None] = {}  # each once, in order
        self.fetched: tuple[int, list[Transcript]] = (-1, [])

    @abstractmethod
    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        """The rollouts of one row. Raises ValueError if it is not a row of this format."""

    @abstractmethod
    def own_header(self) -> Header: ...

    def totals(self) -> Totals | None:
        """Only a flat table can have rows of totals."""
        return None

    def __iter__(self) -> Iterator[Transcript]:
        self.unreadable, self.rows_of_totals = [], []
        totals = self.totals()
        for entry, position in self.table.entries():
            cells = entry if isinstance(entry, list) else None
            try:
                row = self.table.parse(entry)
                if totals and totals.is_total(row, cells or row.values()):
                    self.rows_of_totals.append(position)
                else:
                    yield from self.read(row, position)
            except MALFORMED as error:
                if totals and cells and totals.is_short_total(cells):
                    self.rows_of_totals.append(position)
                else:
                    part = self.table.part(position)
                    self.unreadable.append(Unreadable(position.line, describe(error), part))

    def fetch(self, locator: Position) -> Transcript:
        # A rule may ask for a rollout's text, info and calls in turn, so keep the last row.
        if self.fetched[0] != locator.offset:
            row = self.table.row_at(locator)
            self.fetched = locator.offset, self.read(row, locator._replace(place=0))
        return self.fetched[1][locator.place]

    def header(self) -> Header:
        header = self.own_header()
        return header._replace(
            unreadable=self.unreadable,
            steps_from=self.steps_from,
            records_errors=header.records_errors or "error" in self.fields.sources,
            notes=[*self.notes, *self.fields.notes, *self._totals_in_words(), *header.notes],
            columns={**header.columns, **self.fields.in_words()},
        )

    def with_sidecar(self, header: Header, name: str, read: Callable[[str], Json]) -> Header:
        return header if self.path == STDIN else with_sidecar(header, beside(self.path, name), read)

    def _totals_in_words(self) -> Iterator[str]:
        if self.rows_of_totals:
            first, *rest = self.rows_of_totals
            place = self.table.part(first) or f"line {first.line}"
            yield f"Left out as totals: {place}{f' and {len(rest)} more' if rest else ''}."

    def read(self, row: Json, position: Position) -> list[Transcript]:
        found = self.transcripts(row, position)
        changes = self.fields.read(row) if found else {}
        if part := self.table.part(position):
            changes["part"] = part
        for each in found:
            for name, value in changes.items():
                setattr(each, name, value)
            if each.step is not None:
                self.steps_from = "rows"
            elif self.place.step is not None:
                each.step, self.steps_from = self.place.step, self.steps_from or "path"
            if self.place.evaluation and each.step is not None and "evaluation" not in changes:
                each.evaluation = True
        return found


def with_sidecar(header: Header, path: str, read: Callable[[str], Json]) -> Header:
    """Complete a header from a settings file of the run, if it is there."""
    path = as_saved(path)
    try:
        content = read_sidecar(path)
        settings = read(content) if content is not None else {}
    except MALFORMED as error:
        message = f"cannot be read ({describe(error)}); repair it, or remove it to lint the rows"
        raise EnvlintError(message, Location(path)) from None
    known: Json = {key: value for key, value in settings.items() if value is not None}
    return header._replace(**known)
