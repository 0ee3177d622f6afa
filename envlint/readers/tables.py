"""Read a table with one rollout a row through a mapping, where no producer's code recognises it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from math import isclose

from envlint.readers import values
from envlint.readers.advantages import ROUNDING
from envlint.readers.columns import Columns, Sources, check_mapped, columns_of, numeric_columns
from envlint.readers.containers.reshaped import ParallelLists, Reshaped, Turns
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import (
    ANY_TABLE,
    ColumnMapping,
    bundled_mapping,
    bundled_names,
    look_up,
)
from envlint.readers.layout import place_of
from envlint.readers.producers.results import ROW_KEYS, ResultsReader
from envlint.readers.refusals import Unmapped
from envlint.readers.rows import RowReader
from envlint.readers.totals import Totals
from envlint.readers.transcript import Header, Reader, Transcript
from envlint.readers.values import MALFORMED, Json
from envlint.regex import matches

_TEXTS = ("prompt", "completion", "messages")
_MERGED = (
    "Adjacent rows with one id are taken for one rollout, and only the last is linted; "
    "if each is a rollout, use --map id="
)


def table_reader(
    table: Table, path: str, mapping: str | ColumnMapping, mapped: Sources, rows: Sequence[Json]
) -> Reader:
    if isinstance(mapping, str):
        mapping = bundled_mapping(mapping)
    if mapping.parallel_lists:
        table = ParallelLists(table)
        rows = list(table.first_rows())
    check_mapped(table, mapped)
    if mapping.evaluation_has and _is_graders_own(mapping.evaluation_has, rows, path):
        rewards = [
            each for each in mapping.fields.get("reward", ()) if each != mapping.evaluation_has
        ]
        mapping = mapping._replace(
            evaluation_has=None, fields={**mapping.fields, "reward": rewards}
        )
    columns = _with_added_rewards(Columns(rows, mapping, mapped), table)
    sources = columns.fields.sources
    if mapping.turns_share is not None and sources.get("prompt") and sources.get("completion"):
        table = Turns(table, sources["prompt"][0], sources["completion"][0], mapping.turns_share)
    if mapping.reward_parts_after is None:
        return MappedReader(table, path, columns)
    from envlint.readers.batches import BatchReader

    return BatchReader(table, path, columns)


def _is_graders_own(column: str, rows: Sequence[Json], path: str) -> bool:
    """A trainer puts its own column of an evaluation right after the step, and before any extra."""
    place, columns = place_of(path), columns_of(rows)
    is_late = {"step", column} <= set(columns) and columns.index(column) > columns.index("step") + 1
    return place.training or (is_late and place.step is not None and not place.evaluation)


def _with_added_rewards(columns: Columns, table: Table) -> Columns:
    """A part that the trainer adds last is missing from a total that the grader overwrote."""
    mapping, total = columns.mapping, next(iter(columns.fields.sources.get("reward", ())), None)

    def holds(row: Json, *parts: str) -> bool:
        with suppress(*MALFORMED):
            found = values.score(look_up(row, total or "")), look_up(row, " + ".join(parts))
            return None in found or isclose(found[0] or 0, found[1], abs_tol=ROUNDING)
        return True

    if not total or total == mapping.evaluation_has or "reward" in columns.mapped:
        return columns
    for added, rest in mapping.added_rewards.items():
        if added in columns.seen and not all(holds(row, added, rest) for row in table.rows()):
            reward = [f"{total} + {added}"]
            return Columns(columns.rows, mapping, {**columns.mapped, "reward": reward})
    return columns


def table_or_results(table: Table, path: str, rows: Sequence[Json]) -> Reader:
    """JSONL with the keys of verifiers needs no `--map`, unless another key may be its reward."""
    try:
        return table_reader(table, path, ANY_TABLE, {}, rows)
    except Unmapped as error:
        columns = columns_of(rows)
        others = numeric_columns(rows, [name for name in columns if name not in ROW_KEYS])
        if "completion" not in columns or (others and "reward" not in columns):
            raise
        reader = ResultsReader(table, path)
        reader.notes[f"It is taken for results of verifiers. As a table, {error.message}"] = None
        return reader


class MappedReader(RowReader):
    def __init__(self, table: Table, path: str, columns: Columns) -> None:
        super().__init__(table, path, columns.fields)
        self.columns = columns
        self.mapping = columns.mapping
        self.skipped = 0
        self.models: set[str | None] = set()
        self.envs: set[str | None] = set()
        if self.mapping.name not in bundled_names():  # In a user's own, this may be a slip.
            for name, usual in self.mapping.fields.items():
                if usual and name not in self.fields.sources:
                    self.notes[f"No column fits the mapping's {name}: {', '.join(usual)}."] = None

    def __iter__(self) -> Iterator[Transcript]:
        self.skipped = 0
        rows = super().__iter__()
        if self.mapping.last_row_of_id:
            rows = self._last_of_each_id(rows)
        for row in rows:
            self.models.add(row.model)
            self.envs.add(row.env)
            yield row

    def totals(self) -> Totals:
        return Totals(self.fields.sources, self.mapping.totals, self.columns.rows)

    def _last_of_each_id(self, rows: Iterator[Transcript]) -> Iterator[Transcript]:
        for _, same in groupby(rows, lambda row: row.id or row.locator):
            *earlier, last = same
            if earlier:
                self.notes[_MERGED] = None
            yield last

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        for source, pattern in self.mapping.skip_rows.items():
            if matches(values.text(look_up(row, source)), pattern):
                self.skipped += 1
                return []
        self.columns.notice(row)
        self.fields = self.columns.fields
        texts = [each for name in _TEXTS for each in self.fields.sources.get(name, ())]
        if texts and all(look_up(row, each) is None for each in texts):
            raise ValueError(f"the row has no {' and no '.join(texts)}")
        evaluation = self.mapping.evaluation_has in row
        # The rollouts of two models are never one group.
        models = (values.name(look_up(row, each)) for each in self.fields.sources.get("model", ()))
        seat = next(models, None)
        found = Transcript(locator=position, line=position.line, evaluation=evaluation, seat=seat)
        for reason, signs in self.mapping.stop_reasons.items():
            if all(matches(values.text(look_up(row, each)), signs[each]) for each in signs):
                found.stop_reason, found.stop = reason, values.finish_kind(reason, None)
                break
        return [found]

    def fetch(self, locator: Position) -> Transcript:
        if not isinstance(self.table, Reshaped):
            return super().fetch(locator)
        return self.read(self.table.row_at(locator), locator)[0]  # Its `place` is the table's own.

    def own_header(self) -> Header:
        return Header(
            format=self.mapping.name,
            records_errors=False,
            env_id=values.only(self.envs),
            model=values.only(self.models),
            dropped=self.skipped,
        )
