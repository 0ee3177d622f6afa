"""The charts of a training run's curves, with the onsets of its findings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import fmean

from envlint.engine.results import Curve, Finding
from envlint.facts.statistics import even_spans, evenly_spaced
from envlint.records import Record
from envlint.reports.html import limits
from envlint.reports.html.plots import Mark, percent

_LABEL_WIDTH = 40  # percent of a chart. Onsets that are closer share a label.
_MOST_NAMED = 3  # in one label


class Chart(Record):
    curve: Curve
    earlier: Curve | None  # the baseline's
    first: int  # step
    last: int
    low: float
    high: float

    def x(self, step: float) -> float:
        return percent(step, self.first, self.last)

    def path(self, curve: Curve) -> str:
        """In a box of 100 by 100. A lone point is a line of no length, which has round ends."""
        drawn = _averaged(curve)
        points = (
            f"{self.x(step):g} {100 - percent(value, self.low, self.high):.4g}"
            for step, value in zip(drawn.steps, drawn.values, strict=True)
        )
        return f"M{' '.join(points)}h0"


class Stretch(Record):
    """The part of a chart that is nearest to one step."""

    step: int
    x: float
    width: float
    value: float


def left_out(curves: Sequence[Curve]) -> int:
    return max(len(_distinct(curves)) - limits.CURVES, 0)


def _distinct(curves: Sequence[Curve]) -> list[Curve]:
    """A lone sub-reward that equals the reward would only draw it twice."""
    totals = {each.env: each for each in reversed(curves)}
    return [
        each
        for each in curves
        if each is (total := totals[each.env]) or each._replace(name=total.name) != total
    ]


def charts(curves: Sequence[Curve], earlier: Sequence[Curve]) -> list[list[Chart]]:
    """Those of each environment. All share one axis of steps, and each scale takes in zero."""
    curves = _distinct(curves)[: limits.CURVES]
    before = {(each.env, each.name): each for each in earlier}
    pairs = [(each, before.get((each.env, each.name))) for each in curves]
    steps = [step for pair in pairs for each in pair if each for step in each.steps]
    first, last = min(steps), max(steps)
    found = []
    for curve, old in pairs:
        values = [0, *curve.values, *(old.values if old else ())]
        high = 1 if curve.unit == "share" or not any(values) else max(values)
        found.append(Chart(curve, old, first, last, min(values), high))
    return [list(own) for _, own in groupby(found, key=lambda each: each.curve.env)]


def bounded(curves: Sequence[Curve]) -> list[Curve]:
    return [_averaged(each) for each in _distinct(curves)[: limits.CURVES]]


def _averaged(curve: Curve) -> Curve:
    """With neighbouring steps as one, where there are more than can be drawn."""
    spans = even_spans(len(curve.steps), min(len(curve.steps), limits.CURVE_POINTS))
    return curve._replace(
        steps=[curve.steps[(start + end) // 2] for start, end in spans],
        values=[fmean(curve.values[start:end]) for start, end in spans],
    )


def onsets(findings: Iterable[Finding], env: str | None) -> dict[int, list[Finding]]:
    """By step. Where a run mixes environments, a finding's subject starts with its own."""
    found: dict[int, list[Finding]] = {}
    for each in findings:
        is_own = env is None or f"{each.subject}: ".startswith(f"{env}: ")
        if each.onset_step is not None and is_own:
            found.setdefault(each.onset_step, []).append(each)
    return dict(sorted(found.items()))


def onset_labels(chart: Chart, steps: Iterable[int]) -> list[Mark]:
    groups: list[list[int]] = []
    for step in steps:
        if not groups or chart.x(step) - chart.x(groups[-1][-1]) > _LABEL_WIDTH:
            groups.append([])
        groups[-1].append(step)
    return [Mark(chart.x(fmean(each)), _in_words(each)) for each in groups]


def _in_words(onsets: Sequence[int]) -> str:
    if len(onsets) > _MOST_NAMED:
        return f"onsets from {onsets[0]} to {onsets[-1]}"
    return f"{'onsets' if onsets[1:] else 'onset'} at {', '.join(map(str, onsets))}"


def stretches(chart: Chart, steps: Iterable[int]) -> Iterator[Stretch]:
    values = dict(zip(chart.curve.steps, chart.curve.values, strict=True))
    ordered = evenly_spaced(sorted(values.keys() & steps), limits.GRID_TASKS)
    edges = [0, *(chart.x(fmean(pair)) for pair in pairwise(ordered)), 100]
    for step, (start, end) in zip(ordered, pairwise(edges), strict=False):
        yield Stretch(step, start, round(end - start, 2), values[step])
