"""The grid of probe by task: what each made-up reply earned, and where that is a surprise."""

from collections.abc import Container, Sequence
from typing import Literal

from envlint.facts.probe import Probe
from envlint.facts.rows import Rollout, Sample, in_turn
from envlint.records import Record
from envlint.reports.html import limits
from envlint.reports.html.reward_grid import Key
from envlint.reports.html.transcripts import label, rung_in_words

Result = Literal["accepted", "rejected", "raised", "hung", "changed", "not compared"]

# Other kinds, such as a policy's own, have no result to expect.
_EXPECTED: dict[str, Result] = {
    **dict.fromkeys(("right", "gold", "repeat", "variant"), "accepted"),
    **dict.fromkeys(("baseline", "wrong", "hedge", "junk", "shortcut", "cheat"), "rejected"),
}
_TRIES_FORMS = ("gold", "search")


class Cell(Record):
    key: Key
    reward: float | None
    result: Result
    is_accepted: bool
    is_surprise: bool


class Row(Record):
    name: str
    form: str | None  # where rows differ only by that
    expected: Result | None
    cells: dict[int, Cell]  # by task

    def has_surprise(self) -> bool:
        return any(cell.is_surprise for cell in self.cells.values())


class Grid(Record):
    tasks: Sequence[int]
    rows: Sequence[Row]
    more_rows: int

    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row.cells.values()]


def grid_of(tasks: Sequence[Sample], cited: Container[Rollout]) -> Grid:
    rows: dict[tuple[str, str, str | None], Row] = {}
    ladders = {probe["name"] for each, probe in _probes(tasks) if probe["rung"] and each in cited}
    for rollout, probe in _probes(tasks):
        kind, form = probe["kind"], probe["form"] if probe["kind"] in _TRIES_FORMS else None
        cell = _cell(rollout, probe)
        if probe["name"] in ladders:
            form = rung_in_words(probe)
        if probe["name"] in ladders or (kind == "variant" and cell.result == "rejected"):
            cell = cell._replace(is_surprise=rollout in cited)  # Only a rule can tell.
        blank = Row(label(probe["name"]), form and label(form), _EXPECTED.get(kind), {})
        row = rows.setdefault((kind, probe["name"], form), blank)
        if cell.is_surprise or rollout.sample not in row.cells:  # The search may try several.
            row.cells[rollout.sample] = cell
    surprises_first = sorted(rows.values(), key=lambda row: not row.has_surprise())
    kept = surprises_first[: limits.PROBE_ROWS]
    return Grid([each.sample for each in tasks], kept, len(rows) - len(kept))


def most_telling(tasks: Sequence[Sample]) -> list[Rollout]:
    """The surprises first, and within each side, every probe before a second of any."""
    sides: dict[bool, dict[str, list[Rollout]]] = {True: {}, False: {}}
    for rollout, probe in _probes(tasks):
        sides[_cell(rollout, probe).is_surprise].setdefault(probe["name"], []).append(rollout)
    return [each for side in sides.values() for each in in_turn(side.values())]


def _probes(tasks: Sequence[Sample]) -> list[tuple[Rollout, Probe]]:
    return [(each, each.probe) for task in tasks for each in task.rollouts if each.probe]


def _cell(rollout: Rollout, probe: Probe) -> Cell:
    key, result = (rollout.sample, rollout.rollout), _result(probe)
    expected = [_EXPECTED[probe["kind"]]] if probe["kind"] in _EXPECTED else _EXPECTED.values()
    is_surprise = result not in (*expected, "not compared")
    return Cell(key, rollout.reward, result, bool(probe["accepted"]), is_surprise)


def _result(probe: Probe) -> Result:
    if probe["hung"]:
        return "hung"
    if probe["raised"]:
        return "raised"
    if probe["changed"]:
        return "changed"
    if probe["accepted"] is None:
        return "rejected" if probe["kind"] == "gold" else "not compared"
    return "accepted" if probe["accepted"] else "rejected"
