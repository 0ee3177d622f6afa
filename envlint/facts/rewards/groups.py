"""Compare the rollouts of each task: training learns what the higher-ranked have more of."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from math import inf, sqrt
from operator import mul
from statistics import fmean, mode

from envlint.facts.document import Ranking, RankingTrait, RewardPart
from envlint.facts.limits import COMPARED_GROUPS, COMPARED_NAMES, COMPARED_ROLLOUTS, REPLY_CHARS
from envlint.facts.measure import Measure
from envlint.facts.rewards.sub_rewards import moving_the_reward
from envlint.facts.rows import Rollout, Sample
from envlint.patterns import pattern

_MARKUP = pattern(r"```.*?```|<(\w+)>[^<]*</\1>\s*\Z", re.DOTALL)
_SENTENCE_END = pattern(r"[\w)][.!?](?:\s|$)|。")

Values = Mapping[Rollout, float | None]  # of one trait
Pairs = list[tuple[Rollout, Rollout]]  # of one group, the higher reward first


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


def ranked_pairs(groups: Sequence[Sequence[Rollout]]) -> list[Pairs]:
    ordered = (sorted(group, key=lambda each: -(each.reward or 0.0)) for group in groups)
    return [[(a, b) for a, b in combinations(g, 2) if a.reward != b.reward] for g in ordered]


def among_equals(groups: Sequence[Pairs], parts: Sequence[RewardPart]) -> list[Pairs]:
    """The pairs that ended alike and are equally right, as far as anything in the run tells."""
    partial_credit = [p["name"] for p in parts if p["role"] == "partial_credit"]

    @cache
    def standing(rollout: Rollout) -> tuple[float | None, ...]:
        # A right answer that is no success lacks something else that the task needs.
        rightness = (is_right(rollout), rollout.paid, *map(rollout.metrics.get, partial_credit))
        return (rollout.finished, rollout.meets_format, *rightness)

    return [[(a, b) for a, b in pairs if standing(a) == standing(b)] for pairs in groups]


def is_right(rollout: Rollout) -> bool | None:
    return rollout.correct if rollout.graded_correct is None else rollout.graded_correct


def rank_traits(
    groups: Sequence[Pairs], parts: Sequence[RewardPart], worth: float
) -> list[Ranking]:
    """Each trait that differs in some pair, the one that accounts for most of the gaps first."""
    # A pair counts by its gap in reward, up to what a success is worth, so that neither a
    # tie-break nor an outlier decides.
    gaps = [[min((a.reward or 0) - (b.reward or 0), worth) for a, b in pairs] for pairs in groups]
    rollouts = {each for pairs in groups for pair in pairs for each in pair}
    found = (
        _ranking(trait, name, groups, gaps, values)
        for trait, name, values in _traits(rollouts, parts)
    )
    return sorted(filter(None, found), key=lambda each: -round(abs(each["explains_frac"]), 1))


def outranking_right(group: Sequence[Rollout]) -> Iterator[Rollout]:
    """The wrong, cut or errored rollouts that earn more than a right one of their group."""
    right = [
        each.reward or 0.0
        for each in group
        if each.paid is not None and is_right(each) and not _is_cut(each)
        if each.penalised in (None, "unstated")
    ]
    least = min(right) if right else inf
    for each in group:
        if each.reward is not None and each.reward > least:
            is_wrong = each.surely_wrong if each.graded_correct is None else not each.graded_correct
            if is_wrong or (is_right(each) is None and _is_cut(each)):
                yield each


def _is_cut(rollout: Rollout) -> bool:
    return bool(rollout.truncated or rollout.interrupted)


def _traits(
    rollouts: set[Rollout], parts: Sequence[RewardPart]
) -> Iterator[tuple[RankingTrait, str | None, Values]]:
    yield "correctness", None, {each: is_right(each) for each in rollouts}
    yield "truncation", None, {each: each.truncated for each in rollouts}
    yield "tool_calls", None, {each: each.tool_calls for each in rollouts}
    yield "length", None, {each: each.output_chars for each in rollouts}
    for name in sorted({n for each in rollouts for n in each.tools_called})[:COMPARED_NAMES]:
        yield "tool", name, {each: each.tools_called.count(name) for each in rollouts}
    for name in sorted({m for each in rollouts for m in each.markers})[:COMPARED_NAMES]:
        yield "marker", name, {each: name in each.markers for each in rollouts}
    weighted = moving_the_reward(parts)
    for part in weighted[:COMPARED_NAMES]:
        # A lone sub-reward is the reward itself, and says no more unless it is partial credit.
        is_telling = len(weighted) > 1 or part["role"] == "partial_credit"
        if is_telling and part["role"] != "correctness":
            yield "sub_reward", part["name"], {r: r.metrics.get(part["name"]) for r in rollouts}


def _ranking(
    trait: RankingTrait,
    name: str | None,
    groups: Sequence[Pairs],
    gaps: Sequence[Sequence[float]],
    values: Values,
) -> Ranking | None:
    if len(set(values.values()) - {None}) < 2:
        return None
    more = less = tasks = lean = 0
    explained = 0.0
    for pairs, sizes in zip(groups, gaps, strict=True):
        signs = [
            (high > low) - (high < low)
            if (high := values[a]) is not None and (low := values[b]) is not None
            else 0
            for a, b in pairs
        ]
        explained += sum(map(mul, signs, sizes))
        ups, downs = signs.count(1), signs.count(-1)
        more, less = more + ups, less + downs
        tasks, lean = tasks + bool(ups or downs), lean + (ups > downs) - (ups < downs)
    if not tasks:
        return None
    return Ranking(
        trait=trait,
        name=name,
        pairs=more + less,
        tasks=tasks,
        more_frac=round(more / (more + less), 4),
        explains_frac=round(explained / sum(map(sum, gaps)), 4),
        z=round(lean / sqrt(tasks), 2),
    )
