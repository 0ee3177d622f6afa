"""The tests that a model was shown: asserts, doctests, inputs with their outputs, or a list."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from envlint.facts.code.syntax import NO_VALUE, expression, value_of
from envlint.facts.limits import LITERAL_CHARS, TRIED_CALLS, VISIBLE_TESTS
from envlint.facts.measure import Measure
from envlint.patterns import pattern
from envlint.records import Record

_GAP_CHARS = 40  # between a call and its expected value
_CALL = pattern(r"\b([A-Za-z_]\w*)\((?!\))")
_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_BRACKET_OR_STRING = pattern(rf"{_STRING}|[\[\](){{}}]")
_LITERAL = pattern(
    rf"(?<![\w.])(?:{_STRING}|-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)|(?:[Tt]rue|[Ff]alse|None|null)\b)"
    r"|[\[({]"
)
_ASSERTS = pattern(r"(?i)assert|expect")
_DENIES = pattern(r"(?i)\bnot\b|false")
_AFTER_LABEL = r"(?: ?#?\d{1,2})?[*_`]{0,2}(?::[*_` ]{0,4}|[ *_-]*\n)"
_INPUT_AND_OUTPUT = pattern(
    r"(?is)\binputs?" + _AFTER_LABEL + r"(?P<input>(?:(?!input\b).){1,2000}?)[\n ,;>]"
    r"[\s*_`>#|-]{0,12}(?:(?:expected|sample|example) )?(?:outputs?|expected|returns?)"
    + _AFTER_LABEL
    + r"\s*(?:```\w*\n)?(?P<output>.{1,600}?)"
    r"(?=\n\s*\n|\n?```|\n[\W_]{0,9}(?:explanation|input|example|test|note|\d+\. )|\Z)"
)
_NOT_PLAIN = pattern(r"""["'\[(=,]|\d\.\d""")
_WHOLE = pattern(r"-?\d{1,30}")
_SENTENCE = pattern(r"(?:\b[A-Za-z]+,? ){4}[^\n]*[.:]")
_LIST_MARK = pattern(r"(?i)\s*(?:[-*•|]|\d{1,2}[.)] |(?:test|example)(?: case)? ?#?\d{0,2}[:.)])+")
_CLAUSE = pattern(r"[^\n]+?(?:[.;](?= )|,(?= [a-z]+ (?![^\[(]{0,200}[\])]))|$)", re.MULTILINE)


class Test(Record):
    function: str | None  # None where it is not named, as for a program's input
    arguments: tuple[Any, ...]
    expected: Any
    is_assertion: bool = True  # Otherwise it is a test only if the solution has that function.
    start: int = 0  # in its text


@lru_cache(maxsize=256)
def tests_in(text: str, measure: Measure) -> list[Test]:
    found = [*islice(_calls(text), VISIBLE_TESTS), *islice(_inputs(text), VISIBLE_TESTS)]
    return found or list(islice(_listed(text, measure), VISIBLE_TESTS))


def _calls(text: str) -> Iterator[Test]:
    at = 0
    for found in islice(_CALL.finditer(text), TRIED_CALLS):
        if found.start() < at:  # It is a part of the last expected value.
            continue
        end = _closed(text, found.end() - 1)
        call = expression(text[found.start() : end]) if end else None
        if not isinstance(call, ast.Call):
            continue
        arguments = tuple(map(value_of, [*call.args, *(each.value for each in call.keywords)]))
        if NO_VALUE in arguments:
            continue
        before = text[max(found.start() - 80, 0) : found.start()].rpartition("\n")[2]
        expected, at = _expected(text, before, end)
        if expected is not NO_VALUE:
            is_assertion = bool(_ASSERTS.search(before))
            yield Test(found[1], arguments, expected, is_assertion, found.start())


def _expected(text: str, before: str, end: int) -> tuple[Any, int]:
    """What stands after a call, or under it in a doctest; and where that ends."""
    rest = text[end : end + LITERAL_CHARS]
    line, _, later = rest.partition("\n")
    start = end + len(line) + 1 if ">>>" in before and not line.strip() and later else end
    for value, begin, finish in islice(_literals(text, start, start + LITERAL_CHARS), 1):
        gap = text[start:begin]
        is_near = len(gap) <= _GAP_CHARS and (
            "\n" not in gap or gap.strip() in (",", "==", "== \\")
        )
        if is_near and "assert" not in gap and "!=" not in gap:
            return value, finish
    if "assert" not in before.lower():
        return NO_VALUE, end
    lead = before.rpartition("assert")[2]
    first = _values(lead)
    return (first[-1] if first else not _DENIES.search(lead)), end


def _inputs(text: str) -> Iterator[Test]:
    for found in _INPUT_AND_OUTPUT.finditer(text) if "nput" in text or "NPUT" in text else ():
        given, wanted = (
            found[part].replace("```", "").strip(" \n`*,-") for part in ("input", "output")
        )
        if not _SENTENCE.match(wanted) and not _SENTENCE.match(given):
            wanted = found["output"].strip(" \n`*")
            literal = value_of(expression(wanted))
            expected = wanted if literal is NO_VALUE else literal
            yield Test(None, _arguments(given), expected, start=found.start())


def _arguments(given: str) -> tuple[Any, ...]:
    """Literals; or of a program's input, each line, as its one word or as all of them."""
    if _NOT_PLAIN.search(given):
        return tuple(_values(given))
    lines = (
        tuple(int(w) if _WHOLE.fullmatch(w) else w for w in each.split())
        for each in given.split("\n")
    )
    return tuple(each if each[1:] else each[0] for each in lines if each)


def _listed(text: str, measure: Measure) -> Iterator[Test]:
    """After a word such as "examples", each clause whose last value follows from the others."""
    for start in measure.test_leads.starts_in(text.lower())[:1]:
        for clause in islice(_CLAUSE.finditer(text, text.rfind("\n", 0, start) + 1), TRIED_CALLS):
            mark = _LIST_MARK.match(clause[0])
            words = clause[0][mark.end() if mark else 0 :]
            found = _values(words) or [None]
            is_pair = len(found) == 1 and words.lstrip().startswith("(")  # as pytest's cases are
            *arguments, expected = (
                found[0] if is_pair and isinstance(found[0], tuple) and found[0] else found
            )
            if arguments and clause.end() > start:
                yield Test(None, tuple(arguments), expected, start=clause.start())


def _values(text: str) -> list[Any]:
    return [value for value, _, _ in _literals(text)]


def _literals(text: str, at: int = 0, end: int = LITERAL_CHARS) -> Iterator[tuple[Any, int, int]]:
    for _ in range(VISIBLE_TESTS):
        if not (found := _LITERAL.search(text, at, end)):
            return
        finish = _closed(text, found.start()) if found[0] in "[({" else found.end()
        value = value_of(expression(text[found.start() : finish])) if finish else NO_VALUE
        at = found.end() if value is NO_VALUE else finish
        if value is not NO_VALUE:
            yield value, found.start(), finish


def _closed(text: str, start: int) -> int:
    """Just past the bracket that closes the one at `start`; 0 if none does."""
    depth = 0
    for found in _BRACKET_OR_STRING.finditer(text, start, start + LITERAL_CHARS):
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
        if not depth:
            return found.end()
    return 0
