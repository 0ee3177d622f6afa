import pytest

from envlint.errors import EnvlintError
from envlint.policy.policy import load_policy


def condition_of(tmp_path, conditions):
    file = tmp_path / "policy.yaml"
    cases = "[{if: not a, severity: note, message: M}]"
    rule = f"{{summary: S, conditions: {{{conditions}}}, cases: {cases}}}"
    file.write_text(f"version: 1\ndefine:\n  own/a: {rule}\n")
    return load_policy(file).rules["own/a"].cases[0].condition.source


def test_a_name_stands_for_its_expression_in_brackets(tmp_path):
    written_out = condition_of(tmp_path, "b: errored or cut_off, a: b and scored")
    assert written_out == "not ((errored or cut_off) and scored)"


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ("a: not a", "unknown name 'a'"),
        ("scored: errored", "'scored' is taken"),
        ("len: errored", "'len' is taken"),
        ("c0: errored, " + ", ".join(f"c{n + 1}: c{n} or c{n}" for n in range(30)), "limit"),
    ],
)
def test_a_mistake_is_named(tmp_path, conditions, message):
    with pytest.raises(EnvlintError, match=message):
        condition_of(tmp_path, conditions)
