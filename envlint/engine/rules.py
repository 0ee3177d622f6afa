"""One rule's outcomes in one run: for each environment, held to its locks, with its gaps said.

A locked rule is also run as if the run had no steps, because steps split groups and environments,
set evaluations aside, and excuse a weak model's early faults.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress

from envlint.engine.outcomes import Ask, Outcome, evaluate
from envlint.engine.results import Finding
from envlint.engine.summaries import shown_name
from envlint.facts.document import Document, EarlierFinding
from envlint.facts.measure import Measure
from envlint.facts.pipeline import build_document
from envlint.facts.rows import Rollout
from envlint.facts.training.trends import share_by_step
from envlint.language.scope import Facts
from envlint.language.yaml_files import bundled_defaults
from envlint.policy.catalogue import Check, built_in
from envlint.policy.rules import RANK, facts_read, reads_any
from envlint.policy.settings import Configured
from envlint.policy.wording import report_settings
from envlint.readers.transcript import ChangedWhileRead, Header, Reader, Transcript, checksum
from envlint.records import Record
from envlint.safe_text import one_line, plural

_OF_STEPS = ("steps", "evaluations", "behaviours", "rewards.steps", "rollouts.step", "samples.step")


def outcomes_of(
    rule: Configured, facts: Facts, others: Sequence[Facts], ask: Ask | None
) -> list[Outcome]:
    """`others` are the run as the owners of the rule's locks would have it measured.

    It is also read with their params, since a tighter one can steer a run into a milder case.
    """
    if rule.rule.ask:
        return _reading(rule, facts, ask)
    readings = []
    for version in (rule, *(rule._replace(params=each) for each in rule.lock_params)):
        readings.append(_reading(version, facts))
        readings += [list(_reading_apart(version, other, facts)) for other in others]
    return strictest(readings)


def unchecked(rule: Configured, reason: str) -> Outcome:
    """An N/A verdict already says that nothing was checked; only a lock must hear it again."""
    if rule.lock and not rule.ignored:
        return hold_to_lock(Outcome(rule, "not_checked", reason=f"its check is N/A ({reason})"))
    return Outcome(rule, "skipped")


def uncompared(outcome: Outcome, reason: str) -> Outcome:
    """Even under a lock this fails nothing, or no environment could ever be added."""
    rule = outcome.configured
    if outcome.state == "skipped" and not rule.ignored and reads_any(rule.rule, "baseline"):
        return Outcome(rule, "not_checked", reason=reason)
    return outcome


def _reading(rule: Configured, facts: Facts, ask: Ask | None = None) -> list[Outcome]:
    outcomes = with_gaps(evaluate_by_environment(rule, facts, ask), rule, facts)
    return [hold_to_lock(each) for each in outcomes]


def _reading_apart(rule: Configured, own: Facts, reported: Facts) -> Iterator[Outcome]:
    for each in _reading(rule, own):
        if each.finding:
            same = {r: reported.document["rollouts"][r.index] for r in own.document["rollouts"]}
            yield each._replace(finding=_renumbered(each.finding, same))


def evaluate_by_environment(
    rule: Configured, facts: Facts, ask: Ask | None = None
) -> list[Outcome]:
    """As for `for_each`: every finding, and one outcome if any environment was not checked."""
    # A judge and a baseline each see the run as a whole.
    if not facts.environments or rule.rule.ask or reads_any(rule.rule, "baseline"):
        return evaluate(rule, facts, ask)
    outcomes = [
        _about(name, outcome)
        for name, own in facts.environments.items()
        for outcome in evaluate(rule, own)
    ]
    unchecked = [each for each in outcomes if each.state == "not_checked"]
    passed = [each for each in outcomes if each.state == "pass"]
    return [each for each in outcomes if each.finding] + unchecked[:1] or (passed or outcomes)[:1]


def _about(env: str, outcome: Outcome) -> Outcome:
    if outcome.finding is None:
        return outcome
    subject = ": ".join(filter(None, (shown_name(env), outcome.subject)))
    return outcome._replace(finding=outcome.finding._replace(subject=subject or None), env=env)


def record_earlier_findings(facts: Facts, outcomes: Sequence[Outcome]) -> None:
    for source in {each.source for each in facts.document["rollouts"]}:
        source.citations.clear()
    for env, own in ((None, facts), *facts.environments.items()):
        rollouts = own.document["rollouts"]
        own.document["earlier_findings"] = []
        for each in outcomes:
            if not each.finding or each.env != env:
                continue
            name = ", ".join(filter(None, (each.id, _bare_subject(each))))
            for rollout in each.rollouts:
                rollout.source.citations.setdefault(rollout.place, []).append(name)
            finding = EarlierFinding(
                name=name,
                rule=each.id,
                severity=each.finding.severity,
                summary=each.finding.summary,
                steps=share_by_step(rollouts, set(each.rollouts).__contains__),
            )
            own.document["earlier_findings"].append(finding)


def with_gaps(outcomes: list[Outcome], rule: Configured, facts: Facts) -> list[Outcome]:
    """A finding stands whatever is missing. Under a lock, what is missing may hide a worse one."""
    could_hide = {"pass", "skipped", "note", "warning"} if rule.lock else {"pass"}
    is_open = not rule.ignored and all(
        each.state in could_hide or (each.state == "not_checked" and not each.missing)
        for each in outcomes
    )
    gap = next(_gaps(rule, facts), None) if is_open else None
    return [*(each for each in outcomes if each.finding), gap] if gap else outcomes


def _gaps(rule: Configured, facts: Facts) -> Iterator[Outcome]:
    if rule.lock and (lines := facts.document["run"]["unreadable_lines"]):
        reason = f"{plural(len(lines), 'row')} could not be read, from {lines[0]['place']}"
        yield Outcome(rule, "not_checked", reason=reason)
    needed = report_settings()["recorded_frac"]["locked" if rule.lock else "usual"]
    sparse = {
        fact: coverage
        for fact in sorted(facts_read(rule.rule))
        if (coverage := facts.coverage(fact)) and coverage.have < needed * coverage.of
    }
    # The rule may well not need them, in this run.
    for outcome in evaluate(rule, facts.without(sparse)) if sparse else ():
        if outcome.missing in sparse:
            few = sparse[outcome.missing]
            reason = f"only {few.have} of {plural(few.of, 'rollout')} record {few.field}"
            yield Outcome(rule, "not_checked", reason=reason)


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
        topic=rule.source.get("topic", ""),
    )
    return outcome._replace(finding=finding)


def _renumbered(finding: Finding, same: Mapping[Rollout, Rollout]) -> Finding:
    """Cite rollouts by the report's own numbers, since another reading may form other tasks."""
    numbered = {(own.sample, own.rollout): reported for own, reported in same.items()}
    evidence = [
        each._replace(sample=rollout.sample, rollout=rollout.rollout, step=rollout.step)
        for each in finding.evidence
        if (rollout := numbered.get((each.sample, each.rollout)))
    ]
    return finding._replace(evidence=evidence)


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
    return build_document(_Stepless(reader), path, measure, checksum)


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
    message = f"{finding.message} {bundled_defaults('onsets')['locked']}"
    return outcome._replace(
        finding=_renumbered(finding, same)._replace(message=message),
        rollouts=[same[each] for each in outcome.rollouts if each in same],
        contrast=[same[each] for each in outcome.contrast if each in same],
    )
