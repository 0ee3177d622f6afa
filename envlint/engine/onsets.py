"""Date a finding in a training run: when its fault began, or that training has outgrown it."""

from collections.abc import Sequence

from envlint.engine.evidence import Timing
from envlint.facts.rows import Rollout
from envlint.facts.training.trends import Trend, find_change, find_onset, share_by_step
from envlint.language.scope import Scope
from envlint.language.yaml_files import bundled_defaults
from envlint.policy.rules import Rule
from envlint.policy.wording import Wording


def timing_of(
    rule: Rule, wording: Wording, scope: Scope, faulty: Sequence[Rollout], sound: Sequence[Rollout]
) -> Timing:
    """A rule that does not say when its fault began is dated by its evidence."""
    rollouts = scope.facts.document["rollouts"]
    onset = scope.select(wording.onset) if wording.onset else _onset_of(faulty, rollouts)
    if isinstance(onset, int):
        return Timing(*_around(onset, faulty, sound, rollouts), onset)
    if not rule.source.get("outgrown"):
        return Timing(faulty, sound)
    settings = bundled_defaults("onsets")
    if fading := _fading_of(faulty, rollouts):
        return Timing(faulty, sound, None, "note", settings["outgrown"].format(**fading))
    if len(scope.facts.document["steps"]) < settings["early_steps"]:
        return Timing(faulty, sound, None, "warning", settings["early"])
    return Timing(faulty, sound)


def _onset_of(faulty: Sequence[Rollout], rollouts: Sequence[Rollout]) -> int | None:
    """The step from which such rollouts stopped being rare. None if they never were."""
    trend = find_onset(share_by_step(rollouts, set(faulty).__contains__))
    return trend["onset"] if trend and _is_clear(trend) else None


def _fading_of(faulty: Sequence[Rollout], rollouts: Sequence[Rollout]) -> Trend | None:
    """How such rollouts, which were there from the start, have become rare. None if not."""
    trend = find_change(share_by_step(rollouts, set(faulty).__contains__), -1)
    return trend if trend and trend["change"] < 0 and _is_clear(trend) else None


def _around(
    onset: int, faulty: Sequence[Rollout], sound: Sequence[Rollout], rollouts: Sequence[Rollout]
) -> tuple[list[Rollout], list[Rollout]]:
    """Those at fault since the onset, and others from before it, the latest first."""

    def is_early(rollout: Rollout) -> bool:
        return rollout.step is not None and rollout.step < onset

    at_fault = set(faulty)
    earlier = [each for each in rollouts if is_early(each)]
    preferred = [each for each in sound if is_early(each)]
    before = preferred or [each for each in earlier if each not in at_fault] or earlier
    after = [each for each in faulty if not is_early(each)]
    return after or [each for each in rollouts if not is_early(each)], before[::-1]


def _is_clear(trend: Trend) -> bool:
    settings = bundled_defaults("onsets")
    rare, common = sorted((trend["before"], trend["after"]))
    return bool(abs(trend["z"]) >= settings["min_z"] and rare <= settings["rare_frac"] * common)
