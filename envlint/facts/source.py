"""A run's rollouts, as the policy's `measure` says that they are to be read."""

from array import array
from collections.abc import Hashable, Iterator
from time import perf_counter

from msgspec import field

from envlint.facts.locators import Locators
from envlint.facts.settings import Measure
from envlint.record import Record
from envlint.runs import values
from envlint.runs.records import ChangedWhileRead, Reader, Transcript

FILES_OWN_GOLD = "gold"
_BATCH_ROLLOUTS, _BATCH_S = 128, 0.003


class Source(Record, eq=False):
    reader: Reader
    path: str
    measure: Measure
    locators: Locators = field(default_factory=Locators)
    fingerprints: "array[int]" = field(default_factory=lambda: array("q"))
    traits: dict[Hashable, object] = field(default_factory=dict)  # of those whose traits were read

    def batches(self) -> Iterator[list[Transcript]]:
        """Stream the run, and note where each rollout can be fetched again."""
        for rows in _in_batches(self.reader):
            self.locators.extend([row.locator for row in rows])
            self.fingerprints.fromlist([row.fingerprint() for row in rows])
            yield rows

    def fetch(self, place: int, must_match: bool, needs_line: bool) -> Transcript:
        """A rollout that was streamed, which should still say what it then said."""
        read = self.reader.fetch if needs_line else getattr(self.reader, "skim", self.reader.fetch)
        try:
            row = read(self.locators[place])
        except (LookupError, *values.MALFORMED):
            raise ChangedWhileRead.of(run=self.path) from None
        if must_match and row.fingerprint() != self.fingerprints[place]:
            raise ChangedWhileRead.of(row.file or "", self.path)
        return as_declared(row, self.measure)


def as_declared(row: Transcript, measure: Measure) -> Transcript:
    if measure.gold == FILES_OWN_GOLD:
        return row
    found = values.dig({"gold": row.gold, "info": row.info}, *measure.gold.split("."))
    return row._replace(gold=values.text(found))


def _in_batches(reader: Reader) -> Iterator[list[Transcript]]:
    """The time spent reading bounds a batch's memory, whichever part of a row is large.

    No fact depends on where a batch ends.
    """
    batch, started = [], perf_counter()
    for row in reader:
        batch.append(row)
        if len(batch) == _BATCH_ROLLOUTS or perf_counter() - started >= _BATCH_S:
            yield batch
            batch, started = [], perf_counter()
    if batch:
        yield batch
