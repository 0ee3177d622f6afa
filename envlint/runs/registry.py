"""The input formats, and the choice among them: by what a file holds, never by its name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from envlint.decoding import decode, git_leftover
from envlint.errors import EnvlintError, Location
from envlint.runs.cache import NOT_A_RUN, CacheReader
from envlint.runs.files import MAX_VALUE_BYTES, MB, open_bytes
from envlint.runs.jsonl import parse_line
from envlint.runs.records import Reader
from envlint.runs.results import ResultsReader
from envlint.runs.traces import TracesReader
from envlint.runs.values import MALFORMED, Json


class Head(NamedTuple):
    """The start of a file, as far as it has been read."""

    start: bytes  # of its first line that is not blank
    row: Json  # the latest line, if that is a whole JSON object
    is_complete: bool  # no more lines will be tried


class InputFormat(NamedTuple):
    name: str
    recognises: Callable[[Head], bool]
    reader: Callable[[IO[bytes], str], Reader]


FORMATS = (
    InputFormat("results", lambda head: "completion" in head.row, ResultsReader),
    InputFormat("traces", lambda head: "traces" in head.row or "nodes" in head.row, TracesReader),
    InputFormat("cache", lambda head: head.is_complete and head.start[:1] == b"{", CacheReader),
)
_LINES_TRIED = 100  # Pasted commands or a torn line may come before the first row.
_BY_START = {
    (b"[",): "not a run: it is a JSON array; for an array of rows, `jq -c '.[]'` writes one a line",
    (b"```", b"#", b"//"): "not a run: it starts with a comment or a code fence, which JSON lacks",
}


@contextmanager
def open_run(path: str) -> Iterator[Reader]:
    with open_bytes(path) as file:
        start = file.tell()
        found = _detect(file, path)
        file.seek(start)
        yield found.reader(file, path)


def _detect(file: IO[bytes], path: str) -> InputFormat:
    for head in _heads(file, path):
        if found := next((each for each in FORMATS if each.recognises(head)), None):
            return found
    causes = (cause for start, cause in _BY_START.items() if head.start.startswith(start))
    raise EnvlintError(
        next(causes, NOT_A_RUN) if head.start else "the file is empty", Location(path)
    )


def _heads(file: IO[bytes], path: str) -> Iterator[Head]:
    start = b""
    for number, line in _first_lines(file):
        start = start or line[:100]
        if leftover := git_leftover(decode(line[:100])):
            raise EnvlintError(leftover[1], Location(path, number))
        yield Head(start, _as_row(line), is_complete=False)
    yield Head(start, {}, is_complete=True)


def _first_lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    number = tried = 0
    while tried < _LINES_TRIED and (line := file.readline(MB)):
        number += 1
        if len(line) == MB and not line.endswith(b"\n"):
            # A cache can be one huge line, which must not be read whole to be recognised.
            if b'"samples"' in line and b'"rollouts"' in line:
                yield number, line.lstrip()
                return
            line += file.readline(MAX_VALUE_BYTES - MB)
        if stripped := line.strip():
            tried += 1
            yield number, stripped
        if len(line) == MAX_VALUE_BYTES:
            return


def _as_row(line: bytes) -> Json:
    try:
        return parse_line(line) if line.startswith(b"{") and line.endswith(b"}") else {}
    except MALFORMED:
        return {}
