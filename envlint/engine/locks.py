"""What a lock does to a rule's outcome.

Steps split groups and environments, set evaluations aside, and excuse a weak model's early faults.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from envlint.engine.curves import shown_name
from envlint.engine.outcomes import Outcome
from envlint.engine.results import Finding
from envlint.facts.document import Document
from envlint.facts.measure import Measure
from envlint.facts.pipeline import build_document
from envlint.facts.rows import Rollout
from envlint.language.validation import bundled_defaults
from envlint.policy.catalogue import Check, built_in
from envlint.policy.rules import RANK, reads_any
from envlint.policy.settings import Configured
from envlint.readers.transcript import ChangedWhileRead, Header, Reader, Transcript
from envlint.records import Record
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
    same = {(each.sample, each.rollout): reported[each.index] for each in own}
    cited = ((each, same[each.sample, each.rollout]) for each in outcome.finding.evidence)
    evidence = [each._replace(sample=r.sample, rollout=r.rollout) for each, r in cited]
    return outcome._replace(finding=outcome.finding._replace(evidence=evidence))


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


_OF_STEPS = ("steps", "evaluations", "behaviours", "rewards.steps", "rollouts.step", "samples.step")


class _Stepless(Record):
    reader: Reader

    def __iter__(self) -> Iterator[Transcript]:
        with suppress(ChangedWhileRead):  # A trainer's log may end inside a row.
            yield from map(_without_step, self.reader)

    def header(self) -> Header:
        return self.reader.header()

    def fetch(self, locator: Hashable) -> Transcript:
        return _without_step(self.reader.fetch(locator))


def is_read_without_steps(rule: Configured, check: Check) -> bool:
    """Whoever locks a rule of their own that reads the steps means them to count."""
    if not rule.lock or rule.rule.ask or check.when:
        return False
    is_built_in = any(each.id == rule.rule.id for each in built_in().rules)
    return is_built_in or not reads_any(rule.rule, *_OF_STEPS)


def stepless_document(reader: Reader, path: str, measure: Measure) -> Document:
    return build_document(_Stepless(reader), path, measure)


def with_stepless(
    outcomes: list[Outcome], stepless: Sequence[Outcome], own: Document, reported: Document
) -> list[Outcome]:
    """Add what is graver without the steps. Those outcomes cite the rollouts of `own`."""
    found = [(_bare_subject(o), RANK[o.finding.severity]) for o in outcomes if o.finding]
    graver = [
        (each, each.finding)
        for each in stepless
        if each.finding and each.state != "not_checked"
        if all(rank < RANK[each.finding.severity] for name, rank in found if name == each.subject)
    ]
    if not graver:
        return outcomes
    same = _same_rollouts(own["rollouts"], reported["rollouts"])
    return strictest([outcomes, [_as_reported(*each, same) for each in graver]])


def _without_step(row: Transcript) -> Transcript:
    return row._replace(step=None, info={k: v for k, v in row.info.items() if k != "step"})


def _bare_subject(outcome: Outcome) -> str | None:
    subject = outcome.subject or ""
    if outcome.env:
        subject = subject.removeprefix(shown_name(outcome.env)).removeprefix(": ")
    return subject or None


def _same_rollouts(own: Sequence[Rollout], reported: Sequence[Rollout]) -> dict[Rollout, Rollout]:
    """By what they hold, since steps change their order. An evaluation's are not in the report."""

    def content(rollout: Rollout) -> Hashable:
        return rollout.task.wording_hash, rollout.fingerprint(), rollout.reward

    waiting: dict[Hashable, list[Rollout]] = {}
    for each in reversed(reported):
        waiting.setdefault(content(each), []).append(each)
    return {each: alike.pop() for each in own if (alike := waiting.get(content(each)))}


def _as_reported(outcome: Outcome, finding: Finding, same: dict[Rollout, Rollout]) -> Outcome:
    numbered = {(own.sample, own.rollout): each for own, each in same.items()}
    evidence = [
        each._replace(sample=rollout.sample, rollout=rollout.rollout, step=rollout.step)
        for each in finding.evidence
        if (rollout := numbered.get((each.sample, each.rollout)))
    ]
    message = f"{finding.message} {bundled_defaults('onsets')['locked']}"
    return outcome._replace(
        finding=finding._replace(message=message, evidence=evidence),
        rollouts=[same[each] for each in outcome.rollouts if each in same],
        contrast=[same[each] for each in outcome.contrast if each in same],
    )
