"""Find an environment's source files without importing it."""

import hashlib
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
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, source_files(env)))).hexdigest()
