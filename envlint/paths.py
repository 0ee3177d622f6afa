"""Where envlint finds what it ships with, and where and how it saves files."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from envlint.errors import EnvlintError, Location, cause_of

PACKAGE = Path(__file__).parent
# A wheel holds rules/ and policies/ inside the package; a checkout, beside it.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def cache_dir(name: str) -> Path:
    if chosen := os.environ.get("ENVLINT_CACHE_DIR"):
        return Path(chosen, name)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "envlint", name)


def file_error(error: OSError, fallback: Path | None) -> EnvlintError:
    """Name the file. The user never chose one in the cache folder, so say how to move that."""
    if not error.filename:
        return EnvlintError(cause_of(error), Location(str(fallback)) if fallback else None)
    path, cache = Path(error.filename).absolute(), cache_dir("").absolute()
    message = cause_of(error)
    if path.is_relative_to(cache) or cache.is_relative_to(path):
        message += "; set ENVLINT_CACHE_DIR to a folder that can be written"
    return EnvlintError(message, Location(str(error.filename)))


@contextmanager
def writing_temporary_files() -> Iterator[None]:
    """Say that the temporary folder is at fault, where what is being copied would be blamed."""
    import tempfile

    folder = "any temporary folder"
    try:
        folder = f"the temporary folder {tempfile.gettempdir()}"
        yield
    except OSError as error:
        if tempfile.tempdir and error.errno not in _CANNOT_WRITE:
            raise
        raise EnvlintError(
            f"cannot write to {folder}: {cause_of(error)}; make room there, or set TMPDIR"
        ) from None


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a file whole or not at all: what was there stays until the new one is complete."""
    # A device, a pipe or the log behind /dev/stdout is added to, and must not be replaced.
    is_stream = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    in_place = is_stream or (path.exists() and not path.is_file())
    target = path if in_place else path.resolve()
    draft = target if in_place else target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        if not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                yield file
            if not in_place:
                draft.replace(target)
        finally:
            if not in_place:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise EnvlintError(f"cannot be written: {cause_of(error)}", Location(str(path))) from None
