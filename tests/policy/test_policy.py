"""Layers, overrides, waivers and discovery, as a team meets them."""

import os
from datetime import date, timedelta
from pathlib import Path

import pytest

from envlint.policy.globs import Globs
from tests.support import HEALTHY, cache, cut, write

TRUNCATION = "rollout_quality/truncation"
WAIVER = f"waivers:\n  - {{rule: {TRUNCATION}, reason: Known, owner: '@a', expires: %s}}\n"


def setting(text):
    return f"rules:\n  {TRUNCATION}: {text}\n"


def lint(cli, *arguments, cuts=1):
    return cli(
        "check", write("envs/a/rollouts.json", cache(cut(cuts))), "--format", "json", *arguments
    )


def severities(result):
    return [each["severity"] for each in result.run["findings"] if each["rule"] == TRUNCATION]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("{}", ["warning"]),
        ("{params: {warn_frac: 0.2}}", []),
        ("{params: {fail_frac: 1e-2}}", ["error"]),
        ("{severity: error}", ["error"]),
        ("{severity: note}", ["note"]),
        ("{severity: ignore}", []),
        ("{Severity: ERROR, PARAMS: {Warn_Frac: '0.11'}}", ["error"]),
    ],
)
def test_a_setting_changes_the_finding(cli, text, found):
    write(".envlint.yaml", setting(text))
    assert severities(lint(cli)) == found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_policy_as_windows_saves_it(cli, encoding):
    text = "\n# café\n\n" + setting("{severity: error}")
    write(".envlint.yaml", text.replace("\n", "\r\n").encode(encoding))
    assert severities(lint(cli)) == ["error"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("rule: {}", ":1: unknown key 'rule'; did you mean 'rules'?"),
        ("judge: {command: rm}", ":1: unknown key 'judge'"),
        ("version: 2", "needs a newer envlint"),
        (
            "rules:\n  truncation: {}",
            f":2: unknown rule 'truncation'; did you mean '{TRUNCATION}'?",
        ),
        (setting("{params: {warn_frc: 1}}"), "did you mean 'warn_frac'?"),
        (setting("{params: {warn_frac: 10%}}"), ":2: 'warn_frac' must be a number"),
        (setting("{params: {warn_frac: .nan}}"), "must be a number"),
        (setting("{params: {warn_frac: true}}"), "must be a number"),
        (setting("{severity: off}"), "`ignore` turns a rule off"),
        (setting("ignore"), "write {severity: ignore}"),
        ("extends: [envlint:strcit]", ":1: unknown preset 'strcit'; did you mean 'strict'?"),
        ("extends: [./nowhere.yaml]", ":1: nowhere.yaml: no such file"),
        ("extends: [./p.yaml]", ":1: p.yaml extends itself"),
        ("extends: [no_such_package:p.yaml]", "is not installed"),
        ("rule_dirs: [./nowhere]", ":1: nowhere is not a folder"),
        ("files: ['!a']", "no !"),
        (WAIVER % "2026-13-45", ":2: 'expires' must be a real date"),
        (WAIVER % "01/02/2027", "YYYY-MM-DD"),
        (WAIVER.replace("reason: Known, ", "") % "2099-01-01", ":2: missing key 'reason'"),
        (WAIVER.replace("Known", "' '") % "2099-01-01", "'reason' must not be empty"),
        ("define:\n  a/b: {summary: S}", ":2: a rule needs either 'cases'"),
        ("define:\n  b: {summary: S, ask: Q}", "is not a rule id"),
        ("define:\n  a/b: {summary: S, ask: Q, explains: [a/c]}", "unknown rule 'a/c'"),
        ("", "the file is empty"),
        ("- a", "must be a mapping"),
    ],
)
def test_a_bad_policy_is_one_line(cli, text, error):
    result = cli("check", HEALTHY, "--policy", write("p.yaml", text))
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert result.err.startswith("envlint: p.yaml")
    assert error in result.err


def test_later_wins_field_by_field_and_each_file_counts_once(cli):
    write(
        "shared/base.yaml", setting("{severity: error, params: {warn_frac: 0.3, fail_frac: 0.4}}")
    )
    write("shared/a.yaml", "extends: ./base.yaml\n" + setting("{params: {warn_frac: 0.2}}"))
    write("shared/b.yaml", "extends: [./base.yaml, 'envlint:recommended']")
    write(".envlint.yaml", "extends: [shared/a.yaml, shared/b.yaml]")
    out = cli("explain", TRUNCATION).out
    assert "severity = error (set at shared/base.yaml:2)" in out
    assert "warn_frac = 0.2 (set at shared/a.yaml:3)" in out
    assert "fail_frac = 0.4 (set at shared/base.yaml:2)" in out
    assert f"confidence = 0.95 (set at envlint:rules/{TRUNCATION}.yaml:" in out


def test_overrides_and_files_are_inherited_and_relative_to_the_root(cli, monkeypatch):
    override = (
        f"overrides:\n  - files: [envs/a]\n    rules: {{{TRUNCATION}: {{severity: error}}}}\n"
    )
    write("shared/base.yaml", "files: ['envs/*/**']\n" + override)
    write(".envlint.yaml", "extends: [shared/base.yaml]")
    for name in ("envs/a", "envs/b", "other"):
        write(f"{name}/rollouts.json", cache(cut(1)))
    monkeypatch.chdir("envs")
    runs = cli("check", "--format", "json").json["runs"]
    assert {run["path"]: run["status"] for run in runs} == {
        "a/rollouts.json": "FAIL",
        "b/rollouts.json": "WARN",
    }
    assert "severity = error (set at ../shared/base.yaml:4)" in cli("explain", TRUNCATION, "a").out


def test_discovery_stops_at_the_git_root(cli, monkeypatch):
    write(".envlint.yaml", setting("{severity: error}"))
    monkeypatch.chdir(write("repo/.git/HEAD", "").parents[1])
    assert severities(lint(cli)) == ["warning"]


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("a/**", True),
        ("a", True),
        ("*/b/*.json", True),
        ("**/run.json", True),
        ("a/**/b/**", True),
        ("b", False),
        ("*.json", False),
        ("a/b/run", False),
    ],
)
def test_globs(pattern, matches):
    assert Globs((pattern,), Path.cwd(), None).match("./a/b/run.json") is matches


def test_a_folder_of_rules_makes_a_check(cli):
    write(
        "team/rules/cost/long.yml",
        (
            "summary: Long\nlet: {n: stats.rollouts}\ncases: [{if: n > 9, severity: error, "
            "message: Big}]"
        ),
    )
    write("team/p.yaml", "rule_dirs: [./rules]")
    result = cli("check", HEALTHY, "--policy", "team/p.yaml", "--format", "json")
    verdict = {
        "name": "cost",
        "status": "FAIL",
        "score": 3,
        "justification": "1 finding. The main one: Long.",
    }
    assert (result.code, result.run["checks"][2]) == (1, verdict)


def test_a_waived_finding_stays_visible_and_costs_nothing(cli):
    write(".envlint.yaml", WAIVER % "2099-01-01")
    result = lint(cli, cuts=4)
    assert (result.code, result.run["status"], result.run["findings"]) == (0, "PASS", [])
    assert [(each["rule"], each["severity"], each["owner"]) for each in result.run["waived"]] == [
        (TRUNCATION, "error", "@a")
    ]
    assert "because: Known (@a, until 2099-01-01)" in cli("check").out


@pytest.mark.parametrize(("days_left", "code"), [(1, 0), (0, 0), (-1, 1)])
def test_a_waiver_applies_up_to_its_last_day(cli, days_left, code):
    write(".envlint.yaml", WAIVER % (date.today() + timedelta(days=days_left)))
    assert lint(cli, cuts=4).code == code


def test_an_expired_waiver_stops_applying_and_says_so(cli):
    write(".envlint.yaml", WAIVER % "2020-01-01")
    result = lint(cli, cuts=4)
    assert (result.code, result.json["waivers"][0]["state"]) == (1, "expired")
    assert "expired on 2020-01-01" in result.run["findings"][0]["message"]


@pytest.mark.parametrize(
    ("cap", "left", "waived"),
    [
        ("{warn_frac: 0.6, fail_frac: 0.6}", [], 1),
        ("{fail_frac: 0.6}", ["warning"], 1),
        ("{fail_frac: 0.3}", ["error"], 0),
    ],
)
def test_a_cap_limits_what_a_waiver_excuses(cli, cap, left, waived):
    write(".envlint.yaml", WAIVER % f"2099-01-01, params: {cap}")
    result = lint(cli, cuts=4)
    assert (severities(result), len(result.run["waived"])) == (left, waived)


def test_a_waiver_is_unused_only_where_its_runs_were_seen(cli):
    write(".envlint.yaml", WAIVER % "2099-01-01, files: [envs/b/**]")
    assert lint(cli).json["waivers"][0]["state"] == "unseen"
    assert "is unused" in cli("check").out


def test_the_digest_follows_what_is_enforced_and_nothing_else(cli):
    def digest(text):
        write(".envlint.yaml", text)
        return lint(cli).json["policy"]["digest"]

    plain = digest("version: 1")
    assert (
        digest(
            "# a comment\nextends: envlint:recommended\n" + setting("{params: {warn_frac: 0.1}}")
        )
        == plain
    )
    changes = [
        setting("{locked: true}"),
        setting("{severity: note}"),
        WAIVER % "2099-01-01",
        "files: [envs]",
    ]
    assert len({plain, *map(digest, changes)}) == 5


def test_a_policy_in_a_package_is_read_without_running_the_package(cli, monkeypatch):
    write("site/acme_policy/__init__.py", "raise SystemExit('imported')")
    write("site/acme_policy/org.yaml", "extends: [./more/base.yaml]")
    write("site/acme_policy/more/base.yaml", setting("{severity: error}"))
    monkeypatch.syspath_prepend(os.path.realpath("site"))
    result = lint(cli, "--policy", "acme_policy:org.yaml")
    assert severities(result) == ["error"]
    assert [each["name"] for each in result.json["policy"]["sources"]] == [
        "acme_policy:more/base.yaml",
        "acme_policy:org.yaml",
    ]
