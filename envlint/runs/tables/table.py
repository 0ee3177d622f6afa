"""What every container gives: rows in order, and any one of them again."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from envlint.record import Record
from envlint.runs.limits import SAMPLED_BYTES, SAMPLED_ROWS
from envlint.runs.records import CutOff
from envlint.runs.values import MALFORMED, Json


class Position(Record):
    """The locator of a rollout: the bytes of the row that holds it, and its place in that."""

    offset: int
    size: int
    line: int  # or the row's number, where the container has no lines
    place: int = 0


class Table(ABC):
    """An entry is a row as the container holds it. Parsing it can fail without ending the table."""

    top: Json = {}  # noqa: RUF012 (never changed) What the container holds besides its rows.

    @abstractmethod
    def entries(self) -> Iterator[tuple[Any, Position]]:
        """Stream from the start."""

    @abstractmethod
    def parse(self, entry: Any) -> Json:
        """Raises ValueError if the entry is not a row."""

    @abstractmethod
    def row_at(self, position: Position) -> Json: ...

    def resume_at(self, position: Position | None) -> None:  # noqa: B027
        """Let `entries` start at this row if the container can; with None, at the first again."""

    def part(self, position: Position) -> str | None:
        """What to call a row's place, where a line would not lead a person to it."""
        return None

    def rows(self, most_bytes: float = float("inf")) -> Iterator[Json]:
        """Those that can be read."""
        size = 0
        try:
            for entry, position in self.entries():
                with suppress(*MALFORMED):
                    yield self.parse(entry)
                if (size := size + position.size) > most_bytes:
                    return
        except CutOff:  # The rows before it tell the format, and its reader will meet it again.
            if not size:
                raise

    def first_rows(self) -> Iterator[Json]:
        return islice(self.rows(SAMPLED_BYTES), SAMPLED_ROWS)
