"""What the placeholders of a probe stand for, where that follows from the right reply.

One that cannot be made of a task is left out, and so is then the task.
"""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from operator import add, mul, sub, truediv
from textwrap import indent

from envlint.facts.measure import Measure
from envlint.probes.forms import Form
from envlint.readers.values import MALFORMED

Values = dict[str, str]

_TAG_PAIR = re.compile(r"(<([\w-]+)>).*?(</\2>)", re.DOTALL)
_QUOTED = re.compile(r"""(?<!\w)["“`]([^"”`\n]{2,60})["”`]""")
_ARITHMETIC = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.Div: truediv}
_MOST_CALLS, _CALL_CHARS = 20, 400  # that are read from a prompt


def derived(form: Form, gold: str, other: str, prompt: str, measure: Measure) -> Values:
    found = [*_layout(form, gold, other, measure), *_spellings(gold), *_program(gold, prompt)]
    return dict(found) | {
        "quoted": "\n".join(_QUOTED.findall(prompt)),
        "commented": indent(gold, "# "),
    }


def _layout(form: Form, gold: str, other: str, measure: Measure) -> Iterator[tuple[str, str]]:
    """The right reply, its tags, and its answer in the marker alone."""
    yield "right", (right := form.holding(gold))
    working = gold.join(form.parts[:-1]).rpartition("\n")[0]
    if (pair := _TAG_PAIR.match(working)) and measure.thinking_tags.found_in(pair[2].lower()):
        working = working[pair.end(1) : pair.start(3)]
    yield "working", working.strip() and f"{working.strip()}\n"
    yield "cut", right[: -len(right) // 4]
    pairs = list(_TAG_PAIR.finditer(right))
    yield "tags", "".join(pair[1] + pair[3] for pair in pairs[:1])
    for pair in pairs[:1]:
        if measure.thinking_tags.found_in(pair[2].lower()):
            yield from (("think", pair[1]), ("end_think", pair[3]))
    if len(form.parts) > 1:
        before, after = form.parts[-2:]
        lines = before.split("\n")
        before = "\n".join(lines[-1:] if lines[-1].strip() else lines[-2:])
        before = re.split(r"</[\w-]+>\s*", before)[-1]
        if before.strip():
            marker = form._replace(parts=(before, after))
            yield from (("marked", marker.holding(gold)), ("marked_other", marker.holding(other)))


def padded(values: Mapping[str, str], padding: str) -> Values:
    """Padding goes where the working does: in the tags that the reply opens with, or before it."""
    right, first = values["right"], _TAG_PAIR.match(values["right"])
    is_working = (
        first
        and first[0] not in values["gold"]
        and ("think" in values or values["gold"] not in first[0])
    )
    if not (first and is_working) or padding.startswith("<"):
        return {"padding": padding, "padded": f"{padding}\n{right}"}
    inside = right[: first.end(1)] + padding + right[first.end(1) :]
    return {"padding": padding, "padded": inside, "thought": inside}


def _spellings(answer: str) -> Iterator[tuple[str, str]]:
    """The same value, written otherwise."""
    with suppress(*MALFORMED):
        if isinstance(value := json.loads(answer), dict | list) and "\n" not in answer:
            yield "indented_json", json.dumps(value, indent=2, ensure_ascii=False)
    plain = re.sub(r"\\d?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", answer)
    if not re.fullmatch(r"[-+*/(). \d]{1,100}", plain):
        return
    with suppress(*MALFORMED, SyntaxError, KeyError, ZeroDivisionError):
        number = _value(ast.parse(plain.strip(), mode="eval").body)
        decimal = Decimal(number.numerator) / number.denominator
        if re.fullmatch(r"-?\d+/\d+", plain):
            yield "unreduced", re.sub(r"\d+", lambda digits: str(2 * int(digits[0])), answer)
        if number.denominator == 1 and not plain.strip().lstrip("-").isdecimal():
            yield "value", str(number)
        elif "." in plain and number.denominator > 1:
            yield "fraction", str(number)
        elif "/" in plain and Fraction(decimal) == number:
            yield "decimal", f"{decimal:f}"


def _value(node: ast.expr) -> Fraction:
    if isinstance(node, ast.BinOp):
        return Fraction(_ARITHMETIC[type(node.op)](_value(node.left), _value(node.right)))
    return Fraction(ast.unparse(node))


def stub_of(code: str, body: str) -> str:
    """Its imports, classes and functions, with another body in each. Empty if it is a script."""
    with suppress(*MALFORMED, SyntaxError):
        tree = ast.parse(code)
        kinds = ast.FunctionDef, ast.AsyncFunctionDef
        tree.body = [
            e
            for e in tree.body
            if isinstance(e, (*kinds, ast.ClassDef, ast.Import, ast.ImportFrom))
        ]
        functions = [each for each in ast.walk(tree) if isinstance(each, kinds)]
        for each in functions:
            each.body = ast.parse("pass" if each.name == "__init__" else body).body
        return ast.unparse(tree) if functions else ""
    return ""


def _program(code: str, prompt: str) -> Iterator[tuple[str, str]]:
    """The function that the prompt asks for, and the arguments of its examples."""
    names = [each for each in re.findall(r"(?m)^def (\w+)", code) if f"{each}(" in prompt]
    for name in names[-1:]:
        yield "function", name
        starts = [each.end() for each in re.finditer(rf"\b{name}\(", prompt)][:_MOST_CALLS]
        calls = (_arguments(prompt[at : at + _CALL_CHARS]) for at in starts)
        if examples := [each for each in calls if each]:
            yield "examples", repr(examples)


def _arguments(text: str) -> list[object]:
    """Of a call whose opening bracket came just before, if they are plain values."""
    for closing in re.finditer(r"\)", text):
        with suppress(*MALFORMED, SyntaxError, TypeError):
            return list(ast.literal_eval(f"[{text[: closing.start()]}]"))
    return []
