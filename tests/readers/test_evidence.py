"""What a file records reaches the rules, and its rows form the right tasks."""

import json

import pytest

from tests.support import DATA, SYSTEM, called, results, write

EDGES = DATA / "edges"


def node(role, content, parent=None):
    link = {} if parent is None else {"parent": parent}
    return {"message": {"role": role, "content": content}, "sampled": role == "assistant"} | link


def trace(nodes, prompt="Q", idx=0, **fields):
    task = {"data": {"idx": idx, "prompt": prompt, "answer": "1", "level": 3}, "key": prompt}
    rewards = {"correct": {"score": 1, "weight": 2}, "style": {"score": 0.5, "weight": 0}}
    return {"task": task, "nodes": nodes, "ok": True, "rewards": rewards} | fields


def test_a_row_keeps_its_id_step_info_and_calls(facts):
    turns = [*called("add", "Error: no memory", a=1), *called("add", "2", a=2)[:1]]
    row = {"example_id": "q-7", "step": "12", "info": {"tags": ["a"], "x": float("nan")}}
    rows = results(lambda *_: row | {"completion": turns}, tasks=1, each=1)
    assert facts(rows, "rollouts[0].[task_id, step, info, gold, ends_on]") == [
        *("q-7", 12, {"tags": ["a"], "x": None}, "100", "call")
    ]
    assert facts(rows, "rollouts[0].calls[].[name, arguments, reply, failed]") == [
        ["add", '{"a": 1}', "Error: no memory", True],
        ["add", '{"a": 2}', None, False],
    ]


def test_fields_saved_as_json_strings_give_the_same_facts(facts):
    extras = {"metrics": {"correct": 1}, "info": {"level": 2}, "timing": {"generation_ms": 900}}
    rows = results(lambda task, _: extras | ({} if task else {"completion": []}), tasks=2)
    as_text = [
        {k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in row.items()}
        for row in rows
    ]
    assert facts(as_text, "@") == facts(rows, "@")


def test_a_chat_saved_as_one_string_is_split_into_turns(facts):
    row = {"prompt": "user: Guess.", "completion": "assistant: A\nuser: No.\nassistant: B"}
    row["example_id"] = 0
    assert facts([row], "[samples[0].prompt, rollouts[0].text]") == ["Guess.", "A\nB"]


@pytest.mark.parametrize(
    ("fields", "stop"),
    [
        ({"stop_condition": "max_turns_reached"}, "completed"),
        ({"stop_condition": "max_turns_reached", "is_truncated": True}, "token_limit"),
        ({"stop_condition": "max_turns_reached", "completion": called("a", "b")}, "turn_limit"),
        ({"stop_condition": "timeout_reached", "is_truncated": True}, "time_limit"),
        ({"stop_condition": "sandbox_deadline"}, "time_limit"),
        ({"stop_condition": "prompt_too_long"}, "context_limit"),
        ({"stop_condition": "has_error"}, "error"),
        ({"stop_condition": "game_over"}, "completed"),
        ({}, None),
    ],
)
def test_the_kind_of_stop(facts, fields, stop):
    assert facts(results(lambda *_: fields, tasks=1, each=1), "rollouts[0].stop") == stop


@pytest.mark.parametrize(
    ("second", "tasks"),
    [
        ({"question": "What is 100 + 0?\nYou said 7 before."}, 1),
        (
            {
                "prompt": [
                    SYSTEM,
                    *called("a", "b"),
                    {"role": "user", "content": "What is 100 + 0?"},
                ]
            },
            1,
        ),
        ({"question": "What is 50 + 50?"}, 2),
        ({"answer": "7"}, 2),
        ({"step": 2}, 2),
    ],
    ids=["grown text", "grown history", "another prompt", "another gold", "another step"],
)
@pytest.mark.parametrize("order", [1, -1])
def test_one_id_is_one_task_only_if_its_prompt_merely_grows(facts, second, tasks, order):
    rows = results(lambda _, place: second if place else {}, tasks=1, each=2)[::order]
    assert facts(rows, "[length(samples), length(rollouts[?prompt_grew])]") == [tasks, 2 - tasks]


def test_a_number_that_goes_on_is_not_a_prompt_that_grew(facts):
    rows = results(lambda _, n: {"question": f"Spell {10**n}", "answer": ""}, tasks=1, each=2)
    assert facts(rows, "samples[].sample") == [0, 1]


def test_a_clock_in_the_prompt_makes_no_other_task(facts):
    rows = results(lambda t, p: {"question": f"[10:0{p}] What is 100 + {t}?"}, tasks=3)
    assert facts(rows, "[length(samples), length(rollouts[?prompt_grew])]") == [3, 0]


def test_two_joined_runs_keep_their_ids_and_get_numbers_of_their_own(facts):
    ids, numbers = facts(EDGES / "two_runs_joined", "[samples[].task_id, samples[].sample]")
    assert (ids, numbers) == ([*range(20), *range(20)], list(range(40)))


def test_old_ids_that_count_blocks_give_way_to_the_order_of_the_rows(facts):
    golds = "ABAABA"  # Three tasks twice over, two of which look alike.
    rows = [
        {"id": n // 2, "prompt": "[image]", "answer": g, "completion": g, "task": "default"}
        for n, g in enumerate(golds)
    ]
    assert facts(rows, "rollouts[].sample") == [0, 1, 2, 0, 1, 2]


MAIN = [node("user", "Q"), node("assistant", "main", 0)]


@pytest.mark.parametrize(
    ("nodes", "fields"),
    [
        ([*MAIN, node("user", "Help"), node("assistant", "side", 2)], {"root_reply": "main"}),
        ([*MAIN, node("user", "Help"), node("assistant", "main", 2)], {"root_reply": "main"}),
        (
            [
                node("user", "Title?"),
                node("assistant", "side", 0),
                MAIN[0],
                node("assistant", "main", 2),
            ],
            {},
        ),
        ([MAIN[0], node("assistant", "retried", 0), node("assistant", "main", 0)], {}),
    ],
    ids=["sub-agent last", "it says the same", "side call first", "a retry"],
)
def test_a_trace_is_read_along_the_branch_that_was_scored(facts, nodes, fields):
    found = facts([trace(nodes, **fields)], "[samples[0].prompt, rollouts[0].text]")
    assert found == ["Q", "main"]


def test_a_side_call_that_was_cut_does_not_truncate_the_rollout(facts):
    nodes = [*MAIN, node("user", "Help"), node("assistant", "si", 2)]
    calls = [{"node": 1, "finish_reason": "stop"}, {"node": 3, "finish_reason": "length"}]
    assert facts([trace(nodes, root_reply="main", calls=calls)], "stats.truncated") == 0


def test_seats_have_their_own_tasks_models_and_caps(facts):
    def seat(name, prompt, cap):
        config = {"model": f"{name}-model", "sampling": {"max_tokens": cap}}
        return trace(
            [node("user", prompt), MAIN[1]], prompt, agent={"name": name, "config": config}
        )

    episode = {"traces": [seat("solver", "Q", 100), seat("critic", "Review", None)]}
    write("configs/resolved/eval.json", {"model": "m", "sampling": {"max_tokens": 9}})
    assert facts([episode], "rollouts[].[sample, seat, model, max_tokens, info.level]") == [
        [0, "solver", "solver-model", 100, 3],
        [1, "critic", "critic-model", None, 3],
    ]
    assert facts([episode], "[run.model, run.max_tokens]") == [None, None]


def test_recorded_weights_tell_sub_rewards_from_counters(facts):
    rows = [trace(MAIN, metrics={"calls": 3})]
    assert facts(rows, "rewards[].[name, weight, weight_from]") == [
        ["correct", 2, "file"],
        ["style", 0, "file"],
    ]


def test_the_plan_counts_episodes_and_dropped_traces_do_not_count(facts, cli):
    assert facts(EDGES / "best_of_n_cut_short", "[run.planned_rollouts, stats.rollouts]") == [
        48,
        16,
    ]
    assert "rollouts that the producer dropped" in cli("check", EDGES / "dropped_traces").out


@pytest.mark.parametrize(
    ("own_ms", "latencies"),
    [((2000, 300_000), [2, 300]), ((2000, 3000), [300, 300]), ((2000,), [300])],
    ids=["it waited for its group", "the whole group stalled", "it has no group"],
)
def test_time_outside_the_phases_counts_unless_the_group_explains_it(facts, own_ms, latencies):
    def timed(_, place):
        return {"timing": {"generation_ms": own_ms[place], "total_ms": 300_000}}

    assert facts(results(timed, tasks=1, each=len(own_ms)), "rollouts[].latency_s") == latencies


def test_keys_with_any_prefix_are_hidden(cli):
    result = cli("check", EDGES / "keys_in_errors", "--format", "html")
    assert "Invalid API key provided: [redacted]" in result.out
    assert "DUMMY" not in result.out
