"""One rollout on the page."""

import json
import re

import pytest

from tests.support import BROKEN_TOOL, HOSTILE, TRUNCATED, cache, called, cut, results, write

CODE = 'def add(a, b):\n    return a + b  # "sum"\n'


def answer(text="\\boxed{100}"):
    return {"role": "assistant", "content": text}


def texts(element):
    """Exactly as a browser shows them."""
    return ["".join(each.pieces()).removeprefix("\n") for each in element.of_tag("pre")]


@pytest.fixture
def rollout(page):
    def show(**fields):
        rows = results(lambda *_: fields, tasks=1, each=1)
        return page(write("results.jsonl", rows)).by_id("run1-task0-0")

    return show


def test_a_transcript_has_the_prompt_the_tool_calls_and_the_answers(page):
    text = page(BROKEN_TOOL).text
    assert "Gold answer 18 Extracted answer 18 Reward 1" in text
    assert "user What is 14 + 12? tool call add a 14 b 12 tool reply add" in text
    assert "calculator backend unavailable assistant The calculator failed" in text


def test_long_texts_and_long_episodes_lose_their_middles(page):
    turns = [{"role": "assistant", "content": f"turn {n} " + "ab " * 300} for n in range(200)]
    long = [{"text": "Start " + "word " * 40_000 + "end."}, {"messages": turns}]
    shown = page(write("run.json", cache(lambda _, place: long[place], tasks=25, each=2)))
    assert len(shown.source) < 2_000_000
    assert re.search(r"Start word .{1,40000} characters left out …\] .{1,40000} end\.", shown.text)
    assert "turn 0 " in shown.text and "turn 199 " in shown.text
    assert "140 messages left out" in shown.text


def test_a_long_error_a_long_gold_and_many_metrics_are_whole(rollout):
    error, gold = "Error: " + "cause " * 150 + "last", "line\n" * 900 + "end"
    shown = rollout(error=error, answer=gold, metrics={f"m{n}": n for n in range(60)})
    assert texts(shown)[-2:] == [error, gold]
    assert "m59 59" in shown.text and "shortened" not in shown.text


@pytest.mark.parametrize(
    ("fields", "mark"),
    [
        ({"error": "Error: " + "cause " * 900}, "…"),
        ({"answer": "line\n" * 90_000}, "characters left out"),
        ({"metrics": {f"m{n}": n for n in range(230)}}, "and 30 more metrics"),
        ({"completion": [answer()] * 300}, "messages left out"),
    ],
    ids=["error", "gold", "metrics", "turns"],
)
def test_what_is_cut_has_a_mark_and_the_way_to_the_rest(rollout, fields, mark):
    text = rollout(**fields).of_class("transcript")[0].text
    assert mark in text and text.endswith("shortened All of it is at results.jsonl, line 1")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"code": CODE, "timeout": 5}, {"code": CODE, "timeout": "5"}),
        (
            {"cmd": ["sh", CODE], "env": {"a": 1}},
            {"cmd[0]": "sh", "cmd[1]": CODE, "env": '{"a": 1}'},
        ),
        ({"edits": [{"new": CODE, "old": ""}]}, {"edits[0].new": CODE, "edits[0].old": '""'}),
    ],
)
def test_code_in_a_tool_call_is_code(rollout, arguments, expected):
    call = rollout(completion=[*called("run", "ok", **arguments), answer()]).of_class("model")[0]
    assert dict(zip([e.text for e in call.of_tag("var")], texts(call), strict=True)) == expected


def test_a_tool_reply_is_set_out_only_where_json_hides_its_lines(rollout):
    plain, output = '{"id": 7}', json.dumps({"stdout": CODE})
    turns = rollout(completion=[*called("a", plain), *called("b", output)]).of_class("turns")[0]
    assert texts(turns) == ["{}", plain, "{}", CODE]


def test_arguments_are_never_markup_or_a_key(rollout):
    key, nested = "a1" * 12, json.loads("[" * 200 + '"x\\n"' + "]" * 200)
    shown = rollout(
        completion=called(HOSTILE, "ok", api_key=key, deep=nested, **{HOSTILE: HOSTILE})
    )
    assert key not in shown.text and "api_key [redacted]" in shown.text
    assert "<img src=x" in shown.of_tag("var")[-1].text and shown.of_tag("img") == []


def test_a_quoted_tool_reply_is_linked_marked_and_kept_from_a_long_episode(page):
    sound = [turn for n in range(50) for turn in called("look", f"page {n}", n=n)]
    turns = [*sound, *called("add", "ConnectionError: connection refused", a=1), *sound, answer()]
    shown = page(write("results.jsonl", results(lambda *_: {"completion": turns}, 8, 2)))
    reply = shown.target(shown.link("its tool reply"))
    assert reply.text == "tool reply add failure ConnectionError: connection refused"
    assert len(shown.by_id("run1-task0-0").of_class("failed")) == 1


def test_a_prompt_with_no_roles_is_called_a_prompt(rollout):
    assert rollout(prompt="What is 1 + 1?").of_class("message")[0].text == "prompt What is 1 + 1?"


def test_a_quoted_error_is_linked(page):
    shown = page(write("run.json", cache(cut(4, error="TimeoutError: too slow", truncated=False))))
    assert shown.target(shown.link("its error")).text == "error TimeoutError: too slow"


@pytest.mark.parametrize(
    ("fields", "ending"),
    [
        ({"stop_condition": "max_turns_reached"}, "finished"),
        ({"stop_condition": "no_tools_called", "is_truncated": True}, "cut off at the token cap"),
        ({"stop_condition": "solved", "is_truncated": True}, "cut off at the token cap (solved)"),
        ({"stop_condition": "max_turns_reached", "error": "ModelError"}, "on an error"),
        (
            {"stop_condition": "max_turns_reached", "completion": called("a", "ok") * 2},
            "out of turns (max_turns_reached)",
        ),
    ],
)
def test_the_ending_does_not_mislead(rollout, fields, ending):
    assert rollout(**fields).of_class("facts")[0].text.endswith(f"Ending {ending}")


def test_a_cut_reply_is_not_said_to_be_out_of_turns(page):
    text = page(TRUNCATED).text
    assert "max_turns_reached" not in text and text.count("cut off at the token cap") == 116
