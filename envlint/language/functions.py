"""The functions of expressions. Each takes what it declares, and nothing that it does not."""

from collections import Counter, UserList
from collections.abc import Callable, Sized
from typing import Any

from envlint.facts.statistics import share_lower_bound
from envlint.formatting import plural, seconds, start_of
from envlint.record import Record
from envlint.regex import matches

# simpleeval inspects every item of a real list each time one passes through it.
Items = UserList[Any]


class Function(Record):
    call: Callable[..., Any]
    takes: tuple[str, ...]  # kinds; `rows` is a list of rollouts or of samples
    gives: str
    optional: int = 0


def _share(part: Items, whole: Items) -> float:
    return len(part) / len(whole)


def _share_at_least(part: Items, whole: Items, confidence: float = 0.95) -> float:
    if not 0 <= confidence < 1:
        raise ValueError(f"a confidence must be at least 0 and below 1, not {confidence}")
    hits = Counter([row.sample for row in part.data])
    sizes = Counter([row.sample for row in whole.data])
    tasks = [(min(hits[task], size), size) for task, size in sizes.items()]
    return share_lower_bound(tasks, confidence)


def _tasks(rows: Items) -> int:
    return len({row.sample for row in rows.data})


def _count(value: float | Sized, noun: str, nouns: str = "") -> str:
    return plural(len(value) if isinstance(value, Sized) else value, noun, nouns)


FUNCTIONS = {
    "len": Function(len, ("array|string",), "number"),
    "abs": Function(abs, ("number",), "number"),
    "min": Function(min, ("number", "number"), "number"),
    "max": Function(max, ("number", "number"), "number"),
    "share": Function(_share, ("array", "array"), "number", optional=1),
    "share_at_least": Function(_share_at_least, ("rows", "rows", "number"), "number", optional=2),
    "tasks": Function(_tasks, ("rows",), "number"),
    "contains": Function(lambda whole, part: part in whole, ("array|string", "any"), "boolean"),
    "matches": Function(matches, ("string", "string"), "boolean"),
    "count": Function(_count, ("array|number", "string", "string"), "string", optional=1),
    "seconds": Function(seconds, ("number",), "string"),
    "clip": Function(lambda text, size: start_of(text, int(size)), ("string", "number"), "string"),
}
# Their second argument, the whole, is all rollouts (or all samples) if it is left out.
SHARES = ("share", "share_at_least")
