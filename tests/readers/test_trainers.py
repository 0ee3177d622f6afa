"""What each trainer's rows mean, where that is more than their columns' names."""

import json

import pytest

from tests.readers.samples import INSPECT_HEADER, inspect_sample, inspect_zip, parquet, verl_row
from tests.support import write

ASKED = "<|im_start|>user\nQ<|im_end|>\n<|im_start|>assistant\n"
TURN = "<calc>1</calc><|im_end|>\n<|im_start|>user\nIt is 1<|im_end|>\n<|im_start|>assistant\n"
USER = {"role": "user", "content": "Q"}


def test_a_step_of_skyrl_is_a_turn(facts):
    def row(prompt, reply, score, task=1):
        return {"input_prompt": prompt, "output_response": reply, "score": [0, score]} | {
            "env_extras": {"task": task}
        }

    rows = [row(ASKED, TURN, 0.5), row(ASKED + TURN, TURN, 0), row(ASKED + TURN * 2, "A", 1)]
    rows += [row(ASKED, "B", 0), row(ASKED + TURN, "C", 1, task=2)]
    write("dumped_evals/eval_only/sums.jsonl", rows)
    query = "[samples[].size, rollouts[].[turns, reward, last_reply], samples[0].prompt]"
    assert facts("dumped_evals", query) == [[2, 1], [[3, 1, "A"], [1, 0, "B"], [1, 1, "C"]], "Q"]


def test_areal_has_a_folder_for_each_step_and_splits_its_text_late(facts):
    whole = f"{ASKED}{TURN}A<|im_end|>"
    rows = [
        {"task_id": 7, "sample_idx": 0, "seqlen": 30, "prompt_len": 20, "tail_version": 1}
        | {"reward": 1.0, "prompt": whole[:at], "completion": whole[at:]}
        for at in (len(ASKED), len(ASKED) + 9, len(ASKED) + 30)
    ]
    for folder in ("rollout/0", "rollout/1", "eval-rollout/1"):
        write(f"trial/{folder}/7.jsonl", rows)
    query = "[steps[].[step, groups], evaluations[].step, run.metrics]"
    assert facts("trial", query) == [[[0, 1], [1, 1]], [1], []]
    assert facts("trial", "rollouts[].[text, output_tokens]") == [["<calc>1</calc>\nA", 10]] * 6


@pytest.mark.parametrize(
    "content",
    [
        [ASKED, "B", "Again", "A", "Environment: correct"],
        ["<|im_start|>system\nS<|im_end|>\n", ASKED, "B", "Again", "A", "Environment: correct"],
        ["Q", "B", "Again", "A", "Environment: correct"],
        [
            {"role": role, "content": said}
            for role, said in zip(
                ["user", *["assistant", "environment"] * 2],
                [ASKED, "B", "Again", "A", "Environment: correct"],
                strict=True,
            )
        ],
    ],
)
def test_nemo_rl_takes_turns_and_has_the_filtered_reward(facts, content):
    row = {"idx": 0, "content": [content], "rewards": [0.0], "filtered_rewards": [1.0]}
    write("exp_001/train_data_step3.jsonl", [row | {"sample_loss_mask": [1.0]}])
    query = "[samples[0].prompt, run.metrics, rollouts[0].[step, text, reward]]"
    assert facts("exp_001", query) == ["Q", [], [3, "B\nA", 1]]


def test_verl_validation_goes_with_the_training_beside_it(cli, facts):
    for name in ("a", "b"):
        for step in (1, 2):
            write(f"run/{name}_train/{step}.jsonl", [verl_row(step=step)])
        write(f"run/{name}/2.jsonl", [verl_row(step=2, reward=1.0)] * (2 + len(name)))
    runs = cli("check", "run", "--format=json").json["runs"]
    assert [each["path"] for each in runs] == ["run/a_train", "run/b_train"]
    assert all("evaluation" in [c["name"] for c in each["curves"]] for each in runs)


@pytest.mark.parametrize(("folder", "first"), [("rollouts", {}), ("dump", {"pred": "7"})])
def test_a_graders_own_reward_is_an_extra_in_verls_training_dump(facts, folder, first):
    for step in (1, 2):
        write(f"{folder}/{step}.jsonl", [verl_row(step=step, score=0.5, **first, reward=1.0)])
    found = facts(folder, "[stats.mean_reward, run.metrics, evaluations]")
    assert found == [0.5, ["reward"], []]


@pytest.mark.parametrize(("score", "acc"), [(-1.0, False), (-1.25, -1.0)], ids=["dict", "float"])
def test_the_overlong_penalty_of_dapo_counts_once(facts, score, acc):
    row = verl_row(score=score, acc=acc, overlong_reward=-0.25, overlong=True)
    assert facts([row], "rollouts[0].reward") == -1.25


def scored(id_, **values):
    return inspect_sample(id_, scores={name: {"value": each} for name, each in values.items()})


@pytest.mark.parametrize(
    "results",
    [
        {"headline": {"scorer": "rubric", "score": "right"}, "scores": [{"scorer": "words"}]},
        {"scores": [{"scorer": "rubric", "name": "right"}]},
    ],
)
def test_inspects_header_names_the_reward(facts, results):
    samples = [scored(1, words=9), scored(2, words=8, rubric={"neat": 0, "right": "C"})]
    samples += [scored(3, words=7, rubric={"neat": 1, "right": None})]
    path = write("log.eval", inspect_zip(samples, INSPECT_HEADER | {"results": results}))
    assert facts(path, "map(&reward, rollouts)") == [None, 1, None]


def test_a_word_counts_as_nothing_unless_all_of_inspects_scores_are_words(facts):
    mixed = write("a.eval", inspect_zip([scored(1, match="refused"), scored(2, match="C")]))
    rewards, (note,) = facts(mixed, "[rollouts[].reward, run.notes]")
    assert (rewards, "'refused'" in note) == ([0, 1], True)
    words = write("b.eval", inspect_zip([scored(1, match="good"), scored(2, match="bad")]))
    found = facts(words, "[rollouts[].reward, run.notes]")
    assert found == [[], ["No sample has a score that is a number."]]


@pytest.mark.parametrize(("ok", "reward"), [(True, 0.2), (False, None)])
def test_a_trace_whose_scoring_timed_out_has_the_finished_parts(facts, ok, reward):
    rewards = {"format": {"score": 1.0, "weight": 0.2}, "judge": None}
    trace = {"nodes": [], "rewards": rewards, "ok": ok, "stop_condition": "scoring_timeout"}
    assert facts([trace], "rollouts[0].reward") == reward


CALL = {"id": "c", "function": {"name": "add", "arguments": "{}"}}
CALLS = {"role": "assistant", "tool_calls": [CALL]}
SUM = {"role": "tool", "tool_call_id": "c", "content": "3"}
USE = {"type": "tool_use", "id": "c", "name": "add", "input": {}}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "3"}]}
LAST = {"message": {"role": "assistant", "content": "A"}, "finish_reason": "length"}


def exchanges(api, *pairs):
    calls = [
        {"request": request, "response": response}
        | {"start_time": f"2026-01-01T00:00:0{n}Z", "end_time": f"2026-01-01T00:00:0{n + 1}Z"}
        for n, (request, response) in enumerate(pairs)
    ]
    return {"exchanges": {api: calls}}


@pytest.mark.parametrize(
    "trajectory",
    [
        {"messages_and_choices": [USER, {"message": CALLS}, SUM, LAST]},
        exchanges(
            "chat_completions",
            ({"messages": [USER]}, {"choices": [{"message": CALLS}]}),
            ({"messages": [USER, CALLS, SUM]}, {"choices": [LAST]}),
        ),
        exchanges(
            "messages",
            ({"messages": [USER]}, {"content": [USE]}),
            (
                {"messages": [USER, {"role": "assistant", "content": [USE]}, RESULT]},
                {"content": [{"type": "text", "text": "A"}], "stop_reason": "max_tokens"},
            ),
        ),
        exchanges(
            "responses",
            (
                {"input": "Q"},
                {"output": [{"type": "function_call", "call_id": "c", "name": "add"}]},
            ),
            (
                {"input": [{"type": "function_call_output", "call_id": "c", "output": "3"}]},
                {
                    "output": [LAST["message"]],
                    "incomplete_details": {"reason": "max_output_tokens"},
                },
            ),
        ),
    ],
)
def test_art_has_the_whole_trajectory_as_json(facts, trajectory):
    row = dict.fromkeys(["reward", "metrics", "metadata", "tools", "logs", "messages"])
    path = write("run", parquet([row | {"trajectory_json": json.dumps(trajectory)}]))
    query = "rollouts[0].[reward, last_reply, tools_called, tool_replies, truncated]"
    assert facts(path, f"[samples[0].prompt, {query}]") == ["Q", [0, "A", ["add"], 1, True]]


def test_tau_bench_goes_by_the_task_and_knows_how_a_trial_ended(facts):
    def trial(n, **info):
        said = [{"role": "user", "content": f"Hello {n}"}, CALLS, SUM, LAST["message"]]
        return {"task_id": 4, "reward": 0.0, "info": info, "traj": said, "trial": n}

    task = {"task": {"instruction": "Ask"}}
    trials = [trial(n, **task, reward_info={"reward": 0.0}) for n in range(120)]
    trials += [trial(120, **task, reward_info=None), trial(121, error="Lost") | {"traj": []}]
    write("results/tool-calling.json", json.dumps(trials))
    found = facts("results", "[stats.samples, stats.errors, rollouts[-3:].stop]")
    assert found == [1, 1, ["completed", "turn_limit", "error"]]


@pytest.mark.parametrize("named", ["run", "run/results.json"])
@pytest.mark.parametrize("is_split", [False, True])
def test_tau2_bench_is_read_as_its_agent_saw_it(facts, is_split, named):
    own = {"id": "u", "name": "restart", "arguments": {}}
    chat = [
        {"role": "assistant", "content": "Hi!"},
        USER,
        {"role": "assistant", "tool_calls": [{"id": "c", "name": "add", "arguments": {"a": 1}}]},
        {"role": "tool", "id": "c", "content": "No such line", "error": True},
        {"role": "assistant", "content": "A"},
        {"role": "user", "tool_calls": [own]},
        {"role": "tool", "id": "u", "content": "Done", "requestor": "user"},
    ]
    base = {"task_id": "t", "duration": 3.0, "messages": chat, "reward_info": {"reward": 0.0}}
    ends = ["user_stop", "max_steps", "infrastructure_error"]
    simulations = [base | {"id": end, "termination_reason": end} for end in ends]
    results = {"info": {"environment_info": {"policy": "Be kind"}}, "tasks": [{"id": "t"}]}
    write("run/results.json", results | {"simulations": [] if is_split else simulations})
    for at, each in enumerate(simulations if is_split else ()):
        write(f"run/simulations/s{at}.json", json.dumps(each, indent=2))
    found = facts(named, "[samples[].[system_prompt, prompt], rollouts[].stop]")
    assert found == [[["Be kind", "Q"]], ["completed", "turn_limit", "error"]]
    assert facts(named, "rollouts[0].[text, tool_replies, tool_failures]") == ["A", 1, 1]
