"""Read a table with one rollout a row through a mapping, where no producer's code recognises it.

TRL saves each reward function's score and no total, so the total is formed, and then checked.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path

from envlint.errors import EnvlintError
from envlint.least_squares import fit
from envlint.readers import values
from envlint.readers.columns import Columns, Sources, columns_of, numeric_columns
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import (
    ANY_TABLE,
    ColumnMapping,
    as_sum,
    bundled_mapping,
    bundled_names,
    look_up,
)
from envlint.readers.files import read_sidecar
from envlint.readers.layout import in_order
from envlint.readers.producers.results import ROW_KEYS, ResultsReader
from envlint.readers.refusals import Unmapped
from envlint.readers.rows import RowReader
from envlint.readers.totals import Totals
from envlint.readers.transcript import Header, Reader, Transcript
from envlint.readers.values import MALFORMED, Json, mapping, sequence
from envlint.regex import matches

_TEXTS = ("prompt", "completion", "messages")
_MERGED = (
    "Adjacent rows with one id are taken for one rollout, and only the last is linted; "
    "if each is a rollout, use --map id="
)

_STATE = "trainer_state.json"
_ROUNDING = 1e-4  # of 32-bit numbers, summed


def fitting_mapping(rows: Sequence[Json], path: str) -> str:
    columns = columns_of(rows)
    return next(name for name in bundled_names() if bundled_mapping(name).fits(columns, path))


def table_reader(
    table: Table,
    path: str,
    mapping: str | ColumnMapping | None,
    mapped: Sources,
    rows: Sequence[Json],
) -> Reader:
    if not isinstance(mapping, ColumnMapping):
        mapping = bundled_mapping(mapping or ANY_TABLE)
    columns = Columns(rows, mapping, mapped)
    reader_class = MappedReader if "reward" in columns.fields.sources else SummedReader
    return reader_class(table, path, columns)


def as_results(table: Table, path: str, rows: Sequence[Json], unmapped: Unmapped) -> Reader:
    """JSONL with the keys of verifiers needs no `--map`, unless another key may be its reward."""
    columns = columns_of(rows)
    others = numeric_columns(rows, [name for name in columns if name not in ROW_KEYS])
    if "completion" not in columns or (others and "reward" not in columns):
        raise unmapped
    reader = ResultsReader(table, path)
    reader.notes[f"It is taken for results of verifiers. As a table, {unmapped.message}"] = None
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
        return [Transcript(locator=position, line=position.line, evaluation=evaluation, seat=seat)]

    def own_header(self) -> Header:
        return Header(
            format=self.mapping.name,
            records_errors=False,
            env_id=values.only(self.envs),
            model=values.only(self.models),
            dropped=self.skipped,
        )


class SummedReader(MappedReader):
    def __init__(self, table: Table, path: str, columns: Columns) -> None:
        self.parts = columns.fields.sources["metrics"]
        logged = _logged_weights(path, self.parts)
        self.is_logged = logged is not None
        reward = as_sum(logged or dict.fromkeys(self.parts, 1.0))
        mapped = {**columns.mapped, "reward": [reward], "metrics": self.parts}
        super().__init__(table, path, Columns(columns.rows, columns.mapping, mapped))
        self.is_contradicted = _contradicts(columns.rows, reward)

    def own_header(self) -> Header:
        flag = f"--map reward='0.5*{' + '.join(self.parts)}'"
        if self.is_contradicted:
            note = (
                "The saved advantages rank some groups otherwise than this reward does, so what is "
                f"said of the reward may be wrong; give the true weights, as in {flag}"
            )
        elif self.is_logged:
            note = f"The file has no total reward; the weights are those that fit {_STATE}."
        else:
            note = "The file has no total reward, so the scores are summed, as TRL does by default."
        has_news = self.is_contradicted or len(self.parts) > 1
        return super().own_header()._replace(notes=[note] if has_news else [])


def _contradicts(rows: Sequence[Json], reward: str) -> bool:
    """Whether two rollouts of a group stand in one order by the reward, and not by advantage."""

    def order(first: Json, second: Json, source: str) -> float:
        amounts = [values.score(look_up(row, source)) for row in (first, second)]
        return 0.0 if amounts[0] is None or amounts[1] is None else amounts[0] - amounts[1]

    pairs = [pair for pair in pairwise(rows) if pair[0].get("prompt") == pair[1].get("prompt")]
    with suppress(*MALFORMED):
        gaps = [(order(*pair, reward), order(*pair, "advantage")) for pair in pairs]
        differing = [(ours, saved) for ours, saved in gaps if abs(ours) > _ROUNDING]
        # One pair may span two groups, where the same task was drawn twice running.
        return sum(ours * saved <= 0 for ours, saved in differing) > 1
    return False


def _logged_weights(path: str, parts: Sequence[str]) -> dict[str, float] | None:
    """The trainer's state has the mean of the total and of each part, at each step."""
    output = Path(path).absolute().parent.parent
    with suppress(OSError, EnvlintError, *MALFORMED):  # The rows can be linted without it.
        saved = (
            [output / _STATE]
            if (output / _STATE).exists()
            else output.glob(f"checkpoint-*/{_STATE}")
        )
        if state := max(map(str, saved), key=in_order, default=None):
            return _fitted(state, Path(state).stat().st_mtime_ns, tuple(parts))
    return None


@lru_cache(maxsize=8)
def _fitted(state: str, _modified: int, parts: tuple[str, ...]) -> dict[str, float] | None:
    history = sequence(mapping(json.loads(read_sidecar(state) or "{}")).get("log_history"))
    steps = [step for each in history if "reward" in (step := values.metrics(mapping(each)))]
    # A column that has no mean there is one that a reward function only logged.
    means: Mapping[str, list[float]] = {
        name: [step.get(f"rewards/{name}/mean", 0.0) for step in steps]
        for name in parts
        if any(f"rewards/{name}/mean" in step for step in steps)
    }
    totals = [step["reward"] for step in steps]
    if not means:
        return None
    summed = map(sum, zip(*means.values(), strict=True))
    if all(
        abs(ours - total) <= _ROUNDING * max(abs(total), 1)
        for ours, total in zip(summed, totals, strict=True)
    ):
        return dict.fromkeys(means, 1.0)
    found = fit(means, totals, [1] * len(steps))
    if found.error > _ROUNDING or len(steps) < len(means) + 2 or any(found.repeats.values()):
        return None
    return {name: round(found.weights.get(name, 1.0), 4) for name in means}
