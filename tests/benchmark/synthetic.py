"""Seeded runs of maths rollouts, about 2 KB each, as a cache or as JSONL.

About 6% are truncated (a third of those loop), 1% errored, and 5% right but unpaid.
"""

import json
import random
import textwrap

SYSTEM = {"role": "system", "content": "Show your working, then give the result inside \\boxed{}."}
WORDS = [
    "so",
    "the",
    "sum",
    "of",
    "each",
    "term",
    "is",
    "equal",
    "to",
    "then",
    "since",
    "we",
    "substitute",
    "expand",
    "and",
    "simplify",
    "both",
    "sides",
    "let",
    "number",
    "total",
    "cost",
    "distance",
    "area",
    "radius",
    "probability",
    "divisible",
    "prime",
    "integer",
    "must",
    "check",
    "again",
    "wait",
    "first",
    "next",
    "this",
    "means",
    "which",
    "implies",
    "root",
    "coefficient",
    "multiply",
    "value",
    "original",
]


def tasks(count, each=8, chars=2000):
    draw = random.Random(0)
    sentences = [_sentence(draw) for _ in range(2000)]
    for index in range(count):
        gold, skill = draw.randint(1, 9999), draw.random()
        question = {"role": "user", "content": "".join(draw.choices(sentences, k=3)) + "Find it."}
        rollouts = [_rollout(draw, sentences, gold, skill, chars) for _ in range(each)]
        yield {
            "index": index,
            "prompt": [SYSTEM, question],
            "answer": str(gold),
            "rollouts": rollouts,
        }


def write_cache(path, count, **shape):
    latencies = []
    with path.open("w") as file:
        file.write(
            f'{{\n  "env_id": "maths", "dummy": false, "n_samples": {count},\n  "samples": [\n'
        )
        for task in tasks(count, **shape):
            latencies += [each["latency_s"] for each in task["rollouts"]]
            file.write(
                ",\n" * bool(task["index"]) + textwrap.indent(json.dumps(task, indent=2), "    ")
            )
        latencies.sort()
        n, total = len(latencies), sum(latencies)
        timing = {"calls": n, "mean_s": total / n, "max_s": latencies[-1], "total_s": total}
        timing |= {"p50_s": latencies[n // 2], "p90_s": latencies[int(0.9 * n)]}
        file.write(f'\n  ],\n  "timing": {json.dumps(timing)}\n}}\n')


def write_jsonl(path, count, **shape):
    with path.open("w") as file:
        for task in tasks(count, **shape):
            file.writelines(json.dumps(_row(task, each)) + "\n" for each in task["rollouts"])


def write_unclosed_tags(path, count):
    """Each prompt is another 50 kB of them, and has one rollout."""
    draw = random.Random(0)
    tags = [f"<{word}>" for word in (*WORDS, "answer", "think")]
    with path.open("w") as file:
        for task in tasks(count, each=1):
            task["prompt"][1]["content"] = "".join(draw.choices(tags, k=10_000))[:50_000]
            file.write(json.dumps(_row(task, task["rollouts"][0])) + "\n")


def write_long_numbers(path, count):
    """Each answer is another 580 digits: bare, as a decimal, or before what is no unit."""
    draw = random.Random(0)
    with path.open("w") as file:
        for task in tasks(count, each=1):
            digits = "".join(draw.choices("123456789", k=580)) + draw.choice(["", ".5", "!", " x?"])
            rollout = task["rollouts"][0] | {"text": f"It is \\boxed{{{digits}}}"}
            file.write(json.dumps(_row(task, rollout)) + "\n")


def _sentence(draw):
    a, b = draw.randint(2, 99), draw.randint(2, 999)
    maths = draw.choice([f"${a}x + {b}$", f"$\\frac{{{a}}}{{{b}}}$", f"{a} \u2264 {b}", f'"{b}"'])
    words = draw.choices(WORDS, k=draw.randint(8, 17))
    return " ".join([*words[:3], maths, *words[3:]]).capitalize() + draw.choice(
        [". ", ".\n", ".\n\n"]
    )


def _rollout(draw, sentences, gold, skill, chars):
    kind, right = draw.random(), draw.random() < skill
    text = "".join(draw.choices(sentences, k=max(1, int(draw.uniform(0.3, 1.6) * chars / 85))))
    if kind < 0.01:
        text = ""
    elif kind < 0.07:
        text = ((draw.choice(sentences) if kind < 0.03 else text) * (chars // 20))[: 2 * chars]
    elif kind < 0.12:
        text += f"The answer is {gold}." if kind < 0.10 else f"Final answer: $\\boxed{{{gold}.0}}$"
    else:
        answer = (
            gold if right else draw.choice([gold + draw.randint(1, 9), f"\\frac{{{gold}}}{{2}}"])
        )
        text += f"\n\nThe final answer is $\\boxed{{{answer}}}$."
    return {
        "text": text,
        "latency_s": round(0.2 + len(text) / 600 * draw.lognormvariate(0, 0.25), 4),
        "reward": float(kind >= 0.12 and right),
        "error": "ModelError" if kind < 0.01 else None,
        "truncated": 0.01 <= kind < 0.07,
        "stop_reason": "has_error" if kind < 0.01 else "max_turns_reached",
        "output_tokens": float(len(text) // 4),
    }


def _row(task, rollout):
    start, took = 1.76e9 + task["index"] * 3.7, rollout["latency_s"]

    def span(begin, end):
        return {"start": start + begin, "end": start + end, "duration": end - begin}

    timing = {
        "setup": span(0, 0),
        "generation": span(0, took - 0.01),
        "scoring": span(took - 0.01, took),
    }
    timing |= {"model": {"spans": [timing["generation"]], "duration": took - 0.01}}
    return {
        "example_id": task["index"],
        "prompt": task["prompt"],
        "completion": []
        if rollout["error"]
        else [{"role": "assistant", "content": rollout["text"]}],
        "answer": task["answer"],
        "reward": rollout["reward"],
        "error": rollout["error"] and {"error": rollout["error"]},
        "timing": timing
        | {"env": {"spans": [], "duration": 0.0}, "start_time": start, "total": took},
        "is_truncated": rollout["truncated"],
        "stop_condition": rollout["stop_reason"],
        "metrics": {"correct_answer": rollout["reward"], "num_turns": 1.0},
        "token_usage": {"input_tokens": 80.0, "output_tokens": rollout["output_tokens"]},
    }
