"""Run a checked JMESPath tree: the library's interpreter, with variables and a budget.

Its fast path filters rows a whole list at a time, where the library walks the tree for each row.
"""

import operator
from collections.abc import Callable, Iterable
from itertools import compress, repeat
from typing import Any

from jmespath.visitor import Options, TreeInterpreter

from envlint.errors import Mistake
from envlint.language.query_checker import Node
from envlint.language.query_functions import QueryFunctions

_OPTIONS = Options(custom_functions=QueryFunctions())
_NUMBERS = (int, float)
_COMPARE = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "lte": operator.le,
    "gt": operator.gt,
    "gte": operator.ge,
}
_IDENTITY = {"eq": operator.is_, "ne": operator.is_not}  # quicker, for null, true and false


class Interpreter(TreeInterpreter):
    def __init__(self, variable: Callable[[str], Any], budget: int) -> None:
        super().__init__(_OPTIONS)
        self.variable = variable
        self.budget = budget

    def visit(self, node: Any, value: Any) -> Any:
        # The library's cache of methods is a cycle, which would keep every query's rows alive.
        result = _VISITS[node["type"]](self, node, value)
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
        return rows and self._project(each, self._narrow(test, rows))

    def _project(self, node: Node, rows: list[Any]) -> list[Any]:
        if node["type"] == "identity":
            return rows
        return [value for value in self._column(node, rows) if value is not None]

    def _column(self, node: Node, rows: list[Any]) -> Iterable[Any]:
        """The value of a node for each row."""
        if not rows:
            return ()
        if _is_constant(node):
            return repeat(self.visit(node, rows[0]), len(rows))
        if node["type"] == "field":
            return map(operator.attrgetter(node["value"]), rows)
        if node["type"] == "or_expression" and _is_constant(node["children"][1]):
            values = self._column(node["children"][0], rows)
            default = self.visit(node["children"][1], rows[0])
            return [value if value or type(value) in _NUMBERS else default for value in values]
        return [self.visit(node, row) for row in rows]

    def _narrow(self, test: Node, rows: list[Any]) -> list[Any]:
        if not rows:
            return rows
        if _is_constant(test):
            return [] if _is_false(self.visit(test, rows[0])) else rows
        if test["type"] == "and_expression":
            first, second = test["children"]
            return self._narrow(second, self._narrow(first, rows))
        return list(compress(rows, self._truths(test, rows)))

    def _truths(self, test: Node, rows: list[Any]) -> Iterable[Any]:
        """Whether a test holds, for each row.

        The checker has refused the tests on which Python and JMESPath disagree.
        """
        kind, children = test["type"], test["children"]
        if not rows:
            return ()
        if _is_constant(test):
            return repeat(not _is_false(self.visit(test, rows[0])), len(rows))
        if kind == "field":
            return self._column(test, rows)
        if kind == "not_expression":
            return map(operator.not_, self._truths(children[0], rows))
        if kind in ("and_expression", "or_expression"):
            return self._in_turn(children, rows, deciding=kind == "or_expression")
        if kind == "comparator" and test["is_typed"]:
            return self._compare(test, rows)
        if test.get("searches_texts"):
            pairs = zip(*(self._column(each, rows) for each in children), strict=True)
            return [texts and text in texts and text is not None for texts, text in pairs]
        return [not _is_false(self.visit(test, row)) for row in rows]

    def _in_turn(self, tests: list[Node], rows: list[Any], deciding: bool) -> Iterable[Any]:
        """The second test is run only on the rows for which the first did not give `deciding`."""
        first = list(map(operator.truth, self._truths(tests[0], rows)))
        if deciding not in first:
            return self._truths(tests[1], rows)
        undecided = list(compress(rows, map(operator.not_, first) if deciding else first))
        second = list(map(operator.truth, self._truths(tests[1], undecided)))
        if deciding not in second:
            return first
        rest = iter(second)
        return [deciding if each is deciding else next(rest) for each in first]

    def _compare(self, test: Node, rows: list[Any]) -> Iterable[bool]:
        left, right = (self._column(each, rows) for each in test["children"])
        compare, other = _COMPARE[test["value"]], test["children"][1]
        if test["value"] not in _IDENTITY:
            pairs = zip(left, right, strict=True)
            return [a is not None and b is not None and compare(a, b) for a, b in pairs]
        is_flag = other["type"] == "literal" and isinstance(other["value"], bool | None)
        return map(_IDENTITY[test["value"]] if is_flag else compare, left, right)


_VISITS = {
    name.removeprefix("visit_"): getattr(Interpreter, name)
    for name in dir(Interpreter)
    if name.startswith("visit_")
}


def _is_constant(node: Node) -> bool:
    """Whether it has the same value for every row, so that it need run only once."""
    if node["type"] in ("subexpression", "index_expression"):
        return _is_constant(node["children"][0])
    if node["type"] in ("or_expression", "and_expression", "not_expression", "comparator"):
        return all(map(_is_constant, node["children"]))
    return node["type"] in ("literal", "variable")


def _is_false(value: Any) -> bool:
    """As JMESPath has it: 0 is true."""
    return not value and type(value) not in _NUMBERS
