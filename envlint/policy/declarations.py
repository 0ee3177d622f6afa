"""What a policy declares of its runs: `inputs` says how to read them, `measure` how to measure."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envlint.errors import EnvlintError, Location, Mistake, mistakes_at, unknown
from envlint.facts.measure import DeclaredSuccess, Measure, Patterns
from envlint.language.yaml_files import Map, bundled_defaults, read_yaml, validated
from envlint.policy.globs import Globs
from envlint.policy.layers import Layer, sections
from envlint.policy.repository import Repository, is_for
from envlint.readers.registry import Input, format_names
from envlint.records import Record
from envlint.regex import compile_regex

if TYPE_CHECKING:
    from envlint.readers.fields import ColumnMapping


class DeclaredInput(Record):
    layer: int | None  # None for the command line's
    files: Globs | None
    input: Input
    where: Location | None = None


def read_inputs(index: int, layer: Layer) -> Iterator[DeclaredInput]:
    for entry in layer.content.get("inputs", ()):
        with mistakes_at(entry.where):
            how = input_from(entry.get("format"), entry.get("fields", {}), layer.source.path.parent)
        yield DeclaredInput(index, layer.globs(entry), how, entry.where)


def input_from(
    format_: str | None, mapped: Mapping[str, str | Sequence[str]], folder: Path = Path()
) -> Input:
    """`format_` is a format's name, or the path of a mapping from `folder`."""
    sources = _sources(mapped) if mapped else {}
    return Input(_format(format_.strip(), folder) if format_ else None, sources)


def _sources(mapped: Mapping[str, str | Sequence[str]]) -> dict[str, list[str]]:
    from envlint.readers import fields

    sources = {}
    for written, value in mapped.items():
        name = written.strip().lower()
        if name not in fields.NAMES:
            raise Mistake(unknown("field", written, fields.NAMES))
        listed: Sequence[Any] = value if isinstance(value, list | tuple) else [value or ""]
        if not all(isinstance(each, str) for each in listed):
            raise Mistake(f"the source of '{name}' must be a column's name")
        sources[name] = [each.strip() for each in listed if each.strip()]
        if sources[name][1:] and name not in fields.MERGED:
            raise Mistake(
                f"'{name}' takes one source; only {' and '.join(fields.MERGED)} take several"
            )
    return sources


def fold_inputs(inputs: Iterable[Input]) -> Input:
    """A later format replaces an earlier one, and so does a later source for a field."""
    whole = Input()
    for each in inputs:
        whole = Input(each.format or whole.format, {**whole.fields, **each.fields})
    return whole


def _format(name: str, folder: Path) -> str | ColumnMapping:
    if name.lower().endswith((".yaml", ".yml")):
        return read_mapping(folder / name)
    if name.lower() not in format_names():
        raise Mistake(unknown("input format", name, format_names()))
    return name.lower()


def read_mapping(path: Path) -> ColumnMapping:
    from envlint.readers.fields import mapping_from

    content = validated(read_yaml(path, str(path)), "mapping", str(path))
    empty = Map(content.where)
    extract, skip = content.get("extract", empty), content.get("skip_rows", empty)
    for name, pattern in extract.items():
        _check_pattern(pattern, extract.at(name), grouped="the pattern")
    for signs in (skip, *content.get("stop_reasons", empty).values()):
        for name, pattern in signs.items():
            _check_pattern(pattern, signs.at(name))
    for pattern in content.get("ignore", ()):
        _check_pattern(pattern, content.at("ignore"))
    for template in content.get("templates", ()):
        _check_pattern(template["turn"], template.at("turn"), grouped="the pattern")
        _check_pattern(template.get("tokens", ""), template.where)
    return mapping_from(path.stem, content)


def _check_pattern(pattern: str, where: Location, grouped: str = "") -> None:
    """`grouped` is what to call a pattern that must have one group."""
    with mistakes_at(where):
        if compile_regex(pattern).groups != 1 and grouped:
            raise Mistake(
                f"{grouped} needs one group in round brackets; write any other as (?:...)"
            )


class DeclaredMeasure(Record):
    """One `measure`, at the top of a file or inside an override."""

    layer: int
    files: Globs | None
    values: Map


def read_measures(
    index: int, layer: Layer, repository: Repository | None
) -> Iterator[DeclaredMeasure]:
    for files, section in sections(layer):
        if values := section.get("measure"):
            check_measure(values)
            if is_for(section, repository):
                yield DeclaredMeasure(index, files, values)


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
                _check_pattern(f"(?i){pattern}", values[name].at(index))
    if values.get("answer") is not None:
        _check_pattern(values["answer"], values.at("answer"), grouped="'answer'")
    root, dot, key = values.get("gold", "gold").partition(".")
    if root not in ("gold", "info") or (not key and (dot or root == "info")):
        message = "'gold' must be info.KEY, or gold.KEY for a part of a gold that is JSON"
        raise EnvlintError(message, values.at("gold"))
