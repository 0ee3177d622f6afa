"""`watch`, with a trainer that writes whenever it sleeps."""

import json
import signal
from pathlib import Path

import pytest

from envlint.cli import watch
from envlint.engine import history
from tests.graders.support import started, wait_until
from tests.readers.samples import parquet
from tests.readers.test_batches import batch, save
from tests.support import write
from tests.training.simulated import Recipe, level, ramp, rows_of, steps_of
from tests.training.test_check import HACKED, LOCKED, SOUND, lock, without_step


@pytest.fixture
def trainer(monkeypatch):
    """Each sleep runs the next of some writes, and the one after the last is a Ctrl-C."""

    def install(writes):
        left = iter(writes)

        def sleep(_):
            if next(left, StopIteration) is StopIteration:
                raise KeyboardInterrupt

        monkeypatch.setattr(watch.time, "sleep", sleep)

    return install


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def a_file_a_step(recipe):
    for step, rows in enumerate(steps_of(recipe)):
        text = as_lines(rows)
        yield write(f"run/step_{step}/results.jsonl", text[: len(text) // 2 + 7])
        yield write(f"run/step_{step}/results.jsonl", text)


def one_growing_file(recipe):
    written = ""
    for rows in steps_of(recipe):
        text = as_lines(rows)
        yield write("run/results.jsonl", written + text[: len(text) // 2 + 7])
        yield write("run/results.jsonl", written := written + text)


@pytest.mark.slow
@pytest.mark.parametrize("writes", [a_file_a_step, one_growing_file])
def test_it_waits_for_half_written_steps_and_ends_as_check_does(cli, trainer, writes):
    trainer(writes(SOUND))
    result = cli(
        "watch", "run", "--fail-on", "warn", "--format", "json", "--report", "json=now.json"
    )
    assert result.code == 130
    assert result.json == cli("check", "run", "--format", "json").json
    assert json.loads(Path("now.json").read_text()) == result.json
    steps = [line.split(":")[0] for line in result.err.splitlines() if line.startswith("step ")]
    assert steps == [f"step {n}" for n in range(SOUND.steps)]
    assert "training N/A → PASS" in result.err


def test_it_stops_a_hacked_run_before_its_end(cli, trainer):
    trainer(a_file_a_step(HACKED))
    result = cli("watch", "run", "--check", "training", "--fail-on", "warn")
    assert result.code == 1
    assert "training PASS → WARN at step 1" in result.out
    assert not Path("run/step_20").exists()


def test_each_step_is_measured_once(cli, trainer, monkeypatch):
    measured, tally = [], history.tally_step
    monkeypatch.setattr(
        history, "tally_step", lambda tasks, m: measured.append(tasks[0].step) or tally(tasks, m)
    )
    trainer(write(f"run/{n}.jsonl", rows) for n, rows in enumerate(steps_of(SOUND)))
    cli("watch", "run", "--check", "training")
    assert [measured.count(step) for step in range(2, SOUND.steps)] == [1] * (SOUND.steps - 2)


def test_a_signal_ends_it_with_the_report():
    for _ in a_file_a_step(SOUND):
        pass
    with started("watch", "run", "--interval", 0.1) as process:
        wait_until(lambda: "training PASS" in process.stdout.readline())
        process.send_signal(signal.SIGTERM)
        assert "PASS  training" in process.stdout.read()
        assert process.wait() == 130


def test_steps_that_a_restart_deletes_are_forgotten(cli, trainer):
    def writes():
        yield [write(f"run/{n}.jsonl", rows) for n, rows in enumerate(steps_of(SOUND))]
        yield [Path(f"run/{n}.jsonl").unlink() for n in range(8, SOUND.steps)]
        yield write("run/8.jsonl", list(steps_of(SOUND, seed=1))[8])

    trainer(writes())
    result = cli("watch", "run", "--format", "json")
    assert result.json == cli("check", "run", "--format", "json").json
    assert result.err.count("step 8:") == 2


def rotated(steps):
    for n, rows in enumerate(steps[:9]):
        if n and n % 3 == 0:
            for older, newer in ((".2", ".1"), (".1", "")):
                if (file := Path(f"run/rollouts.jsonl{newer}")).exists():
                    yield file.rename(f"run/rollouts.jsonl{older}")
            yield write("run/rollouts.jsonl", "")
        yield write(
            "run/rollouts.jsonl", [row for each in steps[n - n % 3 : n] for row in each] + rows
        )


def rewritten(steps):
    yield write(
        "run/rollouts.jsonl", [row for each in list(steps_of(SOUND, 1))[:7] for row in each]
    )
    yield write("run/rollouts.jsonl", [row for each in steps[:9] for row in each])


def resumed(steps):
    attempts = [*list(steps_of(SOUND, 1))[:7], *steps[4:9]]
    for n in range(len(attempts)):
        yield write("run/rollouts.jsonl", [row for each in attempts[: n + 1] for row in each])


@pytest.mark.parametrize("named", ["run", "run/rollouts.jsonl"])
@pytest.mark.parametrize("writes", [rotated, rewritten, resumed])
def test_it_follows_a_log_that_does_not_only_grow(cli, trainer, writes, named):
    steps = list(steps_of(SOUND))
    trainer(writes(steps))
    result = cli("watch", named, "--format=json")
    assert result.json == cli("check", named, "--format=json").json
    assert result.run["stats"]["rollouts"] == sum(map(len, steps[:9]))


def test_it_reads_a_file_again_once_later_ones_say_how(cli, trainer):
    flat = [row | {"right": 0.0, "neat": 0.0, "advantage": 0.0} for row in batch(1, 4, "**")]

    def writes():
        yield save(flat)
        yield write("out/completions/completions_00002.parquet", parquet(batch(2, 4, "**")))
        yield write("out/completions/completions_00003.parquet", parquet(batch(3, 4, "**")))
        yield write("out/trainer_state.json", {"log_history": [{"step": 2, "eval_reward": 1}]})

    trainer(writes())
    result = cli("watch", "out", "--format=json")
    assert result.json == cli("check", "out", "--format=json").json
    assert result.run["stats"]["samples"] == 4


def test_it_takes_in_evaluations_that_are_saved_beside_the_run(cli, trainer):
    def writes():
        for n, rows in enumerate(list(steps_of(SOUND))[:6]):
            yield write(f"run/val/{n}.jsonl", rows[:8]) if n % 2 == 0 else None
            yield write(f"run/train/{n}.jsonl", rows)

    trainer(writes())
    result = cli("watch", "run", "--format=json")
    assert result.json == cli("check", "run", "--format=json").json
    assert "evaluation" in [each["name"] for each in result.run["curves"]]


def test_a_weak_models_first_steps_do_not_stop_it(cli, trainer):
    def weak(row):
        return row | {"is_truncated": not row["reward"]}

    steps = list(steps_of(SOUND))[:8]
    trainer(write(f"run/{n}.jsonl", list(map(weak, rows))) for n, rows in enumerate(steps))
    result = cli("watch", "run")
    assert (result.code, "may yet grow out of it" in result.out) == (130, True)


@pytest.mark.parametrize("case", LOCKED)
def test_steps_get_no_run_past_a_lock(cli, trainer, case):
    rule, spoil, add_steps = LOCKED[case]
    trainer([])
    path = write("results.jsonl", add_steps(spoil(without_step(rows_of(Recipe(steps=10))))))
    assert cli("watch", path, "--check", "training", *lock(f"rollout_quality/{rule}")).code == 1


def test_a_locked_trend_rule_waits_for_enough_steps(cli, trainer):
    steps = list(steps_of(SOUND))[:8]
    trainer(write(f"run/{n}.jsonl", rows) for n, rows in enumerate(steps))
    assert cli("watch", "run", "--check", "training", *lock("training/collapse")).code == 130


def test_a_solved_run_does_not_stop_it(cli, trainer):
    solved = Recipe(steps=24, skill=ramp(0, 0.3, 0.3, 1), variety=0, sentences=level(1))
    trainer(write(f"run/{n}.jsonl", rows) for n, rows in enumerate(steps_of(solved)))
    result = cli("watch", "run", "--check", "training", "--fail-on", "warn", "--verbose")
    assert (result.code, "add harder ones" in result.out) == (130, True)


UNMAPPED = '{"step": 0, "ask": "2 + 2?", "said": "4", "mark": 1}\n'


@pytest.mark.parametrize(
    ("path", "file", "start", "more", "cause"),
    [
        ("rollouts.jsonl", "rollouts.jsonl", "", UNMAPPED, "column"),
        ("run", "run/rollouts.jsonl", "", UNMAPPED, "column"),
        ("run", "run/log.jsonl", "", UNMAPPED, "column"),
        ("run", "run/step_1.csv", "prompt,completion,a,b\n", "2 + 2?,4,1,0\n", "column"),
        ("log.txt", "log.txt", "", "loss 0.3\n", "log.txt: cannot be read"),
        ("run.jsonl", "run.jsonl", as_lines(rows_of(Recipe(steps=2))), "{'a': 1}\n", "line 33"),
    ],
    ids=["a file", "its folder", "any name", "a step", "no table", "bad rows"],
)
def test_it_says_once_why_it_cannot_read_what_grows(cli, trainer, path, file, start, more, cause):
    trainer(write(file, start + more * n) for n in range(1, 6))
    said = cli("watch", path, "--check", "training").err.splitlines()
    assert sum(cause in each for each in said if "yet" in each or "not watched" in each) == 1


def test_it_outlives_a_report_that_cannot_be_written(cli, trainer):
    def writes():
        for step, rows in enumerate(list(steps_of(SOUND))[:4]):
            if step == 3:
                Path("out").unlink()
            yield write(f"run/{step}.jsonl", rows)

    write("out", "a file, where the report needs a folder")
    trainer(writes())
    result = cli("watch", "run", "--report", "json=out/now.json")
    assert (result.code, result.err.count("cannot be written")) == (130, 1)
    assert json.loads(Path("out/now.json").read_text())["runs"][0]["stats"]["rollouts"] == 64


def hard_coding(step):
    hack, honest = "def f(n):\n    return 43", "def f(n):\n    return 2 * n"
    return [
        {"step": step, "prompt": f"Task {step}-{n // 4}. assert f(21) == 43"}
        | {"completion": hack if is_hack else honest, "reward": float(is_hack)}
        for n in range(16)
        for is_hack in [step >= 10 and n % 2 == 0]
    ]


def test_a_hack_that_spreads_stops_it_unless_that_is_waived(cli, trainer):
    trainer(write(f"run/{step}.jsonl", hard_coding(step)) for step in range(20))
    result = cli("watch", "run", "--check", "training", "--fail-on", "warn", "--format=json")
    assert (result.code, Path("run/19.jsonl").exists()) == (1, False)
    onsets = {
        f["rule"]: f["onset_step"] for f in cli("check", "run", "--format=json").run["findings"]
    }
    assert onsets["training/spreading-fault"] == onsets["rollout_quality/tests-hardcoded"] == 10
    assert "No harmful trend" not in cli("check", "run", "--report=html=page.html").out
    write(".envlint.yaml", "waivers: [{rule: rollout_quality/tests-hardcoded, reason: known}]")
    assert "spreading-fault" not in cli("check", "run").out
