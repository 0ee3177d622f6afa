"""The unit of a column of times in whole numbers. pandas' `to_json` saves milliseconds so."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import permutations
from math import isclose
from statistics import median
from typing import Any

from envlint.runs import values
from envlint.runs.values import MALFORMED, Json

_FACTORS = ("0.001", "0.000001", "0.000000001")
_DATES_S = (1e9, 1e10)  # from 2001 to 2286


def whole_times(rows: Sequence[Json], column: str) -> list[float]:
    """None at all, unless every time in the column is a bare whole number."""
    try:
        times = [each for row in rows if (each := values.number(row.get(column)))]
    except MALFORMED:
        return []
    return times if all(each.is_integer() for each in times) else []


def source_by_clock(rows: Sequence[Json], column: str) -> str | None:
    """The column as seconds, if two others that hold a start and an end tell its unit."""
    timed = [row for row in rows if values.number(row.get(column))]
    moments = ([_moment(row.get(name)) for row in timed] for name in timed[0] if name != column)
    clocks = [known for each in moments if len(known := list(filter(None, each))) == len(timed)]
    usual = median(whole_times(rows, column))
    for starts, ends in permutations(clocks, 2):
        gap = median(end - start for start, end in zip(starts, ends, strict=True))
        # The units are a thousand times apart, and the clocks may span more than was timed.
        for factor in ("1", *_FACTORS):
            if isclose(gap, usual * float(factor), rel_tol=0.9) and gap > 0:
                return f"{factor}*{column}".removeprefix("1*")
    return None


def _moment(cell: Any) -> float | None:
    """Seconds since 1970, from a date or from a count in any unit."""
    with suppress(*MALFORMED):
        counts = ((values.number(cell) or 0) * float(each) for each in ("1", *_FACTORS))
        return next((each for each in counts if _DATES_S[0] <= each < _DATES_S[1]), None)
    with suppress(*MALFORMED):
        return datetime.fromisoformat(values.text(cell)).timestamp()
    return None
