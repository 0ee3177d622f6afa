import os
import re
import shlex
import subprocess
import sys

import pytest
import yaml

from tests.support import ROOT, cache, cut, write
from tests.tools import commit_all, git, snapshot

HOOKS = {h["id"]: h for h in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
RULE = """\
summary: Too many rollouts
cases: [{if: len(rollouts) > 500, severity: warning, message: Too many.}]
tests: [{name: a small run, expect: pass}]
"""


@pytest.mark.parametrize(
    ("path", "may_be_run"),
    [
        ("results.jsonl", True),
        ("outputs/a/traces.jsonl.gz", True),
        ("envaudit_rollouts.json", True),
        ("logs/2026-01-01_sums_abc.eval", True),
        ("jobs/a/sum__x/result.json", True),
        ("out/completions/completions_00001.parquet", True),
        ("stream/00000.jsonl.zst", True),
        ("dumped_evals/global_step_5_evals/gsm8k.jsonl", True),
        ("gym/example_rollouts.jsonl", True),
        ("old_results.jsonl", False),
        ("rollouts/metadata.json", False),
        ("rollouts.json.bak", False),
    ],
)
def test_the_hook_takes_what_may_be_a_run(path, may_be_run):
    assert bool(re.search(HOOKS["envlint"]["files"], path)) == may_be_run


@pytest.fixture
def policy_hook(cli):
    """The policy hook's command, on the folder as it stands."""

    def run():
        commit_all(".")
        hook = HOOKS["envlint-policy"]
        return cli(*shlex.split(hook["entry"])[1:], *hook["args"])

    return run


@pytest.mark.parametrize(
    "content",
    [
        "version: 1\nrulez: {}\n",
        "version: 1\nrules: {unclosed\n",
        "extends: [envlint:strickt]\n",
        "rule_dirs: [./missing]\n",
        "rules:\n  latency/slow-meen:\n    severity: note\n",
    ],
)
def test_a_broken_policy_is_found_whatever_its_name(policy_hook, content):
    write(".config/any name.yml", content)
    result = policy_hook()
    assert result.code == 2
    assert result.err.startswith("envlint: .config/any name.yml:")


def test_other_tools_files_are_left_alone(policy_hook):
    write(".yamllint.yaml", "extends: default\nrules: {line-length: disable}\n")
    write(".eslintrc.yml", "rules:\n  import/no-cycle: error\n")
    write("amplify.yml", "version: 1\nfrontend: {}\n")
    write("workflow.yml", "on: push\njobs:\n  a: {with: {policy: 'envlint:strict'}}\n")
    write("binary.yaml", b"\xff\x00\xfe")
    result = policy_hook()
    assert result.code == 0
    assert re.fullmatch(r"envlint:recommended is valid: \d+ rules\n", result.out)


def test_a_part_of_a_policy_need_not_stand_alone(policy_hook):
    write("rules/size/many.yaml", RULE)
    write("base.yaml", "rule_dirs: [./rules]")
    write("part.yaml", "version: 1\nrules: {size/many: {severity: note}}")
    write(".envlint.yaml", "extends: [./base.yaml, ./part.yaml]")
    result = policy_hook()
    assert (result.code, result.err) == (0, "")
    assert result.out.endswith("1 passed, 0 failed\n")


def test_one_broken_policy_hides_no_failed_test_of_another(policy_hook):
    write("a/.envlint.yaml", "rulez: {}")
    write("b/policy.yaml", "rule_dirs: [../rules]")
    write("rules/size/many.yaml", RULE.replace("500", "5"))
    result = policy_hook()
    assert result.code == 2
    assert "size/many: a small run: expected pass, got warning" in result.out


def test_all_needs_a_repository(cli):
    result = cli("validate", "--all")
    assert result.code == 2
    assert "git repository" in result.err


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """This project as a repository of hooks, and a home for pre-commit to install it in."""
    source = tmp_path_factory.mktemp("hooks")
    hooks = [{"id": "envlint"}, {"id": "envlint-policy"}]
    config = {"repos": [{"repo": str(source), "rev": snapshot(source), "hooks": hooks}]}
    return config, tmp_path_factory.mktemp("pre-commit")


@pytest.fixture
def commit(published, monkeypatch):
    """Commit through the real pre-commit. Gives whether it went in, and what the author saw."""
    config, home = published
    monkeypatch.setenv("PRE_COMMIT_HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    write(".pre-commit-config.yaml", config)
    commit_all(".")
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True)
    git(".", "config", "user.name", "author")
    git(".", "config", "user.email", "author@example.invalid")

    def run():
        git(".", "add", "--all")
        done = subprocess.run(["git", "commit", "-m", "change"], capture_output=True, text=True)
        return done.returncode == 0, done.stderr

    return run


@pytest.mark.slow
def test_pre_commit_passes_a_healthy_run_shows_a_warning_and_blocks_a_broken_one(commit):
    for truncated, goes_in, status in [(0, True, "PASS"), (1, True, "WARN"), (4, False, "FAIL")]:
        write("my env/rollouts.json", cache(cut(truncated)))
        went_in, seen = commit()
        assert went_in == goes_in, seen
        assert f"{status}  rollout_quality" in seen


@pytest.mark.slow
def test_pre_commit_tests_a_rule_when_only_its_file_changed(commit):
    write("policies/team.yaml", "extends: [envlint:strict]\nrule_dirs: [../rules]\n")
    rule = write("rules/size/many.yaml", RULE)
    went_in, seen = commit()
    assert went_in, seen
    assert "policies/team.yaml is valid" in seen

    rule.write_text(RULE.replace("500", "5"))
    went_in, seen = commit()
    assert not went_in
    assert "expected pass, got warning" in seen


@pytest.mark.slow
def test_pre_commit_probes_an_environment_when_its_source_changes(
    published, commit, warm_verifiers
):
    (repo,) = published[0]["repos"]
    arguments = ["envs/graded.py", "--python", str(warm_verifiers("0.3.1"))]
    hook = {"id": "envlint-probe", "args": arguments, "files": "^envs/"}
    write(".pre-commit-config.yaml", {"repos": [repo | {"hooks": [hook]}]})
    write(".gitignore", "__pycache__\n")
    for name in ("graded.py", "graders.py"):
        write(f"envs/{name}", (ROOT / "tests/graders/envs/legacy" / name).read_text())
    went_in, seen = commit()
    assert went_in, seen
    assert "PASS  grader" in seen

    write("elsewhere.py", "")
    assert "Skipped" in commit()[1]

    with open("envs/graders.py", "a") as source:  # noqa: PTH123
        source.write("\n\ndef sound(reply, gold):\n    return float(gold in reply)\n")
    went_in, seen = commit()
    assert not went_in
    assert "grader/accepts-hedge" in seen


@pytest.mark.slow
def test_one_hook_probes_every_grader_file(published, commit):
    (repo,) = published[0]["repos"]
    write(".pre-commit-config.yaml", {"repos": [repo | {"hooks": [{"id": "envlint-probe"}]}]})
    write("rewards.py", (ROOT / "tests/graders/envs/rewards.py").read_text())
    write("sums.csv", (ROOT / "envlint/examples/sums.csv").read_text())
    for name in ("plain", "searching"):
        write(f"graders/{name}.grader.yaml", f"target: ../rewards.py:{name}\ndata: ../sums.csv")
    went_in, seen = commit()
    assert not went_in
    assert ("PASS  grader" in seen, "FAIL  grader" in seen, "\r" in seen) == (True, True, False)
