"""Read what TRL and ms-swift save: the latest batch at each log, with no total and no groups."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache
from itertools import accumulate, groupby, islice, pairwise
from zlib import crc32

from envlint.errors import EnvlintError
from envlint.readers import values
from envlint.readers.advantages import (
    Batch,
    Scored,
    contradict,
    explains,
    has_other_size,
    settings_of,
    sizes_of,
)
from envlint.readers.columns import Columns
from envlint.readers.containers.reshaped import ParallelLists
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import as_sum, look_up
from envlint.readers.files import beside, is_url, open_bytes, version_of, within
from envlint.readers.layout import in_order, place_of
from envlint.readers.registry import open_table
from envlint.readers.search import files_below
from envlint.readers.tables import MappedReader
from envlint.readers.trainer_state import STATE, state_near
from envlint.readers.transcript import Header, Transcript
from envlint.readers.values import MALFORMED, Json
from envlint.records import Record

_SAMPLED_BATCHES = 12  # from the start of a run, so that later ones change no earlier reading


class _Sources(Record):
    step: str
    prompt: str
    reply: str
    advantage: str
    scores: tuple[str, ...]


class _Saved(Record):
    step: int | None
    checksum: str  # of all but its step
    positions: Sequence[Position]
    rows: Batch


class _Mark(Record):
    """What a row's batch says of it."""

    group: str | None
    evaluation: bool
    batch: str


class BatchReader(MappedReader):
    def __init__(self, table: Table, path: str, columns: Columns) -> None:
        mapping, found = columns.mapping, columns.fields.sources
        self.is_summed = "reward" not in found
        self.parts = found["metrics" if self.is_summed else "reward"]
        step, prompt, reply = ([*found.get(f, ()), ""][0] for f in ("step", "prompt", "completion"))
        sources = _Sources(step, prompt, reply, mapping.advantage, tuple(self.parts))
        batches = list(_batches(table, sources))
        sample = _first_of_run(path, sources) or [b.rows for b in batches[:_SAMPLED_BATCHES]]
        self.state = state_near(path, self.parts)
        self.size, found_weights = settings_of(
            sample, self.parts, mapping.logs_extras, self.state.weights
        )
        weights = found_weights or dict.fromkeys(self.parts, 1.0)
        if self.is_summed:
            mapped = {**columns.mapped, "reward": [as_sum(weights)], "metrics": self.parts}
            columns = Columns(columns.rows, mapping, mapped)
        super().__init__(table, path, columns)
        self.weights = weights
        self.is_contradicted = any(contradict(weights, each.rows) for each in batches)
        self.marks = dict(self._marks(batches))

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        found = super().transcripts(row, position)
        if position not in self.marks:  # It was written a moment ago.
            return found
        if not (mark := self.marks[position]):
            return []
        return [
            each._replace(task_key=mark.group, evaluation=mark.evaluation, batch=mark.batch)
            for each in found
        ]

    def own_header(self) -> Header:
        basis = (as_sum(self.weights), self.size, *self.state.evaluated)
        notes = list(self._notes()) if self.is_summed else []
        return super().own_header()._replace(notes=notes, basis=basis)

    def _notes(self) -> Iterator[str]:
        lead, flag = (
            "The file has no total reward",
            f"--map reward='0.5*{' + '.join(self.weights)}'",
        )
        if self.is_contradicted:
            yield (
                "The saved advantages rank some groups otherwise than this reward does, so what is "
                f"said of the reward may be wrong; give the true weights, as in {flag}"
            )
        elif len(self.parts) == 1:
            return
        elif self.state.weights:
            yield f"{lead}; the weights are those that fit the trainer's own log, as in {STATE}."
        elif self.weights != dict.fromkeys(self.parts, 1.0):
            yield f"{lead}; its columns and their ratios are those that fit the advantages."
        else:
            yield f"{lead}, so the scores are summed, as the trainer does by default."

    def _marks(self, batches: Sequence[_Saved]) -> Iterator[tuple[Position, _Mark | None]]:
        """None for a row that an earlier log has saved too."""
        for _, same_step in groupby(batches, lambda each: each.step):
            logs = list(same_step)
            for at, batch in enumerate(logs):
                if at and batch.checksum == logs[at - 1].checksum:
                    yield from ((position, None) for position in batch.positions)
                else:
                    # An evaluation replaces its step's file, or adds a line to the log.
                    is_alone = batch.checksum == logs[-1].checksum
                    yield from self._marked(batch, at > 0 or (is_alone and self._evaluates(batch)))

    def _evaluates(self, batch: _Saved) -> bool:
        """A log of batches that counts optimiser steps has trained on nothing at step 0."""
        counts_updates = self.mapping.parallel_lists and self.fields.sources.get("step") == ["step"]
        return batch.step in self.state.evaluated or (batch.step == 0 and counts_updates)

    def _marked(self, batch: _Saved, evaluation: bool) -> Iterator[tuple[Position, _Mark | None]]:
        size = self._size_of(batch.rows, evaluation)
        by_prompt = accumulate((a.prompt != b.prompt for a, b in pairwise(batch.rows)), initial=0)
        groups = [at // size for at in range(len(batch.rows))] if size else list(by_prompt)
        # A short evaluation leaves rows of training in front of it.
        tasks = self.state.evaluated.get(batch.step or 0) if evaluation else None
        first = groups[-1] + 1 - tasks if tasks else 0
        for position, group in zip(batch.positions, groups, strict=True):
            key = f"{batch.checksum}/{group}" if size else None
            yield position, _Mark(key, evaluation, batch.checksum) if group >= first else None

    def _size_of(self, batch: Batch, evaluation: bool) -> int | None:
        """Of its groups. None if the advantages bear no size out, so that the prompts must tell."""
        if evaluation and has_other_size(batch, self.size or 1):
            return None
        size = self.size
        if size not in sizes_of(batch):
            size = settings_of([batch], self.parts, False, self.weights)[0]
        # A whole batch adds up to 0 in any order.
        return None if size == len(batch) and not explains(self.weights, batch) else size


def _batches(table: Table, sources: _Sources) -> Iterator[_Saved]:
    def rows() -> Iterator[tuple[Json, Position]]:
        with suppress(EnvlintError):  # Streaming will meet the fault, and name it.
            for entry, position in table.entries():
                with suppress(*MALFORMED):
                    yield table.parse(entry), position

    def batch_of(each: tuple[Json, Position]) -> tuple[int | None, int]:
        line = each[1].offset if isinstance(table, ParallelLists) else 0
        return values.step(look_up(each[0], sources.step)), line

    for (step, _), same in groupby(rows(), batch_of):
        saved, positions, checksum = [], [], 0
        for row, position in same:
            scores = {name: look_up(row, name) for name in (*sources.scores, sources.advantage)}
            known = values.metrics(scores, values.score)
            prompt = values.checksum(look_up(row, sources.prompt))
            saved.append(Scored(prompt, known, known.pop(sources.advantage, None)))
            positions.append(position)
            content = f"{saved[-1]} {values.checksum(look_up(row, sources.reply))}"
            checksum = crc32(content.encode(errors="replace"), checksum)
        yield _Saved(step, f"{checksum:08x}", positions, saved)


def _first_of_run(path: str, sources: _Sources) -> Sequence[Batch]:
    """Where each log is a file, the run's first batches; they are the same for all its files."""
    place = place_of(path)
    if not place.below or "/" in place.below:
        return []
    folder = beside(path, "")
    with suppress(EnvlintError):
        series = _series(folder, None if is_url(path) else version_of(folder))
        files = [within(folder, each) for each in series.get(place.series, ())]
        return _sample(tuple((f, None if is_url(f) else version_of(f)) for f in files), sources)
    return []


@lru_cache(maxsize=8)
def _series(folder: str, _version: str | None) -> Mapping[str, Sequence[str]]:
    names = files_below(folder)[0] if is_url(folder) else os.listdir(folder)  # noqa: PTH208
    series: dict[str, list[str]] = {}
    for name in sorted(names, key=in_order):
        series.setdefault(place_of(within(folder, name)).series, []).append(name)
    return {alike: each[:_SAMPLED_BATCHES] for alike, each in series.items()}


@lru_cache(maxsize=8)
def _sample(files: Sequence[tuple[str, str | None]], sources: _Sources) -> Sequence[Batch]:
    found: list[Batch] = []
    for path, _ in files:
        with suppress(EnvlintError), open_bytes(path) as file, ExitStack() as stack:
            batches = _batches(open_table(file, path, stack), sources)
            found += [each.rows for each in islice(batches, _SAMPLED_BATCHES)]
    return found[:_SAMPLED_BATCHES]
