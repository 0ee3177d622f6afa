"""Choose the column for each field of a table, or say why that is for the user to do."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import dropwhile, permutations, takewhile
from math import inf, isclose
from statistics import median, median_high
from typing import Any

from envlint.readers import values
from envlint.readers.containers.table import Table
from envlint.readers.fields import (
    MERGED,
    ColumnMapping,
    Fields,
    columns_in,
    folded,
    is_cut_short,
    is_in,
    look_up,
)
from envlint.readers.files import SAMPLED_ROWS
from envlint.readers.refusals import Unmapped
from envlint.readers.totals import is_label
from envlint.readers.values import MALFORMED, Json
from envlint.regex import matches
from envlint.safe_text import start_of

_FACTORS = ("1", "0.001", "0.000001", "0.000000001")
_DATES_S = (1e9, 1e10)  # from 2001 to 2286

Sources = Mapping[str, Sequence[str]]

_MOST_LISTED = 40
# What no table can do without: each entry is a field, then those that can stand in for it.
_NEEDED = (("completion", "messages"), ("reward",), ("prompt", "messages", "task", "group"))


class Columns:
    """The fields of one table. A JSONL row may have a key that no earlier one had."""

    def __init__(self, rows: Sequence[Json], mapping: ColumnMapping, mapped: Sources) -> None:
        self.rows = list(rows)
        self.mapping = mapping
        self.mapped = dict(mapped)
        self.seen = set(columns_of(rows))
        self.fields = _choose_columns(rows, mapping, mapped)

    def notice(self, row: Json) -> None:
        if not row.keys() <= self.seen and len(self.rows) < 2 * SAMPLED_ROWS:
            self.seen.update(row)
            self.rows.append(row)
            # What was chosen for the rows so far must stand.
            settled = {
                name: each for name, each in self.fields.sources.items() if name not in MERGED
            }
            again = _choose_columns(self.rows, self.mapping._replace(unambiguous=()), self.mapped)
            self.fields = again._replace(sources={**again.sources, **settled})


def columns_of(rows: Sequence[Json]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _choose_columns(rows: Sequence[Json], mapping: ColumnMapping, mapped: Sources) -> Fields:
    """`rows` are the table's first. `mapped` are the user's own choices, which stand.

    Where the reward has only parts, it is left without a source, and they are the `metrics`.
    """
    chosen = _by_name(rows, mapping, mapped)
    ignored = f"(?i)^(?:{'|'.join(mapping.ignore)})$"
    free = [name for name in columns_of(rows) if not _is_taken(name, chosen)]
    others = [name for name in free if not matches(name, ignored)]
    # The label of a row of totals may stand in a column of numbers.
    unlabelled = [
        row
        for row in rows
        if any(row.get(each) for each in chosen.get("completion", ()))
        or not any(is_label(cell, mapping.totals) for cell in row.values())
    ]
    numeric = numeric_columns(unlabelled or rows, others)
    parts = [] if "reward" in chosen else _reward_parts(rows, free, mapping)
    known = {*chosen, "reward"} if parts else set(chosen)
    if missing := [each[0] for each in _NEEDED if known.isdisjoint(each)]:
        # Prompts and replies with no number beside them are a data set.
        is_near = len(missing) == 1 and (missing != ["reward"] or bool(numeric))
        raise Unmapped(_missing(missing, rows, others, numeric), is_near)
    scores = parts or ([] if "metrics" in mapped else [*_parts_of(mapped), *numeric])
    chosen["metrics"] = parts or [*chosen.get("metrics", ()), *scores]
    chosen["info"] = [*chosen.get("info", ()), *(name for name in others if name not in scores)]
    extract = {field: each for field, each in mapping.extract.items() if field not in mapped}
    notes: list[str] = []
    if "latency_s" not in mapped and "latency_s" not in extract and chosen.get("latency_s"):
        chosen["latency_s"], notes = _in_seconds(rows, chosen["latency_s"][0], mapping)
    fields = Fields(
        chosen, extract, mapping.templates, splits_late=mapping.splits_late, notes=notes
    )
    return fields._replace(examples=_examples(rows, fields)) if "messages" in chosen else fields


def check_mapped(table: Table, mapped: Sources) -> None:
    """A source that no row has is a slip, unless no row gets as far as where it would be."""
    for field, source in ((name, each) for name in mapped for each in mapped[name]):
        if not is_in(table.rows(), source):
            rows = list(table.first_rows())
            if not all(is_cut_short(row, source) for row in rows):
                known = listed(columns_of(rows))
                hint = " (a sum is written as 'a + -0.5*b')" if {*source} & {*"*- "} else ""
                message = f"{field} is mapped to '{source}', which no row has{hint}; {known}"
                raise Unmapped(message, is_near=False)


def _by_name(
    rows: Sequence[Json], mapping: ColumnMapping, mapped: Sources
) -> dict[str, Sequence[str]]:
    chosen = dict(mapped)
    for field, usual in mapping.fields.items():
        taken = chosen if field in MERGED else mapped
        free = [name for name in named(rows, usual) if not _is_taken(name, taken)]
        if field == "error" and not free:  # Only a row that failed may have the whole path.
            free = [each for each in usual if named(rows, [each.partition(".")[0]])]
        is_replaced = field == "completion" and "messages" in mapped
        if field in chosen or is_replaced or (usual and not free):
            continue
        if field == "gold":
            free = _credible_golds(rows, free, chosen, mapping)
            if usual and not free:
                continue
        if field in mapping.unambiguous and free[1:] and not _is_clear(field, free):
            raise Unmapped(_ambiguous(field, free, columns_of(rows)))
        chosen[field] = free if field in MERGED else free[:1]
    return chosen


def _credible_golds(
    rows: Sequence[Json], candidates: list[str], chosen: Sources, mapping: ColumnMapping
) -> list[str]:
    """A column such as `answer` may hold the model's own, which then varies within a task."""
    keys = [
        *(source for field in ("prompt", "messages") for source in chosen.get(field, ())),
        *named(rows, [*mapping.fields.get("task", ()), *mapping.fields.get("step", ())]),
    ]

    def varies(column: str) -> bool:
        tasks: dict[str, list[str]] = {}
        for row in rows:
            task = values.text([look_up(row, key) for key in keys])
            tasks.setdefault(task, []).append(values.text(row.get(column)))
        groups = [each for each in tasks.values() if len(each) > 1]
        # Where all tasks have one prompt, as in a game, only their golds tell them apart.
        return len(groups) > 1 and sum(len(set(each)) > 1 for each in groups) > len(groups) / 2

    credible = [n for n in candidates if folded(n) not in mapping.doubtful_golds or not varies(n)]
    if candidates and not credible and "gold" in mapping.unambiguous:
        raise Unmapped(
            f"'{candidates[0]}' differs between the rollouts of a prompt: use "
            f"{_flag('gold', candidates[0])} if it is the gold all the same, or else --map gold="
        )
    return credible


def _in_seconds(
    rows: Sequence[Json], column: str, mapping: ColumnMapping
) -> tuple[list[str], list[str]]:
    """The source of the latency; or none, and a note that says why."""
    if not (times := _whole_times(rows, column)):
        return [column], []
    if source := _source_by_clock(rows, column, median(times)):
        return [source], []
    if (usual := median_high(times)) < mapping.doubtful_seconds.get(folded(column), inf):
        return [column], []
    return [], [
        f"'{column}' is not read: whole numbers such as {usual:.0f} could be seconds, or "
        f"milliseconds as pandas saves them; use {_flag('latency_s', column)} or "
        f"{_flag('latency_s', f'0.001*{column}')}"
    ]


def _examples(rows: Sequence[Json], fields: Fields) -> int:
    """How many messages all conversations share, if it is then the user's question that differs."""
    chats = []
    for row in rows:
        with suppress(*MALFORMED):
            found = Fields({"messages": fields.sources["messages"]}, {}, fields.templates).read(row)
            chats.append([*found["prompt"], *found["messages"]])
    for place, messages in enumerate(zip(*chats, strict=False)):
        if len({(each.role, each.text) for each in messages}) > 1:
            return place if all(each.role == "user" for each in messages) else 0
    return 0


def named(rows: Sequence[Json], usual: Sequence[str]) -> list[str]:
    """The columns, and the paths into them, that have one of these names; the likeliest first."""
    spellings: dict[str, list[str]] = {}
    for column in columns_of(rows):
        spellings.setdefault(folded(column), []).append(column)
    paths = {name: [name] for name in usual if not name.isidentifier() and is_in(rows, name)}
    found = (spellings.get(folded(name)) or paths.get(name, ()) for name in usual)
    return list(dict.fromkeys(column for each in found for column in each))


def _parts_of(mapped: Sources) -> list[str]:
    """The terms of a reward that the user gave as a sum."""
    terms = [name for source in mapped.get("reward", ()) for name in columns_in(source)[1:]]
    return terms if terms[1:] else []


def _is_clear(field: str, candidates: Sequence[str]) -> bool:
    return [folded(each) for each in candidates].count(field) == 1


def _is_taken(column: str, chosen: Sources) -> bool:
    used = (name for sources in chosen.values() for each in sources for name in columns_in(each))
    return folded(column) in map(folded, used)


def numeric_columns(rows: Sequence[Json], columns: Sequence[str]) -> list[str]:
    """Text that spells a number is one only in a table that has no other numbers, such as a CSV."""
    is_typed = any(type(cell) in (int, float) for row in rows for cell in row.values())

    def is_number(cell: Any) -> bool:
        try:
            values.score(cell)
        except MALFORMED:
            return False
        return not (is_typed and isinstance(cell, str))

    return [name for name in columns if all(is_number(row.get(name)) for row in rows)]


def _reward_parts(rows: Sequence[Json], free: list[str], mapping: ColumnMapping) -> list[str]:
    """The columns of scores that directly follow the one that the mapping names.

    `ignore` does not apply to them: a reward function may well be called `reward_len`.
    """
    if mapping.reward_parts_after is None:
        return []
    numeric = numeric_columns(
        rows, [name for name in free if folded(name) != folded(mapping.advantage)]
    )

    def is_score(name: str) -> bool:
        return name in numeric and not all(isinstance(row.get(name), int) for row in rows)

    lead = folded(mapping.reward_parts_after)
    following = list(dropwhile(lambda name: folded(name) != lead, columns_of(rows)))[1:]
    return list(takewhile(is_score, following)) or [n for n in following[:1] if n in numeric]


def _ambiguous(field: str, candidates: Sequence[str], columns: Sequence[str]) -> str:
    flags = " or ".join(_flag(field, name) for name in candidates)
    return f"more than one column could be the {field}: use {flags}; {listed(columns)}"


def _missing(fields: list[str], rows: Sequence[Json], others: list[str], numeric: list[str]) -> str:
    def flag(field: str) -> str:
        fitting = [name for name in others if (name in numeric) == (field == "reward")]
        return _flag(field, fitting[0] if len(fitting) == 1 else "COLUMN")

    wanted = " or ".join(", ".join(fields).rsplit(", ", 1))
    flags = " ".join(map(flag, fields))
    if fields == ["reward"] and len(numeric) > 1:
        flags += f", or a sum such as {_flag('reward', ' + '.join(numeric[:2]))}"
    if fields == ["reward"]:
        flags += ", or --map reward= if the run has none"
    lead = "not a run, as far as can be told; " if len(fields) == len(_NEEDED) else ""
    return f"{lead}no column is known to be the {wanted}: use {flags}; {listed(columns_of(rows))}"


def _flag(field: str, column: str) -> str:
    return f"--map {shlex.quote(f'{field}={column}')}"


def listed(columns: Sequence[str]) -> str:
    rest = f" and {len(columns) - _MOST_LISTED} more" if columns[_MOST_LISTED:] else ""
    return f"the columns are {', '.join(start_of(c, 60) for c in columns[:_MOST_LISTED])}{rest}"


def _whole_times(rows: Sequence[Json], column: str) -> list[float]:
    """None at all, unless every time in the column is a bare whole number."""
    try:
        times = [each for row in rows if (each := values.number(row.get(column)))]
    except MALFORMED:
        return []
    return times if all(each.is_integer() for each in times) else []


def _source_by_clock(rows: Sequence[Json], column: str, usual: float) -> str | None:
    """The column as seconds, if two others that hold a start and an end tell its unit."""
    timed = [row for row in rows if values.number(row.get(column))]
    moments = ([_moment(row.get(name)) for row in timed] for name in timed[0] if name != column)
    clocks = [known for each in moments if len(known := list(filter(None, each))) == len(timed)]
    for starts, ends in permutations(clocks, 2):
        gap = median(end - start for start, end in zip(starts, ends, strict=True))
        # The units are a thousand times apart, and the clocks may span more than was timed.
        for factor in _FACTORS:
            if isclose(gap, usual * float(factor), rel_tol=0.9) and gap > 0:
                return f"{factor}*{column}".removeprefix("1*")
    return None


def _moment(cell: Any) -> float | None:
    """Seconds since 1970, from a date or from a count in any unit."""
    with suppress(*MALFORMED):
        counts = ((values.number(cell) or 0) * float(each) for each in _FACTORS)
        return next((each for each in counts if _DATES_S[0] <= each < _DATES_S[1]), None)
    with suppress(*MALFORMED):
        return datetime.fromisoformat(values.text(cell)).timestamp()
    return None
