"""What YAML is read into: mappings and lists that know their lines, and YAML 1.2's scalars."""

from typing import Any

from envlint.errors import Location
from envlint.patterns import pattern

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = pattern(r"[-+]?[0-9]{1,30}")
_FLOAT = pattern(r"[-+]?(?:[0-9]{1,30}\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")


class Map(dict[str, Any]):
    """A mapping that knows where each key was written."""

    def __init__(self, where: Location) -> None:
        super().__init__()
        self.where = where
        self.lines: dict[Any, int | None] = {}

    def at(self, key: str) -> Location:
        return Location(self.where.file, self.lines.get(key, self.where.line))


class Merged(Map):
    """One mapping over another, which may be of another file."""

    def __init__(self, under: Map, over: Map) -> None:
        super().__init__(over.where)
        self.update(under | over)
        self.under, self.over = under, over

    def at(self, key: str) -> Location:
        return (self.under if key in self.under and key not in self.over else self.over).at(key)


class Seq(list[Any]):
    """A list that knows where each item was written."""

    def __init__(self, where: Location) -> None:
        super().__init__()
        self.where = where
        self.lines: dict[Any, int | None] = {}

    def at(self, index: int) -> Location:
        return Location(self.where.file, self.lines[index])


def parse_scalar(text: str) -> Any:
    if len(text) < 6 and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if text[0] not in "+-.0123456789":
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text
