"""envlint's one kind of record, and the JSON Schema that follows from its annotations.

Python takes ten times as long to define a named tuple or a dataclass, and a run needs a hundred.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from math import isfinite
from types import NoneType, UnionType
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

from msgspec import Struct, field, structs


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record(Struct, frozen=True):
    def _replace(self, **changes: Any) -> Self:
        return structs.replace(self, **changes)

    def _asdict(self) -> dict[str, Any]:
        return structs.asdict(self)


Schema = dict[str, Any]

_T = TypeVar("_T")
_INTERNAL = "internal"
Internal = Annotated[_T, _INTERNAL]  # A field for envlint's own use, which no rule or report sees.

_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", NoneType: "null"}


class Doc(Record):
    """What a field means.

    A fact that is null throughout a run was not recorded, unless `needs` says that null is an
    answer: it then names the fact that must be recorded, or is empty if none must.
    """

    description: str
    needs: str | None = None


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
        if not name.startswith("_") and _INTERNAL not in getattr(kind, "__metadata__", ())
    }


def schema_of(kind: Any) -> Schema:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        doc = arguments[1]
        needs = {} if doc.needs is None else {"x-needs": doc.needs}
        return {"description": doc.description} | schema_of(arguments[0]) | needs
    if kind is Any:
        return {}
    if origin in (Union, UnionType) and len(arguments) > 2:
        return {"type": [_JSON_TYPES[each] for each in arguments]}
    if origin in (Union, UnionType):  # a type or None
        schema = schema_of(arguments[0])
        enum = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
        return schema | {"type": [schema["type"], "null"]} | enum
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin in (list, Sequence):
        return {"type": "array", "items": schema_of(arguments[0])}
    if origin in (dict, Mapping):
        return {"type": "object", "additionalProperties": schema_of(arguments[1])}
    if kind in _JSON_TYPES:
        return {"type": _JSON_TYPES[kind]}
    properties = {name: schema_of(field) for name, field in fields_of(kind).items()}
    return {"type": "object", "properties": properties, "required": list(properties)}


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
