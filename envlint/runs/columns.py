"""Choose the column for each field of a table, or say why that is for the user to do."""

import shlex
from collections.abc import Mapping, Sequence
from itertools import dropwhile, takewhile
from typing import Any

from envlint.errors import EnvlintError
from envlint.formatting import start_of
from envlint.regex import matches
from envlint.runs import values
from envlint.runs.fields import MERGED, Fields, folded, is_in
from envlint.runs.mappings import ColumnMapping
from envlint.runs.values import MALFORMED, Json

Sources = Mapping[str, Sequence[str]]

_MOST_LISTED = 40
# What no table can do without: each entry is a field, then those that can stand in for it.
_NEEDED = (("completion", "messages"), ("reward",), ("prompt", "messages", "task", "group"))


class Unmapped(EnvlintError):
    """The rows are readable, but it takes a `--map` to know what they mean."""

    def __init__(self, message: str, is_near: bool = True) -> None:
        super().__init__(message)
        self.is_near = is_near  # enough of the columns are known for the rows to look like rollouts


def columns_of(rows: Sequence[Json]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def choose_columns(rows: Sequence[Json], mapping: ColumnMapping, mapped: Sources) -> Fields:
    """`rows` are the table's first. `mapped` are the user's own choices, which stand."""
    columns = columns_of(rows)
    chosen = dict(mapped)
    for field, usual in mapping.fields.items():
        # The user's choice for one field is not also taken for another.
        free = [name for name in _named(rows, usual) if not _is_taken(name, mapped)]
        if field not in chosen and (free or not usual):
            if field in mapping.unambiguous and free[1:] and not _is_clear(field, free):
                raise Unmapped(_ambiguous(field, free, columns))
            chosen[field] = free if field in MERGED else free[:1]
    if "messages" in mapped and "completion" not in mapped:
        chosen.pop("completion", None)
    others = [
        name
        for name in columns
        if not _is_taken(name, chosen)
        and not any(matches(name, f"(?i)^(?:{p})$") for p in mapping.ignore)
    ]
    numeric = _numeric(rows, others)
    if "reward" not in chosen and (parts := _reward_parts(rows, numeric, mapping)):
        chosen["reward"], numeric = [" + ".join(parts)], parts
    if missing := [each[0] for each in _NEEDED if chosen.keys().isdisjoint(each)]:
        is_near = missing in (["completion"], ["prompt"]) or (
            missing == ["reward"] and bool(numeric)
        )
        raise Unmapped(_missing(missing, rows, others, numeric), is_near)
    numeric = [] if "metrics" in mapped else numeric
    chosen["metrics"] = [*chosen.get("metrics", ()), *numeric]
    chosen["info"] = [*chosen.get("info", ()), *(name for name in others if name not in numeric)]
    extract = {field: each for field, each in mapping.extract.items() if field not in mapped}
    return Fields(chosen, extract, mapping.templates)


def check_mapped(rows: Sequence[Json], mapped: Sources) -> None:
    for field, sources in mapped.items():
        for source in sources:
            if not is_in(rows, source):
                listed = _listed(columns_of(rows))
                raise Unmapped(
                    f"{field} is mapped to '{source}', which no row has; {listed}", False
                )


def _named(rows: Sequence[Json], usual: Sequence[str]) -> list[str]:
    """The columns, and the paths into them, that have one of these names; the likeliest first."""
    columns = columns_of(rows)
    found = []
    for name in usual:
        same = [each for each in columns if folded(each) == folded(name)]
        found += same or ([name] if "." in name and is_in(rows, name) else [])
    return list(dict.fromkeys(found))


def _is_clear(field: str, candidates: Sequence[str]) -> bool:
    return [folded(each) for each in candidates].count(field) == 1


def _is_taken(column: str, chosen: Sources) -> bool:
    return any(folded(column) == folded(each) for sources in chosen.values() for each in sources)


def _numeric(rows: Sequence[Json], columns: Sequence[str]) -> list[str]:
    """Text that spells a number is one only in a table that has no other numbers, such as a CSV."""
    is_typed = any(isinstance(cell, int | float) for row in rows for cell in row.values())

    def is_number(cell: Any) -> bool:
        try:
            values.score(cell)
        except MALFORMED:
            return False
        return not (is_typed and isinstance(cell, str))

    return [name for name in columns if all(is_number(row.get(name)) for row in rows)]


def _reward_parts(rows: Sequence[Json], numeric: list[str], mapping: ColumnMapping) -> list[str]:
    """The columns of scores that directly follow the one that the mapping names."""
    if mapping.reward_parts_after is None:
        return []

    def is_score(name: str) -> bool:
        return name in numeric and not all(isinstance(row.get(name), int) for row in rows)

    lead = folded(mapping.reward_parts_after)
    following = list(dropwhile(lambda name: folded(name) != lead, columns_of(rows)))[1:]
    return list(takewhile(is_score, following)) or [n for n in following[:1] if n in numeric]


def _ambiguous(field: str, candidates: Sequence[str], columns: Sequence[str]) -> str:
    flags = " or ".join(_flag(field, name) for name in candidates)
    return f"more than one column could be the {field}: use {flags}; {_listed(columns)}"


def _missing(fields: list[str], rows: Sequence[Json], others: list[str], numeric: list[str]) -> str:
    def flag(field: str) -> str:
        fitting = [name for name in others if (name in numeric) == (field == "reward")]
        return _flag(field, fitting[0] if len(fitting) == 1 else "COLUMN")

    wanted = " or ".join(", ".join(fields).rsplit(", ", 1))
    flags = " ".join(map(flag, fields))
    lead = "not a run, as far as can be told; " if len(fields) == len(_NEEDED) else ""
    return f"{lead}no column is known to be the {wanted}: use {flags}; {_listed(columns_of(rows))}"


def _flag(field: str, column: str) -> str:
    return f"--map {shlex.quote(f'{field}={column}')}"


def _listed(columns: Sequence[str]) -> str:
    rest = f" and {len(columns) - _MOST_LISTED} more" if columns[_MOST_LISTED:] else ""
    return f"the columns are {', '.join(start_of(c, 60) for c in columns[:_MOST_LISTED])}{rest}"
