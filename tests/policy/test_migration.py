import pytest

from envlint.errors import EnvlintError
from envlint.policy.policy import load_policy
from envlint.policy.wording import wording_of

CASE = "if: 'true', severity: note, message: M"


def load(tmp_path, keys, in_case=""):
    file = tmp_path / "policy.yaml"
    rule = f"{{summary: S, cases: [{{{CASE}, {in_case}}}], {keys}}}"
    file.write_text(f"version: 1\ndefine:\n  own/a: {rule}\n")
    return load_policy(file).rules["own/a"]


@pytest.mark.parametrize(
    ("stored", "entries"),
    [
        ("May_Explain: latency/timeouts", "{rules: [latency/timeouts], same_rollouts: true}"),
        ("symptom: yes", "{symptom: true}"),
        ("explains_if: {}", ""),
        (
            "explains: own/a, may_explain: [own/a], explains_if: {own/a: errored}",
            "own/a, {rules: own/a, same_rollouts: true}, {rules: own/a, if: errored}",
        ),
    ],
)
def test_stored_keys_are_read_as_entries_of_explains(tmp_path, stored, entries):
    assert load(tmp_path, stored).source == load(tmp_path, f"explains: [{entries}]").source


@pytest.mark.parametrize(("in_case", "count"), [("may_explain: []", 0), ("may_explain: null", 1)])
def test_a_stored_key_in_a_case_replaces_the_rules(tmp_path, in_case, count):
    rule = load(tmp_path, "explains: [latency/timeouts]", in_case)
    assert len(wording_of(rule, rule.cases[0]).explains) == count


@pytest.mark.parametrize(
    ("keys", "in_case", "message"),
    [
        ("explains_if: [own/a]", "", "'explains_if' must be a mapping"),
        ("may_explain: [own/b]", "", "unknown rule 'own/b'"),
        ("explains: [{if: errored}]", "", "'rules'"),
        ("", "symptom: true", "only a whole rule"),
    ],
)
def test_a_mistake_is_named(tmp_path, keys, in_case, message):
    with pytest.raises(EnvlintError, match=message):
        load(tmp_path, keys, in_case)
