"""What the real Inspect, Harbor, TRL and verl write."""

import ast
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.readers.samples import verl_row
from tests.support import write
from tests.tools import inspect_python, python_3_12, python_with, trl_python

pytestmark = pytest.mark.slow

SCRIPTS = Path(__file__).parent / "producers"


def produce(*command):
    quiet = {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    quiet |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    own = {"HOME": str(Path("home").absolute()), "PYTHONPATH": str(SCRIPTS)}
    own["PYTHONDONTWRITEBYTECODE"] = "1"
    subprocess.run(command, env=os.environ | quiet | own, stdin=subprocess.DEVNULL, check=True)


def test_inspect(cli):
    produce(inspect_python(), SCRIPTS / "run_inspect.py", "logs")
    zipped, plain, small = cli("check", "logs", "--format=json").json["runs"]
    for run in (zipped, plain):
        figures = [run["stats"][key] for key in ("rollouts", "samples", "errors", "truncated")]
        assert (run["env_id"], figures) == ("doubles", [20, 10, 2, 6])
        found = {each["rule"].removeprefix("rollout_quality/") for each in run["findings"]}
        assert found >= {"errors", "truncation", "tool-errors"}
    quality = [
        [(f["rule"], f["message"]) for f in run["findings"] if "latency" not in f["rule"]]
        for run in (zipped, plain)
    ]
    assert quality[0] == quality[1]
    assert zipped["findings"][0]["evidence"][0]["part"].startswith("samples/n/")
    assert (small["status"], small["stats"]["mean_reward"]) == ("PASS", 1)


def test_harbor(cli, facts):
    for task in ("easy", "slow", "ungraded"):
        write(f"tasks/{task}/instruction.md", f"Do the {task} task.")
        write(f"tasks/{task}/task.toml", 'version = "1.0"\n[agent]\ntimeout_sec = 2\n')
        write(f"tasks/{task}/tests/test.sh", "#!/bin/sh\n")
        write(f"tasks/{task}/environment/Dockerfile", "FROM scratch\n")
    harbor = python_with("harbor==0.26.0", base=python_3_12()).with_name("harbor")
    parts = ["--agent=harbor_parts:Agent", "--env=harbor_parts:Sandbox"]
    produce(harbor, "run", "-p", "tasks", *parts, "-k", "4", "-n", "4", "-o", "jobs", "-y")
    run = cli("check", "jobs", "--format=json").run
    figures = [run["stats"][key] for key in ("rollouts", "samples", "errors", "mean_reward")]
    assert (run["format"], run["concurrency"], figures) == ("harbor", 4, [12, 3, 8, 0.25])
    assert "latency/timeouts" in [each["rule"] for each in run["findings"]]
    query = "[samples[0].prompt, rollouts[0].[text, output_tokens, calls[0].reply]]"
    assert facts("jobs", query) == ["Do the easy task.", ["It is done.", 7, "notes.txt"]]


@pytest.fixture(scope="module")
def verl_source(tmp_path_factory):
    """The package is only read, since importing it takes PyTorch and Ray."""
    folder = tmp_path_factory.mktemp("verl")
    download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "verl==0.9.1"]
    subprocess.run([sys.executable, "-m", "pip", *download], cwd=folder, check=True)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as package:
        yield lambda name: package.read(f"verl/trainer/ppo/{name}").decode()


@pytest.mark.parametrize("trainer", ["ray_trainer.py", "v1/trainer_base.py"])
def test_verls_own_writer(facts, verl_source, trainer):
    nodes = ast.walk(ast.parse(verl_source(trainer)))
    (writer,) = (n for n in nodes if getattr(n, "name", "") == "_write_generations")
    writer.decorator_list = []
    names = {"os": os, "json": json, "print": str}
    exec(ast.unparse(writer), names)
    rows = [verl_row(task) for task in (5, 6, 5, 6)]
    texts = [[row[key] for row in rows] for key in ("input", "output", "gts")]
    for step in (9, 10):
        names[writer.name](*texts, [1.0, 0.0, 0.0, 0.0], {"acc": [1, 0, 0, 0]}, "dumps", step)
    query = "[run.format, rewards[].name, samples[].[step, prompt, gold, size, flat]]"
    assert facts("dumps", query) == [
        "verl",
        ["acc"],
        [[step, f"What is {n} + 0?", str(n), 2, n == 6] for step in (9, 10) for n in (5, 6)],
    ]


def test_verls_ids_and_padding_are_as_the_mapping_expects(verl_source):
    assert 'pad_uid = f"pad{' in verl_source("padding_utils.py")
    trainer = verl_source("v1/trainer_base.py")
    assert 'key.rsplit("_", 2)' in trainer
    assert '{"uid": [batch.keys[i]' in trainer
    assert 'reward_extra_infos_dict["reward"]' in trainer


def test_harbors_own_oracle_and_nop(cli):
    """The sandbox runs nothing, so the solution fails as doing nothing does."""
    for name, text in (("instruction.md", "Do it."), ("task.toml", 'version = "1.0"')):
        write(f"tasks/easy/{name}", text)
    for name in ("tests/test.sh", "solution/solve.sh", "environment/Dockerfile"):
        write(f"tasks/easy/{name}", "# Nothing.\n")
    harbor = python_with("harbor==0.26.0", base=python_3_12()).with_name("harbor")
    for agent in ("oracle", "nop"):
        flags = [f"--agent={agent}", f"--job-name={agent}", "--env=harbor_parts:Sandbox"]
        produce(harbor, "run", "-p", "tasks", *flags, "-o", "jobs", "-y")
    run = cli("check", "jobs", "--format=json").run
    assert [each["kind"] for each in run["probes"]] == ["oracle", "nop"]
    assert run["findings"][0]["message"] == "The task's own solution fails in 1 of 1 task: easy."


def test_groups_and_advantages_are_those_of_trl(cli):
    produce(trl_python(), SCRIPTS / "train_trl.py", ".")
    # An evaluation takes the place of its step's batch, unless a later step saves that again.
    for name, kept in (("plain", [0, 1, 2, 4, 5, 6]), ("twice", [0, 1, 3])):
        made = json.loads(Path(f"{name}.json").read_text())
        trained = [each["advantages"] for each in made if each["training"]]
        theirs = [each for at in kept for each in trained[at]]
        query = "[rollouts[].advantage, samples[].size, evaluations[].[rollouts, groups]]"
        ours, sizes, evaluations = cli("facts", name, "--query", query).json
        assert ours == pytest.approx(theirs, abs=1e-4)
        assert (set(sizes), evaluations) == ({4}, [[8, 2], [8, 2]])
        # With no state, the advantages alone tell the logged extra from the rewards.
        reward = cli("facts", name, "--query", "run.columns.reward").json
        Path(name, "trainer_state.json").unlink()
        assert cli("facts", name, "--query", "run.columns.reward").json == reward
        assert "short" in reward
        assert "seconds" not in reward
