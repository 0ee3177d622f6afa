"""The input formats, and the choice among them: by what a file holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, cast

from envlint.errors import EnvlintError
from envlint.readers.containers.json_values import JsonDocument
from envlint.readers.containers.registry import open_table
from envlint.readers.containers.table import JsonLines, Table
from envlint.readers.files import open_bytes, reading
from envlint.readers.producers.cache import CacheReader
from envlint.readers.refusals import NOT_A_RUN, NotARun, Unmapped, refuse_by_keys
from envlint.readers.transcript import Reader
from envlint.readers.values import Json, dig
from envlint.records import Record

if TYPE_CHECKING:
    from envlint.readers.mappings import ColumnMapping

CACHE = "cache"


class Input(Record):
    """What the user says of how a file is to be read."""

    format: str | ColumnMapping | None = None
    fields: Mapping[str, Sequence[str]] = {}


AS_FOUND = Input()
Inputs = Callable[[str], Input]  # by a file's path


def as_found(_: str) -> Input:
    return AS_FOUND


# The reader of each format that needs code. Its module also has `recognises(row)`, and is imported
# only when the formats before it have been ruled out.
ROW_FORMATS = {
    "nemo-gym": "NemoGymReader",
    "results": "ResultsReader",
    "traces": "TracesReader",
    "inspect": "InspectReader",
    "harbor": "HarborReader",
}


def format_names() -> list[str]:
    from envlint.readers.mappings import bundled_names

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
    try:
        return reader_of(table, path, how, rows)
    except Unmapped as error:
        from envlint.readers.tables import as_results

        return as_results(table, path, rows, error)


def identify(table: Table, path: str, how: Input) -> tuple[str | ColumnMapping, list[Json]]:
    """A table's format, and its first rows as far as they are needed."""
    chosen = how.format or _format_of_document(table)
    rows: list[Json] = []
    if chosen == CACHE:
        return chosen, rows
    for row in table.first_rows():
        rows.append(row)
        chosen = chosen or next(
            (name for name in ROW_FORMATS if _producer(name).recognises(row)), None
        )
        if isinstance(chosen, str) and chosen in ROW_FORMATS and not how.fields:
            break
    if chosen:
        return chosen, rows
    if not rows:
        raise NotARun(NOT_A_RUN)
    if not how.fields:
        refuse_by_keys(rows[0])
    from envlint.readers.tables import fitting_mapping

    return fitting_mapping(rows, path), rows


def reader_of(table: Table, path: str, how: Input, rows: Sequence[Json]) -> Reader:
    """`how` and `rows` are as `identify` found them."""
    if how.fields:
        from envlint.readers.columns import check_mapped

        check_mapped(table, how.fields)
    if isinstance(how.format, str) and how.format in ROW_FORMATS:
        from envlint.readers.fields import Fields

        reader_class = getattr(_producer(how.format), ROW_FORMATS[how.format])
        return cast(Reader, reader_class(table, path, Fields(how.fields)))
    from envlint.readers.tables import table_reader

    return table_reader(table, path, how.format, how.fields, rows)


def _producer(format_: str) -> ModuleType:
    return import_module(f"envlint.readers.producers.{format_.replace('-', '_')}")


def _format_of_document(table: Table) -> str | None:
    if all(dig(table.top, "eval", key) is not None for key in ("task", "model")):
        return "inspect"
    if not (isinstance(table, JsonDocument) and table.key == "samples"):
        return None
    # A first sample that is cut off or malformed is for the cache's reader to name.
    first = next(iter(table.top.get("samples") or ()), None)
    is_task = not isinstance(first, dict) or "rollouts" in first
    return CACHE if is_task and "samples" in table.top else None
