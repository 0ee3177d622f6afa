"""envlint's one kind of record, and the JSON Schema that follows from its annotations.

Python takes ten times as long to define a named tuple or a dataclass, and a run needs a hundred.
"""

from collections.abc import Mapping
from functools import cache
from math import isfinite
from operator import attrgetter
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    Self,
    TypeVar,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
)

from msgspec import Meta, Struct, field, json, structs


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record(Struct, frozen=True):
    def _replace(self, **changes: Any) -> Self:
        return structs.replace(self, **changes)

    def _asdict(self) -> dict[str, Any]:
        return structs.asdict(self)


class PublicRecord(Record, eq=False):
    """One that the Python API hands out. Its `Internal` fields are neither compared nor shown."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and _public(self) == _public(other)

    def __ne__(self, other: object) -> bool:  # A Struct does not derive it.
        return not self == other

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in _public(self).items())
        return f"{type(self).__name__}({fields})"


def _public(record: Record) -> dict[str, Any]:
    names = fields_of(record.__class__)
    return {name: value for name, value in record._asdict().items() if name in names}


Schema = dict[str, Any]

_T = TypeVar("_T")
_INTERNAL = "internal"
Internal = Annotated[_T, _INTERNAL]  # A field for envlint's own use, which no rule or report sees.


def plain_setters(record: type[_T]) -> type[_T]:
    """Replace a Struct's `__setattr__` with that of `object`, which is five times as quick.

    The Struct's own starts the garbage collector's tracking when a container is assigned. So use
    this only for a record that is in no cycle, or that already holds a container when it is made.
    """
    for name in ("__setattr__", "__delattr__"):
        setattr(record, name, getattr(object, name))
    return record


def Doc(description: str, needs: str | None = None) -> Meta:
    """What a field means. For `needs`, see `Fact` in facts/declaration.py."""
    extra = None if needs is None else {"x-needs": needs}
    return Meta(description=description, extra_json_schema=extra)


@cache
def fields_of(record: Any) -> dict[str, Any]:
    """A record class's public fields and annotated properties, with their annotations."""
    properties = {
        name: member.fget.__annotations__["return"]
        for name, member in vars(record).items()
        if isinstance(member, property) and member.fget
    }
    documented = {name: kind for name, kind in properties.items() if get_origin(kind) is Annotated}
    fields = record.__annotations__ | documented
    return {
        name: kind
        for name, kind in fields.items()
        if _INTERNAL not in getattr(kind, "__metadata__", ())
    }


def schema_of(kind: Any) -> Schema:
    """With each record written out in its place, as `fields_of` has it."""
    return _with_types(json.schema(_opaque(kind), schema_hook=attrgetter("schema")))


def _opaque(kind: Any) -> Any:
    """msgspec would describe a record as it is stored: with its internals, and no properties."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return Annotated[_opaque(arguments[0]), *arguments[1:]]
    if origin and origin is not Literal:
        return (Union if origin is UnionType else origin)[*map(_opaque, arguments)]
    if kind is Any or not isinstance(kind, type) or kind.__module__ == "builtins":
        return kind
    fields = {name: schema_of(each) for name, each in fields_of(kind).items()}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    return type(kind.__name__, (), {"schema": schema})


def _with_types(schema: Schema) -> Schema:
    """A union as a list of types, which is shorter to read and to follow."""
    options = [_with_types(each) for each in schema.pop("anyOf", ())]
    for option in options:
        schema = option | schema | {"type": [each["type"] for each in options]}
    if "enum" in schema:
        schema = {"type": "string"} | schema | {"enum": schema["enum"] + [None] * bool(options)}
    is_map = "object" in schema.get("type", ()) and "properties" not in schema
    return {"additionalProperties": {}} | schema if is_map else schema


def plain(value: Any) -> Any:
    """A record as the dicts and lists that its schema describes."""
    if isinstance(value, float):
        return value if isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list) or type(value) is tuple:
        return [plain(each) for each in value]
    return {name: plain(getattr(value, name)) for name in fields_of(value.__class__)}
