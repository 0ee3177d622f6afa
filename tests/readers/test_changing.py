"""A run that changes while it is being linted."""

import csv
import io
import json

import pytest

from envlint.cli.watch import WatchedRun
from envlint.engine import documents, lint
from envlint.engine.history import History
from envlint.facts import pipeline
from envlint.policy.policy import load_policy
from tests.support import cache, results, write

CHANGED = "changed while it was being read"


def unpaid(word):
    """Enough text that no buffer holds the file, and a finding that quotes it."""
    return lambda task, _: {"text": f"{word * 2000} \\boxed{{{100 + task}}}", "reward": task % 2}


def as_csv(change):
    text = io.StringIO()
    rows = [(row["answer"], row["completion"][0]["content"], row["reward"]) for row in change]
    csv.writer(text).writerows([("prompt", "completion", "reward"), *rows])
    return text.getvalue()


CONTAINERS = {
    "cache": lambda change: cache(change),
    "jsonl": lambda change: results(change),
    "array": lambda change: json.dumps(results(change)),
    "csv": lambda change: as_csv(results(change)),
}
CHANGES = {
    "emptied": lambda path, _: write(path, ""),
    "cut": lambda path, _: write(path, path.read_bytes()[:20_000]),
    "longer": lambda path, make: write(path, make(unpaid("much more "))),
    "same size": lambda path, make: write(path, make(unpaid("other"))),
}


def before(monkeypatch, module, name, act):
    """Act just before a function is called."""
    function = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: (act(), function(*args))[1])


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("change", CHANGES)
def test_a_run_that_is_changed_once_it_is_measured(cli, monkeypatch, container, change):
    make = CONTAINERS[container]
    path = write("run", make(unpaid("first")))
    before(monkeypatch, lint, "lint_measured", lambda: CHANGES[change](path, make))
    result = cli("check", path)
    assert result.code == 2
    assert f"run: the file {CHANGED}" in result.out + result.err


@pytest.mark.parametrize("change", CHANGES)
def test_a_run_that_is_changed_in_mid_stream_though_nothing_is_quoted(cli, monkeypatch, change):
    path, tasks = write("run", results(unpaid("first"))), iter(range(20))
    before(
        monkeypatch,
        pipeline,
        "measure_task",
        lambda: next(tasks, 0) == 10 and CHANGES[change](path, results),
    )
    result = cli("facts", path, "--query", "stats")
    assert result.code == 2
    assert f"run: the file {CHANGED}" in result.err


def test_a_run_that_only_grows_is_linted_as_far_as_it_was_read(cli, monkeypatch):
    rows = results(unpaid("first"))
    path = write("run", rows)
    before(monkeypatch, lint, "lint_measured", lambda: write(path, rows + rows))
    assert cli("check", path, "--format", "json").run["stats"]["rollouts"] == len(rows)


def test_a_training_run_that_loses_its_steps_once_it_is_recognised(cli, monkeypatch):
    def save(has_steps):
        for step in range(2):
            write(f"run/step_{step}/results.jsonl", results() if has_steps else "{}")

    save(has_steps=True)
    before(monkeypatch, History, "read", lambda: save(has_steps=False))
    assert cli("check", "run", "--jobs", "1").code == 2


def test_a_training_run_that_is_replaced_by_an_ordinary_one(cli, monkeypatch):
    path = write("run", results(lambda task, place: {"step": task} | unpaid("first")(task, place)))
    before(monkeypatch, History, "read", lambda: write(path, results()))
    monkeypatch.setattr(documents, "in_this_process", None)  # As with workers, it is opened again.
    result = cli("check", path, "--jobs", "1")
    assert result.code == 2
    assert f"run: the file {CHANGED}" in result.out + result.err


def test_a_stray_byte_in_a_sample_is_not_taken_for_a_change(facts):
    run = cache(lambda _, place: {"text": "café" if place else "stray"}, tasks=1, each=2)
    data = json.dumps(run, ensure_ascii=False).encode().replace(b"stray", b"\xe9")
    assert facts(write("run", data), "rollouts[].text") == ["\ufffd", "café"]


def test_watching_waits_for_a_run_that_changes_under_it(monkeypatch):
    path = write("run", results(unpaid("first")))
    watched = WatchedRun(lint.Job(load_policy(None)), "run")
    watched.catch_up(["run"])
    with monkeypatch.context() as patch:
        before(patch, lint, "lint_measured", lambda: write(path, results(unpaid("much more "))))
        assert watched.snapshot().report is None
    assert watched.catch_up(["run"])
    assert watched.snapshot().report.stats["rollouts"] == 80
