"""The numbers behind the plots of length and time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from envlint.engine.outline import Outline, mean_phases
from envlint.facts.document import Document
from envlint.facts.rows import Rollout
from envlint.policy.settings import Configured
from envlint.runs.records import Phases

Values = Sequence[tuple[float, bool | None]]  # each with whether its rollout is truncated
Tally = Mapping[float, int]  # how many rollouts have each value

_LATENCY_BINS, _LENGTH_BINS = 60, 32
_SHORTEST_S, _LONGEST_S = 1e-3, 1e6


class Histogram(NamedTuple):
    low: float
    high: float
    counts: Sequence[int]
    truncated: Sequence[int]  # how many of each count
    earlier: Sequence[float]  # the baseline's counts, scaled to the same total; or empty


class Band(NamedTuple):
    seconds: float
    rule: str
    param: str


class Distributions(NamedTuple):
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
