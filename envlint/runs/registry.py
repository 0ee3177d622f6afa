"""Choose a run's reader by what the file holds, never by its name or a version."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from envlint.decoding import decode, git_leftover
from envlint.errors import EnvlintError, Location
from envlint.runs.cache import NOT_A_RUN, CacheReader
from envlint.runs.files import MAX_VALUE_BYTES, MB, open_bytes
from envlint.runs.jsonl import parse_line
from envlint.runs.records import Reader
from envlint.runs.results import ResultsReader
from envlint.runs.traces import TracesReader
from envlint.runs.values import MALFORMED

MakeReader = Callable[[IO[bytes], str], Reader]

# The key that gives away each one-rollout-a-line format.
ROW_READERS: dict[str, MakeReader] = {
    "completion": ResultsReader,
    "traces": TracesReader,
    "nodes": TracesReader,
}
_LINES_TRIED = 100  # Pasted commands or a torn line may come before the first row.
_BY_START = {
    (b"[",): "not a run: it is a JSON array; for an array of rows, `jq -c '.[]'` writes one a line",
    (b"```", b"#", b"//"): "not a run: it starts with a comment or a code fence, which JSON lacks",
}


@contextmanager
def open_run(path: str) -> Iterator[Reader]:
    with open_bytes(path) as file:
        start = file.tell()
        make_reader = _detect(file, path)
        file.seek(start)
        yield make_reader(file, path)


def _detect(file: IO[bytes], path: str) -> MakeReader:
    first = b""
    for number, line in _first_lines(file):
        first = first or line[:100]
        if leftover := git_leftover(decode(line[:100])):
            raise EnvlintError(leftover[1], Location(path, number))
        if make_reader := _row_reader(line):
            return make_reader
    if first.startswith(b"{"):
        return CacheReader
    cause = next(
        (cause for start, cause in _BY_START.items() if first.startswith(start)), NOT_A_RUN
    )
    raise EnvlintError(cause if first else "the file is empty", Location(path))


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


def _row_reader(line: bytes) -> MakeReader | None:
    if not (line.startswith(b"{") and line.endswith(b"}")):
        return None
    try:
        row = parse_line(line)
    except MALFORMED:
        return None
    return next((reader for key, reader in ROW_READERS.items() if key in row), None)
