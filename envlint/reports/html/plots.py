"""Where the marks of each plot go.

Horizontal places are percentages and the SVG has no viewBox, so a plot fits any width while its
text keeps its size.
"""

from collections.abc import Iterator
from math import ceil, floor, log10
from typing import NamedTuple

from envlint.facts.document import Timing
from envlint.formatting import number
from envlint.reports.html.plot_data import Histogram, exponent
from envlint.runs.records import Phases

_MOST_TICKS = 5
_LEAST_HEIGHT = 2.5  # A lone straggler must show beside a bar of thousands.


class Bar(NamedTuple):
    x: float
    width: float
    height: float
    truncated_height: float
    start: float
    end: float
    rollouts: int
    truncated: int


class Mark(NamedTuple):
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
            box = (round(n, 2) for n in (100 * index / bins, 100 / bins, height, cut_height))
            start = histogram.low + index * step
            yield Bar._make((*box, start, start + step, count, cut))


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
