"""What the accepted findings do to a rule's outcome, and which of them are out of date."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from envlint.engine.causes import arrange
from envlint.engine.outcomes import Outcome
from envlint.engine.results import Accepted, Finding, RunReport, rules_with_findings
from envlint.policy.accepted import AcceptedFile, Entry, Key, key_of, most_severe, same_name
from envlint.policy.policy import Policy
from envlint.policy.rules import RANK, reads_any
from envlint.runs.files import STDIN, is_url
from envlint.safe_text import one_line, redact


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
    places = {(each.rule, each.subject): place for place, each in enumerate(arrange(outcomes))}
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
        return outcome._replace(finding=replace(finding, message=one_line(message))), None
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
