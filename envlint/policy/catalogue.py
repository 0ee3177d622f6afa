"""Collect rules and checks from folders and from `define`."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from envlint.errors import EnvlintError, Location
from envlint.language.strict_yaml import Map, read_yaml
from envlint.policy.checks import Check, compile_check
from envlint.policy.layers import Layer, read_file
from envlint.policy.rules import Rule, compile_rule
from envlint.policy.sources import BUNDLED_RULES, Source

BUILT_IN = -1  # the position of the built-in rules, before every layer
DEFAULT_CHECK = ""  # the settings of a check that has none of its own
_CHECK_FILE = "_check"


class Catalogue(NamedTuple):
    rules: list[Rule]
    checks: dict[str, Check]


@cache
def built_in() -> Catalogue:
    return _read_folder(BUNDLED_RULES)


def defined_by(layer: Layer) -> Catalogue:
    found = Catalogue([], {})
    for index, name in enumerate(layer.content.get("rule_dirs", ())):
        folder = layer.source.sibling(name)
        if not folder.path.is_dir():
            raise EnvlintError(
                f"{folder.name} is not a folder", layer.content["rule_dirs"].at(index)
            )
        rules, checks = _read_folder(folder)
        found.rules.extend(rules)
        found.checks.update(checks)
    define = layer.content.get("define", {})
    found.rules.extend(
        compile_rule(id_.lower(), rule, define.at(id_)) for id_, rule in define.items()
    )
    first: dict[str, Rule] = {}
    for rule in found.rules:
        if first.setdefault(rule.id, rule) is not rule:
            raise EnvlintError(f"{rule.id} is also defined at {first[rule.id].where}", rule.where)
    return found


def declared_tests(rule: Rule) -> list[Map]:
    """A built-in rule is loaded without its tests, so they are read here."""
    file = BUNDLED_RULES.child(f"{rule.id}.yaml")
    source = read_yaml(file.path, file.name) if rule.where.file == file.name else rule.source
    return list(source.get("tests", ()))


def _read_folder(folder: Source) -> Catalogue:
    found = Catalogue([], {})
    for id_, file in _yaml_files(folder):
        check, _, name = id_.rpartition("/")
        if name == _CHECK_FILE:
            found.checks[check] = compile_check(read_file(file, "check"))
        elif id_.count("/") != 1:
            message = f"a rule's path is its id, so it belongs in {folder.name}/CHECK/"
            raise EnvlintError(message, Location(file.name))
        else:
            found.rules.append(compile_rule(id_, read_file(file, "rule"), Location(file.name, 1)))
    return found


def _yaml_files(folder: Source) -> Iterator[tuple[str, Source]]:
    for path in sorted(folder.path.rglob("*")):
        relative = path.relative_to(folder.path).as_posix()
        stem, _, suffix = relative.lower().rpartition(".")
        if suffix in ("yaml", "yml") and "/." not in f"/{relative}":
            yield stem, folder.child(relative)
