"""Findings give verdicts: one root cause counts once."""

from collections.abc import Sequence
from dataclasses import replace

from envlint.engine.outcomes import Outcome
from envlint.engine.results import STATUS_OF, Finding, Status, Verdict, worst
from envlint.errors import EnvlintError
from envlint.language.scope import Facts, Scope
from envlint.language.types import Mistake
from envlint.policy.checks import Check, RuleOutcome
from envlint.policy.rules import RANK
from envlint.policy.wording import Sentence
from envlint.safe_text import one_line

_FULL_SCORE = 10
_COST = {"note": 1, "warning": 3, "error": 7}
_BANDS: dict[Status, tuple[int, int]] = {"PASS": (8, 10), "WARN": (4, 7), "FAIL": (0, 3)}


def arrange(outcomes: Sequence[Outcome]) -> list[Finding]:
    """Each root cause followed by what it explains, the worst of them first."""
    found = {each.id: each.finding for each in outcomes if each.finding}
    explains = {each.id: each.explains for each in outcomes}
    cause: dict[str, str] = {}

    def root(id_: str) -> str:
        while id_ in cause:
            id_ = cause[id_]
        return id_

    worst_first = sorted(found, key=lambda id_: -RANK[found[id_].severity])
    for id_ in worst_first:
        for effect in explains[id_]:
            # A note is too slight to account for anything graver.
            too_slight = effect in found and found[id_].severity == "note" != found[effect].severity
            if effect in found and effect not in cause and root(id_) != effect and not too_slight:
                cause[effect] = id_
    return [
        replace(found[id_], explained_by=top) if id_ != top else found[id_]
        for top in dict.fromkeys(map(root, worst_first))
        for id_ in (top, *(each for each in worst_first if each != top and root(each) == top))
    ]


def not_applicable(check: Check, facts: Facts) -> str | None:
    return _first(check, check.not_applicable, Scope(facts, check.names, {"outcomes": []}))


def form_verdict(
    name: str, check: Check, outcomes: Sequence[Outcome], findings: Sequence[Finding], facts: Facts
) -> Verdict:
    """`outcomes` and `findings` are the check's own, and the findings are arranged."""
    status = worst(["PASS", *(STATUS_OF[each.severity] for each in findings)])
    cost = sum(_COST[each.severity] for each in findings if each.explained_by is None)
    lowest, highest = _BANDS[status]
    scope = Scope(facts, check.names, {"outcomes": _describe(outcomes, findings)})
    parts = filter(None, (_first(check, part, scope) for part in check.justification))
    return Verdict(name, status, min(max(_FULL_SCORE - cost, lowest), highest), " ".join(parts))


def _describe(outcomes: Sequence[Outcome], findings: Sequence[Finding]) -> list[RuleOutcome]:
    by_id = {each.id: each for each in outcomes}
    found = {each.rule: each for each in findings}
    return [
        RuleOutcome(
            rule=id_,
            outcome=found[id_].severity if id_ in found else by_id[id_].state,
            summary=found[id_].summary if id_ in found else by_id[id_].configured.rule.summary,
            explained_by=found[id_].explained_by if id_ in found else None,
            judge=by_id[id_].judge,
            reason=by_id[id_].reason,
        )
        for id_ in dict.fromkeys([*found, *by_id])
    ]


def _first(check: Check, sentences: Sequence[Sentence], scope: Scope) -> str | None:
    try:
        holding = next((each for each in sentences if scope.surely_holds(each.condition)), None)
        return one_line(scope.render(holding.message)) if holding else None
    except Mistake as mistake:
        raise EnvlintError(str(mistake), check.source.where) from None
