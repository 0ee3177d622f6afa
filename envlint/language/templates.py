"""Messages: text with {expression:format} placeholders, and nothing else that is active."""

import re
from collections import UserList
from typing import Any

from envlint.errors import Mistake
from envlint.language.expressions import Expression, compile_expression
from envlint.language.queries import Names
from envlint.patterns import pattern
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import one_line, start_of

_MOST_ITEMS = 5
_LONGEST_VALUE = 300
_LARGEST_EXACT = 2**53  # A float would change the last digits of a larger id.
# The braces of \boxed{42}, and an empty pair, are what the author means to show.
_TOKEN = pattern(r"(\{\{|\}\})|\\[A-Za-z]+\{[^{}]*\}|\{\}|\{([^{}]+)\}|([{}])")
_FORMAT = pattern(r"(.*):(\+?,?(?:(?:\.\d)?[f%g]|d)?)", re.DOTALL)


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
