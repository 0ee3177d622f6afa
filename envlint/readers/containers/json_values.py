"""Rows that are JSON values of any layout, walked without holding the whole document."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from envlint.errors import EnvlintError, Location
from envlint.readers.containers.table import JsonLines, Position
from envlint.readers.files import CONFLICT, CONFLICT_MARKER, MAX_VALUE_BYTES, MB
from envlint.readers.values import MALFORMED, Json, describe, mapping, parse_json, sequence, text

_WHITE_SPACE = b" \t\r\n"
_TOKEN = re.compile(rb"[^ \t\r\n]")
_FIRST_KEY = re.compile(rb'\{\s{0,80}"\w{1,80}"')
_DECODER = json.JSONDecoder()
# A token that straddles the buffer's end, such as -Infinity or \ud83d\ude00, fails this near it.
_LONGEST_TOKEN = 16
_LONGEST_INDENT = 32
_CHUNK = MB // 4
# How many times longer than the last value the next may be, and still have its end guessed.
_GROWTH = 4


class JsonStream:
    def __init__(self, file: IO[bytes], path: str, line: int = 1) -> None:
        self.file = file
        self.path = path
        self.buffer = b""
        self.text: str | None = None  # the buffer as Latin-1, which keeps each byte in its place
        self.offset = file.tell()  # of the buffer's start
        self.index = 0
        self.line = line  # at the index
        self.last_size = 0

    def peek(self) -> str:
        """The next character that is not white space; empty at the end of the file."""
        if (character := self.buffer[self.index : self.index + 1]) not in _WHITE_SPACE:
            return character.decode("latin-1")
        while not (found := _TOKEN.search(self.buffer, self.index)):
            self._move_to(len(self.buffer))
            if not self._read_more():
                return ""
        self._move_to(found.start())
        return found[0].decode("latin-1")

    def members(self) -> Iterator[str]:
        """Each key of an object. The caller takes its value before asking for the next."""
        for _ in self._items("{", "}"):
            if self.peek() != '"':
                raise self.unexpected("a key in double quotes")
            key, _ = self.value()
            self._take(":")
            yield key

    def elements(self) -> Iterator[tuple[Any, Position]]:
        for _ in self._items("[", "]"):
            yield self.value()

    def value(self) -> tuple[Any, Position]:
        self.peek()
        # A value is often as long as the last, and to parse one that is cut short is wasted work.
        if len(self.buffer) - self.index < min(2 * self.last_size, _CHUNK):
            self._read_more()
        value, end = self._object_before_its_like() or self._any_value()
        self.last_size = end - self.index
        position = Position(self.offset + self.index, self.last_size, self.line)
        self._move_to(end)
        return value, position

    def unexpected(self, wanted: str) -> EnvlintError:
        return self._invalid(f"expected {wanted}", self.index)

    def _object_before_its_like(self) -> tuple[Any, int] | None:
        """The quicker parser must be told where a value ends, so that is guessed.

        In a list, an object ends before the next one that opens alike. A wrong guess fails.
        """
        buffer, start = self.buffer, self.index
        if not (key := _FIRST_KEY.match(buffer, start)):
            return None
        lead = buffer[max(start - _LONGEST_INDENT, 0) : start]
        seam = b"}," + lead[len(lead.rstrip()) :] + key[0]
        if (brace := buffer.find(seam, start, start + _GROWTH * self.last_size)) < 0:
            return None
        try:
            return parse_json(buffer[start : brace + 1]), brace + 1
        except MALFORMED:
            return None

    def _any_value(self) -> tuple[Any, int]:
        value, end = self._decode()
        raw = self.buffer[self.index : end]
        return value if raw.isascii() else parse_json(raw), end

    def _decode(self) -> tuple[Any, int]:
        while True:
            self.text = self.text or self.buffer.decode("latin-1")
            try:
                value, end = _DECODER.raw_decode(self.text, self.index)
            except json.JSONDecodeError as error:
                near_end = error.pos > len(self.buffer) - _LONGEST_TOKEN
                unfinished = error.msg.startswith("Unterminated")
                if not ((near_end or unfinished) and self._read_more()):
                    at = len(self.buffer) if unfinished else error.pos
                    raise self._invalid(error.msg.removesuffix(" at").lower(), at) from None
            except MALFORMED as error:
                raise EnvlintError(describe(error), Location(self.path, self.line)) from None
            else:
                # A number at the buffer's end may go on in the next chunk.
                if end < len(self.buffer) - _LONGEST_TOKEN or not self._read_more():
                    return value, end

    def _items(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self.index += 1
                yield
        self._take(closing)

    def _take(self, character: str) -> None:
        if self.peek() != character:
            raise self.unexpected(f"'{character}'")
        self.index += 1

    def _move_to(self, index: int) -> None:
        passed = self.buffer[self.index : index]
        self.line += len(passed) - len(passed.replace(b"\n", b""))  # Twice as quick as `count`.
        self.index = index

    def _read_more(self) -> bool:
        pending = len(self.buffer) - self.index
        if pending >= MAX_VALUE_BYTES:
            message = f"one value is larger than the limit of {MAX_VALUE_BYTES // MB} MB"
            raise EnvlintError(message, Location(self.path, self.line))
        # Doubling keeps the retries of one long value linear.
        chunk = self.file.read(max(_CHUNK, min(pending, MAX_VALUE_BYTES - pending)))
        if chunk:
            passed = max(self.index - _LONGEST_INDENT, 0)  # The next value's indent is kept.
            self.buffer, self.text = self.buffer[passed:] + chunk, None
            self.offset += passed
            self.index -= passed
        return bool(chunk)

    def _invalid(self, cause: str, index: int) -> EnvlintError:
        self._move_to(index)
        rest = self.buffer[index : index + 200].decode("latin-1")
        if rest.startswith(CONFLICT_MARKER):
            message = CONFLICT
        elif re.fullmatch(r"[\w\\.+-]{0,16}\s*", rest):
            message = "the file is cut off before its JSON ends; generate or copy it again"
        else:
            message = f"not valid JSON: {cause}"
        return EnvlintError(message, Location(self.path, self.line))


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
            holds_rows = key in ("samples", "simulations") or (key == "data" and "columns" in top)
            if holds_rows and stream.peek() == "[":
                top[key] = []  # Its first row says enough.
                top[key] += next(([row] for row, _ in stream.elements()), [])
                break
            top[key], _ = stream.value()
    file.seek(start)
    return top
