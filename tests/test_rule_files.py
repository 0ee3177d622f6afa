"""The built-in YAML, which a start does not validate: its schema, its own tests, its docs."""

import re

import pytest

from envlint.engine.rule_tests import cases_of, failure_of
from envlint.language.strict_yaml import read_yaml
from envlint.language.validation import validated
from envlint.policy.policy import load_policy
from envlint.policy.wording import verify, wording_of
from tests.support import ROOT

RULES = load_policy("envlint:organisation").rules.values()
FILES = sorted([*ROOT.glob("rules/**/*.yaml"), *ROOT.glob("policies/*.yaml")])


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_file_fits_its_schema_as_written(path):
    schema = (
        "policy" if path.parent.name == "policies" else "check" if path.stem == "_check" else "rule"
    )
    assert validated(read_yaml(path, path.name), schema, path.name) == read_yaml(path, path.name)


@pytest.mark.parametrize(
    "case",
    [case for rule in RULES for case in cases_of(rule)],
    ids=lambda case: f"{case.rule.id}: {case.name}",
)
def test_rule(case):
    assert failure_of(case) is None


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_rule_has_help_a_fix_and_a_test_of_each_outcome(rule):
    expected = {case.source["expect"] for case in cases_of(rule)}
    verify(rule, {each.id: each for each in RULES})
    assert rule.source["help"]
    assert all(wording_of(rule, case).fix for case in rule.cases)
    assert expected >= {"pass", *(case.severity for case in rule.cases)}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_rule_uses_every_name_and_never_reads_text(rule):
    logic = repr({key: value for key, value in rule.source.items() if key not in ("tests", "help")})
    assert [n for n in rule.names if len(re.findall(rf"\b{n}\b", logic)) < 2] == []
    assert not any("rollouts.text" in rule.names.query(name).facts for name in rule.names.lets)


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
