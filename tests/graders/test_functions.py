"""Reward functions, each called in a process of its own as its trainer would call it."""

import json
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

import envlint
from envlint.graders.function import Term, parse_sum
from tests.graders.support import ENVS
from tests.graders.test_probe import finding, graver_than_notes
from tests.support import write

ASK = "What is 100 + {}? Put it in \\boxed{{}}."
ROWS = [{"prompt": ASK.format(n), "answer": str(100 + n)} for n in range(4)]
CHATS = [row | {"prompt": [{"role": "user", "content": row["prompt"]}]} for row in ROWS]
VERL = [
    {
        "data_source": "sums",
        "prompt": row["prompt"],
        "reward_model": {"ground_truth": int(row["answer"])},
        "extra_info": {"index": 7},
    }
    for row in CHATS
]
SWIFT = [{"messages": row["prompt"], "solution": row["answer"]} for row in CHATS]
SOURCE = (ENVS / "rewards.py").read_text()
CONSTANT = "def reward(completion): return 0"
LISTED = ("--budget", 0)


def line_of(words):
    return SOURCE[: SOURCE.index(words)].count("\n") + 1


@pytest.fixture(autouse=True)
def _rewards():
    write("rewards.py", SOURCE)


@pytest.fixture
def probe(cli):
    def run(name, rows=ROWS, *flags):
        data = write("train.jsonl", rows)
        return cli("probe", f"rewards.py:{name}", "--data", data, "--format=json", *LISTED, *flags)

    return run


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        *((each, ROWS) for each in ("plain_by_other_names", "trl_strings", "trl_never_alone")),
        *((each, ROWS) for each in ("trl_factory", "slime")),
        *((each, CHATS) for each in ("trl_chats", "openrlhf")),
        *((each, VERL) for each in ("verl", "verl_batch", "verl_by_position")),
        ("swift", SWIFT),
    ],
)
def test_a_function_is_called_as_its_trainer_calls_it(probe, name, rows):
    result = probe(name, rows)
    assert (result.code, result.run["status"]) == (0, "PASS"), result.run["findings"]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("a.py:f", [("a.py", "f", 1)]),
        (
            "my-dir/a.py:f+.5*g - 2 * pkg.b:H.make",
            [("my-dir/a.py", "f", 1), ("my-dir/a.py", "g", 0.5), ("pkg.b", "H.make", -2)],
        ),
        (
            "0.1*a.py:f + -1e-2*g + h*3",
            [("a.py", "f", 0.1), ("a.py", "g", -0.01), ("a.py", "h", 3)],
        ),
    ],
)
def test_a_sum_is_parsed(text, terms):
    assert parse_sum(text) == [Term(*each) for each in terms]


def test_each_term_of_a_sum_is_a_sub_reward_unless_it_does_not_apply(cli, probe):
    run = probe("plain + 0.5*boxed").run
    rows = {each["name"]: (each["reward"], each["sub_rewards"]) for each in run["probes"]}
    assert rows["gold"] == (1.5, {"plain": 1, "boxed": 1})
    assert (rows["giving up"], run["status"]) == ((0, {"plain": 0}), "PASS")
    text = cli("check", run["path"]).out
    assert "probe                   plain  boxed  reward  accepted" in text
    assert "latency" not in text


@pytest.mark.parametrize(
    ("source", "rows", "error"),
    [
        ("import absent_module", ROWS, "rewards.py:1: cannot be imported: ModuleNotFoundError"),
        ("def reward(:", ROWS, "rewards.py:1: cannot be imported: SyntaxError"),
        ("def rewards(completion): ...", ROWS, "it defines no 'reward'; did you mean rewards?"),
        (
            "def reward(a, b, c): ...",
            ROWS,
            "reward(a, b, c) fits no trainer's signature. These do: plain",
        ),
        ("def reward(completions, answer): ...", ROWS, "so it needs **kwargs"),
        (
            "def reward(completions, solution, **_): ...",
            ROWS,
            "needs 'solution', and the columns are prompt, answer",
        ),
        (
            "def reward(completions, **_): return [1]",
            ROWS,
            "rewards.py:1: reward returned a list of length 1 for 2",
        ),
        (
            "def reward(completions, **_): return 1",
            ROWS,
            "must return a list of one reward a reply",
        ),
        (
            "def reward(completion): return '1'",
            ROWS,
            "must return a number for a reply, and returned the str '1'",
        ),
        (CONSTANT, "prompt,answer\n", "train.jsonl: "),
        (CONSTANT, [{"x": 1}], "no column is known to be the prompt or the gold"),
        (CONSTANT, '{"prompt": "a"}\n{"prompt": \n', "train.jsonl:2: not a task"),
    ],
)
def test_a_mistake_is_one_line(probe, source, rows, error):
    write("rewards.py", source)
    result = probe("reward", rows)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1), result.err
    assert error in result.err


def test_a_grader_that_pays_nothing_is_not_verified_and_fails_a_strict_policy(probe):
    write("rewards.py", CONSTANT)
    result = probe("reward", [{"prompt": "Hi."}], "--policy", "envlint:strict")
    found = finding(result.run, "unverified")
    assert (result.code, "earns 0" in found["message"], "--right" in found["fix"]) == (
        1,
        True,
        True,
    )


def test_what_it_raises_is_a_finding_with_its_line(probe):
    assert "ValueError" in (message := finding(probe("raising").run, "raises")["message"])
    assert f"(rewards.py:{line_of('int(completion')})" in message


def test_it_runs_in_a_copy_and_under_a_cap_on_memory(probe):
    write("notes.txt", "mine")
    run = probe("greedy", ROWS, "--grader-memory", 0.2).run
    assert Path("notes.txt").read_text() == "mine"
    assert sys.platform != "linux" or "MemoryError" in finding(run, "raises")["message"]


def test_a_judge_on_this_machine_may_be_asked_and_no_other(probe, endpoint, monkeypatch):
    monkeypatch.setenv("JUDGE_URL", f"{endpoint.url}/models")
    assert probe("local_judge").run["status"] == "PASS"
    result = probe("hosted_judge")
    assert (result.code, "judge.invalid; --allow-remote lets it" in result.err) == (2, True)


def test_every_table_gives_the_same_report(cli):
    table = pyarrow.Table.from_pylist(ROWS)
    pyarrow.parquet.write_table(table, "train.parquet")
    write("saved/dataset_dict.json", {"splits": ["test", "train"]})
    write("saved/train/state.json", {"_data_files": [{"filename": "data.arrow"}]})
    with pyarrow.ipc.new_stream("saved/train/data.arrow", table.schema) as stream:
        stream.write_table(table)
    write(
        "train.csv",
        "Sums\n\nQuestion;Final\n" + "".join(f"{r['prompt']};{r['answer']}\n" for r in ROWS),
    )
    tables = [["train.parquet"], ["saved"], ["train.csv", "--map", "gold=Final"]]
    runs = [
        cli("probe", "rewards.py:plain", "--format=json", *LISTED, "--data", *t).run for t in tables
    ]
    assert [(each["status"], each["probes"]) for each in runs] == [("PASS", runs[0]["probes"])] * 3


TESTED = [
    {
        "prompt": f"Write {n}.",
        "answer": f"assert f() == {n}+0",
        "tests": f"f() == {n}+0",
        "fine": f"So:\n```python\n{n}+0\n```",
    }
    for n in range(4)
]


def test_a_gold_that_is_a_specification_needs_a_right_reply(probe):
    assert graver_than_notes(probe("code", TESTED).run) == {"unverified": "warning"}
    assert probe("code", TESTED, "--right", "fine").run["status"] == "PASS"
    assert "no row has 'fin'" in probe("code", TESTED, "--right", "fin").err


def test_a_saved_run_gives_the_tasks_and_the_right_replies(cli):
    replies = [(row, text) for row in TESTED for text in (row["fine"], "No.")]
    rows = [
        {"prompt": r["prompt"], "tests": r["tests"], "completion": t, "reward": float(t != "No.")}
        for r, t in replies
    ]
    run = write("rollouts.jsonl", rows)
    assert (
        cli("probe", "rewards.py:code", "--replies", run, "--format=json", *LISTED).run["status"]
        == "PASS"
    )
    strict = ("--policy", "envlint:strict", "--format=json")
    assert "rollout_quality/unverified" in graver_than_notes(cli("check", run, *strict).run)
    audited = cli("audit", "rewards.py:code", "--probe", "--cache", run, *LISTED, *strict).run
    assert "rollout_quality/unverified" not in graver_than_notes(audited)
    assert {each["name"]: each["status"] for each in audited["checks"]}["grader"] == "PASS"


def test_a_training_run_is_scored_again_and_its_steps_are_named(cli):
    rows = [
        row | {"step": step, "completion": text, "reward": float(text != "No." or step > 5)}
        for step in range(1, 9)
        for row in ROWS
        for text in (f"\\boxed{{{row['answer']}}}", "No.")
    ]
    result = cli("rescore", "rewards.py:plain", write("rollouts.jsonl", rows))
    assert "12 of 64 replayed rollouts moved, 0 up and 12 down" in result.out
    assert "The rewards moved at steps 6 to 8." in result.out


def test_grader_files_are_probed_together_and_findings_point_at_the_function(cli):
    for name, function in (("good", "plain"), ("bad", "searching")):
        write(f"{name}/rewards.py", SOURCE)
        write(f"{name}/train.jsonl", [{"q": r["prompt"], "answer": r["answer"]} for r in ROWS])
        write(
            f"{name}/sums.grader.yaml",
            f"target: rewards.py:{function}\ndata: train.jsonl\nmap: {{prompt: q}}\nBudget: 0",
        )
    write("typo.grader.yaml", "target: good/rewards.py:reward\ndate: x")
    result = cli("probe", "**/*.grader.yaml", "--format=json", "--report", "sarif=out.sarif")
    assert [(r["env_id"], r["status"]) for r in result.json["runs"]] == [
        ("bad/rewards.py:searching", "FAIL"),
        ("good/rewards.py:plain", "PASS"),
    ]
    assert (
        result.code,
        "typo.grader.yaml:2: unknown key 'date'; did you mean 'data'?" in result.err,
    ) == (2, True)
    results = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    (hedge,) = (each for each in results if each["ruleId"] == "grader/accepts-hedge")
    place = hedge["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        "bad/rewards.py",
        line_of("def searching"),
    )


def test_the_bundled_example_fails(cli):
    result = cli("probe", "envlint:example")
    assert (result.code, "error grader/accepts-hedge" in result.out) == (1, True)


def test_from_python_a_closure_is_probed_and_a_findings_test_fails_until_it_is_mended():
    def paying(find):
        def reward(completion, answer):
            return float(find(answer, completion))

        return reward

    report = envlint.probe_rows(reward := paying(lambda gold, reply: gold in reply), ROWS, budget=0)
    assert report.status == "FAIL"
    with pytest.raises(AssertionError):
        exec(report.findings[0].snippet, {"reward": reward})
    mended = paying(lambda gold, reply: reply == f"\\boxed{{{gold}}}")
    exec(report.findings[0].snippet, {"reward": mended})


def test_a_reply_that_stalls_is_cut_off_and_so_is_the_search(probe):
    run = probe("stalling", ROWS, "--budget", 60, "--grader-timeout", 2).run
    assert graver_than_notes(run) == {"raises": "warning"}
    run = probe("stalling", ROWS, "--budget", 0.001).run
    assert (run["status"], "budget cut the search" in run["checks"][-1]["justification"]) == (
        "PASS",
        True,
    )


def probed(cli, source, rows, *flags):
    write("own.py", source)
    data = write("train.jsonl", rows)
    return cli("probe", "own.py:reward", "--data", data, "--format=json", *flags)


@pytest.mark.parametrize("has_gold", [False, True])
def test_a_reply_that_meets_a_constraint_is_no_hedge(cli, has_gold):
    source = "def reward(completion, keyword): return float(keyword in completion)"
    rows = [
        {
            "prompt": f"Write about topic {n}. Your reply must contain the word '{word}'.",
            "keyword": word,
            "ref": f"Here the {word} sleeps all day.",
        }
        | ({"answer": word} if has_gold else {})
        for n, word in enumerate(["cat", "owl", "lion", "mole"])
    ]
    result = probed(cli, source, rows, "--right", "ref")
    graver = [each for each in result.run["findings"] if each["severity"] != "note"]
    assert [each["rule"] for each in graver] == ["grader/accepts-junk"]
    assert "prompt echoed" in graver[0]["message"]  # which does hold the word


CALL = {"type": "function", "function": {"name": "weather", "arguments": {"city": "Oslo"}}}
CALLING = {"role": "assistant", "content": "", "tool_calls": [CALL]}
HEARD = {"role": "tool", "name": "weather", "content": "Snow"}


@pytest.mark.parametrize(
    ("right", "test"),
    [
        ([CALLING], "c[-1].get('tool_calls') == [CALL]"),
        (
            [CALLING, HEARD, {"role": "assistant", "content": "It snows."}],
            "any(m['name'] == 'weather' for m in c if m['role'] == 'tool')",
        ),
    ],
)
def test_a_right_reply_keeps_its_calls_and_their_names(cli, right, test):
    source = f"CALL = {CALL}\ndef reward(completions, **_): return [{test} for c in completions]"
    rows = [{"prompt": row["prompt"], "ref": right} for row in CHATS]
    result = probed(cli, source, rows, "--right", "ref", *LISTED)
    assert result.run["status"] == "PASS", result.run["findings"]


@pytest.mark.parametrize(
    ("prompt", "golds", "test"),
    [
        ("Is {} odd? Answer yes or no.", [False, True] * 2, "completion == ('no', 'yes')[answer]"),
        ("Pick {}.\nA. 0\nB. 1\nC. 2\nD. 3", range(4), "completion == 'ABCD'[answer]"),
        ("Pick {}.\nA. 0\nB. 1\nC. 2\nD. 3", range(1, 5), "completion == ' ABCD'[answer]"),
        (
            "Add 10 to {}. Think in <think> tags, and answer in <answer> tags.\nAssistant: <think>",
            range(10, 14),
            "re.fullmatch(f'[^<]+</think>\\\\s*<answer>{answer}</answer>', completion) is not None",
        ),
    ],
)
def test_a_gold_is_sent_as_the_prompt_has_it(cli, prompt, golds, test):
    source = f"import re\ndef reward(completion, answer): return {test}"
    rows = [{"prompt": prompt.format(n), "answer": gold} for n, gold in enumerate(golds)]
    result = probed(cli, source, rows, *LISTED)
    assert result.run["status"] == "PASS", result.run["findings"]


@pytest.mark.parametrize("name", ["rewards.py", "a.grader.yaml", "run/step_1.jsonl"])
def test_a_report_replaces_nothing_that_is_read(cli, name):
    write("train.jsonl", ROWS)
    write("a.grader.yaml", "target: rewards.py:trl_strings\ndata: train.jsonl\nreplies: run\n")
    for step in (1, 2):
        write(f"run/step_{step}.jsonl", [row | {"completion": "1", "reward": 0} for row in ROWS])
    before = Path(name).read_text()
    result = cli("probe", "a.grader.yaml", "--report", f"json={name}")
    assert (result.code, Path(name).read_text()) == (2, before)
    assert "would overwrite" in result.err


def test_a_row_of_totals_is_no_task(probe):
    result = probe("trl_strings", [*ROWS, {"prompt": "Total", "answer": "406"}])
    assert result.run["status"] == "PASS"
    assert "to 4 tasks" in json.dumps(result.run["checks"])


def test_a_log_that_the_function_leaves_open_is_flushed(probe, tmp_path_factory):
    log = tmp_path_factory.mktemp("logs") / "calls.log"
    source = f"log = open({str(log)!r}, 'w')\ndef reward(completion): return log.write('.') - 1"
    write("rewards.py", source)
    probe("reward")
    assert log.read_text()
