"""Findings give verdicts: a status, a score and a justification."""

from collections.abc import Sequence

from envlint.engine.outcomes import Outcome
from envlint.engine.results import STATUS_OF, Finding, Verdict, worst
from envlint.errors import EnvlintError, Mistake
from envlint.language.scope import Facts, Scope
from envlint.policy.checks import Check, RuleOutcome
from envlint.policy.report_wording import report_settings
from envlint.policy.wording import Sentence, first_holding


def not_applicable(check: Check, facts: Facts) -> str | None:
    return _first(check, check.not_applicable, Scope(facts, check.names, {"outcomes": []}))


def verdict_without_checking(name: str, reason: str, findings: Sequence[Finding]) -> Verdict:
    """N/A; unless the check has a locked rule, which fails when it cannot be checked."""
    if own := [each for each in findings if each.check == name]:
        lowest, _ = report_settings()["score"]["bands"]["FAIL"]
        return Verdict(name, "FAIL", lowest, f"{own[0].summary}: {reason}")
    return Verdict(name, "N/A", None, reason)


def form_verdict(
    name: str, check: Check, outcomes: Sequence[Outcome], findings: Sequence[Finding], facts: Facts
) -> Verdict:
    """`outcomes` and `findings` are the check's own, and the findings are arranged."""
    scoring = report_settings()["score"]
    status = worst(["PASS", *(STATUS_OF[each.severity] for each in findings)])
    scope = Scope(facts, check.names, {"outcomes": _describe(outcomes, findings)})
    if status == "PASS" and (reason := _first(check, check.not_applicable, scope)):
        return Verdict(name, "N/A", None, reason)
    unverified = _first(check, check.unverified, scope)
    if check.unverified:
        scope.values["unverified"] = unverified
    # A rule costs points once, however many subjects it has: by its worst finding.
    causes = {f.rule: f.severity for f in reversed(findings) if f.explained_by is None}
    score = scoring["full"] - sum(scoring["cost"][severity] for severity in causes.values())
    lowest, highest = scoring["bands"][status]
    is_in_doubt = unverified or any(each.accepted for each in outcomes)
    score = min(max(score, lowest), highest, scoring["unverified" if is_in_doubt else "full"])
    parts = filter(None, (_first(check, part, scope) for part in check.justification))
    return Verdict(name, status, score, " ".join(parts))


def _describe(outcomes: Sequence[Outcome], findings: Sequence[Finding]) -> list[RuleOutcome]:
    by_id = {each.id: each for each in reversed(outcomes)}
    found = {each.rule: each for each in reversed(findings)}
    waived = {each.id: each.waived for each in reversed(outcomes) if each.waived}
    accepted = {each.id for each in outcomes if each.accepted}
    return [
        RuleOutcome(
            rule=id_,
            outcome=found[id_].severity if id_ in found else by_id[id_].state,
            waived=waived.get(id_),
            accepted=id_ in accepted,
            summary=found[id_].summary if id_ in found else by_id[id_].configured.rule.summary,
            explained_by=found[id_].explained_by if id_ in found else None,
            judge=by_id[id_].judge,
            reason=by_id[id_].reason,
        )
        for id_ in dict.fromkeys([*(f.rule for f in findings), *(each.id for each in outcomes)])
    ]


def _first(check: Check, sentences: Sequence[Sentence], scope: Scope) -> str | None:
    try:
        return first_holding(sentences, scope)
    except Mistake as mistake:
        raise EnvlintError(str(mistake), check.source.where) from None
