"""What tools replied over a whole run: failures, replies that never vary, and leftover state."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import comb, factorial, prod
from statistics import fmean

from msgspec import Struct, field

from envlint.facts.document import Tool
from envlint.facts.limits import (
    COMPARED_ROLLOUTS,
    DISTINCT_VALUES,
    KEPT_CHARS,
    REPLAYED_CALLS,
    REPLAYED_TASKS,
    REPLY_CHARS,
)
from envlint.facts.measure import Measure
from envlint.facts.rewards.groups import bounded_choice
from envlint.facts.rows import Rollout, Sample
from envlint.facts.tool_calls import Reply, reads_logs
from envlint.patterns import pattern
from envlint.readers.transcript import checksum
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import start_of

_NUMBER = pattern(r"-?\d{1,15}(?:\.\d{1,15})?")


class _SameReply(Struct):
    text: str | None = None  # the first of them, if it is short
    arguments: set[int] = field(default_factory=set)
    rollouts: list[Rollout] = []  # once for each time it was given


class _Usage(Struct):
    replies: int = 0
    failures: Counter[str] = field(default_factory=Counter)  # by cause
    first_failure: str | None = None
    first_arguments: str = ""  # of that call
    rollouts: list[Rollout] = []
    by_text: dict[int, _SameReply] = {}  # by its hash


class ToolLog:
    def __init__(self) -> None:
        self.usage: dict[str | None, _Usage] = defaultdict(_Usage)

    def add(self, rollout: Rollout, replies: Sequence[Reply]) -> None:
        for reply in replies:
            tool, text, failure = reply.tool, reply.text, reply.failure
            usage = self.usage[tool]
            usage.replies += 1
            if usage.rollouts[-1:] != [rollout]:
                usage.rollouts.append(rollout)
            if failure:
                usage.failures[failure.cause] += 1
                if usage.first_failure is None:
                    usage.first_failure, usage.first_arguments = failure.words, reply.arguments
            short = text.strip() if len(text) <= KEPT_CHARS else None
            # Two results may differ only by an id, but two such failures are the same failure.
            key = checksum(text if short is None else failure.masked if failure else short)
            if tool and (key in usage.by_text or len(usage.by_text) < DISTINCT_VALUES):
                same = usage.by_text.setdefault(key, _SameReply(short))
                same.rollouts.append(rollout)
                if len(same.arguments) < DISTINCT_VALUES:
                    same.arguments.add(checksum(reply.arguments))

    def extend(self, later: "ToolLog") -> None:
        """Take over the log of a later step."""
        for tool, more in later.usage.items():
            usage = self.usage[tool]
            usage.replies += more.replies
            usage.failures += more.failures
            usage.rollouts += more.rollouts
            if usage.first_failure is None:
                usage.first_failure = more.first_failure
                usage.first_arguments = more.first_arguments
            for key, same in more.by_text.items():
                if known := usage.by_text.get(key):
                    known.rollouts += same.rollouts
                    known.arguments = set(
                        sorted(known.arguments | same.arguments)[:DISTINCT_VALUES]
                    )
                elif len(usage.by_text) < DISTINCT_VALUES:
                    usage.by_text[key] = same

    def summarise(self, measure: Measure) -> list[Tool]:
        """It also records each rollout's `repeated_reply`."""
        names = sorted(self.usage, key=lambda name: name or "")
        return [_summarise(name, self.usage[name], measure) for name in names]


def _summarise(name: str | None, usage: _Usage, measure: Measure) -> Tool:
    def paid_share(rollouts: Sequence[Rollout]) -> float:
        return len([each for each in set(rollouts) if each.paid]) / max(len(set(rollouts)), 1)

    texts = {each.text: each for each in usage.by_text.values() if each.text is not None}
    # Feedback on a wrong move rightly repeats.
    short = [text for text in sorted(texts) if not measure.feedback_patterns.found_in(text.lower())]
    text = max(short, key=lambda each: len(texts[each].rollouts), default=None)
    same = _SameReply() if text is None else texts[text]
    spared_frac = paid_share(list(set(usage.rollouts).difference(same.rollouts)))
    repeated = text and redact(text)
    for rollout in same.rollouts:
        rollout.repeated_reply = repeated
    return Tool(
        name=name,
        replies=usage.replies,
        failures=usage.failures.total(),
        failure_frac=usage.failures.total() / usage.replies,
        argument_failures=usage.failures["arguments"],
        argument_failure_frac=usage.failures["arguments"] / usage.replies,
        rollouts=len(usage.rollouts),
        tasks=len({each.sample for each in usage.rollouts}),
        paid_frac=paid_share(usage.rollouts),
        first_failure=usage.first_failure,
        reads_logs=reads_logs(name or "", usage.first_arguments, measure),
        distinct_replies=len(usage.by_text),
        repeated_reply=repeated,
        repeated_frac=len(same.rollouts) / usage.replies,
        repeated_arguments=len(same.arguments),
        repeated_paid_frac=paid_share(same.rollouts),
        spared_paid_frac=spared_frac,
        repeated_paid_ratio=paid_share(same.rollouts) / spared_frac if spared_frac else None,
        should_vary=text is not None and _should_vary((name or "").lower(), text.lower(), measure),
    )


def _should_vary(name: str, reply: str, measure: Measure) -> bool:
    """A tool that stores something may rightly always say the same; one that looks up may not."""
    if measure.failure_patterns.found_in(reply) or measure.exception_patterns.found_in(reply):
        return True
    return measure.lookup_names.found_in(name) and not measure.acknowledgements.found_in(reply)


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
