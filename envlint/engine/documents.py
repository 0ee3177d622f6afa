"""Measure an open run: whole, or step by step and in parallel if it is a training run."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache, partial
from typing import Any

from envlint.errors import EnvlintError, Location, cause_of
from envlint.facts.document import Measured
from envlint.facts.measure import Measure
from envlint.facts.pipeline import build_document
from envlint.readers.files import is_url
from envlint.readers.layout import path_of
from envlint.readers.registry import Inputs, as_found, open_run
from envlint.readers.transcript import ChangedWhileRead, Reader

# Gives `work(items)`, perhaps by sharing the items among other processes.
ParallelMap = Callable[[Callable[[Sequence[Any]], Iterable[Any]], Sequence[Any]], Iterable[Any]]


def in_this_process(
    work: Callable[[Sequence[Any]], Iterable[Any]], items: Sequence[Any]
) -> Iterable[Any]:
    return work(items)


@contextmanager
def pool_when_needed(jobs: int | None) -> Iterator[ParallelMap]:
    """Only a training run has anything to share, and the pool's modules are slow to import."""

    @cache
    def start() -> ParallelMap:
        from envlint.engine import workers

        return partial(workers.parallel_map, *stack.enter_context(workers.start(jobs, None)))

    with ExitStack() as stack:
        yield lambda work, items: start()(work, items)


def measure_run(
    reader: Reader,
    path: str,
    measures: Sequence[Measure],
    inputs: Inputs = as_found,
    parallel_map: ParallelMap = in_this_process,
) -> dict[Measure, Measured]:
    if not _has_steps(reader):
        return {each: Measured(build_document(reader, path, each)) for each in measures}
    from envlint.engine.history import History
    from envlint.readers.joined import JoinedReader, ready_to_fetch

    names = reader.names if isinstance(reader, JoinedReader) else [""]
    can_reopen = is_url(path) or os.path.isfile(path)  # noqa: PTH113
    if names != [""] or (can_reopen and parallel_map is not in_this_process):
        history = History(partial(open_file_of, path, inputs), measures, parallel_map)
        ready_to_fetch(reader)
    else:
        history = History(lambda _: nullcontext(reader), measures)
    if isinstance(reader, JoinedReader):
        reader.close()  # Its open file was streamed only in part.
    history.read(names)
    if not history.indexes:
        raise history.failures[names[0]]
    if not history.summaries:
        raise ChangedWhileRead.of(run=path)  # It had steps a moment ago.
    return history.measured(path, reader)


@contextmanager
def open_file_of(run: str, inputs: Inputs, name: str) -> Iterator[Reader]:
    file = path_of(run, name)
    try:
        with open_run(file, inputs(file)) as reader:
            yield reader
    except OSError as error:
        raise EnvlintError(cause_of(error), Location(file)) from None


def _has_steps(reader: Reader) -> bool:
    """Whether the rollouts come from several steps. One step alone is an ordinary run."""
    steps = (row.step for row in reader)
    first = next(steps, None)
    return first is not None and any(each not in (first, None) for each in steps)
