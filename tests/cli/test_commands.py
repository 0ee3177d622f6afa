import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import jsonschema
import pytest

import envlint
from tests.support import BROKEN_TOOL, DUMMY, ENVLINT, HEALTHY, TRUNCATED, cache, write


@pytest.mark.parametrize(
    ("path", "codes"),
    [(HEALTHY, [0, 0, 0]), (DUMMY, [0, 0, 0]), (BROKEN_TOOL, [0, 1, 0]), (TRUNCATED, [1, 1, 0])],
)
def test_fail_on(cli, path, codes):
    assert [
        cli("check", path, "--fail-on", level).code for level in ("fail", "WARN", "never")
    ] == codes


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["check"], "no runs found"),
        (["check", "."], ".: no runs found"),
        (["check", "gone.json"], "gone.json: no such file"),
        (["check", HEALTHY, "--check", "latncy"], "did you mean 'latency'"),
        (["check", HEALTHY, "--report", "json"], "NAME=FILE"),
        (["check", HEALTHY, "--report", "jsno=a"], "did you mean 'json'"),
        (["facts", HEALTHY.parents[1]], "this holds 6"),
        (["check", HEALTHY, "--format", "pdf"], "'pdf' is not one of"),
        (["explain", "slow-mean"], "did you mean 'latency/slow-mean'"),
        (
            ["facts", HEALTHY, "--query", "stat"],
            "--query: unknown field 'stat'; did you mean 'stats'",
        ),
        (["chekc"], "No such command"),
    ],
)
def test_bad_usage_is_exit_2(cli, arguments, error):
    result = cli(*arguments)
    assert (result.code, result.out) == (2, "")
    assert error in result.err


def test_a_bug_is_exit_3(cli, monkeypatch):
    monkeypatch.setattr("envlint.engine.documents.build_document", lambda *_: 1 / 0)
    result = cli("check", HEALTHY)
    assert (result.code, "this is a bug in envlint" in result.err) == (3, True)


def test_one_unreadable_file_does_not_stop_the_others(cli):
    result = cli(
        "check", "gone.json", HEALTHY, HEALTHY.parent, "--format", "json", "--fail-on", "never"
    )
    assert (result.code, result.json["status"], result.run["status"]) == (2, "FAIL", "PASS")
    assert result.json["errors"] == [
        {"path": "gone.json", "message": "gone.json: no such file or folder"}
    ]


def test_the_text_report(cli):
    write("run/results.jsonl", BROKEN_TOOL.read_bytes())
    assert cli("check", "--check", "rollout_quality").out.splitlines()[:11] == [
        "run/results.jsonl  160 rollouts of 20 tasks",
        (
            "  WARN  rollout_quality   7/10  System prompt: answer format stated "
            "(\\boxed{}). Main failure: Tools or the environment fail the model. The reward was "
            "not verified: only 40 of 160 scored rollouts gave an answer that can be compared with "
            "the gold. truncated_frac 0."
        ),
        "",
        "  teaches: Every group's rewards are equal, so the run teaches nothing.",
        "  success: correct at least 1 (inferred from the sub-rewards)",
        "",
        "  warning rollout_quality/tool-errors",
        (
            "    120 of 160 replies from tools or the environment (75%) were outages, in 120 "
            "rollouts; 0 of those were paid."
        ),
        (
            "    at run/results.jsonl:9 (task 1, rollout 0, reward 0, "
            "gold 26, 3.2 s; its tool reply)"
        ),
        "    │ calculator backend unavailable",
        (
            "    fix: Call the tool by hand as the model did, and repair its backend, "
            "credentials or dependencies."
        ),
    ]


def test_many_runs_end_with_an_overview_worst_first(cli):
    *_, table, totals = cli("check", HEALTHY, BROKEN_TOOL, TRUNCATED).out.split("\n\n")
    assert [line.split()[2] for line in table.splitlines()[1:]] == ["FAIL", "WARN", "PASS"]
    assert totals.endswith("3 runs: 1 FAIL, 1 WARN, 1 PASS\n")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("0", False)])
def test_colour_only_on_a_terminal_and_not_under_no_color(cli, no_color, coloured):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm", "COLUMNS": "80"}
    with subprocess.Popen([*ENVLINT, "check", TRUNCATED], stdout=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert (b"FAIL" in shown, b"\x1b[" in shown) == (True, coloured)
    assert "\x1b" not in cli("check", TRUNCATED).out


def test_standard_input_and_the_same_bytes_in_every_process():
    def run(seed):
        environment = os.environ | {"PYTHONHASHSEED": seed, "LC_ALL": "C", "PYTHONUTF8": "0"}
        command = [*ENVLINT, "check", "-", "--format", "json", "--report", "text=/dev/stdout"]
        return subprocess.run(
            command, input=BROKEN_TOOL.read_bytes(), capture_output=True, env=environment
        ).stdout

    assert b"calculator backend unavailable" in run("1") == run("2")


@pytest.mark.parametrize("flags", [[], ["--jobs", "2"]])
def test_the_default_path_imports_nothing_heavy(flags):
    code = "import sys; from envlint.cli.main import run; run(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, "check", TRUNCATED, *flags], capture_output=True, text=True
    )
    heavy = {
        "jsonschema",
        "openai",
        "jinja2",
        "re2",
        "fsspec",
        "socket",
        "subprocess",
        "multiprocessing",
        "envlint.engine.history",
    }
    assert heavy & set(done.stdout.splitlines()[-1].split()) == set()


def test_several_reports_at_once_and_never_over_an_input(cli):
    path = write("run.json", cache())
    result = cli("check", path, "--report", "json=out/a.json", "--report", "verdicts=b.jsonl")
    assert json.loads(Path("out/a.json").read_text())["status"] == "PASS"
    assert (result.code, len(Path("b.jsonl").read_text().splitlines())) == (0, 2)
    assert cli("check", path, "--report", "json=./run.json").code == 2
    assert json.loads(path.read_text()) == cache()


def test_outputs_fit_their_schemas(cli):
    write(
        ".envlint.yaml",
        "waivers: [{rule: latency/regression, reason: R, owner: O, expires: 2099-01-01}]",
    )
    report = cli("check", TRUNCATED, DUMMY, "gone", "--baseline", HEALTHY, "--format", "json").json
    jsonschema.validate(report, cli("schema", "report").json)
    jsonschema.validate(
        cli("facts", BROKEN_TOOL, "--baseline", HEALTHY).json, cli("schema", "facts").json
    )
    for name in ("policy", "rule", "check"):
        jsonschema.Draft7Validator.check_schema(cli("schema", name).json)
    assert report["runs"][0]["waived"]


def test_demo_ignores_the_folder_s_policy(cli):
    write(".envlint.yaml", "not: [valid")
    result = cli("demo")
    assert result.code == 0
    assert [line.split()[0] for line in result.out.splitlines() if " rollout_quality " in line] == [
        "PASS",
        "FAIL",
        "FAIL",
        "WARN",
        "WARN",
        "FAIL",
    ]
    assert "training/new-behaviour" in result.out


def test_rules_lists_effective_severities(cli):
    write(".envlint.yaml", "rules: {latency/heavy-tail: {severity: error, locked: true}}")
    (line,) = (each for each in cli("rules").out.splitlines() if "heavy-tail" in each)
    assert (line.split()[1], line.split()[-1]) == ("error", "[locked]")


def test_init_writes_a_policy_whose_examples_all_load_and_overwrites_nothing(cli):
    assert cli("init").code == cli("validate").code == 0
    text = Path(".envlint.yaml").read_text()
    assert (
        json.loads(Path(text.split("$schema=")[1].split()[0]).read_text())
        == cli("schema", "policy").json
    )
    assert cli("init").code == 2
    assert "rule_dirs: [./rules]" in cli("init", "--rule", "cost/long").out
    text = text.replace("# rule_dirs:", "rule_dirs:")
    assert (cli("init", "--rule", "cost/long").code, Path(".envlint.yaml").read_text()) == (2, text)
    uncommented = re.sub(r"(?m)^# (?=\w+:|  )", "", text)
    assert "\nwaivers:" in uncommented
    assert cli("validate", "--policy", write("all.yaml", uncommented)).code == 0


def test_a_scaffolded_rule_passes_its_tests_until_it_is_broken(cli):
    cli("init", "--rule", "cost/long")
    assert cli("test")[:2] == (0, "3 passed, 0 failed\n")
    rule = Path("rules/cost/long.yaml")
    rule.write_text(rule.read_text().replace("> warn_frac", ">= warn_frac"))
    result = cli("test")
    assert result.code == 1
    assert "cost/long: a tenth are long: expected pass, got warning" in result.out
    rule.write_text(rule.read_text().replace("{output_tokens: 3000", "{output_tokns: 3000"))
    assert "did you mean 'output_tokens'" in cli("test").err


def test_python_api(cli):
    report = envlint.lint(TRUNCATED)
    assert report.to_dict() == cli("check", TRUNCATED, "--format", "json").json
    assert [each.status for each in report.checks] == ["PASS", "FAIL"]
    policy = envlint.load_policy(
        write("p.yaml", "rules: {rollout_quality/truncation: {severity: note}}")
    )
    assert {each.rule: each.severity for each in envlint.lint(TRUNCATED, policy).findings}[
        "rollout_quality/truncation"
    ] == "note"
    with pytest.raises(envlint.EnvlintError, match="gone: no such file"):
        envlint.lint("gone")


def test_the_help_cuts_no_command_short(cli):
    assert "..." not in cli("--help").out.partition("Commands:")[2]


def test_using_a_policy_does_not_change_it():
    path = write("policy.yaml", "measure: {tolerance: 0.01}")
    used, unused = envlint.load_policy(path), envlint.load_policy(path)
    envlint.lint(HEALTHY, used)
    assert used == unused
