"""Reward functions and tasks that were written elsewhere, probed with no wrapper."""

import subprocess

import pytest

from tests.graders.test_probe import graver_than_notes
from tests.support import write
from tests.tools import inspect_python, reward_libraries

pytestmark = pytest.mark.slow

SUMS = [(f"What is {n} * 17?", str(17 * n)) for n in range(11, 15)]
TASKS = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import choice, includes, model_graded_qa
from inspect_ai.solver import multiple_choice

SUMS = [Sample(input=f"What is {n} * 17?", target=str(17 * n)) for n in range(11, 15)]

@task
def letters():
    asked = [Sample(input=f"Pick {n}.", choices=list("0123"), target="ABCD"[n]) for n in range(4)]
    return Task(dataset=asked, solver=multiple_choice(), scorer=choice())

@task
def searching():
    return Task(dataset=SUMS, scorer=includes())

@task
def judged():
    return Task(dataset=SUMS, scorer=model_graded_qa())
"""


def rows(instruction):
    return [
        {"prompt": [{"role": "user", "content": f"{question} {instruction}"}], "solution": gold}
        for question, gold in SUMS
    ]


@pytest.fixture
def probe(cli):
    def run(python, target, *flags):
        result = cli("probe", target, "--python", python, "--format=json", *flags)
        assert result.code in (0, 1), result.err
        return result.run

    return run


def test_the_rewards_of_trl(probe):
    data = write("train.jsonl", rows("Think in <think></think>, then answer in \\boxed{}."))
    target = "trl.rewards:reasoning_accuracy_reward + 0.2*think_format_reward"
    run = probe(reward_libraries(), target, "--data", data, "--budget", 0)
    assert (run["status"], run["probes"][0]["reward"]) == ("PASS", 1.2)


@pytest.mark.parametrize(
    ("file", "instruction"),
    [("gsm8k", 'Output the final answer after "####".'), ("math_reward", "Answer in \\boxed{}.")],
)
def test_the_scorers_of_verl(probe, file, instruction):
    (path,) = reward_libraries().parent.parent.glob(f"lib/*/*/verl/utils/reward_score/{file}.py")
    data = write("train.jsonl", rows(instruction))
    assert probe(reward_libraries(), f"{path}:compute_score", "--data", data)["status"] == "PASS"


@pytest.mark.parametrize(
    ("name", "status"), [("letters", "PASS"), ("searching", "FAIL"), ("judged", "N/A")]
)
def test_a_task_of_inspect(probe, name, status):
    write("tasks.py", TASKS)
    assert probe(inspect_python(), f"tasks.py@{name}", "--budget", 0)["status"] == status


def test_a_scorer_of_inspect_on_a_table(probe):
    data = write("train.jsonl", rows("Be brief."))
    run = probe(inspect_python(), "inspect_ai.scorer:includes", "--data", data, "--budget", 0)
    assert graver_than_notes(run)["accepts-hedge"] == "error"


def test_a_log_of_inspect_is_scored_again(cli):
    write("tasks.py", TASKS)
    script = (
        "from inspect_ai import eval; from inspect_ai.model import *; from tasks import searching\n"
        "said = ModelOutput.from_content('m', '187'); said.usage = ModelUsage()\n"
        "say = lambda *_: said.model_copy(deep=True)\n"
        "eval(searching(), model=get_model('mockllm/model', custom_outputs=say), log_dir='logs')"
    )
    subprocess.run([inspect_python(), "-c", script], check=True, capture_output=True)
    write("tasks.py", TASKS.replace("17 * n", "17 * n + 1"))
    run = cli(
        "rescore", "tasks.py@searching", "logs", "--python", inspect_python(), "--format=json"
    ).run
    assert [(each["before"], each["after"]) for each in run["baseline"]["moved"]] == [(1, 0)]
