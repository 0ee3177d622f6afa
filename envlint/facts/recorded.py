"""Whether a run's file records a fact at all."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, repeat
from operator import attrgetter, countOf, is_not, itemgetter
from typing import Any

from envlint.facts.declaration import PROMPT, REPLY
from envlint.facts.document import Document, document_schema
from envlint.facts.rows import Rollout
from envlint.records import Record, Schema

# Where a bare name, as in recorded('truncated'), is looked for.
_SECTIONS = ("rollouts.", "", "stats.", "run.", "samples.")
_BY_NAME = tuple(
    f"{rows}.{field}"
    for rows in ("rollouts", "samples", "steps", "evaluations")
    for field in ("metrics", "info")
)
_IN_WORDS = {
    "text": "what the model wrote",
    "samples.prompt": "the prompts",
    "grader.golds": "a gold to send",
    "gold_kind": "a gold answer that can be compared",
    "pay.highest": "a reward without an error",
}


class Coverage(Record):
    """How many of the rollouts that ended without an error have a field."""

    field: str
    have: int
    of: int


@cache
def field_behind(fact: str) -> str | None:
    """The field of a rollout that a fact is made from, if a file can have it for only some."""
    if fact.startswith("rollouts.metrics."):
        return fact.removeprefix("rollouts.")
    is_of_this_run = not fact.startswith("baseline")
    return next(iter(_declared(fact, "x-made-from")), None) if is_of_this_run else None


def coverage_of(rows: list[Rollout], field: str) -> Coverage | None:
    """None if all have it, or none."""
    if field.startswith("metrics."):
        have = sum(each.metrics.get(field.removeprefix("metrics.")) is not None for each in rows)
    elif field == "has_gold":
        field, have = "a gold", sum(each.has_gold for each in rows)
    else:
        have = len(rows) - countOf(map(attrgetter(field), rows), None)
    return Coverage(field, have, len(rows)) if 0 < have < len(rows) else None


def full_name(name: str) -> str | None:
    """The dotted path of a fact, or None if there is no such fact."""
    if name == "gold":  # As the task's, it is known without reading any rollout again.
        return "samples.gold"
    return next((s + name for s in _SECTIONS if _schema_at(s + name) is not None), None)


def fact_names() -> set[str]:
    sections = [_schema_at(section.rstrip(".")) or {} for section in _SECTIONS]
    return {name for schema in sections for name in _item(schema)["properties"]}


def missing_for(document: Document, path: str) -> str | None:
    """The fact that the file would have to record for this one to be known; None if it does."""
    read_from = _declared(path, "x-read-from")
    if REPLY in read_from and not document["run"]["has_replies"]:
        return "rollouts.text"
    if PROMPT in read_from and not document["run"]["has_prompts"]:
        return "samples.prompt"
    own = (_schema_at(path) or {}).get("x-needs")
    needs = next(filter(None, _declared(path, "x-needs")), own)
    if path == "rollouts.correct" and _has_value(document, path):
        return None  # A copy of a long gold is correct, though no other answer can be compared.
    if needs is not None and path != "rollouts.error":
        return missing_for(document, full_name(needs) or "") if needs else None
    return None if _has_value(document, path) else path


def in_words(path: str) -> str:
    if path.startswith("baseline.change."):
        return f"{path.split('.')[2]} to compare in both this run and its baseline"
    name = path.removeprefix("rollouts.")
    return _IN_WORDS.get(name, name)


def _has_value(document: Document, path: str) -> bool:
    if path == "rollouts.error":
        return document["stats"]["errors"] is not None
    _, field, name = (*path.split(".", 2), None, None)[:3]
    if path.startswith(_BY_NAME):
        names = document["run"]["metrics" if field == "metrics" else "info_keys"]
        return bool(names) if name is None else name in names
    value: Any = document
    for key in path.split("."):
        if isinstance(value, list):
            nullable = "null" in (_schema_at(path) or {}).get("type", "")
            return not nullable or any(map(is_not, _column(value, key), repeat(None)))
        if (value := value.get(key)) is None:
            return False
    return True


def _column(rows: list[Any], key: str) -> Iterator[Any]:
    return map(itemgetter(key) if rows and isinstance(rows[0], dict) else attrgetter(key), rows)


@cache
def _declared(path: str, key: str) -> list[str]:
    """What a fact's declaration says, after those of the facts that it is a part of."""
    parts = accumulate(path.split("."), "{}.{}".format)
    return [schema[key] for each in parts if key in (schema := _schema_at(each) or {})]


@cache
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
