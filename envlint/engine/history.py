"""What is known of a training run: a tally of each step, and the facts of all its rollouts.

`check` brings a history up to date once and `watch` again and again. What a history holds depends
only on the files as they now are, so the two give the same report.
"""

import gc
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import partial

from envlint.engine.documents import ParallelMap, in_this_process
from envlint.errors import EnvlintError
from envlint.facts.document import Measured
from envlint.facts.measure import Measure
from envlint.facts.pipeline import stream
from envlint.facts.source import Source
from envlint.facts.training.documents import (
    Fetch,
    Tally,
    pack,
    tally_step,
    training_documents,
    unpack,
)
from envlint.readers.joined import InFile, JoinedReader, merge_headers
from envlint.readers.layout import in_order
from envlint.readers.repeats import counted_once
from envlint.readers.steps import Index, Opener, SpansByFile, StepKey, index_of, read_steps
from envlint.readers.transcript import ChangedWhileRead, InMemoryReader, Reader, Transcript
from envlint.records import Record


class _Summary(Record):
    """Of one step. It has a tally and its packed rollouts for each measure."""

    spans: SpansByFile
    tallies: Sequence[Tally]
    packed: Sequence[bytes]


class History:
    def __init__(
        self,
        open_file: Opener,
        measures: Sequence[Measure],
        parallel_map: ParallelMap = in_this_process,
    ) -> None:
        self.open_file, self.measures, self.parallel_map = open_file, measures, parallel_map
        self.indexes: dict[str, Index] = {}
        self.failures: dict[str, EnvlintError] = {}
        self.summaries: dict[StepKey, _Summary] = {}
        self.notes: Sequence[str] = ()

    def read(self, files: Sequence[str], gone: Collection[str] = ()) -> None:
        """Take in files that are new, changed or gone, and measure the steps that differ for it."""
        self._index([(file, self.indexes.get(file)) for file in files], gone)
        # The later files may show that the earlier ones are to be read in another way.
        bases = [self.indexes[f].header.basis for f in files if f in self.indexes]
        if basis := next(filter(None, reversed(bases)), None):
            outdated = [f for f, i in self.indexes.items() if i.header.basis not in (None, basis)]
            self._index([(file, None) for file in outdated])
        steps, self.notes = counted_once(self.indexes)
        if steps and next(iter(steps)).step is None:  # As in `measure_run`, the first one tells.
            steps = {}
        self.summaries = {k: s for k, s in self.summaries.items() if s.spans == steps.get(k)}
        stale = [each for each in steps.items() if each[0] not in self.summaries]
        self.summaries |= self.parallel_map(
            partial(_summarise, self.open_file, self.measures), stale
        )

    def read_latest(self) -> None:
        """A trainer's own state may have changed since the last of its rollouts did."""
        self.read([file for file, each in self.indexes.items() if each.header.basis][-1:])

    def unfinished(self) -> list[str]:
        """The files that cannot be read to their end, as one that is half written cannot."""
        torn = [file for file, index in self.indexes.items() if index.is_torn()]
        return [*self.failures, *torn]

    def measured(self, path: str, reader: Reader, is_final: bool = True) -> dict[Measure, Measured]:
        """Text is fetched through `reader`, which is the whole run's.

        Until the run is final, an unfinished file is waited for, and is no fault.
        """
        headers = {
            f: i.header if is_final else i.without_torn_end() for f, i in self.indexes.items()
        }
        header = headers.get("") or merge_headers(headers, self.failures if is_final else {})
        header = header._replace(notes=[*header.notes, *self.notes])
        steps = {key: self.summaries[key] for key in sorted(self.summaries, key=_by_step)}
        trained, fetch = _trained_on(list(steps)), _fetch_from(reader, path)
        return {
            measure: training_documents(
                header,
                path,
                {key: each.tallies[n] for key, each in steps.items()},
                ((key, unpack(steps[key].packed[n], fetch, path, measure)) for key in trained),
                measure,
            )
            for n, measure in enumerate(self.measures)
        }

    def _index(self, asked: Sequence[tuple[str, Index | None]], gone: Collection[str] = ()) -> None:
        found = dict(self.parallel_map(partial(_index, self.open_file), asked) if asked else ())
        known = {**self.indexes, **self.failures, **found}
        ordered = [
            (file, known[file]) for file in sorted(known, key=_own_first) if file not in gone
        ]
        self.indexes = {file: each for file, each in ordered if isinstance(each, Index)}
        self.failures = {file: each for file, each in ordered if isinstance(each, EnvlintError)}


def _own_first(file: str) -> tuple[bool, list[tuple[int, str]]]:
    return file.startswith("../"), in_order(file)


def _fetch_from(reader: Reader, path: str) -> Fetch:
    names = reader.names if isinstance(reader, JoinedReader) else []
    places = {name: place for place, name in enumerate(names)}

    def fetch(file: str, locator: Hashable) -> Transcript:
        try:
            return reader.fetch(InFile(places[file], locator) if file else locator)
        except EnvlintError:  # It could be read a moment ago.
            raise ChangedWhileRead.of(file, path) from None

    return fetch


def _index(
    open_file: Opener, files: Sequence[tuple[str, Index | None]]
) -> Iterator[tuple[str, Index | EnvlintError]]:
    for file, earlier in files:
        try:
            with open_file(file) as reader:
                index = index_of(reader, earlier)
        except EnvlintError as error:
            yield file, error.with_traceback(None)
        else:
            yield file, index


def _summarise(
    open_file: Opener, measures: Sequence[Measure], steps: Sequence[tuple[StepKey, SpansByFile]]
) -> Iterator[tuple[StepKey, _Summary]]:
    spans = dict(steps)
    for key, rows in read_steps(open_file, spans):
        yield key, _summary_of(rows, spans[key], measures)
        gc.collect(0)  # Its rollouts and tasks refer to each other.


def _summary_of(
    rows: Sequence[Transcript], spans: SpansByFile, measures: Sequence[Measure]
) -> _Summary:
    files = [file for file, span in spans.items() for _ in range(span.rollouts)]
    places = [(file, row.locator) for file, row in zip(files, rows, strict=True)]
    held = InMemoryReader([row._replace() for row in rows])  # It gives its rows other locators.
    measured = [stream(Source(held, "", each)) for each in measures]
    tallies = [tally_step(s.samples, m) for s, m in zip(measured, measures, strict=True)]
    return _Summary(spans, tallies, [pack(each, places) for each in measured])


def _trained_on(keys: Sequence[StepKey]) -> Sequence[StepKey]:
    """Where a run saved nothing but its evaluations, they are what is followed."""
    return [key for key in keys if not key.evaluation] or keys


def _by_step(key: StepKey) -> tuple[bool, int, str, bool]:
    return key.step is not None, key.step or 0, key.env, key.evaluation
