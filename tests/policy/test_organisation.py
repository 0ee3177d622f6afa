"""One organisation policy in a git repository, and teams that tighten it or try to get round it."""

import shutil
from pathlib import Path

import pytest

from tests.support import DUMMY, cache, cut, write
from tests.tools import commit_all, git

RULE = "rollout_quality/truncation"
ORG = f"""\
version: 1
files: ["environments/*/outputs/**"]
rules:
  {RULE}: {{params: {{warn_frac: 0.05}}, locked: true}}
overrides:
  - files: ["environments/legacy/**"]
    rules: {{{RULE}: {{params: {{warn_frac: 0.6, fail_frac: 0.6}}}}}}
waivers:
  - {{rule: {RULE}, files: ["environments/web/**"], reason: R, owner: O, expires: 2099-01-01}}
"""
REDEFINED = "{summary: S, cases: [{if: 'false', severity: note, message: M}]}"
BROKEN = "environments/sums/outputs/rollouts.json"


@pytest.fixture
def org(tmp_path, monkeypatch):
    """The policy's name. The working folder is a team's repository with one broken run."""
    write("org/policies/org.yaml", ORG)
    commit_all("org")
    git("org", "tag", "v1")
    write(f"team/{BROKEN}", cache(cut(4)))
    write("team/environments/fine/outputs/rollouts.json", cache())
    commit_all("team")
    monkeypatch.chdir("team")
    return f"git+{(tmp_path / 'org').as_uri()}@v1:policies/org.yaml"


def test_a_team_can_tighten(cli, org):
    write(BROKEN, cache(cut(1)))
    write(".envlint.yaml", f"extends: ['{org}']")
    assert cli("check").code == 0
    write(
        ".envlint.yaml",
        f"extends: ['{org}']\nrules:\n  {RULE}: {{params: {{fail_frac: 0.01}}, severity: error}}",
    )
    assert cli("check", "--enforce", org).code == 1


@pytest.mark.parametrize("how", ["extends", "flag", "variable"])
@pytest.mark.parametrize(
    ("attempt", "refusal"),
    [
        (
            f"rules: {{{RULE}: {{params: {{warn_frac: 0.06}}}}}}",
            "loosen warn_frac from 0.05 to 0.06",
        ),
        (f"rules: {{{RULE}: {{params: {{fail_frac: 0.9}}}}}}", "loosen fail_frac"),
        (f"rules: {{{RULE}: {{params: {{confidence: 0.999}}}}}}", "loosen confidence"),
        (f"rules: {{{RULE}: {{severity: ignore}}}}", "lower its severity"),
        (f"rules: {{{RULE.upper()}: {{severity: warning}}}}", "lower its severity"),
        (f"rules: {{{RULE}: {{locked: false}}}}", "unlock it"),
        (f"rules: {{{RULE}: {{locked: true, severity: note}}}}", "lower its severity"),
        (
            f"overrides: [{{files: [environments/sums], rules: {{{RULE}: {{severity: ignore}}}}}}]",
            "lower its severity",
        ),
        (
            f"overrides: [{{files: ['**'], rules: {{{RULE}: {{params: {{fail_frac: 0.6}}}}}}}}]",
            "loosen fail_frac",
        ),
        (f"waivers: [{{rule: {RULE}, reason: R, owner: O, expires: 2099-01-01}}]", "waive it"),
        (f"define: {{{RULE}: {REDEFINED}}}", "redefine it"),
    ],
)
def test_loosening_is_refused_with_both_lines(cli, org, monkeypatch, how, attempt, refusal):
    write(".envlint.yaml", (f"extends: ['{org}']" if how == "extends" else "") + f"\n{attempt}")
    monkeypatch.setenv("ENVLINT_ENFORCE", org if how == "variable" else "")
    result = cli("check", *(["--enforce", org] if how == "flag" else []))
    assert result.code == 2
    assert (
        f".envlint.yaml:2: {RULE} is locked at {org}:4, so this line cannot {refusal}" in result.err
    )


def test_a_tighter_param_cannot_steer_a_run_into_a_milder_case(cli):
    """No built-in rule lets it, and an organisation's own may."""
    milder = "{if: most < 5, severity: note, message: N.}"
    cases = f"[{milder}, {{if: most < 99, severity: error, message: E.}}]"
    rule = f"{{summary: S, params: {{most: {{default: 9, stricter: lower}}}}, cases: {cases}}}"
    write("org.yaml", f"define: {{own/rule: {rule}}}\nrules: {{own/rule: {{locked: true}}}}")
    write(".envlint.yaml", "rules: {own/rule: {params: {most: 1}}}")
    assert cli("check", write("rollouts.json", cache()), "--enforce", "org.yaml").code == 1


def test_a_rule_folder_cannot_redefine_it(cli, org):
    write(f"rules/{RULE}.yaml", REDEFINED)
    write(".envlint.yaml", "rule_dirs: [rules]")
    assert f"rules/{RULE}.yaml:1: {RULE} is locked at {org}:4" in cli("check", "--enforce", org).err


def test_a_lax_file_gains_nothing_by_coming_first(cli, org):
    write("lax.yaml", f"rules: {{{RULE}: {{severity: ignore}}}}")
    write(".envlint.yaml", f"extends: [./lax.yaml, '{org}']")
    assert f"lax.yaml:1: {RULE} is locked at {org}:4" in cli("check").err


@pytest.mark.parametrize(
    "flags",
    [
        ["--check", "latency"],
        ["--fail-on", "never"],
        ["--policy", "envlint:recommended"],
        ["--policy", "environments/fine/.envlint.yaml"],
        ["--enforce", "envlint:recommended"],
        ["--baseline", BROKEN],
        ["--judge-dry-run"],
    ],
)
def test_no_flag_drops_it(cli, org, monkeypatch, flags):
    write("environments/fine/.envlint.yaml", "version: 1")
    monkeypatch.setenv("ENVLINT_ENFORCE", org)
    assert cli("check", *flags).code == 1


def test_explaining_it_away_does_not_change_the_status(cli, org):
    excuse = (
        f"{{summary: S, explains: [{RULE}], cases: [{{if: 'true', severity: warning, message: "
        f"M}}]}}"
    )
    write(".envlint.yaml", f"define: {{own/excuse: {excuse}}}")
    assert cli("check", "--enforce", org).code == 1


@pytest.mark.parametrize("evasion", ["dummy", "no flag", "never applicable"])
def test_what_cannot_be_checked_fails(cli, org, evasion):
    if evasion == "never applicable":
        write("rules/rollout_quality/_check.yaml", "not_applicable: [{message: Not today}]")
        write(".envlint.yaml", "rule_dirs: [rules]")
    else:
        write(BROKEN, DUMMY.read_bytes() if evasion == "dummy" else cache(cut(8, truncated=None)))
    result = cli("check", BROKEN, "--enforce", org, "--fail-on", "never", "--format", "json")
    (finding,) = (each for each in result.run["findings"] if each["rule"] == RULE)
    assert (result.code, result.run["status"]) == (1, "FAIL")
    assert f"locked at {org}:4 and was not checked" in finding["message"]
    assert "for a waiver" in finding["fix"]


def test_its_check_cannot_be_taken_off_the_run(cli, org):
    write("rules/rollout_quality/_check.yaml", "when: 'false'")
    write(".envlint.yaml", "rule_dirs: [rules]")
    result = cli("check", BROKEN, "--enforce", org)
    assert result.code == 2
    assert "_check.yaml:1: `when` can be set only by the layer" in result.err


def test_narrower_files_are_refused_and_wider_ones_are_not(cli, org):
    write(".envlint.yaml", "files: [environments/fine]")
    result = cli("check", "--enforce", org)
    assert result.code == 2
    assert f".envlint.yaml:1: 'files' leaves out {BROKEN}, which {org}:2" in result.err
    write(".envlint.yaml", "files: ['**']")
    assert cli("check", "--enforce", org).code == 1


def test_files_cannot_narrow_a_lock_that_names_none(cli, org):
    write("lock.yaml", f"rules: {{{RULE}: {{locked: true}}}}")
    write(".envlint.yaml", "files: [environments/fine]")
    assert f"leaves out {BROKEN}, which lock.yaml:1" in cli("check", "--enforce", "lock.yaml").err


@pytest.mark.parametrize("deleted", ["environments/sums/outputs", "environments"])
def test_a_deleted_run_is_missed(cli, org, deleted):
    shutil.rmtree(deleted)
    result = cli("check", "--enforce", org)
    assert result.code == 2
    assert f"/outputs/**: {org}:2: no run here" in result.err
    assert ("fine/outputs" in result.out) == (deleted != "environments")


def test_the_lock_s_owner_can_excuse_a_folder_with_no_run_and_a_link_counts(cli, org):
    Path("environments/web").mkdir()
    Path("environments/sums/outputs").rename("store")
    Path("environments/sums/outputs").symlink_to("../../store")
    assert cli("check", "--enforce", org)[::2] == (1, "")


def test_a_link_does_not_borrow_a_waiver(cli, org):
    Path("environments/web/outputs").mkdir(parents=True)
    Path("environments/web/outputs/latest").symlink_to("../../sums/outputs")
    write(".envlint.yaml", "files: [environments/web, environments/fine]")
    assert cli("check", "--enforce", org).code == 1


def test_an_enforced_policy_s_files_hold_for_the_locks_that_it_extends(cli, org):
    write("locks.yaml", f"rules: {{{RULE}: {{locked: true}}}}")
    write("top.yaml", "extends: [locks.yaml]\nfiles: ['environments/*/outputs/**']")
    write("fixtures/rollouts.json", cache())
    assert cli("check", "--enforce", "top.yaml").code == 1
    shutil.rmtree("environments/sums/outputs")
    assert "no run here" in cli("check", "--enforce", "top.yaml").err


@pytest.mark.parametrize("extends", [False, True])
def test_a_second_enforced_policy_cannot_loosen_the_first(cli, org, monkeypatch, extends):
    waiver = f"waivers: [{{rule: {RULE}, reason: R, owner: O, expires: 2099-01-01}}]"
    write("mine.yaml", f"extends: ['{org}']\n" * extends + waiver)
    monkeypatch.setenv("ENVLINT_ENFORCE", "mine.yaml")
    assert "cannot waive it" in cli("check", "--enforce", org).err


def test_an_empty_enforce_is_not_none(cli, org):
    assert cli("check", "--enforce", "")[:2] == (2, "")


def test_a_team_may_extend_another_copy_of_the_enforced_policy_after_a_preset(
    cli, org, monkeypatch
):
    rule = "define: {own/big: {summary: S, cases: [{if: 'false', severity: note, message: M}]}}"
    text = ORG.replace("0.05}, locked: true}", "0.02}, locked: true}\n  own/big: {locked: true}")
    write("../org/org.yaml", text + rule)
    commit_all("../org")
    write(".envlint.yaml", "extends: [envlint:strict, git+../org@main:org.yaml]")
    monkeypatch.chdir("environments")
    enforced = org.replace("v1:policies/", "main:")
    assert cli("check")[::2] == cli("check", "--enforce", enforced)[::2] == (1, "")


@pytest.mark.parametrize("name", ["legacy", "web"])
def test_the_lock_s_own_file_may_override_and_waive(cli, org, name):
    Path("environments/sums").rename(f"environments/{name}")
    assert cli("check", "--enforce", org).code == 0


def test_the_report_records_the_commit_and_the_cache_serves_offline(cli, org, tmp_path):
    commit = git(tmp_path / "org", "rev-parse", "HEAD")
    pinned = org.replace("@v1", f"@{commit}")
    online = cli("check", "--enforce", org, "--format", "json")
    assert online.json["policy"]["sources"][0] == {"name": org, "commit": commit}
    assert cli("check", "--enforce", org.replace("@v1", f"@{commit[:8]}")).code == 1
    shutil.rmtree(tmp_path / "org")
    offline = cli("check", "--enforce", org, "--format", "json")
    assert (offline.out, "as cached" in offline.err) == (online.out, True)
    assert cli("check", "--enforce", pinned)[::2] == (1, "")


def test_a_branch_is_followed(cli, org, tmp_path):
    branch = org.replace("@v1", "@main")
    assert cli("check", "--enforce", branch).code == 1
    write(tmp_path / "org/policies/org.yaml", f"rules: {{{RULE}: {{severity: ignore}}}}")
    commit_all(tmp_path / "org")
    assert cli("check", "--enforce", branch).code == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("/org@", "/gone@", "cannot fetch"),
        ("@v1", "@v2", "has no revision 'v2'"),
        ("org.yaml", "other.yaml", "no such file"),
        ("@v1", "", "git+URL@REVISION:path.yaml"),
        ("@v1", "@--upload-pack=touch", "is not a git URL and a revision"),
        ("/org@", "/org; touch ran@", "cannot fetch"),
        ("file://", "ext::touch ran ", "cannot fetch"),
    ],
)
def test_a_source_that_cannot_be_had_is_exit_2(cli, org, tmp_path, old, new, cause):
    result = cli("check", "--enforce", org.replace(old, new))
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
    assert not list(tmp_path.parent.rglob("ran"))


def test_a_hook_s_git_variables_do_not_reach_the_fetch(cli, org, monkeypatch):
    before = git(".", "rev-parse", "HEAD")
    monkeypatch.setenv("GIT_DIR", str(Path(".git").absolute()))
    monkeypatch.setenv("GIT_INDEX_FILE", str(Path(".git/index").absolute()))
    assert cli("check", "--enforce", org).code == 1
    assert (git(".", "rev-parse", "HEAD"), git(".", "status", "--short")) == (before, "")


@pytest.mark.parametrize(
    ("own", "flags"),
    [
        ("inputs: [{files: '*.csv', fields: {truncated: ''}}]", []),
        ("inputs: [{format: mine.yaml}]", []),
        ("version: 1", ["--map", "truncated="]),
        ("version: 1", ["--input-format", "mine.yaml"]),
    ],
)
def test_only_a_locks_owner_says_how_a_run_is_read(cli, own, flags):
    lock = f"rules: {{{RULE}: {{locked: true}}}}\n"
    write("run.csv", "prompt,completion,reward,truncated\n" + "Q,A,0,true\n" * 20)
    write("mine.yaml", "fields: {prompt: prompt, completion: completion, reward: reward}")
    write("org.yaml", lock)
    write(".envlint.yaml", own)
    assert cli("check", "run.csv", *flags).code == 0
    done = cli("check", "run.csv", "--enforce", "org.yaml", *flags)
    assert done.code == 2
    assert f"{RULE} is locked at org.yaml:1" in done.err
    assert "cannot change how a run is read" in done.err


def test_a_locks_own_inputs_apply(cli):
    write("run.csv", "prompt,completion,grade,truncated\n" + "Q,A,0,true\n" * 20)
    write(
        "org.yaml", f"rules: {{{RULE}: {{locked: true}}}}\ninputs: [{{fields: {{reward: grade}}}}]"
    )
    write(".envlint.yaml", "inputs: [{files: '*.csv'}]")
    assert cli("check", "run.csv", "--enforce", "org.yaml").code == 1
