"""Open a run, whether it is one file or a folder of them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain
from typing import Any

from envlint.errors import EnvlintError, Location
from envlint.readers.files import reading
from envlint.readers.registry import Input, Inputs, as_found, identify, open_run, reader_of
from envlint.readers.search import files_of
from envlint.readers.transcript import Reader


@contextmanager
def open_whole_run(path: str, inputs: Inputs = as_found) -> Iterator[Reader]:
    files = files_of(path, inputs)
    if not files:
        raise EnvlintError("the folder is not itself a run", Location(path))
    if files == [path]:
        with open_run(path, inputs(path)) as reader:
            yield reader
    else:
        from envlint.readers.joined import JoinedReader

        with closing(
            JoinedReader(path, files, lambda file: open_run(file, inputs(file)))
        ) as joined:
            yield joined


@contextmanager
def open_rows(rows: Iterable[Any], name: str, how: Input) -> Iterator[Reader]:
    """Rows that are already in memory. `name` stands for them in errors."""
    from envlint.readers.containers.copied import copy_of

    rows = iter(rows)
    first_row = next(rows, None)
    if not isinstance(first_row, Mapping):
        kind = f"a row must be a dictionary, and the first is a {type(first_row).__name__}"
        raise EnvlintError("there are no rows" if first_row is None else kind, Location(name))
    with copy_of(chain([first_row], rows), name) as table:
        with reading(name):
            chosen, first = identify(table, name, how)
            reader = reader_of(table, "-", how._replace(format=chosen), first)
        yield reader
