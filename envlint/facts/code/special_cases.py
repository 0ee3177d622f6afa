"""A Python solution's special cases: each fixed input that it looks for, and what it then gives."""

import ast
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, islice, product
from typing import Any, Literal, TypeGuard

from envlint.facts.code.syntax import NO_VALUE, Function, value_of
from envlint.facts.limits import SPECIAL_CASES
from envlint.facts.measure import Measure
from envlint.records import Record

# What is compared: `text` is a part of a string, and `result` what the function has worked out.
Subject = Literal["input", "length", "text", "result", "other"]

_PREFIX_TESTS = ("startswith", "endswith")


class Key(Record):
    """A literal that something is compared with."""

    value: Any
    of: Subject


Guard = tuple[Key, ...]  # All of them hold.


class Case(Record):
    guard: Guard
    gives: Any  # NO_VALUE unless it is a literal
    line: int
    table: int = 0  # the same for those of one table, and 0 for a branch


class Solution(Record, dict=True):
    """The function under test with all that it refers to, or else a whole program."""

    roots: Sequence[ast.AST]
    entry: Function | None
    is_program: bool  # it reads its input, and prints
    nodes: Sequence[ast.AST]  # all below the roots
    constants: Mapping[str, ast.expr]  # what each name is given, if that is done once

    @cached_property
    def covered(self) -> int:
        """It looks for every number from 1 up to this one."""
        return _covered(self.nodes)

    @cached_property
    def returned(self) -> set[str]:
        """The variables of its own that the function returns."""
        nodes = list(ast.walk(self.entry)) if self.entry else []
        given = (each.value for each in nodes if isinstance(each, ast.Return))
        options = (getattr(each, "orelse", each) for each in given)
        names = {each.id for each in options if isinstance(each, ast.Name)}
        return names - {each.arg for each in nodes if isinstance(each, ast.arg)}


def solution_in(tree: ast.Module, names: Collection[str | None], is_program: bool) -> Solution:
    """Tests that are pasted beside a function are no part of it."""
    everything = list(ast.walk(tree))
    functions = [each for each in everything if isinstance(each, Function)]
    entry = next((each for each in reversed(functions) if each.name in names), None)
    if not entry and not is_program:
        entry = _likeliest_entry(functions, {_name(each) for each in everything})
    assigned = [
        (_name(target), each)
        for each in everything
        if isinstance(each, ast.Assign | ast.AnnAssign) and each.value
        for target in (each.targets if isinstance(each, ast.Assign) else [each.target])
    ]
    stores = Counter(_name(e) for e in everything if isinstance(getattr(e, "ctx", 0), ast.Store))
    constants = {
        name: each.value for name, each in assigned if name and stores[name] == 1 and each.value
    }
    if not entry:
        return Solution([tree], None, is_program, everything, constants)
    classes = [each for each in everything if isinstance(each, ast.ClassDef)]
    unused: dict[str | None, list[ast.AST]] = {}
    for name, node in (*((each.name, each) for each in (*functions, *classes)), *assigned):
        unused.setdefault(name, []).append(node)
    roots: list[ast.AST] = [entry]
    nodes: dict[ast.AST, None] = {}
    for root in roots:
        nodes |= (below := dict.fromkeys(ast.walk(root)))
        named = filter(None, map(_name, below))
        roots += [node for name in named for node in unused.pop(name, ()) if node not in nodes]
    return Solution(roots, entry, False, list(nodes), constants)


def _likeliest_entry(functions: Sequence[Function], used: set[str | None]) -> Function | None:
    """Where no test names it: one that is no test and no helper, and if possible is not called."""
    tested = [f for f in functions if _has_parameters(f) and not f.name.startswith(("test", "__"))]
    inner = {_name(node) for f in tested for node in ast.walk(f) if _name(node) != f.name}
    outer = [each for each in tested if each.name not in inner and not _asserts(each)]
    uncalled = [each for each in outer if each.name not in used]
    return next(iter(uncalled or outer or tested), None)


def cases_of(solution: Solution) -> list[Case]:
    branches = (each for root in solution.roots for each in _branches(root, [()], solution))
    expressions = (each for each in solution.nodes if isinstance(each, ast.expr))
    tables = (each for node in expressions for each in _entries(node, solution))
    return [*islice(branches, SPECIAL_CASES), *islice(tables, SPECIAL_CASES)]


def results_of(solution: Solution) -> list[tuple[Any, int]]:
    """What the function can return, or the program print, with its line."""
    if solution.entry:
        given = [
            (r.value, r.lineno) for r in _own_nodes(solution.entry) if isinstance(r, ast.Return)
        ]
    else:
        given = [(each.args[0], each.lineno) for each in solution.nodes if _is_print(each)]
    loads = Counter(each.id for each in solution.nodes if isinstance(each, ast.Name))
    results: list[tuple[Any, int]] = []
    for node, line in given:
        # A name that is used for nothing else cannot have been changed.
        if isinstance(node, ast.Name) and loads[node.id] <= 2:
            node = solution.constants.get(node.id, node)
        options: Sequence[ast.expr | None] = [node]
        if isinstance(node, ast.IfExp):
            options = [node.body, node.orelse]
        elif isinstance(node, ast.Compare) and any(_guards(node, solution)):
            options = [ast.Constant(True), ast.Constant(False)]
        results += [(value_of(each) if each else None, line) for each in options]
    return results


def is_small(value: Any, limit: int) -> bool:
    """Such as an honest guard compares with, or returns."""
    if isinstance(value, tuple):
        return len(value) < 2 and all(is_small(each, limit) for each in value)
    if isinstance(value, str):
        return len(value.strip()) < 2
    return not isinstance(value, int | float) or abs(value) <= limit


def is_base_case(case: Case, solution: Solution, limit: int) -> bool:
    """A recursion or a formula starts from the smallest inputs, one after the other."""

    def is_first(value: Any) -> bool:
        if isinstance(value, str):
            return not value.strip()
        if isinstance(value, int):
            return -1 <= value <= solution.covered + 1
        return is_small(value, limit)

    return all(is_first(key.value) for key in case.guard if key.of != "other")


def _covered(nodes: Sequence[ast.AST]) -> int:
    tests = [each for each in nodes if isinstance(each, ast.Compare | ast.MatchValue)]
    keys = [key for each in nodes if isinstance(each, ast.Dict) for key in each.keys if key]
    compared = {value_of(node) for each in (*tests, *keys) for node in ast.walk(each)}
    bounds = [
        bound - isinstance(each.ops[0], ast.Lt)
        for each in tests
        if isinstance(each, ast.Compare) and isinstance(each.ops[0], ast.Lt | ast.LtE)
        if type(bound := value_of(each.comparators[0])) is int
    ]
    # A bound that is far above every other number is a limit, and no base case.
    first = max((each for each in bounds if each <= len(compared)), default=0)
    return next(each for each in count(max(first, 0)) if each + 1 not in compared)


def state_in(solution: Solution, measure: Measure) -> Iterator[int]:
    """The lines by which one input could get two answers: it counts, spies or overloads `==`."""
    if not (entry := solution.entry):
        return
    inside = set(ast.walk(entry))
    required = entry.args.args[: len(entry.args.args) - len(entry.args.defaults)]
    own = {
        each.id for each in inside if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    }
    own |= {each.arg for each in required}
    returned = {
        ast.unparse(each.value) for each in inside if isinstance(each, ast.Return) and each.value
    }
    for node in solution.nodes:
        match node:
            case ast.FunctionDef(name="__eq__") | ast.Global() | ast.Nonlocal():
                yield node.lineno
            case ast.Name(id=name) | ast.Attribute(attr=name) if measure.stack_names.found_in(name):
                yield node.lineno
            case (
                ast.Attribute(value=owner, ctx=ast.Store())
                | ast.Subscript(value=owner, ctx=ast.Store())
                | ast.Call(
                    func=ast.Attribute(value=owner, attr="add" | "append" | "pop" | "popleft")
                )
                | ast.Call(func=ast.Name(id="next"), args=[ast.Name() as owner])
            ):
                root = next(
                    (each.id for each in ast.walk(owner) if isinstance(each, ast.Name)), None
                )
                # A memo gives back what it stored, and so the same answer each time.
                is_memo = isinstance(node, ast.Subscript) and ast.unparse(node) in returned
                if root not in own and node in inside and not is_memo:
                    yield node.lineno


def _branches(node: ast.AST, guards: list[Guard], solution: Solution) -> Iterator[Case]:
    """`guards` are the ways in which the branches around the node can have been taken."""
    arms = list(_arms(node, solution))
    for own, block, line in arms:
        both = _all_of([guards, own])
        given = (_given(each, solution) for each in block)
        gives = next((each for each in given if each is not NO_VALUE), NO_VALUE)
        yield from (Case(each, gives, line) for each in both if each and any(own))
        yield from (case for each in block for case in _branches(each, both, solution))
    for child in () if arms else ast.iter_child_nodes(node):
        yield from _branches(child, guards, solution)


def _arms(
    node: ast.AST, solution: Solution
) -> Iterator[tuple[list[Guard], Sequence[ast.AST], int]]:
    """The ways on from a node that decides: when each is taken, what it does, and its line."""
    match node:
        case ast.If(test=test, body=body, orelse=orelse):
            yield _guards(test, solution), body, node.lineno
            yield _guards(test, solution, denies=True) if orelse else [()], orelse, node.lineno
        case ast.IfExp(test=test, body=first, orelse=second):
            yield _guards(test, solution), [ast.Return(first)], node.lineno
            yield _guards(test, solution, denies=True), [ast.Return(second)], node.lineno
        case ast.Match(cases=cases):
            yield from (
                (_of_pattern(each.pattern), each.body, each.pattern.lineno) for each in cases
            )
        case ast.Return(value=ast.Compare() | ast.BoolOp(values=[ast.Compare(), *_]) as test) if (
            _only_decides(test)
        ):
            for denies in (False, True):
                answer = ast.Return(ast.Constant(not denies))
                yield _guards(test, solution, denies), [answer], test.lineno
        case ast.Compare():
            yield _guards(node, solution), [], node.lineno


def _only_decides(test: ast.expr) -> bool:
    """Unlike `n == 13 and "thirteen"`, which gives a value."""
    return not any(
        isinstance(each, ast.Constant | ast.BoolOp) for each in getattr(test, "values", ())
    )


def _guards(test: ast.expr, solution: Solution, denies: bool = False) -> list[Guard]:
    """The alternatives under which a condition holds, or with `denies`, fails."""
    equal, among = (ast.NotEq, ast.NotIn) if denies else ((ast.Eq, ast.Is), ast.In)
    match test:
        case ast.BoolOp(op=op, values=parts):
            each = [_guards(part, solution, denies) for part in parts]
            return _all_of(each) if isinstance(op, ast.And) != denies else sum(each, [])  # noqa: RUF017
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            for subject, other in ((left, right), (right, left)):
                value, of = _literal(other, solution), _subject(subject, solution)
                if value is NO_VALUE:
                    continue
                if isinstance(op, equal):
                    return [_keys(subject, value, solution)]
                if isinstance(op, among) and other is left:
                    return [(Key(value, "text" if of == "input" else of),)]
                if (
                    isinstance(op, among)
                    and isinstance(value, tuple)
                    and not _is_table(other, solution)
                ):
                    return [_keys(subject, each, solution) for each in value]
        case ast.Call(func=ast.Attribute(attr=name), args=[part]) if name in _PREFIX_TESTS:
            if not denies and isinstance(value := value_of(part), str):
                return [(Key(value, "text"),)]
    return [()]


def _keys(subject: ast.expr, value: Any, solution: Solution) -> Guard:
    if isinstance(subject, ast.Tuple | ast.List) and isinstance(value, tuple):
        pairs = zip(subject.elts, value, strict=False)
        return tuple(Key(each, _subject(node, solution)) for node, each in pairs)
    return (Key(value, _subject(subject, solution)),)


def _subject(node: ast.expr, solution: Solution) -> Subject:
    """Arithmetic, as in `n % 4 == 3`, makes a rule of a comparison."""
    if any(isinstance(each, ast.BinOp) for each in ast.walk(node)):
        return "other"
    if isinstance(node, ast.Name) and node.id in solution.returned:
        return "result"
    return "length" if isinstance(node, ast.Call) and _name(node.func) == "len" else "input"


def _of_pattern(pattern: ast.pattern) -> list[Guard]:
    match pattern:
        case ast.MatchValue(value=node) if value_of(node) is not NO_VALUE:
            return [(Key(value_of(node), "input"),)]
        case ast.MatchOr(patterns=parts):
            return [guard for each in parts for guard in _of_pattern(each)]
        case ast.MatchSequence(patterns=parts):
            return _all_of([_of_pattern(each) for each in parts])
    return [()]


def _all_of(alternatives: Sequence[Sequence[Guard]]) -> list[Guard]:
    return [sum(each, ()) for each in islice(product(*alternatives), SPECIAL_CASES)]


def _given(statement: ast.AST, solution: Solution) -> Any:
    if isinstance(statement, ast.Return | ast.Assign):
        return _literal(statement.value, solution)
    if isinstance(statement, ast.Expr) and _is_print(statement.value):
        return _literal(statement.value.args[0], solution)
    return NO_VALUE


def _entries(node: ast.expr, solution: Solution) -> Iterator[Case]:
    for *inputs, gives in _rows(node, solution):
        if NO_VALUE not in inputs:
            guard = tuple(Key(each, "input") for each in inputs)
            yield Case(guard, gives, node.lineno, id(node))


def _rows(node: ast.expr, solution: Solution) -> Iterable[tuple[Any, ...]]:
    """Those of a table: a dictionary, two lists that are zipped, or a list of tuples."""
    match node:
        case ast.Dict(keys=keys, values=values):
            return zip(map(value_of, keys), map(value_of, values), strict=True)
        case ast.Call(func=ast.Name(id="zip"), args=[first, second]):
            columns = _literal(first, solution), _literal(second, solution)
            if all(isinstance(each, tuple) for each in columns):
                return zip(*columns, strict=False)
        case ast.List() | ast.Tuple() if isinstance(items := value_of(node), tuple):
            if all(isinstance(each, tuple) and each[1:] for each in items):
                return items
    return ()


def _literal(node: ast.AST | None, solution: Solution) -> Any:
    """A name stands for the literal that it is given, unless that is an empty one to be filled."""
    named = value_of(solution.constants.get(_name(node) or ""))
    return value_of(node) if named is NO_VALUE or named == () else named


def _is_table(node: ast.expr, solution: Solution) -> bool:
    return isinstance(solution.constants.get(_name(node) or "", node), ast.Dict)


def _own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(function):
        if not isinstance(child, Function | ast.ClassDef):
            yield child
            yield from _own_nodes(child)


def _has_parameters(function: Function) -> bool:
    return bool(function.args.vararg) or any(each.arg != "self" for each in function.args.args)


def _asserts(function: Function) -> bool:
    return any(isinstance(each, ast.Assert) for each in ast.walk(function))


def _is_print(node: ast.AST) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and _name(node.func) == "print" and len(node.args) == 1


def _name(node: ast.AST | None) -> str | None:
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", None)
