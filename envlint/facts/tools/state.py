"""State that one rollout leaves for the next, as seen in the replies to the same calls."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import comb, factorial, prod
from statistics import fmean

from envlint.facts.limits import (
    COMPARED_ROLLOUTS,
    KEPT_CHARS,
    REPLAYED_CALLS,
    REPLAYED_TASKS,
    REPLY_CHARS,
)
from envlint.facts.measure import Measure
from envlint.facts.rewards.groups import bounded_choice
from envlint.facts.rows import Rollout, Sample
from envlint.patterns import pattern
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import start_of

_NUMBER = pattern(r"-?\d{1,15}(?:\.\d{1,15})?")


class _Reply(Record):
    rollout: Rollout
    tool: str
    text: str
    steady: str  # without its ids and times


class _Series(Record):
    """One amount, such as a count or the reply's length, in the replies to one call."""

    values: list[float]
    replies: list[_Reply]


def record_leftover_state(samples: Sequence[Sample], measure: Measure) -> None:
    """In tasks whose rollouts began with the same calls, find those that got a leftover's reply."""
    least = measure.leftover_steps + 1
    agents = [s for s in samples if sum(bool(each.tool_replies) for each in s.rollouts) >= least]
    replayed = {
        sample: calls
        for sample in bounded_choice(agents, REPLAYED_TASKS)
        if (calls := [each for each in _same_calls(sample, measure) if len(each) >= least])
    }
    drifted = _drifted(replayed, measure)
    for sample, calls in replayed.items():
        later = next(filter(None, map(_after_the_fresh_one, calls)), drifted.get(sample, []))
        sample.replies_differ = bool(later)
        for each in later:
            each.rollout.differing_reply = start_of(redact(each.text), KEPT_CHARS)


def _same_calls(sample: Sample, measure: Measure) -> Iterable[list[_Reply]]:
    """The replies to each call that came after the same calls and replies, in rollout order."""
    replies: dict[object, list[_Reply]] = {}
    for rollout in sample.rollouts[:COMPARED_ROLLOUTS]:
        history: object = None
        for call, reply in list(rollout.transcript().exchanges())[:REPLAYED_CALLS]:
            if call is None or reply is None:
                break
            steady = measure.volatile_patterns.masked_in(reply.strip()[:REPLY_CHARS].lower())
            history = (history, call.name, "".join(call.arguments.split()))
            found = _Reply(rollout, call.name, f"{call.name}: {reply.strip()}", steady)
            replies.setdefault(history, []).append(found)
            history = (history, steady)
    return replies.values()


def _after_the_fresh_one(replies: list[_Reply]) -> list[_Reply]:
    """One rollout met the fresh state, and the others what it left behind."""
    counts = Counter(each.steady for each in replies)
    if len(counts) != 2 or min(counts.values()) != 1:
        return []
    fresh = min(replies, key=lambda each: counts[each.steady])
    later = [each for each in replies if each is not fresh]
    best_later = max(each.rollout.reward or 0.0 for each in later)
    return later if fresh is replies[0] or (fresh.rollout.reward or 0.0) > best_later else []


def _drifted(
    replayed: Mapping[Sample, list[list[_Reply]]], measure: Measure
) -> dict[Sample, list[_Reply]]:
    """The later replies, where one amount piles up or runs down in more tasks than by chance."""
    amounts: dict[tuple[str, int], dict[Sample, _Series]] = {}  # by tool, and place in its reply
    for sample, calls in replayed.items():
        for replies in calls:
            rows = [[len(r.steady), *map(float, _NUMBER.findall(r.steady))] for r in replies]
            for place, values in enumerate(zip(*rows, strict=False)):
                if len(set(values)) > measure.leftover_steps:
                    tasks = amounts.setdefault((replies[0].tool, place), {})
                    tasks.setdefault(sample, _Series(list(values), replies))
    drifted = {}
    trials = list(product(amounts.values(), (False, True)))
    for tasks, falls in trials:
        ordered = {
            sample: series.replies[1:]
            for sample, series in tasks.items()
            if series.values == sorted(series.values, reverse=falls)
        }
        usual = fmean([_chance_of_order(series.values) for series in tasks.values()])
        if _chance_of(len(ordered), len(tasks), usual) * len(trials) <= measure.leftover_chance:
            drifted.update(ordered)
    return drifted


def _chance_of_order(values: Sequence[float]) -> float:
    """The chance that a shuffle leaves the values sorted."""
    return prod(map(factorial, Counter(values).values())) / factorial(len(values))


def _chance_of(hits: int, tries: int, each: float) -> float:
    """The binomial chance of at least so many hits."""
    return sum(comb(tries, n) * each**n * (1 - each) ** (tries - n) for n in range(hits, tries + 1))
