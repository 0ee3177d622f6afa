"""A policy in a subfolder loses no lock that would hold without it."""

from pathlib import Path

import pytest

from tests.support import cache, cut, write

RULE = "rollout_quality/truncation"
HERE = "environments/sums"
RUN = f"{HERE}/outputs/rollouts.json"
LOCK = f"rules: {{{RULE}: {{locked: true}}}}"
LOCK_ON_SOME = f"overrides: [{{files: ['environments/*/outputs/**'], {LOCK}}}]"
IGNORE = f"rules: {{{RULE}: {{severity: ignore}}}}"
EXTENDS = "extends: [../../.envlint.yaml]\n"
OWN_RULE = "{summary: S, cases: [{if: '%s', severity: error, message: M}]}"


def waiver(files):
    terms = "reason: R, owner: O, expires: 2999-01-01"
    return f"waivers: [{{rule: {RULE}, files: ['{files}'], {terms}}}]"


@pytest.fixture
def within(cli, tmp_path, monkeypatch):
    """Run a command in a folder of a repository that has one failing run."""
    (tmp_path / "repo/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repo")
    write(RUN, cache(cut(4)))

    def run(folder, *arguments):
        with monkeypatch.context() as moved:
            moved.chdir(folder)
            return cli(*arguments)

    return run


@pytest.mark.parametrize("lock", [LOCK, LOCK_ON_SOME])
@pytest.mark.parametrize("extends", ["", EXTENDS])
@pytest.mark.parametrize(
    "attempt",
    [
        IGNORE,
        f"rules: {{{RULE}: {{params: {{warn_frac: 1}}}}}}",
        f"overrides: [{{files: [outputs], rules: {{{RULE}: {{locked: false}}}}}}]",
        waiver("**"),
        f"define: {{{RULE}: {OWN_RULE % 'false'}}}",
        "inputs: [{fields: {truncated: nothing}}]",
        "files: [other.json]",
    ],
)
def test_loosening_is_refused(within, lock, extends, attempt):
    write(".envlint.yaml", lock)
    write(f"{HERE}/other.json", cache())
    write(f"{HERE}/.envlint.yaml", extends + attempt)
    result = within(HERE, "check")
    assert (result.code, "../../.envlint.yaml:1" in result.err) == (2, True)


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize(
    ("folder", "policy", "flags"),
    [
        (HERE, f"{HERE}/.envlint.yml", []),
        (f"{HERE}/outputs", "environments/.envlint.yaml", []),
        ("tools", "tools/.envlint.yaml", []),
        (HERE, f"{HERE}/lax.yaml", ["--policy", "lax.yaml"]),
        (".", f"{HERE}/.envlint.yaml", ["--policy", f"{HERE}/.envlint.yaml"]),
        ("..", f"{HERE}/.envlint.yaml", ["--policy", f"repo/{HERE}/.envlint.yaml"]),
    ],
)
def test_from_any_folder(within, has_git, folder, policy, flags):
    if not has_git:
        Path(".git").rmdir()
    write(".envlint.yml", LOCK_ON_SOME)
    write(policy, IGNORE)
    result = within(folder, "check", Path(RUN).absolute(), *flags)
    assert (result.code, "is locked at" in result.err) == (2, True)


@pytest.mark.parametrize(
    "path",
    [
        "../sums/./outputs//rollouts.json",
        "latest.json",
        "{outside}/link/environments/sums/outputs/rollouts.json",
        "{outside}/shortcut/../outputs/rollouts.json",
    ],
)
def test_however_the_run_is_spelt(within, tmp_path, path):
    write(".envlint.yaml", LOCK_ON_SOME)
    write(f"{HERE}/.envlint.yaml", "version: 1")
    Path(HERE, "latest.json").symlink_to("outputs/rollouts.json")
    (tmp_path / "link").symlink_to("repo")
    (tmp_path / "shortcut").symlink_to(f"repo/{HERE}/outputs")
    assert within(HERE, "check", path.format(outside=tmp_path), "--fail-on", "never").code == 1


def test_runs_that_are_kept_on_another_disk_keep_their_lock_and_their_waiver(within, tmp_path):
    Path(HERE, "outputs").rename(tmp_path / "disk")
    Path(HERE, "outputs").symlink_to(tmp_path / "disk")
    (tmp_path / "link").symlink_to("repo")
    for excused, code in (("elsewhere", 1), (HERE, 0)):
        write(".envlint.yaml", f"{LOCK_ON_SOME}\n{waiver(excused)}")
        for path in (RUN, tmp_path / "link" / RUN):
            assert within(".", "check", path, "--fail-on", "never").code == code


def test_accepting_does_not_excuse_it(within):
    write(f"{HERE}/.envlint.yaml", "version: 1")
    within(HERE, "accept")
    assert within(HERE, "check").code == 0
    write(".envlint.yaml", LOCK)
    assert within(HERE, "check").code == 1


@pytest.mark.parametrize("extends", ["", EXTENDS])
@pytest.mark.parametrize(("excused", "code"), [(HERE, 0), ("outputs", 1)])
def test_the_owner_s_waivers_stay_where_they_are(within, extends, excused, code):
    write(".envlint.yaml", f"{LOCK}\n{waiver(excused)}")
    write(f"{HERE}/.envlint.yaml", f"{extends}version: 1")
    assert within(HERE, "check").code == code


@pytest.mark.parametrize("how", ["extended by the root", "enforced", "alone"])
def test_a_shared_file_keeps_its_globs(within, monkeypatch, how):
    write("org.yaml", f"{LOCK_ON_SOME}\n{waiver('environments/proofs')}")
    if how == "enforced":
        monkeypatch.setenv("ENVLINT_ENFORCE", str(Path("org.yaml").absolute()))
    elif how != "alone":
        write(".envlint.yaml", "extends: [org.yaml]")
    write(f"{HERE}/.envlint.yaml", "extends: [../../org.yaml]")
    assert within(HERE, "check", "--fail-on", "never").code == 1


def test_without_git_a_subfolder_does_not_move_the_enforced_globs(within):
    Path(".git").rmdir()
    write("org.yaml", LOCK_ON_SOME)
    write(f"{HERE}/.envlint.yaml", IGNORE)
    assert within(HERE, "check", "--enforce", "../../org.yaml").code == 2


def test_each_folder_on_the_way_keeps_its_locks(within):
    write(
        ".envlint.yaml",
        f"rules: {{{RULE}: {{severity: ignore}}, latency/slow-mean: {{locked: true}}}}",
    )
    write("environments/.envlint.yaml", LOCK)
    write(f"{HERE}/.envlint.yaml", "version: 1")
    result = within(HERE, "check", "--fail-on", "never", "--format", "json")
    names = [each["name"] for each in result.json["policy"]["sources"]]
    assert (result.code, names) == (1, ["../../.envlint.yaml", "../.envlint.yaml", ".envlint.yaml"])


def test_only_what_is_locked_is_inherited(within):
    write(
        ".envlint.yaml",
        f"files: ['environments/*/outputs']\n"
        f"define: {{own/held: {OWN_RULE % 'true'}, own/free: {OWN_RULE % 'true'}}}\n"
        f"rules: {{own/held: {{locked: true}}, own/free: {{severity: note}},"
        f" {RULE}: {{severity: ignore}}}}",
    )
    write("environments/other/outputs/rollouts.json", cache())
    write("environments/empty/README.md", "")
    write(f"{HERE}/.envlint.yaml", "files: [outputs]")
    result = within(HERE, "check", "--format", "json")
    assert (result.code, {each["rule"] for each in result.run["findings"]}) == (
        1,
        {RULE, "own/held"},
    )


def test_a_subfolder_may_loosen_what_is_not_locked_there(within):
    write(".envlint.yaml", f"overrides: [{{files: [environments/proofs], {LOCK}}}]")
    write(f"{HERE}/.envlint.yaml", IGNORE)
    assert within(HERE, "check").code == 0


def test_a_named_policy_that_the_project_extends_is_still_the_named_one(within):
    write("base.yaml", "version: 1")
    write(".envlint.yaml", f"extends: [base.yaml]\n{LOCK}")
    assert within(".", "validate", "--policy", "base.yaml").out.startswith("base.yaml is valid")
