"""Runs and paths that tests share."""

import json
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
EXAMPLES = ROOT / "envlint" / "examples"
HEALTHY = EXAMPLES / "1-healthy" / "rollouts.json"
TRUNCATED = EXAMPLES / "2-truncated" / "results.jsonl"
HIDDEN_FORMAT = EXAMPLES / "3-hidden-format" / "rollouts.json"
BROKEN_TOOL = EXAMPLES / "4-broken-tool" / "results.jsonl"
WRONG_LESSON = EXAMPLES / "5-wrong-lesson" / "rollouts.json"
DUMMY = DATA / "rlenv-audit-dummy" / "rollouts.json"
ENVLINT = [sys.executable, "-m", "envlint"]

SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason=f"there is no {SHARED.name} folder beside the project"
)

SYSTEM = {"role": "system", "content": "Put the final number inside \\boxed{}."}
# Text that a terminal, a CI runner, XML, Markdown or a browser would act on.
HOSTILE = (
    "\x1b[31m\x1b]0;title\x07\n::error::boom\r##[error]boom ]]>"
    " </script><img src=x onerror=alert(1)>"
    " [link](http://example.invalid) **bold** `code` | @team \u202e \ud800 \x00"
)
_BLEMISH = re.compile(
    r"  unknown\b|only 0 of|\b1 \w+ answer differ\b"
    r"|too little to work out|(?<!read )\bNone\b(?! of)|(?<![\d.])(?:-\d+|(?!100)\d{3})%"
)


def rollout(task, place, **changes):
    """A healthy rollout of a cache: right half the time, and paid when it is."""
    right = (task + place) % 2
    return {
        "text": f"Try {place}: \\boxed{{{100 + task if right else 900 + place}}}",
        "latency_s": 1.0,
        "reward": float(right),
        "error": None,
        "truncated": False,
        "stop_reason": "max_turns_reached",
        "output_tokens": 20.0,
    } | changes


def cache(change=lambda task, place: {}, tasks=20, each=8, **header):
    """A cache. `change` gives the fields to replace in each rollout."""
    samples = [
        {
            "index": task,
            "prompt": [SYSTEM, {"role": "user", "content": f"What is 100 + {task}?"}],
            "answer": str(100 + task),
            "rollouts": [rollout(task, place, **change(task, place)) for place in range(each)],
        }
        for task in range(tasks)
    ]
    top = {"env_id": "sums", "model": "scripted", "dummy": False, "n_samples": tasks, "k": each}
    return top | header | {"samples": samples}


def results(change=lambda task, place: {}, tasks=20, each=4):
    """The rows of a results.jsonl like `cache`. `text` and `question` stand for the messages."""
    rows = []
    for task in range(tasks):
        for place in range(each):
            healthy = rollout(task, place)
            row = {"example_id": task, "answer": str(100 + task), "reward": healthy["reward"]}
            row |= change(task, place)
            question = {"role": "user", "content": row.pop("question", f"What is 100 + {task}?")}
            reply = {"role": "assistant", "content": row.pop("text", healthy["text"])}
            rows.append({"prompt": [SYSTEM, question], "completion": [reply]} | row)
    return rows


def called(tool, reply, **arguments):
    """The messages of one tool call."""
    call = {"id": "c", "name": tool, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": reply},
    ]


def cut(count, **fields):
    """A `change` that truncates the first few rollouts of each task."""
    fields = {"truncated": True, "reward": 0.0, "text": "First I"} | fields
    return lambda task, place: fields if place < count else {}


def write(path, content):
    """Write text, a cache or a list of JSONL rows, and give back the path."""
    path = Path(path)
    if isinstance(content, list):
        content = "".join(json.dumps(row) + "\n" for row in content)
    elif isinstance(content, dict):
        content = json.dumps(content, indent=2)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def blemishes_in(report):
    """The lines of a text report that its reader would stumble on."""
    own = [line for line in report.splitlines() if "│" not in line]
    unchecked = [line for line in own if line.startswith("  not checked:")]
    return [*filter(_BLEMISH.search, own), *unchecked[1:]]
