"""The fast path against the library, on the same rows as plain dicts."""

import jmespath
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from envlint.engine.rule_tests import document_from
from envlint.errors import Mistake
from envlint.language.expressions import compile_expression
from envlint.language.queries import Names, compile_query
from envlint.language.scope import Facts, Scope
from envlint.language.types import NUMBER, list_of
from envlint.language.yaml_files import parse_yaml
from envlint.policy.declarations import default_measure
from envlint.records import plain

FIELDS = {
    ("reward", "latency_s", "sample", "metrics.a", "tool_calls", "(env_s || `1`)"): [
        "`0`",
        "`1`",
        "`0.5`",
        "`-1`",
        "`null`",
        "output_tokens",
    ],
    ("error", "final_answer", "stop_reason"): ["'Boom'", "''", "'100'", "`null`"],
    ("truncated", "correct", "paid", "markers", "loops"): ["`true`", "`false`", "`null`"],
}
comparisons = st.one_of(
    st.tuples(
        st.sampled_from(fields),
        st.sampled_from(["==", "!=", "<", "<=", ">", ">="]),
        st.sampled_from(values),
    ).map(" ".join)
    for fields, values in FIELDS.items()
)
flags = st.sampled_from(
    [
        "error",
        "truncated",
        "correct",
        "paid",
        "markers",
        "final_answer",
        "metrics",
        "loops",
        "has_gold",
    ]
)
# The kind of these is not known at load, so that a 0 among their values is not refused there.
any_field = st.sampled_from([field for fields in FIELDS for field in fields] + ["info.n", "gold"])
mixed = st.one_of(
    st.tuples(any_field, any_field).map(lambda pair: "not_null({}, {})".format(*pair)),
    st.tuples(any_field, any_field).map(lambda pair: "[{}, {}][-1]".format(*pair)),
    st.tuples(any_field, st.sampled_from(["`0`", "`false`", "''", "`[]`"])).map(
        lambda pair: "({} || {})".format(*pair)
    ),
    st.sampled_from(["info.n", "info", "gold", "`0`", "`0.0`", "to_number(final_answer)"]),
)
mixed_comparisons = st.tuples(
    mixed, st.sampled_from(["==", "!="]), st.sampled_from(["`0`", "`1`", "`true`", "`false`"])
).map(" ".join)
conditions = st.recursive(
    comparisons | flags | mixed | mixed_comparisons,
    lambda inner: (
        inner.map("!({})".format)
        | st.tuples(inner, st.sampled_from(["&&", "||"]), inner).map(
            lambda p: "({} {} {})".format(*p)
        )
    ),
    max_leaves=5,
)
TAILS = [
    "",
    ".reward",
    ".error",
    ".tool_calls",
    ".metrics.a",
    ".[sample, paid]",
    "[].rollout",
    " | [?paid].sample",
    " | [0]",
    ".not_null(error, reward)",
    ".[reward || `7`, !not_null(error, reward)]",
]


@pytest.fixture(scope="module")
def document():
    kinds = [
        {"reward": None, "latency_s": 0.5},
        {"error": "Boom", "truncated": None, "output_tokens": None},
        {"truncated": True, "metrics": {"a": 0}},
        {"text": "\\boxed{}", "reward": -1, "stop_reason": None, "output_tokens": 0},
        {"metrics": {"a": 1}, "repeat": 4},
    ]
    return document_from({"rollouts": kinds, "tasks": 3}, "given", default_measure())


@settings(max_examples=800)
@given(condition=conditions, tail=st.sampled_from(TAILS))
def test_the_fast_path_selects_what_the_library_does(document, condition, tail):
    source = f"rollouts[?{condition}]{tail}"
    try:
        query = compile_query(source, Names())
    except Mistake:
        assume(False)
    ours = Scope(Facts(document), Names(), {}).select(query)
    assert plain(ours) == jmespath.search(source, plain(document))


@pytest.mark.parametrize("condition", ["not_null(error, reward)", "!not_null(error, reward)"])
def test_a_reward_of_0_is_true(document, condition):
    rows = plain(document)["rollouts"]
    has_either = [row["error"] is not None or row["reward"] is not None for row in rows]
    query = compile_query(f"length(rollouts[?{condition}])", Names())
    found = Scope(Facts(document), Names(), {}).select(query)
    assert 0 in [row["reward"] for row in rows]
    assert found == has_either.count(not condition.startswith("!"))


@pytest.mark.parametrize("function", ["sort_by", "max_by", "min_by"])
@pytest.mark.parametrize(
    "key",
    ["reward", "error", "env_s", "metrics.a", "(env_s || `0`)", "length(markers)"],
)
def test_ordering_is_the_librarys_without_the_rows_whose_key_is_null(document, function, key):
    query = compile_query(f"{function}(rollouts, &{key})", Names())
    ours = Scope(Facts(document), Names(), {}).select(query)
    theirs = jmespath.search(f"{function}(rollouts[?{key} != `null`], &{key})", plain(document))
    assert plain(ours) == theirs


@pytest.mark.parametrize("key", ["paid", "not_null(error, reward)"])
def test_keys_that_have_no_order_are_refused(document, key):
    with pytest.raises(Mistake, match=r"`sort_by.* all numbers or all text, not \["):
        query = compile_query(f"sort_by(rollouts, &{key})", Names())
        Scope(Facts(document), Names(), {}).select(query)


@pytest.mark.parametrize("key", ["typo", "index"])
def test_a_key_that_could_not_be_checked_reads_only_facts(document, key):
    query = compile_query(f"max_by(to_array(rollouts), &{key})", Names())
    assert Scope(Facts(document), Names(), {}).select(query) is None


def test_a_path_into_a_param_follows_a_change_of_that_param(document):
    names = Names({"limits": list_of(NUMBER)})
    condition = compile_expression("limits[0] > 1", names)
    scope = Scope(Facts(document), names, {"limits": [2]})
    assert scope.holds(condition)
    assert not scope.with_params({"limits": [0]}).holds(condition)


def test_a_query_runs_again_only_for_a_param_that_it_reads(document):
    lets = parse_yaml("high: rollouts[?reward > low]\nfirst: high[:9]", "lets")
    names = Names({"low": NUMBER, "war": NUMBER}, lets)
    scope = Scope(Facts(document), names, {"low": 0, "war": 0})
    assert (before := scope.value_of("first"))
    assert scope.with_params({"low": 5}).value_of("first") == []
    assert scope.with_params({"war": 5}).value_of("first") is before  # only a part of `reward`
