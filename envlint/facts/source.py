"""A run's rollouts as the policy's `measure` reads them, and where each can be read again."""

from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain
from time import perf_counter
from typing import Any

from msgspec import field
from msgspec.structs import astuple

from envlint.facts.measure import Measure
from envlint.readers import values
from envlint.readers.containers.table import Position
from envlint.readers.transcript import ChangedWhileRead, Reader, Transcript, checksum
from envlint.records import Record

_WIDTH = len(Position.__struct_fields__)


class Locators:
    """A list in which positions, the usual kind, are bare numbers and take far less room."""

    def __init__(self) -> None:
        self.numbers = array("q")
        self.rest: list[Hashable] = []

    def extend(self, locators: Sequence[Any]) -> None:
        if not self.rest and set(map(type, locators)) == {Position}:
            self.numbers.fromlist(list(chain.from_iterable(map(astuple, locators))))
        else:
            self.rest += locators

    def __getitem__(self, index: int) -> Any:
        if numbers := self.numbers[index * _WIDTH : (index + 1) * _WIDTH]:
            return Position(*numbers)
        return self.rest[index - len(self.numbers) // _WIDTH]


FILES_OWN_GOLD = "gold"
_BATCH_ROLLOUTS, _BATCH_S = 128, 0.003


class Source(Record, eq=False):
    reader: Reader
    path: str
    measure: Measure
    # `hash` is twice as quick, but differs between the processes that share a training run.
    fingerprint_of: Callable[[str], int] = checksum
    locators: Locators = field(default_factory=Locators)
    fingerprints: "array[int]" = field(default_factory=lambda: array("q"))
    traits: dict[Hashable, object] = field(default_factory=dict)  # of those whose traits were read
    citations: dict[int, list[str]] = field(default_factory=dict)  # by earlier findings

    def batches(self) -> Iterator[list[Transcript]]:
        """Stream the run, and note where each rollout can be fetched again."""
        for rows in _in_batches(self.reader):
            self.locators.extend([row.locator for row in rows])
            self.fingerprints.fromlist([self.fingerprint_of(row.said()) for row in rows])
            yield rows

    def fetch(self, place: int, must_match: bool, needs_line: bool) -> Transcript:
        """A rollout that was streamed, which should still say what it then said."""
        read = self.reader.fetch if needs_line else getattr(self.reader, "skim", self.reader.fetch)
        try:
            row = read(self.locators[place])
        except (LookupError, *values.MALFORMED):
            raise ChangedWhileRead.of(run=self.path) from None
        if must_match and self.fingerprint_of(row.said()) != self.fingerprints[place]:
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
