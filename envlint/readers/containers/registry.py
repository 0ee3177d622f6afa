"""Tell a file's container from its content, and open it as a table."""

import os
import re
from contextlib import ExitStack
from typing import IO

from envlint.decoding import git_leftover
from envlint.errors import EnvlintError, Location
from envlint.readers import refusals
from envlint.readers.containers.json_values import (
    ColumnsAndData,
    JsonDocument,
    JsonValues,
    opening_members,
)
from envlint.readers.containers.table import JsonLines, Table
from envlint.readers.files import MB, unpacked_limit
from envlint.readers.values import MALFORMED, Json, describe

_ROW_ON_A_LINE = re.compile(rb'(?m)^\{ *"[^"].*\}\s*$')
_INSPECT_HEADERS = ("header.json", "_journal/start.json")  # The first is written last.
# Where an object that wraps a table keeps its rows.
_ROW_KEYS = ("samples", "trial_results", "rollouts", "rows", "records", "results", "data")


def open_table(file: IO[bytes], path: str, stack: ExitStack) -> Table:
    """`stack` gets whatever must be closed with the table."""
    start = file.tell()
    head = file.read(MB)
    file.seek(start)
    if head.startswith(b"PAR1"):
        return _parquet(file, path, stack)
    if head.startswith(b"PK\x03\x04"):
        return _inspect_zip(file)
    refusals.refuse_by_start(head, path)
    if leftover := git_leftover(head[:100].decode(errors="replace")):
        raise EnvlintError(leftover[1], Location(path, leftover[0]))
    if not (content := head.lstrip()) and not file.read().strip():
        raise EnvlintError("the file is empty")
    file.seek(start)
    if re.match(rb"\[\s*[{\]]", content):
        return JsonValues(file, path)
    top = opening_members(file, path) if content.startswith(b"{") else {}
    return _document(file, path, top) or _text_table(file, path, head)


def _parquet(file: IO[bytes], path: str, stack: ExitStack) -> Table:
    from envlint.readers.containers.copied import copy_of
    from envlint.readers.containers.parquet import parquet_rows

    limit = unpacked_limit(file.seek(0, os.SEEK_END))
    return stack.enter_context(copy_of(parquet_rows(file, path), path, limit))


def _inspect_zip(file: IO[bytes]) -> Table:
    from envlint.readers.containers.zipped import Zipped

    table = Zipped(file, "samples/")
    header = next((name for name in _INSPECT_HEADERS if name in table.members), None)
    refusals.refuse_by_members(table.members, is_inspect=header is not None)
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
    if _ROW_ON_A_LINE.search(head) or (head.startswith(b"{") and b"\n" not in head):
        return JsonLines(file, path)
    if head.startswith(b"{"):
        return JsonValues(file, path)
    if head.startswith((b"```", b"//")) or re.match(rb"#.*\s*\{", head):
        raise refusals.NotARun(
            "not a run: it starts with a comment or a code fence, which must be removed"
        )
    from envlint.readers.containers.delimited import Delimited, layout_of

    # A tab at the very start follows a column with no name, such as pandas' index.
    layout = None if head.startswith(b"[") or b"\0" in head[:100] else layout_of(saved)
    return Delimited(file, path, layout) if layout else JsonLines(file, path)
