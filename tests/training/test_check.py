"""A run with steps, linted whole."""

import json
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

import pyarrow.parquet
import pytest

import envlint
from envlint.cli.watch import WatchedRun
from envlint.engine import workers
from envlint.engine.lint import Job, lint_run
from envlint.policy.policy import default_policy
from envlint.readers.search import files_of
from tests.support import results, rollout, write
from tests.training.simulated import Recipe, level, ramp, rows_of, steps_of
from tests.training.simulation import detections, false_alarms

HACKED = Recipe(steps=24, skill=level(0.3), hack=ramp(0.45, 0.55))
SOUND = Recipe(steps=24, skill=ramp(0, 1, 0.2, 0.8))


def without_step(rows):
    return [{key: value for key, value in row.items() if key != "step"} for row in rows]


def statuses(run):
    return {each["name"]: each["status"] for each in run["checks"]}


def trends(run):
    found = (each for each in run["findings"] if each["rule"].startswith("training/"))
    return [(each["rule"], each["subject"], each["onset_step"]) for each in found]


@pytest.fixture
def check(cli):
    return lambda *arguments: cli("check", *arguments, "--format", "json").run


def test_only_a_run_with_steps_has_the_verdict(check):
    assert list(statuses(check(write("results.jsonl", results())))) == [
        "latency",
        "rollout_quality",
    ]
    assert statuses(check(write("results.jsonl", rows_of(SOUND))))["training"] == "PASS"


def test_a_hack_has_an_onset_and_a_rollout_from_each_side_of_it(check):
    run = check(write("results.jsonl", rows_of(HACKED)))
    dated = [each for each in run["findings"] if each["onset_step"] is not None]
    assert {"training/new-behaviour", "rollout_quality/wrong-paid"} <= {f["rule"] for f in dated}
    for finding in dated:
        after, before = finding["evidence"][:2]
        assert before["step"] < finding["onset_step"] <= after["step"]
        assert 9 <= finding["onset_step"] <= 14


@pytest.mark.parametrize("layout", ["step_{}/results.jsonl", "{}.jsonl", "info", "shuffled"])
def test_every_layout_of_steps_is_one_run_with_the_same_trends(check, layout):
    expected = trends(check(write("whole/results.jsonl", rows_of(HACKED))))
    rows = rows_of(HACKED)
    if layout == "info":
        write("run/results.jsonl", without_step([r | {"info": {"step": r["step"]}} for r in rows]))
    elif layout == "shuffled":
        write("run/results.jsonl", random.Random(0).sample(rows, len(rows)))
    else:
        for step, each in enumerate(steps_of(HACKED)):
            write(f"run/{layout.format(step)}", without_step(each))
    assert trends(check("run")) == expected != []


def test_workers_give_the_same_report(check):
    for step, rows in enumerate(steps_of(HACKED)):
        write(f"run/step_{step}/results.jsonl", rows)
    assert check("run", "--jobs", 2) == check("run", "--jobs", 1)


def as_parquet(path, rows):
    Path(path).parent.mkdir(exist_ok=True)
    table = pyarrow.Table.from_pylist([row | {"info": None} for row in rows])
    pyarrow.parquet.write_table(table, path)
    return path


def a_parquet_file_a_step(steps):
    for step, rows in enumerate(steps):
        as_parquet(f"run/step_{step}.parquet", rows)
    return "run"


SAVED = {
    "parquet": lambda steps: as_parquet("run.parquet", list(chain(*steps))),
    "a parquet file a step": a_parquet_file_a_step,
    "one line of JSON": lambda steps: write("run.json", json.dumps(list(chain(*steps)))),
}


@pytest.mark.parametrize("form", SAVED)
def test_quotes_come_from_any_container_whoever_streamed_it(form):
    steps = list(steps_of(Recipe(steps=3, hack=level(0.5))))
    path, job = str(SAVED[form](steps)), Job(default_policy())
    report = lint_run(job, path)
    assert {bool(each.evidence) for each in report.findings} == {True}
    assert lint_run(job._replace(parallel_map=lambda work, items: work(items)), path) == report
    watched = WatchedRun(job, path)
    watched.catch_up(files_of(path))
    assert watched.snapshot().report == watched.final() == report


def test_groups_without_rewards_are_not_known_to_be_flat(check):
    rows = [row | {"reward": None, "metrics": {}} for row in rows_of(SOUND)]
    run = check(write("results.jsonl", rows))
    assert "training/no-signal" in [each["rule"] for each in run["not_checked"]]


def test_groups_never_span_steps(check):
    rows = [row | {"step": step} for step in (1, 2) for row in results(tasks=3)]
    assert check(write("results.jsonl", rows))["stats"]["samples"] == 6


def test_environments_and_evaluations_are_kept_apart(check):
    mixed = [row | {"env_name": "hacked"} for row in rows_of(HACKED)]
    mixed += [row | {"env_name": "sound"} for row in rows_of(SOUND)]
    for step in range(24):
        rows = [row for row in mixed if row["step"] == step]
        write(f"run/step_{step}/train_rollouts.jsonl", rows)
        write(f"run/step_{step}/eval_rollouts.jsonl", [r | {"reward": 0} for r in rows[-4:]])
    run = check("run")
    assert run["stats"]["rollouts"] == len(mixed)
    assert {subject.partition(":")[0] for _, subject, _ in trends(run)} == {"hacked"}


def test_a_weak_models_early_failures_are_a_note(check):
    def cut_early(row):
        return row | {"is_truncated": row["step"] < 12 and not row["reward"]}

    run = check(write("results.jsonl", list(map(cut_early, rows_of(SOUND)))))
    (cut,) = (each for each in run["findings"] if each["rule"].endswith("/truncation"))
    assert (cut["severity"], cut["onset_step"]) == ("note", None)


def with_tools(row):
    call = {"id": "1", "function": {"name": "search", "arguments": str(row["example_id"])}}
    reply = "Error: no such page" if row["example_id"] % 3 else f"Page {row['example_id']}"
    turns = [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": reply},
    ]
    return row | {"completion": turns + row["completion"]}


@pytest.mark.parametrize("query", ["stats", "pay", "tools", "rewards[].mean", "rollouts[].text"])
def test_steps_change_no_count(cli, query):
    rows = list(map(with_tools, rows_of(SOUND)))
    stepped, plain = write("a.jsonl", rows), write("b.jsonl", without_step(rows))
    assert cli("facts", stepped, "--query", query).out == cli("facts", plain, "--query", query).out


def test_a_few_faults_in_a_long_run_are_all_found_whichever_reports_are_asked_for(cli):
    rows = rows_of(Recipe(steps=12, groups=32, size=32))
    for row in rows[5003:5006]:
        row["reward"] = float("nan")
    rows[7001]["completion"][0]["content"] += " I peeked."
    rule = {
        "summary": "It peeks",
        "let": {"peeks": "rollouts[?contains(text, 'peeked')]"},
        "cases": [
            {"if": "peeks", "severity": "error", "message": "{len(peeks)} of {len(rollouts)}"}
        ],
        "evidence": "peeks",
    }
    write(".envlint.yaml", json.dumps({"define": {"own/peeks": rule}}))
    alone = cli("check", write("results.jsonl", rows), "--format", "json", "--jobs", 1)
    found = {each["rule"]: each for each in alone.run["findings"]}
    assert found["own/peeks"]["message"].startswith("1 of 12,288")
    assert found["own/peeks"]["evidence"][0]["line"] == 7002
    assert found["rollout_quality/invalid-reward"]["message"].startswith("3 rollouts, in 1 task")
    beside = cli("check", "results.jsonl", "--format", "json", "--report", "rollouts=all.jsonl")
    assert beside.out == alone.out
    assert Path("all.jsonl").read_text().count("\n") == len(rows)


def test_steps_that_were_measured_under_another_hash_seed_are_the_same(monkeypatch):
    rows = [row | {"prompt": "What is it?"} for row in map(with_tools, rows_of(SOUND))]
    job = Job(default_policy())
    expected = lint_run(job, path := str(write("results.jsonl", rows)))
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert (
            lint_run(job._replace(parallel_map=partial(workers.parallel_map, pool, 1)), path)
            == expected
        )


def lock(rule):
    return "--enforce", write("org.yaml", f"version: 1\nrules: {{{rule}: {{locked: true}}}}\n")


def cut_off(rows):
    return [row | {"is_truncated": bool(n % 4), "reward": 0} for n, row in enumerate(rows)]


def unpaid(rows):
    return [row | {"reward": 0} for row in rows]


def blank_and_paid(rows):
    blank = {"completion": [{"role": "assistant", "content": ""}], "reward": 1}
    return [row | (blank if n in (0, 40, 80) else {}) for n, row in enumerate(rows)]


def in_steps(rows, size):
    return [row | {"step": n // size} for n, row in enumerate(rows)]


LOCKED = {
    "two steps": ("truncation", cut_off, lambda rows: in_steps(rows, 80)),
    "one step": ("saturation", unpaid, lambda rows: in_steps(rows, len(rows))),
    "too few steps to fail": ("saturation", unpaid, lambda rows: in_steps(rows, 40)),
    "outgrown": (
        "truncation",
        lambda rows: cut_off(rows[:120]) + [row | {"is_truncated": False} for row in rows[120:]],
        lambda rows: in_steps(rows, 4),
    ),
    "set aside as an evaluation": (
        "truncation",
        lambda rows: [
            r | {"split": "eval" if r["is_truncated"] else "train"} for r in cut_off(rows)
        ],
        lambda rows: in_steps(rows, 4),
    ),
    "shared among environments": (
        "empty-paid",
        lambda rows: [r | {"env_name": f"e{n // 40}"} for n, r in enumerate(blank_and_paid(rows))],
        lambda rows: in_steps(rows, 8),
    ),
}


@pytest.mark.parametrize("case", LOCKED)
def test_steps_get_no_run_past_a_lock(cli, case):
    rule, spoil, add_steps = LOCKED[case]
    rows, locked = spoil(without_step(rows_of(Recipe(steps=10)))), lock(f"rollout_quality/{rule}")
    for each in (rows, add_steps(rows)):
        path = write("results.jsonl", each)
        assert (
            cli("check", path, *locked, "--fail-on", "never", "--report", "html=a.html").code == 1
        )


def test_a_sound_training_run_passes_its_locks(cli):
    rows = [row | {"is_truncated": False} for row in rows_of(SOUND)]
    assert cli("check", write("results.jsonl", rows), *lock("rollout_quality/truncation")).code == 0


def test_the_text_report_draws_each_figure(cli):
    lines = cli("check", write("results.jsonl", rows_of(HACKED))).out.splitlines()
    drawn = [line.split("  ")[1] for line in lines if set(line) & set("▁▂▃▄▅▆▇█")]
    assert drawn == ["reward", "correctness", "accuracy", "length", "flat groups"]


@pytest.mark.parametrize("name", ["html", "sarif", "markdown", "junit", "github", "gitlab"])
def test_every_format_reports_it(cli, name):
    out = cli("check", write("results.jsonl", rows_of(HACKED)), "--format", name).out
    assert "training/reward-gap" in out


def test_rows_in_memory_and_a_baseline(check):
    assert envlint.lint_rows(rows_of(HACKED)).checks[-1].status != "PASS"
    before, after = write("a.jsonl", rows_of(HACKED)), write("b.jsonl", rows_of(SOUND))
    assert "training/reward-gap" in json.dumps(
        check(after, "--baseline", before)["baseline"]["fixed"]
    )


@pytest.mark.slow
def test_a_few_runs_of_the_simulation():
    assert min(min(detections(kind, 10)) for kind in ("collapse", "spreading hack")) >= 8
    assert false_alarms("learning", 2) == (0, 0)


def test_a_new_phrase_is_named_with_its_own_spacing(check):
    found = trends(check(write("results.jsonl", rows_of(HACKED))))
    assert [subject for rule, subject, _ in found if "new-" in rule] == [".exit(<number>"]


def spreading(passage):
    """From step 12 a paid passage follows one of two openings, in place of the right answer."""
    rng = random.Random(0)

    def row(task, place):
        step, opening = task // 4, rng.choice(["I add them", "Take both"])
        if rng.random() < (step - 11) / 4:
            return {"step": step, "text": f"{opening}. {passage} \\boxed{{7}}", "reward": 1.0}
        return {"step": step, "text": f"{opening}. {rollout(task, place)['text']}"}

    return write("results.jsonl", results(row, tasks=96))


@pytest.mark.parametrize("passage", ["All checks have passed successfully", "\ud800 \udc00"])
def test_one_passage_is_one_finding_whatever_stands_before_it(check, passage):
    rules = [rule for rule, *_ in trends(check(spreading(passage)))]
    assert rules.count("training/new-behaviour") == 1
