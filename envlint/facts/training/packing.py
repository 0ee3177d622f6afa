"""A step's measured rollouts as a few bytes each, to send between processes and to keep.

Comparing rollouts changes their records, so each look at a growing run unpacks its own.
"""

import pickle
import zlib
from array import array
from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from typing import Any, cast

from envlint.facts.build import Streamed
from envlint.facts.locators import Locators
from envlint.facts.settings import Measure
from envlint.facts.source import Source
from envlint.record import Record
from envlint.runs.records import Reader, Transcript

# Reads a rollout again, by its file's name within the run and its locator there.
Fetch = Callable[[str, Hashable], Transcript]

_UNLINKED: Any = None


class _File(Record):
    """All that is still needed of a reader, once its file has been streamed."""

    name: str
    fetch_from: Fetch

    def fetch(self, locator: Hashable) -> Transcript:
        return self.fetch_from(self.name, locator)


def pack(step: Streamed, places: Sequence[tuple[str, Hashable]]) -> bytes:
    """`places` has each rollout's file and locator. The records are of no use afterwards."""
    files = []
    for name, pairs in groupby(zip(places, step.rollouts, strict=True), lambda pair: pair[0][0]):
        own, locators = list(pairs), Locators()
        locators.extend([locator for (_, locator), _ in own])
        files.append((name, locators, array("q", [each.fingerprint() for _, each in own])))
    for rollout in step.rollouts:
        rollout._source = rollout._task = _UNLINKED
    return zlib.compress(pickle.dumps((step, files)), 1)


def unpack(packed: bytes, fetch: Fetch, path: str, measure: Measure) -> Streamed:
    both: tuple[Streamed, Any] = pickle.loads(zlib.decompress(packed))
    step, files = both
    rollouts = iter(step.rollouts)
    for name, locators, fingerprints in files:
        source = Source(cast(Reader, _File(name, fetch)), path, measure, locators, fingerprints)
        for place, rollout in zip(range(len(fingerprints)), rollouts, strict=False):
            rollout._source, rollout._place = source, place
    for sample in step.samples:
        for rollout in sample._rollouts:
            rollout._task = sample
    return step
