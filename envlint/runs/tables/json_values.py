"""Rows that are JSON values of any layout: one after another, in an array, or under a key."""

from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from envlint.errors import EnvlintError
from envlint.runs.stream import JsonStream
from envlint.runs.tables.json_lines import JsonLines
from envlint.runs.tables.table import Position
from envlint.runs.values import Json, mapping, parse_json, sequence, text


class JsonValues(JsonLines):
    """Pretty-printed JSONL, or an array."""

    def __init__(self, file: IO[bytes], path: str) -> None:
        super().__init__(file, path)
        self.rows_on_first_line: dict[int, int] = {}  # their numbers, by offset

    def entries(self) -> Iterator[tuple[Any, Position]]:
        self.file.seek(self.start)
        for number, (value, position) in enumerate(self._values(JsonStream(self.file, self.path))):
            if position.line == 1 and position.offset > self.start:
                self.rows_on_first_line[position.offset] = number + 1
            yield value, position

    def parse(self, entry: Any) -> Json:
        return mapping(entry)

    def row_at(self, position: Position) -> Json:
        self.file.seek(position.offset)
        return self.parse(parse_json(self.file.read(position.size)))

    def part(self, position: Position) -> str | None:
        # An array that was saved on one line.
        number = self.rows_on_first_line.get(position.offset)
        return f"row {number}" if number else None

    def _values(self, stream: JsonStream) -> Iterator[tuple[Any, Position]]:
        while start := stream.peek():
            yield from stream.elements() if start == "[" else [stream.value()]


class JsonDocument(JsonValues):
    """One object with its rows under `key`. `top` has the other members that have been passed."""

    def __init__(self, file: IO[bytes], path: str, key: str, top: Json) -> None:
        super().__init__(file, path)
        self.key = key
        self.top = top

    def _values(self, stream: JsonStream) -> Iterator[tuple[Any, Position]]:
        for key in stream.members():
            if key == self.key and stream.peek() == "[":
                yield from stream.elements()
            else:
                self.top[key], _ = stream.value()
        if stream.peek():
            raise stream.unexpected("the file to end after one object")


class ColumnsAndData(JsonDocument):
    """A W&B table: the names in `columns`, and each row as a list in `data`."""

    def parse(self, entry: Any) -> Json:
        names, cells = sequence(self.top.get("columns")), sequence(entry)
        if len(names) != len(cells):
            raise ValueError(f"the row has {len(cells)} cells for {len(names)} columns")
        return dict(zip(map(text, names), cells, strict=True))


def opening_members(file: IO[bytes], path: str) -> Json:
    """The first object's members, as far as they can be read without holding a whole run."""
    top: Json = {}
    start = file.tell()
    stream = JsonStream(file, path)
    with suppress(EnvlintError):  # Whichever reader is chosen will meet the fault, and name it.
        for key in stream.members():
            holds_rows = key == "samples" or (key == "data" and "columns" in top)
            if holds_rows and stream.peek() == "[":
                top[key] = []  # Its first row says enough.
                top[key] += next(([row] for row, _ in stream.elements()), [])
                break
            top[key], _ = stream.value()
    file.seek(start)
    return top
