"""Each producer's real files give the same records."""

import io
import json

import pytest
from msgspec.structs import astuple

from envlint.readers.producers.cache import CacheReader
from envlint.readers.registry import open_run
from envlint.readers.transcript import ToolCall
from tests.support import BROKEN_TOOL, DATA, HEALTHY, TRUNCATED, cache, results, write

FILES = sorted([*DATA.glob("*/*.jsonl"), *DATA.glob("*/rollouts.json"), HEALTHY, BROKEN_TOOL])


def read(path):
    with open_run(str(path)) as reader:
        return list(reader), reader.header()


def row(**fields):
    chat = {
        "prompt": [{"role": "user", "content": "Q"}],
        "completion": [{"role": "assistant", "content": "A"}],
    }
    return {"example_id": 0, "reward": 1.0} | chat | fields


def trace(**fields):
    nodes = [
        {"message": {"role": "user", "content": "Q"}, "sampled": False},
        {"message": {"role": "assistant", "content": "A"}, "sampled": True},
    ]
    return {
        "task": {"data": {"idx": 0}},
        "nodes": nodes,
        "ok": True,
        "rewards": {"a": 1.0},
    } | fields


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.parent.name)
def test_a_locator_fetches_the_same_rollout_and_its_line(path):
    lines = path.read_text(encoding="utf-8").split("\n")
    with open_run(str(path)) as reader:
        for streamed in list(reader):
            fetched = reader.fetch(streamed.locator)
            assert astuple(fetched._replace(line=0)) == astuple(streamed._replace(line=0))
            below = "".join(lines[fetched.line - 1 : fetched.line + 1])
            assert below.lstrip().startswith("{")
            assert path.suffix == ".jsonl" or json.dumps(fetched.text) in below


def test_format_comes_from_content_not_from_the_name():
    assert read(write("results.jsonl", HEALTHY.read_bytes()))[1].format == "cache"
    assert read(write("a/rollouts.json", TRUNCATED.read_bytes()))[1].format == "results"
    assert read(write("b/results.jsonl", [trace()]))[1].format == "traces"


def test_cache_header():
    _, header = read(HEALTHY)
    assert (header.env_id, header.model, header.concurrency) == ("sums", "scripted", 8)
    assert (header.planned_rollouts, header.timing["p90_s"]) == (160, 0.342)


def test_old_cache_has_errors_but_no_flag():
    rows, header = read(DATA / "rlenv-audit-0.3.6-errors" / "rollouts.json")
    assert header.records_errors
    assert {each.truncated for each in rows} == {None}
    assert {each.error for each in rows} == {None, "InternalServerError", "RateLimitError"}


def test_ids_that_span_tasks_give_way_to_prompts():
    rows, header = read(DATA / "verifiers-0.1.5-truncated" / "results.jsonl")
    assert (
        len({each.task_id for each in rows})
        == len({(each.task_id, each.gold) for each in rows})
        == 8
    )
    assert (header.records_errors, header.env_id, header.max_tokens) == (False, "sums", 256)
    assert rows[1].metrics == {"correct": 1.0, "has_box": 1.0}


def test_ids_that_name_tasks_are_kept_even_where_prompts_repeat():
    old = [
        {key: value for key, value in row(id=n // 2, task="default").items() if key != "example_id"}
        for n in range(4)
    ]
    assert [each.task_id for each in read(write("results.jsonl", old))[0]] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("timing", "latency"),
    [
        ({"generation_ms": 1500, "scoring_ms": 500, "total_ms": 9000}, 2.0),
        ({"timing": {"generation_ms": 1500, "scoring_ms": 500, "total_ms": 9000}}, 2.0),
        ({"generation_ms": 0.0, "scoring_ms": 282.0}, None),
        ({"generation_ms": 1.9, "scoring_ms": 0.0}, None),
        ({}, None),
    ],
)
def test_legacy_latency_leaves_out_the_wait_and_times_that_are_not_real(timing, latency):
    assert read(write("results.jsonl", [row(**timing)]))[0][0].latency_s == latency


@pytest.mark.parametrize(("generation_start", "latency"), [(10, 6), (12, 8)])
def test_setup_counts_once(generation_start, latency):
    timing = {
        "setup": {"start": 10, "duration": 2},
        "generation": {"start": generation_start, "duration": 5},
        "scoring": {"duration": 1},
        "total": 60,
    }
    assert read(write("results.jsonl", [row(timing=timing)]))[0][0].latency_s == latency


@pytest.mark.parametrize(
    "call",
    [
        '{"id": "1", "name": "add", "arguments": "{}"}',
        '{"id": "1", "function": {"name": "add", "arguments": "{}"}}',
        {"id": "1", "type": "function", "name": "add", "arguments": "{}"},
    ],
)
def test_tool_calls_in_every_spelling(call):
    completion = [{"role": "assistant", "content": None, "tool_calls": [call]}]
    (message,) = read(write("results.jsonl", [row(completion=completion)]))[0][0].messages
    assert (message.text, message.calls) == ("", [ToolCall("1", "add", "{}")])


def test_content_parts_and_plain_strings():
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {}}]
    rows, _ = read(
        write("results.jsonl", [row(prompt=[{"role": "user", "content": parts}], completion="Hi")])
    )
    assert (rows[0].prompt[0].text, rows[0].prompt[0].has_media, rows[0].text) == (
        "Look",
        True,
        "Hi",
    )


def test_the_real_error_text_is_kept_and_a_key_in_it_is_not():
    error = {
        "error": "ModelError",
        "message": "ModelError",
        "error_chain_repr": "401: bad key sk-" + "a" * 30,
    }
    (only,), _ = read(write("results.jsonl", [row(error=error)]))
    assert (only.error, only.error_message) == ("ModelError", "401: bad key [redacted]")


def test_v1_reward_is_weighted_and_null_if_a_part_is():
    weighted = {"a": {"score": 1.0, "weight": 1.0}, "b": {"score": 0.5, "weight": 0.25}}
    rows, _ = read(
        write("traces.jsonl", [trace(rewards=r) for r in (weighted, {"a": 1, "b": None}, {})])
    )
    assert [each.reward for each in rows] == [1.125, None, None]


@pytest.mark.parametrize(
    ("fields", "truncated"),
    [
        ({"calls": [{"finish_reason": "length"}]}, True),
        ({"calls": [{"finish_reason": "length"}, {"error": {"type": "X"}}]}, True),
        ({"calls": [{"finish_reason": "length"}, {"finish_reason": "stop"}]}, False),
        ({"stop_condition": "max_turns"}, True),
        ({"stop_condition": "agent_timeout"}, False),
    ],
)
def test_v1_truncation_follows_the_library(fields, truncated):
    assert read(write("traces.jsonl", [trace(**fields)]))[0][0].truncated is truncated


def test_v1_errors_at_either_level_and_not_from_a_retry():
    error = [{"type": "Boom", "message": "it broke"}]
    episodes = [
        {"traces": [trace(errors=error)], "ok": True},
        {"traces": [trace(ok=False, errors=error)], "errors": []},
        {"traces": [], "ok": False, "errors": error, "task": {"data": {"idx": 1, "prompt": "Q"}}},
    ]
    rows, _ = read(write("traces.jsonl", episodes))
    assert [each.error for each in rows] == [None, "Boom", "Boom"]
    assert rows[2].prompt[0].text == "Q"


def test_v1_episode_counts_only_the_agents_under_training():
    episode = {"traces": [trace(agent={"trainable": False}), trace(), trace(rewards={"a": 0})]}
    assert [each.reward for each in read(write("traces.jsonl", [episode]))[0]] == [1, 0]


def test_v1_latency_ignores_phases_that_never_ran():
    rows, header = read(DATA / "verifiers-0.2.0-v1-errors" / "traces.jsonl")
    assert all(0 < each.latency_s < 2 for each in rows)
    assert (header.env_id, header.concurrency, header.planned_rollouts) == ("sums-v1", 4, 32)


def test_fetching_from_a_cache_does_not_read_the_whole_group_each_time():
    class Counting(io.BytesIO):
        taken = 0

        def read(self, size):
            self.taken += len(data := super().read(size))
            return data

    file = Counting(json.dumps(cache(tasks=2, each=100), indent=1).encode())
    reader = CacheReader(file, "run")
    rows = sorted(reader, key=lambda each: each.locator.place)  # The two tasks take turns.
    assert [reader.fetch(each.locator).text for each in rows] == [each.text for each in rows]
    assert file.taken < 6 * len(file.getvalue())


def test_adjacent_rows_keep_metadata_that_python_calls_equal(facts):
    targets = [1, True, 0, False]
    rows = results(lambda _, place: {"info": {"target": targets[place]}}, tasks=1)
    assert list(map(repr, facts(rows, "rollouts[].info.target"))) == list(map(repr, targets))
