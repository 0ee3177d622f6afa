"""Turn a policy's name into a file: bundled, on disk, in an installed package, or in git."""

import os
import posixpath
import re
from pathlib import Path

from envlint.errors import EnvlintError, unknown
from envlint.paths import BUNDLED
from envlint.patterns import pattern
from envlint.record import Record
from envlint.safe_text import redact

_IN_PACKAGE = pattern(r"([A-Za-z_][\w.-]+):(?![/\\])(.+)")
_IN_GIT = pattern(r"git\+(.+)@([^@:]+):([^@:]+)")


class Source(Record):
    path: Path
    origin: str  # what stands before the path in its name, such as `envlint:`; empty on disk
    inside: str
    commit: str | None = None

    @property
    def name(self) -> str:
        return self.origin + self.inside

    @property
    def is_bundled(self) -> bool:
        return self.origin == "envlint:"

    def child(self, relative: str) -> "Source":
        inside = posixpath.normpath(posixpath.join(self.inside, relative))
        return self._replace(path=self.path / relative, inside=inside)

    def sibling(self, relative: str) -> "Source":
        folder = self._replace(path=self.path.parent, inside=posixpath.dirname(self.inside))
        return folder.child(relative.replace("\\", "/"))


BUNDLED_RULES = Source(BUNDLED / "rules", "envlint:", "rules")


def locate(name: str, named_by: Source | None = None) -> Source:
    """The name's form alone decides, so that no file in a checkout can stand in for a source."""
    if not name.strip():
        raise EnvlintError("a policy's name is empty; is a variable not set?")
    if name.startswith("git+"):
        return _from_git(name, named_by.path.parent if named_by else Path())
    if name.lower().startswith("envlint:"):
        return _bundled(name.partition(":")[2].lower())
    if "://" in name:
        raise EnvlintError(f"cannot fetch '{redact(name)}'; write git+URL@REVISION:path.yaml")
    if found := _IN_PACKAGE.fullmatch(name):
        return _from_package(*found.groups())
    return named_by.sibling(name) if named_by else Source(Path(name), "", name.replace(os.sep, "/"))


def _bundled(name: str) -> Source:
    presets = {path.stem: path for path in (BUNDLED / "policies").glob("*.yaml")}
    name = name.removesuffix(".yaml")
    if name not in presets:
        raise EnvlintError(unknown("preset", name, presets))
    return Source(presets[name], "envlint:", name)


def _from_package(package: str, file: str) -> Source:
    from importlib.util import find_spec

    # Only the top package is looked up, which runs none of its code.
    top, *inner = package.replace("-", "_").split(".")
    spec = find_spec(top)
    if spec is None or not spec.submodule_search_locations:
        raise EnvlintError(f"the package '{package}' is not installed beside envlint")
    paths = [Path(folder, *inner, file) for folder in spec.submodule_search_locations]
    return Source(next(filter(Path.exists, paths), paths[0]), f"{package}:", file)


def _from_git(name: str, folder: Path) -> Source:
    from envlint.policy.git import checkout

    found = _IN_GIT.fullmatch(name)
    if not found or found[1] in ("ssh://git", "git"):
        raise EnvlintError(f"'{redact(name)}' is not of the form git+URL@REVISION:path.yaml")
    url, revision, file = found.groups()
    # A token can stand alone before the @, where it looks like a user name.
    shown = re.sub(r"(?<=://)[^/]*@", "", url) if url.startswith("http") else redact(url)
    is_path = ":" not in url.partition("/")[0]
    tree = checkout(str((folder / url).resolve()) if is_path else url, revision, shown)
    return Source(tree / file.lstrip("/"), f"git+{shown}@{revision}:", file, tree.name)
