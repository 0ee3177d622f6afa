"""Evaluate one rule's queries, expressions and messages over one run.

Queries run on the JMESPath library's interpreter, with variables and a budget. A fast path filters
rows a whole list at a time, where the library walks the tree for each row.
"""

import ast
import operator
from collections import UserList
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import compress, repeat
from math import isfinite
from typing import Any

from jmespath.exceptions import JMESPathError
from jmespath.visitor import Options, TreeInterpreter
from simpleeval import InvalidExpression, SimpleEval

from envlint.errors import Mistake
from envlint.facts.document import Document
from envlint.facts.recorded import Coverage, coverage_of, field_behind, in_words, missing_for
from envlint.facts.rows import Rollout
from envlint.language.expressions import FUNCTIONS, Expression, Template, show
from envlint.language.queries import ITEM, Names, Query
from envlint.language.query_checker import Node, Search
from envlint.language.query_functions import QueryFunctions
from envlint.safe_text import start_of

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

# Steps and list items that one query may take: a base, and so many for each rollout.
_BUDGET, _BUDGET_PER_ROLLOUT = 2_000_000, 500
_CRASHES = (JMESPathError, InvalidExpression, TypeError, ValueError, OverflowError, RecursionError)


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


class Unknown(Exception):
    """The run does not hold what it takes to decide. Never the same as false."""

    def __init__(self, reason: str = "", fact: str | None = None) -> None:
        super().__init__(reason)
        self.fact = fact  # that the file would have to record


def _of_values(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        if any(each is None for each in arguments):
            raise Unknown
        return function(*arguments)

    return call


def _of_numbers(function: Callable[..., float]) -> Callable[..., Any]:
    def call(*numbers: Any) -> float:
        if any(isinstance(each, str | UserList | tuple) for each in numbers):
            raise TypeError("arithmetic takes numbers")
        if not isfinite(result := function(*map(float, numbers))):
            raise Unknown
        return result

    return _of_values(call)


_OPERATORS = {
    ast.Add: _of_numbers(operator.add),
    ast.Sub: _of_numbers(operator.sub),
    ast.Mult: _of_numbers(operator.mul),
    ast.Div: _of_numbers(operator.truediv),
    ast.USub: _of_numbers(operator.neg),
    ast.Gt: _of_values(operator.gt),
    ast.GtE: _of_values(operator.ge),
    ast.Lt: _of_values(operator.lt),
    ast.LtE: _of_values(operator.le),
    ast.In: _of_values(lambda part, whole: part in whole),
    ast.NotIn: _of_values(lambda part, whole: part not in whole),
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Not: operator.not_,
}
_FUNCTIONS = {name: _of_values(function.call) for name, function in FUNCTIONS.items()}


class Facts:
    """A run's document, and the evaluator that its rules share. Not for use across threads."""

    def __init__(self, document: Document, environments: Mapping[str, Document] = {}) -> None:
        self.document = document
        # Where a training run mixes several, rules are run on each.
        self.environments = {name: Facts(each) for name, each in environments.items()}
        self.gaps: dict[str, str | None] = {}
        self.coverages: dict[str, Coverage | None] = {}
        self.shared: dict[int, Scope] = {}  # so that a shared query runs once a run
        self.evaluator = SimpleEval(_OPERATORS, dict(_FUNCTIONS), {}, allowed_attrs={})

    @cached_property
    def without_error(self) -> list[Rollout]:
        return [each for each in self.document["rollouts"] if not each.error]

    def missing(self, fact: str) -> str | None:
        if fact not in self.gaps:
            self.gaps[fact] = missing_for(self.document, fact)
        return self.gaps[fact]

    def coverage(self, fact: str) -> Coverage | None:
        """How many rollouts have what a fact is made from, where only some do."""
        if (field := field_behind(fact)) and field not in self.coverages:
            self.coverages[field] = coverage_of(self.without_error, field)
        return self.coverages[field] if field else None

    def without(self, facts: Iterable[str]) -> "Facts":
        """The same run, as if it did not record these."""
        lacking = Facts(self.document)
        lacking.gaps, lacking.shared = self.gaps | {each: each for each in facts}, self.shared
        return lacking


class Scope:
    """A `let` is worked out when it is first needed, so a rule that passes does little."""

    def __init__(
        self, facts: Facts, names: Names, values: Mapping[str, Any], outer: "Scope | None" = None
    ) -> None:
        self.facts = facts
        self.names = names
        self.values = dict(values)
        self.outer = outer
        self.nulls: list[str] = []
        self.budget = _BUDGET + _BUDGET_PER_ROLLOUT * len(facts.document["rollouts"])

    def for_item(self, item: Any) -> "Scope":
        return Scope(self.facts, self.names, {ITEM: item}, outer=self)

    def with_params(self, params: Mapping[str, Any]) -> "Scope":
        """What is already worked out is kept, unless a query reads a param that changes."""
        changed = {name for name in params if params[name] != self.value_of(name)}
        is_read = any(changed & each.variables for each in self.names.queries.values() if each)
        known = {} if is_read else (self.outer or self).values
        scope = Scope(self.facts, self.names, {**known, **params})
        return scope.for_item(self.values[ITEM]) if self.outer else scope

    def select(self, query: Query) -> Any:
        interpreter = Interpreter(self.value_of, (self.outer or self).budget)
        try:
            selected = interpreter.visit(query.tree, self.facts.document)
        except _CRASHES as error:
            raise Mistake(f"`{query.source}` failed: {start_of(str(error), 200)}") from None
        if self.outer:  # The items of a `for_each` share one budget.
            self.outer.budget = interpreter.budget
        return selected

    def require(self, query: Query) -> None:
        """Raises Unknown if the query reads something that the file does not record."""
        for fact in query.facts:
            if gap := self.facts.missing(fact):
                raise Unknown(f"the file does not record {in_words(gap)}", gap)

    def searched_for(self, search: Search) -> Any:
        return Interpreter(self.value_of, self.budget).visit(search.wanted, None)

    def holds(self, condition: Expression) -> bool:
        """Raises Unknown, with the reason, where the run cannot tell."""
        return bool(self._evaluate(condition))

    def surely_holds(self, condition: Expression | None) -> bool:
        """For optional wording: no condition holds, and an unknown one does not."""
        try:
            return condition is None or self.holds(condition)
        except Unknown:
            return False

    def render(self, template: Template) -> str:
        parts = [
            part if isinstance(part, str) else show(self._or_null(part.expression), part.format)
            for part in template
        ]
        return " ".join("".join(parts).split())

    def _or_null(self, expression: Expression) -> Any:
        try:
            return self._evaluate(expression, strict=False)
        except Unknown:
            return None

    def _evaluate(self, expression: Expression, strict: bool = True) -> Any:
        evaluator = self.facts.evaluator
        evaluator.names = lambda node: self._argument(node.id, strict)
        evaluator.functions["recorded"] = lambda fact: self.facts.missing(fact) is None
        evaluator.functions["optional"] = lambda name: self._argument(name, strict=False)
        self.nulls.clear()
        try:
            return evaluator.eval(expression.source, expression.tree)
        except (Unknown, ZeroDivisionError) as error:
            if isinstance(error, Unknown) and str(error):
                raise
            what = f"'{self.nulls[-1]}'" if self.nulls else "a ratio that it needs"
            raise Unknown(f"the run has too little to work out {what}") from None
        except _CRASHES as error:
            raise Mistake(f"`{expression.source}` failed: {start_of(str(error), 200)}") from None

    def _argument(self, name: str, strict: bool) -> Any:
        if strict and self.names.owner(name) is not None:
            self.require(self.names.query(name))
        value = self.value_of(name)
        if value is None:
            self.nulls.append(name)
        if isinstance(value, list):
            items: UserList[Any] = UserList()
            items.data = value  # not a copy
            return items
        return value

    def value_of(self, name: str) -> Any:
        if name in self.values:
            return self.values[name]
        owner = self.names.owner(name)
        if owner is None:
            return self.outer.value_of(name) if self.outer else self.facts.document.get(name)
        if owner is not self.names:
            if id(owner) not in self.facts.shared:
                self.facts.shared[id(owner)] = Scope(self.facts, owner, {})
            return self.facts.shared[id(owner)].value_of(name)
        query = owner.query(name)
        if self.outer and ITEM not in query.variables:
            return self.outer.value_of(name)
        self.values[name] = self.select(query)
        return self.values[name]
