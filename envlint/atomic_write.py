"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from envlint.errors import EnvlintError, Location, cause_of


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
