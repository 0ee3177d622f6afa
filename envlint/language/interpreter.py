"""Run a checked JMESPath tree: the library's interpreter, with variables, a budget, and a fast
path that filters rows a whole list at a time, where the library would walk the tree for each row.
"""

import operator
from collections.abc import Callable, Iterable
from itertools import compress, filterfalse
from typing import Any

from jmespath.visitor import Options, TreeInterpreter

from envlint.errors import Mistake
from envlint.language.query_checker import Node
from envlint.language.query_functions import QueryFunctions

_OPTIONS = Options(custom_functions=QueryFunctions())
_COMPARE = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "lte": operator.le,
    "gt": operator.gt,
    "gte": operator.ge,
}


class Interpreter(TreeInterpreter):
    def __init__(self, variable: Callable[[str], Any], budget: int) -> None:
        super().__init__(_OPTIONS)
        self.variable = variable
        self.budget = budget

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        result = super().visit(node, *args)
        self.budget -= 1 + len(result) if type(result) is list else 1
        if self.budget < 0:
            raise Mistake("the query does too much work; avoid a list inside a loop over a list")
        return result

    def visit_variable(self, node: Node, _: Any) -> Any:
        return self.variable(node["value"])

    def visit_flatten(self, node: Any, value: Any) -> Any:
        if node["is_flat"]:
            return self.visit(node["children"][0], value)
        return super().visit_flatten(node, value)

    def visit_projection(self, node: Any, value: Any) -> Any:
        if not node["over_rows"]:
            return super().visit_projection(node, value)
        base, each = node["children"]
        rows = self.visit(base, value)
        return None if rows is None else self._project(each, rows)

    def visit_filter_projection(self, node: Any, value: Any) -> Any:
        if not node["over_rows"]:
            return super().visit_filter_projection(node, value)
        base, each, test = node["children"]
        rows = self.visit(base, value)
        return None if rows is None else self._project(each, self._narrow(test, rows))

    def _project(self, node: Node, rows: list[Any]) -> list[Any]:
        if node["type"] == "identity":
            return rows
        return [value for value in self._column(node, rows) if value is not None]

    def _column(self, node: Node, rows: list[Any]) -> Iterable[Any]:
        """The value of a node for each row."""
        if node["type"] == "field":
            return map(operator.attrgetter(node["value"]), rows)
        if _ignores_the_row(node):
            return [self.visit(node, None)] * len(rows) if rows else []
        if node["type"] == "or_expression" and _ignores_the_row(node["children"][1]):
            values, defaults = (self._column(each, rows) for each in node["children"])
            pairs = zip(values, defaults, strict=True)
            return [default if _is_false(value) else value for value, default in pairs]
        return [self.visit(node, row) for row in rows]

    def _narrow(self, test: Node, rows: list[Any]) -> list[Any]:
        """The checker has refused the tests on which Python and JMESPath disagree."""
        kind, children = test["type"], test["children"]
        if not rows:
            return rows
        if kind == "field":
            return list(filter(operator.attrgetter(test["value"]), rows))
        if _ignores_the_row(test):
            return [] if _is_false(self.visit(test, None)) else rows
        if kind == "and_expression":
            return self._narrow(children[1], self._narrow(children[0], rows))
        if kind == "or_expression":
            first = self._narrow(children[0], rows)
            second = self._narrow(children[1], _without(rows, first))
            return _only(rows, {*first, *second}) if first and second else first or second
        if kind == "not_expression" and children[0]["type"] == "field":
            return list(filterfalse(operator.attrgetter(children[0]["value"]), rows))
        if kind == "not_expression":
            return _without(rows, self._narrow(children[0], rows))
        if kind == "comparator" and test["is_typed"]:
            return self._compare(test, rows)
        if test.get("searches_texts"):
            pairs = zip(*(self._column(each, rows) for each in children), strict=True)
            found = (None not in (texts, text) and text in texts for texts, text in pairs)
            return list(compress(rows, found))
        return [row for row in rows if not _is_false(self.visit(test, row))]

    def _compare(self, test: Node, rows: list[Any]) -> list[Any]:
        left, right = (self._column(each, rows) for each in test["children"])
        compare = _COMPARE[test["value"]]
        if test["value"] in ("eq", "ne"):
            return list(compress(rows, map(compare, left, right)))
        triples = zip(rows, left, right, strict=True)
        return [row for row, a, b in triples if a is not None and b is not None and compare(a, b)]


def _ignores_the_row(node: Node) -> bool:
    """Whether a node has the same value for every row, so that it need run only once."""
    if node["type"] in ("subexpression", "index_expression"):
        return _ignores_the_row(node["children"][0])
    if node["type"] in ("or_expression", "and_expression", "not_expression", "comparator"):
        return all(map(_ignores_the_row, node["children"]))
    return node["type"] in ("literal", "variable")


def _is_false(value: Any) -> bool:
    """As JMESPath has it: 0 is true."""
    return not value and type(value) not in (int, float)


def _without(rows: list[Any], some: list[Any]) -> list[Any]:
    return list(filterfalse(set(some).__contains__, rows)) if some else rows


def _only(rows: list[Any], some: set[Any]) -> list[Any]:
    return list(filter(some.__contains__, rows))
