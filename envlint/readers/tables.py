"""Choose the reader of a table that no producer's own code recognises."""

from collections.abc import Sequence

from envlint.readers.columns import Columns, Sources, columns_of, numeric_columns
from envlint.readers.containers.table import Table
from envlint.readers.mapped import MappedReader
from envlint.readers.mappings import ANY_TABLE, ColumnMapping, bundled_mapping, bundled_names
from envlint.readers.producers.results import ROW_KEYS, ResultsReader
from envlint.readers.producers.trl import SummedReader
from envlint.readers.refusals import Unmapped
from envlint.readers.transcript import Reader
from envlint.readers.values import Json


def fitting_mapping(rows: Sequence[Json], path: str) -> str:
    columns = columns_of(rows)
    return next(name for name in bundled_names() if bundled_mapping(name).fits(columns, path))


def table_reader(
    table: Table,
    path: str,
    mapping: str | ColumnMapping | None,
    mapped: Sources,
    rows: Sequence[Json],
) -> Reader:
    if not isinstance(mapping, ColumnMapping):
        mapping = bundled_mapping(mapping or ANY_TABLE)
    columns = Columns(rows, mapping, mapped)
    reader_class = MappedReader if "reward" in columns.fields.sources else SummedReader
    return reader_class(table, path, columns)


def as_results(table: Table, path: str, rows: Sequence[Json], unmapped: Unmapped) -> Reader:
    """JSONL with the keys of verifiers needs no `--map`, unless another key may be its reward."""
    columns = columns_of(rows)
    others = numeric_columns(rows, [name for name in columns if name not in ROW_KEYS])
    if "completion" not in columns or (others and "reward" not in columns):
        raise unmapped
    reader = ResultsReader(table, path)
    reader.notes[f"It is taken for results of verifiers. As a table, {unmapped.message}"] = None
    return reader
