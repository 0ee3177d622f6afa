"""TRL and ms-swift, which save batches with neither groups nor a total."""

import random
from statistics import fmean, stdev

import pytest

from tests.readers.samples import parquet
from tests.support import write


def batch(step, size=4, prompts="aabc", weights=(1, 1), scaled=True, **extras):
    """A prompt that is a star differs for each rollout."""
    dice, rows = random.Random(step), []
    for prompt in prompts:
        scores = [(float(dice.random() < 0.5), dice.choice([0.0, 0.25])) for _ in range(size)]
        totals = [weights[0] * right + weights[1] * neat for right, neat in scores]
        scale = stdev(totals) + 1e-4 if scaled else 1
        shared = dice.random()
        rows += [
            {"step": step, "prompt": f"{step}{prompt}".replace("*", str(dice.random()))}
            | {"completion": f"A{dice.random()}", "right": right, "neat": neat}
            | {name: value(dice, shared) for name, value in extras.items()}
            | {"advantage": (total - fmean(totals)) / scale}
            for (right, neat), total in zip(scores, totals, strict=True)
        ]
    return rows


def save(*batches):
    for step, rows in enumerate(batches, 1):
        saved = [row | {"step": step} for row in rows]
        write(f"out/completions/completions_{step:05}.parquet", parquet(saved))
    return "out"


def lists(rows, step=None):
    line = {key: [row[key] for row in rows] for key in rows[0]}
    line["step"] = [str(step or each) for each in line["step"]]
    line["advantages"] = line.pop("advantage")
    return line | {"entropy": [0.5 + at for at in range(len(rows))]}


@pytest.mark.parametrize("prompts", ["aabc", "aaaa", "****", "a*bb", "a"])
@pytest.mark.parametrize("size", [2, 3, 4, 8])
@pytest.mark.parametrize("scaled", [True, False])
def test_a_group_is_so_many_adjacent_rows(facts, prompts, size, scaled):
    run = save(*(batch(step, size, prompts, scaled=scaled) for step in range(6)))
    sizes, reward = facts(run, "[samples[].size, run.columns.reward]")
    assert (sizes, reward) == ([size] * 6 * len(prompts), "right + neat")


def test_a_flat_step_has_the_groups_of_the_others(facts):
    flat = [row | {"right": 0.0, "neat": 0.0, "advantage": 0.0} for row in batch(1, 4, "**")]
    assert facts(save(flat, batch(2, 4, "**"), batch(3, 4, "**")), "samples[].size") == [4] * 6


def test_a_run_that_is_all_flat_goes_by_its_prompts(facts):
    flat = {"right": 0.0, "neat": 0.0, "advantage": 0.0}
    run = save(*([row | flat for row in batch(step, 6, "ab")] for step in range(2)))
    assert facts(run, "samples[].size") == [6] * 4


def test_rows_in_another_order_go_by_their_prompts(facts):
    rows = sorted(batch(1, prompts="abcd"), key=lambda row: row["completion"])
    assert facts(save(rows), "samples[].size") == [4] * 4


@pytest.mark.parametrize(
    ("weights", "reward"),
    [((1, 1), "right + neat"), ((2, 1), "right + 0.5*neat"), ((0, 1), "neat"), ((1, 0), "right")],
)
@pytest.mark.parametrize("extra", [lambda dice, _: dice.random(), lambda _, shared: shared])
def test_a_logged_extra_is_no_part_of_the_reward(facts, weights, reward, extra):
    run = save(*(batch(step, weights=weights, seconds=extra) for step in range(4)))
    assert facts(run, "run.columns.reward") == reward


def test_a_reward_that_has_not_varied_yet_is_kept(facts):
    run = save(*(batch(step, tags=lambda *_: 1.0) for step in range(2)))
    assert facts(run, "run.columns.reward") == "right + neat + tags"


def test_a_batch_that_is_saved_again_counts_once(facts):
    run = save(*(batch(step // 3) for step in range(9)))
    steps, notes = facts(run, "[steps[].step, run.notes]")
    assert steps == [1, 4, 7]
    assert notes[-1].endswith("steps left out: 6.")


@pytest.mark.parametrize(("tasks", "rollouts"), [(1, 4), (4, 16), (100, 16)])
def test_a_step_that_was_evaluated_is_no_training_step(facts, tasks, rollouts):
    log = {"step": 2, "eval_reward": 0.5, "eval_runtime": 4.0, "eval_samples_per_second": tasks / 4}
    write("out/checkpoint-3/trainer_state.json", {"log_history": [log]})
    found = facts(save(*map(batch, range(3))), "[steps[].step, evaluations[].[step, rollouts]]")
    assert found == [[1, 3], [[2, rollouts]]]


def test_swift_has_a_batch_on_each_line(facts):
    first, second, tested = (lists(batch(n, prompts="aa*"), min(n, 2)) for n in (1, 2, 3))
    lines = [first, second, tested, tested, lists(batch(4)), lists(batch(4), 5), lists(batch(4), 5)]
    write("out/v0-20261201-101500/completions.jsonl", lines)
    query = "[run.format, run.columns.reward, steps[].[step, groups], evaluations[].[step, groups]]"
    assert facts("out", query) == ["swift", "right + neat", [[1, 3], [2, 3], [4, 4]], [[2, 3]]]
    assert facts("out", "rollouts[13].text") == second["completion"][1]


def test_swift_s_batches_are_not_taken_for_rollouts_where_the_rewards_cannot_be_found(cli):
    result = cli("check", write("completions.jsonl", [dict(reversed(lists(batch(1)).items()))]))
    assert (result.code, "--map reward=" in result.err) == (2, True)


def test_swift_under_megatron_and_ray(facts):
    lines = [lists(batch(step)) for step in (1, 2)]
    for line in lines:
        line["gen_step"] = list(map(int, line.pop("step")))
    write("megatron/completions.jsonl", lines)
    row = {"prompt": "Q", "completion": "A", "reward": 1.0}
    write("ray/completions.jsonl", [{"gen_step": n // 2} | row for n in range(4)])
    assert facts("megatron", "steps[].[step, groups]") == [[1, 4], [2, 4]]
    assert facts("ray", "steps[].[step, rollouts]") == [[0, 2], [1, 2]]


def test_a_list_that_is_too_short_is_not_matched_to_rollouts(facts):
    line = lists(batch(1)) | {"solution": ["7"] * 12}
    assert facts([line], "samples[?gold]") == []


def test_an_evaluation_may_have_one_rollout_a_task(facts):
    log = {"step": 2, "eval_reward": 0.5, "eval_runtime": 1.0, "eval_samples_per_second": 4}
    write("out/trainer_state.json", {"log_history": [log]})
    tested = [row | {"advantage": 0.0} for row in batch(9, prompts="*")]
    run = save(batch(1), batch(2)[4:] + tested, batch(3))
    assert facts(run, "evaluations[].[rollouts, groups]") == [[4, 4]]


def test_swift_evaluates_at_the_start_and_where_its_log_says(facts):
    write("out/completions.jsonl", [lists(batch(step)) for step in (0, 5, 7, 10)])
    write("out/logging.jsonl", [{"eval_reward": 0.5, "global_step/max_steps": "7/10"}])
    assert facts("out", "[steps[].step, evaluations[].step]") == [[5, 10], [0, 7]]


def test_an_extra_is_left_out_where_no_weights_fit(facts):
    pairs = (
        batch(step, 2, weights=(1, 8), seconds=lambda d, _: 9 * d.random()) for step in range(9)
    )
    assert "seconds" not in facts(save(*pairs), "run.columns.reward")
