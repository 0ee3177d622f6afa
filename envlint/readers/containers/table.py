"""What every container gives: rows in order, and any one of them again. JSONL is the plainest."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

from envlint.errors import EnvlintError, Location
from envlint.readers.files import (
    CONFLICT,
    CONFLICT_MARKER,
    MAX_VALUE_BYTES,
    MB,
    SAMPLED_BYTES,
    SAMPLED_ROWS,
)
from envlint.readers.transcript import CutOff
from envlint.readers.values import MALFORMED, Json, mapping, parse_json
from envlint.records import Record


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


_CONFLICT_MARKER = CONFLICT_MARKER.encode()


class JsonLines(Table):
    def __init__(self, file: IO[bytes], path: str) -> None:
        self.file = file
        self.path = path
        self.start = file.tell()
        self.resumed: Position | None = None

    def entries(self) -> Iterator[tuple[Any, Position]]:
        at = self.resumed or Position(self.start, 0, 1)
        for line, position in lines(self.file, self.path, at.offset, at.line):
            if line.startswith(_CONFLICT_MARKER):
                raise EnvlintError(CONFLICT, Location(self.path, position.line))
            if not line.isspace():
                yield line, position

    def resume_at(self, position: Position | None) -> None:
        self.resumed = position

    def parse(self, entry: Any) -> Json:
        return mapping(parse_json(entry))

    def row_at(self, position: Position) -> Json:
        self.file.seek(position.offset)
        return self.parse(self.file.read(position.size))


def lines(
    file: IO[bytes], path: str, start: int, first: int = 1
) -> Iterator[tuple[bytes, Position]]:
    offset, number = file.seek(start), first - 1
    while line := file.readline(MAX_VALUE_BYTES + 1):
        number += 1
        if len(line) > MAX_VALUE_BYTES:
            message = f"the line is longer than the limit of {MAX_VALUE_BYTES // MB} MB"
            raise EnvlintError(message, Location(path, number))
        yield line, Position(offset, len(line), number)
        offset += len(line)
