"""What is known of a value before any run is read."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from envlint.errors import Mistake
from envlint.facts.document import document_schema
from envlint.records import Record, Schema


class Shape(Record):
    kind: str  # any, null, boolean, number, string, array or object
    nullable: bool = False
    item: Any = None  # the Shape of a list's items, or of the values of a map with free keys
    fields: Mapping[str, Any] | None = None  # the Shape of each field of a record
    path: str | None = None  # the fact that it is, such as rollouts.reward
    choices: tuple[Any, ...] = ()  # its only values, if they are few

    @property
    def holds_rows(self) -> bool:
        return self.kind == "array" and self.item.is_row

    @property
    def is_row(self) -> bool:
        return self.kind == "object" and self.path in ("rollouts", "samples")

    @property
    def row_kind(self) -> str | None:
        """`rollouts` or `samples`, if it is one of those or a list of them."""
        return self.item.path if self.holds_rows else self.path if self.is_row else None


ANY = Shape("any", nullable=True)
NUMBER, STRING, BOOLEAN = Shape("number"), Shape("string"), Shape("boolean")
WORDS = {
    "null": "null",
    "boolean": "true or false",
    "number": "a number",
    "string": "text",
    "array": "a list",
    "object": "an object",
    "expref": "an &expression",
}


def list_of(item: Shape) -> Shape:
    return Shape("array", item=item)


def shape_of_value(value: Any) -> Shape:
    if isinstance(value, list | tuple):
        return list_of(shape_of_value(value[0]) if value else ANY)
    kinds = {bool: BOOLEAN, int: NUMBER, float: NUMBER, str: STRING, type(None): Shape("null")}
    return kinds.get(type(value), ANY)


def shape_of_schema(schema: Schema, path: str | None = None) -> Shape:
    """`path` is where the schema stands in the facts document, if it is a part of it."""
    kinds = [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type", [])
    nullable, kinds = "null" in kinds, [each for each in kinds if each != "null"]
    if len(kinds) != 1:
        return ANY._replace(path=path)
    kind, inner = kinds[0], schema.get("items", schema.get("additionalProperties"))
    fields = {
        name: shape_of_schema(field, None if path is None else f"{path}.{name}".lstrip("."))
        for name, field in schema.get("properties", {}).items()
    }
    item = shape_of_schema(inner, path) if inner is not None else None
    return Shape(
        "number" if kind == "integer" else kind,
        nullable,
        item,
        fields or None,
        path,
        tuple(schema.get("enum", ())),
    )


@cache
def document_shape() -> Shape:
    return shape_of_schema(document_schema(), path="")


def check_comparable(left: Shape, right: Shape, ordering: bool) -> None:
    """Refuse a comparison whose answer would not depend on the run."""
    kinds = {left.kind, right.kind} - {"any"}
    if "array" in kinds and (ordering or "number" in kinds):
        raise Mistake("a list cannot be compared with a number; compare its length")
    if ordering and kinds - {"number", "string"}:
        raise Mistake(f"{WORDS[min(kinds - {'number', 'string'})]} has no order; use == or !=")
    if len(kinds - {"null"}) > 1:
        raise Mistake(f"this compares {WORDS[left.kind]} with {WORDS[right.kind]}")
