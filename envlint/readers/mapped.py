"""A table with one rollout a row, read through a mapping."""

from collections.abc import Iterator
from itertools import groupby

from envlint.readers import values
from envlint.readers.columns import Columns
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import look_up
from envlint.readers.mappings import bundled_names
from envlint.readers.rows import RowReader
from envlint.readers.totals import Totals
from envlint.readers.transcript import Header, Transcript
from envlint.readers.values import Json
from envlint.regex import matches

_TEXTS = ("prompt", "completion", "messages")
_MERGED = (
    "Adjacent rows with one id are taken for one rollout, and only the last is linted; "
    "if each is a rollout, use --map id="
)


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
        return [Transcript(locator=position, line=position.line, evaluation=evaluation, seat=seat)]

    def own_header(self) -> Header:
        return Header(
            format=self.mapping.name,
            records_errors=False,
            env_id=values.only(self.envs),
            model=values.only(self.models),
            dropped=self.skipped,
        )
