"""A grader's source code: finding its files, importing it, and the line that defines it."""

import ast
import hashlib
import inspect
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp
from types import ModuleType
from typing import Any

from .job import describe_error, names_a_file


def source_files(env: str) -> list[Path]:
    """The environment's module, or every module of its package."""
    # A Hub name looks like owner/my-env@1.0, and its module is my_env.
    name = env.rpartition("/")[2].partition("@")[0].replace("-", "_").partition(".")[0]
    spec = find_spec(name) or find_spec(name.lower())
    if not spec:
        return []
    folders = spec.submodule_search_locations or ()
    files = [file for folder in folders for file in Path(folder).rglob("*.py")]
    return sorted(filter(Path.is_file, files or [Path(spec.origin or "")]))


def source_digest(env: str) -> str:
    """Of its files, and of the modules beside it that they import. Empty if there are none."""
    files = source_files(env)
    if not files:
        return ""
    top = min(files, key=lambda file: (len(file.parts), file.name != "__init__.py"))
    home = top.parent.parent if top.name == "__init__.py" else top.parent
    if home != Path(sysconfig.get_path("purelib")):  # There, its neighbours are libraries.
        for file in files:  # The list grows as it is walked.
            files += [each for each in _imported_from(home, file) if each not in files]
    texts = (file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return hashlib.sha256(b"\0".join(texts)).hexdigest()


def _imported_from(home: Path, file: Path) -> Iterator[Path]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):
        return
    names = [alias.name for each in nodes if isinstance(each, ast.Import) for alias in each.names]
    names += [each.module for each in nodes if isinstance(each, ast.ImportFrom) and each.module]
    for name in sorted({each.partition(".")[0] for each in names}):
        yield from filter(
            Path.is_file, [home / f"{name}.py", *sorted(home.glob(f"{name}/**/*.py"))]
        )


def import_source(name: str, scratch_dir: str) -> ModuleType:
    """A module by its name, or by the path of its file."""
    sys.argv = [name]  # A training script may parse its arguments as it is imported.
    try:
        return _import_file(name, Path(scratch_dir)) if names_a_file(name) else import_module(name)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        lines = [f":{each.lineno}" for each in frames_in(error, name)]
        line = f":{error.lineno}" if isinstance(error, SyntaxError) and not lines else ""
        hint = f"; is {sys.executable} the Python that has it? --python names another"
        hint = hint if isinstance(error, ModuleNotFoundError) else ""
        cause = describe_error(error)
        sys.exit(f"{name}{''.join(lines[-1:]) or line}: cannot be imported: {cause}{hint}")


def _import_file(name: str, scratch: Path) -> ModuleType:
    path = Path(name).resolve()
    for module in list(sys.modules.values()):
        if vars(module).get("__file__") == str(path):
            return module
    code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    top = next(each for each in path.parents if not (each / "__init__.py").exists())
    if top != path.parent and re.search(rb"(?m)^\s*from \.", path.read_bytes()):
        sys.path.insert(0, str(top))
        return import_module(".".join(path.relative_to(top).with_suffix("").parts))
    # It may be named like a library that it uses, such as math.py, so it hides none.
    is_taken = path.stem in sys.modules or not path.stem.isidentifier()
    spec = None if is_taken else find_spec(path.stem)
    is_taken |= bool(spec and spec.origin and Path(spec.origin).resolve() != path)
    sys.path.append(str(path.parent))
    module = ModuleType(re.sub(r"\W", "_", f"_{path.stem}_rewards") if is_taken else path.stem)
    if is_taken:  # A pool of processes imports it again, by its name.
        sys.path.append(folder := mkdtemp(dir=scratch))
        Path(folder, f"{module.__name__}.py").symlink_to(path)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(code, vars(module))
    return module


def frames_in(error: BaseException, file: str) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [each for each in frames if each.filename == os.path.realpath(file)]


def defined_at(code: Any) -> tuple[str, int] | None:
    """The file and the line of a function's `def`, or of what else stands for it."""
    code = inspect.unwrap(getattr(code, "func", code))
    code = code if inspect.isroutine(code) or inspect.isclass(code) else type(code)
    with suppress(OSError, TypeError):
        lines, first = inspect.getsourcelines(code)
        starts = (n for n, line in enumerate(lines) if re.match(r"\s*(async )?(def|class) ", line))
        return os.path.realpath(inspect.getfile(code)), first + next(starts, 0)
    return None
