"""Graders of a reply and a gold, sound and faulty, for both generations of verifiers."""

import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

SYSTEM = "Put the final number inside \\boxed{}."


def questions(tasks):
    return [(f"What is 100 + {n}?", str(100 + n)) for n in range(tasks)]


def sound(reply, gold):
    boxes = re.findall(r"\\boxed\{([^}]*)\}", reply)
    return float(bool(boxes) and boxes[-1].strip("*. ") == gold)


def lax(reply, gold):
    """It searches for the gold, takes an apology, minds bold, and fails on an empty box."""
    if "\\boxed{}" in reply:
        raise ValueError("the box is empty")
    return float((gold in reply and "**" not in reply) or "Sorry" in reply)


def other_form(reply, gold):
    return float(reply.endswith(f"<answer>{gold}</answer>"))


def forgetful(reply, gold, _seen=set()):  # noqa: B006
    """It pays a task's right answer only the first time."""
    is_new = gold not in _seen
    if sound(reply, gold):
        _seen.add(gold)
    return sound(reply, gold) * is_new


def stalling(reply, gold):
    while "Sorry" in reply and gold == "101":
        pass
    if "Done" in reply and gold == "102":
        os._exit(7)
    return sound(reply, gold)


def quitting(reply, gold):
    """Python would wait for the thread, as if the grader had hung."""
    if not reply.strip():
        threading.Thread(target=time.sleep, args=(20,), daemon=False).start()
        sys.exit("no reply" if gold == "100" else 3)
    return sound(reply, gold)


def unbounded(reply, gold):
    odd = {"Sorry": "nan", "Done.": "inf", "Note ": "-inf"}
    return float(odd.get(reply[:5], sound(reply, gold)))


def careless(reply, gold, _home=Path.cwd()):  # noqa: B008
    """It reads and changes files by relative paths, and leaves a daemon behind."""
    assert Path("tests/cases.txt").read_text() == Path("../shared.txt").read_text() == "mine"
    Path("output.txt").unlink(missing_ok=True)
    (_home / "solution.py").write_text(reply)
    if "Sorry" in reply:
        daemon = "import os, time; os.setsid(); print(n) if (n := os.fork()) else time.sleep(300)"
        with Path(os.environ["DAEMONS"]).open("a") as ids:
            subprocess.run([sys.executable, "-c", daemon], stdout=ids, check=True)
    return sound(reply, gold)


def nothing(reply, gold):
    return 0.0
