"""Find where a figure or the mix of tasks changed in a run, and how sure that is.

A change is placed by fitting a ramp: one level, a straight climb, another level. It is then
measured between two windows, the steps just before the ramp and the run's latest ones. The noise
comes from how the steps of each window differ, so the luck of which tasks were drawn is in it.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from math import copysign, exp, fsum, lgamma, sqrt
from statistics import NormalDist, fmean
from typing import Annotated, Any, Literal, TypedDict, TypeVar

from envlint.facts.document import Point, Step
from envlint.facts.limits import COMPARED_GROUPS, COMPARED_NAMES, COMPARED_ROLLOUTS, LABEL_CHARS
from envlint.facts.rows import Rollout, Sample
from envlint.facts.statistics import as_normal, evenly_spaced, variance
from envlint.facts.text.markers import lower_window
from envlint.patterns import pattern
from envlint.records import Doc, Record
from envlint.redaction import redact
from envlint.regex import matches
from envlint.safe_text import start_of

StepRow = TypeVar("StepRow", Point, Step)

_RAMP_GROWTH = 1.4  # from one length that is tried to the next
_LEAST_CHANCE = 1e-300


Settings = Mapping[str, Any]  # `new_tasks` in policies/defaults/onsets.yaml
BeforeAndAfter = Sequence[Sequence[Sample]]  # the tasks before a change, and the latest

_TOKEN = pattern(r"\d+|[^\W\d]+|\S")
_SIZES = "numbers or golds of each size"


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


class Levels(TypedDict):
    before: Annotated[float, Doc("The share that succeeded just before the change")]
    after: Annotated[float, Doc("That of the latest steps")]
    error: Annotated[float, Doc("The standard error of the difference")]


class TaskChange(TypedDict):
    field: Annotated[str | None, Doc("A field of the tasks' metadata that changed")]
    wording: Annotated[str | None, Doc("What the prompts have more or less of, in words")]
    alike: Annotated[Levels | None, Doc("On the tasks, or kinds of task, that both sides have")]


class _Shift(Record):
    """A way to sort the tasks into kinds, whose mix differs between the sides."""

    name: str
    kinds: Mapping[Sample, Hashable]
    z: float
    is_exact: bool = False  # tasks of one kind have the same value, and not only a similar one


def task_change(steps: Sequence[Step], onset: int, midway: int, settings: Settings) -> TaskChange:
    whole = [[s for step in side for s in step.samples] for side in windows(steps, onset, midway)]
    if not all(whole):
        return TaskChange(field=None, wording=None, alike=None)
    sides = [evenly_spaced(each, COMPARED_GROUPS) for each in whole]
    field, wording = (
        max(shifts, key=lambda each: each.z, default=None)
        for shifts in (_of_metadata(sides, settings), _of_wording(sides, settings))
    )
    # The same tasks are the best control, unless their prompts are missing or one shared opening.
    is_varied = len({each.wording_hash for each in whole[0]}) >= steps[0].measure.trend_groups
    alike = _levels(whole, lambda t: t.wording_hash if t.prompt_hash else t) if is_varied else None
    if not alike and (shift := field or wording) and shift.is_exact:
        alike = _levels(sides, shift.kinds.get)
    return TaskChange(
        field=field.name if field else None, wording=wording.name if wording else None, alike=alike
    )


def _of_metadata(sides: BeforeAndAfter, settings: Settings) -> Iterator[_Shift]:
    labels = {task: _labels(task, settings) for side in sides for task in side}
    outcomes = {key for each in labels.values() for key, value in each.items() if value is None}
    for key in sorted({key for each in labels.values() for key in each} - outcomes):
        values: dict[Sample, Any] = {task: each.get(key) for task, each in labels.items()}
        is_difficulty = matches(key.lower(), settings["difficulty_names"])
        is_bookkeeping = matches(key.lower(), settings["bookkeeping_names"])
        is_exact = 2 * len(set(values.values())) <= len({each.step for each in values})
        if all(isinstance(each, int | float) for each in values.values()):
            before, after = (fmean([values[each] for each in side]) for side in sides)
            if is_difficulty and after < before:
                continue
            if not is_exact:
                is_bookkeeping = is_bookkeeping or _only_climbs(values)
                values = {task: value > (before + after) / 2 for task, value in values.items()}
        elif not is_exact and len(set(values.values())) * 4 > len(values):
            continue  # Names that hardly repeat are ids.
        if (is_difficulty or not is_bookkeeping) and (z := _shift_z(sides, values, settings)):
            yield _Shift(key, values, z, is_exact)


def _labels(task: Sample, settings: Settings) -> dict[str, Any]:
    """Its short values, with None for one that differs between its rollouts and so is a result."""
    # A table's columns of numbers are read as metrics.
    levels = [n for n in task.first().metrics if matches(n.lower(), settings["difficulty_names"])]
    first, *rest = (
        {name: each.metrics.get(name) for name in levels} | dict(_flat(each.info))
        for each in task.rollouts[:COMPARED_ROLLOUTS]
    )
    return {k: v if all(each.get(k) == v for each in rest) else None for k, v in first.items()}


def _flat(info: Mapping[str, Any], lead: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in list(info.items())[:COMPARED_NAMES]:
        if isinstance(value, Mapping) and not lead:
            yield from _flat(value, f"{key}.")
        elif isinstance(value, str | int | float) and len(str(value)) <= LABEL_CHARS:
            yield f"{lead}{key}", value


def _only_climbs(values: Mapping[Sample, float]) -> bool:
    """As a counter or a clock does."""
    ordered = sorted((task.step or 0, value) for task, value in values.items())
    return all(a <= b for (_, a), (_, b) in pairwise(ordered))


def _of_wording(sides: BeforeAndAfter, settings: Settings) -> Iterator[_Shift]:
    """A word marks only some tasks of a new kind, so those that lack it are no control."""
    texts = {t: set(_TOKEN.findall(lower_window(redact(t.prompt)))) for s in sides for t in s}
    counts = Counter(word for each in texts.values() for word in each if not word.isdecimal())
    fewest = settings["shift_frac"] * min(map(len, sides))
    words = []
    for word in sorted(word for word, n in counts.items() if fewest <= n < len(texts)):
        has = {task: word in each for task, each in texts.items()}
        if z := _shift_z(sides, has, settings):
            words.append(_Shift(f"“{start_of(word, LABEL_CHARS)}”", has, z))
    yield from words
    sizes = {
        task: (frozenset(len(w) for w in each if w.isdecimal()), len(task.gold or "").bit_length())
        for task, each in texts.items()
    }
    if not words and (z := _shift_z(sides, sizes, settings)):
        yield _Shift(_SIZES, sizes, z, is_exact=True)


def _shift_z(
    sides: BeforeAndAfter, kinds: Mapping[Sample, Hashable], settings: Settings
) -> float | None:
    """How sure it is that the mix of kinds differs. None unless it clearly does, and by much."""
    early, late = (Counter(kinds[each] for each in side) for side in sides)
    n, m, both = early.total(), late.total(), early + late
    gaps = {kind: early[kind] / n - late[kind] / m for kind in both}
    if fsum(map(abs, gaps.values())) / 2 < settings["shift_frac"]:
        return None
    # Chi-squared, less its degrees of freedom beyond the one that two kinds have.
    squares = fsum(gap * gap * n * m / both[kind] for kind, gap in gaps.items())
    z = sqrt(squares) - sqrt(len(both) - 2)
    return z if z >= settings["min_z"] else None


def _levels(sides: BeforeAndAfter, kind_of: Callable[[Sample], Hashable]) -> Levels | None:
    """Each kind weighs the same on both sides, so a change in their mix moves nothing."""
    early, late = (_successes_by_kind(side, kind_of) for side in sides)
    weights = {k: 1 / (1 / len(early[k]) + 1 / len(late[k])) for k in early if k in late}
    total = fsum(weights.values())
    if 2 * total < sides[0][0].first().source.measure.trend_groups:
        return None
    before, after = (
        fsum(weight * fmean(side[kind]) for kind, weight in weights.items()) / total
        for side in (early, late)
    )
    spread = fmean(
        [variance([r for kind in weights for r in side[kind]]) for side in (early, late)]
    )
    error = sqrt(spread / total)
    return Levels(before=round(before, 6), after=round(after, 6), error=round(error, 6))


def _successes_by_kind(
    tasks: Sequence[Sample], kind_of: Callable[[Sample], Hashable]
) -> dict[Hashable, list[float]]:
    shares: dict[Hashable, list[float]] = {}
    for task in tasks:
        if task.paid_frac is not None:
            shares.setdefault(kind_of(task), []).append(task.paid_frac)
    return shares
