"""Read rollouts again from a file that was streamed by another reader, or another process."""

from collections import deque

from envlint.runs.records import Reader
from envlint.runs.rows import RowReader
from envlint.runs.tables.delimited import Delimited
from envlint.runs.tables.json_lines import JsonLines


def ready_to_fetch(reader: Reader) -> Reader:
    """Most containers find their rows, or copy them, only as they are streamed."""
    if isinstance(reader, RowReader) and type(reader.table) not in (JsonLines, Delimited):
        deque(reader.table.entries(), maxlen=0)
    return reader
