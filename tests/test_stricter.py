"""A stricter value of a param never gives a milder finding, in any rule.

The runs are those of the rule's own tests, and seeded mixtures of them. Each param climbs a ladder
of values while the others stand at their defaults, or at random rungs of their own ladders.
"""

import random

import pytest

from envlint.engine import outcomes
from envlint.engine.outcomes import Outcome, evaluate
from envlint.engine.rule_tests import RuleTest, run_test
from envlint.language.scope import Scope
from envlint.language.yaml_files import Map
from envlint.policy.rules import RANK, Value
from envlint.policy.settings import fold
from tests.rule_runs import BY_ID, declared, ran

RULES = [rule for rule in BY_ID.values() if any(param.stricter for param in rule.params.values())]
MIXTURES = 6


def ladder(name, param):
    """From loose to strict."""
    usual = param.default.value
    if name.startswith("confidence"):
        values = {0.5, 0.8, usual, 0.999}
    elif isinstance(usual, float) and usual < 1:
        values = {0, usual / 4, usual / 1.5, usual, (usual + 1) / 2, 1}
    else:
        values = {0, 1, usual / 2, usual, usual * 1.5, usual * 8}
    return sorted(values, reverse=param.stricter == "lower")


def mixture(first, second):
    """A test whose run has the rollouts of two."""
    source = Map(first.where)
    source.update(first.source)
    rollouts = first.source["given"]["rollouts"] + second.source["given"]["rollouts"]
    source["given"] = {**first.source["given"], "rollouts": rollouts}
    source["name"] = f"{first.name} + {second.name}"
    return RuleTest(first.rule, source)


def severity_alone(configured, scope, case, subject=None):
    return Outcome(configured, case.severity)


def scopes_that_remember():
    """Most queries name no param, and so need not run again for each rung."""
    latest = {}

    def scope_of(facts, names, params):
        earlier = latest.get(facts)
        latest[facts] = earlier.with_params(params) if earlier else Scope(facts, names, params)
        return latest[facts]

    return scope_of


def rank(configured, facts, values):
    params = {name: Value(value, configured.rule.where) for name, value in values.items()}
    return max(RANK.get(each.state, 0) for each in evaluate(configured.with_params(params), facts))


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_stricter_param_is_never_milder(rule, monkeypatch):
    chance, configured = random.Random(rule.id), fold(rule)
    ladders = {name: ladder(name, each) for name, each in rule.params.items() if each.stricter}
    tests = declared(rule.id)
    runs = [(test, ran(rule.id, place).facts) for place, test in enumerate(tests)]
    monkeypatch.setattr(outcomes, "_found", severity_alone)
    plain = [each for each in tests if "rollouts" in each.source.get("given", ())]
    mixtures = [mixture(*chance.choices(plain, k=2)) for _ in range(MIXTURES if plain else 0)]
    runs += [(test, run_test(test)[0]) for test in mixtures]
    monkeypatch.setattr(outcomes, "Scope", scopes_that_remember())
    milder = []
    for test, facts in runs:
        for name, values in ladders.items():
            others = {k: chance.choice(v) for k, v in ladders.items() if chance.random() < 0.2}
            ranks = [rank(configured, facts, others | {name: value}) for value in values]
            if ranks != sorted(ranks):
                milder.append(f"{test.name}: {name} {values} gives {ranks}, beside {others}")
    assert milder == []
