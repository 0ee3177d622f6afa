"""The arithmetic: percentiles, and uncertainty that knows a task's rollouts are alike."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import ceil, fsum, log, sqrt
from typing import TypeVar

from envlint.facts.document import Timing

T = TypeVar("T")


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


def variance(values: Sequence[float]) -> float:
    centre = mean(values)
    return fsum((each - centre) ** 2 for each in values) / max(len(values) - 1, 1)


def percentile(ordered: Sequence[float], share: float) -> float:
    """rlenv-audit's rule, so that figures agree with a cache's own: no interpolation."""
    return ordered[max(min(int(share * len(ordered)), len(ordered) - 1), 0)]


def even_spans(size: int, count: int) -> list[tuple[int, int]]:
    """The starts and ends that cut so many items into `count` nearly equal parts."""
    return list(pairwise(place * size // count for place in range(count + 1)))


def evenly_spaced(items: Sequence[T], most: int) -> list[T]:
    count = min(len(items), most)
    return [items[place * len(items) // count] for place in range(count)]


def commonest(values: Iterable[T]) -> T:
    """The first, if several are equally common. For a handful, a Counter is five times slower."""
    counts: dict[T, int] = {}
    for each in values:
        counts[each] = counts.get(each, 0) + 1
    return max(counts, key=counts.__getitem__)


def outliers_in(size: int, share: float) -> int:
    """How many values at each end may be strays. A handful has no middle to hold them against."""
    return min(ceil(size * share), (size - 2) // 2) if size > 2 else 0


def correlation(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Pearson's; None if either side is constant."""
    if len(set(first)) < 2 or len(set(second)) < 2:
        return None
    a, b = mean(first), mean(second)
    covariance = fsum((x - a) * (y - b) for x, y in zip(first, second, strict=True))
    scale = sqrt(variance(first)) * sqrt(variance(second)) * (len(first) - 1)
    return round(covariance / scale, 12) if scale else None


def as_normal(t: float, freedom: int) -> float:
    """Wallace's approximation of the normal deviate that is as rare as Student's t."""
    return (8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * log(1 + t * t / freedom))


def timing_of(latencies: list[float]) -> Timing | None:
    if not latencies:
        return None
    ordered = sorted(latencies)
    return Timing(
        calls=len(ordered),
        mean_s=round(mean(ordered), 3),
        p50_s=round(percentile(ordered, 0.5), 3),
        p90_s=round(percentile(ordered, 0.9), 3),
        max_s=round(ordered[-1], 3),
        total_s=round(fsum(ordered), 3),
    )


def share_lower_bound(tasks: Sequence[tuple[int, int]], confidence: float) -> float:
    """The one-sided Wilson bound of a share, from (hits, rollouts) for each task.

    Correlated rollouts count for less, so the sample size is the effective one: somewhere between
    the number of tasks and of rollouts, by how much the tasks differ.
    """
    from statistics import NormalDist

    rollouts = sum(size for _, size in tasks)
    share = sum(hits for hits, _ in tasks) / rollouts
    if confidence <= 0.5:
        return share
    between = variance([hits / size for hits, size in tasks])
    size = share * (1 - share) * len(tasks) / between if between > 1e-12 else len(tasks)
    size = min(max(size, len(tasks)), rollouts)
    z = NormalDist().inv_cdf(confidence)
    margin = z * sqrt(share * (1 - share) / size + z * z / (4 * size * size))
    return max((share + z * z / (2 * size) - margin) / (1 + z * z / size), 0.0)
