"""What was released still holds: the interface may only gain, and what users stored still opens.

The files in released/ stand for what users have on disk. If a test here fails, change envlint and
not those files. Nothing here depends on what a built-in rule finds, or on how it is worded.
"""

import json
import shutil
from pathlib import Path

import click
import jsonschema
import pytest

import envlint
from tests.released import interface
from tests.support import write

RELEASED = interface.HERE
(CACHE,) = interface.STORED_RUN.glob("*/*.json")
POLICY = ["--policy", "policy.yaml"]


@pytest.fixture
def project():
    """A user's policies and rules, in the working folder."""
    shutil.copytree(RELEASED / "project", ".", dirs_exist_ok=True)


@pytest.fixture
def cache_folder(tmp_path_factory, monkeypatch):
    folder = shutil.copytree(RELEASED / "cache", tmp_path_factory.mktemp("stored") / "cache")
    monkeypatch.setenv("ENVLINT_CACHE_DIR", str(folder))


@pytest.mark.parametrize("area", interface.AREAS)
def test_the_interface_has_lost_nothing(area):
    released = (RELEASED / "interface" / f"{area}.txt").read_text(encoding="utf-8").splitlines()
    current = set(interface.AREAS[area]())
    assert released
    assert [line for line in released if line not in current] == []


def test_what_is_printed_follows_its_schema(cli, project):
    write("runs/waived/rollouts.json", CACHE.read_bytes())
    report = cli("check", *POLICY, "--baseline", CACHE, "--format", "json").json
    facts = cli("facts", CACHE, "--baseline", CACHE).json
    for name, document in {"report": report, "facts": facts}.items():
        validator = jsonschema.Draft7Validator(cli("schema", name).json)
        assert [error.message for error in validator.iter_errors(document)] == []
    assert report["schema_version"] == 1


@pytest.mark.parametrize("name", ["policy", "rule", "check"])
def test_the_schemas_for_editors(cli, name):
    assert cli("schema", name).json["type"] == "object"


@pytest.mark.parametrize("preset", ["recommended", "strict", "agentic", "organisation"])
def test_presets(cli, preset):
    write("team.yaml", f"extends: ['envlint:{preset}']")
    assert cli("validate", "--policy", "team.yaml").code == 0


def test_the_rule_of_the_organisation_preset(cli):
    write(
        "team.yaml",
        "extends: ['envlint:organisation']\n"
        "rules: {coverage/too-few-rollouts: {params: {min_tasks: 500, min_rollouts: 5000}}}",
    )
    assert cli("validate", "--policy", "team.yaml").code == 0


@pytest.mark.parametrize(
    ("setting", "flags", "code"),
    [
        ({"severity": "ignore"}, [], 0),
        ({"severity": "note"}, ["--fail-on", "warn"], 0),
        ({"severity": "warning"}, [], 0),
        ({"severity": "warning"}, ["--fail-on", "warn"], 1),
        ({"severity": "error"}, [], 1),
        ({"severity": "error"}, ["--fail-on", "never"], 0),
        ({"severity": "error", "locked": True}, ["--fail-on", "never"], 1),
        ({"severity": "unheard-of"}, [], 2),
        ({}, ["missing.json"], 2),
        ({}, ["--no-such-flag"], 2),
    ],
)
def test_exit_codes(cli, setting, flags, code):
    rule = {"summary": "Always", "cases": [{"if": "rollouts", "severity": "error", "message": "!"}]}
    write("own.yaml", {"define": {"own/always": rule}, "rules": {"own/always": setting}})
    assert cli("check", CACHE, "--policy", "own.yaml", "--check", "own", *flags).code == code


@pytest.mark.parametrize(("raised", "code"), [(RuntimeError, 3), (KeyboardInterrupt, 130)])
def test_exit_codes_of_a_bug_and_of_ctrl_c(cli, monkeypatch, raised, code):
    def invoke(*_):
        raise raised

    monkeypatch.setattr(click.Command, "invoke", invoke)
    assert cli("check", CACHE).code == code


def test_query_functions(cli):
    expected = json.loads((RELEASED / "queries.json").read_text(encoding="utf-8"))
    assert {query: cli("facts", CACHE, "--query", query).json for query in expected} == expected


@pytest.mark.parametrize(("policy", "count"), [("policy.yaml", 21), ("flag-unpaid.yaml", 3)])
def test_stored_rules_pass_their_own_tests(cli, project, policy, count):
    result = cli("test", "--policy", policy)
    assert result.code == 0, result.out + result.err
    assert f"{count} passed" in result.out


def test_a_stored_policy_means_the_same(cli, project):
    folders = ["plain", "overridden", "ignored", "waived", "past-the-cap"]
    for folder in [*(f"runs/{each}" for each in folders), "outside-files"]:
        write(f"{folder}/rollouts.json", CACHE.read_bytes())
    report = cli("check", *POLICY, "--check", "size", "--format", "json").json

    def summary(finding):
        own_words = finding["message"].partition(".")[0]  # envlint may add sentences of its own.
        return finding["severity"], own_words, finding["locked"]

    found = {
        Path(run["path"]).parent.name: sorted(
            [summary(each) for each in run["findings"]]
            + [("waived", each["reason"], each["expires"]) for each in run["waived"]]
        )
        for run in report["runs"]
    }
    assert found == {
        "plain": [("warning", "Under 5 tasks", False)],
        "overridden": [("error", "Under 9", True), ("note", "Under 7 tasks", False)],
        "ignored": [],
        "waived": [("waived", "More tasks are being written", "2999-12-31")],
        "past-the-cap": [("warning", "Under 5 tasks", False)],
    }


def test_a_stored_lock_holds(cli, project):
    write("team.yaml", "rules: {size/too-small: {params: {min_rollouts: 2}}}")
    result = cli("validate", "--policy", "team.yaml", "--enforce", "base/org.yaml")
    assert result.code == 2
    assert "org.yaml:12" in result.err


def test_a_stored_rule_gives_the_same_finding(cli, project):
    run = json.loads(CACHE.read_text(encoding="utf-8"))
    run["samples"][0]["rollouts"][0] |= {"stop_reason": "gave_up", "latency_s": 1000}
    flags = ["--check", "style", "--baseline", CACHE, "--format", "json"]
    findings = cli("check", write("run.json", run), *POLICY, *flags).run["findings"]
    cause, effect = (each for each in findings if each["rule"].startswith("style/"))

    assert (cause["rule"], cause["severity"]) == ("style/apologies", "error")
    assert cause["fix"] == "Pay for trying."
    assert (cause["evidence"][0]["source"], cause["evidence"][0]["contrast"]) == ("prompt", False)
    assert (effect["rule"], effect["explained_by"]) == ("style/slower", "style/apologies")


def test_a_stored_check_gives_the_same_verdicts(cli, project):
    def verdict(*command):
        checks = cli(*command, *POLICY, "--check", "style", "--format", "json").run["checks"]
        (style,) = (each for each in checks if each["name"] == "style")
        return style["status"], style["justification"]

    dummy = write("dummy.json", json.loads(CACHE.read_text(encoding="utf-8")) | {"dummy": True})
    assert verdict("check", CACHE) == ("PASS", "4 replies. 1 rule passed: The model apologises.")
    assert verdict("check", dummy) == ("N/A", "no real replies")
    assert verdict("audit", "arithmetic", "--cache", "none.json") == ("N/A", "no replies to read")


def test_a_stored_cache_is_found_by_its_environment_and_arguments(cli, cache_folder):
    stored = json.loads(CACHE.read_text(encoding="utf-8"))
    del stored["samples"]
    summary = cli("rollouts", "arithmetic", "-a", '{"kind": "tools"}').json
    assert Path(summary["cache_path"]).name == CACHE.name
    assert {key: summary[key] for key in stored} == stored


def test_a_stored_cache_opens_whole(cli):
    expected = json.loads((RELEASED / "cache-facts.json").read_text(encoding="utf-8"))
    assert {query: cli("facts", CACHE, "--query", query).json for query in expected} == expected


def test_a_stored_judge_answer_is_recalled_without_a_call(project, cache_folder):
    requests = []

    def judge(request):
        requests.append(request)

    judge.cache_key = "reviewer-1"
    # The judge is shown what other rules flagged, so the built-in ones would change the request.
    ignored = {rule: {"severity": "ignore"} for rule in interface.rule_ids()}
    policy = write("own.yaml", {"extends": ["flag-unpaid.yaml"], "rules": ignored})
    (finding,) = (each for each in envlint.lint(CACHE, policy, judge=judge).findings if each.judge)

    assert requests == []
    assert (finding.rule, finding.severity) == ("review/clear-task", "warning")
    assert "The sum has no units." in finding.message
    assert "What is 100 + 1?" in finding.evidence[0].quote
