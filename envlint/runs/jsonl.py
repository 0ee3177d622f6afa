"""What the one-rollout-a-line formats share: walking lines, and setting aside the bad ones."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO, Any, NamedTuple

from envlint.decoding import CONFLICT, decode
from envlint.errors import EnvlintError, Location
from envlint.runs.files import MAX_VALUE_BYTES, MB, STDIN, beside, read_sidecar
from envlint.runs.records import Header, Transcript, Unreadable
from envlint.runs.values import MALFORMED, Json, mapping

CONFLICT_MARKER = b"<<<<<<< "
# Below this size, importing the faster parser costs more than it saves.
_FAST_PARSER_BYTES = 2 * MB


class Position(NamedTuple):
    """The locator of a text file: the JSON value that holds a rollout, and its place in that."""

    offset: int
    size: int
    line: int
    place: int = 0


def parse_line(line: bytes) -> Any:
    # A mark can start any line of files that were joined with `cat`.
    return json.loads(decode(line).removeprefix("\ufeff"))


def describe(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}"
    return str(error)


class JsonlReader(ABC):
    def __init__(self, file: IO[bytes], path: str) -> None:
        self.file = file
        self.path = path
        self.start = file.tell()
        self.unreadable: list[Unreadable] = []
        self.fetched: tuple[int, list[Transcript]] = (-1, [])
        large = file.seek(0, os.SEEK_END) > _FAST_PARSER_BYTES
        self.parse = _fast_parser() if large else parse_line

    @abstractmethod
    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        """The rollouts of one line. Raises ValueError if it is not a row of this format."""

    @abstractmethod
    def header(self) -> Header: ...

    def __iter__(self) -> Iterator[Transcript]:
        self.unreadable = []
        for line, position in self._lines():
            try:
                yield from self.transcripts(mapping(self.parse(line)), position)
            except MALFORMED as error:
                if line.startswith(CONFLICT_MARKER):
                    raise EnvlintError(CONFLICT, Location(self.path, position.line)) from None
                self.unreadable.append(Unreadable(position.line, describe(error)))

    def fetch(self, locator: Position) -> Transcript:
        # A rule may ask for a rollout's text, info and calls in turn, so keep the last line.
        if self.fetched[0] != locator.offset:
            self.file.seek(locator.offset)
            row = self.parse(self.file.read(locator.size))
            self.fetched = locator.offset, self.transcripts(row, locator._replace(place=0))
        return self.fetched[1][locator.place]

    def with_sidecar(self, header: Header, name: str, read: Callable[[str], Json]) -> Header:
        """Complete a header from a settings file beside the run, if there is one."""
        if self.path == STDIN:
            return header
        path = beside(self.path, name)
        try:
            content = read_sidecar(path)
            settings = read(content) if content is not None else {}
        except MALFORMED as error:
            message = (
                f"cannot be read ({describe(error)}); repair it, or remove it to lint the rows"
            )
            raise EnvlintError(message, Location(path)) from None
        known: Json = {key: value for key, value in settings.items() if value is not None}
        return replace(header, **known)

    def _lines(self) -> Iterator[tuple[bytes, Position]]:
        offset, number = self.file.seek(self.start), 0
        while line := self.file.readline(MAX_VALUE_BYTES + 1):
            number += 1
            if len(line) > MAX_VALUE_BYTES:
                message = f"the line is longer than the limit of {MAX_VALUE_BYTES // MB} MB"
                raise EnvlintError(message, Location(self.path, number))
            if not line.isspace():
                yield line, Position(offset, len(line), number)
            offset += len(line)


def _fast_parser() -> Callable[[bytes], Any]:
    import orjson

    def parse(line: bytes) -> Any:
        try:
            return orjson.loads(line)
        except orjson.JSONDecodeError:  # It refuses NaN and lone surrogates, which runs hold.
            return parse_line(line)

    return parse
