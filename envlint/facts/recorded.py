"""Whether a run's file records a fact at all."""

from operator import attrgetter
from typing import Any

from envlint.facts.document import Document, document_schema
from envlint.record_schema import Schema

# Where a bare name, as in recorded('truncated'), is looked for.
_SECTIONS = ("rollouts.", "", "stats.", "run.", "samples.")
_IN_WORDS = {
    "gold_kind": "a gold answer that can be compared",
    "pay.highest": "a reward without an error",
}


def full_name(name: str) -> str | None:
    """The dotted path of a fact, or None if there is no such fact."""
    return next((s + name for s in _SECTIONS if _schema_at(s + name) is not None), None)


def fact_names() -> set[str]:
    sections = [_schema_at(section.rstrip(".")) or {} for section in _SECTIONS]
    return {name for schema in sections for name in _item(schema)["properties"]}


def missing_for(document: Document, path: str) -> str | None:
    """What the file would have to record for a fact to be known; None if it does."""
    needs = (
        "turns" if path.partition(".")[0] == "tools" else (_schema_at(path) or {}).get("x-needs")
    )
    if needs is not None and path != "rollouts.error":
        return missing_for(document, full_name(needs) or "") if needs else None
    name = path.removeprefix("rollouts.")
    if path.startswith("baseline.change."):
        name = f"{path.split('.')[2]} to compare in both this run and its baseline"
    return None if _has_value(document, path) else _IN_WORDS.get(name, name)


def _has_value(document: Document, path: str) -> bool:
    if path == "rollouts.error":
        return document["stats"]["errors"] is not None
    if path.startswith("rollouts.metrics"):
        names, name = document["run"]["metrics"], path.split(".", 2)[2:]
        return name[0] in names if name else bool(names)
    value: Any = document
    for key in path.split("."):
        if isinstance(value, list):
            nullable = "null" in (_schema_at(path) or {}).get("type", "")
            return not nullable or any(each is not None for each in map(attrgetter(key), value))
        if (value := value.get(key)) is None:
            return False
    return True


def _schema_at(path: str) -> Schema | None:
    schema = document_schema()
    for key in filter(None, path.split(".")):
        item = _item(schema)
        if "additionalProperties" in item:
            return {}
        if key not in item.get("properties", ()):
            return None
        schema = item["properties"][key]
    return schema


def _item(schema: Schema) -> Schema:
    item: Schema = schema.get("items", schema)
    return item
