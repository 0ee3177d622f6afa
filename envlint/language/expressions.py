"""Expressions, a small and checked part of Python, and the messages that hold them.

A message is text with {expression:format} placeholders, and nothing else that is active.
"""

import ast
import json
import re
import warnings
from collections import Counter, UserList
from collections.abc import Callable, Sized
from typing import Any

from envlint.errors import Mistake, unknown
from envlint.facts.recorded import fact_names, full_name
from envlint.facts.statistics import share_lower_bound
from envlint.language.queries import MAX_LENGTH, Names
from envlint.language.query_checker import CONSTANTS
from envlint.language.types import (
    ANY,
    BOOLEAN,
    NUMBER,
    WORDS,
    Shape,
    check_comparable,
    document_shape,
    shape_of_value,
)
from envlint.patterns import pattern
from envlint.records import Record
from envlint.redaction import redact
from envlint.regex import compile_regex, matches
from envlint.safe_text import one_line, plural, seconds, start_of

# simpleeval inspects every item of a real list each time one passes through it.
Items = UserList[Any]
# Their second argument, the whole, is all rollouts (or all samples) if it is left out.
SHARES = ("share", "share_at_least")

MAX_DEPTH = 50

_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_HINTS = {
    r"&&|\|\||!(?!=)": "write and, or and not in an expression",
    r"(?<![=!<>])=(?!=)": "compare with ==",
    r";": "join conditions with `and`",
    r"\[\?|\[\*?\]|`": "JMESPath belongs in `let`; name the query there and use the name here",
    r"\d%": "write a share as a fraction, such as 0.1",
}

_MOST_ITEMS = 5
_LONGEST_VALUE = 300
_LARGEST_EXACT = 2**53  # A float would change the last digits of a larger id.
# The braces of \boxed{42}, and an empty pair, are what the author means to show.
_TOKEN = pattern(r"(\{\{|\}\})|\\[A-Za-z]+\{[^{}]*\}|\{\}|\{([^{}]+)\}|([{}])")
_FORMAT = pattern(r"(.*):(\+?,?(?:(?:\.\d)?[f%g]|d)?)", re.DOTALL)


class Function(Record):
    call: Callable[..., Any]
    takes: tuple[str, ...]  # kinds; `rows` is a list of rollouts or of samples
    gives: str
    optional: int = 0


def _share(part: Items, whole: Items) -> float:
    return len(part) / len(whole)


def _share_at_least(part: Items, whole: Items, confidence: float = 0.95) -> float:
    if not 0 <= confidence < 1:
        raise ValueError(f"a confidence must be at least 0 and below 1, not {confidence}")
    hits = Counter([row.sample for row in part.data])
    sizes = Counter([row.sample for row in whole.data])
    tasks = [(min(hits[task], size), size) for task, size in sizes.items()]
    return share_lower_bound(tasks, confidence)


def _tasks(rows: Items) -> int:
    return len({row.sample for row in rows.data})


def _count(value: float | Sized, noun: str, nouns: str = "") -> str:
    return plural(len(value) if isinstance(value, Sized) else value, noun, nouns)


FUNCTIONS = {
    "len": Function(len, ("array|string",), "number"),
    "abs": Function(abs, ("number",), "number"),
    "min": Function(min, ("number", "number"), "number"),
    "max": Function(max, ("number", "number"), "number"),
    "share": Function(_share, ("array", "array"), "number", optional=1),
    "share_at_least": Function(_share_at_least, ("rows", "rows", "number"), "number", optional=2),
    "tasks": Function(_tasks, ("rows",), "number"),
    "contains": Function(lambda whole, part: part in whole, ("array|string", "any"), "boolean"),
    "matches": Function(matches, ("string", "string"), "boolean"),
    "count": Function(_count, ("array|number", "string", "string"), "string", optional=1),
    "seconds": Function(seconds, ("number",), "string"),
    "clip": Function(lambda text, size: start_of(text, int(size)), ("string", "number"), "string"),
}


class Expression(Record):
    source: str
    tree: ast.expr
    shape: Shape


def compile_expression(source: str, names: Names) -> Expression:
    try:
        if names.conditions.keys() & re.findall(r"\w+", source):
            source = ast.unparse(_Inliner(names).visit(_parse(source)))
        tree, shape = _Checker(names).check(_parse(source))
    except RecursionError:
        raise Mistake("the expression is nested too deeply") from None
    return Expression(source, tree, shape)


class _Inliner(ast.NodeTransformer):
    """Writes out each named condition, so that it is checked and shown as if it stood there."""

    def __init__(self, names: Names) -> None:
        self.trees = {name: _parse(source) for name, source in names.conditions.items()}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.trees.get(node.id, node)


def _parse(source: str) -> ast.expr:
    if len(source) > MAX_LENGTH:
        raise Mistake(f"the expression is longer than the limit of {MAX_LENGTH:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):  # of backslashes in a regular expression
            return ast.parse(f"({source}\n)", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        hint = next((f"; {h}" for pattern, h in _HINTS.items() if re.search(pattern, source)), "")
        raise Mistake(f"not a valid expression{hint}") from None


Checked = tuple[ast.expr, Shape]


class _Checker:
    """Allows a short list of nodes, and gives back each with its shape."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.depth = 0

    def check(self, node: ast.expr) -> Checked:
        method = getattr(self, f"_{type(node).__name__.lower()}", None)
        if method is None:
            raise Mistake(f"{type(node).__name__} is not allowed in an expression")
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Mistake(f"the expression is nested deeper than the limit of {MAX_DEPTH} levels")
        checked: Checked = method(node)
        self.depth -= 1
        return checked

    def _constant(self, node: ast.Constant) -> Checked:
        shape = shape_of_value(node.value)
        if shape is ANY or (isinstance(node.value, int | float) and abs(node.value) > 1e100):
            raise Mistake("only ordinary numbers, text, true, false and null can be written out")
        if isinstance(node.value, str) and re.search(r"[\a\b\f\v]", node.value):
            raise Mistake(r"a backslash starts an escape here; write r'\b...' or double it")
        return node, shape

    def _list(self, node: ast.List | ast.Tuple) -> Checked:
        items = [self.check(each)[0] for each in node.elts]
        values = tuple(each.value for each in items if isinstance(each, ast.Constant))
        if len(values) < len(items):
            raise Mistake("a list can only hold numbers and text that are written out")
        return ast.Constant(values), shape_of_value(values)  # type: ignore[arg-type]

    _tuple = _list

    def _name(self, node: ast.Name) -> Checked:
        sections = document_shape().fields or {}
        if node.id in self.names:
            return node, self.names[node.id]
        if node.id in sections:
            return node, sections[node.id]
        if node.id.lower() in CONSTANTS:
            return self._constant(ast.Constant(CONSTANTS[node.id.lower()]))
        if fact := full_name(node.id):
            query = re.sub(r"^(rollouts|samples)\.", r"\1[].", fact)
            advice = f"select it in `let` first, from {query}" if "[" in query else f"write {query}"
            raise Mistake(f"unknown name '{node.id}'; {advice}")
        raise Mistake(unknown("name", node.id, [*sections, *self.names]))

    def _attribute(self, node: ast.Attribute | ast.Subscript) -> Checked:
        """A path is a query, so it can reach only facts, and never a Python attribute."""
        path = self._path(node)
        return ast.Name(path), self.names.add_path(path)

    _subscript = _attribute

    def _path(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                self._name(node)
                return name
            case ast.Attribute(value, key) | ast.Subscript(value, ast.Constant(str(key))):
                is_plain = key.isascii() and key.isidentifier()
                return f"{self._path(value)}.{key if is_plain else json.dumps(key)}"
            case ast.Subscript(value, index) if re.fullmatch(r"-?\d{1,9}", ast.unparse(index)):
                return f"{self._path(value)}[{ast.unparse(index)}]"
        raise Mistake("a path is a name, then .field, ['field'] or [0]; select the rest in `let`")

    def _boolop(self, node: ast.BoolOp) -> Checked:
        values, shapes = zip(*map(self.check, node.values), strict=True)
        alike = len({shape.kind for shape in shapes}) == 1
        return ast.BoolOp(node.op, list(values)), shapes[0] if alike else ANY

    def _ifexp(self, node: ast.IfExp) -> Checked:
        (test, _), (yes, shape), (no, other) = map(self.check, (node.test, node.body, node.orelse))
        return ast.IfExp(test, yes, no), shape if shape.kind == other.kind else ANY

    def _unaryop(self, node: ast.UnaryOp) -> Checked:
        if isinstance(node.op, ast.Not):
            return ast.UnaryOp(node.op, self.check(node.operand)[0]), BOOLEAN
        if not isinstance(node.op, ast.USub):
            raise Mistake("the only operators before a value are - and not")
        return ast.UnaryOp(node.op, self._argument("-", node.operand, "number")[0]), NUMBER

    def _binop(self, node: ast.BinOp) -> Checked:
        if not isinstance(node.op, _ARITHMETIC):
            raise Mistake("the arithmetic operators are + - * and /; for logic write and, or")
        left, right = (self._argument("arithmetic", n, "number") for n in (node.left, node.right))
        return ast.BinOp(left[0], node.op, right[0]), NUMBER

    def _compare(self, node: ast.Compare) -> Checked:
        values, shapes = zip(*map(self.check, (node.left, *node.comparators)), strict=True)
        ops = [{ast.Is: ast.Eq(), ast.IsNot: ast.NotEq()}.get(type(op), op) for op in node.ops]
        for op, left, right in zip(ops, shapes, shapes[1:], strict=False):
            if not isinstance(op, ast.In | ast.NotIn):
                check_comparable(left, right, ordering=not isinstance(op, ast.Eq | ast.NotEq))
            elif right.kind not in ("array", "string", "any"):
                raise Mistake(f"`in` needs a list or text, not {WORDS[right.kind]}")
        first = values[0]
        if isinstance(first, ast.Name) and shapes[1].kind == "null":
            # Asking whether a value is null is the one thing that a missing fact can answer.
            first = ast.Call(ast.Name("optional"), [ast.Constant(first.id)], [])
        return ast.Compare(first, ops, list(values[1:])), BOOLEAN

    def _call(self, node: ast.Call) -> Checked:
        if not isinstance(node.func, ast.Name) or node.keywords:
            raise Mistake("call a function by its name, with its arguments in order")
        name = node.func.id
        if name == "recorded":
            return _recorded(node), BOOLEAN
        if name not in FUNCTIONS:
            raise Mistake(unknown("function", name, [*FUNCTIONS, "recorded"]))
        function = FUNCTIONS[name]
        takes = function.takes
        if not len(takes) - function.optional <= len(node.args) <= len(takes):
            raise Mistake(f"{name}() takes ({', '.join(takes)}), not {len(node.args)} argument(s)")
        checked = [
            self._argument(f"{name}()", *pair) for pair in zip(node.args, takes, strict=False)
        ]
        arguments = [argument for argument, _ in checked]
        if name in SHARES and len(arguments) == 1:
            item = checked[0][1].item or ANY
            arguments.append(ast.Name("samples" if item.path == "samples" else "rollouts"))
        elif name in SHARES and len({s.item.path for _, s in checked[:2] if s.holds_rows}) > 1:
            raise Mistake(f"{name}() cannot mix rollouts and samples; tasks() counts their tasks")
        if name == "matches" and isinstance(arguments[1], ast.Constant):
            compile_regex(str(arguments[1].value))
        return ast.Call(node.func, arguments, []), Shape(function.gives)

    def _argument(self, user: str, node: ast.expr, kinds: str) -> Checked:
        node, shape = self.check(node)
        if kinds == "rows" and not shape.holds_rows:
            raise Mistake(f"{user} takes a list of rollouts or samples, such as rollouts[?error]")
        if kinds not in ("rows", "any") and shape.kind not in ("any", *kinds.split("|")):
            wanted = " or ".join(WORDS[kind] for kind in kinds.split("|"))
            raise Mistake(f"{user} takes {wanted}, not {WORDS[shape.kind]}")
        return node, shape


def _recorded(call: ast.Call) -> ast.Call:
    match call.args:
        case [ast.Constant(str(field))]:
            if not field or not (fact := full_name(field)):
                raise Mistake(unknown("field", field, fact_names()))
            return ast.Call(call.func, [ast.Constant(fact)], [])
    raise Mistake("recorded() takes one field name in quotes, as in recorded('truncated')")


class Placeholder(Record):
    expression: Expression
    format: str


Template = tuple[str | Placeholder, ...]


def compile_template(source: str, names: Names) -> Template:
    parts: list[str | Placeholder] = []
    done = 0
    for token in _TOKEN.finditer(source):
        doubled, placeholder, stray = token.groups()
        if stray:
            raise Mistake(f"unmatched {stray}; write {stray * 2} to show a brace")
        parts.append(source[done : token.start()])
        if placeholder:
            parts.append(_placeholder(placeholder, names))
        else:
            parts.append(doubled[0] if doubled else token[0])
        done = token.end()
    return (*parts, source[done:])


def show(value: Any, format_: str) -> str:
    if value is None:
        return "unknown"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _show_number(value, format_)
    if isinstance(value, list | tuple | UserList):
        shown = ", ".join(show(each, format_) for each in value[:_MOST_ITEMS])
        return shown + (f" and {len(value) - _MOST_ITEMS:,} more" if value[_MOST_ITEMS:] else "")
    return (
        start_of(one_line(redact(value, 0, 2 * _LONGEST_VALUE)), _LONGEST_VALUE)
        if isinstance(value, str)
        else "…"
    )


def _show_number(value: float, format_: str) -> str:
    default = ",.0f" if abs(value) >= 1000 or value % 1 == 0 else ".3g"
    is_plain = not format_.strip("+,")  # A sign or a separator alone keeps the default digits.
    digits = format_.strip(",") + default if is_plain else format_.replace("d", ".0f")
    if isinstance(value, int) and abs(value) > _LARGEST_EXACT:
        from decimal import Decimal

        return format(Decimal(value), digits)
    return format(value + 0.0, digits)  # The sum turns -0.0 into 0.0.


def _placeholder(source: str, names: Names) -> Placeholder:
    formatted = _FORMAT.fullmatch(source)
    code, format_ = formatted.groups() if formatted else (source, "")
    try:
        expression = compile_expression(code, names)
    except Mistake as mistake:
        hint = "; formats look like :.2f, :.0% or :," if ":" in code else ""
        raise Mistake(f"in the placeholder {{{source}}}: {mistake}{hint}") from None
    shape = expression.shape
    kind = shape.item.kind if shape.kind == "array" else shape.kind
    if kind == "object":
        raise Mistake(f"{{{source}}} is not a number or text; show {{len(...)}} or one field")
    if format_ and kind not in ("number", "any"):
        raise Mistake(f"{{{source}}} is not a number, so it takes no format")
    return Placeholder(expression, format_)
