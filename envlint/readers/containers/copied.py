"""Rows that cannot be read again where they are, so that they are copied as they pass."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from envlint.errors import EnvlintError, Location
from envlint.readers.containers.table import JsonLines, Position
from envlint.readers.files import MAX_VALUE_BYTES, MB
from envlint.readers.values import MALFORMED, checksum, describe


class Copied(JsonLines):
    def __init__(self, file: IO[bytes], path: str, rows: Iterable[Any], limit: float) -> None:
        super().__init__(file, path)
        self.waiting = iter(rows)
        self.limit = limit
        self.copied = 0

    def entries(self) -> Iterator[tuple[Any, Position]]:
        yield from super().entries()
        for row in self.waiting:
            self.copied += 1
            line = self._as_line(row)
            position = Position(self.file.seek(0, os.SEEK_END), len(line), self.copied)
            self.file.write(line)
            if position.offset > self.limit:
                message = f"it unpacks to more than the limit of {self.limit // MB:.0f} MB"
                raise EnvlintError(message, Location(self.path))
            yield line, position

    def part(self, position: Position) -> str | None:
        return f"row {position.line}"

    def _as_line(self, row: Any) -> bytes:
        try:
            line = json.dumps(row, default=_as_json, skipkeys=True).encode() + b"\n"
            if len(line) > MAX_VALUE_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_VALUE_BYTES // MB} MB")
        except MALFORMED as error:
            message = f"row {self.copied} cannot be read: {describe(error)}"
            raise EnvlintError(message, Location(self.path)) from None
        return line


@contextmanager
def copy_of(rows: Iterable[Any], path: str, limit: float = float("inf")) -> Iterator[Copied]:
    """`limit` is the most bytes that the rows may come to."""
    with tempfile.TemporaryFile() as file:
        yield Copied(file, path, rows, limit)


def _as_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if type(value).__name__ == "timedelta64":  # Its `tolist` may drop the unit.
        return str(value)
    if isinstance(value, bytes):  # text in an old parquet file, or else a picture
        return value.decode() if b"\0" not in value and _is_utf8(value) else checksum(value.hex())
    # NumPy's and PyTorch's numbers and arrays, and pydantic's models.
    convert: Callable[[], Any] | None = getattr(value, "tolist", getattr(value, "model_dump", None))
    return convert() if convert else str(value)


def _is_utf8(value: bytes) -> bool:
    return value.decode(errors="ignore").encode() == value
