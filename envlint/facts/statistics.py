"""Percentiles as producers have them, and uncertainty that knows a task's rollouts are alike."""

import statistics
from collections.abc import Sequence
from itertools import pairwise
from math import ceil, fsum, log, sqrt
from typing import TypeVar

from envlint.facts.document import Timing

T = TypeVar("T")


def variance(values: Sequence[float]) -> float:
    return statistics.variance(values) if len(values) > 1 else 0.0


def percentile(ordered: Sequence[float], share: float) -> float:
    """rlenv-audit's rule, so that figures agree with a cache's own: no interpolation."""
    return ordered[max(min(int(share * len(ordered)), len(ordered) - 1), 0)]


def even_spans(size: int, count: int) -> list[tuple[int, int]]:
    """The starts and ends that cut so many items into `count` nearly equal parts."""
    return list(pairwise(place * size // count for place in range(count + 1)))


def evenly_spaced(items: Sequence[T], most: int) -> list[T]:
    count = min(len(items), most)
    return [items[place * len(items) // count] for place in range(count)]


def outliers_in(size: int, share: float) -> int:
    """How many values at each end may be strays. A handful has no middle to hold them against."""
    return min(ceil(size * share), (size - 2) // 2) if size > 2 else 0


def correlation(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Pearson's; None if either side is constant."""
    if len(set(first)) < 2 or len(set(second)) < 2:
        return None
    try:
        return round(statistics.correlation(first, second), 12)
    except statistics.StatisticsError:  # Their differences are too small to square.
        return None


def as_normal(t: float, freedom: int) -> float:
    """Wallace's approximation of the normal deviate that is as rare as Student's t."""
    return (8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * log(1 + t * t / freedom))


def timing_of(latencies: list[float]) -> Timing | None:
    if not latencies:
        return None
    ordered = sorted(latencies)
    return Timing(
        calls=len(ordered),
        mean_s=round(statistics.fmean(ordered), 3),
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
    rollouts = sum(size for _, size in tasks)
    share = sum(hits for hits, _ in tasks) / rollouts
    if confidence <= 0.5:
        return share
    between = variance([hits / size for hits, size in tasks])
    size = share * (1 - share) * len(tasks) / between if between > 1e-12 else len(tasks)
    size = min(max(size, len(tasks)), rollouts)
    z = statistics.NormalDist().inv_cdf(confidence)
    margin = z * sqrt(share * (1 - share) / size + z * z / (4 * size * size))
    return max((share + z * z / (2 * size) - margin) / (1 + z * z / size), 0.0)
