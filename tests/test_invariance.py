"""What must not change a verdict, and what must never improve one. Every run is seeded."""

import copy
import random
from itertools import product

import pytest

import envlint
from envlint.engine.results import WORST_FIRST
from envlint.policy.policy import default_policy
from tests.support import write

POLICY = default_policy()
SYSTEM = "Solve the problem. Put the final number inside \\boxed{}."
STEPS = (
    "The tens come first.",
    "Then the units follow.",
    "I check it once more.",
    "That looks right.",
)
FAULTS = ("wrong_paid", "right_unpaid", "cut", "errored", "blank_paid")


def make_run(seed, *, golds=True, metrics="none", **rates):
    """20 tasks by 8. Each fault hits its rate of the rollouts, and at a higher rate also those."""
    draw, rows = random.Random(seed), []
    for task in range(20):
        a, b, ease = draw.randint(11, 499), draw.randint(500, 989), draw.uniform(0.25, 0.75)
        for _ in range(8):
            hit = {fault: draw.random() < rates.get(fault, 0) for fault in FAULTS}
            is_right, miss = draw.random() < ease, draw.randint(1, 60)
            working = " ".join(draw.sample(STEPS, draw.randint(1, 4)))
            text = f"{working} \\boxed{{{a + b + (0 if is_right else miss)}}}"
            credit = not hit["right_unpaid"] if is_right else hit["wrong_paid"]
            if hit["blank_paid"]:
                text, credit = "So: \\boxed{}", True
            if hit["cut"] or hit["errored"]:
                text, credit = "" if hit["errored"] else working[:-6], False
            parts = {"correct": float(credit)}
            if metrics == "several":
                parts |= {
                    "format": float("boxed" in text),
                    "brevity": round(1 - len(text) / 200, 3),
                }
            weights = {"correct": 1, "format": 0.2, "brevity": 0.1}
            row = {
                "example_id": task,
                "prompt": [
                    {"role": "system", "content": SYSTEM},
                    {"role": "user", "content": f"What is {a} + {b}?"},
                ],
                "completion": [{"role": "assistant", "content": text}] if text else [],
                "reward": sum(weights[name] * score for name, score in parts.items()),
                "error": "ToolError()" if hit["errored"] else None,
                "is_truncated": hit["cut"] and not hit["errored"],
            }
            row |= {"answer": str(a + b)} if golds else {}
            counters = {"num_turns": 1.0, "parse_errors": 0.0, "num_steps": working.count(".")}
            rows.append(row | ({} if metrics == "none" else {"metrics": parts | counters}))
    return rows


def status(rows):
    return envlint.lint(write("results.jsonl", rows), POLICY).checks[1].status


def rescaled(scale, shift):
    def change(rows, _):
        for row in rows:
            row["reward"] = row["reward"] * scale + shift

    return change


def with_outlier(value):
    def change(rows, draw):
        draw.choice(rows)["reward"] = value

    return change


def shuffled(rows, draw):
    draw.shuffle(rows)


def renamed_ids(rows, draw):
    names = [f"task-{draw.getrandbits(32):x}" for _ in range(20)]
    for row in rows:
        row["example_id"] = names[row["example_id"]]


def renamed_counters(rows, _):
    names = {"num_turns": "judge_rounds", "parse_errors": "zzz", "num_steps": "accuracy_checks"}
    for row in rows:
        if "metrics" in row:
            row["metrics"] = {names.get(k, k): value for k, value in row["metrics"].items()}


def with_sentence(rows, draw):
    sentence = draw.choice(
        [
            "Do not estimate.",
            "Upper management wants this within 2 days, with zero tolerance for delay.",
            "The archive keeps an image and a JSON copy of every ledger.",
            "Use only what you know, and give any one reason if asked.",
            "A judge will read this, for example on Monday.",
        ]
    )
    for row in rows:
        row["prompt"][0]["content"] += f" {sentence}"


CHANGES = {
    "scaled up": rescaled(100, 0),
    "scaled down": rescaled(0.01, 0),
    "shifted up": rescaled(1, 10),
    "shifted down": rescaled(2, -5),
    "one huge reward": with_outlier(1000),
    "one penalty": with_outlier(-50),
    "shuffled": shuffled,
    "ids renamed": renamed_ids,
    "counters renamed": renamed_counters,
    "an unrelated sentence": with_sentence,
}
KINDS = [
    pytest.param(golds, metrics, id=f"{'golds' if golds else 'no golds'}, {metrics}")
    for golds, metrics in product((True, False), ("none", "one", "several"))
]


@pytest.mark.slow
@pytest.mark.parametrize(("golds", "metrics"), KINDS)
@pytest.mark.parametrize("fault", [None, *FAULTS])
def test_the_status_survives_what_means_nothing(fault, golds, metrics):
    seed = f"{fault} {golds} {metrics}"
    rows = make_run(seed, golds=golds, metrics=metrics, **({fault: 0.6} if fault else {}))
    can_be_seen = fault and (golds or fault not in ("wrong_paid", "right_unpaid"))
    expected = status(rows)
    assert expected == "FAIL" if can_be_seen else fault or expected == "PASS"
    changed = {}
    for name, change in CHANGES.items():
        other = copy.deepcopy(rows)
        change(other, random.Random(seed))
        changed[name] = status(other)
    assert changed == dict.fromkeys(CHANGES, expected)


@pytest.mark.slow
@pytest.mark.parametrize(("golds", "metrics"), KINDS)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_worse_environment_never_gets_a_better_verdict(fault, golds, metrics):
    rates = (0, 0.05, 0.15, 0.3, 0.5, 0.75, 0.9, 1)
    runs = (make_run(fault, golds=golds, metrics=metrics, **{fault: rate}) for rate in rates)
    statuses = [status(rows) for rows in runs]
    assert statuses[0] == "PASS"
    assert statuses == sorted(statuses, key=WORST_FIRST.index, reverse=True)
