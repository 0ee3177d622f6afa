"""A run's rollouts, as the policy's `measure` says that they are to be read."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from envlint.facts.settings import Measure
from envlint.runs import values
from envlint.runs.records import Reader, Transcript

FILES_OWN_GOLD = "gold"


class Source(NamedTuple):
    reader: Reader
    measure: Measure
    traits: dict[Hashable, object]  # of the rollouts whose traits were read

    def fetch(self, locator: Hashable) -> Transcript:
        return self.as_declared(self.reader.fetch(locator))

    def as_declared(self, row: Transcript) -> Transcript:
        return as_declared(row, self.measure)


def as_declared(row: Transcript, measure: Measure) -> Transcript:
    if measure.gold == FILES_OWN_GOLD:
        return row
    found = values.dig({"gold": row.gold, "info": row.info}, *measure.gold.split("."))
    return replace(row, gold=values.text(found))
