"""Compile a JMESPath query once, checked against the facts and the names around it."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

from jmespath.exceptions import JMESPathError, ParseError
from jmespath.parser import Parser

from envlint.errors import Location, Mistake, mistakes_at
from envlint.language.query_checker import CONSTANTS, Checker, Node, Search
from envlint.language.types import Shape, document_shape
from envlint.language.yaml_files import Map
from envlint.patterns import pattern
from envlint.records import Record

T = TypeVar("T")

MAX_LENGTH = 2000
MAX_COPIES = 1000
ITEM = "item"  # the name of each item of a `for_each`

_SPELLING = pattern(
    r"""(?P<quoted>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|`(?P<literal>(?:\\.|[^`\\])*)`"""
    r"|(?P<before>[=<>,]\s*)(?P<number>-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)(?![\w.])"
)
_HINTS = {
    r"\b(?:and|or|not)\b": "write &&, || and ! in a query",
    r"(?<![=!<>])=(?!=)": "compare with ==",
    r"[+/%]|\s[-*]\s": "a query has no arithmetic; do that in `if` or in a message",
}


class Query(Record):
    source: str
    tree: Node
    shape: Shape
    facts: tuple[str, ...]  # the fields that it reads, also through other queries
    reads: frozenset[str]  # the same, with those that it can do without
    copies: int
    searches: tuple[Search, ...]
    variables: frozenset[str]  # the params and other names that it reads, also through others


class Names(Mapping[str, Shape]):
    """A rule's params, its `let` names and the shared ones that it can see, with their shapes.

    A `let` is compiled when it is first needed: most serve only the wording of a finding, and
    compiling all the built-in ones would be a tenth of a whole run.
    """

    def __init__(
        self,
        params: Mapping[str, Shape] | None = None,
        lets: Map | None = None,
        shared: "Names | None" = None,
    ) -> None:
        self.params = dict(params or {})
        self.lets = lets or Map(Location(""))
        self.shared = shared
        self.conditions: dict[str, str] = {}  # named expressions, each written out in full
        self.item: Shape | None = None  # in a rule with `for_each`
        self.queries: dict[str, Query | None] = {}  # None while it is being compiled

    def owner(self, name: str) -> "Names | None":
        """Where a name's query is defined. None for a param, and for a name that is unknown."""
        if name in self.lets or name in self.queries:
            return self
        if self._is_given(name) or self.shared is None:
            return None
        return self.shared.owner(name)

    def query(self, name: str) -> Query:
        if (owner := self.owner(name)) is not None and owner is not self:
            return owner.query(name)
        if name not in self.queries:
            self.queries[name] = None
            self.queries[name] = compiled(self.lets, name, partial(compile_query, own=name), self)
        if (query := self.queries[name]) is None:
            raise Mistake(f"'{name}' is defined in terms of itself")
        return query

    def add_path(self, path: str) -> Shape:
        """Let a path such as stats.timing.mean_s serve as the name of its own query."""
        if path not in self.queries:
            self.queries[path] = compile_query(path, self)
        return self.query(path).shape

    def compile_all(self) -> None:
        for name in self.lets:
            self.query(name)

    def shared_sources(self) -> dict[str, str]:
        """The text of each shared query that is in sight."""
        return {} if self.shared is None else self.shared.shared_sources() | self.shared.lets

    def _is_given(self, name: object) -> bool:
        return name in self.params or (name == ITEM and self.item is not None)

    def __getitem__(self, name: str) -> Shape:
        if self.owner(name) is not None:
            return self.query(name).shape
        return self.item if name == ITEM and self.item else self.params[name]

    def __contains__(self, name: object) -> bool:
        return self._is_given(name) or self.owner(str(name)) is not None

    def __iter__(self) -> Iterator[str]:
        item = [ITEM] if self.item else []
        return iter(dict.fromkeys([*self.params, *item, *self.lets, *self.shared_sources()]))

    def __len__(self) -> int:
        return len(list(iter(self)))


def compiled(source: Map, key: str, compile_: Callable[[str, Names], T], names: Names) -> T:
    """Compile one value of a YAML mapping, and tie any mistake to its line."""
    with mistakes_at(source.at(key)):
        return compile_(source[key], names)


def compile_query(source: str, names: Names, own: str = "") -> Query:
    if len(source) > MAX_LENGTH:
        raise Mistake(f"the query is longer than the limit of {MAX_LENGTH:,} characters")
    checker = Checker(names, frozenset(names.params), own)
    try:
        tree = _parse(_SPELLING.sub(_respell, source))
        shape = checker.check(tree, document_shape())
    except RecursionError:
        raise Mistake("the query is nested too deeply") from None
    used = [names.query(name) for name in sorted(checker.names) if names.owner(name) is not None]
    copies = checker.copies * max((query.copies for query in used), default=1)
    if copies > MAX_COPIES:
        raise Mistake(f"the query copies its input more than the limit of {MAX_COPIES:,} times")
    facts = dict.fromkeys(fact for query in used for fact in query.facts) | checker.facts
    reads = frozenset(checker.reads).union(*(query.reads for query in used))
    searches = (*checker.searches, *(each for query in used for each in query.searches))
    variables = frozenset(checker.names).union(*(query.variables for query in used))
    return Query(source, tree, shape, tuple(facts), reads, copies, searches[:MAX_COPIES], variables)


def _parse(source: str) -> Node:
    parser: Any = Parser()
    # The checker rewrites the tree, so it must not come from the cache that parsers share.
    parser._CACHE = {}  # noqa: SLF001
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
