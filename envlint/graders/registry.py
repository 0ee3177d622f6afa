"""The kinds of grader. Each is a module of this package, with two functions:

- `locate(target, folder)`: the target with its code found from that folder, or None if its name is
  not of this kind;
- `load(target, log_folder)`: a context manager that gives a `Grader`.
"""

import os
import shutil
import sys
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import cast

from envlint.errors import EnvlintError
from envlint.graders.protocol import Grader, Target

# The first that locates a name has it. `function` takes any with a colon, so a new kind goes first.
KINDS = ("inspect_task", "function", "verifiers")


def is_grader_file(name: str) -> bool:
    """Such a file holds a grader's name and its flags, and only a command can read those."""
    return name.lower().endswith((".yaml", ".yml"))


def locate(target: Target, folder: Path = Path()) -> Target:
    for kind in KINDS:
        if found := _module(kind).locate(target, folder):
            return cast(Target, found._replace(kind=kind))
    raise EnvlintError(
        f"'{target.name}' names no grader; write rewards.py:accuracy for a function, "
        "tasks.py@name for an Inspect task, or an installed environment's name or path"
    )


def load(target: Target, log_folder: Path) -> AbstractContextManager[Grader]:
    if os.name != "posix":
        raise EnvlintError("running a grader needs Linux or macOS; on Windows, use WSL")
    return cast(AbstractContextManager[Grader], _module(target.kind).load(target, log_folder))


def _module(kind: str) -> ModuleType:
    return import_module(f"envlint.graders.{kind}")


def interpreter(python: str | None) -> str:
    if not python:
        return sys.executable
    found = shutil.which(Path(python, "bin", "python") if Path(python).is_dir() else python)
    if not found:
        raise EnvlintError(f"'{python}', given for the grader, is neither a venv nor a Python")
    return os.path.abspath(found)  # noqa: PTH100 (resolving the link would leave the venv)
