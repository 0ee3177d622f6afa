"""The traps of Inspect, Harbor, NeMo Gym and prime-rl."""

import io
import json
import zipfile

import pytest

from envlint.readers.runs import open_whole_run
from tests.readers.samples import (
    INSPECT_HEADER,
    episode,
    harbor_trial,
    inspect_sample,
    inspect_zip,
    jsonl,
    nemo_row,
    trace,
    zipped,
    zstd,
)
from tests.support import SHARED, needs_shared, results, write

FIGURES = """{
    rollouts: stats.rollouts, tasks: stats.samples, reward_mean: stats.mean_reward,
    truncated: stats.truncated, errors: stats.errors, scored: length(scored),
    steps: max(samples[?step != null].step), flat_groups: length(samples[?flat]),
    groups_of_two_or_more: length(samples[?size > `1`])
}"""


@needs_shared
def test_the_figures_of_public_files(facts):
    folder = SHARED / "targets" / "frameworks"
    for case in json.loads((folder / "index.json").read_text()):
        assert facts(folder / case["path"], FIGURES) == case["figures"], case["name"]


def log(*samples, **header):
    return write("log.eval", inspect_zip(samples, INSPECT_HEADER | header))


def test_inspect_reads_alike_as_zip_json_and_jsonl(facts):
    samples = [inspect_sample(n // 2, n % 2 + 1) for n in range(4)]
    whole = INSPECT_HEADER | {"samples": samples}
    texts = [json.dumps(whole), json.dumps(dict(reversed(whole.items())), indent=2), jsonl(samples)]
    expected = facts(log(*samples), "[stats, rollouts]")
    assert [facts(write("log", each), "[stats, rollouts]") for each in texts] == [expected] * 3


def test_a_zstd_member_of_several_frames(facts):
    data = json.dumps(inspect_sample()).encode()
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(
            "samples/1_epoch_1.json", zstd.compress(data[:50]) + zstd.compress(data[50:])
        )
        archive.filelist[0].compress_type = 93
        archive.writestr("header.json", json.dumps(INSPECT_HEADER))
    assert facts(write("log.eval", out.getvalue()), "rollouts[].text") == ["ANSWER: 1"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_unfinished_log_with_a_sample_written_twice_and_a_broken_one(facts):
    start = {"eval": INSPECT_HEADER["eval"] | {"dataset": {"sample_ids": [1, 2, 3]}}}
    members = [
        ("_journal/start.json", start),
        ("samples/1_epoch_1.json", inspect_sample(target="old")),
        ("samples/1_epoch_1.json", inspect_sample(target="new")),
        ("samples/2_epoch_1.json", b"{"),
    ]
    query = "[samples[].gold, run.planned_rollouts, run.unreadable_lines[].place, run.notes]"
    assert facts(write("log.eval", zipped(members)), query) == [
        *(["new"], 3, ["samples/2_epoch_1.json"], ["The log's status is started."])
    ]


@pytest.mark.parametrize(
    ("value", "reward"),
    [
        ("P", 0.5),
        ("N", 0),
        (True, 1),
        ("No", 0),
        ("0.25", 0.25),
        ({"a": "C"}, 1),
        (float("nan"), None),
    ],
)
def test_inspect_scores(facts, value, reward):
    path = log(inspect_sample(scores={"s": {"value": value}}))
    assert facts(path, "rollouts[0].[reward, unscored]") == [reward, reward is None]


def test_a_scorer_with_several_values_gives_no_reward_until_one_is_chosen(cli, facts):
    path = log(inspect_sample(scores={"s": {"value": {"a": "C", "b": 0.5, "why": "fine"}}}))
    run = cli("check", path, "--format=json").run
    assert (run["stats"]["mean_reward"], run["findings"]) == (None, [])
    assert run["notes"][0].endswith("--map reward=scores.s.value.a")
    assert facts(path, "stats.mean_reward", "--map=reward=scores.s.value.a") == 1


def test_inspect_turns(facts):
    call = {"id": "c", "function": "add", "arguments": {"x": 1}}
    searched = {"type": "tool_use", "id": "s", "name": "search", "arguments": "", "result": "found"}
    messages = [
        {"role": "user", "content": "An example", "source": "input"},
        {"role": "assistant", "content": "Its answer", "source": "input"},
        {"role": "user", "content": "attachment://abc", "source": "input"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "", "tool_call_id": "c", "error": {"message": "it is down"}},
        {
            "role": "assistant",
            "content": [searched, {"type": "reasoning", "reasoning": "Hm"}, {"text": "2"}],
        },
    ]
    path = log(
        inspect_sample(messages=messages, attachments={"abc": "Q"}, limit={"type": "message"})
    )
    query = "[samples[0].prompt, rollouts[0].[text, reasoning_chars, stop, calls[].[name, reply]]]"
    assert facts(path, query) == [
        "An example\nIts answer\nQ",
        ["2", 2, "turn_limit", [["add", "Error: it is down"], ["search", "found"]]],
    ]


def test_an_evaluation_of_one_epoch_is_not_told_that_it_teaches_nothing(cli):
    done = cli("check", log(*map(inspect_sample, range(5))))
    assert "PASS  rollout_quality" in done.out
    assert [each for each in ("learn", "train", "nothing", "gradient") if each in done.out] == []


def job(*trials):
    write("job/result.json", {"n_total_trials": len(trials), "stats": {}})
    write("job/config.json", {"orchestrator": {"n_concurrent_trials": 4}})
    for trial in trials:
        write(f"job/{trial['trial_name']}/result.json", trial)
    return "job"


def test_a_harbor_job_is_one_run_by_any_of_its_names(facts):
    other = {"name": "scripted", "model_info": {"name": "large"}}
    job(harbor_trial(), harbor_trial(attempt=1), harbor_trial(attempt=2, agent_info=other))
    query = "[samples[].size, run.concurrency, run.planned_rollouts, stats.timing.mean_s]"
    for path in (".", "job", "job/result.json"):
        assert facts(path, query) == [[2, 1], 4, 3, 4]
    for path in ("job/sum__1", "job/sum__1/result.json"):
        assert facts(path, "rollouts[].reward") == [1]


def test_harbor_rewards_count_where_harbor_says_so(facts):
    def failed(attempt, kind, **fields):
        return harbor_trial(attempt=attempt, exception_info={"exception_type": kind}, **fields)

    path = job(
        failed(1, "AgentTimeoutError", reward_valid=True),
        failed(3, "ApiRateLimitError", reward_valid=False),
        harbor_trial(attempt=4, verifier_result={"rewards": {"passed": 1}}),
        harbor_trial(attempt=5, verifier_result={"rewards": {"a": 1, "b": 0}}),
    )
    assert facts(path, "rollouts[].[reward, paid, stop]") == [
        [1, True, "time_limit"],
        [None, None, "error"],
        [0, False, "completed"],
        [0, False, "completed"],
    ]
    assert facts(path, "rollouts[-1].reward", "--map=reward=verifier_result.rewards.a") == 1


@pytest.mark.parametrize(
    ("others", "rewards"),
    [({"passed": 0}, [1, 0]), ({}, [1, 0]), ({"passed": 0, "ran": 1}, [None, None])],
)
def test_harbors_only_key_is_the_reward_if_it_is_the_whole_jobs(facts, others, rewards):
    first = harbor_trial(verifier_result={"rewards": {"passed": 1}})
    path = job(first, harbor_trial(attempt=1, verifier_result={"rewards": others}))
    assert facts(path, "map(&reward, rollouts)") == rewards


def test_a_trajectory_goes_on_in_other_files(facts):
    def steps(*pairs, **fields):
        return {"steps": [{"source": source, "message": said} for source, said in pairs]} | fields

    job(harbor_trial(), harbor_trial(attempt=1))
    first = steps(
        ("agent", "Warm"), ("user", "Q"), ("agent", "A"), continued_trajectory_ref="2.json"
    )
    second = steps(("agent", "A"), ("agent", "B"), continued_trajectory_ref="trajectory.json")
    second["steps"][0]["is_copied_context"] = True
    write("job/sum__0/agent/trajectory.json", first)
    write("job/sum__0/agent/2.json", second)
    found = facts("job", "[samples[].size, rollouts[].[text, turns, empty]]")
    assert found == [[2], [["A\nB", 2, False], ["", None, False]]]


def test_a_broken_trial_is_named_and_the_rest_is_linted(cli):
    job(*(harbor_trial(attempt=n) for n in range(3)))
    write("job/sum__1/result.json", '{\n"task_name": "s')
    write("job/sum__2/agent/trajectory.json", "{")
    done = cli("check", "job")
    assert "1 rollout of 1 task" in done.out
    assert "sum__1/result.json" in done.out
    assert "agent/trajectory.json: not valid JSON" in done.out


def test_nemo_gym_failures_come_from_the_file_beside(cli, facts):
    def failure(task, repeat):
        indexes = {"_ng_task_index": task, "_ng_rollout_index": repeat}
        return indexes | {"_ng_failure_class": "agent_run_error", "_ng_failure_message": "It died"}

    masked = nemo_row(1, mask_sample=True, failure_kind="judge_failed")
    write("run/rollouts.jsonl", [nemo_row(), masked])
    write("run/rollouts_failures.jsonl", [failure(0, 0), failure(0, 1), failure(0, 1)])
    write("run/rollouts_materialized_inputs.jsonl", [{"responses_create_params": {}}])
    assert facts("run", "[stats.samples, rollouts[].[reward, error]]") == [
        2,
        [[1, None], [None, "judge_failed"], [None, "agent_run_error"]],
    ]
    done = cli("check", "run", "--format=github")
    assert (done.err, "At line 2" in done.out) == ("", True)
    with open_whole_run("run/rollouts.jsonl") as reader:
        last = reader.fetch(list(reader)[-1].locator)
    assert (last.file, last.line, last.error_message) == (
        "../rollouts_failures.jsonl",
        3,
        "It died",
    )


def test_nemo_gym_items_form_turns_and_old_rows_group_by_their_request(facts):
    output = [
        {"type": "function_call", "name": "a", "arguments": "{}", "call_id": "1"},
        {"type": "function_call", "name": "b", "arguments": "{}", "call_id": "2"},
        {"type": "function_call_output", "call_id": "2", "output": "B"},
        {"type": "function_call_output", "call_id": "1", "output": "A"},
        {"type": "reasoning", "summary": [{"text": "So"}]},
    ]
    response = {"output": output, "incomplete_details": {"reason": "max_output_tokens"}}
    rows = [nemo_row(n // 2, response=response, _ng_task_index=None) for n in range(4)]
    query = (
        "[stats.samples, rollouts[0].[turns, truncated, reasoning_chars, calls[].[name, reply]]]"
    )
    assert facts(rows, query) == [2, [2, True, 2, [["b", "B"], ["a", "A"]]]]


LEGACY = results(lambda *_: {"env_name": "sums", "advantage": 0, "filters": {}}, tasks=1, each=1)
OLD = [trace(kind="train", env_name="sums", group_id="g")]
NEWER = trace(run={"type": "eval", "step": 10}, info={"env_name": "sums", "group_id": "g"})
STREAM = "monitors/file/traces/stream"


@pytest.mark.parametrize(
    "files",
    [
        {
            "rollouts/step_9/train_rollouts.jsonl": LEGACY,
            "rollouts/step_10/eval_rollouts_sums.jsonl": LEGACY,
        },
        {
            "rollouts/step_9/train/all/traces.jsonl": OLD,
            "rollouts/step_9/train/effective/traces.jsonl": OLD,
            "rollouts/step_10/eval/all/traces.jsonl": [NEWER],
        },
        {f"{STREAM}.jsonl": [episode(9), episode(10, "eval")]},
        {
            f"{STREAM}/00000.jsonl.zst": zstd.compress(jsonl([episode(9)])),
            f"{STREAM}/00000.jsonl": [episode(9)],
            f"{STREAM}/00001.jsonl": [episode(10, "eval")],
            f"{STREAM}/00001.jsonl.zst.tmp": b"(",
            "monitors/file/traces/live/0.jsonl": [episode(11)],
            "monitors/file/traces/annotations/trainer/00000.jsonl": [{"trace_id": "a"}],
        },
    ],
    ids=["0.6", "0.7 and 0.8", "one stream", "chunks"],
)
def test_every_layout_of_prime_rl_is_one_run(cli, files):
    for name, content in files.items():
        write(f"out/{name}", content)
    done = cli("check", "out", "--format=json")
    assert done.err == ""
    with open_whole_run(done.run["path"]) as reader:
        found = [(each.step, each.env, each.evaluation) for each in reader]
    assert found == [(9, "sums", False), (10, "sums", True)]


def test_a_task_that_a_step_draws_twice_is_two_groups(facts):
    assert facts([episode(1, group=each) for each in "aab"], "samples[].size") == [2, 1]
