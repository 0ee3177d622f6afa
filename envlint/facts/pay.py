"""What "paid" means in one run: better than a wrong answer, which need not score zero."""

import re

from envlint.facts.document import Pay
from envlint.facts.rows import Rollout
from envlint.facts.statistics import percentile
from envlint.patterns import pattern

_CORRECTNESS = pattern(r"(?<!in)correct|accura|exact", re.IGNORECASE)
# Shares of the way from the bottom to the top reward.
_CLEAR_OF_WRONG = 0.1
_CLEAR_OF_FLOOR = 0.25
_NEAR_TOP = 0.95
# Where nothing scores this much, what wrong answers earn too is a bonus, not the prize.
_BONUS_BELOW = 0.5


def mark_paid(scored: list[Rollout]) -> Pay:
    """Set `paid` and `best_paid` on rollouts that have a reward and no error."""
    rewards = [each.reward for each in scored if each.reward is not None]
    if not rewards:
        return Pay(lowest=None, highest=None, above=None, metric=None)
    lowest, top = min(rewards), max(rewards)
    floor = min(lowest, 0.0)
    near_top = floor + _NEAR_TOP * (top - floor)
    wrong = sorted(r for each, r in zip(scored, rewards, strict=True) if each.correct is False)
    above = _paid_above(floor, lowest, top, percentile(wrong, 0.49) if wrong else None)
    metric = _correctness_metric(scored, near_top, top)
    for rollout, reward in zip(scored, rewards, strict=True):
        rollout.paid = reward > floor and rollout.metrics[metric] > 0 if metric else reward > above
        rollout.best_paid = rollout.paid and reward >= near_top
    return Pay(lowest=lowest, highest=top, above=above, metric=metric)


def _paid_above(floor: float, lowest: float, top: float, usual_wrong: float | None) -> float:
    if usual_wrong is not None and usual_wrong < top:
        return usual_wrong + _CLEAR_OF_WRONG * (top - usual_wrong)
    if top < _BONUS_BELOW and top in (usual_wrong, lowest):
        return top
    return floor + _CLEAR_OF_FLOOR * (top - floor)


def _correctness_metric(scored: list[Rollout], near_top: float, top: float) -> str | None:
    """A sub-reward that is named for correctness, is 0 or 1, and that the reward follows."""
    for name in sorted(filter(_CORRECTNESS.search, scored[0].metrics)):
        if "format" in name.lower() or {each.metrics.get(name) for each in scored} - {0, 1}:
            continue
        best = {each.metrics[name] for each in scored if (each.reward or 0) >= near_top}
        is_all_or_nothing = len({each.reward for each in scored}) <= 2
        if best == {1} or (best == {0} and (top < _BONUS_BELOW or is_all_or_nothing)):
            return name
    return None
