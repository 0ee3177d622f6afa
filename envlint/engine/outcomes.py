"""Run one rule over one run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from envlint.engine.evidence import as_rollouts, gather, quoted
from envlint.engine.results import Evidence, Finding
from envlint.errors import EnvlintError
from envlint.facts.rows import Rollout
from envlint.formatting import start_of
from envlint.judge.protocol import Judge, NoAnswer
from envlint.judge.sampling import Selection
from envlint.language.scope import Facts, Scope, Unknown
from envlint.language.types import Mistake
from envlint.policy.rules import Severity
from envlint.policy.settings import Configured
from envlint.policy.wording import Wording, wording_of
from envlint.safe_text import one_line, redact


class Outcome(NamedTuple):
    configured: Configured
    state: str  # a severity, or pass, skipped, not_checked or waived
    finding: Finding | None = None
    reason: str | None = None  # why it was not checked, or what the judge said
    explains: Sequence[str] = ()
    rollouts: Sequence[Rollout] = ()  # all that the finding is about
    judge: str | None = None

    @property
    def id(self) -> str:
        return self.configured.rule.id


class JudgeSession(NamedTuple):
    """A judge, what it is shown of one run, and what that has cost."""

    judge: Judge
    selection: Selection
    spent: Counter[str]


def evaluate(configured: Configured, facts: Facts, session: JudgeSession | None = None) -> Outcome:
    rule = configured.rule
    scope = Scope(facts, rule.names, configured.values())
    try:
        with _crashes_named(configured):
            if configured.ignored or (rule.when and not scope.holds(rule.when)):
                return Outcome(configured, "skipped")
            return _judged(configured, scope, session) if rule.ask else _by_cases(configured, scope)
    except Unknown as unknown:
        return Outcome(configured, "not_checked", reason=str(unknown))


def _by_cases(configured: Configured, scope: Scope) -> Outcome:
    case = next((each for each in configured.rule.cases if scope.holds(each.condition)), None)
    if case is None:
        return Outcome(configured, "pass")
    wording = wording_of(configured.rule, case)
    faulty, sound = (
        as_rollouts(scope.select(query)) if query else []
        for query in (wording.evidence, wording.contrast)
    )
    evidence = gather(faulty, sound, wording.quote)
    finding = _finding(
        configured, scope, case.severity, scope.render(wording.message), wording, evidence
    )
    explains = [each.rule for each in wording.explains if scope.surely_holds(each.condition)]
    return Outcome(configured, finding.severity, finding, None, explains, faulty)


def _judged(configured: Configured, scope: Scope, session: JudgeSession | None) -> Outcome:
    """A judge's finding explains nothing, since that would soften a rule's."""
    rule = configured.rule
    if session is None:
        if configured.lock:
            raise Unknown("it needs a judge, and none was given")
        return Outcome(configured, "skipped")
    from envlint.judge.review import review

    judge, selection, spent = session
    try:
        verdict, reason, quotes = review(
            judge, rule.id, scope.render(rule.ask or ()), selection, spent
        )
    except NoAnswer as failure:
        raise Unknown(
            f"the judge {one_line(judge.name)} gave no usable answer: {failure}"
        ) from None
    name, reason = one_line(judge.name), start_of(one_line(redact(reason)), 400)
    if verdict == "pass":
        return Outcome(configured, "pass", reason=reason, judge=name)
    evidence = [quoted(q.rollout, q.rollout.transcript(), q.source, q.words) for q in quotes[:3]]
    message = f"The judge {name} says: {reason or rule.summary}"
    finding = _finding(configured, scope, rule.worst, message, wording_of(rule), evidence, name)
    return Outcome(
        configured, finding.severity, finding, reason, (), [each.rollout for each in quotes], name
    )


def _finding(
    configured: Configured,
    scope: Scope,
    severity: Severity,
    message: str,
    wording: Wording,
    evidence: list[Evidence],
    judge: str | None = None,
) -> Finding:
    if configured.severity and severity != "note":
        severity = configured.severity.value
    details = [scope.render(d.message) for d in wording.details if scope.surely_holds(d.condition)]
    return Finding(
        rule=configured.rule.id,
        severity=severity,
        message=one_line(" ".join([message, *details])),
        fix=one_line(scope.render(wording.fix)),
        explained_by=None,
        evidence=evidence,
        summary=one_line(configured.rule.summary),
        judge=judge,
        locked=configured.lock is not None,
    )


@contextmanager
def _crashes_named(configured: Configured) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise EnvlintError(
            f"{configured.rule.id} crashed: {mistake}", configured.rule.where
        ) from None
