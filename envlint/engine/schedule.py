"""The order in which a run's rules are run. Later ones read what earlier ones have found."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

from msgspec import field

from envlint.engine.outcomes import Ask, Outcome
from envlint.engine.results import Accepted, Waived
from envlint.engine.rules import (
    outcomes_of,
    record_earlier_findings,
    unchecked,
    uncompared,
    with_stepless,
)
from envlint.engine.verdicts import why_unverified
from envlint.engine.waivers import apply_accepted, apply_waivers
from envlint.judge.protocol import Judge
from envlint.language.scope import Facts
from envlint.policy.catalogue import Check
from envlint.policy.policy import Policy
from envlint.policy.rules import reads_any
from envlint.policy.settings import Configured
from envlint.records import Record


class Views(Record):
    """One run, in each of the ways that some rule must see it."""

    path: str
    facts: Facts
    locked: Mapping[str, list[Facts]] = {}  # by rule, as the owners of its locks would measure it
    stepless: Mapping[str, list[Facts]] = {}  # by rule, `facts` and then those, without steps
    why_unrelated: str | None = None  # to its baseline


class Results(Record):
    outcomes: list[Outcome] = field(default_factory=list)
    waived: list[Waived] = field(default_factory=list)
    accepted: list[Accepted] = field(default_factory=list)
    spent: Counter[str] = field(default_factory=Counter)  # by the judge


def run_rules(
    rules: Sequence[Configured],
    views: Views,
    checks: Mapping[str, Check],
    inapplicable: Mapping[str, str | None],
    policy: Policy,
    judge: Judge | None,
) -> Results:
    """`inapplicable` says, by check, why it is N/A."""
    results, facts = Results(), views.facts
    run = partial(_outcomes, views, inapplicable, None)

    def settle(outcomes: list[Outcome]) -> list[Outcome]:
        outcomes, waived = apply_waivers(outcomes, run)
        env_id = facts.document["run"]["env_id"]
        outcomes, accepted = apply_accepted(outcomes, policy.accepted, views.path, env_id)
        results.waived.extend(waived)
        results.accepted.extend(accepted)
        return outcomes

    # 1. Those that need only the run. 2. The judge's, who is told of their findings.
    first = [each for each in rules if not each.rule.after]
    asked = [each for each in first if each.rule.ask]
    last = [each for each in first if not each.rule.ask and reads_any(each.rule, "unverified")]
    outcomes = [o for each in first if not each.rule.ask and each not in last for o in run(each)]
    if judge:
        from envlint.engine.judging import convene

        wanted = [each for each in asked if not inapplicable[each.rule.check]]
        ask = convene(judge, wanted, facts, outcomes, results.spent)
        run = partial(_outcomes, views, inapplicable, ask)
    outcomes += chain.from_iterable(map(run, asked))

    # 3. Those that ask whether the reward was verified.
    for name in {each.rule.check for each in last}:
        own = [each for each in outcomes if each.configured.rule.check == name]
        for each in (facts, *chain(*views.locked.values(), *views.stepless.values())):
            each.document["unverified"][name] = why_unverified(checks[name], own, each)
    outcomes += chain.from_iterable(map(run, last))
    results.outcomes.extend(settle(outcomes))

    # 4. Those that read other rules' findings, even of a check that was not asked for.
    chosen = {each.rule.id for each in rules}
    for rule in (each for each in rules if each.rule.after):
        missing = set(rule.rule.after) - chosen
        unasked = (
            r._replace(lock=None) for r in policy.configured(views.path) if r.rule.id in missing
        )
        extra = settle([o for each in unasked for o in outcomes_of(each, facts, (), None)])
        earlier = [each for each in results.outcomes + extra if each.id in rule.rule.after]
        record_earlier_findings(facts, earlier)
        results.outcomes.extend(settle(run(rule)))
    return results


def _outcomes(
    views: Views, inapplicable: Mapping[str, str | None], ask: Ask | None, rule: Configured
) -> list[Outcome]:
    if reason := inapplicable[rule.rule.check]:
        return [unchecked(rule, reason)]
    outcomes = outcomes_of(rule, views.facts, views.locked.get(rule.rule.id, ()), ask)
    if rule.lock and rule.rule.id in views.stepless:
        own, *others = views.stepless[rule.rule.id]
        stepless = outcomes_of(rule, own, others, None)
        outcomes = with_stepless(outcomes, stepless, own.document, views.facts.document)
    if views.why_unrelated:
        return [uncompared(each, views.why_unrelated) for each in outcomes]
    return outcomes
