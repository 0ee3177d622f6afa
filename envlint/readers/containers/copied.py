"""Rows from memory, parquet or arrow, which cannot be read again in place, copied to disk."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from envlint.errors import EnvlintError, Location, cause_of
from envlint.readers.containers.table import JsonLines, Position
from envlint.readers.files import MAX_VALUE_BYTES, MB, check_unpacked
from envlint.readers.values import MALFORMED, Json, checksum, describe

_BATCH_ROWS = 64
_BUFFER_BYTES = 1 << 20
NOT_INSTALLED = "reading {0} needs envlint's `{1}` extra: pip install 'rl-envlint[{1}]'"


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
            check_unpacked(position.offset, self.limit, self.path)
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


def columnar_rows(file: IO[bytes], path: str) -> Iterator[Json]:
    """Of parquet, or of Arrow, in which `datasets` saves a table."""
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    kind, extra = ("parquet", "parquet") if start == b"PAR1" else ("Arrow", "datasets")
    try:
        import pyarrow.parquet
    except ImportError:
        raise EnvlintError(NOT_INSTALLED.format(kind, extra), Location(path)) from None
    try:
        if start == b"PAR1":
            # With a buffer, a row group is read a page at a time, however large it is.
            table = pyarrow.parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            yield from _rows(table.schema_arrow, table.iter_batches(_BATCH_ROWS, use_threads=False))
        elif start == b"ARRO":
            saved = pyarrow.ipc.open_file(file)
            yield from _rows(saved.schema, map(saved.get_batch, range(saved.num_record_batches)))
        else:
            stream = pyarrow.ipc.open_stream(file)
            yield from _rows(stream.schema, stream)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        message = f"the {kind} data is cut off or corrupt: {cause_of(error)}"
        raise EnvlintError(message, Location(path)) from None


def _rows(schema: Any, batches: Iterable[Any]) -> Iterator[Json]:
    import pyarrow

    kind = pyarrow.struct(schema)
    has_json = "arrow.json" in str(kind)
    for batch in batches:
        for row in _in_microseconds(batch).to_pylist(maps_as_pydicts="lossy"):
            yield _decoded(row, kind) if has_json else row


def _in_microseconds(batch: Any) -> Any:
    """Without pandas, pyarrow refuses a time in nanoseconds, which is how pandas saves one."""
    import pyarrow

    for place, field in enumerate(batch.schema):
        if getattr(kind := field.type, "unit", None) == "ns":
            if pyarrow.types.is_timestamp(kind):
                kind = pyarrow.timestamp("us", kind.tz)
            elif pyarrow.types.is_duration(kind):
                kind = pyarrow.duration("us")
            batch = batch.set_column(place, field.name, batch.column(place).cast(kind, safe=False))
    return batch


def _decoded(value: Any, kind: Any) -> Any:
    """Where a field's type differs from row to row, `datasets` saves it as JSON text."""
    if isinstance(value, str):
        return json.loads(value) if getattr(kind, "extension_name", "") == "arrow.json" else value
    if isinstance(value, list) and hasattr(kind, "value_type"):
        return [_decoded(each, kind.value_type) for each in value]
    if isinstance(value, dict) and hasattr(kind, "fields"):
        return {each.name: _decoded(value[each.name], each.type) for each in kind.fields}
    return value
