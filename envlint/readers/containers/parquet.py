"""Parquet, through pyarrow."""

import json
from collections.abc import Iterator
from typing import IO, Any

from envlint.errors import EnvlintError, Location, cause_of
from envlint.readers.values import Json

_BATCH_ROWS = 64
_BUFFER_BYTES = 1 << 20
_NOT_INSTALLED = (
    "reading parquet needs envlint's `parquet` extra: pip install 'rl-envlint[parquet]'"
)


def parquet_rows(file: IO[bytes], path: str) -> Iterator[Json]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise EnvlintError(_NOT_INSTALLED, Location(path)) from None
    try:
        # With a buffer, a row group is read a page at a time, however large it is.
        table = pyarrow.parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        kind = pyarrow.struct(table.schema_arrow)
        has_json = "arrow.json" in str(kind)
        for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
            for row in _in_microseconds(batch).to_pylist(maps_as_pydicts="lossy"):
                yield _decoded(row, kind) if has_json else row
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        message = f"the parquet data is cut off or corrupt: {cause_of(error)}"
        raise EnvlintError(message, Location(path)) from None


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
