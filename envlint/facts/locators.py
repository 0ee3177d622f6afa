"""Where each rollout of a run can be read again."""

from array import array
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

from msgspec.structs import astuple

from envlint.runs.tables.table import Position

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
