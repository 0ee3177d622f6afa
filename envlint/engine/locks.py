"""What a lock does to a rule's outcome."""

from collections.abc import Sequence
from dataclasses import replace

from envlint.engine.outcomes import Outcome
from envlint.engine.results import Finding
from envlint.facts.rows import Rollout
from envlint.policy.rules import RANK
from envlint.safe_text import one_line


def hold_to_lock(outcome: Outcome) -> Outcome:
    """A locked rule that cannot be checked fails, or a file without the facts would evade it."""
    rule, lock = outcome.configured.rule, outcome.configured.lock
    if outcome.state != "not_checked" or lock is None:
        return outcome
    finding = Finding(
        rule=rule.id,
        severity="error",
        message=one_line(f"This rule is locked at {lock} and was not checked: {outcome.reason}."),
        fix=one_line(f"Supply what is missing, or ask the owner of {lock.file} for a waiver."),
        explained_by=None,
        evidence=(),
        summary="A locked rule could not be checked",
        judge=None,
        locked=True,
    )
    return outcome._replace(finding=finding)


def renumbered(outcome: Outcome, own: Sequence[Rollout], reported: Sequence[Rollout]) -> Outcome:
    """Cite rollouts by the report's own numbers, since another `measure` may form other tasks."""
    if outcome.finding is None:
        return outcome
    same = {(each.sample, each.rollout): reported[each._index] for each in own}
    cited = ((each, same[each.sample, each.rollout]) for each in outcome.finding.evidence)
    evidence = [each._replace(sample=r.sample, rollout=r.rollout) for each, r in cited]
    return outcome._replace(finding=replace(outcome.finding, evidence=evidence))


def strictest(readings: Sequence[list[Outcome]]) -> list[Outcome]:
    """The worst outcome for each subject, where one rule was read in several ways."""

    def rank(outcome: Outcome) -> int:
        return RANK[outcome.finding.severity] if outcome.finding else 0

    if len(readings) == 1:
        return readings[0]
    worst: dict[str | None, Outcome] = {}
    for outcome in (each for reading in readings for each in reading if each.finding):
        worst[outcome.subject] = max(worst.get(outcome.subject, outcome), outcome, key=rank)
    return list(worst.values()) or readings[0]
