"""The kinds of grader. Each is a module of this package, with two functions:

- `locate(text)`: the grader's name and the folder of its code, or None if it is of another kind;
- `load(target, log_folder)`: a context manager that gives a `Grader`.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from envlint.errors import EnvlintError
from envlint.graders.protocol import Grader, Target

KINDS = ("verifiers",)


def locate(text: str) -> tuple[str, str, str | None]:
    """The kind, the name and the folder of the grader that a command line names."""
    for kind in KINDS:
        if found := _module(kind).locate(text):
            return kind, found[0], found[1]
    raise EnvlintError(
        f"'{text}' is not the name of an installed environment, such as gsm8k, or a path to one"
    )


@contextmanager
def load(target: Target, log_folder: Path) -> Iterator[Grader]:
    if os.name != "posix":
        raise EnvlintError("running a grader needs Linux or macOS; on Windows, use WSL")
    with _module(target.kind).load(target, log_folder) as grader:
        yield grader


def _module(kind: str) -> ModuleType:
    return import_module(f"envlint.graders.{kind}")
