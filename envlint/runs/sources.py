"""A source is a column, a path into one such as `a.b.0`, or a sum such as `a + 0.5*b`."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import fsum
from typing import Any

from envlint.patterns import pattern
from envlint.runs import values
from envlint.runs.values import Json

_TERM = pattern(r"\s*(?:(-?(?:\d+\.?\d*|\.\d+))\s*\*)?(.*)", re.DOTALL)
_INDEX = pattern(r"-?\d{1,9}")
_ABSENT = object()  # There is no such key, which may be a slip.
_CUT_SHORT = object()  # Something on the way there is null or empty, which says nothing of the key.


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """A column's name without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", name).casefold()


def look_up(row: Json, source: str) -> Any:
    if source in row:
        return row[source]
    if (terms := _terms(source)) == ((1, source),):
        found = _at(row, source)
        return None if found is _ABSENT or found is _CUT_SHORT else found
    # A part with no value did not apply to this rollout.
    parts = [(weight, values.score(look_up(row, path))) for weight, path in terms]
    known = [weight * part for weight, part in parts if part is not None]
    return fsum(known) if known else None


def is_in(rows: Iterable[Json], source: str) -> bool:
    """Whether each place that a source names is in some row."""
    wanted = {path for _, path in _terms(source)}
    for row in rows:
        wanted = {path for path in wanted if _at(row, path) in (_ABSENT, _CUT_SHORT)}
        if source in row or not wanted:
            return True
    return False


def is_cut_short(row: Json, source: str) -> bool:
    return any(_at(row, path) is _CUT_SHORT for _, path in _terms(source))


def columns_in(source: str) -> list[str]:
    return [source, *(path for _, path in _terms(source))]


def as_sum(weights: Mapping[str, float]) -> str:
    return " + ".join(name if w == 1 else f"{w:g}*{name}" for name, w in weights.items())


def _at(value: Any, path: str) -> Any:
    """A key may itself hold dots, as it does in a table of flattened objects."""
    if not (value := values.decoded(value)):
        return _CUT_SHORT
    for end in (len(path), *(at for at, each in enumerate(path) if each == ".")):
        member = _member(value, path[:end])
        if member is not _ABSENT:
            return _at(member, path[end + 1 :]) if end < len(path) else member
    return _ABSENT


def _member(value: Any, name: str) -> Any:
    if isinstance(value, list) and _INDEX.fullmatch(name):
        return value[int(name)] if -len(value) <= int(name) < len(value) else _ABSENT
    if not isinstance(value, dict):
        return _ABSENT
    if name in value:
        return value[name]
    return next((each for key, each in value.items() if folded(key) == folded(name)), _ABSENT)


@lru_cache(maxsize=256)
def _terms(source: str) -> tuple[tuple[float, str], ...]:
    terms = filter(None, map(_TERM.fullmatch, source.split("+")))
    return tuple((float(each[1] or 1), each[2].strip()) for each in terms)
