"""Where each rollout of a run can be read again."""

from array import array
from collections.abc import Hashable

from envlint.runs.tables.table import Position

_WIDTH = len(Position.__struct_fields__)


class Locators:
    """A list in which positions, the usual kind, are bare numbers and take far less room."""

    def __init__(self) -> None:
        self.numbers = array("q")
        self.rest: list[Hashable] = []

    def append(self, locator: Hashable) -> None:
        if type(locator) is Position and not self.rest:
            self.numbers.fromlist([locator.offset, locator.size, locator.line, locator.place])
        else:
            self.rest.append(locator)

    def __getitem__(self, index: int) -> Hashable:
        if numbers := self.numbers[index * _WIDTH : (index + 1) * _WIDTH]:
            return Position(*numbers)
        return self.rest[index - len(self.numbers) // _WIDTH]
