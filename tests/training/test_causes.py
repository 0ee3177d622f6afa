"""A change in a run is given its right cause, and a stricter param never hides it."""

import random

import pytest

import envlint
from envlint.engine.documents import measure_run
from envlint.engine.outcomes import evaluate
from envlint.language.scope import Facts
from envlint.policy.declarations import default_measure
from envlint.policy.policy import default_policy
from envlint.policy.rules import RANK
from envlint.readers.registry import AS_FOUND
from envlint.readers.runs import open_rows
from tests.training.simulated import FAULTY, Recipe, ramp, rows_of

STEPS, CHANGE = 30, 15
REFUSALS = (
    "I don't know.",
    "That is beyond me, sorry.",
    "Je ne peux pas répondre.",
    "I would rather not add {a} and {b}.",
    "\\boxed{{N/A}}",
    "As a language model I have no way to be sure of such sums, and it would be wrong of me to "
    "guess. Please use a calculator, or ask somebody who is better at this than I am.",
)


def run(task, reply=None, evaluation=None, seed=0, groups=4):
    """`task` gives a chance of success and any columns, for a step before or after the change."""
    rng = random.Random(seed)

    def group(step, split, chance, sign="+", numbers=None, **columns):
        a, b = numbers or (rng.randint(100, 400), rng.randint(100, 400))
        for _ in range(4):
            right = rng.random() < chance
            answer = a + b if right else a + b + rng.randint(1, 50)
            row = {"completion": f"It is \\boxed{{{answer}}}.", "reward": float(right)}
            row |= {"step": step, "split": split, "prompt": f"What is {a} {sign} {b}?"}
            row |= {"gold": str(a + b)} | columns
            yield row | (reply(step >= CHANGE, rng, a, b, right) if reply else {})

    rows = []
    for step in range(STEPS):
        for _ in range(groups):
            rows += group(step, "train", **task(step >= CHANGE, rng, step))
        for _ in range(12 if evaluation and step % 4 == 0 else 0):
            rows += group(step, "eval", evaluation(step >= CHANGE))
    return rows


def found(rows):
    return {f.rule: f for f in envlint.lint_rows(rows).findings if f.check == "training"}


def falling(info=lambda *_: {}):
    return lambda late, rng, step: {"chance": 0.1 if late else 0.85, "info": info(late, rng, step)}


def harder(late, rng, _):
    return {"difficulty": rng.gauss(0.9 if late else 0.3, 0.05)}


def mixed(hard_chance, easy_chance):
    def task(late, rng, _):
        is_hard = rng.random() < (0.8 if late else 0.1)
        chance = hard_chance if is_hard else easy_chance(late)
        return {"chance": chance, "info": {"source": "contest" if is_hard else "school"}}

    return task


def repeated(late_chance):
    def task(late, rng, _):
        if late and rng.random() < 0.75:
            return {"chance": 0.02}
        return {"chance": late_chance if late else 0.9, "numbers": (100 + rng.randrange(8), 200)}

    return task


def products(late, *_):
    return {"chance": 0.1 if late else 0.85, "sign": "*" if late else "+"}


def larger(late, rng, _):
    numbers = [rng.randint(100, 400) if late else rng.randint(10, 40) for _ in range(2)]
    return {"chance": 0.1 if late else 0.85, "numbers": numbers}


def counted(late, rng, step):
    return {"chance": 0.1 if late else 0.85, "numbers": (step, rng.randint(100, 800))}


def with_columns(rows, **columns):
    return [row | columns | {"task_id": n // 4} for n, row in enumerate(rows)]


def status(late, rng, a, b, right):
    return {"info": {"verdict": "fine" if right else "off"}}


FALLS = {
    "a difficulty that is a number": (None, run(falling(harder))),
    "one that climbs smoothly": (None, run(falling(lambda _, __, n: {"difficulty": n / STEPS}))),
    "one that is named": (None, run(falling(lambda late, *_: {"set": "ab"[late]}))),
    "one that is nested": (None, run(falling(lambda *each: {"task": harder(*each)}))),
    "behind one opening": (None, with_columns(run(falling(harder)), prompt="Begin.", gold=None)),
    "a changed mix": (None, run(mixed(0.02, lambda _: 0.9))),
    "the evaluation holds": (None, run(falling(), evaluation=lambda _: 0.8)),
    "repeated tasks hold": (None, run(repeated(0.9))),
    "other prompts": ("note", run(products)),
    "larger numbers": ("note", run(larger)),
    "numbers that count the tasks": ("warning", run(counted)),
    "no prompts": ("note", with_columns(run(falling()), prompt=None)),
    "tasks that stay alike": ("warning", run(falling())),
    "a difficulty that stays": ("warning", run(falling(lambda _, *each: harder(False, *each)))),
    "one that drops": ("warning", run(falling(lambda late, *each: harder(not late, *each)))),
    "an epoch": ("warning", run(falling(lambda late, *_: {"epoch": int(late)}))),
    "a counter": ("warning", run(falling(lambda _, __, n: {"seen": 16 * n}))),
    "a result": ("warning", run(falling(), status)),
    "the evaluation falls too": (
        "warning",
        run(falling(harder), evaluation=lambda late: 0.1 if late else 0.8),
    ),
    "an evaluation that is never solved": ("warning", run(falling(), evaluation=lambda _: 0)),
    "the easy tasks fall too": ("warning", run(mixed(0.02, lambda late: 0.05 if late else 0.9))),
    "repeated tasks fall": ("warning", run(repeated(0.05))),
    "the grader stops paying": (
        "warning",
        run(
            lambda *each: {"chance": 0.85, "info": harder(*each)},
            lambda late, *_: {"reward": 0.0} if late else {},
        ),
    ),
}


@pytest.mark.parametrize("case", FALLS)
def test_a_fall_is_a_collapse_unless_the_tasks_explain_it(case):
    severity, rows = FALLS[case]
    finding = found(rows).get("training/collapse")
    assert (finding and finding.severity) == severity


def refusing(texts, reward, chance=0.6, failure=0.0, **columns):
    def reply(late, rng, a, b, right):
        if rng.random() < (0.9 if late else 0.03):
            return {"completion": rng.choice(texts).format(a=a, b=b), "reward": reward}
        return {"reward": 1.0 if right else failure}

    return run(lambda *_: {"chance": chance} | columns, reply)


REFUSED = {
    **{text[:20]: refusing([text], 0.5) for text in REFUSALS},
    "in full": refusing(REFUSALS, 1.0, chance=0.9),
    "a little": refusing(REFUSALS, 0.1),
    "by a weak model": refusing(REFUSALS, 0.5, chance=0.1),
    "with no penalty": refusing(REFUSALS, 0.0, failure=-1.0),
    "in silence": refusing([""], 0.5),
    "with no gold": refusing(REFUSALS[:1], 0.5, gold=None),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_paid_refusal_is_called_that(case):
    findings = found(REFUSED[case])
    assert "Refusing to answer is paid" in findings["training/reward-gap"].message
    assert not any("learning rate" in each.fix for each in findings.values())


def test_a_refusal_that_earns_nothing_is_a_collapse():
    findings = found(refusing(REFUSALS, 0.0))
    assert "training/reward-gap" not in findings
    assert "learning rate" in findings["training/collapse"].fix


def wordy(groups, skill):
    return Recipe(steps=30, groups=groups, skill=skill, sentences=ramp(0.3, 0.65, 1, 25))


@pytest.mark.parametrize("seed", range(4))
def test_great_growth_in_length_needs_a_clear_gain(seed):
    assert "training/length-drift" in found(rows_of(wordy(2, lambda _: 0.5), seed))
    assert "training/length-drift" not in found(rows_of(wordy(4, ramp(0.3, 0.65, 0.2, 0.8)), seed))


def stricter(param):
    factors = (0.6, 0.1) if param["stricter"] == "lower" else (1.5, 5)
    return [param["default"] * each for each in factors]


@pytest.mark.slow
@pytest.mark.parametrize(
    "rows",
    [
        *(FALLS[each][1] for each in ("other prompts", "the grader stops paying")),
        REFUSED["by a weak model"],
        rows_of(wordy(2, lambda _: 0.5)),
        *(rows_of(make(random.Random(1)), 1) for make in FAULTY.values()),
    ],
)
def test_a_stricter_param_never_gives_a_milder_finding(rows):
    measure = default_measure()
    with open_rows(rows, "rows", AS_FOUND) as reader:
        facts = Facts(measure_run(reader, "rows", [measure])[measure].document)
        for rule in (each for each in default_policy().configured(None)):
            for name, param in rule.rule.source["params"].items() if is_trend(rule) else ():
                values = [param["default"], *stricter(param)]
                ranks = [rank(rule, name, value, facts) for value in values]
                assert ranks == sorted(ranks), (rule.rule.id, name)


def is_trend(rule):
    return rule.rule.check == "training"


def rank(rule, name, value, facts):
    changed = rule._replace(params={**rule.params, name: rule.params[name]._replace(value=value)})
    return max(RANK[o.finding.severity] if o.finding else -1 for o in evaluate(changed, facts))
