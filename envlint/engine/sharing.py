"""How the files and steps of one run are shared out among processes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

# Gives `work(items)`, perhaps by sharing the items among other processes.
Spread = Callable[[Callable[[Sequence[Any]], Iterable[Any]], Sequence[Any]], Iterable[Any]]


def in_this_process(
    work: Callable[[Sequence[Any]], Iterable[Any]], items: Sequence[Any]
) -> Iterable[Any]:
    return work(items)
