"""Run one rule over one document, and word its finding."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from envlint.engine.evidence import SearchTerm, Timing, as_rollouts, gather_evidence, snippet_of
from envlint.engine.results import Finding
from envlint.engine.summaries import what_sets_apart
from envlint.errors import EnvlintError, Mistake
from envlint.facts.rows import Rollout
from envlint.language.expressions import show
from envlint.language.queries import Query
from envlint.language.scope import Facts, Scope, Unknown
from envlint.policy.rules import RANK, Case, Severity, answers_of
from envlint.policy.settings import Configured
from envlint.policy.wording import (
    Effect,
    Wording,
    first_holding,
    report_settings,
    unchecked_if,
    wording_of,
)
from envlint.records import Record
from envlint.safe_text import one_line, plural

if TYPE_CHECKING:
    from envlint.judge.review import Opinion


_MOST_FINDINGS = 50  # of one rule with `for_each`; the last says how many more there are
_SUBJECT_FIELDS = ("name", "key", "marker", "value", "sample")


class Outcome(Record):
    configured: Configured
    state: str  # a severity, or pass, skipped, not_checked or waived
    finding: Finding | None = None
    reason: str | None = None  # why it was not checked, or what the judge said
    missing: str | None = None  # the fact for want of which it was not checked
    effects: Sequence[Effect] = ()  # the findings that it may explain
    rollouts: Sequence[Rollout] = ()  # all that the finding is about
    contrast: Sequence[Rollout] = ()
    is_about_tasks: bool = False
    judge: str | None = None
    judged: int = 0  # the rollouts that the judge has read
    verdict_only: bool = False  # the judge was asked about each rollout, and gave one verdict
    opinions: Sequence[Opinion] = ()
    waived: Severity | None = None
    waived_subject: str | None = None  # that of the finding that it had
    accepted: bool = False  # what waived it is the file of accepted findings
    env: str | None = None  # the environment that it is about, where a run mixes several

    @property
    def id(self) -> str:
        return self.configured.rule.id

    @property
    def subject(self) -> str | None:
        return self.finding.subject if self.finding else self.waived_subject

    def without_finding(self, state: str) -> Outcome:
        """What is left once its finding is waived or accepted."""
        severity = self.finding.severity if self.finding else None
        return self._replace(
            state=state, finding=None, waived=severity, waived_subject=self.subject
        )


Ask = Callable[[Configured, Scope], Outcome]  # puts a rule's question to a judge


def evaluate(configured: Configured, facts: Facts, ask: Ask | None = None) -> list[Outcome]:
    """One outcome; or with `for_each`, one for each finding and one if any item was not checked."""
    rule = configured.rule
    agents = configured.agents_defaults()
    if agents and Scope(facts, rule.names, {}).value_of("has_long_episodes"):
        configured = configured.with_params(agents)
    unanswered = answers_of("", []) if rule.among else {}
    scope = Scope(facts, rule.names, configured.values() | unanswered)
    try:
        if configured.ignored or (rule.when and not scope.holds(rule.when)):
            return [Outcome(configured, "skipped")]
        if rule.ask:
            state = "not_checked" if configured.lock else "skipped"
            unasked = Outcome(configured, state, reason="it needs a judge, and none was given")
            return [ask(configured, scope) if ask else unasked]
        if rule.for_each:
            return _for_each(configured, scope, rule.for_each)
        case = first_case(configured, scope)
        return [_found(configured, scope, case) if case else passed(configured, scope)]
    except Unknown as unknown:
        return [_not_checked(configured, unknown)]
    except Mistake as mistake:
        raise EnvlintError(f"{rule.id} crashed: {mistake}", rule.where) from None


def passed(configured: Configured, scope: Scope) -> Outcome:
    """Finding nothing is a pass only if the rule had enough to look at."""
    reason = first_holding(unchecked_if(configured.rule), scope)
    return Outcome(configured, "not_checked" if reason else "pass", reason=reason)


def _not_checked(configured: Configured, unknown: Unknown) -> Outcome:
    return Outcome(configured, "not_checked", reason=str(unknown), missing=unknown.fact)


def first_case(configured: Configured, scope: Scope) -> Case | None:
    return next((each for each in configured.rule.cases if scope.holds(each.condition)), None)


def _for_each(configured: Configured, scope: Scope, items: Query) -> list[Outcome]:
    scope.require(items)
    selected = scope.select(items)
    if not isinstance(selected, list | None):
        raise Mistake(f"`{items.source}` did not give a list")
    hits: list[tuple[Case, Any]] = []
    unchecked: list[Outcome] = []
    for item in selected or ():
        try:
            if case := first_case(configured, scope.for_item(item)):
                hits.append((case, item))
        except Unknown as unknown:
            unchecked = unchecked or [_not_checked(configured, unknown)]
    hits.sort(key=lambda hit: -RANK[hit[0].severity])
    found = [
        _found(configured, scope.for_item(item), case, _subject_of(item, place))
        for place, (case, item) in enumerate(hits[:_MOST_FINDINGS])
    ]
    if (rest := hits[_MOST_FINDINGS:]) and (last := found[-1].finding):
        message = f"{last.message} The rule has {plural(len(rest), 'more finding')}, none worse."
        cited = [
            *found[-1].rollouts,
            *(r for case, item in rest for r in cited_by(configured, scope.for_item(item), case)),
        ]
        found[-1] = found[-1]._replace(finding=last._replace(message=message), rollouts=cited)
    return found + unchecked or [passed(configured, scope)]


def cited_by(configured: Configured, scope: Scope, case: Case) -> list[Rollout]:
    evidence = wording_of(configured.rule, case).evidence
    return as_rollouts(scope.select(evidence)) if evidence else []


def _subject_of(item: Any, place: int) -> str:
    if hasattr(item, "get"):
        item = next((item.get(f) for f in _SUBJECT_FIELDS if item.get(f) is not None), place + 1)
    return str(item) if type(item) is int else show(item, "")


def _found(configured: Configured, scope: Scope, case: Case, subject: str | None = None) -> Outcome:
    wording = wording_of(configured.rule, case)
    selection, facts = wording.evidence, scope.facts
    faulty, sound = (
        as_rollouts(scope.select(q)) if q else [] for q in (selection, wording.contrast)
    )
    searches = [(s, scope.searched_for(s)) for s in selection.searches] if selection else []
    sought = [SearchTerm(s.fact, s.is_regex, text) for s, text in searches if isinstance(text, str)]
    timing = Timing(faulty, sound)
    if facts.document["steps"]:
        from envlint.engine.onsets import timing_of

        timing = timing_of(configured.rule, wording, scope, faulty, sound)
    severity = min(case.severity, timing.at_most, key=RANK.__getitem__)
    finding = finding_of(configured, scope, severity, scope.render(wording.message), wording)
    additions = (
        what_sets_apart(facts, selection, faulty, sound if wording.contrast else None)
        # A probe is set apart by its own text, and a trend by its onset.
        if selection and not (facts.document["run"]["probes"] or wording.onset)
        else None,
        timing.remark or _would_be_worse(configured, scope, case),
    )
    finding = finding._replace(
        message=one_line(" ".join([finding.message, *filter(None, additions)])),
        evidence=gather_evidence(
            timing.after, timing.before, wording.quote, sought, sub_reward_names(facts)
        ),
        snippet=snippet_of(timing.after),
        onset_step=timing.onset,
        subject=one_line(scope.render(wording.subject)) or subject,
    )
    return Outcome(
        configured,
        finding.severity,
        finding,
        effects=[each for each in wording.explains if scope.surely_holds(each.condition)],
        # None is at fault before a trend.
        rollouts=timing.after if wording.onset and faulty else faulty,
        contrast=sound,
        is_about_tasks=selection is not None and selection.shape.row_kind == "samples",
    )


def _would_be_worse(configured: Configured, scope: Scope, case: Case) -> str | None:
    hint = report_settings()["would_be_worse"]
    if not hint["params"].keys() <= configured.params.keys() or case.severity == "error":
        return None
    stricter = scope.with_params(configured.values() | hint["params"])
    cases = (each for each in configured.rule.cases if stricter.surely_holds(each.condition))
    return str(hint["message"]) if RANK[next(cases, case).severity] > RANK[case.severity] else None


def finding_of(
    configured: Configured, scope: Scope, severity: Severity, message: str, wording: Wording
) -> Finding:
    if configured.severity and severity != "note":
        severity = configured.severity.value
    details = [scope.render(d.message) for d in wording.details if scope.surely_holds(d.condition)]
    return Finding(
        rule=configured.rule.id,
        severity=severity,
        message=one_line(" ".join([message, *details])),
        fix=_fix(configured, scope, wording),
        explained_by=None,
        evidence=(),
        summary=one_line(configured.rule.summary),
        judge=None,
        locked=configured.lock is not None,
        topic=configured.rule.source.get("topic", ""),
    )


def _fix(configured: Configured, scope: Scope, wording: Wording) -> str:
    in_policy = first_holding(wording.policy_fixes, scope)
    if in_policy and configured.lock:
        in_policy = report_settings()["locked_fix"].replace(
            "{lock}", one_line(str(configured.lock))
        )
    return " ".join(filter(None, (first_holding(wording.fixes, scope), in_policy)))


def sub_reward_names(facts: Facts) -> list[str]:
    return [each["name"] for each in facts.document["rewards"]]
