"""A policy's `measure`: read from each layer, and folded over the bundled defaults."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from envlint.errors import EnvlintError, Location, Mistake
from envlint.facts.measure import DeclaredSuccess, Measure, Patterns
from envlint.language.validation import bundled_defaults
from envlint.language.yaml_values import Map
from envlint.policy.globs import Globs
from envlint.policy.layers import Layer, sections
from envlint.policy.repository import Repository, is_for
from envlint.records import Record
from envlint.regex import compile_regex


class Declaration(Record):
    """One `measure`, at the top of a file or inside an override."""

    layer: int
    files: Globs | None
    values: Map


def read_declarations(
    index: int, layer: Layer, repository: Repository | None
) -> Iterator[Declaration]:
    for files, section in sections(layer):
        if values := section.get("measure"):
            check_measure(values)
            if is_for(section, repository):
                yield Declaration(index, files, values)


@cache
def default_measure() -> Measure:
    return fold_measure([])


def fold_measure(declared: Sequence[Map]) -> Measure:
    """A later value replaces an earlier one, and later patterns are added."""
    values: dict[str, Any] = {}
    where: dict[str, Location] = {}
    for name, spec in bundled_defaults("measure").items():
        setters = [each for each in declared if name in each]
        where[name] = setters[-1].at(name) if setters else spec.at("default")
        if isinstance(spec["default"], list):
            added = dict.fromkeys(pattern for each in setters for pattern in each[name])
            values[name] = Patterns(spec["default"], list(added))
        else:
            values[name] = setters[-1][name] if setters else spec["default"]
    values["success"] = values["success"] and DeclaredSuccess(**values["success"])
    return Measure(values, where)


def check_measure(values: Map) -> None:
    for name, value in values.items():
        if isinstance(value, list):
            for index, pattern in enumerate(value):
                _compiled(f"(?i){pattern}", values[name].at(index))
    if (
        values.get("answer") is not None
        and _compiled(values["answer"], values.at("answer")).groups != 1
    ):
        message = "'answer' needs one group in round brackets; write any other as (?:...)"
        raise EnvlintError(message, values.at("answer"))
    root, dot, key = values.get("gold", "gold").partition(".")
    if root not in ("gold", "info") or (not key and (dot or root == "info")):
        message = "'gold' must be info.KEY, or gold.KEY for a part of a gold that is JSON"
        raise EnvlintError(message, values.at("gold"))


def _compiled(pattern: str, where: Location) -> Any:
    try:
        return compile_regex(pattern)
    except Mistake as mistake:
        raise EnvlintError(str(mistake), where) from None
