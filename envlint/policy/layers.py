"""Find a policy's files by their names, and flatten what they extend into one ordered list.

A stored rule's `may_explain`, `explains_if` and `symptom` are read as entries of `explains`.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from envlint.errors import EnvlintError, Location, unknown
from envlint.language.yaml_files import Map, Seq, parse_yaml, read_yaml, validated
from envlint.paths import BUNDLED
from envlint.patterns import pattern
from envlint.policy.globs import Globs, read_globs
from envlint.policy.repository import folders_up
from envlint.precompiled import precompiled
from envlint.records import Record
from envlint.redaction import redact

_IN_PACKAGE = pattern(r"([A-Za-z_][\w.-]+):(?![/\\])(.+)")
_IN_GIT = pattern(r"git\+(.+)@([^@:]+):([^@:]+)")

MAX_DEPTH = 50

Named = tuple[str, Path]  # a policy, and the root of its globs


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


class Layer(Record):
    source: Source
    content: Map
    root: Path  # what its globs are relative to
    parts: frozenset[int]  # itself and what it extends, by position
    # The layers that may loosen what this one locks, by position: its parts and, unless it is
    # enforced, the enforced policies and those of the folders above.
    trusts: frozenset[int]
    above: tuple[Path, ...] = ()  # further roots, for a file that serves any folder
    enforced_with: range = range(0)  # the layers of the enforced policy that it is a part of
    is_outer: bool = False  # it is a part of a policy in a folder above
    only: frozenset[str] | None = None  # the locked rules, if it is here for their sake alone

    def globs(self, owner: Map) -> Globs | None:
        return read_globs(owner, self.root, self.above)

    def decides(self, rule: str) -> bool:
        return self.only is None or rule.strip().lower() in self.only


def flatten(enforced: list[Named], outer: list[Named], own: Named) -> list[Layer]:
    """Each policy in turn: depth first, and each of its files once.

    An outer policy counts only for the rules that it locks, unless `own` extends it.
    """
    layers: list[Layer] = []
    for policy in enforced:
        layers += _enforced_layers(policy, layers)
    locked: dict[int, frozenset[str]] = {}  # for each part of an outer policy, what that locks
    for policy in outer:
        added, parts = _read_policy(policy, layers)
        extended = layers + added
        if rules := frozenset(id_ for part in parts for id_ in _locked_in(extended[part])):
            layers = extended
            locked |= {part: rules.union(locked.get(part, ())) for part in parts}
    added, own_parts = _read_policy(own, layers)
    return [
        layer._replace(is_outer=at in locked, only=None if at in own_parts else locked.get(at))
        for at, layer in enumerate(layers + added)
    ]


def _enforced_layers(policy: Named, earlier: list[Layer]) -> list[Layer]:
    """They trust nothing but their own parts, not even another enforced policy."""
    added, _ = _read_policy(policy, earlier)
    whole, above = range(len(earlier), len(earlier) + len(added)), _above(policy[1])
    return [each._replace(trusts=each.parts, enforced_with=whole, above=above) for each in added]


def _read_policy(policy: Named, earlier: list[Layer]) -> tuple[list[Layer], frozenset[int]]:
    """The layers that it adds, which trust all earlier ones; and its parts, old and new."""
    name, root = policy
    layers = list(earlier)
    parts = _add(locate(name), root, layers, ())
    before = range(len(earlier))
    added = layers[len(earlier) :]
    return [each._replace(trusts=each.parts.union(before)) for each in added], parts


def sections(layer: Layer) -> Iterator[tuple[Globs | None, Map]]:
    """What holds `rules` and `measure`: the top of the file, and then each override."""
    yield None, layer.content
    for override in layer.content.get("overrides", ()):
        for keys in (("files", "repository"), ("rules", "measure")):
            if not override.keys() & keys:
                raise EnvlintError("missing key '{}' or '{}'".format(*keys), override.where)
        yield layer.globs(override), override


def read_file(source: Source, schema: str) -> Map:
    if not source.is_bundled:
        stored = read_yaml(source.path, source.name)
        migrate(stored, schema)
        return validated(stored, schema, source.name)
    # envlint's own tests validate these files, and a rule's tests are half of its text.
    text = source.path.read_text(encoding="utf-8")
    content: Map = parse_yaml(text.partition("\ntests:\n")[0], source.name)
    return content


@precompiled
def preset(name: str) -> Map:
    return read_file(locate(f"envlint:{name}"), "policy")


def _add(
    source: Source, root: Path, layers: list[Layer], chain: tuple[Path, ...]
) -> frozenset[int]:
    """Append a file after what it extends, and give back its parts."""
    path = source.path.resolve()
    for layer in layers:
        if not layer.enforced_with and layer.source.path.resolve() == path:
            return layer.parts
    if path in chain:
        raise EnvlintError(f"{source.name} extends itself")
    if len(chain) > MAX_DEPTH:
        raise EnvlintError(f"`extends` goes deeper than the limit of {MAX_DEPTH} files")
    content = preset(source.inside) if source.is_bundled else read_file(source, "policy")
    # A team that extends the enforced policy does not move its globs.
    twins = (each for each in layers if chain and each.enforced_with and each.content == content)
    root = next((each.root for each in twins), root)
    parts: frozenset[int] = frozenset()
    for index, name in enumerate(content.get("extends", ())):
        try:
            parts |= _add(locate(name.strip(), source), root, layers, (*chain, path))
        except EnvlintError as error:
            raise _named_at(error, content["extends"].at(index)) from None
    # A file from elsewhere may have been written for any folder up to the repository's root.
    is_shared = chain and (source.origin or not path.is_relative_to(root))
    above = _above(root) if is_shared else ()
    parts |= {len(layers)}
    layers.append(Layer(source, content, root, parts, trusts=parts, above=above))
    return parts


def _above(root: Path) -> tuple[Path, ...]:
    return tuple(folders_up(root))[1:]


def _locked_in(layer: Layer) -> Iterator[str]:
    for _, section in sections(layer):
        entries = section.get("rules", {}).items()
        yield from (id_.strip().lower() for id_, entry in entries if entry.get("locked"))


def _named_at(error: EnvlintError, where: Location) -> EnvlintError:
    """A fault with no line of its own belongs to the line that named the file."""
    return error if error.where and error.where.line else EnvlintError(str(error), where)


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


def migrate(content: Any, schema: str) -> None:
    """In place and before validation, which reports whatever is of the wrong kind."""
    rules = [content] if schema == "rule" else _children(content, "define")
    for rule in rules:
        for owner in (rule, *_children(rule, "cases")):
            if isinstance(owner, Map):
                _merge_into_explains(owner)


def _children(owner: Any, name: str) -> list[Any]:
    found = owner.get(_spelling(owner, name)) if isinstance(owner, Map) else None
    return list(found.values()) if isinstance(found, Map) else _listed(found)


def _merge_into_explains(owner: Map) -> None:
    entries: list[Map] = []
    is_set = False  # Even an empty list in a case replaces the rule's.
    for name in ("may_explain", "explains_if", "symptom"):
        key = _spelling(owner, name)
        if (value := owner.pop(key, None)) is None:
            continue
        is_set = True
        if name == "may_explain":
            entries.append(Map(owner.at(key), {"rules": value, "same_rollouts": True}))
        elif name == "symptom":
            entries.append(Map(owner.at(key), {"symptom": value}))
        elif isinstance(value, Map):
            entries += [Map(value.at(id_), {"rules": id_, "if": value[id_]}) for id_ in value]
        else:
            raise EnvlintError(f"'{key}' must be a mapping of keys to values", owner.at(key))
    if is_set:
        key = _spelling(owner, "explains")
        own = owner.get(key)
        owner[key] = Seq(owner.at(key), [*_listed(own), *entries])
        if isinstance(own, Seq):
            owner[key].lines = own.lines


def _spelling(owner: Map, name: str) -> str:
    return next((key for key in owner if key.lower() == name), name)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
