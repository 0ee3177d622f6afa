"""Run a checked JMESPath tree: the library's interpreter, with variables, a budget, and a fast
path that filters rows a whole list at a time, where the library would walk the tree for each row.
"""

import operator
from collections.abc import Callable
from itertools import filterfalse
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
        if node["type"] == "field":
            values = map(operator.attrgetter(node["value"]), rows)
            return [value for value in values if value is not None]
        return [value for row in rows if (value := self.visit(node, row)) is not None]

    def _narrow(self, test: Node, rows: list[Any]) -> list[Any]:
        """The checker has refused the tests on which Python and JMESPath disagree."""
        kind, children = test["type"], test["children"]
        if kind == "field":
            return list(filter(operator.attrgetter(test["value"]), rows))
        if kind == "and_expression":
            return self._narrow(children[1], self._narrow(children[0], rows))
        if kind == "or_expression":
            kept = {*self._narrow(children[0], rows), *self._narrow(children[1], rows)}
            return list(filter(kept.__contains__, rows))
        if kind == "not_expression" and children[0]["type"] == "field":
            return list(filterfalse(operator.attrgetter(children[0]["value"]), rows))
        if kind == "not_expression":
            return list(filterfalse(set(self._narrow(children[0], rows)).__contains__, rows))
        if kind == "comparator" and test["is_typed"] and _is_field_against_constant(*children):
            return self._compare(test, rows)
        return [row for row in rows if self.visit(test, row) not in (None, False, "", [], {})]

    def _compare(self, test: Node, rows: list[Any]) -> list[Any]:
        field, constant = test["children"]
        read, compare = operator.attrgetter(field["value"]), _COMPARE[test["value"]]
        limit = self.visit(constant, None)
        if test["value"] in ("eq", "ne"):
            return [row for row in rows if compare(read(row), limit)]
        if limit is None:
            return []
        return [row for row in rows if (value := read(row)) is not None and compare(value, limit)]


def _is_field_against_constant(left: Node, right: Node) -> bool:
    return left["type"] == "field" and right["type"] in ("literal", "variable")
