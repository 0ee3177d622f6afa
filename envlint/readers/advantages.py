"""Recover what a GRPO trainer did not save, its groups and its total reward, from the advantages.

A group is so many adjacent rows. Its advantages are its totals less their mean, over some scale.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from math import fsum, gcd, isclose
from operator import mul

from envlint.least_squares import fit
from envlint.records import Record

ROUNDING = 1e-4  # of 32-bit numbers, summed
_SLACK = 0.01  # of a group's advantages, which may have been rounded on their way

Weights = Mapping[str, float]


class Scored(Record):
    """A rollout, as far as its advantage depends on it."""

    prompt: Hashable
    scores: Mapping[str, float]  # of the reward functions that applied to it
    advantage: float | None


Batch = Sequence[Scored]


def total(row: Scored, weights: Weights) -> float:
    return fsum(weights.get(name, 0.0) * score for name, score in row.scores.items())


def _groups_of(batch: Batch, size: int) -> list[Batch]:
    return [batch[at : at + size] for at in range(0, len(batch), size)]


def sizes_of(batch: Batch) -> list[int]:
    """The sizes at which every group's advantages add up to 0, the smallest first."""
    advantages = [each.advantage for each in batch if each.advantage is not None]
    if len(advantages) < len(batch):
        return []
    # Where the prompts come in blocks, no group spans two.
    block = found if (found := _block(batch)) > 1 else len(batch)
    return [
        size
        for size in range(2, block + 1)
        if block % size == 0
        and all(_cancel(advantages[at : at + size]) for at in range(0, len(batch), size))
    ]


def has_other_size(batch: Batch, size: int) -> bool:
    """Whether each prompt's rows are a group, and not all of this size."""
    groups = [list(same) for _, same in groupby(batch, lambda each: each.prompt)]
    cancel = (_cancel([row.advantage or 0.0 for row in each]) for each in groups)
    return any(len(each) % size for each in groups) and all(cancel)


def settings_of(
    batches: Sequence[Batch], columns: Sequence[str], has_extras: bool, known: Weights | None
) -> tuple[int | None, Weights | None]:
    """The size of a group, and the weights if they are `known` or any fit.

    The size is the smallest that fits the most batches, since an evaluation may have another.
    """
    sizes = [sizes_of(each) for each in batches]
    counts = Counter(size for own in sizes for size in own)
    if not (size := min(counts, key=lambda size: (-counts[size], size), default=None)):
        return None, known
    fitting = [each for each, own in zip(batches, sizes, strict=True) if size in own]

    def at(size: int) -> tuple[list[Batch], Weights | None]:
        groups = [group for each in fitting for group in _groups_of(each, size)]
        return groups, known or _fitting_weights(groups, columns, has_extras)

    # Advantages can cancel in parts of a group too. If that is always so, the prompts tell.
    if (block := gcd(*map(_block, fitting))) > size:
        groups, weights = at(block)
        if weights and all(_has_equal_parts(each, size, weights) for each in groups):
            return block, weights
    return size, at(size)[1]


def _has_equal_parts(group: Batch, size: int, weights: Weights) -> bool:
    sums = [fsum(total(row, weights) for row in part) for part in _groups_of(group, size)]
    return isclose(min(sums), max(sums), abs_tol=ROUNDING)


def _fitting_weights(
    groups: Sequence[Batch], columns: Sequence[str], has_extras: bool
) -> Weights | None:
    """With `has_extras`, columns that were only logged may follow those of the reward."""

    def leading(count: int) -> Sequence[str]:
        # One that has not varied yet cannot be told from a reward that soon will.
        rest = (each for each in columns[count:] if len(_levels(groups, each)) > 1)
        return columns[: columns.index(extra)] if (extra := next(rest, None)) else columns

    counts = list(range(1, len(columns) + 1)) if has_extras else [len(columns)]
    if all(len(each) == 2 for each in groups):  # A pair shows only an order, so needs too few.
        counts.reverse()
    sums = [dict.fromkeys(leading(count), 1.0) for count in counts]
    for weights in (*sums, *_estimates(groups, columns)):
        if all(explains(weights, each) for each in groups):
            return weights
    # The trainer may combine the scores in another way, but an extra still disturbs their order.
    return min(sums, key=lambda each: (_misordered(each, groups), -len(each))) if sums[1:] else None


def _misordered(weights: Weights, groups: Sequence[Batch]) -> int:
    def sign(gap: float) -> int:
        return (gap > ROUNDING) - (gap < -ROUNDING)

    pairs = (pair for each in groups for pair in pairwise(each))
    return sum(
        sign(total(a, weights) - total(b, weights)) != sign((a.advantage or 0) - (b.advantage or 0))
        for a, b in pairs
    )


def explains(weights: Weights, group: Batch) -> bool:
    """Whether the advantages rise in a straight line with these totals."""
    scored = [each for each in group if each.scores]
    totals = _centred([total(each, weights) for each in scored])
    advantages = [each.advantage or 0.0 for each in scored]
    if max(map(abs, totals), default=0.0) <= ROUNDING:
        return max(map(abs, advantages), default=0.0) <= _SLACK
    scale = _dot(totals, advantages) / _dot(totals, totals)
    slack = _SLACK * max(map(abs, advantages))
    pairs = zip(totals, advantages, strict=True)
    return scale > 0 and all(abs(scale * ours - saved) <= slack for ours, saved in pairs)


def contradict(weights: Weights, batch: Batch) -> bool:
    """Whether rollouts of one prompt stand in one order by their totals, and not by advantage."""
    gaps = [
        (total(first, weights) - total(second, weights), first.advantage - second.advantage)
        for first, second in pairwise(batch)
        if first.prompt == second.prompt and first.scores and second.scores
        if first.advantage is not None and second.advantage is not None
    ]
    # One pair may span two groups, where the same task was drawn twice running.
    return sum(abs(ours) > ROUNDING and ours * saved <= 0 for ours, saved in gaps) > 1


def _estimates(groups: Sequence[Batch], columns: Sequence[str]) -> Iterator[Weights]:
    """The true total has nothing left once each group's advantages are taken out of it.

    That gives the weights but for a common factor, so the largest is taken to be 1.
    """
    left = {name: [x for each in groups for x in _unexplained(each, name)] for name in columns}
    for at, first in enumerate(columns):
        if len(set(left[first])) > 1:
            others = {name: left[name] for name in columns[at + 1 :]}
            found = fit(others, [-each for each in left[first]], [1] * len(left[first])).weights
            steady = {name: 1.0 for name in columns if len(_levels(groups, name)) <= 1}
            largest = max([1.0, *found.values()])
            scaled = {n: round(w / largest, 3) for n, w in ({first: 1.0} | found).items()}
            weights = steady | scaled
            yield {name: weights[name] for name in columns if weights.get(name)}
        if any(len(_levels([each], first)) > 1 for each in groups):
            yield {first: 1.0}


def _unexplained(group: Batch, column: str) -> list[float]:
    scored = [each for each in group if each.scores]
    scores = _centred([each.scores.get(column, 0.0) for each in scored])
    advantages = [each.advantage or 0.0 for each in scored]
    share = _dot(scores, advantages) / (_dot(advantages, advantages) or 1.0)
    return [round(s - share * a, 6) for s, a in zip(scores, advantages, strict=True)]


def _levels(groups: Sequence[Batch], column: str) -> set[float]:
    return {row.scores[column] for each in groups for row in each if column in row.scores}


def _block(batch: Batch) -> int:
    """The largest size at which each group would have one prompt."""
    return gcd(*(len(list(same)) for _, same in groupby(each.prompt for each in batch)))


def _cancel(advantages: Sequence[float]) -> bool:
    return abs(fsum(advantages)) <= _SLACK * max(map(abs, advantages)) + ROUNDING * len(advantages)


def _centred(amounts: Sequence[float]) -> list[float]:
    mean = fsum(amounts) / (len(amounts) or 1)
    return [each - mean for each in amounts]


def _dot(first: Sequence[float], second: Sequence[float]) -> float:
    return fsum(map(mul, first, second))
