"""Read a YAML file into values that know their lines, and hold it to its JSON Schema."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envlint.errors import EnvlintError, Location, cause_of, unknown
from envlint.paths import BUNDLED, PACKAGE
from envlint.patterns import pattern
from envlint.precompiled import precompiled
from envlint.readers.files import decode
from envlint.records import Schema, plain
from envlint.safe_text import start_of

if TYPE_CHECKING:
    from jsonschema import ValidationError

MAX_BYTES = 4 << 20

_SCHEMAS = PACKAGE / "schemas"
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = pattern(r"[-+]?[0-9]{1,30}")
_FLOAT = pattern(r"[-+]?(?:[0-9]{1,30}\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_KINDS = {
    "object": "a mapping of keys to values",
    "array": "a list, such as [a, b]",
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "null": "null",
}
_YAML_1_1_FLAGS = {"yes": True, "on": True, "no": False, "off": False}


class _Located:
    """It knows where it was written, and each key or item that has a line of its own."""

    def __init__(self, where: Location, content: Any = ()) -> None:
        super().__init__(content)  # type: ignore[call-arg]
        self.where = where
        self.lines: dict[str | int, int | None] = {}

    def at(self, key: str | int) -> Location:
        return Location(self.where.file, self.lines.get(key, self.where.line))


class Map(_Located, dict[str, Any]):
    pass


class Seq(_Located, list[Any]):
    pass


class Merged(Map):
    """One mapping over another, which may be of another file."""

    def __init__(self, under: Map, over: Map) -> None:
        super().__init__(over.where, under | over)
        self.under, self.over = under, over

    def at(self, key: str | int) -> Location:
        return (self.under if key in self.under and key not in self.over else self.over).at(key)


def parse_scalar(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text


def read_yaml(path: Path, name: str) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise EnvlintError(cause_of(error), Location(name)) from None
    if len(data) > MAX_BYTES:
        raise EnvlintError(f"larger than the limit of {MAX_BYTES >> 20} MB", Location(name))
    return parse_yaml(decode(data), name)


def parse_yaml(text: str, name: str) -> Any:
    """The file's one document; None if it is empty."""
    # PyYAML is slow to import, and a run with no policy of its own needs none.
    from envlint.language.yaml_parser import parse

    return parse(text, name)


@cache
def load_schema(name: str) -> Schema:
    """A file format's schema, with the schemas that it refers to written in."""
    if name == "parts/measure":  # Each default stands with its own schema.
        return _measure_schema()

    def resolve(node: dict[str, Any]) -> Schema:
        return (
            load_schema(node.pop("$ref").removesuffix(".json")) | node if "$ref" in node else node
        )

    schema: Schema = json.loads((_SCHEMAS / f"{name}.json").read_bytes(), object_hook=resolve)
    return schema


@precompiled
def bundled_defaults(name: str) -> Map:
    file = f"policies/defaults/{name}.yaml"
    content: Map = parse_yaml((BUNDLED / file).read_text(encoding="utf-8"), f"envlint:{file}")
    return content


def _measure_schema() -> Schema:
    patterns = {"items": {"type": "string", "pattern": r"\S"}}
    return {
        "description": "What the runs mean, and the values that measuring them depends on.",
        "type": "object",
        "properties": {
            name: plain(spec) | (patterns if spec.get("type") == "array" else {})
            for name, spec in bundled_defaults("measure").items()
        },
        "additionalProperties": False,
    }


def validated(value: Any, schema_name: str, file: str) -> Map:
    import jsonschema

    if value is None:
        raise EnvlintError("the file is empty", Location(file))
    schema = load_schema(schema_name)
    value = normalise(value, schema)
    errors = jsonschema.Draft7Validator(schema).iter_errors(value)
    # A misspelt key also leaves a required one missing; the spelling is the cause.
    if first := min(errors, key=lambda error: error.validator == "required", default=None):
        raise _explain(first, value, file)
    assert isinstance(value, Map)
    return value


def normalise(value: Any, schema: Schema) -> Any:
    """Respell what has only one possible meaning: letter case, quoted numbers, a lone item."""
    kind = schema.get("type")
    if isinstance(kind, list) and kind[1:] == ["null"]:
        kind = kind[0]
    if isinstance(value, Map) and (kind == "object" or "properties" in schema):
        return _normalise_mapping(value, schema)
    if isinstance(value, Seq) and kind == "array":
        value[:] = [normalise(each, schema.get("items", {})) for each in value]
    elif isinstance(value, str) and value.strip():
        word = value.strip().lower()
        if word in schema.get("enum", ()):
            return word
        if kind == "boolean":
            return _YAML_1_1_FLAGS.get(word, parse_scalar(word))
        if kind in ("number", "integer"):
            return parse_scalar(value.strip())
    return value


def _normalise_mapping(mapping: Map, schema: Schema) -> Map:
    properties = schema.get("properties", {})
    others = schema.get("additionalProperties") or {}
    result = Map(mapping.where)
    for written, value in mapping.items():
        key = written.lower() if written.lower() in properties else written
        where = mapping.at(written)
        if key in result:
            raise EnvlintError(f"duplicate key '{key}'", where)
        inner = properties.get(key, others)
        if inner.get("type") == "array" and isinstance(value, str):
            value = Seq(where, [value])
        # A section whose entries are all commented out.
        if value is None and key in properties and inner.get("type") in ("object", "array"):
            continue
        result[key] = normalise(value, inner)
        result.lines[key] = where.line
    return result


def _explain(error: "ValidationError", root: Any, file: str) -> EnvlintError:
    where, node, name = Location(file, 1), root, "the file"
    for step in error.absolute_path:
        where, node = node.at(step), node[step]
        name = f"'{step}'" if isinstance(step, str) else f"each item of {name}"
    schema: Any = error.schema
    wanted: Any = error.validator_value
    found = start_of(json.dumps(node, ensure_ascii=False), 40)
    if error.validator == "additionalProperties":
        key = next(key for key in node if key not in schema["properties"])
        return EnvlintError(unknown("key", key, schema["properties"]), node.at(key))
    if error.validator == "required":
        return EnvlintError(f"missing key '{next(k for k in wanted if k not in node)}'", where)
    if error.validator == "enum":
        message = f"{name} must be one of {', '.join(map(str, wanted))}, not {found}"
    elif error.validator == "type":
        kinds = [wanted] if isinstance(wanted, str) else wanted
        message = f"{name} must be {' or '.join(_KINDS[kind] for kind in kinds)}, not {found}"
        if wanted == "string" and node is not None:
            message += "; put it in quotes"
    elif error.validator in ("minLength", "minItems", "pattern"):
        message = f"{name} must not be empty"
    else:
        message = f"{name}: {start_of(error.message, 200)}"
    return EnvlintError(message + (f"; {schema['x-hint']}" if "x-hint" in schema else ""), where)
