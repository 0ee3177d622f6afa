"""The facts that are the same in every rollout of a run, as half of them usually are."""

from collections.abc import Sequence
from operator import attrgetter

from envlint.facts.rows import Rollout

_STORED = [name for name in Rollout.__annotations__ if not name.startswith("_")]


def uniform_fields(rollouts: Sequence[Rollout]) -> frozenset[str]:
    """One pass finds them all, and saves one for each query that asks about any of them."""
    first, rest, names = rollouts[0], iter(rollouts), _STORED
    while len(names) > 1:
        read = attrgetter(*names)
        usual = read(first)
        other = next(filter(usual.__ne__, map(read, rest)), None)
        if other is None:
            return frozenset(names)
        names = [name for name, a, b in zip(names, usual, other, strict=True) if a == b]
    return frozenset()
