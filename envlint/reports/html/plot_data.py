"""The numbers behind the HTML report's plots."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil, floor, fsum, log10
from typing import NamedTuple

from envlint.facts.rows import Rollout, Sample
from envlint.facts.statistics import evenly_spaced
from envlint.policy.settings import Configured
from envlint.runs.records import Phases

Key = tuple[int, int]  # a task's number, and a rollout's place in it

_GRID_TASKS, _GRID_ROLLOUTS = 40, 16
_LATENCY_BINS, _LENGTH_BINS = 60, 32
_SHORTEST_S, _LONGEST_S = 1e-3, 1e6


class Histogram(NamedTuple):
    low: float
    high: float
    counts: Sequence[int]
    truncated: Sequence[int]  # how many of each count


class Band(NamedTuple):
    seconds: float
    rule: str
    param: str


class Cell(NamedTuple):
    key: Key
    reward: float | None
    truncated: bool
    error: bool


def exponent(seconds: float) -> float:
    """A time's place on the latency plot, whose scale is logarithmic."""
    return log10(min(max(seconds, _SHORTEST_S), _LONGEST_S))


def reward_scale(rollouts: Sequence[Rollout]) -> tuple[float, float]:
    """It takes in 0, so that a run whose rewards are all high does not look half failed."""
    rewards = [0.0, *(each.reward for each in rollouts if each.reward)]
    return min(rewards), max(rewards) if len(rewards) > 1 else 1


def latency_bands(rules: Sequence[Configured]) -> Iterator[Band]:
    for each in rules:
        for name, value in each.values().items():
            is_band = each.rule.params[name].plot == "latency" and not each.ignored
            if is_band and isinstance(value, int | float):
                yield Band(value, each.rule.id, name)


def latency_histogram(rollouts: Sequence[Rollout], bands: Sequence[Band]) -> Histogram | None:
    values = [(exponent(r.latency_s), r.truncated) for r in rollouts if r.latency_s is not None]
    if not values:
        return None
    reach = [value for value, _ in values] + [exponent(each.seconds) for each in bands]
    return _histogram(values, floor(min(reach) - 0.1), ceil(max(reach) + 0.1), _LATENCY_BINS)


def length_histogram(values: Sequence[tuple[float, bool | None]], cap: float | None) -> Histogram:
    reach = max(cap or 0, *(value for value, _ in values), 1)
    # Bins a whole number wide: with any other width, some would hold more lengths than others.
    width = ceil(reach / _LENGTH_BINS)
    bins = ceil(reach / width)
    return _histogram(values, 0, width * bins, bins)


def _histogram(
    values: Sequence[tuple[float, bool | None]], low: float, high: float, bins: int
) -> Histogram:
    width = (high - low) / bins
    found = Counter((max(min(ceil((v - low) / width), bins) - 1, 0), bool(t)) for v, t in values)
    truncated = [found[each, True] for each in range(bins)]
    return Histogram(low, high, [found[i, False] + n for i, n in enumerate(truncated)], truncated)


def mean_phases(timed: Sequence[Rollout]) -> Phases:
    columns = ([getattr(each, name) for each in timed] for name in Phases._fields)
    recorded = ([value for value in column if value is not None] for column in columns)
    return Phases(*(fsum(values) / len(timed) if values else None for values in recorded))


def reward_grid(samples: Sequence[Sample], cited: Sequence[Sample]) -> list[list[Rollout]]:
    """The tasks that findings quote and an even sample of the others, by number."""
    chosen = set(cited[:_GRID_TASKS])
    chosen.update(evenly_spaced([s for s in samples if s not in chosen], _GRID_TASKS - len(chosen)))
    return [each._rollouts[:_GRID_ROLLOUTS] for each in sorted(chosen, key=lambda s: s.sample)]


def cell_of(rollout: Rollout) -> Cell:
    key = rollout.sample, rollout.rollout
    return Cell(key, rollout.reward, bool(rollout.truncated), rollout.error is not None)
