"""Path patterns: `*` within a name, `**` across folders, and a folder for all below it."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path
from typing import Protocol, TypeVar

from envlint.errors import EnvlintError, Location
from envlint.language.yaml_files import Map
from envlint.readers.files import is_url
from envlint.readers.registry import Inputs, is_candidate
from envlint.readers.search import is_searched, runs_with, search
from envlint.records import Record

_EXTENSION = r"(?i)\.(json|parquet|csv|tsv|xlsx|eval)[^/]*$"


class Globs(Record):
    patterns: tuple[str, ...]
    root: Path
    where: Location
    above: tuple[Path, ...] = ()  # further folders from which a path may match

    def match(self, path: str) -> bool:
        roots = (self.root, *self.above)
        return any(
            _match(Path(path).absolute() if pattern.startswith("/") else Path(relative), pattern)
            for relative in ([path] if is_url(path) else (os.path.relpath(path, r) for r in roots))
            for pattern in self.patterns
        )

    def examples(self, folder: Path) -> Iterator[str]:
        """Each pattern as a path, unless it can match nothing in this folder."""
        way = folder.relative_to(self.root).parts if folder.is_relative_to(self.root) else ()
        for pattern in self.patterns:
            if all(map(fnmatchcase, way, Path(pattern.partition("**")[0]).parts)):
                yield str(self.root / pattern)

    def search(self, inputs: Inputs) -> tuple[list[str], dict[str, str]]:
        """The runs; and the files that only look like runs, with why they are left."""
        found = [self.search_pattern(pattern, inputs) for pattern in self.patterns]
        look_alikes = sorted(each for _, left in found for each in left.items())
        return sorted({run for runs, _ in found for run in runs}), dict(look_alikes)

    def without_runs(self, inputs: Inputs) -> Iterator[str]:
        """Each pattern that selects no run, with its last `*` filled in by each folder in turn."""
        for pattern in self.patterns:
            head, star, _ = pattern.partition("**")[0].rpartition("*/")
            folders = [f for f in self._paths(f"{head}*/") if star and is_searched(Path(f).name)]
            rest = pattern.removeprefix(f"{head}*/")
            places = [(Path(f), rest) for f in folders] or [(self.root, pattern)]
            for root, part in places:
                if not self._replace(root=root).search_pattern(part, inputs)[0]:
                    yield part if is_url(part) else os.path.relpath(root / part)

    def search_pattern(self, pattern: str, inputs: Inputs) -> tuple[list[str], dict[str, str]]:
        if is_url(pattern):
            below = search(pattern.partition("*")[0].rpartition("/")[0], inputs)
            left = {file: why for file, why in below.look_alikes.items() if self.match(file)}
            return list(filter(self.match, below.runs)), left
        paths = self._paths(pattern.removesuffix("/**") if pattern != "**" else ".")
        files = [each for each in paths if not Path(each).is_dir()]
        of_files = runs_with(files, inputs, any_name=False)
        found = [of_files, *(search(each, inputs) for each in set(paths).difference(files))]
        # A pattern that spells out the extension chooses files whatever their names.
        names_files = re.search(_EXTENSION, pattern) is not None
        joined = {file for parts in of_files.runs.values() for file in parts}
        named = [
            each for each in files if names_files and each not in joined and is_candidate(each)
        ]
        left = {file: why for each in found for file, why in each.look_alikes.items()}
        return [*(run for each in found for run in each.runs), *named], left

    def _paths(self, pattern: str) -> list[str]:
        found = glob.glob(pattern, root_dir=self.root, recursive=True)  # noqa: PTH207
        return sorted(os.path.relpath(self.root / each) for each in found)


class _HasFiles(Protocol):
    @property
    def files(self) -> Globs | None: ...


T = TypeVar("T", bound=_HasFiles)


class PathIndex(list[T]):
    """Each pattern is filed under a word with which some name in a matching path must start."""

    def __init__(self, entries: Sequence[T]) -> None:
        super().__init__(entries)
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
        covering = (p for p in near if (files := self[p].files) and files.match(path))
        return sorted([*self.everywhere, *covering])

    def at(self, path: str | None) -> list[T]:
        return [self[place] for place in self.places(path)]


def _starts_of_names(pattern: str) -> list[str]:
    starts = (re.split(r"[*?\[]", name)[0] for name in Path(pattern).parts)
    return [each for each in starts if each not in ("", "..")]


def read_globs(owner: Map, root: Path, above: tuple[Path, ...] = ()) -> Globs | None:
    if "files" not in owner:
        return None
    patterns = [each.strip().replace("\\", "/") for each in owner["files"]]
    if any(each.startswith("!") or "{" in each for each in patterns):
        message = "globs have *, ** and ?, but no ! or {a,b}; list each pattern that is wanted"
        raise EnvlintError(message, owner.at("files"))
    tidy = tuple(each.removeprefix("./").rstrip("/") or "." for each in patterns)
    return Globs(tidy, root, owner.at("files"), above)


def spellings(path: str) -> list[Path]:
    """The absolute paths of one file: as written, and then with more and more links followed."""
    parts = Path(path).absolute().parts
    # What `..` means depends on the links before it.
    splits = (at for at in range(1, len(parts) + 1) if ".." not in parts[at:])
    return list(dict.fromkeys(Path(os.path.realpath(Path(*parts[:n])), *parts[n:]) for n in splits))


def _match(path: Path, pattern: str) -> bool:
    names = path.parts
    reached = {0}  # how many names the pattern so far can have used up
    for part in Path(pattern).parts:
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
    return bool(reached)
