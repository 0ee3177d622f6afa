"""What every container gives: rows in order, and any one of them again."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from envlint.runs.limits import SAMPLED_BYTES, SAMPLED_ROWS
from envlint.runs.values import MALFORMED, Json


class Position(NamedTuple):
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

    def part(self, position: Position) -> str | None:
        """What to call a row's place, where a line would not lead a person to it."""
        return None

    def first_rows(self) -> Iterator[Json]:
        size = 0
        for count, (entry, position) in enumerate(self.entries(), start=1):
            with suppress(*MALFORMED):
                yield self.parse(entry)
            size += position.size
            if count == SAMPLED_ROWS or size > SAMPLED_BYTES:
                return
