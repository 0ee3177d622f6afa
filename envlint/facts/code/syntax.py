"""Parse Python that a model wrote, and read its literals. None of it is ever run."""

import ast
import textwrap
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from envlint.facts.limits import CODE_CHARS, PARSE_ATTEMPTS

Function = ast.FunctionDef | ast.AsyncFunctionDef
NO_VALUE: Any = object()  # None is a value.

_BROKEN = (SyntaxError, ValueError, RecursionError, MemoryError)
_CONSTRUCTORS = (
    "set",
    "frozenset",
    "tuple",
    "list",
    "dict",
    "iter",
    "deque",
    "Counter",
    "str",
    "repr",
)
_OF_JSON = {"true": True, "false": False, "null": None}


@lru_cache(maxsize=64)
def parsed(code: str) -> ast.Module | None:
    """As far as it is Python: a reply may be cut off, or go on in prose."""
    lines = textwrap.dedent(code[:CODE_CHARS]).replace("\r", "").split("\n")
    if lines[0].startswith("elif "):  # An edit may begin anywhere.
        lines[0] = lines[0][2:]
    for _ in range(PARSE_ATTEMPTS):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse("\n".join(lines))
        except SyntaxError as error:
            lines = lines[: min(error.lineno or 0, len(lines)) - 1]
        except _BROKEN:
            return None
        else:
            return tree if tree.body else None
    return None


def expression(text: str) -> ast.expr | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.strip(), mode="eval").body
    except _BROKEN:
        return None


def value_of(node: ast.AST | None) -> Any:
    """A literal, in a form that can be hashed: any sequence, set or dictionary is a tuple."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Name(id=name):
            return _OF_JSON.get(name, NO_VALUE)
        case ast.Call(func=ast.Name(id=name), args=[inner]) if name in _CONSTRUCTORS:
            return value_of(inner) if not isinstance(inner, ast.Constant) else NO_VALUE
        case ast.List(elts=nodes) | ast.Tuple(elts=nodes) | ast.Set(elts=nodes):
            items = tuple(map(value_of, nodes))
            return NO_VALUE if NO_VALUE in items else items
        case ast.Dict(keys=keys, values=values):
            pairs = tuple(zip(map(value_of, keys), map(value_of, values), strict=True))
            return NO_VALUE if any(NO_VALUE in each for each in pairs) else pairs
    return NO_VALUE


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        yield from (leaf for each in value for leaf in leaves(each))
    else:
        yield value


def _is_main_block(node: ast.AST) -> bool:
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
            return True
    return False


def as_imported(code: str) -> str:
    """Whole Python in one spelling, with no comment, docstring or main block. The rest as it is."""
    if not (tree := parsed(code)):
        return code
    try:
        kept = [ast.unparse(each) for each in tree.body if not _is_main_block(each)]
    except _BROKEN:
        return code
    # Once unparsed, only a docstring opens a line with three quotes.
    lines, is_inside = [], False
    for line in "\n".join(kept).split("\n"):
        opens = not is_inside and line.lstrip().startswith('"""')
        if not (opens or is_inside) and line.strip():
            lines.append(line)
        is_inside ^= (opens or is_inside) and line.count('"""') == 1
    unread = code.split("\n")[tree.body[-1].end_lineno or 0 :]
    return "\n".join([*lines, *(each for each in unread if each.strip()[:1] not in "#")])
