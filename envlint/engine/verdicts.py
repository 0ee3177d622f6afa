"""Which checks a run has, which of their findings explains which, and the verdicts that follow.

A rule says in which direction a cause can run. Whether it does is read from the rollouts that the
two findings share.
"""

from collections.abc import Mapping, Sequence

from envlint.engine.outcomes import Outcome
from envlint.engine.results import STATUS_OF, Finding, Verdict, worst
from envlint.errors import mistakes_at
from envlint.language.scope import Facts, Scope
from envlint.policy.catalogue import DEFAULT_CHECK, Check, CheckCondition, RuleOutcome, built_in
from envlint.policy.rules import RANK, Rule, reads_any
from envlint.policy.settings import Configured
from envlint.policy.wording import Sentence, first_holding, report_settings


def applicable_checks(
    checks: Mapping[str, Check], rules: Sequence[Configured], facts: Facts
) -> tuple[dict[str, Check], list[Configured]]:
    """A run's checks, with those that every run has first, and their rules."""
    names = dict.fromkeys(each.rule.check for each in rules)
    found, kept = {}, set()
    for name in sorted(names, key=lambda name: checks[name].when is not None):
        check, own = checks[name], [each.rule for each in rules if each.rule.check == name]
        if check.when and not _holds(check, check.when, facts):
            own = [each for each in own if _is_for_any_run(each, check.when)]
            check = built_in().checks[DEFAULT_CHECK]
        if own:
            found[name] = check
            kept |= {each.id for each in own}
    return found, [each for each in rules if each.rule.id in kept]


def _holds(check: Check, when: CheckCondition, facts: Facts) -> bool:
    with mistakes_at(check.source.where):
        return Scope(facts, when.names, {"outcomes": []}).surely_holds(when.condition)


def _is_for_any_run(rule: Rule, when: CheckCondition) -> bool:
    """A user's check may have had its name before a built-in one did, and must go on running."""
    if not when.own_facts or any(rule is each for each in built_in().rules):
        return False
    return not reads_any(rule, *when.own_facts)


def order_by_cause(outcomes: Sequence[Outcome]) -> list[Finding]:
    """Each root cause followed by what it explains, the worst of them first."""
    pairs = [(each, each.finding) for each in outcomes if each.finding]
    pairs.sort(key=lambda pair: -RANK[pair[1].severity])
    findings = [finding for _, finding in pairs]
    places = range(len(pairs))
    cause: dict[int, int] = {}

    def root(place: int) -> int:
        while place in cause:
            place = cause[place]
        return place

    for source in places:
        for effect in places:
            is_open = effect not in cause and root(source) != effect
            if is_open and explains(pairs[source][0], pairs[effect][0]):
                cause[effect] = source
    arranged = []
    for top in dict.fromkeys(map(root, places)):
        effects = [findings[each] for each in places if each != top and root(each) == top]
        arranged += [findings[top], *(_explained(each, findings[top]) for each in effects)]
    return arranged


def explains(cause: Outcome, effect: Outcome) -> bool:
    if not cause.finding or not effect.finding or cause.id == effect.id or cause.env != effect.env:
        return False
    if cause.finding.severity == "note" and effect.finding.severity != "note":
        return False  # A note is too slight to account for anything graver.
    edges = [each for each in cause.effects if each.rule == effect.id]
    if any(not each.needs_overlap for each in edges):
        return True
    return (bool(edges) or _may_be_its_symptom(cause, effect)) and _covers(cause, effect)


def _explained(effect: Finding, cause: Finding) -> Finding:
    """A symptom's own advice would treat the wrong thing."""
    fix = report_settings()["explained_fix"].replace("{rule}", cause.rule)
    return effect._replace(explained_by=cause.rule, fix=fix)


def _may_be_its_symptom(cause: Outcome, effect: Outcome) -> bool:
    rule, other = cause.configured.rule, effect.configured.rule
    # A finding about whole tasks covers their rollouts without saying anything of them.
    is_a_cause = not (rule.is_symptom or cause.is_about_tasks or cause.judge)
    return is_a_cause and rule.check == other.check and other.is_symptom


def _covers(cause: Outcome, effect: Outcome) -> bool:
    # By their place in the file, since a locked rule's rollouts may have been measured apart.
    covered = {each.index for each in cause.rollouts}
    shared = sum(each.index in covered for each in effect.rollouts)
    return shared > 0 and shared >= report_settings()["explained_frac"] * len(effect.rollouts)


def not_applicable(check: Check, facts: Facts) -> str | None:
    return _first(check, check.not_applicable, Scope(facts, check.names, {"outcomes": []}))


def why_unverified(check: Check, outcomes: Sequence[Outcome], facts: Facts) -> str | None:
    scope = Scope(facts, check.names, {"outcomes": _describe(outcomes, [])})
    return _first(check, check.unverified, scope)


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
            cited=len(by_id[id_].rollouts),
            judge=by_id[id_].judge,
            judged=by_id[id_].judged,
            verdict_only=by_id[id_].verdict_only,
            reason=by_id[id_].reason,
        )
        for id_ in dict.fromkeys([*(f.rule for f in findings), *(each.id for each in outcomes)])
    ]


def _first(check: Check, sentences: Sequence[Sentence], scope: Scope) -> str | None:
    with mistakes_at(check.source.where):
        return first_holding(sentences, scope)
