"""Read a stored rule's `may_explain`, `explains_if` and `symptom` as entries of `explains`."""

from typing import Any

from envlint.errors import EnvlintError, Location
from envlint.language.yaml_values import Map, Seq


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
            entries.append(_entry(owner.at(key), {"rules": value, "same_rollouts": True}))
        elif name == "symptom":
            entries.append(_entry(owner.at(key), {"symptom": value}))
        elif isinstance(value, Map):
            entries += [_entry(value.at(id_), {"rules": id_, "if": value[id_]}) for id_ in value]
        else:
            raise EnvlintError(f"'{key}' must be a mapping of keys to values", owner.at(key))
    if is_set:
        key = _spelling(owner, "explains")
        own, merged = owner.get(key), Seq(owner.at(key))
        merged += [*_listed(own), *entries]
        merged.lines = dict.fromkeys(range(len(merged)), merged.where.line)
        merged.lines |= own.lines if isinstance(own, Seq) else {}
        owner[key], owner.lines[key] = merged, merged.where.line


def _spelling(owner: Map, name: str) -> str:
    return next((key for key in owner if key.lower() == name), name)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _entry(where: Location, values: dict[str, Any]) -> Map:
    entry = Map(where)
    entry.update(values)
    entry.lines = dict.fromkeys(values, where.line)
    return entry
