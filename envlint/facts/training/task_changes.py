"""Whether the mix of tasks changed along with a figure, and how the tasks that stayed fared."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import fsum, sqrt
from statistics import fmean
from typing import Annotated, Any, TypedDict

from envlint.facts.document import Step
from envlint.facts.limits import COMPARED_GROUPS, COMPARED_NAMES, COMPARED_ROLLOUTS, LABEL_CHARS
from envlint.facts.rows import Sample
from envlint.facts.statistics import evenly_spaced, variance
from envlint.facts.text.markers import lower_window
from envlint.facts.training.trends import windows
from envlint.patterns import pattern
from envlint.records import Doc, Record
from envlint.redaction import redact
from envlint.regex import matches
from envlint.safe_text import start_of

Settings = Mapping[str, Any]  # `new_tasks` in policies/defaults/onsets.yaml
BeforeAndAfter = Sequence[Sequence[Sample]]  # the tasks before a change, and the latest

_TOKEN = pattern(r"\d+|[^\W\d]+|\S")
_SIZES = "numbers or golds of each size"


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
