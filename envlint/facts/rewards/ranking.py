"""What the higher-ranked rollouts of a group have more of, which is what training will learn."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from math import inf, sqrt
from operator import mul

from envlint.facts.document import Ranking, RankingTrait, RewardPart
from envlint.facts.limits import COMPARED_NAMES
from envlint.facts.rewards.sub_rewards import moving_the_reward
from envlint.facts.rows import Rollout

Reading = Callable[[Rollout], float | None]
Pairs = list[tuple[Rollout, Rollout]]  # of one group, the higher reward first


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
        _ranking(trait, name, groups, gaps, {each: read(each) for each in rollouts})
        for trait, name, read in _readings(rollouts, parts)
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


def _readings(
    rollouts: set[Rollout], parts: Sequence[RewardPart]
) -> Iterator[tuple[RankingTrait, str | None, Reading]]:
    yield "correctness", None, is_right
    yield "truncation", None, lambda each: each.truncated
    yield "tool_calls", None, lambda each: each.tool_calls
    yield "length", None, lambda each: each.output_chars
    for name in sorted({n for each in rollouts for n in each.tools_called})[:COMPARED_NAMES]:
        yield "tool", name, partial(_calls_to, name)
    for name in sorted({m for each in rollouts for m in each.markers})[:COMPARED_NAMES]:
        yield "marker", name, partial(_has_marker, name)
    weighted = moving_the_reward(parts)
    for part in weighted[:COMPARED_NAMES]:
        # A lone sub-reward is the reward itself, and says no more unless it is partial credit.
        is_telling = len(weighted) > 1 or part["role"] == "partial_credit"
        if is_telling and part["role"] != "correctness":
            yield "sub_reward", part["name"], partial(_metric, part["name"])


def _calls_to(tool: str, rollout: Rollout) -> int:
    return rollout.tools_called.count(tool)


def _has_marker(marker: str, rollout: Rollout) -> bool:
    return marker in rollout.markers


def _metric(name: str, rollout: Rollout) -> float | None:
    return rollout.metrics.get(name)


def _ranking(
    trait: RankingTrait,
    name: str | None,
    groups: Sequence[Pairs],
    gaps: Sequence[Sequence[float]],
    values: dict[Rollout, float | None],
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
