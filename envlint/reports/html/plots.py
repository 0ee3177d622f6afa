"""Where the marks of each plot go.

Horizontal places are percentages and the SVG has no viewBox, so a plot fits any width while its
text keeps its size.
"""

from collections.abc import Iterator
from math import ceil, floor, log10
from typing import NamedTuple

from envlint.facts.document import Timing
from envlint.reports.html.page_data import Detail
from envlint.reports.html.plot_data import Cell, Histogram, exponent

SHADES = 5  # of reward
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


class Phase(NamedTuple):
    name: str
    seconds: float
    percent: float


def number(value: float) -> str:
    """Whole numbers in full, and others to four figures."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def place(histogram: Histogram, value: float) -> float:
    share = (value - histogram.low) / (histogram.high - histogram.low)
    return round(100 * min(max(share, 0), 1), 2)


def time_place(histogram: Histogram, seconds: float) -> float:
    return place(histogram, exponent(seconds))


def bars(histogram: Histogram, room: float) -> Iterator[Bar]:
    bins, tallest = len(histogram.counts), max(histogram.counts)
    step = (histogram.high - histogram.low) / bins
    for index, (count, cut) in enumerate(zip(histogram.counts, histogram.truncated, strict=True)):
        if count:
            height = max(room * count / tallest, _LEAST_HEIGHT)
            cut_height = max(height * cut / count, _LEAST_HEIGHT) if cut else 0
            box = (round(n, 2) for n in (100 * index / bins, 100 / bins, height, cut_height))
            start = histogram.low + index * step
            yield Bar._make((*box, start, start + step, count, cut))


def time_ticks(histogram: Histogram) -> list[Mark]:
    low, high = int(histogram.low), int(histogram.high)
    powers = range(low, high + 1, ceil((high - low) / _MOST_TICKS))
    return [Mark(place(histogram, each), f"{number(10.0**each)} s") for each in powers]


def length_ticks(histogram: Histogram) -> list[Mark]:
    least = max(histogram.high / _MOST_TICKS, 1)
    step = next(s for n in (1, 2, 5, 10) if (s := n * 10 ** floor(log10(least))) >= least)
    values = range(0, int(histogram.high) + 1, step)
    return [Mark(place(histogram, each), number(each)) for each in values]


def phases(detail: Detail, timing: Timing | None) -> list[Phase]:
    """The parts of the mean rollout's time. They are empty if the file has no phases."""
    means = detail.phases
    middle = {"model": means.model_s, "environment": means.env_s}
    if means.model_s is None:
        middle = {"generation": means.generation_s}
    named = {"set-up": means.setup_s, **middle, "scoring": means.scoring_s}
    parts = {name: max(value, 0) for name, value in named.items() if value is not None}
    known = sum(parts.values())
    if not known or not timing:
        return []
    total = max(known, timing["mean_s"])
    if known < 0.99 * total:
        parts["other"] = total - known
    return [Phase(name, value, round(100 * value / total, 2)) for name, value in parts.items()]


def shade(cell: Cell, scale: tuple[float, float]) -> str:
    if cell.reward is None:
        return "none"
    low, high = scale
    return f"r{round((SHADES - 1) * min(max((cell.reward - low) / (high - low), 0), 1))}"
