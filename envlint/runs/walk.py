"""List the files below a folder, local or remote."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from envlint.patterns import pattern
from envlint.runs.compression import SUFFIXES
from envlint.runs.files import STDIN, exists, filesystem, is_url, reading

_NEVER_SEARCHED = frozenset({"node_modules", "site-packages", "__pycache__"})
_OF_A_VENV = frozenset({"bin", "include", "lib", "lib64", "share", "Include", "Lib", "Scripts"})
_NAMES_A_FILE = pattern(r"(?i)\.(jsonl?|ndjson|parquet|csv|tsv|eval|gz|zstd?|bz2|xz)(\?|$)")


def is_folder(path: str) -> bool:
    if not is_url(path):
        return path != STDIN and os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises on a bad name)
    # Asking would take the right to list a bucket, or a download of the whole file.
    if _NAMES_A_FILE.search(path):
        return False
    with reading(path):
        store, inside = filesystem(path)
        if path.endswith("/"):
            return bool(store.isdir(inside))
        about = store.info(inside)
        return bool(about["type"] == "directory" or about.get("mimetype") == "text/html")


def is_searched(folder: str) -> bool:
    """Hidden folders and installed packages hold other people's runs. ART hides the user's own."""
    return folder == ".art" or not (folder.startswith(".") or folder in _NEVER_SEARCHED)


def within(folder: str, relative: str) -> str:
    if is_url(folder):
        return f"{folder.rstrip('/')}/{relative}".rstrip("/")
    return str(Path(folder, relative))


def as_saved(path: str) -> str:
    """The path of a run's side file, which may have been compressed with the rest."""
    return next(filter(exists, (path + suffix for suffix in ("", *SUFFIXES))), path)


def files_below(top: str) -> tuple[list[str], list[str]]:
    """The files, by their paths from `top` with slashes; and the folders that cannot be listed."""
    unreadable: list[OSError] = []
    files = list(_remote(top) if is_url(top) else _local(top, unreadable))
    return files, [error.filename for error in unreadable]


def _local(top: str, unreadable: list[OSError]) -> Iterator[str]:
    above: dict[str, frozenset[str]] = {}  # the real folders on the way to each; a link can loop
    for folder, folders, files in os.walk(top, onerror=unreadable.append, followlinks=True):
        real, before = os.path.realpath(folder), above.get(str(Path(folder).parent), frozenset())
        if real in before:
            folders.clear()
            continue
        above[str(Path(folder))] = before | {real}
        installed = _OF_A_VENV if "pyvenv.cfg" in files and _is_venv(folder) else ()
        folders[:] = sorted(each for each in folders if is_searched(each) and each not in installed)
        lead = "".join(f"{name}/" for name in Path(folder).relative_to(top).parts)
        yield from (lead + file for file in files)


def _is_venv(folder: str) -> bool:
    with suppress(OSError):
        return b"home =" in Path(folder, "pyvenv.cfg").read_bytes()
    return False


def _remote(url: str) -> Iterator[str]:
    with reading(url):
        store, inside = filesystem(url)
        below = [found.removeprefix(inside.rstrip("/")).lstrip("/") for found in store.find(inside)]
    return (each for each in below if all(map(is_searched, each.split("/")[:-1])))
