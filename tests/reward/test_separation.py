"""What sets a finding's rollouts apart, and what must not be offered as that."""

import random

import pytest

import envlint
from envlint.engine.rule_tests import document_from
from envlint.facts.separation import _read
from envlint.policy.declarations import default_measure
from tests.support import called, results, write

QUERY = "separator(right_answers[?!paid], right_answers[?paid]).[trait, name, has]"


def right_but_unpaid(hit, usual=lambda task: {}, is_hit=lambda task, place: place == 0):
    def change(task, place):
        row = {"text": f"\\boxed{{{100 + task}}}", "reward": 1.0} | usual(task)
        return row | {"reward": 0.0} | hit(task) if is_hit(task, place) else row

    return results(change)


def acting(task, *turns):
    return {"completion": [*turns, {"role": "assistant", "content": f"\\boxed{{{100 + task}}}"}]}


def scored_in(milliseconds):
    return {"timing": {"generation_ms": 900, "scoring_ms": milliseconds}}


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        (
            right_but_unpaid(acting, lambda t: acting(t, *called("save", "ok"))),
            ["tool", "save", False],
        ),
        (
            right_but_unpaid(
                lambda t: acting(t, *called("save", f"Queued {t}")),
                lambda t: acting(t, *called("save", "ok")),
            ),
            ["tool_reply", "Queued N", True],
        ),
        (
            right_but_unpaid(lambda t: {"text": f"\\boxed{{\\text{{{100 + t}}}}}"}),
            ["wrapper", "\\text{…}", True],
        ),
        (
            right_but_unpaid(lambda t: scored_in(5000 + t), lambda t: scored_in(300 * t)),
            ["scoring_time", None, True],
        ),
        (
            right_but_unpaid(
                lambda _: {"info": {"source": "b"}},
                lambda _: {"info": {"source": "a"}},
                lambda task, _: task % 3 == 0,
            ),
            ["info", "source", True],
        ),
        (right_but_unpaid(lambda _: {}, is_hit=lambda t, _: 5 <= t < 13), ["stretch", None, True]),
    ],
    ids=lambda value: value[0] if isinstance(value[0], str) else "",
)
def test_the_one_thing_is_found(facts, rows, found):
    assert facts(rows, QUERY) == found


def test_chance_seldom_finds_anything_among_many_traits(facts):
    def noise(seed):
        draw = random.Random(seed)
        infos = [{f"k{n}": draw.choice("ab") for n in range(40)} for _ in range(20)]
        unlucky = draw.sample(range(20), 4)
        return right_but_unpaid(
            lambda _: {},
            lambda task: {"info": infos[task]} | scored_in(draw.uniform(100, 900)),
            lambda task, _: task in unlucky,
        )

    assert sum(facts(noise(seed), QUERY) is not None for seed in range(40)) <= 1


@pytest.mark.parametrize(
    ("evidence", "is_offered"),
    [("unpaid_rollouts", True), ("rollouts[?info.source == 'b']", False)],
)
def test_a_users_rule_gets_it_too_unless_the_rule_selects_by_it(evidence, is_offered):
    rows = right_but_unpaid(
        lambda _: {"info": {"source": "b"}}, lambda _: {"info": {"source": "a"}}, lambda t, _: t % 2
    )
    case = {"if": "true", "severity": "note", "message": "Seen."}
    policy = {"define": {"own/rule": {"summary": "S", "cases": [case], "evidence": evidence}}}
    report = envlint.lint(write("results.jsonl", rows), write("p.yaml", policy))
    (message,) = [each.message for each in report.findings if each.rule == "own/rule"]
    sentence = (
        "Seen. What sets them apart: info.source is b (100% of them, against 0% of the others)."
    )
    assert message == (sentence if is_offered else "Seen.")


def test_the_rollouts_that_are_read_do_not_depend_on_the_order_they_come_in():
    """They come from a set, and all of these are equally long."""
    given = {"tasks": 1, "rollouts": [{"text": "Same.", "repeat": 100}]}
    rollouts = document_from(given, "run", default_measure())["rollouts"]
    assert _read(rollouts) == _read(rollouts[::-1])
