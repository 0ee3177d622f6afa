"""Tables and folders that are untidy in ways that could change a verdict without a word."""

import gzip
from pathlib import Path

import pytest

import envlint
from tests.readers.samples import (
    INSPECT_HEADER,
    delimited,
    harbor_trial,
    inspect_sample,
    nemo_row,
    parquet,
)
from tests.support import write

NAN = float("nan")


def rows(more=lambda n: {}):
    """Three tasks of four rollouts."""
    return [
        {"prompt": f"Q{n // 4}", "completion": f"A{n}", "reward": n % 2} | more(n)
        for n in range(12)
    ]


def compress(*paths):
    for path in map(Path, paths):
        write(f"{path}.gz", gzip.compress(path.read_bytes()))
        path.unlink()


@pytest.mark.parametrize("blank", [NAN, type("NAType", (), {})(), "NA", "-"])
def test_a_missing_cell_is_no_value(blank):
    run = envlint.lint_rows(rows(lambda _: {"error": blank, "truncated": blank})).runs[0]
    assert [run.stats[key] for key in ("rollouts", "errors", "truncated")] == [12, 0, None]


def test_a_gold_of_nan_is_no_gold(facts):
    assert facts(write("run.jsonl", rows(lambda _: {"gold": NAN})), "samples[].gold") == []


@pytest.mark.parametrize("none", ["False", "0", "0.0", "no"])
def test_an_error_column_may_say_that_there_was_none(facts, none):
    table = rows(lambda n: {"error": none if n else "Timeout"})
    assert facts(write("run.csv", delimited(table)), "rollouts[].error") == ["Timeout"]


def test_tokens_may_have_a_thousands_separator(facts):
    table = rows(lambda n: {"completion_tokens": ["1,250", "1.250", "250"][n % 3]})
    found = facts(write("run.csv", delimited(table)), "rollouts[:3].output_tokens")
    assert found == [1250, 1250, 250]


@pytest.mark.parametrize(
    "text",
    [
        "prompt,completion,reward,\nQ,A,1,seen\nQ,B,0,seen\n",
        "\tprompt\tcompletion\treward\n0\tQ, say\tA\t1\n1\tQ, say\tB\t0\n",
        "My run,of today,final\nprompt,completion,reward\nQ,A,1\nQ,B,0\n",
    ],
)
def test_the_header_is_the_row_with_the_usual_names(facts, text):
    assert facts(write("run.csv", text), "rollouts[].[text, reward]") == [["A", 1], ["B", 0]]


def test_two_models_never_share_a_group(facts):
    table = rows(lambda n: {"model": "ab"[n % 2]})
    assert facts(write("run.jsonl", table), "samples[].flat") == [True] * 6


def test_an_answer_that_varies_within_a_task_is_not_taken_for_the_gold(cli, facts):
    done = cli("check", write("run.csv", delimited(rows(lambda n: {"answer": n}))))
    assert (done.code, "use --map gold=answer if it is the gold" in done.err) == (2, True)
    both = rows(lambda n: {"answer": n, "correct_answer": n // 4})
    assert facts(write("run.csv", delimited(both)), "samples[].gold") == ["0", "1", "2"]


def test_a_game_with_one_prompt_keeps_its_golds(facts):
    table = rows(lambda n: {"prompt": "Guess", "answer": n // 4})
    assert facts(write("run.csv", delimited(table)), "samples[].gold") == ["0", "1", "2"]


def test_a_trl_function_named_answer_is_no_gold(facts):
    table = [
        {"step": 1, "prompt": f"Q{n // 2}", "completion": "A", "answer": n % 2 / 1, "neat": 0.5}
        | {"advantage": n % 2 - 0.5}
        for n in range(6)
    ]
    found = facts(write("run.parquet", parquet(table)), "[run.columns.reward, run.columns.gold]")
    assert found == ["answer + neat", None]


def test_examples_that_open_every_conversation_are_the_prompts(facts):
    def chat(n):
        texts = ["Example", "Its answer", f"Q{n // 2}", f"A{n}"]
        return [{"role": ("user", "assistant")[i % 2], "content": t} for i, t in enumerate(texts)]

    path = write("run.jsonl", [{"messages": chat(n), "reward": 1} for n in range(6)])
    assert facts(path, "[stats.samples, rollouts[0].text]") == [3, "A0"]


def test_an_endpoints_whole_response_gives_its_reply(facts):
    choice = {"message": {"role": "assistant", "content": "A"}, "finish_reason": "length"}
    path = write("run.jsonl", [{"prompt": "Q", "response": {"choices": [choice]}, "reward": 0}])
    assert facts(path, "rollouts[0].[text, truncated]") == ["A", True]


@pytest.mark.parametrize("column", ["traces", "nodes"])
def test_a_column_does_not_make_a_table_a_trace(facts, column):
    assert facts(write("run.jsonl", rows(lambda _: {column: 5})), "run.format") == "table"


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ({"prompt": {"0": "Q"}, "completion": {"0": "A"}}, 'orient="records"'),
        ({"0": rows()[0], "1": rows()[1]}, 'orient="records"'),
        ([{"prompt": "Q", "completions": ["A", "B"], "rewards": [0, 1]}], "one rollout a row"),
        (rows(lambda _: {"reward": {"score": 1}}), "--map reward=reward.KEY"),
        ([{"prompt": "Q", "completion": "A", "a": 1, "b": 0}], "--map 'reward=a + b'"),
    ],
)
def test_a_table_of_another_shape_is_told_what_to_do(cli, content, advice):
    done = cli("check", write("run.json", content))
    assert (done.code, advice in done.err) == (2, True)


def test_a_slip_in_a_users_mapping_is_named(cli):
    write("mine.yaml", "fields: {prompt: prompt, completion: completion, reward: reward, gold: x}")
    done = cli("check", write("run.jsonl", rows()), "--input-format", "mine.yaml")
    assert "No column fits the mapping's gold: x." in done.out


def test_merged_rows_of_verl_are_mentioned(facts):
    table = [
        {"input": "Q", "output": "A", "score": 1, "step": 1, "uid": f"a_0_{n}"} for n in range(2)
    ]
    assert "only the last is linted" in facts(write("run.jsonl", table), "run.notes[0]")


def test_an_unscored_first_sample_does_not_change_the_scorer(facts):
    samples = [
        inspect_sample(n, scores={"match": {"value": "C" if n else NAN}, "neat": {"value": 0}})
        for n in range(2)
    ]
    path = write("log.json", INSPECT_HEADER | {"samples": samples})
    assert facts(path, "[run.columns.reward, rollouts[1].reward]") == ["scores.match.value", 1]


def test_a_file_that_a_map_does_not_fit_is_not_passed_over(cli):
    write("runs/a_rollouts.csv", delimited(rows(lambda _: {"grade": 1})))
    write("runs/b_rollouts.csv", delimited(rows()))
    write("runs/c.csv", delimited(rows()))
    done = cli("check", "runs", "--map", "reward=grade")
    assert done.code == 2
    assert "b_rollouts.csv: reward is mapped to 'grade'" in done.err
    assert "c.csv: not linted" in done.err


@pytest.mark.parametrize(
    "files",
    [
        ("a_step_1.jsonl", "b_step_1.jsonl"),
        ("step_1/rollouts.jsonl", "step_1/rollouts_backup.jsonl"),
    ],
)
def test_another_file_of_a_step_is_mentioned_and_not_merged(files):
    for file in files:
        write(f"runs/{file}", rows())
    report = envlint.lint("runs")
    assert [run.stats["rollouts"] for run in report.runs] == [12]
    assert [each.path for each in report.skipped] == [f"runs/{files[1]}"]


def test_empty_first_steps_do_not_hide_a_run():
    for step in range(1, 5):
        write(f"runs/{step}.jsonl", rows() if step == 4 else "")
    assert envlint.lint("runs").runs[0].stats["rollouts"] == 12


def test_a_harbor_job_may_be_compressed_file_by_file(facts):
    write("job/result.json", {"n_total_trials": 2, "stats": {}})
    for name in "ab":
        write(f"job/{name}/result.json", harbor_trial())
        steps = [{"source": "user", "message": "Q"}, {"source": "agent", "message": "A"}]
        write(f"job/{name}/agent/trajectory.json", {"steps": steps})
    compress(*Path("job").rglob("*.json"))
    assert facts("job", "[run.planned_rollouts, rollouts[].text]") == [2, ["A", "A"]]


def test_nemo_gyms_failures_may_be_compressed(facts):
    write("out.jsonl", [nemo_row()])
    write("out_failures.jsonl", [{"_ng_failure_class": "Timeout", "_ng_task_index": 9}])
    compress("out.jsonl", "out_failures.jsonl")
    assert facts("out.jsonl.gz", "[stats.rollouts, stats.errors]") == [2, 1]


def test_a_source_in_python_is_a_name_or_none():
    assert "gold" not in envlint.lint_rows(rows(), fields={"gold": None}).runs[0].columns
    with pytest.raises(envlint.EnvlintError, match="must be a column's name"):
        envlint.lint_rows(rows(), fields={"reward": len})


@pytest.mark.parametrize("files", ["runs", "runs/*", "runs/**"])
def test_a_look_alike_among_the_policys_files_is_mentioned(cli, files):
    write("runs/results.jsonl", rows())
    write("runs/results (1).jsonl", rows())
    write(".envlint.yaml", f"files: ['{files}']")
    done = cli("check")
    assert (done.code, "results (1).jsonl: not linted" in done.err) == (0, True)
