"""Work in a copy of the user's folder, where relative paths can be read and nothing can be lost.

The copy stands at the folder's own path below the scratch folder, so `..` leads where it did.
The rest of its git repository is copied too. What lies outside, or is too much to copy, is
deferred: a link stands for it while the environment loads, and it is copied only if asked for.
"""

import os
import re
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any

_MOST_BYTES, _MOST_FILES = 256 << 20, 10_000  # that are copied unasked, the smallest first
_WRITES = os.O_WRONLY | os.O_RDWR
_CHANGES = ("sqlite3.connect", "os.truncate", "os.remove", "os.rename", "os.mkdir", "shutil.rmtree")
_READS = ("open", "os.stat", "os.listdir", "os.scandir", "os.chdir")


class Scratch:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.deferred: set[Path] = set()
        self.has_links = True
        self.lock = threading.Lock()
        self.copier: int | None = None  # the thread whose events are this object's own doing

    def enter(self) -> None:
        """Make the copy, and move into it."""
        home = Path.cwd()
        copy = self._copy_of(home)
        copy.mkdir(parents=True, exist_ok=True)
        self._copy_folders(copy)
        above = [self._copy_of(each) for each in home.parents]
        depth = _depth_in_repository(home)
        self._copy_folders(*above[:depth])
        for folder in above[depth:]:
            self._defer(self._entries(folder))
        os.chdir(copy)
        os.environ["PWD"] = str(copy)
        # A module may keep its files beside itself, so it too is taken from the copy.
        sys.path[:] = [self._import_path(Path(each), home) for each in sys.path]
        sys.addaudithook(self._on_event)

    def drop_links(self) -> None:
        """Call this before any reply is run, since a program could write through a link."""
        if not self.has_links:
            return
        with self._unwatched():
            for each in filter(Path.is_symlink, self.deferred):
                each.unlink()
        self.has_links = False
        stat = os.stat

        @wraps(stat)
        def audited_stat(path: Any, **options: Any) -> os.stat_result:
            self._on_event("os.stat", (path,))  # Python raises no event of its own for this.
            return stat(path, **options)

        os.stat = audited_stat
        for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            abilities.add(audited_stat)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _CHANGES or (event == "open" and arguments[2] & _WRITES):
            self._fetch(arguments[0])
        elif self.has_links:
            return
        elif event in _READS:
            self._fetch(arguments[0])
        elif event == "subprocess.Popen":
            self._fetch_for_command(arguments[1], arguments[2] or ".")
        elif event == "os.system":
            self._fetch_for_command(arguments, ".")

    def _fetch_for_command(self, command: Iterable[Any], folder: Any) -> None:
        """What another program opens cannot be seen from here, but its command may name it."""
        words = [os.fsdecode(each) for each in command]
        for word in {".", *words, *re.split(r"[\s'\"=;<>|]+", " ".join(words))}:
            self._fetch(Path(os.fsdecode(folder), word))

    def _fetch(self, name: object) -> None:
        if self.copier == threading.get_ident() or not isinstance(name, str | bytes | os.PathLike):
            return
        path = os.fsdecode(name)
        path = path[5:].partition("?")[0] if path.startswith("file:") else path  # as SQLite has it
        try:
            wanted = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would follow the link)
        except FileNotFoundError:  # The working folder has been deleted.
            return
        steps = [*wanted.parents[::-1], wanted]
        if not self.deferred.isdisjoint(steps):
            with self._unwatched():
                for each in filter(self.deferred.__contains__, steps):
                    self._copy(each)
                    self.deferred.remove(each)

    @contextmanager
    def _unwatched(self) -> Iterator[None]:
        with self.lock:
            self.copier = threading.get_ident()
            try:
                yield
            finally:
                self.copier = None

    def _copy(self, copy: Path) -> None:
        if copy.is_symlink():
            copy.unlink()
        if copy.exists() or not copy.parent.is_dir():  # A program has replaced or deleted it.
            return
        if (source := self._source_of(copy)).is_dir():
            self._copy_folders(copy)
        elif source.is_file():
            shutil.copy2(source, copy)
        else:  # A socket, a pipe or a device holds nothing to lose.
            copy.symlink_to(source)

    def _copy_folders(self, *tops: Path) -> None:
        """They share one budget."""
        folders, files, room = list(tops), [], _MOST_FILES
        for folder in folders:  # The list grows as it is walked, the shallowest first.
            entries = self._entries(folder)
            if folder not in tops and len(entries) > room:
                self._defer([folder])
                continue
            room -= len(entries)
            folder.mkdir(exist_ok=True)
            for each in entries:
                source = self._source_of(each)
                try:
                    if source.is_file():
                        files.append((source.stat().st_size, each))
                    elif (source / "pyvenv.cfg").exists():
                        each.symlink_to(source)  # Its programs work only where they were installed.
                    elif _holds_data(source):
                        folders.append(each)
                    else:
                        self._defer([each])
                except OSError:
                    self._defer([each])
        size_so_far = 0
        for place, (size, each) in enumerate(sorted(files)):
            size_so_far += size
            if size_so_far <= _MOST_BYTES and place < _MOST_FILES:
                with suppress(OSError):  # It is tried again if it is needed, and then raises.
                    shutil.copy2(self._source_of(each), each)
                    continue
                each.unlink(missing_ok=True)
            self._defer([each])

    def _defer(self, copies: Iterable[Path]) -> None:
        for each in copies:
            self.deferred.add(each)
            if self.has_links:
                each.symlink_to(self._source_of(each))

    def _entries(self, folder: Path) -> list[Path]:
        """Those that the copy still lacks."""
        with suppress(OSError):
            found = sorted(self._source_of(folder).iterdir())
            copies = (folder / each.name for each in found if each != self.root)
            return [each for each in copies if not os.path.lexists(each)]
        return []

    def _import_path(self, folder: Path, home: Path) -> str:
        """Its copy, unless that lacks a folder, which may hold modules."""
        if not folder.is_relative_to(home) or (copy := self._copy_of(folder)).resolve() != copy:
            return str(folder)
        lacking = (e for e in self.deferred if e.is_relative_to(copy) and e.name != ".git")
        return str(folder if any(map(os.path.isdir, lacking)) else copy)

    def _copy_of(self, source: Path) -> Path:
        return self.root / source.relative_to("/")

    def _source_of(self, copy: Path) -> Path:
        return "/" / copy.relative_to(self.root)


def _depth_in_repository(folder: Path) -> int:
    """0 outside one. A repository of the whole home folder is no project."""
    for depth, each in enumerate([folder, *folder.parents]):
        if os.path.lexists(each / ".git"):
            return 0 if Path.home().resolve().is_relative_to(each) else depth
    return 0


def _holds_data(path: Path) -> bool:
    """Whether it is a folder, and not a history, another disk or a link back up."""
    if not path.is_dir() or path.name == ".git" or path.is_mount():
        return False
    return not path.parent.resolve().is_relative_to(path.resolve())
