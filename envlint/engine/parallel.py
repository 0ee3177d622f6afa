"""How the files and steps of one run are shared out among processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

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
