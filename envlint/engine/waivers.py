"""What waivers and accepted findings do to a rule's outcome, and which of them are out of date."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from envlint.engine.outcomes import Outcome
from envlint.engine.results import (
    Accepted,
    Finding,
    Notice,
    RunReport,
    Waived,
    WaiverRecord,
    WaiverState,
    rules_with_findings,
)
from envlint.engine.verdicts import order_by_cause
from envlint.errors import unknown
from envlint.policy.accepted import AcceptedFile, Entry, Key, key_of, most_severe, same_name
from envlint.policy.catalogue import BUILT_IN
from envlint.policy.policy import Policy
from envlint.policy.repository import VARIABLE
from envlint.policy.rules import RANK, facts_read, reads_any
from envlint.policy.settings import Configured, Waiver
from envlint.readers.files import STDIN, is_url
from envlint.redaction import redact
from envlint.safe_text import one_line, start_of

_NAMED = {"metrics": "metric", "info": "metadata key"}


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
    return outcome._replace(finding=finding._replace(message=message)), None


def waiver_records(policy: Policy, runs: Sequence[RunReport], saw_all: bool) -> list[WaiverRecord]:
    used = {(each.source, each.rule) for run in runs for each in run.waived}
    used |= {(str(each.where), each.rule) for run in runs for each in _exceeded(policy, run)}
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
        rule = policy.rules.get(waiver.rule)
        lacked_judge = rule and rule.ask and not any(rule.id in run.passed for run in runs)
        return "unused" if is_seen and not lacked_judge else "unseen"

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


def _exceeded(policy: Policy, run: RunReport) -> list[Waiver]:
    """Those that cover a finding that no waiver has excused, so it is beyond their caps."""
    waived = {(each.rule, each.subject) for each in run.waived}
    found: list[Finding | Accepted] = [*run.findings, *run.accepted]
    rules = {each.rule for each in found if (each.rule, each.subject) not in waived}
    return [each for each in policy.waivers_at(run.path) if each.rule in rules]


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


def environment_of(file: AcceptedFile, path: str, env_id: str | None) -> str:
    """A run that names no environment has only its path to go by."""
    if env_id or path == STDIN or is_url(path):
        return one_line(env_id or redact(path))
    return one_line(Path(os.path.relpath(os.path.realpath(path), file.folder)).as_posix())


def apply_accepted(
    outcomes: list[Outcome], file: AcceptedFile | None, path: str, env_id: str | None
) -> tuple[list[Outcome], list[Accepted]]:
    if not file or not file.entries:
        return outcomes, []
    # Causes first, so that a justification names the cause and not one of its symptoms.
    places = {
        (each.rule, each.subject): place for place, each in enumerate(order_by_cause(outcomes))
    }
    ordered = sorted(outcomes, key=lambda each: places.get((each.id, each.subject), len(places)))
    env = environment_of(file, path, env_id)
    pairs = [_accept(each, file, env) for each in ordered]
    return [left for left, _ in pairs], [accepted for _, accepted in pairs if accepted]


def _accept(outcome: Outcome, file: AcceptedFile, env: str) -> tuple[Outcome, Accepted | None]:
    """What is left of an outcome, and what of it was accepted."""
    finding = outcome.finding
    entry = finding and file.entries.get(key_of(env, finding.rule, finding.subject))
    if not finding or not entry or not can_be_accepted(finding):
        return outcome, None
    if RANK[finding.severity] > RANK[entry.severity]:
        message = f"{finding.message} Only a {entry.severity} is accepted, at {entry.where}."
        return outcome._replace(finding=finding._replace(message=one_line(message))), None
    accepted = Accepted(
        rule=finding.rule,
        severity=finding.severity,
        message=finding.message,
        fix=finding.fix,
        reason=one_line(entry.reason),
        source=str(entry.where),
        subject=finding.subject,
    )
    return outcome.without_finding("waived")._replace(accepted=True), accepted


def can_be_accepted(finding: Finding) -> bool:
    """A note fails nothing, so there is no need to."""
    return finding.severity != "note" and not finding.locked


def entries_for(file: AcceptedFile, runs: Iterable[RunReport]) -> dict[Key, Entry]:
    """An entry for each finding of these runs, whether it has been accepted yet or not."""
    entries = []
    for run in runs:
        env = environment_of(file, run.path, run.env_id)
        found: list[Finding | Accepted] = [*run.accepted, *filter(can_be_accepted, run.findings)]
        entries += [Entry(env, each.rule, each.subject or "", each.severity) for each in found]
    return most_severe(entries)


def stale_entries(
    policy: Policy, file: AcceptedFile, runs: Sequence[RunReport], saw_all: bool
) -> Iterator[tuple[Entry, Entry | None]]:
    """Each entry that allows more than these runs need, with the milder one that would do."""
    needed = entries_for(file, runs)
    by_env: dict[str, list[RunReport]] = {}
    for run in runs:
        by_env.setdefault(same_name(environment_of(file, run.path, run.env_id)), []).append(run)
    for key, entry in file.entries.items():
        now = needed.get(key)
        if now and RANK[now.severity] >= RANK[entry.severity]:
            continue
        if own := by_env.get(key.environment):
            is_known = all(_could_have_found(policy, key.rule, run) for run in own)
        else:
            is_known = saw_all and any(_could_have_found(policy, key.rule, run) for run in runs)
        if is_known:
            yield entry, now and entry._replace(severity=now.severity)


def _could_have_found(policy: Policy, id_: str, run: RunReport) -> bool:
    rule = policy.rules.get(id_)
    if any(each.rule == id_ for each in run.not_checked):
        return False
    if rule is None or id_ in run.passed or id_ in rules_with_findings(run):
        return True
    if rule.ask or reads_any(rule, "baseline"):
        return False
    # What is left is a rule that is turned off, or does not apply to this run.
    return any(each.name == rule.check and each.status != "N/A" for each in run.checks)


def notices(policy: Policy, runs: Sequence[RunReport], saw_all: bool) -> list[Notice]:
    found = [*_repository(policy), *_unknown_names(policy, runs), *_stale(policy, runs, saw_all)]
    return [each._replace(message=one_line(each.message)) for each in found]


def _repository(policy: Policy) -> Iterator[Notice]:
    if policy.for_repositories and policy.repository is None:
        where = policy.for_repositories[0]
        message = (
            f"The entries that name a repository ({where}) do not apply, since this folder has no "
            f"git remote called origin. Set {VARIABLE} to its OWNER/NAME."
        )
        yield Notice("unknown-repository", "warning", message, str(where))


def _unknown_names(policy: Policy, runs: Sequence[RunReport]) -> Iterator[Notice]:
    """Each run only says that a rule was not checked. That none has the name suggests a typo."""
    own = [rule for id_, rule in policy.rules.items() if BUILT_IN not in policy.defined_in[id_]]
    if not own:
        return
    from difflib import get_close_matches

    for rule in own:
        relevant = [run for run in runs if any(c.name == rule.check for c in run.checks)]
        is_unchecked = any(each.rule == rule.id for run in relevant for each in run.not_checked)
        paths = (fact.split(".", 2) for fact in facts_read(rule))
        for field, name in sorted({(p[1], p[2]) for p in paths if p[2:] and p[1] in _NAMED}):
            known = {each for run in relevant for each in run.recorded_names.get(field, ())}
            if name not in known and (is_unchecked or get_close_matches(name, known)):
                what = start_of(redact(unknown(_NAMED[field], name, known)), 300)
                message = f"{rule.id} ({rule.where}) reads what no run has: {what}"
                yield Notice("unknown-name", "warning", message, str(rule.where))


def _stale(policy: Policy, runs: Sequence[RunReport], saw_all: bool) -> Iterator[Notice]:
    file = policy.accepted
    locked = {each.rule for run in runs for each in run.findings if each.locked}
    for entry, milder in stale_entries(policy, file, runs, saw_all) if file else ():
        if milder:
            news = f"it is only a {milder.severity}"
        elif entry.rule in locked:
            news = "a locked rule cannot be accepted"
        elif entry.rule in policy.rules:
            news = "it is not found"
        else:
            news = unknown("rule", entry.rule, policy.rules).partition("; choose")[0].rstrip("?")
        advice = f"`envlint accept --prune` {'lowers' if milder else 'removes'} it"
        message = f"The accepted {entry.label} ({entry.where}) " + (
            f"is stale: {news}. {advice}."
            if saw_all
            else f"is stale in the runs checked: {news}. Unless another run needs it, {advice}."
        )
        yield Notice("stale", "note", message, str(entry.where))
