"""The plots of length and time: their numbers and their marks.

Horizontal places are percentages and the SVG has no viewBox, so a plot fits any width while its
text keeps its size.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import ceil, floor, log10

from envlint.engine.baseline import Outline, mean_phases
from envlint.facts.document import Document, Timing
from envlint.facts.rows import Rollout
from envlint.policy.settings import Configured
from envlint.readers.transcript import Phases
from envlint.records import Record
from envlint.safe_text import number

Values = Sequence[tuple[float, bool | None]]  # each with whether its rollout is truncated
Tally = Mapping[float, int]  # how many rollouts have each value

_LATENCY_BINS, _LENGTH_BINS = 60, 32
_SHORTEST_S, _LONGEST_S = 1e-3, 1e6
_MOST_TICKS = 5
_LEAST_HEIGHT = 2.5  # A lone straggler must show beside a bar of thousands.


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
