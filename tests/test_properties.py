"""Whatever the input: a result or a clear error, never a traceback."""

import json
from math import inf, nan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envlint.facts.text.answers import final_answer
from envlint.facts.text.golds import equals_gold, read_gold
from envlint.language.expressions import show
from envlint.language.yaml_files import read_yaml
from envlint.policy.declarations import default_measure
from tests import targets
from tests.readers import samples
from tests.support import BROKEN_TOOL, DATA, ROOT, cache

SEEDS = [
    cache(tasks=2, each=2, timing={"mean_s": 1, "calls": 4}, reward_errors=["KeyError"]),
    json.loads(BROKEN_TOOL.read_text().partition("\n")[0]),
    json.loads(
        (DATA / "verifiers-0.4.0-tool-errors" / "traces.jsonl").read_text().partition("\n")[0]
    ),
    samples.table_rows(1),
    [samples.verl_row(uid="a_0_0", acc=1)],
    [{"step": 1, "prompt": "Q", "completion": "A", "right": n, "advantage": n} for n in (0.0, 1.0)],
    samples.INSPECT_HEADER | {"samples": [samples.inspect_sample()]},
    samples.harbor_trial(exception_info={"exception_type": "E"}, step_results=[{"step_name": "a"}]),
    samples.nemo_row(reward_components={"a": 1}),
]
FILES = [
    *(json.dumps(each, indent=None if seed else 1).encode() for seed, each in enumerate(SEEDS)),
    samples.delimited(samples.table_rows(2), ";").encode(),
    samples.wandb(samples.table_rows(2)).encode(),
    samples.parquet(samples.table_rows(2)),
    samples.inspect_zip([samples.inspect_sample()]),
    *(pack(samples.jsonl(samples.table_rows(2))) for pack in samples.COMPRESSIONS.values()),
]
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=8)
    | st.sampled_from([10**400, -1.0, 1e-320, 1e99, "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["role", "text", "error", "start"]), inner, max_size=2)
    ),
    max_leaves=3,
)


def pieces(*words, most=12):
    return st.lists(st.sampled_from(words), max_size=most).map("".join)


def places(value):
    """Every (container, key) inside a JSON value."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [place for key in keys for place in [(value, key), *places(value[key])]]


@pytest.mark.slow
@settings(max_examples=600)
@given(data=st.data(), seed=st.sampled_from(range(len(SEEDS))))
def test_a_run_with_any_value_anywhere(data, seed):
    run = json.loads(json.dumps(SEEDS[seed]))
    for _ in range(data.draw(st.integers(1, 3))):
        container, key = data.draw(st.sampled_from(places(run)))
        container[key] = data.draw(values)
    assert targets.run(json.dumps(run).encode()) in targets.OUTCOMES


@settings(max_examples=500)
@given(
    seed=st.sampled_from(range(len(FILES))),
    at=st.integers(0, 3000),
    gap=st.integers(0, 4) | st.integers(0, 3000),
    junk=st.binary(max_size=4),
)
def test_a_run_with_any_bytes_spliced_in(seed, at, gap, junk):
    content, at = FILES[seed], at % len(FILES[seed])
    assert targets.run(content[:at] + junk + content[at + gap :]) in targets.OUTCOMES


YAML = (
    "a",
    "rules",
    ": ",
    "\n",
    "  ",
    "- ",
    "&x ",
    "*x",
    "[",
    "]",
    "{",
    "}",
    "'",
    '"',
    " #",
    "? ",
    "|",
    "---",
    "!",
    "1e3",
    ",",
    "\\",
    "\r",
    "é",
)


@settings(max_examples=300)
@given(pieces(*YAML))
def test_any_yaml(text):
    assert targets.policy(text.encode()) in targets.OUTCOMES


@settings(max_examples=150)
@given(data=st.data())
def test_a_policy_with_any_value_anywhere(data):
    policy = read_yaml(ROOT / "policies" / "organisation.yaml", "p")
    container, key = data.draw(st.sampled_from(places(policy)))
    container[key] = data.draw(values)
    assert targets.policy(json.dumps(policy).encode()) in targets.OUTCOMES


EXPRESSION = (
    "n",
    "rows",
    "s",
    "none",
    "0",
    "1e99",
    "'a'",
    " > ",
    " == ",
    " / ",
    " * ",
    " and ",
    " in ",
    "not ",
    "(",
    ")",
    "len(",
    "share(",
    "share_at_least(",
    "clip(",
    "count(",
    ", ",
    "[",
    "]",
    " if ",
    " else ",
    "{",
    "}",
    ":.0%",
)
QUERY = (
    "rollouts",
    "samples",
    "stats",
    "tools",
    "reward",
    "error",
    "metrics",
    ".",
    "[]",
    "[?",
    "[",
    "]",
    "[0]",
    "[::",
    "*",
    "@",
    " | ",
    " || ",
    " && ",
    "!",
    " > ",
    " == ",
    "`1`",
    "'a'",
    ",",
    "(",
    ")",
    "&",
    "{a: ",
    "}",
    "max_by(",
    "map(",
    "length(",
    "sum(",
    "tally(",
    "merge(",
    "not_null(",
)


@settings(max_examples=500)
@given(pieces(*EXPRESSION, most=7))
def test_any_expression_or_message(text):
    assert targets.expression(text.encode()) in targets.OUTCOMES


@settings(max_examples=500)
@given(pieces(*QUERY, most=7))
def test_any_query(text):
    assert targets.query(text.encode()) in targets.OUTCOMES


REPLY = (
    "\\boxed",
    "{",
    "}",
    "<answer>",
    "</answer>",
    "</think>",
    "####",
    "Answer:",
    "\n",
    " ",
    "```",
    "1",
    "0",
    "/",
    "e9",
    "-",
    ".",
    ",",
    "\\frac",
    "A",
    "yes",
    "=",
    "[",
    "]",
    "²",
    "٣",
    "\ud800",
)


@settings(max_examples=500)
@given(pieces(*REPLY), pieces(*REPLY, most=4))
def test_any_reply_and_gold(reply, gold):
    assert targets.reply(f"{gold}\0{reply}".encode(errors="surrogatepass")) == "result"


@given(
    st.integers(-(10**12), 10**12), st.integers(-(10**12), 10**12), st.text("abc \n.", max_size=50)
)
def test_a_boxed_integer_equals_the_gold_only_when_it_is_the_gold(said, gold, working):
    measure = default_measure()
    answer = final_answer(f"{working} \\boxed{{{said:,}}}", measure)
    assert equals_gold(answer, read_gold(str(said), measure), measure) is True
    assert equals_gold(answer, read_gold(str(gold), measure), measure) is (said == gold)


@settings(max_examples=200)
@given(st.binary(min_size=4, max_size=10))
def test_any_producer_s_rows_with_odd_values(data):
    assert targets.producer(data) in targets.OUTCOMES


@pytest.mark.parametrize(
    ("value", "shown"),
    [(2**63 + 1, f"{2**63 + 1:,}"), (10**400, f"{10**400:,}"), (inf, "inf"), (nan, "nan")],
    ids=["a hashed id", "past any float", "infinity", "NaN"],
)
def test_a_message_shows_any_number_as_it_is(value, shown):
    assert show(value, "") == shown


def test_a_harbor_reward_too_large_to_be_a_measurement_is_no_reward(facts):
    trials = [samples.harbor_trial(attempt=attempt) for attempt in (0, 1)]
    trials[0]["verifier_result"]["rewards"] = {"reward": 1e308}
    assert facts(trials, "rollouts[0].reward") is None


def test_a_step_too_large_to_be_one_is_not_recorded():
    assert targets.run(samples.jsonl([samples.episode(1), samples.episode(10**400)])) == "result"
