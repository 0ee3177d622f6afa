"""Ways round a lock that need no edit to the policy, and what a team sees of a lock."""

import json
import shutil
from pathlib import Path

import pytest

from envlint.policy import git as git_sources
from tests.support import DUMMY, HEALTHY, cache, cut, results, write
from tests.tools import commit_all, git

RULE = "rollout_quality/truncation"
RUN = "environments/sums/rollouts.json"


@pytest.fixture
def lock(monkeypatch):
    def enforce(rule=RULE, settings="", more=""):
        write("org.yaml", f"rules: {{{rule}: {{locked: true, {settings}}}}}\n{more}")
        monkeypatch.setenv("ENVLINT_ENFORCE", str(Path("org.yaml").absolute()))

    return enforce


def test_without_git_a_named_policy_does_not_move_the_enforced_globs(cli, lock):
    lock(more="files: ['environments/*/**']")
    write(RUN, cache(cut(4)))
    write(f"sub/{RUN}", cache())
    write("sub/.envlint.yaml", "version: 1")
    assert cli("check", "--policy", "sub/.envlint.yaml").code != 0
    write("sub/.envlint.yaml", "files: ['**', '../environments']")
    assert cli("check", "--policy", "sub/.envlint.yaml").code == 1


def only_some(field, count, value):
    return lambda task, place: {field: value if 8 * task + place < count else None}


@pytest.mark.parametrize(
    ("rule", "field", "value"),
    [
        (RULE, "truncated", False),
        ("latency/slow-mean", "latency_s", 1.0),
        ("rollout_quality/empty-paid", "reward", 1.0),
        ("rollout_quality/timed-out", "stop_reason", "done"),
    ],
)
def test_a_field_that_few_rollouts_have_checks_nothing(cli, lock, rule, field, value):
    def unchecked(count):
        write(RUN, cache(only_some(field, count, value)))
        result = cli("check", "--format", "json")
        return [each["reason"] for each in result.run["not_checked"] if each["rule"] == rule]

    assert unchecked(1) == [f"only 1 of 160 rollouts record {field}"]
    assert (len(unchecked(79)), len(unchecked(80))) == (1, 0)
    lock(rule)
    assert (len(unchecked(152)), len(unchecked(151))) == (0, 1)
    assert cli("check", "--fail-on", "never").code == 1


def test_a_metric_that_few_rollouts_have_checks_nothing(cli):
    write(
        ".envlint.yaml",
        "define: {own/toxic: {summary: S, let: {bad: 'rollouts[?metrics.toxic > `0`]'},"
        " cases: [{if: bad, severity: error, message: M}]}}",
    )
    write("results.jsonl", results(lambda task, _: {"metrics": {"toxic": 0} if task == 0 else {}}))
    assert "only 4 of 80 rollouts record metrics.toxic" in cli("check").out


def test_an_error_key_on_one_row_checks_nothing(cli, lock):
    lock("rollout_quality/errors")
    write("results.jsonl", results(lambda *at: {"error": None} if at == (0, 0) else {}))
    assert cli("check").code == 1
    write("results.jsonl", results(lambda *at: {"error": "Boom"} if at == (0, 0) else {}))
    assert cli("check").code == 0


def test_a_finding_stands_on_the_rollouts_that_have_the_field(cli, lock):
    write(RUN, cache(only_some("truncated", 20, True)))
    assert cli("check", "--format", "json").run["findings"][0]["rule"] == RULE
    lock()
    found = cli("check", "--format", "json").run["findings"]
    assert [each["severity"] for each in found if each["rule"] == RULE] == ["error", "warning"]


def test_rollouts_that_ended_in_an_error_need_not_have_it(cli, lock):
    lock()
    write(RUN, cache(lambda _, place: {"error": "Boom", "truncated": None} if place < 1 else {}))
    assert RULE in cli("check", "--format", "json").run["passed"]


def test_a_team_s_measure_does_not_fill_the_gap(cli, lock):
    lock("rollout_quality/correct-unpaid")
    write(".envlint.yaml", "measure: {gold: info.g}")
    sparse = [
        row | {"answer": row["answer"] * (place < 4), "info": {"g": row["answer"]}}
        for place, row in enumerate(results())
    ]
    write("results.jsonl", sparse)
    result = cli("check")
    assert (result.code, "only 4 of 80 rollouts record a gold" in result.out) == (1, True)


@pytest.mark.parametrize("rule", [RULE, "rollout_quality/tool-errors"])
def test_unreadable_rows_fail_a_lock(cli, lock, rule):
    rows = [json.dumps(row | {"is_truncated": False}) for row in results()]
    write(
        "results.jsonl", "\n".join(row[:-1] if n % 40 == 9 else row for n, row in enumerate(rows))
    )
    write(".envlint.yaml", "rules: {rollout_quality/incomplete-run: {severity: ignore}}")
    assert cli("check").code == 0
    lock(rule)
    result = cli("check")
    assert (result.code, "2 rows could not be read, from line 10" in result.out) == (1, True)


@pytest.mark.parametrize("folder", [".", "environments", "environments/sums"])
def test_a_pyvenv_cfg_hides_no_run(cli, lock, folder):
    lock()
    write("environments/sums/lib/rollouts.json", cache(cut(4)))
    write("fine/rollouts.json", cache())
    write(f"{folder}/pyvenv.cfg", "")
    assert cli("check").code == 1


@pytest.mark.parametrize("is_offline", [False, True])
def test_nothing_in_the_cache_passes_for_a_pinned_policy(cli, monkeypatch, is_offline):
    def packed(text):
        write("org/org.yaml", text)
        commit_all("org")
        pinned = f"git+{Path('org').absolute().as_uri()}@{git('org', 'rev-parse', 'HEAD')}:org.yaml"
        before = set(Path("cache").rglob("*.pack"))
        assert cli("validate", "--enforce", pinned).code == 0
        (pack,) = set(Path("cache").rglob("*.pack")) - before
        return pinned, pack

    monkeypatch.setenv("ENVLINT_CACHE_DIR", "cache")
    write(RUN, cache(cut(4)))
    lax = f"rules: {{{RULE}: {{severity: ignore}}}}"
    (pinned, real), (_, forged) = packed(f"rules: {{{RULE}: {{locked: true}}}}"), packed(lax)
    shutil.copy(forged, real)
    write(real.with_suffix("") / "org.yaml", lax)
    if is_offline:
        shutil.rmtree("org")
    git_sources._scratch.cache_clear()  # as in a new process
    assert cli("check", RUN, "--enforce", pinned).code == (2 if is_offline else 1)


def test_a_cache_that_cannot_be_written_is_named_and_stops_nothing(cli, monkeypatch):
    write("org/org.yaml", "version: 1")
    commit_all("org")
    monkeypatch.setenv("ENVLINT_CACHE_DIR", str(write("a-file", "")))
    result = cli("check", HEALTHY, "--enforce", "git+org@main:org.yaml")
    assert (result.code, "a-file/policies" in result.err) == (0, True)


@pytest.mark.parametrize("extends", ["[envlint:strict]", "[org.yaml, envlint:strict]"])
def test_a_team_can_extend_strict_under_a_tighter_lock(cli, lock, extends):
    lock(settings="params: {warn_frac: 0.02}")
    write(".envlint.yaml", f"extends: {extends}")
    shown = cli("explain", RULE).out
    assert "warn_frac = 0.02" in shown
    assert "confidence = 0.5 (set at envlint:strict" in shown


def test_a_preset_that_loosens_a_lock_is_refused(cli, lock):
    lock("latency/slow-mean")
    write(".envlint.yaml", "extends: [envlint:agentic]")
    assert "cannot loosen" in cli("validate").err


@pytest.mark.parametrize("untimed", [cache(only_some("latency_s", 0, 1)), DUMMY.read_bytes()])
def test_a_run_that_fails_a_lock_shows_as_failed_in_the_table(cli, lock, untimed):
    lock("latency/slow-mean")
    write(RUN, untimed)
    write("fine/rollouts.json", cache())
    first, second = (line for line in cli("check").out.splitlines() if line.endswith(".json"))
    assert (first.split()[0], first.split()[-1], second.split()[0]) == ("FAIL", RUN, "PASS")


def test_a_locked_rule_s_advice_is_what_the_lock_allows(cli, lock):
    def advice():
        return cli("check", "--format", "json").run["findings"][0]["fix"]

    write(RUN, cache(lambda *_: {"latency_s": 30}))
    assert advice().endswith("extend envlint:agentic or raise the limit.")
    lock("latency/slow-mean")
    assert advice().startswith("Shorten the largest part. If this is intended, ask the owner")


def test_so_is_its_advice_on_what_was_not_checked(cli, lock):
    write("results.jsonl", results(lambda *_: {"answer": ""}))
    lock(rule := "rollout_quality/correct-unpaid")
    unchecked = cli("check", "--format", "json").run["not_checked"]
    assert ["--map" in each["advice"] for each in unchecked if each["rule"] == rule] == [False]
