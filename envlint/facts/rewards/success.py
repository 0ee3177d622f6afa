"""What counts as success in one run: declared, or inferred from how its rewards fall.

Wherever the run holds a contrast, only the order and the spacing of its rewards are used, so that
scaling or shifting them changes nothing and no single reward decides.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import inf, nextafter

from envlint.errors import EnvlintError, unknown
from envlint.facts.document import Basis, Pay, RewardPart
from envlint.facts.measure import DeclaredSuccess, Measure
from envlint.facts.rewards.sub_rewards import correctness_in, moving_the_reward
from envlint.facts.rows import Rollout
from envlint.facts.statistics import outliers_in, percentile, variance
from envlint.records import Record


class Success(Record):
    basis: Basis
    above: float  # of the total reward
    metric: str | None = None  # decides instead, if set
    at_least: float | None = None

    def holds_for(self, rollout: Rollout) -> bool:
        # A seat that is scored in another way has no such sub-reward.
        if self.metric is None or self.at_least is None or self.metric not in rollout.metrics:
            return (rollout.reward or 0.0) > self.above
        return rollout.metrics[self.metric] >= self.at_least


def record_success(scored: Sequence[Rollout], parts: Sequence[RewardPart], measure: Measure) -> Pay:
    """Say of each rollout whether it is paid, and of the run what that means."""
    success = _define_success(scored, parts, measure) if scored else None
    for rollout in scored:
        rollout.paid = success is not None and success.holds_for(rollout)
    pay = _describe_pay(success, scored)
    near_top = (pay["usual_success"] or 0) - measure.near_top * worth_of_success(pay)
    for rollout in scored:
        if rollout.paid and (rollout.reward or 0.0) >= near_top:
            rollout.best_paid = True
    if part := correctness_in(parts):
        name, level = part["name"], credit_level(part, measure)
        for rollout in scored:
            if name in rollout.metrics:
                rollout.graded_correct = rollout.metrics[name] >= level
    return pay


def _define_success(
    scored: Sequence[Rollout], parts: Sequence[RewardPart], measure: Measure
) -> Success:
    if measure.success and measure.success.metric is None:
        at_least = measure.success.at_least
        return Success("declared", nextafter(at_least, -inf), at_least=at_least)
    by_reward = _by_reward(scored, measure)
    if measure.success:
        return _declared_metric(scored, measure.success, by_reward.above, measure)
    part = correctness_in(parts)
    if part is None and by_reward.basis != "golds" and _only_the_format_pays(scored, parts):
        return Success("assumed", max(each.reward or 0.0 for each in scored))
    if part is None or not all(part["name"] in each.metrics for each in scored):
        return by_reward
    if (part["weight"] or 0) > 0 or (part["weight"] is None and _decides_the_order(scored, part)):
        level = credit_level(part, measure)
    elif part["lowest"] == part["highest"] and _only_extras_vary(scored, part, parts, by_reward):
        level = 1.0
    else:
        return by_reward
    rewards = [each.reward or 0.0 for each in scored]
    above = max(rewards) if part["highest"] < level else by_reward.above
    return Success("sub_reward", above, part["name"], level)


def credit_level(part: RewardPart, measure: Measure) -> float:
    """The value at which the sub-reward for correctness gives its credit."""
    if measure.success and measure.success.metric == part["name"]:
        return measure.success.at_least
    return part["highest"] if part["lowest"] < part["highest"] else 1.0


def _describe_pay(success: Success | None, scored: Sequence[Rollout]) -> Pay:
    successes = sorted([each.reward or 0.0 for each in scored if each.paid])
    failures = sorted([each.reward or 0.0 for each in scored if not each.paid])
    return Pay(
        lowest=min(successes[:1] + failures[:1], default=None),
        highest=max(successes[-1:] + failures[-1:], default=None),
        above=success.above if success else None,
        metric=success.metric if success else None,
        at_least=success.at_least if success else None,
        basis=success.basis if success else None,
        # Of two middle values, take the one that an outlier would not be.
        usual_success=successes[(len(successes) - 1) // 2] if successes else None,
        usual_failure=percentile(failures, 0.5) if failures else None,
    )


def worth_of_success(pay: Pay) -> float:
    """How much more a success usually earns. With only one side, how far rewards differ at all."""
    if pay["usual_success"] is not None and pay["usual_failure"] is not None:
        worth = pay["usual_success"] - pay["usual_failure"]
        if worth > 0:
            return worth
    return (pay["highest"] or 0) - (pay["lowest"] or 0) or 1.0


def _declared_metric(
    scored: Sequence[Rollout], declared: DeclaredSuccess, above: float, measure: Measure
) -> Success:
    if not any(declared.metric in each.metrics for each in scored):
        names = {name for each in scored for name in each.metrics}
        message = f"measure.success: {unknown('sub-reward', declared.metric or '', names)}"
        raise EnvlintError(message, measure.where["success"])
    return Success("declared", above, declared.metric, declared.at_least)


def _decides_the_order(scored: Sequence[Rollout], part: RewardPart) -> bool:
    """Whether the rollouts that a sub-reward credits all earn more than all the others."""
    credited, others = (
        [r.reward or 0.0 for r in scored if (r.metrics[part["name"]] == part["highest"]) == side]
        for side in (True, False)
    )
    return bool(others) and min(credited) > max(others)


def _only_the_format_pays(scored: Sequence[Rollout], parts: Sequence[RewardPart]) -> bool:
    """Whether right answers earn from no part but the format's, beside one that nobody earns."""
    others = [each for each in parts if each["role"] != "format" and each["weight"] != 0]
    are_dead = all(each["lowest"] == each["highest"] == 0 for each in others)
    pays_format = any(each["role"] == "format" and each["weight"] for each in parts)
    return bool(others) and are_dead and pays_format and any(each.correct for each in scored)


def _only_extras_vary(
    scored: Sequence[Rollout], correctness: RewardPart, parts: Sequence[RewardPart], split: Success
) -> bool:
    """Whether a correctness that never changes still says who succeeded."""
    if split.basis == "golds":  # The reward tells right from wrong by some other means.
        return False
    if len({each.reward for each in scored}) == 1:
        return split.holds_for(scored[0]) or correctness["highest"] == 0
    varying = moving_the_reward(parts)
    if correctness["highest"] == 0:
        return bool(varying) and (
            split.basis == "upper_part" or all(each["role"] == "format" for each in varying)
        )
    return bool(varying) and all(each["weight"] is not None for each in varying)


def _by_reward(scored: Sequence[Rollout], measure: Measure) -> Success:
    rewards = sorted([each.reward or 0.0 for each in scored])
    right = Counter([each.reward or 0.0 for each in scored if each.correct])
    wrong = Counter([each.reward or 0.0 for each in scored if each.correct is False])
    levels = list(dict.fromkeys(rewards))
    if right and wrong and len(levels) > 1:
        contrast, _, above = _split_by_golds(levels, right, wrong)
        if contrast >= measure.clear_split:
            return Success("golds", above)

    strays = outliers_in(len(rewards), measure.outlier_frac)
    low, high = rewards[strays], rewards[-1 - strays]
    if low == high:
        return _by_level(low, levels, measure)
    above, explained = _split_clusters([min(max(each, low), high) for each in rewards])
    has_clusters = explained >= measure.clear_clusters
    are_all_right = not wrong and right.total() > len(rewards) / 2
    if are_all_right and (not has_clusters or low >= measure.pass_level * high > 0):
        # Only a penalty varies. A reward is no success if it lies far below all the others.
        lowest = next(each for each in levels if each >= low - (high - low))
        return _just_below(lowest, levels)
    are_all_wrong = not right and wrong.total() > len(rewards) / 2
    are_paid_alike = len(right) == 1 and right.keys() == wrong.keys()
    if high < measure.pass_level and (are_all_wrong or are_paid_alike):
        return _by_level(high, levels, measure)  # Only a small bonus for the format varies.
    return Success("clusters" if has_clusters else "upper_part", above)


def _split_by_golds(
    levels: list[float], right: Counter[float], wrong: Counter[float]
) -> tuple[float, float, float]:
    """The best gap between levels: how well it parts right from wrong, its width and its middle."""
    splits, contrast = [], 0.0
    rights, wrongs = right.total(), wrong.total()
    for lower, upper in pairwise(levels):
        contrast += wrong[lower] / wrongs - right[lower] / rights
        splits.append((round(contrast, 9), upper - lower, (lower + upper) / 2))
    return max(splits)


def _split_clusters(ordered: list[float]) -> tuple[float, float]:
    """The split that explains the most variance (Otsu's method), and the share that it does."""
    size, base = len(ordered), ordered[0]
    total = sum(each - base for each in ordered)
    best, above, below = -1.0, base, 0.0
    for count, (lower, upper) in enumerate(pairwise(ordered), start=1):
        below += lower - base
        if lower < upper:
            gap = (total - below) / (size - count) - below / count
            # The margin settles a tie the same way, whatever rounding does to it.
            if (between := count * (size - count) * gap * gap) >= best * (1 - 1e-9):
                best, above = between, (lower + upper) / 2
    return above, best / (size * (size - 1) * (variance(ordered) or inf))


def _by_level(usual: float, levels: list[float], measure: Measure) -> Success:
    """With no contrast to go by, only the size of the usual reward says whether it is a success."""
    if usual >= measure.pass_level:
        return _just_below(usual, levels)
    higher = min((each for each in levels if each > usual), default=None)
    return Success("assumed", usual if higher is None else (usual + higher) / 2)


def _just_below(lowest: float, levels: list[float]) -> Success:
    lower = max((each for each in levels if each < lowest), default=min(0.0, 2 * lowest))
    return Success("assumed", min((lower + lowest) / 2, nextafter(lowest, -inf)))
