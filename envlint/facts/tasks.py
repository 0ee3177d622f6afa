"""Faults of a data set that show only when its tasks, or their rollouts, are set side by side."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from envlint.facts.groups import bounded_choice
from envlint.facts.limits import (
    COMPARED_ROLLOUTS,
    KEPT_CHARS,
    REPLAYED_CALLS,
    REPLAYED_TASKS,
    REPLY_CHARS,
)
from envlint.facts.rows import Rollout, Sample
from envlint.facts.settings import Measure
from envlint.formatting import start_of
from envlint.patterns import pattern
from envlint.safe_text import redact

_NUMBER = pattern(r"-?\d{1,15}(?:\.\d{1,15})?")


def duplicates(samples: Sequence[Sample]) -> Iterator[tuple[Sample, Sample]]:
    """Each task that repeats an earlier one, with that one."""
    golds: dict[int | None, set[str | None]] = {}
    for sample in samples:
        golds.setdefault(sample._prompt, set()).add(sample.gold)
    first: dict[object, Sample] = {}
    for sample in samples:
        is_one_opening = len(golds) == 1 and not sample.gold
        if sample._prompt is None or sample.blank_prompt or is_one_opening:
            continue
        is_agent = any(each.tool_replies or each._may_hide_calls for each in sample._rollouts)
        is_game = any(
            (each.tool_replies or 0) > (each.tool_calls or 0) for each in sample._rollouts
        )
        # What tells such tasks apart is hidden: an opening is shared, and a secret is drawn.
        if (
            is_agent
            and (len(golds[sample._prompt]) > 1 or not sample.gold)
            and (is_game or not sample._info)
        ):
            continue
        hidden = sample._info if is_agent or not sample.gold else None
        key = (sample._prompt, sample._digest, sample.step, sample.seat, hidden)
        if first.setdefault(key, sample) is not sample:
            yield sample, first[key]


def differing_replies(
    samples: Sequence[Sample], measure: Measure
) -> Iterator[tuple[Sample, dict[Rollout, str]]]:
    """For tasks whose rollouts began with the same calls: those that got a leftover's reply."""
    least = measure.leftover_steps + 1
    agents = [s for s in samples if sum(bool(each.tool_replies) for each in s._rollouts) >= least]
    for sample in bounded_choice(agents, REPLAYED_TASKS):
        replies: dict[object, list[tuple[Rollout, str]]] = {}
        for rollout in sample._rollouts[:COMPARED_ROLLOUTS]:
            history: object = None
            for call, reply in list(rollout.transcript().exchanges())[:REPLAYED_CALLS]:
                if call is None or reply is None:
                    break
                history = (history, call.name, "".join(call.arguments.split()))
                replies.setdefault(history, []).append((rollout, f"{call.name}: {reply.strip()}"))
                history = (history, _steady(reply, measure))
        comparable = [each for each in replies.values() if len(each) >= least]
        if comparable:
            later = next(
                filter(None, (_after_a_leftover(each, measure) for each in comparable)), []
            )
            yield sample, {r: start_of(redact(reply), KEPT_CHARS) for r, reply in later}


def _steady(reply: str, measure: Measure) -> str:
    return measure.volatile_patterns.masked_in(reply[:REPLY_CHARS].lower())


def _after_a_leftover(
    replies: list[tuple[Rollout, str]], measure: Measure
) -> list[tuple[Rollout, str]]:
    """State that is not reset shows in two ways, and chance seldom gives either."""
    texts = [_steady(reply, measure) for _, reply in replies]
    counts = Counter(texts)
    if len(counts) == 2 and min(counts.values()) == 1:
        # One rollout met the fresh state, and the others what it left behind.
        fresh = texts.index(min(counts, key=counts.__getitem__))
        later = replies[:fresh] + replies[fresh + 1 :]
        best_later = max(each.reward or 0.0 for each, _ in later)
        return later if fresh == 0 or (replies[fresh][0].reward or 0.0) > best_later else []
    # Or something piles up, or runs down, from each rollout to the next.
    numbers = [[float(each) for each in _NUMBER.findall(text)] for text in texts]
    for amounts in ([len(text) for text in texts], *zip(*numbers, strict=False)):
        steps = [(b > a) - (b < a) for a, b in pairwise(amounts)]
        if (
            not (1 in steps and -1 in steps)
            and len(steps) - steps.count(0) >= measure.leftover_steps
        ):
            return replies[1:]
    return []
