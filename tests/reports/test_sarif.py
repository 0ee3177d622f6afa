import gzip
import json
from pathlib import Path

import jsonschema
import pytest

from tests.reports.ci_cases import one_of_everything, render_many
from tests.support import HEALTHY, HOSTILE, SHARED, cache, cut, needs_shared, write


@pytest.fixture
def sarif(cli):
    return lambda *arguments: cli("check", "--format", "sarif", *arguments).json


@pytest.fixture
def everything(sarif):
    one_of_everything()
    write("odd name/rollouts.json", cache(cut(4, text=HOSTILE)))
    return sarif()


def place(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


@needs_shared
def test_it_follows_the_oasis_schema(everything, sarif):
    schema = json.loads((SHARED / "tools" / "sarif-schema-2.1.0.json").read_text())
    # `jsonschema.validate` would first refuse the schema itself, for a misplaced `anyOf`.
    validator = jsonschema.Draft202012Validator(schema, format_checker=jsonschema.FormatChecker())
    for log in (everything, sarif(HEALTHY), sarif("missing.json")):
        assert [error.message for error in validator.iter_errors(log)] == []
    everything["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["line"] = 1
    assert not validator.is_valid(everything)


def test_it_has_every_field_that_github_requires(everything):
    assert everything["$schema"]
    assert everything["version"] == "2.1.0"
    (run,) = everything["runs"]
    assert run["tool"]["driver"]["name"] == "envlint"
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    for rule in rules.values():
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"]
    assert run["results"]
    for result in run["results"]:
        assert result["ruleId"] in rules
        assert result["level"] in ("note", "warning", "error")
        assert result["message"]["text"]
        assert result["partialFingerprints"]["primaryLocationLineHash"]
        region = result["locations"][0]["physicalLocation"]["region"]
        assert 1 <= region["startLine"] <= region["endLine"]
        assert 1 <= region["startColumn"] < region["endColumn"]


def test_a_rule_with_a_long_summary_and_no_help_is_still_described(sarif):
    case = {"if": "len(rollouts) > 0", "severity": "note", "message": "Some."}
    write(".envlint.yaml", {"define": {"own/long": {"summary": "x" * 2000, "cases": [case]}}})
    rules = sarif(HEALTHY)["runs"][0]["tool"]["driver"]["rules"]
    (rule,) = (each for each in rules if each["id"] == "own/long")
    lengths = [len(rule[key]["text"]) for key in ("shortDescription", "fullDescription", "help")]
    assert lengths == [1024, 1024, 2000]


def test_findings_and_unreadable_files_are_alerts_and_waived_ones_are_not(everything):
    results = everything["runs"][0]["results"]
    assert [(r["ruleId"], place(r)[0]) for r in results if r["level"] == "error"] == [
        ("unreadable", "torn/rollouts.json"),
        ("rollout_quality/truncation", "cut/rollouts.json"),
        ("rollout_quality/truncation", "odd%20name/rollouts.json"),
    ]


def test_what_was_not_checked_is_a_notification(everything):
    (invocation,) = everything["runs"][0]["invocations"]
    assert invocation["executionSuccessful"] is True
    notified = {
        (n["descriptor"]["id"], *place(n)) for n in invocation["toolExecutionNotifications"]
    }
    assert notified >= {
        ("unreadable", "torn/rollouts.json", 1),
        ("not-applicable", "dummy/rollouts.json", 1),
        ("not-checked", "cut/rollouts.json", 1),
        ("waived", "waived/rollouts.json", 1),
        ("waiver", ".envlint.yaml", 4),
        ("waiver", ".envlint.yaml", 5),
    }


def test_a_healthy_run_has_no_results(sarif):
    (run,) = sarif(HEALTHY)["runs"]
    assert run["results"] == []
    assert run["invocations"][0]["executionSuccessful"] is True


def test_a_fingerprint_outlives_a_regenerated_run_and_differs_by_file(sarif):
    def first(path, content):
        return sarif(write(path, content))["runs"][0]["results"][0]

    before = first("a.json", cache(cut(4)))
    after = first("a.json", cache(lambda task, place: cut(6)(task, place) if task else {}))
    assert place(before) != place(after)
    assert before["partialFingerprints"] == after["partialFingerprints"]
    assert before["partialFingerprints"] != first("b.json", cache(cut(4)))["partialFingerprints"]


def test_paths_start_at_the_repository_root_with_links_resolved(sarif, monkeypatch):
    Path(".git").mkdir()
    run = write("data/rollouts.json", cache(cut(4))).absolute()
    Path("envs").mkdir()
    Path("envs/latest.json").symlink_to(run)
    monkeypatch.chdir("envs")
    for spelling in ("./latest.json", "../data", run):
        assert place(sarif(spelling)["runs"][0]["results"][0])[0] == "data/rollouts.json"


def test_a_compressed_run_is_marked_on_its_first_line(sarif):
    write("rollouts.json.gz", gzip.compress(json.dumps(cache(cut(4)), indent=2).encode()))
    assert place(sarif()["runs"][0]["results"][0]) == ("rollouts.json.gz", 1)


def test_beyond_what_github_keeps_the_worst_stay_and_the_rest_are_counted():
    (run,) = json.loads(render_many("sarif", 2600))["runs"]
    assert [each["level"] for each in run["results"]] == ["error"] * 2600 + ["warning"] * 2400
    last = run["invocations"][0]["toolExecutionNotifications"][-1]
    assert last["message"]["text"].startswith("Left out 200 results")
