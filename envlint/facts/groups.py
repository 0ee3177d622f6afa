"""Facts that compare the rollouts of one task, or tasks with each other."""

import re
from collections import Counter

from envlint.facts.answers import WINDOW
from envlint.facts.rows import Rollout, Sample
from envlint.patterns import pattern

_PROSE_CHARS = 100
_MARKUP = pattern(r"```.*?```|<answer>.*?</answer>", re.DOTALL)
_SENTENCE_END = pattern(r"[\w)][.!?](?:\s|$)|。")


def compare_within(sample: Sample, reward_range: float) -> None:
    scored = [each for each in sample._rollouts if each.paid is not None]
    tokens = [each.output_tokens for each in scored if each.output_tokens is not None]
    sample.size = len(scored)
    sample.paid = len([each for each in scored if each.paid])
    sample.output_tokens = sum(tokens) if tokens else None
    if len(scored) < 2:
        return
    sample.flat = len({each.reward for each in scored}) == 1
    if len({each._fingerprint for each in scored}) == 1 and scored[0].chars >= _PROSE_CHARS:
        sample.identical = _is_own_prose(scored[0])
    missed = [each.final_answer for each in scored if each.correct is False and not each.paid]
    if missed:
        sample.consensus, votes = Counter(missed).most_common(1)[0]
        sample.consensus_frac = votes / len(scored)
    if not sample.flat:
        _mark_shortfalls(scored, reward_range)


def mark_shared_prompts(samples: list[Sample]) -> None:
    """In a game the environment's turns tell tasks apart, so only single replies count."""
    golds: dict[int | None, str | None] = {}
    clashing = {s._prompt for s in samples if golds.setdefault(s._prompt, s.gold) != s.gold}
    for sample in samples:
        if sample._prompt is not None and sample._prompt in clashing:
            sample.shares_prompt = not any(
                each.tool_replies or _may_hide_calls(each) for each in sample._rollouts
            )


def _may_hide_calls(rollout: Rollout) -> bool:
    """A plain cache drops tool calls, which leaves only the stop reason to tell."""
    return rollout.turns is None and rollout.stop_reason not in (None, "max_turns_reached")


def _is_own_prose(rollout: Rollout) -> bool:
    """Sentences that sampling would vary: not code, a bare answer, or a copy of the gold."""
    transcript = rollout.transcript()
    text, gold = transcript.text[-WINDOW:], transcript.gold.strip()
    is_copy = len(gold) > len(text) / 2 or any(text.strip() in m.text for m in transcript.prompt)
    return not is_copy and len(_SENTENCE_END.findall(_MARKUP.sub("", text))) >= 2


def _mark_shortfalls(scored: list[Rollout], reward_range: float) -> None:
    """Compare rollouts that said the same: the same answer in the same format, or the same text."""
    twins: dict[object, list[Rollout]] = {}
    for each in scored:
        if each.finished and not _may_hide_calls(each):
            # Only a match with the gold shows that the answer is what is scored, and an agent is
            # scored on what it did as well.
            by_answer = each.correct and not each.tool_replies
            key = (each.final_answer, *each.markers) if by_answer else each._fingerprint
            twins.setdefault(key, []).append(each)
    for group in twins.values():
        if len(group) > 1:
            best = max([each.reward or 0.0 for each in group])
            for each in group:
                if each.reward != best:
                    each.shortfall = (best - (each.reward or 0.0)) / reward_range
