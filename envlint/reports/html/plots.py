"""The plots of length and time, and a training run's curves: their numbers and their marks.

Horizontal places are percentages and the SVG has no viewBox, so a plot fits any width while its
text keeps its size.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from math import ceil, floor, log10
from statistics import fmean

from envlint.engine.baseline import Outline, mean_phases
from envlint.engine.results import Curve, Finding
from envlint.facts.document import Document, Timing
from envlint.facts.rows import Rollout
from envlint.facts.statistics import even_spans, evenly_spaced
from envlint.policy.settings import Configured
from envlint.readers.transcript import Phases
from envlint.records import Record
from envlint.reports.html import limits
from envlint.safe_text import number

Values = Sequence[tuple[float, bool | None]]  # each with whether its rollout is truncated
Tally = Mapping[float, int]  # how many rollouts have each value

_LATENCY_BINS, _LENGTH_BINS = 60, 32
_SHORTEST_S, _LONGEST_S = 1e-3, 1e6


_MOST_TICKS = 5
_LEAST_HEIGHT = 2.5  # A lone straggler must show beside a bar of thousands.


_LABEL_WIDTH = 40  # percent of a chart. Onsets that are closer share a label.
_MOST_NAMED = 3  # in one label


class Histogram(Record):
    low: float
    high: float
    counts: Sequence[int]
    truncated: Sequence[int]  # how many of each count
    earlier: Sequence[float]  # the baseline's counts, scaled to the same total; or empty


class Band(Record, order=True):
    seconds: float
    rule: str
    param: str


class Distributions(Record):
    bands: Sequence[Band]
    latency: Histogram | None  # of log10(seconds)
    phases: Phases  # means
    earlier_phases: Phases | None
    lengths: Histogram
    in_tokens: bool  # or else in the characters of the last reply
    multi_turn: bool


def distributions_of(
    document: Document, rules: Sequence[Configured], earlier: Outline | None
) -> Distributions:
    rollouts, cap = document["rollouts"], document["run"]["max_tokens"]
    bands = sorted(set(_latency_bands(rules)))
    tokens = [(r.output_tokens, r.truncated) for r in rollouts if r.output_tokens is not None]
    chars = [(each.chars, each.truncated) for each in rollouts]
    return Distributions(
        bands=bands,
        latency=_latencies(rollouts, bands, earlier.latencies if earlier else {}),
        phases=mean_phases(rollouts),
        earlier_phases=earlier.phases if earlier else None,
        lengths=_lengths(tokens, cap, earlier.tokens if earlier else {})
        if tokens
        else _lengths(chars, None, earlier.chars if earlier else {}),
        in_tokens=bool(tokens),
        multi_turn=any((each.turns or 0) > 1 for each in rollouts),
    )


def exponent(seconds: float) -> float:
    """A time's place on the latency plot, whose scale is logarithmic."""
    return log10(min(max(seconds, _SHORTEST_S), _LONGEST_S))


def _latency_bands(rules: Sequence[Configured]) -> Iterator[Band]:
    for each in rules:
        for name, value in each.values().items():
            is_band = each.rule.params[name].plot == "latency" and not each.ignored
            if is_band and isinstance(value, int | float):
                yield Band(value, each.rule.id, name)


def _latencies(
    rollouts: Sequence[Rollout], bands: Sequence[Band], earlier: Tally
) -> Histogram | None:
    values = [(exponent(r.latency_s), r.truncated) for r in rollouts if r.latency_s is not None]
    if not values:
        return None
    before = Counter(map(exponent, Counter(earlier).elements()))
    reach = [*(value for value, _ in values), *before, *(exponent(each.seconds) for each in bands)]
    low, high = floor(min(reach) - 0.1), ceil(max(reach) + 0.1)
    return _histogram(values, before, low, high, _LATENCY_BINS)


def _lengths(values: Values, cap: float | None, earlier: Tally) -> Histogram:
    reach = max(cap or 0, *(value for value, _ in values), *earlier, 1)
    # Bins a whole number wide: with any other width, some would hold more lengths than others.
    width = ceil(reach / _LENGTH_BINS)
    bins = ceil(reach / width)
    return _histogram(values, earlier, 0, width * bins, bins)


def _histogram(values: Values, earlier: Tally, low: float, high: float, bins: int) -> Histogram:
    width = (high - low) / bins

    def bin_of(value: float) -> int:
        return max(min(ceil((value - low) / width), bins) - 1, 0)

    found = Counter((bin_of(value), bool(is_cut)) for value, is_cut in values)
    truncated = [found[each, True] for each in range(bins)]
    counts = [found[each, False] + cut for each, cut in enumerate(truncated)]
    before = Counter[int]()
    for value, count in earlier.items():
        before[bin_of(value)] += count
    scaled = [before[each] * len(values) / before.total() for each in range(bins) if before]
    return Histogram(low, high, counts, truncated, scaled)


class Bar(Record):
    x: float
    width: float
    height: float
    truncated_height: float
    start: float
    end: float
    rollouts: int
    truncated: int


class Mark(Record):
    x: float
    label: str


def place(histogram: Histogram, value: float) -> float:
    return percent(value, histogram.low, histogram.high)


def time_place(histogram: Histogram, seconds: float) -> float:
    return place(histogram, exponent(seconds))


def tallest(histogram: Histogram) -> int:
    return ceil(max(*histogram.counts, *histogram.earlier, 1))


def bars(histogram: Histogram, room: float) -> Iterator[Bar]:
    bins, most = len(histogram.counts), tallest(histogram)
    step = (histogram.high - histogram.low) / bins
    for index, (count, cut) in enumerate(zip(histogram.counts, histogram.truncated, strict=True)):
        if count:
            height = max(room * count / most, _LEAST_HEIGHT)
            cut_height = max(height * cut / count, _LEAST_HEIGHT) if cut else 0
            box = (100 * index / bins, 100 / bins, height, cut_height)
            x, width, height, cut_height = (round(n, 2) for n in box)
            start = histogram.low + index * step
            yield Bar(x, width, height, cut_height, start, start + step, count, cut)


def earlier_outline(histogram: Histogram, room: float) -> str:
    """A path over the baseline's bars, in bins across and pixels down."""
    most = tallest(histogram)
    heights = (max(room * each / most, _LEAST_HEIGHT) if each else 0 for each in histogram.earlier)
    steps = (
        f"V{room - height:.1f}h1" if height else f"V{room}m1 0"  # An empty bin has no line.
        for height in heights
    )
    return f"M0 {room}{''.join(steps)}V{room}"


def time_ticks(histogram: Histogram) -> list[Mark]:
    low, high = int(histogram.low), int(histogram.high)
    powers = range(low, high + 1, ceil((high - low) / _MOST_TICKS))
    return [Mark(place(histogram, each), f"{number(10.0**each)} s") for each in powers]


def length_ticks(histogram: Histogram) -> list[Mark]:
    return round_ticks(0, int(histogram.high))


def round_ticks(low: int, high: int, most: int = _MOST_TICKS) -> list[Mark]:
    least = max((high - low) / most, 1)
    step = next(s for n in (1, 2, 5, 10) if (s := n * 10 ** floor(log10(least))) >= least)
    values = range(ceil(low / step) * step, high + 1, step)
    return [Mark(percent(each, low, high), number(each)) for each in values]


def phases(means: Phases | None, timing: Timing | None) -> dict[str, float]:
    """The parts of the mean rollout's time, in seconds. They are empty if the file has none."""
    if not means or not timing:
        return {}
    middle = {"model": means.model_s, "environment": means.env_s}
    if means.model_s is None:
        middle = {"generation": means.generation_s}
    named = {"set-up": means.setup_s, **middle, "scoring": means.scoring_s}
    parts = {name: max(value, 0) for name, value in named.items() if value is not None}
    known = sum(parts.values())
    if known < 0.99 * timing["mean_s"]:
        parts["other"] = timing["mean_s"] - known
    return parts if known else {}


def percent(value: float, low: float, high: float) -> float:
    """How far a value is from `low` to `high`, kept within the plot."""
    return round(100 * min(max((value - low) / (high - low or 1), 0), 1), 2)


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
        drawn = bounded([curve])[0]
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
    """With neighbouring steps averaged, where there are more than can be drawn."""
    found = []
    for curve in _distinct(curves)[: limits.CURVES]:
        count = min(len(curve.steps), limits.CURVE_POINTS)
        spans = even_spans(len(curve.steps), count)
        steps = [curve.steps[(start + end) // 2] for start, end in spans]
        values = [fmean(curve.values[start:end]) for start, end in spans]
        found.append(curve._replace(steps=steps, values=values))
    return found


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
