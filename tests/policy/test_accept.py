"""Accept today's findings, and fail only on what is new."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import envlint
from envlint.policy.accepted import Entry, as_yaml, read_accepted
from envlint.reports.formats import NAMES
from envlint.safe_text import one_line
from tests.support import BROKEN_TOOL, HOSTILE, cache, called, cut, results, write

FILE = Path(".envlint-accepted.yaml")
RULE = "rollout_quality/truncation"
RUN = "sums/1/rollouts.json"
WARNS, FAILS = cut(1), cut(4)


def entries():
    return [line.strip() for line in FILE.read_text().splitlines() if line.startswith("  - ")]


def entry(severity="error", env="sums", rule=RULE, more=""):
    return f"- {{environment: {env}, rule: {rule}, severity: {severity}{more}}}"


def accepting(*lines):
    write(FILE, "\n  ".join(["accepted:", *lines]))


def test_a_finding_stays_visible_and_does_not_fail(cli):
    write(RUN, cache(FAILS))
    assert cli("check").code == 1
    done = cli("accept")
    assert (done.code, entries()) == (0, [entry()])
    assert done.out == f"+ error {RULE} in sums\n{FILE} has 1 entry.\n"
    result = cli("check", "--fail-on", "warn", "--format", "json")
    (accepted,) = result.run["accepted"]
    assert (result.code, result.run["findings"]) == (0, [])
    assert (accepted["rule"], accepted["severity"], accepted["source"]) == (
        RULE,
        "error",
        f"{FILE}:5",
    )
    assert "Accepted failure: Rollouts are cut off" in result.run["checks"][1]["justification"]
    assert [each.rule for each in envlint.lint("sums").runs[0].accepted] == [RULE]
    assert cli("check", "--no-accepted").code == 1


@pytest.mark.parametrize("name", [n for n in NAMES if n not in ("verdicts", "rollouts")])
def test_every_format_shows_it_and_none_as_a_failure(cli, name):
    write(RUN, cache(FAILS))
    write("other/rollouts.json", cache(env_id="other"))
    cli("accept")
    out = cli("check", "--format", name).out
    assert "truncated_frac is 50%" in out.replace("%25", "%").replace("\\_", "_")
    assert not any(mark in out for mark in ("::error", "<failure", "critical", '"ruleId"'))


def test_it_holds_for_a_rerun_into_another_folder_and_for_no_other_environment(cli):
    write(RUN, cache(FAILS, env_id="my_sums"))
    cli("accept")
    shutil.rmtree("sums")
    write("elsewhere/rollouts.json", cache(cut(5), env_id="my-sums"))
    assert cli("check").code == 0
    write("other/rollouts.json", cache(FAILS))
    assert cli("check").code == 1


def test_a_worse_finding_fails_and_so_does_a_new_one(cli):
    write(RUN, cache(WARNS))
    cli("accept")
    assert entries() == [entry("warning")]
    write(RUN, cache(FAILS))
    worse = cli("check")
    assert (worse.code, f"Only a warning is accepted, at {FILE}:5." in worse.out) == (1, True)
    write(RUN, cache(lambda task, place: WARNS(task, place) | {"latency_s": 900}))
    assert cli("check").code == 1


def test_another_subject_is_a_new_finding(cli):
    rule = "{summary: S, for_each: tools, cases: [{if: 'true', severity: error, message: M}]}"
    write(".envlint.yaml", f"define: {{own/tool: {rule}}}")

    def calling(tool):
        write("metadata.json", {"env_id": "sums"})
        write("results.jsonl", results(lambda *_: {"completion": called(tool, "Fine")}))

    calling("add")
    cli("accept")
    assert entry(rule="own/tool, subject: add") in entries()
    assert cli("check").code == 0
    calling("subtract")
    assert cli("check").code == 1


def test_the_file_is_sorted_and_the_same_whatever_the_order(cli):
    for name in "cab":
        write(f"{name}/rollouts.json", cache(FAILS, env_id=name))
    for name in "cab":
        cli("accept", name)
    first = FILE.read_bytes()
    FILE.unlink()
    cli("accept")
    assert (FILE.read_bytes(), entries()) == (first, [entry(env=name) for name in "abc"])
    assert cli("accept").out == f"{FILE} is unchanged, with 3 entries.\n"


def test_stale_entries_are_reported_and_pruned_and_pruning_adds_none(cli):
    accepting(
        entry(more=", reason: 'It''s the cap'"),
        entry(env="fixed"),
        entry(env="deleted"),
        entry(rule="own/gone"),
    )
    write(RUN, cache(WARNS))
    write("fixed/rollouts.json", cache(env_id="fixed"))
    write("new/rollouts.json", cache(FAILS, env_id="new"))
    notices = cli("check", "--format", "json").json["notices"]
    assert [(each["kind"], each["source"][-1]) for each in notices] == [
        ("stale", n) for n in "2345"
    ]
    assert "it is only a warning" in cli("check").out
    assert cli("accept", "--prune").code == 0
    assert entries() == [entry("warning", more=", reason: 'It''s the cap'")]
    assert cli("check", "--format", "json").json["notices"] == []


@pytest.mark.parametrize(
    ("rule", "change", "arguments"),
    [
        (RULE, cut(8, truncated=None), []),
        (RULE, cut(0), ["--check", "latency"]),
        ("rollout_quality/system-prompt", cut(0), []),
        ("latency/regression", cut(0), []),
        ("grader/accepts-junk", cut(0), []),
    ],
)
def test_an_entry_that_could_not_be_checked_is_not_stale(cli, rule, change, arguments):
    accepting(entry(rule=rule), entry(rule=rule, env="no-run"))
    write(RUN, cache(change))
    assert cli("check", *arguments, "--format", "json").json["notices"] == []


def test_a_path_leaves_the_entries_of_other_runs_alone(cli):
    accepting(entry(), entry(env="other"))
    write(RUN, cache())
    assert len(cli("check", "sums", "--format", "json").json["notices"]) == 1
    cli("accept", "sums")
    assert len(entries()) == 2


def test_a_locked_rule_cannot_be_accepted(cli, monkeypatch):
    write("org.yaml", f"rules: {{{RULE}: {{locked: true}}}}")
    write(RUN, cache(lambda task, place: FAILS(task, place) | {"latency_s": 900}))
    monkeypatch.setenv("ENVLINT_ENFORCE", "org.yaml")
    done = cli("accept")
    assert (done.code, f"the error {RULE} cannot be accepted" in done.err) == (1, True)
    assert entry(rule="latency/slow-mean") in entries()
    assert RULE not in FILE.read_text()
    write(FILE, FILE.read_text() + f"  {entry()}\n")
    result = cli("check")
    assert (result.code, "a locked rule cannot be accepted" in result.out) == (1, True)


def test_the_file_lies_beside_the_policy(cli, monkeypatch):
    write(RUN, cache(FAILS))
    write("config/team.yaml", "version: 1")
    cli("accept", "--policy", "config/team.yaml")
    assert [str(each) for each in Path().rglob(FILE.name)] == [f"config/{FILE}"]
    assert (cli("check", "--policy", "config/team.yaml").code, cli("check").code) == (0, 1)
    write(".envlint.yaml", "version: 1")
    monkeypatch.chdir("sums")
    cli("accept")
    monkeypatch.chdir("..")
    assert (entries(), cli("check").code) == ([entry()], 0)


def test_a_run_that_names_no_environment_goes_by_its_path(cli, monkeypatch):
    write(".envlint.yaml", "version: 1")
    write(RUN, cache(FAILS, env_id=None))
    assert "names no environment" in cli("accept").err
    assert entries() == [entry(env=RUN)]
    write("sums/2/rollouts.json", cache(FAILS, env_id=None))
    monkeypatch.chdir("sums")
    assert (cli("check", "1").code, cli("check", "2").code) == (0, 1)


def test_nothing_is_written_for_sound_runs_or_while_one_is_unreadable(cli):
    write(RUN, cache())
    assert cli("accept")[:2] == (0, "There is nothing to accept.\n")
    write(RUN, cache(FAILS))
    write("torn/rollouts.json", "{")
    assert (cli("accept").code, FILE.exists()) == (2, False)


def test_an_accepted_finding_is_neither_new_nor_fixed_since_a_baseline(cli):
    write(RUN, cache(FAILS))
    cli("accept")

    def since(run):
        compared = cli("check", run, "--baseline", RUN, "--format", "json").run["baseline"]
        return compared["new"], compared["fixed"]

    assert since(write("same.json", cache(FAILS))) == ([], [])
    assert since(write("fixed.json", cache())) == ([], [RULE])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("accepted: [{environment: a, rule: b}]", ":1: missing key 'severity'"),
        ("acepted: []", "did you mean 'accepted'?"),
        ("version: 2", "a newer envlint"),
        ("accepted:\n<<<<<<< HEAD\n", ":2: "),
    ],
)
@pytest.mark.parametrize("command", ["check", "accept", "validate"])
def test_a_mistake_in_the_file_is_named_and_the_file_is_kept(cli, text, cause, command):
    write(RUN, cache(FAILS))
    write(FILE, text)
    result = cli(command)
    assert (result.code, FILE.read_text()) == (2, text)
    assert result.err.startswith(f"envlint: {FILE}:")
    assert cause in result.err


@given(st.text(min_size=1) | st.sampled_from([HOSTILE, "007", "null", "a #b", "1e3", "\\boxed{}"]))
def test_any_subject_comes_back_as_it_was_written(text):
    subject = one_line(text)
    written = Entry(f"e{subject}e", RULE, subject, "error")
    write(FILE, as_yaml([written]))
    assert list(read_accepted(str(FILE)).entries) == [written.key]


def test_the_digest_follows_the_entries(cli):
    write(RUN, cache(FAILS))
    before = cli("check", "--format", "json").json["policy"]["digest"]
    cli("accept")
    assert cli("check", "--format", "json").json["policy"]["digest"] != before


@pytest.mark.parametrize("flags", [[], ["--prune"]])
def test_a_subfolder_is_not_the_whole_project(cli, monkeypatch, flags):
    write(".envlint.yaml", "version: 1")
    write(RUN, cache(FAILS))
    write("other/rollouts.json", cache(FAILS, env_id="other"))
    cli("accept")
    before = FILE.read_text()
    monkeypatch.chdir("sums")
    assert "stale" not in cli("check").out
    cli("accept", *flags)
    assert Path("..", FILE).read_text() == before


def test_the_verdicts_name_the_accepted_cause_and_the_table_marks_the_run(cli):
    shutil.copytree(BROKEN_TOOL.parent, "tools")
    write(RUN, cache(lambda *_: {"latency_s": 900}))
    before = cli("check", "tools", "--format", "json").run["findings"][0]["summary"]
    cli("accept")
    slow, tools = cli("check", "--format", "json").json["runs"]
    assert f"Accepted failure: {before}." in tools["checks"][1]["justification"]
    assert "Accepted finding: " in slow["checks"][0]["justification"]
    assert (slow["checks"][0]["score"], tools["checks"][1]["score"]) == (8, 8)
    assert any("finding" in row and row.endswith(RUN) for row in cli("check").out.splitlines())


def test_a_misspelt_rule_gets_the_nearest_one(cli):
    accepting(entry(rule=RULE.replace("tion", "ton")))
    write(RUN, cache())
    assert f"did you mean '{RULE}'" in cli("check").out
