"""A team's first rule of its own."""

from pathlib import Path

import pytest

from envlint.safe_text import plural
from tests.support import TRUNCATED, results, write


@pytest.mark.parametrize(
    "policy",
    [None, "template", "version: 1", "version: 1\r\n# Ours.\r\n", "\ufeffrule_dirs: [lint]\n"],
)
def test_the_rule_that_init_writes_is_the_one_that_is_tested(cli, policy):
    Path("lint").mkdir()
    if policy == "template":
        cli("init")
    elif policy:
        write(".envlint.yaml", policy)
    assert cli("init", "--rule", "cost/long").code == 0
    assert cli("test") == (0, "3 passed, 0 failed\n", "")
    if policy not in (None, "template"):
        assert Path(".envlint.yaml").read_bytes().startswith(policy.encode())


def test_explain_shows_what_a_case_means_and_the_examples(cli):
    cli("init", "--rule", "cost/long")
    shown = cli("explain", "cost/long").out
    assert (
        "Cases\n  warning: More than `warn_frac` of the replies are over `max_tokens` tokens.\n"
        "    if share(long) > warn_frac\n"
    ) in shown
    assert "\nBad\n  Explain every step in as much detail as you can.\n\nGood\n  Explain" in shown


OWN_RULE = (
    "define: {own/cut: {summary: S, %s cases: [{if: cut_off, %s severity: note, message: M}]}}"
)


def test_explain_falls_back_to_the_condition(cli):
    write(".envlint.yaml", OWN_RULE % ("", ""))
    shown = cli("explain", "own/cut").out
    assert "Cases\n  note if cut_off\n" in shown
    assert "Bad" not in shown


def test_documenting_a_rule_changes_no_finding_and_no_digest(cli):
    write(".envlint.yaml", OWN_RULE % ("", ""))
    plain = cli("check", TRUNCATED, "--format", "json")
    write(".envlint.yaml", OWN_RULE % ("examples: {bad: '{x}', good: G},", "means: Some errored.,"))
    assert "own/cut" in plain.out
    assert cli("check", TRUNCATED, "--format", "json") == plain
    assert "errored =" not in cli("explain", "own/cut").out


def test_an_example_needs_both_sides(cli):
    write(".envlint.yaml", OWN_RULE % ("examples: {bad: B},", ""))
    result = cli("validate")
    assert (result.code, "'good'" in result.err + result.out) == (2, True)


def test_a_policy_that_cannot_take_the_line_is_left_as_it_was(cli):
    write(".envlint.yaml", "{version: 1}")
    result = cli("init", "--rule", "cost/long")
    assert (result.code, Path(".envlint.yaml").read_text()) == (2, "{version: 1}")
    assert "cost/long will not run until this file has `rule_dirs: [./rules]`" in result.err


def test_the_template_does_not_replace_a_built_in_rule(cli):
    assert (cli("init", "--rule", "latency/slow-mean").code, list(Path().iterdir())) == (2, [])


@pytest.mark.parametrize(
    "query",
    [
        "rollouts[?metrics.corect < `1`]",
        "rollouts[?(metrics.corect || `1`) < `1`]",
        "rewards[?name == 'corect']",
    ],
)
def test_a_metric_that_no_run_has_is_a_warning(cli, query):
    write(
        ".envlint.yaml",
        f'define: {{own/wrong: {{summary: S, let: {{bad: "{query}"}},'
        " cases: [{if: bad, severity: note, message: M}]}}",
    )
    for name in "ab":
        write(f"{name}/results.jsonl", results(lambda *_: {"metrics": {"correct": 1}}))
    warning = "Warning: own/wrong (.envlint.yaml:1) reads what no run has: unknown metric 'corect'"
    assert f"{warning}; did you mean 'correct'?" in cli("check").out
    assert "::warning file=.envlint.yaml,line=1" in cli("check", "--format", "github").out
    write("c/results.jsonl", results(lambda *_: {"metrics": {"corect": 1}}))
    assert "Warning" not in cli("check").out


@pytest.mark.parametrize(
    ("one", "many"),
    [("reply", "replies"), ("key", "keys"), ("match", "matches"), ("tool call", "tool calls")],
)
def test_plurals(one, many):
    assert (plural(1, one), plural(2, one)) == (f"1 {one}", f"2 {many}")


def test_a_check_says_so_if_none_of_its_rules_could_be_checked(cli):
    cli("init", "--rule", "cost/long")
    table = write("t.csv", "prompt,completion,reward\nQ,A,1\nQ,B,0\n")
    (verdict,) = cli("check", table, "--check", "cost", "--format", "json").run["checks"]
    assert (verdict["status"], verdict["justification"]) == ("N/A", "no rule could be checked")
