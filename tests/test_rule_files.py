"""The built-in YAML, which a start does not validate: its schema, its own tests, its docs."""

import re
from functools import cache
from typing import NamedTuple
from unittest import mock

import pytest
import yaml

from envlint.engine import rule_tests
from envlint.engine.outcomes import Outcome, evaluate
from envlint.engine.rule_tests import cases_of, failure_of
from envlint.engine.verdicts import explains
from envlint.language import yaml_parser
from envlint.language.scope import Scope
from envlint.language.yaml_files import Map, read_yaml, validated
from envlint.policy.policy import load_policy
from envlint.policy.rules import SAMPLE_SIZE, Case, logic_of
from envlint.policy.settings import fold
from envlint.policy.wording import compile_wording, first_holding, wording_of
from tests.rule_runs import BY_ID, declared, ran
from tests.support import ROOT

RULES = BY_ID.values()
FILES = sorted([*ROOT.glob("rules/**/*.yaml"), *ROOT.glob("policies/*.yaml")])

every_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)


class Reached(NamedTuple):
    """A rule's test, and the case that gave the finding which it makes its claims about."""

    test: Map
    case: Case
    scope: Scope
    outcome: Outcome
    others: list[Outcome]  # every rule's findings in that run, if the test has `explains`


@cache
def reached_by_tests(id_):
    reached = []
    for place, test in enumerate(declared(id_)):
        facts, (outcome, *_), found = ran(id_, place)
        if found:
            scope, case = found
            rules = RULES if "explains" in test.source else ()
            others = [each for rule in rules for each in evaluate(fold(rule), facts)]
            reached.append(Reached(test.source, case, scope, outcome, others))
    return reached


def reaching(rule, case):
    return [each for each in reached_by_tests(rule.id) if each.case is case]


def explained_by(cause, others):
    return {each.id for each in others if explains(cause, each)}


def as_no_symptom(outcome):
    rule = outcome.configured.rule
    rule = rule._replace(source={**rule.source, "explains": []})
    return outcome._replace(configured=outcome.configured._replace(rule=rule))


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_file_fits_its_schema_as_written(path):
    usual = "policy" if path.parent.name == "policies" else "rule"
    schema = {"_check": "check", "_shared": "shared"}.get(path.stem, usual)
    assert validated(read_yaml(path, path.name), schema, path.name) == read_yaml(path, path.name)


@pytest.mark.parametrize(
    ("case", "place"),
    [
        pytest.param(case, place, id=f"{id_}: {case.name}")
        for id_ in BY_ID
        for place, case in enumerate(declared(id_))
    ],
)
def test_rule(case, place, monkeypatch):
    monkeypatch.setattr(rule_tests, "run_test", lambda _: ran(case.rule.id, place)[:2])
    assert failure_of(case, BY_ID) is None


@every_rule
def test_rule_has_help_a_fix_and_a_test_of_each_outcome(rule):
    expected = {case.source["expect"] for case in cases_of(rule)}
    compile_wording(rule, BY_ID)
    assert rule.source["help"]
    assert all(wording_of(rule, case).fixes[-1].message for case in rule.cases)
    assert expected >= {"pass", *(case.severity for case in rule.cases)}


@every_rule
def test_rule_has_a_sentence_for_each_case_and_two_short_examples(rule):
    assert [str(case.source.where) for case in rule.cases if "means" not in case.source] == []
    bad, good = (rule.source["examples"][kind].splitlines() for kind in ("bad", "good"))
    assert bad != good
    assert max(len(bad), len(good)) <= 5


@every_rule
def test_the_sentences_name_the_params_that_the_conditions_read(rule):
    """A sentence may lean on the help or on an earlier case, and names nothing else as a param."""
    named = set(re.findall(r"`(\w+)`", rule.source["help"]))
    for case in rule.cases:
        own = set(re.findall(r"`(\w+)`", case.source["means"]))
        named |= own
        assert own - {"timing"} <= rule.params.keys()
        assert rule.params.keys() & re.findall(r"\w+", case.condition.source) <= named


@every_rule
def test_every_case_is_reached(rule):
    assert [str(case.source.where) for case in rule.cases if not reaching(rule, case)] == []


@every_rule
def test_every_case_has_its_evidence_and_contrast_asserted(rule):
    """In a run where it would not do to select nothing, everything or the other side."""

    def tells_apart(reached):
        faulty, sound = set(reached.outcome.rollouts), set(reached.outcome.contrast)
        everything = set(reached.scope.facts.document["rollouts"])
        # A case that holds only where nothing is paid has no paid rollout to show.
        can_contrast = "not paid_rollouts" not in reached.case.condition.source
        has_contrast = can_contrast and wording_of(rule, reached.case).contrast is not None
        return (
            "evidence" in reached.test
            and faulty not in (set(), everything, sound)
            and (not has_contrast or ("contrast" in reached.test and sound))
        )

    assert [
        str(case.source.where)
        for case in rule.cases
        if wording_of(rule, case).evidence and not any(map(tells_apart, reaching(rule, case)))
    ] == []


@every_rule
def test_every_edge_is_needed_by_a_test(rule):
    """An edge that only repeats what `symptom: true` gives cannot be, and should be deleted."""

    def name_of(edge, case):
        has_own = case and "explains" in case.source
        return f"{edge.rule} at {case.source.where if has_own else edge.where}"

    cases = (None, *rule.cases)
    edges = {name_of(edge, case) for case in cases for edge in wording_of(rule, case).explains}
    for _, case, _, outcome, others in reached_by_tests(rule.id):
        for edge in outcome.effects:
            without = outcome._replace(effects=[e for e in outcome.effects if e is not edge])
            if explained_by(without, others) != explained_by(outcome, others):
                edges.discard(name_of(edge, case))
    assert sorted(edges) == []


@pytest.mark.parametrize("id_", [rule.id for rule in RULES if rule.is_symptom])
def test_every_symptom_is_needed_by_a_test(id_):
    assert any(
        explains(reached.outcome, other) and not explains(reached.outcome, as_no_symptom(other))
        for cause in BY_ID
        for reached in reached_by_tests(cause)
        for other in reached.others
        if other.id == id_
    )


@every_rule
def test_every_conditional_fix_is_advised_in_a_test(rule):
    """In words that the fix which would take its place does not have."""
    owners = (rule.source, *(case.source for case in rule.cases))
    branches = {(str(o.where), branch["if"]) for o in owners for branch in o.get("fix_if", ())}
    for test, case, scope, *_ in reached_by_tests(rule.id):
        *conditional, usual = wording_of(rule, case).fixes
        owner = case.source if "fix_if" in case.source else rule.source
        for branch in conditional:
            rest = [each for each in conditional if each is not branch]
            if test.get("advises", "") not in first_holding([*rest, usual], scope):
                branches.discard((str(owner.where), branch.condition.source))
    assert sorted(branches) == []


@every_rule
def test_rule_uses_every_name(rule):
    logic = repr(logic_of(rule))
    names = {*rule.params, *rule.names.lets, *rule.names.conditions} - {SAMPLE_SIZE}
    assert [name for name in names if len(re.findall(rf"\b{name}\b", logic)) < 2] == []


@every_rule
def test_rule_never_reads_text(rule):
    """It may read `code` and `calls`, of the rollouts that it has narrowed down."""
    wordings = [wording_of(rule, case) for case in (None, *rule.cases)]
    queries = [
        rule.for_each,
        *(query for each in wordings for query in (each.evidence, each.contrast)),
        *(rule.names.query(name) for name in rule.names if rule.names.owner(name) is not None),
    ]
    assert [each.source for each in queries if each and "rollouts.text" in each.reads] == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("policies/*.yaml")), ids=lambda path: path.stem)
def test_preset_loads(path):
    assert load_policy(f"envlint:{path.stem}").layers[-1].source.name == f"envlint:{path.stem}"


def test_strict_only_tightens(tmp_path):
    locks = "".join(f"  {rule}: {{locked: true}}\n" for rule in load_policy().rules)
    (tmp_path / "locks.yaml").write_text(f"rules:\n{locks}")
    assert all(
        each.lock for each in load_policy("envlint:strict", enforce="locks.yaml").configured()
    )


def test_no_rule_id_is_in_the_engine():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("envlint/**/*.py"))
    assert [rule.id for rule in RULES if rule.id in source] == []


def test_the_bundled_yaml_reads_alike_without_libyaml():
    for path in (*FILES, *ROOT.glob("policies/defaults/*.yaml"), *ROOT.glob("formats/*.yaml")):
        with mock.patch.object(yaml_parser, "_LOADER", yaml.SafeLoader):
            in_python = read_yaml(path, path.name)
        assert in_python == read_yaml(path, path.name)


@every_rule
def test_advice_to_change_the_policy_is_a_policy_fix(rule):
    """Only there does a lock withhold it."""
    keys = ("message", "details", "fix", "fix_if")
    said = [
        owner.get(key) for owner in (rule.source, *(c.source for c in rule.cases)) for key in keys
    ]
    assert not re.search(r"`measure|\bwaive|envlint:\w|\bdeclare\b|the policy's", str(said))
