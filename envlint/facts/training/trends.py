"""Find where a figure changed in a run, and how sure that is.

A change is placed by fitting a ramp: one level, a straight climb, another level. It is then
measured between two windows, the steps just before the ramp and the run's latest ones. The noise
comes from how the steps of each window differ, so the luck of which tasks were drawn is in it.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from math import copysign, exp, fsum, lgamma, sqrt
from statistics import NormalDist, fmean
from typing import Annotated, Literal, TypedDict, TypeVar

from envlint.facts.document import Point, Step
from envlint.facts.rows import Rollout
from envlint.facts.statistics import as_normal
from envlint.records import Doc

StepRow = TypeVar("StepRow", Point, Step)

_RAMP_GROWTH = 1.4  # from one length that is tried to the next
_LEAST_CHANCE = 1e-300


class Trend(TypedDict):
    onset: Annotated[int, Doc("The step at which the change began")]
    midway: Annotated[int, Doc("The step by which half of it had happened")]
    before: Annotated[float, Doc("The level just before the onset")]
    after: Annotated[float, Doc("The level in the latest steps")]
    change: Annotated[float, Doc("`after` less `before`")]
    error: Annotated[float, Doc("The standard error of `change`")]
    z: Annotated[float, Doc("`change` in standard errors, corrected for small samples")]


def share_by_step(rollouts: Sequence[Rollout], holds: Callable[[Rollout], bool]) -> list[Point]:
    dated = sorted((r for r in rollouts if r.step is not None), key=lambda each: each.step or 0)
    steps = [(step, list(rows)) for step, rows in groupby(dated, lambda each: each.step or 0)]
    return [
        Point(
            measure=rows[0].source.measure,
            step=step,
            groups=len({each.sample for each in rows}),
            value=round(fmean([holds(each) for each in rows]), 6),
        )
        for step, rows in steps
    ]


def find_change(points: Sequence[Point], direction: Literal[1, -1]) -> Trend | None:
    """The clearest lasting rise (1) or fall (-1). None if there are too few steps to tell."""
    if not points:
        return None
    # A fall is measured from the run's best stretch, since the model may have learnt first.
    start, _ = _extreme_stretch(points, -direction)
    ramps = _ramps(points[start:], direction)
    best = max(ramps, default=None) or max(_ramps(points, direction), default=None)
    return compare_at(points, *best[1:]) if best else None


def find_onset(points: Sequence[Point]) -> Trend | None:
    """The rise into the figure's highest stretch, whether or not that lasts."""
    if not points:
        return None
    _, end = _extreme_stretch(points, 1)
    return find_change(points[:end], 1) or find_change(points, 1)


def first_sign(points: Sequence[Point], rare_frac: float, min_z: float) -> Trend | None:
    """The earliest rise that leads up to the clearest, since a habit often comes in waves."""
    trend = find_change(points, 1)
    earlier = trend and first_sign([p for p in points if p.step < trend["onset"]], rare_frac, min_z)
    is_clear = trend and trend["z"] >= min_z and trend["before"] <= rare_frac * trend["after"]
    return (earlier or trend) if is_clear else None


def compare_at(points: Sequence[Point], onset: int, midway: int) -> Trend | None:
    """How a figure moved over a change that is already placed."""
    early, late = windows(points, onset, midway)
    if not early or not late:
        return None
    before, after = _level(early), _level(late)
    residuals = [
        (each.value - level) * sqrt(each.groups)
        for window, level in ((early, before), (late, after))
        for each in window
    ]
    freedom = len(residuals) - 2
    groups = _groups(early), _groups(late)
    variance = _long_run_squares(residuals) / max(freedom, 1)
    error = sqrt(variance * (1 / groups[0] + 1 / groups[1]))
    change = round(after - before, 9)
    z = as_normal(abs(change) / max(error, 1e-12), freedom) if freedom else 0.0
    return Trend(
        onset=onset,
        midway=midway,
        before=round(before, 6),
        after=round(after, 6),
        change=round(change, 6),
        error=round(error, 6),
        z=round(copysign(min(z, _surest_z(*groups)), change), 2) + 0.0,
    )


def windows(
    rows: Sequence[StepRow], onset: int, midway: int
) -> tuple[list[StepRow], list[StepRow]]:
    """The later half of each side, since a model goes on changing; or all of a short side."""

    def later_half(side: list[StepRow]) -> list[StepRow]:
        return side and side[-max(len(side) // 2, side[0].measure.level_steps) :]

    return (
        later_half([each for each in rows if each.step < onset]),
        later_half([each for each in rows if each.step >= midway]),
    )


def _extreme_stretch(points: Sequence[Point], direction: int) -> tuple[int, int]:
    """The slice that lies furthest above (1) or below (-1) the mean, in sum."""
    level = _level(points)
    best, total, start = (0.0, 0, len(points)), 0.0, 0
    for place, each in enumerate(points):
        if total <= 0:
            total, start = 0.0, place
        total += direction * (each.value - level) * each.groups
        best = max(best, (total, start, place + 1))
    return best[1:]


def _ramps(points: Sequence[Point], direction: int) -> Iterator[tuple[float, int, int]]:
    """Each ramp with enough steps on both sides: how well it fits, its onset and its midway."""
    size, level, measure = len(points), _level(points), points[0].measure
    weights = [each.groups for each in points]
    offsets = [each.groups * (each.value - level) for each in points]
    # Running sums of weight, and of weighted offset, times each power of the place.
    w0, w1, w2, x0, x1 = (
        [0.0, *accumulate(each * place**power for place, each in enumerate(column))]
        for column, power in ((weights, 0), (weights, 1), (weights, 2), (offsets, 0), (offsets, 1))
    )
    for start in range(measure.trend_steps, size):
        length = 1
        while w0[start] >= measure.trend_groups and (end := start + length) <= size:
            middle, foot = start + length // 2, start - 1
            if size - middle < measure.trend_steps or w0[size] - w0[middle] < measure.trend_groups:
                break
            # The ramp's height is (place - foot) / length up to its end, and 1 from there on.
            a, b, c = w0[end] - w0[start], w1[end] - w1[start], w2[end] - w2[start]
            top = w0[size] - w0[end]
            heights = (b - foot * a) / length + top
            squares = (c - 2 * foot * b + foot * foot * a) / length**2 + top
            products = (x1[end] - x1[start] - foot * (x0[end] - x0[start])) / length - x0[end]
            fit = direction * products / sqrt(squares - heights * heights / w0[size])
            yield round(fit, 9), points[start].step, points[middle].step
            length = max(length + 1, int(length * _RAMP_GROWTH))


def _long_run_squares(residuals: Sequence[float]) -> float:
    """Their sum of squares, raised where neighbouring steps are alike and so tell less."""
    squares = fsum(each * each for each in residuals)
    return squares + 2 * max(fsum(a * b for a, b in pairwise(residuals)), 0.0)


def _surest_z(first: int, second: int) -> float:
    """Even a clean split of the groups arises from one of their orders by chance."""
    chance = exp(lgamma(first + 1) + lgamma(second + 1) - lgamma(first + second + 1))
    return -NormalDist().inv_cdf(max(chance, _LEAST_CHANCE))


def _level(points: Sequence[Point]) -> float:
    return fsum(each.value * each.groups for each in points) / _groups(points)


def _groups(points: Sequence[Point]) -> int:
    return sum(each.groups for each in points)
