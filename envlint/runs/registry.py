"""The input formats, and the choice among them: by what a file holds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from envlint.errors import EnvlintError
from envlint.record import Record
from envlint.runs.cache import CacheReader
from envlint.runs.columns import (
    Columns,
    Sources,
    Unmapped,
    check_mapped,
    columns_of,
    numeric_columns,
)
from envlint.runs.containers import open_table
from envlint.runs.fields import Fields
from envlint.runs.files import open_bytes, reading
from envlint.runs.mapped import MappedReader
from envlint.runs.mappings import ANY_TABLE, ColumnMapping, bundled_mapping, bundled_names
from envlint.runs.producers.harbor import HarborReader, is_harbor_trial
from envlint.runs.producers.inspect import InspectReader, is_inspect_log, is_inspect_sample
from envlint.runs.producers.nemo_gym import NemoGymReader, is_nemo_gym_row
from envlint.runs.producers.results import ROW_KEYS, ResultsReader, is_result
from envlint.runs.producers.traces import TracesReader, is_trace
from envlint.runs.producers.trl import SummedReader
from envlint.runs.records import Reader
from envlint.runs.refusals import NOT_A_RUN, NotARun, refuse_by_keys
from envlint.runs.tables.json_lines import JsonLines
from envlint.runs.tables.json_values import JsonDocument
from envlint.runs.tables.table import Table
from envlint.runs.values import Json

CACHE = "cache"


class Input(Record):
    """What the user says of how a file is to be read."""

    format: str | ColumnMapping | None = None
    fields: Sources = {}  # noqa: RUF012 (never changed)


AS_FOUND = Input()
Inputs = Callable[[str], Input]  # by a file's path


def as_found(_: str) -> Input:
    return AS_FOUND


class RowFormat(Record):
    recognises: Callable[[Json], bool]
    reader: Callable[[Table, str, Fields], Reader]


ROW_FORMATS = {
    "nemo-gym": RowFormat(is_nemo_gym_row, NemoGymReader),
    "results": RowFormat(is_result, ResultsReader),
    "traces": RowFormat(is_trace, TracesReader),
    "inspect": RowFormat(is_inspect_sample, InspectReader),
    "harbor": RowFormat(is_harbor_trial, HarborReader),
}


def format_names() -> list[str]:
    return [CACHE, *ROW_FORMATS, *bundled_names()]


@contextmanager
def open_run(path: str, how: Input = AS_FOUND) -> Iterator[Reader]:
    """One file: a whole run, or one step or trial of one."""
    with open_bytes(path) as file, ExitStack() as stack:
        start = file.tell()
        with reading(path):
            table = open_table(file, path, stack)
            chosen, rows = identify(table, path, how)
            if chosen == CACHE and how.fields:
                raise EnvlintError("a cache has no columns to map")
            file.seek(start)
            if chosen == CACHE:
                reader: Reader = CacheReader(file, path)
            elif how == AS_FOUND and type(table) is JsonLines:
                reader = _table_or_results(table, path, Input(chosen), rows)
            else:
                reader = reader_of(table, path, how._replace(format=chosen), rows)
        yield reader


def _table_or_results(table: Table, path: str, how: Input, rows: Sequence[Json]) -> Reader:
    """JSONL with the keys of verifiers needs no `--map`, unless another key may be its reward."""
    try:
        return reader_of(table, path, how, rows)
    except Unmapped as error:
        columns = columns_of(rows)
        others = numeric_columns(rows, [name for name in columns if name not in ROW_KEYS])
        if "completion" not in columns or (others and "reward" not in columns):
            raise
        reader = ResultsReader(table, path)
        reader.notes[f"It is taken for results of verifiers. As a table, {error.message}"] = None
        return reader


def identify(table: Table, path: str, how: Input) -> tuple[str | ColumnMapping, list[Json]]:
    """A table's format, and its first rows as far as they are needed."""
    chosen = how.format or _format_of_document(table)
    rows: list[Json] = []
    if chosen == CACHE:
        return chosen, rows
    for row in table.first_rows():
        rows.append(row)
        chosen = chosen or next((n for n, f in ROW_FORMATS.items() if f.recognises(row)), None)
        if isinstance(chosen, str) and chosen in ROW_FORMATS and not how.fields:
            break
    if chosen is None and not rows:
        raise NotARun(NOT_A_RUN)
    if chosen is None and not how.fields:
        refuse_by_keys(rows[0])
    return chosen or _fitting_mapping(columns_of(rows), path), rows


def reader_of(table: Table, path: str, how: Input, rows: Sequence[Json]) -> Reader:
    """`how` and `rows` are as `identify` found them."""
    check_mapped(table, how.fields)
    if isinstance(how.format, str) and how.format in ROW_FORMATS:
        return ROW_FORMATS[how.format].reader(table, path, Fields(how.fields))
    mapping = (
        how.format
        if isinstance(how.format, ColumnMapping)
        else bundled_mapping(how.format or ANY_TABLE)
    )
    columns = Columns(rows, mapping, how.fields)
    return (MappedReader if "reward" in columns.fields.sources else SummedReader)(
        table, path, columns
    )


def _format_of_document(table: Table) -> str | None:
    if is_inspect_log(table.top):
        return "inspect"
    if not (isinstance(table, JsonDocument) and table.key == "samples"):
        return None
    # A first sample that is cut off or malformed is for the cache's reader to name.
    first = next(iter(table.top.get("samples") or ()), None)
    is_task = not isinstance(first, dict) or "rollouts" in first
    return CACHE if is_task and "samples" in table.top else None


def _fitting_mapping(columns: Sequence[str], path: str) -> str:
    return next(name for name in bundled_names() if bundled_mapping(name).fits(columns, path))
