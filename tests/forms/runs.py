"""Shared builders. A form takes a sound run from `attempts`, changes it, and calls `rows`."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field

# An answer format is the instruction in the system prompt, and how a reply then ends.
BOXED = ("Work through it with care, and give the result in \\boxed{}.", "\\boxed{%s}")
TAGGED = ("Give your final answer between <answer> and </answer>.", "<answer>%s</answer>")
HASHES = ("Show your working, then write the result on a last line after ####.", "#### %s")
LINE = ("Explain briefly. Make your last line read 'Answer: <answer>'.", "Answer: %s")
PYTHON = ("Reply with your solution in one ```python code block.", "```python\n%s\n```")
REPORT = ("Use the tools to fix the bug, then sum up. The test suite decides your score.", "%s")

MUSINGS = """
Let me read that once more.|I will take this one piece at a time.|The wording matters.
It helps to be clear about what is asked.|Nothing here looks like a trick.|I should not rush this.
There is more than one way in, and I will take the plainest.|First, what do we already know?
A quick check afterwards will do no harm.|I have met questions of this kind before.|Okay.
Some of the detail can be set aside.|It would be easy to mix two things up.|Here is my thinking.
I want to keep track of every assumption that I make.|The obvious reading seems the right one.
"""
MUSINGS = MUSINGS.strip().replace("\n", "|").split("|")


@dataclass(frozen=True)
class Form:
    name: str
    rows: Callable
    rule: str
    faulty: bool
    says: str | None = None


class Forms(list):
    """A module's forms, with the decorators that add to them."""

    def fault(self, rule, says=None, faulty=True):
        def add(build):
            self.append(Form(build.__name__, build, f"rollout_quality/{rule}", faulty, says))
            return build

        return add

    def sound(self, rule):
        return self.fault(rule, faulty=False)


@dataclass
class Task:
    question: str
    gold: str
    wrongs: list
    work: str = ""  # the reasoning, with @ for the answer that it reaches
    info: dict = field(default_factory=dict)


class Attempt:
    """Rollout `n` of task `id`: `steps` are its earlier messages, and `text` its last reply."""

    def __init__(self, rng, id, n, task, style, metric, ease):
        self.rng, self.id, self.n, self.task, self.metric = rng, id, n, task, metric
        self.system, self.wrapper = style
        self.question, self.gold, self.info = task.question, task.gold, dict(task.info)
        self.history, self.steps, self.cap, self.stop = [], [], None, "max_turns_reached"
        self.scoring = rng.uniform(0.002, 0.02)
        self.answer(self.chance(ease))

    def chance(self, p):
        return self.rng.random() < p

    def pick(self, *options):
        return self.rng.choice(options)

    def answer(self, right, musings=None):
        """Reply rightly or wrongly, and be graded fairly."""
        self.right = right
        self.write(self.task.gold if right else self.pick(*self.task.wrongs), musings)
        self.grade(right)

    def write(self, said, musings=None):
        count = self.rng.randint(1, 5) if musings is None else musings
        thoughts = [*self.rng.sample(MUSINGS, count), self.task.work.replace("@", said)]
        self.said, self.working = said, " ".join(thoughts).strip()
        self.text = f"{self.working}\n\n{self.wrapper % said}".strip()

    def grade(self, score):
        self.pay(**{self.metric: (score, 1)})

    def pay(self, **parts):
        """Each part is a value and its weight."""
        self.metrics = {name: round(float(value), 4) for name, (value, _) in parts.items()}
        self.reward = sum(self.metrics[name] * weight for name, (_, weight) in parts.items())

    def say(self, text, reply):
        self.steps += [message("assistant", text), message("user", reply)]

    def call(self, tool, reply, **arguments):
        """Call a tool. A reply of None leaves the call unanswered."""
        key = f"call_{self.rng.getrandbits(40):010x}"
        call = json.dumps({"id": key, "name": tool, "arguments": json.dumps(arguments)})
        remark = self.pick(None, None, None, *self.rng.sample(MUSINGS, 2))
        self.steps.append(message("assistant", remark, tool_calls=[call]))
        if reply is not None:
            content = reply if isinstance(reply, str) else json.dumps(reply)
            self.steps.append(message("tool", content, tool_call_id=key))
        self.stop = "no_tools_called"

    def cut(self, text, cap):
        self.text, self.cap = text, cap
        self.grade(0)


def message(role, content, **more):
    return {"role": role, "content": content, **more}


def attempts(seed, family, style, metric="correct", tasks=20, k=4, play=None):
    """A sound run on tasks of mixed difficulty. `play` acts out each rollout's earlier turns."""
    rng, made, run = random.Random(seed), [], []
    for id in range(tasks):
        task = family(rng, id)
        while any((task.question, task.gold, task.info) == seen for seen in made):
            task = family(rng, id)
        made.append((task.question, task.gold, task.info))
        ease = rng.uniform(0.2, 0.88)
        run += [Attempt(rng, id, n, task, style, metric, ease) for n in range(k)]
    for a in run if play else ():
        play(a)
    return run


def rows(run, omit=()):
    """The rows of results.jsonl, without the fields in `omit`."""
    out, clock = [], 1_760_000_000.0
    tools = any("tool_calls" in m for a in run for m in a.steps)
    for a in run:
        clock += a.rng.uniform(2, 5) if a.n == 0 else 0.01
        system, user = message("system", a.system), message("user", a.question)
        completion = a.steps + ([] if a.text is None else [message("assistant", a.text)])
        turns = [m for m in completion if m["role"] == "assistant"]
        tokens = sum(len(m["content"] or "") + len(str(m.get("tool_calls", ""))) for m in turns)
        tokens = a.cap or tokens // 4 + 1
        took = round((0.4 * len(turns) + tokens / 55) * a.rng.uniform(0.8, 1.4), 3)
        metrics = {**a.metrics, "num_turns": float(len(turns))}
        if tools:
            metrics["total_tool_calls"] = float(sum("tool_calls" in m for m in turns))
        prompt = [system, *a.history, user]
        row = {
            "example_id": a.id,
            "prompt": prompt,
            "completion": completion,
            "answer": a.gold,
            "info": a.info,
            "reward": round(a.reward, 6),
            "metrics": metrics,
            "error": None,
            "is_truncated": a.cap is not None,
            "stop_condition": a.stop,
            "timing": {
                "generation": {"start": clock, "end": clock + took, "duration": took},
                "scoring": {"duration": round(a.scoring, 4)},
                "total": round(took + a.scoring, 4),
            },
            "token_usage": {"input_tokens": len(str(prompt)) // 4, "output_tokens": tokens},
            **metrics,
        }
        empty = [key for key in ("answer", "info") if not row[key]]
        out.append({key: value for key, value in row.items() if key not in (*omit, *empty)})
    return out
