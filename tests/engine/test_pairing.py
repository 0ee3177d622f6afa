"""A folder as the baseline: each run is compared with an earlier one of its own environment."""

import pytest

import envlint
from tests.support import cache, write

REGRESSION = "latency/regression"


def run(seconds=1.0, first_task=0, **header):
    content = cache(lambda task, place: {"latency_s": seconds + place / 100}, **header)
    for sample in content["samples"]:
        sample["prompt"][1]["content"] += f" (set {first_task})"
    return content


def compared(cli, *arguments):
    """By run: its baseline, and what became of the rule."""

    def state(report):
        if any(each["rule"] == REGRESSION for each in report["findings"]):
            return "slower"
        unchecked = (each["reason"] for each in report["not_checked"] if each["rule"] == REGRESSION)
        return next(unchecked, "same")

    runs = cli("check", *arguments, "--format", "json").json["runs"]
    return {r["path"]: (r["baseline"] and r["baseline"]["path"], state(r)) for r in runs}


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_runs_are_paired_by_environment(cli, jobs):
    write("old/x/rollouts.json", run(1, env_id="quick_sums"))
    write("old/y/rollouts.json", run(9, env_id="slow"))
    write("new/1/rollouts.json", run(3, env_id="quick-sums"))
    write("new/2/rollouts.json", run(9, env_id="slow"))
    write("new/3/rollouts.json", run(9, env_id="added"))
    assert compared(cli, "new", "--baseline", "old", "--jobs", jobs) == {
        "new/1/rollouts.json": ("old/x/rollouts.json", "slower"),
        "new/2/rollouts.json": ("old/y/rollouts.json", "same"),
        "new/3/rollouts.json": (None, "the baseline has no other run of added"),
    }
    assert envlint.lint("new/1", baseline="old").runs[0].baseline.env_id == "quick_sums"


def test_one_run_is_the_baseline_only_of_its_own_environment(cli):
    write("old/x/rollouts.json", run(1))
    write("new/1/rollouts.json", run(3))
    write("new/2/rollouts.json", run(3, env_id="other"))
    unpaired = (None, "the baseline has no other run of other")
    for paths in (["new", "--baseline", "old/x"], ["new/2", "--baseline", "old"]):
        assert compared(cli, *paths)["new/2/rollouts.json"] == unpaired
    assert compared(cli, "new", "--baseline", "old/x")["new/1/rollouts.json"][1] == "slower"


@pytest.mark.parametrize(
    ("new", "state"),
    [
        (run(3, env_id="renamed"), "slower"),
        (run(3, 20, env_id=None), "slower"),
        (run(3, 20, env_id="other"), "the baseline is of another environment, with other tasks"),
    ],
)
def test_two_runs_that_are_named_are_shown_side_by_side(cli, new, state):
    pair = [write("new.json", new), "--baseline", write("old.json", run(1))]
    assert compared(cli, *pair) == {"new.json": ("old.json", state)}


def test_runs_that_name_no_environment_are_paired_by_their_tasks(cli):
    for folder, seconds, sets in (("old", 1, (0, 20)), ("new", 3, (20, 40))):
        for place, tasks in enumerate(sets):
            write(f"{folder}/{place}/rollouts.json", run(seconds, tasks, env_id=None))
    assert list(compared(cli, "new", "--baseline", "old").values()) == [
        ("old/1/rollouts.json", "slower"),
        (None, "the baseline has no other run of the same tasks"),
    ]


def test_of_several_the_same_model_is_chosen_then_the_same_path_and_never_the_run_itself(cli):
    for name, model in (("a", "small"), ("b", "large"), ("c", "large"), ("d", "small")):
        write(f"old/{name}/rollouts.json", run(model=model))
    write("new/b/rollouts.json", run(model="large"))
    write("new/c/rollouts.json", run(model="small"))
    earlier = [path for path, _ in compared(cli, "new", "old/d", "--baseline", "old").values()]
    assert earlier == [f"old/{name}/rollouts.json" for name in "bda"]


def test_an_unreadable_earlier_run_and_a_new_environment_fail_nothing_even_under_a_lock(cli):
    write(".envlint.yaml", f"rules: {{{REGRESSION}: {{locked: true}}}}")
    write("old/a/rollouts.json", "{")
    write("old/b/rollouts.json", run(env_id="other"))
    write("new/rollouts.json", run())
    assert cli("check", "new", "--baseline", "old").code == 0
    ((_, reason),) = compared(cli, "new", "--baseline", "old").values()
    assert "no other run of sums; old/a/rollouts.json" in reason


def test_a_baseline_with_no_run_is_an_error(cli):
    write("old/notes.txt", "")
    result = cli("check", write("new.json", run()), "--baseline", "old")
    assert (result.code, result.err) == (2, "envlint: old: the baseline holds no run\n")


def test_a_run_with_no_name_is_paired_with_a_named_one_by_its_tasks(cli):
    write("old/a/rollouts.json", run(1))
    write("old/b/rollouts.json", run(1, 20, env_id="other"))
    found = compared(cli, write("new.json", run(3, env_id=None)), "--baseline", "old")
    assert found == {"new.json": ("old/a/rollouts.json", "slower")}


def test_a_folder_s_only_run_is_not_its_own_baseline(cli):
    write("runs/a/rollouts.json", run())
    ((earlier, _),) = compared(cli, "--baseline", "runs").values()
    assert earlier is None
