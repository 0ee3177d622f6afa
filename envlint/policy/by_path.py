"""Find the entries whose `files` cover a run, without trying the globs of every one."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from envlint.policy.globs import Globs


class Scoped(Protocol):
    @property
    def files(self) -> Globs | None: ...


T = TypeVar("T", bound=Scoped)


class ByPath(Generic[T]):
    """Each pattern is filed under a word with which some name in a matching path must start."""

    def __init__(self, entries: Sequence[T]) -> None:
        self.entries = entries
        self.everywhere = [place for place, each in enumerate(entries) if each.files is None]
        patterns = [
            (place, _starts_of_names(pattern))
            for place, each in enumerate(entries)
            for pattern in (each.files.patterns if each.files else ())
        ]
        uses = Counter(start for _, starts in patterns for start in starts)
        self.filed: dict[str, list[int]] = {}
        for place, starts in patterns:
            rarest = min(starts, key=uses.__getitem__, default="")
            self.filed.setdefault(rarest, []).append(place)

    def places(self, path: str | None) -> list[int]:
        """Where the entries that apply stand, in order. With no path, those without `files`."""
        if path is None or not self.filed:
            return self.everywhere
        starts = {"", *(each for name in Path(path).absolute().parts for each in accumulate(name))}
        near = {place for start in starts for place in self.filed.get(start, ())}
        covering = (p for p in near if (files := self.entries[p].files) and files.match(path))
        return sorted([*self.everywhere, *covering])

    def at(self, path: str | None) -> list[T]:
        return [self.entries[place] for place in self.places(path)]


def _starts_of_names(pattern: str) -> list[str]:
    starts = (re.split(r"[*?\[]", name)[0] for name in Path(pattern).parts)
    return [each for each in starts if each not in ("", "..")]
