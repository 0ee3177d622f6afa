"""What waivers do to a rule's outcome, and what became of each."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from envlint.engine.outcomes import Outcome
from envlint.engine.results import Finding, RunReport, Waived, WaiverRecord, WaiverState
from envlint.policy.policy import Policy
from envlint.policy.rules import RANK
from envlint.policy.settings import Configured, Waiver
from envlint.safe_text import one_line


def apply_waivers(
    outcomes: Sequence[Outcome], evaluate: Callable[[Configured], list[Outcome]]
) -> tuple[list[Outcome], list[Waived]]:
    pairs = [_waive(each, evaluate) for each in outcomes]
    return [left for left, _ in pairs], [waived for _, waived in pairs if waived]


def _waive(
    outcome: Outcome, evaluate: Callable[[Configured], list[Outcome]]
) -> tuple[Outcome, Waived | None]:
    """What is left of an outcome after its waivers, and what they waived."""
    finding = outcome.finding
    if finding is None or not outcome.configured.waivers:
        return outcome, None
    remarks = []
    # A waiver with no cap covers the most, so it is tried first.
    for waiver in sorted(outcome.configured.waivers, key=lambda each: bool(each.cap)):
        if waiver.expired():
            remarks.append(f"Its waiver at {waiver.where} expired on {waiver.expires}.")
            continue
        capped = evaluate(outcome.configured.with_params(waiver.cap)) if waiver.cap else []
        left = next((each for each in capped if _is_beyond_cap(each, finding)), None)
        if left is None:
            state = "not_checked" if outcome.state == "not_checked" else "waived"
            return outcome.without_finding(state), _waived(finding, waiver)
        if left.finding and RANK[left.finding.severity] < RANK[finding.severity]:
            return left._replace(waived=finding.severity), _waived(finding, waiver)
        remarks.append(f"It is beyond the cap of its waiver at {waiver.where}.")
    message = one_line(" ".join([finding.message, *remarks]))
    return outcome._replace(finding=replace(finding, message=message)), None


def waiver_records(policy: Policy, runs: Sequence[RunReport], saw_all: bool) -> list[WaiverRecord]:
    used = {(each.source, each.rule) for run in runs for each in run.waived}
    checks = {each.name for run in runs for each in run.checks}
    covering = {
        id(waiver)
        for run in runs
        for waiver in policy.waivers_at(run.path)
        if any(each.name == waiver.check for each in run.checks)
    }

    def state(waiver: Waiver) -> WaiverState:
        if waiver.expired():
            return "expired"
        if (str(waiver.where), waiver.rule) in used:
            return "used"
        is_seen = id(waiver) in covering or (saw_all and waiver.check in checks)
        return "unused" if is_seen else "unseen"

    return [
        WaiverRecord(
            each.rule,
            state(each),
            one_line(each.reason),
            one_line(each.owner),
            each.expires.isoformat(),
            str(each.where),
        )
        for each in policy.waivers
    ]


def _is_beyond_cap(capped: Outcome, original: Finding) -> bool:
    """Whether the rule, run with the waiver's params, still has this finding or cannot tell."""
    if capped.finding is None or capped.state == "not_checked":
        return capped.state == "not_checked"
    is_only_a_note_now = capped.state == "note" and original.severity != "note"
    return capped.subject == original.subject and not is_only_a_note_now


def _waived(finding: Finding, waiver: Waiver) -> Waived:
    return Waived(
        finding.rule,
        finding.severity,
        finding.message,
        one_line(waiver.reason),
        one_line(waiver.owner),
        waiver.expires.isoformat(),
        str(waiver.where),
        finding.subject,
    )
