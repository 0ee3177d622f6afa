"""Find an environment's source files without importing it."""

import ast
import hashlib
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path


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
