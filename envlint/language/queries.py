"""Compile a JMESPath query once, checked against the facts and the names around it."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from jmespath.exceptions import JMESPathError, ParseError
from jmespath.parser import Parser

from envlint.errors import EnvlintError, Location
from envlint.language.query_checker import CONSTANTS, Checker, Node
from envlint.language.strict_yaml import Map
from envlint.language.types import Mistake, Shape, document_shape

T = TypeVar("T")

MAX_LENGTH = 2000
MAX_COPIES = 1000

_SPELLING = re.compile(
    r"""(?P<quoted>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|`(?P<literal>(?:\\.|[^`\\])*)`"""
    r"|(?P<before>[=<>,]\s*)(?P<number>-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)(?![\w.])"
)
_HINTS = {
    r"\b(?:and|or|not)\b": "write &&, || and ! in a query",
    r"(?<![=!<>])=(?!=)": "compare with ==",
    r"[+/%]|\s[-*]\s": "a query has no arithmetic; do that in `if` or in a message",
}


class Query(NamedTuple):
    source: str
    tree: Node
    shape: Shape
    facts: tuple[str, ...]  # the fields that it reads, also through other queries
    copies: int


class Names(Mapping[str, Shape]):
    """A rule's params and `let` names, with their shapes.

    A `let` is compiled when it is first needed: most serve only the wording of a finding, and
    compiling all the built-in ones would be a tenth of a whole run.
    """

    def __init__(self, params: Mapping[str, Shape] | None = None, lets: Map | None = None) -> None:
        self.params = params or {}
        self.lets = lets or Map(Location(""))
        self.queries: dict[str, Query | None] = {}  # None while it is being compiled

    def query(self, name: str) -> Query:
        if name not in self.queries:
            self.queries[name] = None
            self.queries[name] = compiled(self.lets, name, compile_query, self)
        if (query := self.queries[name]) is None:
            raise Mistake(f"'{name}' is defined in terms of itself")
        return query

    def compile_all(self) -> None:
        for name in self.lets:
            self.query(name)

    def __getitem__(self, name: str) -> Shape:
        return self.query(name).shape if name in self.lets else self.params[name]

    def __contains__(self, name: object) -> bool:
        return name in self.lets or name in self.params

    def __iter__(self) -> Iterator[str]:
        return iter([*self.params, *self.lets])

    def __len__(self) -> int:
        return len(self.params) + len(self.lets)


def compiled(source: Map, key: str, compile_: Callable[[str, Names], T], names: Names) -> T:
    """Compile one value of a YAML mapping, and tie any mistake to its line."""
    try:
        return compile_(source[key], names)
    except Mistake as mistake:
        raise EnvlintError(str(mistake), source.at(key)) from None


def compile_query(source: str, names: Names) -> Query:
    if len(source) > MAX_LENGTH:
        raise Mistake(f"the query is longer than the limit of {MAX_LENGTH:,} characters")
    checker = Checker(names, frozenset(names.params))
    try:
        tree = _parse(_SPELLING.sub(_respell, source))
        shape = checker.check(tree, document_shape())
    except RecursionError:
        raise Mistake("the query is nested too deeply") from None
    used = [names.query(name) for name in names.lets if name in checker.names]
    copies = checker.copies * max((query.copies for query in used), default=1)
    if copies > MAX_COPIES:
        raise Mistake(f"the query copies its input more than the limit of {MAX_COPIES:,} times")
    facts = dict.fromkeys(fact for query in used for fact in query.facts) | checker.facts
    return Query(source, tree, shape, tuple(facts), copies)


def _parse(source: str) -> Node:
    parser: Any = Parser()
    # The checker rewrites the tree, so it must not come from the cache that parsers share.
    parser._CACHE = {}
    try:
        tree: Node = parser.parse(source).parsed
    except JMESPathError as error:
        bare = _SPELLING.sub("", source)
        hint = next((f"; {h}" for pattern, h in _HINTS.items() if re.search(pattern, bare)), "")
        rest = source[error.lex_position :] if isinstance(error, ParseError) else ""
        place = f"at '{rest[:20]}'" if rest else "at its end"
        raise Mistake(f"not a valid JMESPath query {place}{hint}") from None
    return tree


def _respell(found: re.Match[str]) -> str:
    """Read a bare number or `True` as meant. JMESPath would refuse one and misread the other."""
    if number := found["number"]:
        value = int(number) if number.lstrip("-").isdigit() else float(number)
        return f"{found['before']}`{value}`"
    literal = found["literal"]
    if literal is None:
        return found[0]
    if literal.strip().lower() in CONSTANTS:
        return f"`{json.dumps(CONSTANTS[literal.strip().lower()])}`"
    try:
        json.dumps(json.loads(literal.replace("\\`", "`")), allow_nan=False)
    except ValueError:
        raise Mistake(f"{found[0]} is not JSON; text goes in single quotes") from None
    return found[0]
