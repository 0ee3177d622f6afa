"""Find the runs in a folder, a tree or a remote store."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from envlint.errors import EnvlintError, Location
from envlint.patterns import pattern
from envlint.runs.files import STDIN, filesystem, is_url, reading

RUN_NAME = pattern(r"(results\.jsonl|traces\.jsonl|.*rollouts.*\.json)(\.gz)?", re.IGNORECASE)
_NEVER_SEARCHED = frozenset({"node_modules", "site-packages", "__pycache__"})


def find_runs(path: str) -> list[str]:
    """The runs below a folder, sorted. Any other path is taken to be a run itself."""
    if is_url(path):
        return _find_remote(path)
    if path == STDIN or not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a bad name)
        return [path]
    return sorted(_walk(path))


def find_one_run(path: str) -> str:
    found = find_runs(path)
    if len(found) != 1:
        raise EnvlintError(f"one run is needed here, and this holds {len(found)}", Location(path))
    return found[0]


def is_searched(folder: str) -> bool:
    """Hidden folders and installed packages hold other people's runs."""
    return not folder.startswith(".") and folder not in _NEVER_SEARCHED


def without_repeats(paths: Iterable[str]) -> list[str]:
    """Each file once, under its first spelling."""
    first: dict[str, str] = {}
    for path in paths:
        first.setdefault(path if is_url(path) else os.path.realpath(path), path)
    return list(first.values())


def _walk(top: str) -> Iterator[str]:
    unreadable: list[OSError] = []
    above: dict[str, frozenset[str]] = {}  # the real folders on the way to each; a link can loop
    for folder, folders, files in os.walk(top, onerror=unreadable.append, followlinks=True):
        real, before = os.path.realpath(folder), above.get(str(Path(folder).parent), frozenset())
        if real in before or "pyvenv.cfg" in files:
            folders.clear()
            continue
        above[str(Path(folder))] = before | {real}
        folders[:] = sorted(filter(is_searched, folders))
        yield from (str(Path(folder, file)) for file in files if RUN_NAME.fullmatch(file))
    # Opening these fails in turn, so a folder that cannot be listed is reported, not passed over.
    yield from (error.filename for error in unreadable)


def _find_remote(url: str) -> list[str]:
    with reading(url):
        store, inside = filesystem(url)
        if not store.isdir(inside):
            return [url]
        top = inside.rstrip("/")
        below = [Path(found.removeprefix(top).lstrip("/")) for found in store.find(inside)]
    return sorted(
        f"{url.rstrip('/')}/{each.as_posix()}"
        for each in below
        if RUN_NAME.fullmatch(each.name) and all(map(is_searched, each.parent.parts))
    )
