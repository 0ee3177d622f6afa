"""A rule that extends a base."""

import pytest

from tests.support import HEALTHY, write

BASE = """\
summary: Too many
params: {most: {default: 1000}, spare: {default: 1}}
let: {size: length(counted)}
cases: [{if: size > most, severity: warning, message: "{size} is over {most}."}]
fix: Use fewer.
"""
RULE = """\
summary: Too many tasks
extends: _many
params: {most: {default: 5}}
let: {counted: samples}
"""


@pytest.fixture
def check(cli):
    def run(rule=RULE, base=BASE):
        write(".envlint.yaml", "rule_dirs: [rules]")
        write("rules/size/_many.yaml", base)
        write("rules/size/tasks.yaml", rule)
        return cli("check", HEALTHY, "--check", "size", "--format", "json")

    return run


def test_it_takes_what_it_does_not_set(check):
    found = check().json["runs"][0]["findings"]
    assert [(each["rule"], each["message"], each["fix"]) for each in found] == [
        ("size/tasks", "20 is over 5.", "Use fewer.")
    ]


def test_its_own_cases_come_first(check):
    own = "cases: [{if: size > spare, severity: note, message: Mine.}]"
    assert check(RULE + own).json["runs"][0]["findings"][0]["message"] == "Mine."


@pytest.mark.parametrize(
    ("rule", "base", "error"),
    [
        (RULE.replace("_many", "_any"), BASE, "tasks.yaml:2: unknown base '_any'; did you mean"),
        (RULE.replace("samples", "sample"), BASE, "tasks.yaml:4: "),
        (RULE, BASE.replace("length", "lenght"), "_many.yaml:3: "),
        (RULE, BASE + "extends: _many", "_many.yaml:6: "),
    ],
)
def test_a_mistake_is_given_with_the_file_that_holds_it(check, rule, base, error):
    result = check(rule, base)
    assert (result.code, error in result.err) == (2, True), result.err
