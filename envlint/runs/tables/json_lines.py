"""JSONL: one row a line."""

from collections.abc import Iterator
from typing import IO, Any

from envlint.decoding import CONFLICT, CONFLICT_MARKER
from envlint.errors import EnvlintError, Location
from envlint.runs.limits import MAX_VALUE_BYTES, MB
from envlint.runs.tables.table import Position, Table
from envlint.runs.values import Json, mapping, parse_json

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
        return mapping(parse_json(self.file.read(position.size)))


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
