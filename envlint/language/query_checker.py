"""Follow a JMESPath tree through the shape of the facts, to catch at load what would match nothing.

The walk also rewrites the tree: bare true, false and null become literals, and the names of params
and `let` values become variables.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from envlint.errors import Mistake, unknown
from envlint.facts.text.markers import NAMED_MARKERS
from envlint.language.query_functions import QueryFunctions, check_keys, result_shape
from envlint.language.types import (
    ANY,
    BOOLEAN,
    WORDS,
    Shape,
    check_comparable,
    list_of,
    shape_of_value,
)
from envlint.language.yaml_files import load_schema
from envlint.records import Record
from envlint.regex import compile_regex

Node = dict[str, Any]

CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_FALSE = (False, "false")  # as a literal, and as the bare word
_MARKER_LISTS = (".markers", "_formats")
_SIGNATURES: Any = QueryFunctions.FUNCTION_TABLE


def fact_comes_first(record: str | None, name: str) -> bool:
    """True for the facts that a record was released with, which rules were written around.

    A later fact gives way to the rule's name, or adding one would change stored rules. `record`
    is the path of the record that has the fact, or None for an object that a query made.
    """
    return record is None or name in load_schema("first-facts").get(record, ())


class Search(Record):
    """A query's search in a text, which lets a quote show what was found."""

    fact: str
    is_regex: bool
    wanted: Node


class Checker:
    def __init__(self, variables: Mapping[str, Shape], params: frozenset[str], own: str) -> None:
        self.own = own  # the name that this query defines, which it cannot use
        self.searches: list[Search] = []
        self.variables = variables
        self.params = params
        self.facts: dict[str, None] = {}  # that the result depends on, in order
        self.reads: set[str] = set()  # those, and the ones that have a default
        self.names: set[str] = set()
        self.copies = 1  # how many times over the result can hold its input

    def check(self, node: Node, current: Shape) -> Shape:
        shape: Shape = getattr(self, f"_{node['type']}")(node, current, *node["children"])
        return shape

    def _field(self, node: Node, current: Shape, *, after_dot: bool = False) -> Shape:
        name, fields = node["value"], current.fields or {}
        is_variable = name in self.variables and not after_dot
        yields = name in fields and is_variable and name != self.own
        if name in fields and (not yields or fact_comes_first(current.path, name)):
            if is_variable and name in self.params:
                raise Mistake(f"'{name}' is both a param and a field; rename the param")
            return self._reading(fields[name])
        if is_variable:
            node["type"] = "variable"
            self.names.add(name)
            return self.variables[name]
        if name.lower() in CONSTANTS and not after_dot:
            node.update(type="literal", value=CONSTANTS[name.lower()])
            return shape_of_value(node["value"])
        if current.kind == "any":
            return ANY._replace(path=current.path)
        if current.kind == "object" and current.item:
            path = current.path and f"{current.path}.{name}"
            return self._reading(current.item._replace(nullable=True, path=path))
        if current.kind == "array":
            raise Mistake(
                f"a list has no field '{name}'; write [].{name} to take it from each item"
            )
        known = [*fields, *(() if after_dot else self.variables)]
        raise Mistake(unknown("field", name, known))

    def _reading(self, shape: Shape) -> Shape:
        if shape.path:
            self.facts[shape.path] = None
            self.reads.add(shape.path)
        return shape

    def _subexpression(self, _: Node, current: Shape, first: Node, *rest: Node) -> Shape:
        current = self.check(first, current)
        for step in rest:
            current = self._after_dot(step, current)
        return current

    def _after_dot(self, node: Node, current: Shape) -> Shape:
        if node["type"] == "field":
            return self._field(node, current, after_dot=True)
        return self.check(node, current)

    def _pipe(self, _: Node, current: Shape, *steps: Node) -> Shape:
        for step in steps:
            current = self.check(step, current)
        return current

    _index_expression = _pipe

    def _identity(self, _: Node, current: Shape) -> Shape:
        return current

    _current = _identity

    def _literal(self, node: Node, _: Shape) -> Shape:
        return shape_of_value(node["value"])

    def _index(self, _: Node, current: Shape) -> Shape:
        return _item(current)._replace(nullable=True)

    def _slice(self, _: Node, current: Shape, *bounds: int | None) -> Shape:
        if bounds[2] == 0:
            raise Mistake("a slice's step cannot be 0")
        return list_of(_item(current))

    def _flatten(self, node: Node, current: Shape, base: Node) -> Shape:
        item = _item(self.check(base, current))
        node["is_flat"] = item.kind not in ("array", "any")
        return list_of(item.item if item.kind == "array" else item)

    def _projection(
        self, node: Node, current: Shape, base: Node, each: Node, test: Node | None = None
    ) -> Shape:
        item = _item(self.check(base, current))
        node["over_rows"] = item.is_row and not item.nullable
        if test:
            self._condition(test, item)
        return list_of(self._after_dot(each, item)._replace(nullable=False))

    _filter_projection = _projection

    def _value_projection(self, _: Node, current: Shape, base: Node, each: Node) -> Shape:
        shape = self.check(base, current)
        if shape.kind not in ("object", "any"):
            raise Mistake(f".* needs an object, not {WORDS[shape.kind]}; for a list write [*]")
        return list_of(self.check(each, shape.item or ANY))

    def _condition(self, node: Node, current: Shape) -> None:
        has_default = node["type"] == "or_expression" and node["children"][1].get("value") in _FALSE
        if has_default:
            needed = dict(self.facts)
            self._condition(node["children"][0], current)
            self.check(node["children"][1], current)
            self.facts = needed
        elif node["type"] in ("and_expression", "or_expression"):
            for child in node["children"]:
                self._condition(child, current)
        elif self.check(node, current).kind == "number":
            raise Mistake("every number counts as true in JMESPath, even 0; compare it: > `0`")

    def _and_expression(self, _: Node, current: Shape, left: Node, right: Node) -> Shape:
        self._condition(left, current)
        shape = self.check(right, current)
        return shape if shape.kind == "boolean" else ANY

    def _or_expression(self, _: Node, current: Shape, left: Node, right: Node) -> Shape:
        needed = dict(self.facts)
        first = self.check(left, current)
        second = self.check(right, current)
        if right["type"] == "literal":  # The author gave a default, so the fact is optional.
            self.facts = needed
            if right["value"] == [] and first.kind == "array":
                return first._replace(nullable=False)
        alike = (first.kind, first.item, first.fields) == (second.kind, second.item, second.fields)
        return second if alike else ANY

    def _not_expression(self, _: Node, current: Shape, inner: Node) -> Shape:
        self._condition(inner, current)
        if inner.get("drops_null"):
            raise Mistake("!(a < b) is also true where a is null; write the opposite: a >= b")
        return BOOLEAN

    def _comparator(self, node: Node, current: Shape, left: Node, right: Node) -> Shape:
        first = self.check(left, current)
        try:
            shapes = first, self.check(right, current)
        except Mistake as mistake:
            hint = " (text goes in single quotes)" if right["type"] == "field" else ""
            raise Mistake(f"{mistake}{hint}") from None
        ordering = node["value"] not in ("eq", "ne")
        check_comparable(*shapes, ordering)
        _check_choice(first, right)
        if first.path == "rewards.name" and right["type"] == "literal":  # so that a typo is noticed
            self.reads.add(f"rollouts.metrics.{right['value']}")
        node["drops_null"] = ordering and any(shape.nullable for shape in shapes)
        node["is_typed"] = all(shape.kind != "any" for shape in shapes)
        return BOOLEAN

    def _multi_select_list(self, _: Node, current: Shape, *parts: Node) -> Shape:
        shapes = self._side_by_side(parts, current)
        return list_of(shapes[0] if all(each == shapes[0] for each in shapes) else ANY)

    def _multi_select_dict(self, _: Node, current: Shape, *pairs: Node) -> Shape:
        shapes = self._side_by_side([pair["children"][0] for pair in pairs], current)
        return Shape("object", fields={p["value"]: s for p, s in zip(pairs, shapes, strict=True)})

    def _side_by_side(self, parts: Sequence[Node], current: Shape) -> list[Shape]:
        """The copies that parts make add up, where those of steps in a row multiply."""
        before, total, shapes = self.copies, 0, []
        for part in parts:
            self.copies = before
            shapes.append(self.check(part, current))
            total += self.copies
        self.copies = total
        return shapes

    def _expref(self, _: Node, current: Shape, inner: Node) -> Shape:
        return Shape("expref", item=self.check(inner, current))

    def _function_expression(self, node: Node, current: Shape, *arguments: Node) -> Shape:
        name = node["value"]
        if name not in _SIGNATURES:
            raise Mistake(unknown("function", name, _SIGNATURES))
        wanted = _SIGNATURES[name]["signature"]
        if len(arguments) < len(wanted) or (
            len(arguments) > len(wanted) and not wanted[-1].get("variadic")
        ):
            raise Mistake(f"{name}() takes {len(wanted)} argument(s), not {len(arguments)}")
        values = {id(a): self.check(a, current) for a in arguments if a["type"] != "expref"}
        # An &expression runs on each item of the list beside it.
        item = next((shape.item for shape in values.values() if shape.kind == "array"), ANY)
        shapes = [values.get(id(each)) or self.check(each, item) for each in arguments]
        for shape, parameter in zip(shapes, wanted, strict=False):
            _check_argument(name, shape, parameter["types"])
        check_keys(name, shapes)
        if name == "contains" and (shapes[0].path or "").endswith(_MARKER_LISTS):
            _check_marker(arguments[1])
        if name == "matches" and arguments[1]["type"] == "literal":
            compile_regex(str(arguments[1]["value"]))
        kinds = [shapes[0].kind, getattr(shapes[0].item, "kind", ""), shapes[-1].kind]
        node["searches_texts"] = name == "contains" and kinds == ["array", "string", "string"]
        is_search = name in ("matches", "contains") and shapes[0].kind == "string"
        if is_search and shapes[0].path and arguments[1]["type"] in ("literal", "variable"):
            self.searches.append(Search(shapes[0].path, name == "matches", arguments[1]))
        return result_shape(name, shapes)


def _item(shape: Shape) -> Shape:
    if shape.kind not in ("array", "any"):
        raise Mistake(f"[...] needs a list, not {WORDS[shape.kind]}; start from one: rollouts[...]")
    item: Shape = shape.item or ANY
    return item


def _check_choice(shape: Shape, other: Node) -> None:
    if shape.choices and other["type"] == "literal" and other["value"] not in shape.choices:
        raise Mistake(unknown("value", str(other["value"]), filter(None, shape.choices)))


def _check_marker(node: Node) -> None:
    marker = str(node.get("value"))
    if node["type"] == "literal" and marker not in NAMED_MARKERS and not marker.startswith("<"):
        raise Mistake(unknown("marker", marker, [*NAMED_MARKERS, "<tag>"]))


def _check_argument(function: str, shape: Shape, allowed: list[str]) -> None:
    item = shape.item.kind if shape.kind == "array" else None
    if function == "to_string" and shape.kind in ("array", "object", "any"):
        raise Mistake("to_string() takes one number or flag")
    if function == "length" and item == "array":
        raise Mistake("length() would count the inner lists, not their items; flatten them with []")
    if (
        allowed
        and "any" not in (shape.kind, item)
        and not {shape.kind, f"array-{item}"} & {*allowed}
    ):
        found = f"a list of {item}s" if item else WORDS[shape.kind]
        raise Mistake(f"{function}() takes {' or '.join(allowed)}, not {found}")
