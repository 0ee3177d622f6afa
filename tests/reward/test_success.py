"""What counts as success, and what the reward is made of."""

import random

import pytest

import envlint
from tests.support import HEALTHY, WRONG_LESSON, called, results, write


def ungraded(rewards):
    return results(lambda t, p: {"answer": "", "reward": rewards[t]}, tasks=len(rewards), each=1)


@pytest.mark.parametrize(
    ("rewards", "paid", "basis"),
    [
        ([0] * 10 + [1] * 9 + [-1], 9, "clusters"),
        ([0] * 10 + [1] * 9 + [100], 10, "clusters"),
        ([0] * 5 + [0.2] * 9 + [1.2] * 6, 6, "clusters"),
        ([-7] * 15 + [-6] * 5, 5, "clusters"),
        (list(range(20)), 10, "upper_part"),
        ([0] * 19 + [1], 1, "assumed"),
        ([0] * 19 + [-1], 0, "assumed"),
        ([1] * 19 + [100], 20, "assumed"),
        ([0.2] * 20, 0, "assumed"),
    ],
)
def test_success_without_golds(facts, rewards, paid, basis):
    assert facts(ungraded(rewards), "[length(paid_rollouts), pay.basis]") == [paid, basis]


def test_one_right_answer_is_enough_to_place_success_above_a_bonus(facts):
    def change(task, place):
        if (task, place) == (0, 0):
            return {"text": "\\boxed{100}", "reward": 1.2}
        return {"text": "\\boxed{1}", "reward": 0.2} if place else {"text": "Hm.\nNo.", "reward": 0}

    assert facts(results(change), "[length(paid_rollouts), pay.basis]") == [1, "golds"]


@pytest.mark.parametrize("shift", [0, -1, 50])
def test_a_mild_penalty_on_answers_that_are_all_right_leaves_them_paid(facts, shift):
    draw = random.Random(0)
    rows = results(
        lambda t, _: {"text": f"\\boxed{{{100 + t}}}", "reward": shift + 1 - draw.random() / 5}
    )
    assert facts(rows, "length(unpaid_rollouts)") == 0


def weighted(weights, **more):
    draw = random.Random(0)

    def change(task, place):
        parts = {"hit": (task + place) % 2, "tidy": draw.randint(0, 1), "short": draw.random()}
        parts |= {name: make(parts) for name, make in more.items()}
        reward = sum(weight * parts[name] for name, weight in weights.items())
        return {"reward": reward, "metrics": parts | {"num_turns": 1}}

    return results(change)


def test_weights_are_recovered_and_the_shares_add_up(facts):
    rows = weighted({"hit": 2, "short": -0.5})
    rows[3]["reward"] = 99
    parts = facts(rows, "rewards")
    assert [(p["name"], p["weight"], p["role"]) for p in parts] == [
        ("hit", 2, "correctness"),
        ("short", -0.5, None),
        ("tidy", 0, None),
    ]
    assert sum(part["share"] for part in parts) == pytest.approx(1, abs=0.001)
    assert facts(rows, "[pay.metric, pay.basis]") == ["hit", "sub_reward"]


def test_a_weight_that_cannot_be_known_says_why(facts):
    rows = weighted({"hit": 1, "tidy": 1}, neat=lambda parts: parts["tidy"], fixed=lambda _: 1)
    assert dict(facts(rows, "rewards[?weight == null].[name, weight_from]")) == {
        "tidy": "collinear",
        "neat": "collinear",
        "fixed": "constant",
    }
    for row in rows:
        row["reward"] *= row["metrics"]["short"]
    assert facts(rows, "rewards[?name == 'hit'].weight_from") == ["no_fit"]


def test_a_counter_is_no_sub_reward_whatever_its_name(facts):
    def change(task, place):
        turns = [*called("look", "x") * place, {"role": "assistant", "content": "Done."}]
        return {"completion": turns, "metrics": {"hit": (task + place) % 2, "zeal": place}}

    assert facts(results(change), "rewards[].name") == ["hit"]


def test_the_advantage_is_the_reward_less_its_groups_mean(facts):
    rows = results(lambda _, p: {"reward": p, "error": "E()" if p == 3 else None}, tasks=1)
    assert facts(rows, "map(&advantage, rollouts)") == [-1, 0, 1, None]


@pytest.mark.parametrize(
    ("run", "teaches"),
    [
        (HEALTHY, "tend to have the right answer."),
        (WRONG_LESSON, "the right answer; among equally right ones, more tool calls."),
        (
            weighted({"hit": 1, "short": 0.01}),
            "the right answer; among equally right ones, more short.",
        ),
        (results(each=1), "how the reward ranks them was not measured."),
        (results(lambda *_: {"reward": 1}), "teaches nothing."),
    ],
    ids=["sound", "farmed", "tie-break", "no groups", "flat"],
)
def test_what_the_reward_teaches(run, teaches):
    path = write("results.jsonl", run) if isinstance(run, list) else run
    assert envlint.lint(path).runs[0].reward.teaches.endswith(teaches)


@pytest.mark.parametrize("name", ["text", "markdown", "html", "json"])
def test_each_report_with_room_has_the_anatomy(cli, name):
    out = cli("check", WRONG_LESSON, "--format", name).out
    assert all(each in out for each in ("tool_bonus", "more tool calls", "solved at least 1"))
    assert "36%" in out or name == "json"


def test_a_bonus_for_the_format_is_no_success_where_the_other_part_is_dead(facts):
    def change(task, place):
        tidy = int(task % 3 == 0 or place > 1)
        return {"reward": 5 * tidy, "metrics": {"checker": 0, "format": tidy}}

    assert facts(results(change), "length(paid_rollouts)") == 0
