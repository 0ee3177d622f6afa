"""Tell from its content whether a file is a run, in which container and format, and open it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from enum import Enum, auto
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import IO, TYPE_CHECKING, cast

from envlint.errors import EnvlintError, Location
from envlint.patterns import pattern
from envlint.readers.containers.json_values import (
    ColumnsAndData,
    JsonDocument,
    JsonValues,
    opening_members,
)
from envlint.readers.containers.table import JsonLines, Table
from envlint.readers.files import (
    MB,
    SAMPLED_BYTES,
    git_leftover,
    is_url,
    name_of,
    open_bytes,
    reading,
    unpacked_limit,
)
from envlint.readers.layout import place_of
from envlint.readers.producers.cache import CacheReader
from envlint.readers.refusals import (
    COLUMNAR,
    NOT_A_RUN,
    ZIP,
    NotARun,
    Refused,
    Unmapped,
    refuse_by_keys,
    refuse_by_members,
    refuse_by_start,
)
from envlint.readers.transcript import Reader
from envlint.readers.values import MALFORMED, Json, describe, dig
from envlint.records import Record

if TYPE_CHECKING:
    from envlint.readers.columns import Sources
    from envlint.readers.fields import ColumnMapping


CACHE = "cache"


# The reader of each format that needs code. Its module also has `recognises(row)`, and is imported
# only when the formats before it have been ruled out.
ROW_FORMATS = {
    "nemo-gym": "NemoGymReader",
    "results": "ResultsReader",
    "traces": "TracesReader",
    "inspect": "InspectReader",
    "harbor": "HarborReader",
    "art": "ArtReader",
    "tau2-bench": "Tau2Reader",
}

_ROW_ON_A_LINE = rb'(?m)^\{ *"[^"].*\}\s*$'
_INSPECT_HEADERS = ("header.json", "_journal/start.json")  # The first is written last.
# Where an object that wraps a table keeps its rows.
_ROW_KEYS = (
    "samples",
    "simulations",
    "trial_results",
    "rollouts",
    "rows",
    "records",
    "results",
    "data",
)
# Anyone may keep data in these formats, so that their content alone does not make a run.
_COMMON_FORMATS = (CACHE, "results", "traces", "table")
NOT_NAMED_AS_ONE = "it looks like a run, but is not named as one; name it to lint it"


class Input(Record):
    """What the user says of how a file is to be read."""

    format: str | ColumnMapping | None = None
    fields: Mapping[str, Sequence[str]] = {}


AS_FOUND = Input()
Inputs = Callable[[str], Input]  # by a file's path


def as_found(_: str) -> Input:
    return AS_FOUND


def format_names() -> list[str]:
    from envlint.readers.fields import bundled_names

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
            if chosen == CACHE:
                file.seek(start)
                reader: Reader = CacheReader(file, path)
            # A known trainer's rows may have the keys of verifiers, and mean something else.
            elif chosen == "table" and how == AS_FOUND and type(table) is JsonLines:
                from envlint.readers.tables import table_or_results

                reader = table_or_results(table, path, rows)
            else:
                reader = reader_of(table, path, chosen, how.fields, rows)
        yield reader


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
    from envlint.readers.fields import ANY_TABLE, fitting_mapping

    if (name := fitting_mapping(rows, path)) == ANY_TABLE and not how.fields:
        refuse_by_keys(rows[0])
    return name, rows


def reader_of(
    table: Table, path: str, chosen: str | ColumnMapping, mapped: Sources, rows: Sequence[Json]
) -> Reader:
    """`chosen` and `rows` are as `identify` found them."""
    if isinstance(chosen, str) and chosen in ROW_FORMATS:
        from envlint.readers.fields import Fields

        if mapped:
            from envlint.readers.columns import check_mapped

            check_mapped(table, mapped)
        reader_class = getattr(_producer(chosen), ROW_FORMATS[chosen])
        return cast(Reader, reader_class(table, path, Fields(mapped)))
    from envlint.readers.tables import table_reader

    return table_reader(table, path, chosen, mapped, rows)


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


def open_table(file: IO[bytes], path: str, stack: ExitStack) -> Table:
    """`stack` gets whatever must be closed with the table."""
    start = file.tell()
    head = file.read(MB)
    file.seek(start)
    if head.startswith(COLUMNAR):
        return _columnar(file, path, stack)
    if head.startswith(ZIP):
        return _zipped(file, path, stack)
    refuse_by_start(head, path)
    if leftover := git_leftover(head[:100].decode(errors="replace")):
        raise EnvlintError(leftover[1], Location(path, leftover[0]))
    if not (content := head.lstrip()) and not file.read().strip():
        raise EnvlintError("the file is empty")
    file.seek(start)
    if re.match(rb"\[\s*[{\]]", content):
        return JsonValues(file, path)
    top = opening_members(file, path) if content.startswith(b"{") else {}
    return _document(file, path, top) or _text_table(file, path, head)


def _columnar(file: IO[bytes], path: str, stack: ExitStack) -> Table:
    from envlint.readers.containers.copied import columnar_rows, copy_of

    return stack.enter_context(copy_of(columnar_rows(file, path), path, unpacked_limit(file)))


def _zipped(file: IO[bytes], path: str, stack: ExitStack) -> Table:
    from envlint.readers.containers.zipped import Zipped

    table = Zipped(file, "samples/")
    if "xl/workbook.xml" in table.members:
        from envlint.readers.containers.workbook import sheet_of

        return stack.enter_context(sheet_of(table.archive, file, path))
    header = next((name for name in _INSPECT_HEADERS if name in table.members), None)
    refuse_by_members(table.members, is_inspect=header is not None)
    try:
        table.top = table.parse(header)
    except MALFORMED as error:
        raise EnvlintError(f"{header} cannot be read: {describe(error)}") from None
    return table


def _document(file: IO[bytes], path: str, top: Json) -> Table | None:
    """The table inside a file that is one object, if it is."""
    lists = {key: value for key, value in top.items() if isinstance(value, list)}
    if "columns" in lists and "data" in lists:
        return ColumnsAndData(file, path, "data", top)
    if not top.keys().isdisjoint({"completion", "reward", "score", "traces", "nodes"}):
        return None  # It is a row itself.
    key = next((k for k in _ROW_KEYS if lists.get(k) and isinstance(lists[k][0], dict)), None)
    if key or "samples" in lists or "eval" in top:
        return JsonDocument(file, path, key or "samples", top)
    return None


def _text_table(file: IO[bytes], path: str, saved: bytes) -> Table:
    head = saved.lstrip()
    # Pasted commands or a torn line may come before the first row of JSONL.
    if re.search(_ROW_ON_A_LINE, head) or (head.startswith(b"{") and b"\n" not in head):
        return JsonLines(file, path)
    if head.startswith(b"{"):
        return JsonValues(file, path)
    if head.startswith((b"```", b"//")) or re.match(rb"#.*\s*\{", head):
        raise NotARun("not a run: it starts with a comment or a code fence, which must be removed")
    from envlint.readers.containers.delimited import Delimited, layout_of

    # A tab at the very start follows a column with no name, such as pandas' index.
    layout = None if head.startswith(b"[") or b"\0" in head[:100] else layout_of(saved)
    return Delimited(file, path, layout) if layout else JsonLines(file, path)


def _names(source: str) -> re.Pattern[str]:
    return pattern(source, re.IGNORECASE)


_ALWAYS_A_RUN = _names(r"results\.jsonl|traces\.jsonl|rollouts\.json")
_USUAL = _names(r".*rollouts.*\.(jsonl?|ndjson|parquet|csv|tsv|xlsx)|stream\.jsonl|.*\.eval")
_DATA = _names(r".*\.(jsonl?|ndjson|parquet|csv|tsv|xlsx)|data-\d+-of-\d+\.arrow")
_SUGGESTIVE = _names(r"(result|trace|rollout|completion|trajector|sample)[^/]*(/[^/]*)?$")
_PACKED = _names(r".*\.(zip|tar|tgz|7z|pt|pkl|bin|xls|ods|feather|arrow|jsonl?\W.*|eval\W.*)")
_COPY = _names(r" \(\d+\)\.| copy\b|[_.-](copy|backup|bak|old|orig|filtered)\.")
_SIDE_FILES = _names(
    r"(metadata|config|lock|trainer_state|trajectory.*)\.json|aggregated_results\.jsonl|.*\.tmp|~\$.*"
    r"|.*_(materialized_inputs|failures|aggregate_metrics|reward_profiling)\.jsonl?"
)


class FileKind(Enum):
    RUN = auto()  # or a part of one, if its path says so
    LOG = auto()  # always a run by itself
    LOOK_ALIKE = auto()  # not linted, but worth a mention
    OTHER = auto()


class Classification(Record):
    kind: FileKind
    why_not: str = ""
    format: str | None = None


def is_candidate(path: str) -> bool:
    name = name_of(path)
    is_packed = _PACKED.fullmatch(name) and _SUGGESTIVE.search(path.replace("\\", "/"))
    is_data = _DATA.fullmatch(name) or _USUAL.fullmatch(name) or is_packed
    return bool(is_data) and not _SIDE_FILES.fullmatch(name) and not name.startswith("._")


def classify(path: str, how: Input) -> Classification:
    name = name_of(path)
    if not is_url(path) and Path(path).is_fifo():  # Opening it would wait for a writer.
        return Classification(FileKind.LOOK_ALIKE, "it is a named pipe; name it to lint it")
    if _ALWAYS_A_RUN.fullmatch(name):  # A cache has no steps.
        return Classification(FileKind.RUN if name.lower().endswith("l") else FileKind.LOG)
    is_usual = bool(_USUAL.fullmatch(name))
    is_step = place_of(path).below != ""
    if is_step and _COPY.search(name):
        return Classification(
            FileKind.LOOK_ALIKE, "it is named as a copy of another file; name it to lint it"
        )
    is_expected = is_usual or is_step or how != AS_FOUND
    try:
        format_ = _format(path, how, whole=is_usual)
    except NotARun:
        return Classification(FileKind.OTHER)
    except Unmapped as error:
        # Settings are kept in .json files, under any name and beside any run.
        is_table = not name.lower().endswith(".json")
        if is_table and is_usual and how != AS_FOUND:
            return Classification(FileKind.RUN)  # Linting it will report the fault.
        is_near = error.is_near or (is_table and (is_usual or how != AS_FOUND))
        return Classification(FileKind.LOOK_ALIKE if is_near else FileKind.OTHER, error.message)
    except Refused as error:
        return Classification(FileKind.LOOK_ALIKE, error.message)
    except EnvlintError as error:  # Linting it will report the fault.
        if is_usual or (
            is_expected and name.lower().endswith((".parquet", ".csv", ".tsv", ".xlsx"))
        ):
            return Classification(FileKind.RUN)
        is_suggestive = is_expected or _SUGGESTIVE.match(name)
        return Classification(
            FileKind.LOOK_ALIKE if is_suggestive else FileKind.OTHER, error.message
        )
    if format_ in _COMMON_FORMATS and not (is_expected and _DATA.fullmatch(name)):
        return Classification(FileKind.LOOK_ALIKE, NOT_NAMED_AS_ONE)
    is_whole = format_ in ("inspect", CACHE)
    return Classification(FileKind.LOG if is_whole else FileKind.RUN, format=format_)


def _format(path: str, how: Input, whole: bool) -> str:
    with open_bytes(path, None if whole else SAMPLED_BYTES) as file, ExitStack() as stack:
        table = open_table(file, path, stack)
        chosen, rows = identify(table, path, how)
        if chosen != CACHE:
            reader_of(table, path, chosen, how.fields, rows)
        return chosen if isinstance(chosen, str) else chosen.name
