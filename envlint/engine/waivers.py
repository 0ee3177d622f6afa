"""What locks and waivers do to a rule's outcome."""

from collections.abc import Callable
from dataclasses import replace

from envlint.engine.outcomes import Outcome
from envlint.engine.results import Finding, Waived
from envlint.policy.rules import RANK
from envlint.policy.settings import Configured, Waiver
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


def waive(
    outcome: Outcome, evaluate: Callable[[Configured], Outcome]
) -> tuple[Outcome, Waived | None]:
    """What is left of an outcome after its waivers, and what they excused."""
    finding = outcome.finding
    if finding is None or not outcome.configured.waivers:
        return outcome, None
    remarks = []
    # A waiver with no cap excuses the most, so it is tried first.
    for waiver in sorted(outcome.configured.waivers, key=lambda each: bool(each.cap)):
        if waiver.expired():
            remarks.append(f"Its waiver at {waiver.where} expired on {waiver.expires}.")
            continue
        left = evaluate(outcome.configured.with_params(waiver.cap)) if waiver.cap else None
        if left is None or _is_within_cap(left, finding):
            state = "not_checked" if outcome.state == "not_checked" else "waived"
            return outcome._replace(state=state, finding=None), _waived(finding, waiver)
        if left.finding and RANK[left.finding.severity] < RANK[finding.severity]:
            return left, _waived(finding, waiver)
        remarks.append(f"It is beyond the cap of its waiver at {waiver.where}.")
    message = one_line(" ".join([finding.message, *remarks]))
    return outcome._replace(finding=replace(finding, message=message)), None


def _is_within_cap(capped: Outcome, original: Finding) -> bool:
    return capped.state in ("pass", "skipped") or capped.state == "note" != original.severity


def _waived(finding: Finding, waiver: Waiver) -> Waived:
    return Waived(
        finding.rule,
        finding.severity,
        finding.message,
        one_line(waiver.reason),
        one_line(waiver.owner),
        waiver.expires.isoformat(),
        str(waiver.where),
    )
