"""Facts that compare the rollouts of one task, or tasks with each other."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean, mode

from envlint.facts.limits import COMPARED_GROUPS, COMPARED_ROLLOUTS, REPLY_CHARS
from envlint.facts.measure import Measure
from envlint.facts.rewards.ranking import outranking_right
from envlint.facts.rows import Rollout, Sample
from envlint.patterns import pattern

_MARKUP = pattern(r"```.*?```|<(\w+)>[^<]*</\1>\s*\Z", re.DOTALL)
_SENTENCE_END = pattern(r"[\w)][.!?](?:\s|$)|。")


def record_groups(samples: Sequence[Sample], worth: float, measure: Measure) -> None:
    for sample in samples:
        scored = scored_in(sample.rollouts)
        if not scored:
            continue
        rewards = [each.reward or 0.0 for each in scored]
        unpaid = [each for each in scored if not each.paid]
        tokens = [each.output_tokens for each in scored if each.output_tokens is not None]
        sample.size, sample.paid = len(scored), len(scored) - len(unpaid)
        sample.output_tokens = sum(tokens) if tokens else None
        is_flat = min(rewards) == max(rewards)
        centre = rewards[0] if is_flat else fmean(rewards)
        advantages = {each: each - centre for each in rewards}  # Equal rewards share one number.
        for rollout, reward in zip(scored, rewards, strict=True):
            rollout.advantage = advantages[reward]
        if len(scored) > 1:
            sample.flat = is_flat
            sample.identical = _is_identical_prose(scored, measure)
            sample.consensus, sample.consensus_frac = _consensus_of(unpaid, len(scored))
        if not is_flat:
            for rollout, shortfall in _shortfalls(scored, worth):
                rollout.shortfall = shortfall
        for rollout in outranking_right(sample.rollouts):
            rollout.outranks_right = True


def scored_in(rollouts: Sequence[Rollout]) -> list[Rollout]:
    return [each for each in rollouts if each.reward is not None and each.reward_counts]


def compared_groups(samples: Sequence[Sample]) -> list[list[Rollout]]:
    """The scored rollouts of a bounded choice of the groups."""
    several = bounded_choice([s for s in samples if len(s.rollouts) > 1], COMPARED_GROUPS)
    return [scored_in(each.rollouts)[:COMPARED_ROLLOUTS] for each in several]


def bounded_choice(samples: Sequence[Sample], most: int) -> list[Sample]:
    """Some of the tasks, the same ones whatever their order in the file."""
    return sorted(samples, key=lambda each: each.digest)[:most]


def own_times(group: Sequence[Rollout], measure: Measure) -> Iterator[tuple[Rollout, float]]:
    """The rollouts whose recorded total is more than waiting for their group can explain."""
    totals = [each for each in group if each.elapsed_s and each.latency_s]
    if not totals:
        return
    # A group is scored together, once its slowest rollout has ended.
    slowest = max([each.latency_s or 0 for each in group])
    explained = slowest + max([each.scoring_s or 0 for each in group])
    for each in totals:
        if (each.elapsed_s or 0) - explained > measure.unexplained_s:
            yield each, each.elapsed_s or 0


def _is_identical_prose(scored: Sequence[Rollout], measure: Measure) -> bool:
    """Sentences that sampling would vary: not code, a bare answer, or a copy of the gold."""
    first = scored[0].fingerprint()
    if scored[0].chars < measure.prose_chars:
        return False
    for each in scored:
        if each.fingerprint() != first:
            return False
    transcript = scored[0].transcript()
    text, gold = transcript.text[-REPLY_CHARS:], transcript.gold.strip()
    is_copy = len(gold) > len(text) / 2 or any(text.strip() in m.text for m in transcript.prompt)
    return not is_copy and len(_SENTENCE_END.findall(_MARKUP.sub("", text))) > 1


def _consensus_of(unpaid: Sequence[Rollout], size: int) -> tuple[str | None, float]:
    """The commonest wrong answer, and the share of the group that gave it."""
    wrong = [each.final_answer for each in unpaid if each.correct is False]
    if not wrong:
        return None, 0.0
    answer = mode(wrong)
    return answer, wrong.count(answer) / size


def _shortfalls(scored: Sequence[Rollout], worth: float) -> Iterator[tuple[Rollout, float]]:
    """Compare rollouts that said the same: the same answer in the same format, or the same text."""
    said = [(each, _said(each)) for each in scored if each.finished and not each.hides_replies]
    best: dict[object, float] = {}
    for each, words in said:
        if words not in best or best[words] < (each.reward or 0.0):
            best[words] = each.reward or 0.0
    for each, words in said:
        if each.reward != best[words]:
            yield each, (best[words] - (each.reward or 0.0)) / worth


def _said(rollout: Rollout) -> object:
    # Only a match with the gold shows that the answer is what is scored, and an agent is scored
    # on what it did as well.
    if rollout.correct and not rollout.tool_replies:
        return rollout.final_answer, rollout.open_thinking, *rollout.markers
    return rollout.fingerprint()
