"""What is made from envlint's own YAML and records is made once, when the wheel is built.

Parsing and compiling it would be a third of a usual run. A checkout has no such files, and always
reads its YAML. Only envlint's own package is ever unpickled, never a cache that others can write.
"""

import ast
import pickle
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from envlint.paths import BUNDLED

F = TypeVar("F", bound=Callable[..., Any])

FOLDER = BUNDLED / "compiled"
_PROTOCOL = 5


def precompiled(function: F) -> F:
    """Like `functools.cache`, but a result that the wheel holds is not worked out at all."""

    @cache
    @wraps(function)
    def load(*names: str) -> Any:
        file = FOLDER / _file_name(function, names)
        return pickle.loads(file.read_bytes()) if file.is_file() else function(*names)

    return cast(F, load)


def save(folder: Path, function: Callable[..., Any], *names: str) -> None:
    with (folder / _file_name(function, names)).open("wb") as file:
        _Pickler(file, _PROTOCOL).dump(function(*names))


def _file_name(function: Callable[..., Any], names: tuple[str, ...]) -> str:
    return "-".join([function.__name__, *names]) + ".pickle"


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # One wheel serves every Python, and each pickles a syntax tree in its own way.
        if isinstance(value, ast.AST):
            return type(value), tuple(getattr(value, name, None) for name in value._fields)
        return NotImplemented
