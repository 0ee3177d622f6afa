"""The bundled mappings, and the ways to declare one's own."""

import json

import pytest

from envlint.policy.declarations import read_mapping
from envlint.readers.fields import bundled_mapping, bundled_names
from tests.readers.samples import parquet, verl_row, wandb
from tests.support import HEALTHY, ROOT, write

OWN = [{"q": f"Q{n // 2}", "a": "A", "marks": {"right": n % 2, "neat": 1}} for n in range(4)]
FLAGS = [
    "--map",
    "prompt=q",
    "--map",
    "Completion=A",
    "--map",
    "reward=marks.right + 0.5*marks.neat",
]
FIELDS = "{prompt: q, completion: a, reward: marks.right + 0.5*marks.neat}"


@pytest.mark.parametrize("name", bundled_names()[:-1])
def test_a_copy_of_a_bundled_mapping_is_valid_and_reads_alike(name):
    assert read_mapping(ROOT / "formats" / f"{name}.yaml") == bundled_mapping(name)


def test_flags_map_columns_paths_and_sums(facts):
    found = facts(OWN, "[rollouts[].reward, stats.samples, run.metrics]", *FLAGS)
    assert found == [[0.5, 1.5, 0.5, 1.5], 2, ["marks.neat", "marks.right"]]


@pytest.mark.parametrize(
    "entry", [f"fields: {FIELDS}", "format: mappings/mine.yaml"], ids=["fields", "mapping"]
)
@pytest.mark.parametrize("files", ["", "files: dumps\n"])
def test_a_policy_says_which_files_to_read_how(cli, entry, files):
    write("mappings/mine.yaml", f"fields: {FIELDS}")
    write(".envlint.yaml", f"{files}inputs:\n  - files: dumps/*.jsonl\n    {entry}\n")
    write("dumps/first.jsonl", OWN)
    write("other/second.jsonl", OWN)
    run = cli("check", "--format=json").run
    assert (run["path"], run["stats"]["mean_reward"]) == ("dumps/first.jsonl", 1)


def test_inputs_are_a_part_of_the_digest(cli):
    def digest(policy):
        done = cli("check", HEALTHY, "--format=json", "--policy", write("p.yaml", policy))
        return done.json["policy"]["digest"]

    assert digest("version: 1") != digest("inputs: [{files: dumps, format: verl}]")


def test_a_format_can_be_named_where_it_is_not_recognised(facts):
    rows = [{"input": "Q", "output": "A", "score": 1, "uid": uid} for uid in ("a_0_0", "pad_0_0")]
    assert facts(rows, "[run.format, stats.rollouts]") == ["table", 2]
    assert facts(rows, "[run.format, stats.rollouts]", "--input-format=VERL") == ["verl", 1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--map", "reward"], "write FIELD=SOURCE"),
        (["--map", "rewrad=a"], "unknown field 'rewrad'; did you mean 'reward'?"),
        (["--map", "reward=a", "--map", "reward=q"], "'reward' takes one source"),
        (["--map", "reward=marks.rihgt"], "which no row has; the columns are q, a, marks"),
        (["--input-format", "vrel"], "did you mean 'verl'?"),
        (["--input-format", "missing.yaml"], "missing.yaml: no such file"),
        (["--input-format", "inspect"], "the sample has no id"),
    ],
)
def test_a_mistake_in_a_flag(cli, flags, cause):
    done = cli("check", write("run.jsonl", OWN), *flags)
    assert done.code == 2
    assert cause in done.err


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ("fields:\n  rewrad: a", "mine.yaml:2: unknown key 'rewrad'"),
        ("fields: {id: a}\nextract:\n  id: a", "mine.yaml:3: the pattern needs one group"),
        ("fields: {id: a}\nignore: ['(']", "mine.yaml:2: invalid regular expression"),
    ],
)
def test_a_mistake_in_a_mapping_has_its_line(cli, mapping, cause):
    assert cause in cli("check", HEALTHY, "--input-format", write("mine.yaml", mapping)).err


def test_verl_has_its_turns_step_and_sub_rewards(facts):
    turns = "<tool_call>{}</tool_call>\nuser\n<tool_response>0</tool_response>\nassistant\n#### 0"
    rows = [
        verl_row(step=7, acc=True, pred="0"),
        verl_row(1, 7, acc=False),
        verl_row(0, 7, output=turns),
    ]
    query = "[samples[].[step, system_prompt, prompt, gold, size], run.metrics, rollouts[].turns]"
    assert facts(rows, query) == [
        [[7, "Be brief.", "What is 0 + 0?", "0", 2], [7, "Be brief.", "What is 1 + 0?", "1", 1]],
        ["acc"],
        [1, 1, 2],
    ]


def test_verl_counts_a_session_once_and_drops_padding(facts):
    rows = [
        verl_row(uid="a_b_0_0", output="first"),
        verl_row(uid="a_b_0_1", output="last", input="With its history"),
        verl_row(uid="a_b_1_0", output="other"),
        verl_row(uid="pad0f_0_0", input="", output="", score=0),
    ]
    found = facts(rows, "[rollouts[].text, stats.samples, run.dropped]")
    assert found == [["last", "other"], 1, 1]


def test_verl_validation_has_the_true_total_in_reward(facts):
    assert facts([verl_row(score=0.2, reward=1.2)], "rollouts[0].reward") == 1.2


def test_skyrl_loses_its_special_tokens_and_sums_its_rewards(facts):
    row = {
        "input_prompt": "<|im_start|>user\nQ<|im_end|>\n<|im_start|>assistant\n",
        "output_response": "A<|im_end|>\n<|im_start|>user\nNo<|im_end|>\n"
        "<|im_start|>assistant\nB<|im_end|>",
        "score": [0, 0.25, 0, 0.5],
        "stop_reason": "length",
        "env_class": "gsm8k",
        "env_extras": {"reward_spec": {"ground_truth": "4"}},
        "data_source": "openai/gsm8k",
    }
    path = write("dumped_evals/global_step_20_evals/openai_gsm8k.jsonl", [row])
    write(path.with_name("aggregated_results.jsonl"), [{"eval/all/avg_score": 1}])
    query = "[run.env_id, samples[0].prompt, rollouts[0].[text, reward, gold, step, truncated]]"
    assert facts("dumped_evals", query) == ["openai/gsm8k", "Q", ["A\nB", 0.75, "4", 20, True]]


def trl_rows(weights=(1, 1), step=1, **added):
    scores = [(1.0, 0.0), (0.0, 0.5), (1.0, 0.5), (0.0, 0.0)]
    totals = [weights[0] * right + weights[1] * neat for right, neat in scores]
    return [
        {"step": step, "prompt": f"Q{task}", "completion": "A", "right": right, "neat": neat}
        | added
        | {"advantage": total - sum(totals) / 4}
        for task in range(3)
        for (right, neat), total in zip(scores, totals, strict=True)
    ]


@pytest.mark.parametrize("save", [parquet, wandb])
def test_trl_sums_its_reward_functions_and_nothing_else(facts, save):
    rows = trl_rows(words=12, solution="7", answer_parsed="7")
    rows[0]["neat"] = float("nan")  # The function did not apply.
    query = "[run.columns.reward, rollouts[:3].reward, samples[0].gold, run.notes[0]]"
    *found, note = facts(write("run", save(rows)), query)
    assert found == ["right + neat", [1, 0.5, 1.5], "7"]
    assert "the scores are summed" in note


@pytest.mark.parametrize("name", ["reward", "score", "reward_len"])
def test_a_trl_reward_function_may_have_any_name(facts, name):
    rows = [{name if key == "right" else key: row[key] for key in row} for row in trl_rows()]
    query = "[run.format, run.columns.reward, rollouts[:3].reward, run.metrics]"
    found = facts(write("completions_00001.parquet", parquet(rows)), query)
    assert found == ["trl", f"{name} + neat", [1, 0.5, 1.5], ["neat", name]]


def test_trl_says_where_the_advantages_contradict_the_sum(facts):
    rows = trl_rows()
    rows[4:8] = trl_rows((-1, 0))[4:8]
    path = write("run", parquet(rows))
    assert "--map reward='0.5*right + neat'" in facts(path, "run.notes[0]")
    assert facts(path, "run.notes", "--map=reward=neat") == []


@pytest.mark.parametrize("state", ["trainer_state.json", "checkpoint-10/trainer_state.json"])
def test_trl_weights_come_from_the_trainers_state(facts, state):
    means = [(0.1, 0.3), (0.2, 0.1), (0.7, 0.4), (0.9, 0.2)]
    history = [
        {"reward": 0.25 * a + 2 * b, "rewards/right/mean": a, "rewards/neat/mean": b}
        for a, b in means
    ]
    write(f"out/{state}", {"log_history": [*history, {"train_loss": 0.1}]})
    write("out/completions/completions_00001.parquet", parquet(trl_rows((0.25, 2), logged=0.5)))
    reward, (note,) = facts("out", "[run.columns.reward, run.notes]")
    assert reward == "0.25*right + 2*neat"
    assert "trainer_state.json" in note


def test_art_is_found_in_its_hidden_folder(facts):
    chat = [{"role": "user", "content": "Q"}, {"role": "assistant", "content": "A"}]
    empty = dict.fromkeys(["reward", "metrics", "metadata", "tools", "logs", "messages"])
    row = empty | {"reward": 1.0, "metrics": json.dumps({"right": True}), "messages": chat}
    rows = [{"group_index": 0} | row, {"group_index": 1} | row, {"group_index": 2} | empty]
    write(".art/p/models/m/trajectories/train/0010.parquet", parquet(rows))
    query = "[run.format, run.dropped, stats.samples, rollouts[0].[step, text, metrics]]"
    assert facts(".", query) == ["art", 1, 2, [10, "A", {"right": 1}]]


def test_tinker_has_no_text_which_is_not_an_empty_reply(cli):
    rows = [
        {"split": "train", "iteration": 3, "group_idx": n // 4, "traj_idx": n % 4, "tags": ["math"]}
        | {"total_reward": n % 2, "steps": [{"metrics": {"correct": n % 2}}]}
        for n in range(40)
    ]
    write("log/iteration_000003/train_rollout_summaries.jsonl", rows)
    run = cli("check", "log", "--format=json").run
    assert (run["format"], run["env_id"], run["findings"]) == ("tinker", "math", [])
    reasons = {each["rule"].partition("/")[2]: each["reason"] for each in run["not_checked"]}
    assert reasons["empty-reply"] == "the file does not record what the model wrote"
    assert reasons["duplicate-tasks"] == "the file does not record the prompts"
    assert {"repetition", "template-tokens", "length-bias", "unstated-format"} <= reasons.keys()
    assert "rollout_quality/flat-groups" in run["passed"]


@pytest.mark.parametrize(
    "query",
    [
        *(f"rollouts[?{fact}]" for fact in ("last_reply", "formats_conflict", "finished")),
        *(f"samples[?{fact}]" for fact in ("shares_prompt", "allows_variants")),
        "formats",
    ],
)
def test_a_rule_on_text_that_the_file_lacks_is_not_checked(cli, query):
    row = {"iteration": 3, "group_idx": 0, "total_reward": 1, "steps": []}
    write("log/train_rollout_summaries.jsonl", [row | {"traj_idx": n} for n in range(4)])
    case = {"if": "found", "severity": "warning", "message": "M"}
    rule = {"summary": "S", "let": {"found": query}, "cases": [case]}
    write("rules/own/text.yaml", rule)
    write(".envlint.yaml", "rule_dirs: [rules]")
    run = cli("check", "log", "--format=json").run
    assert "own/text" in [each["rule"] for each in run["not_checked"]]
