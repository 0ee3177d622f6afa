"""Compile a rule's YAML into frozen records."""

import keyword
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from envlint.errors import EnvlintError, Location, unknown
from envlint.language.expressions import (
    FUNCTIONS,
    Expression,
    Template,
    compile_expression,
    compile_template,
)
from envlint.language.queries import ITEM, Names, Query, compile_query, compiled
from envlint.language.query_checker import CONSTANTS, fact_comes_first
from envlint.language.types import ANY, STRING, WORDS, Shape, document_shape, shape_of_value
from envlint.language.yaml_files import Map, parse_scalar
from envlint.patterns import pattern
from envlint.records import Record, plain

Severity = Literal["error", "warning", "note"]
RANK = {"ignore": 0, "note": 1, "warning": 2, "error": 3}
SAMPLE_SIZE = "sample_size"  # the param that says how many rollouts `ask_each` asks about

_ID = pattern(r"[a-z0-9][a-z0-9_-]*/[a-z0-9][a-z0-9_-]*")


class Value(Record):
    """A setting, and the line that made it."""

    value: Any
    where: Location


class Param(Record):
    default: Value
    stricter: str | None
    description: str
    plot: str | None  # the plot of the HTML report that shows it as a band
    for_agents: Value | None  # its default in a run of long episodes


class Case(Record):
    condition: Expression
    severity: Severity
    source: Map


class Rule(Record):
    id: str
    summary: str
    params: Mapping[str, Param]
    names: Names
    for_each: Query | None
    when: Expression | None
    cases: tuple[Case, ...]
    ask: Template | None  # the question of `ask` or of `ask_each`
    among: Query | None  # with `ask_each`, the rollouts that the sample is drawn from
    source: Map
    where: Location

    @property
    def check(self) -> str:
        return self.id.partition("/")[0]

    @property
    def is_symptom(self) -> bool:
        return _says_symptom(self.source)

    @property
    def after(self) -> list[str]:
        return [each.lower() for each in self.source.get("after", ())]

    @property
    def worst(self) -> Severity:
        """Its highest severity."""
        severities = [case.severity for case in self.cases] or [self.severity_of("fail")]
        return max(severities, key=RANK.__getitem__)

    def severity_of(self, verdict: str) -> Severity:
        """Of an `ask` rule's finding. It stops at a warning."""
        return "note" if verdict in self.source.get("only_note", ()) else "warning"


def _says_symptom(owner: Map) -> bool:
    return any(isinstance(each, Map) and each.get("symptom") for each in owner.get("explains", ()))


def check_id(id_: str, where: Location) -> None:
    if not _ID.fullmatch(id_):
        message = f"'{id_}' is not a rule id; write CHECK/NAME in lower case, as in cost/tokens"
        raise EnvlintError(message, where)


def compile_rule(id_: str, source: Map, where: Location, shared: Names | None) -> Rule:
    check_id(id_, where)
    if "extends" in source:
        raise EnvlintError("only a rule in a file of its own can extend", source.at("extends"))
    if "ask" in source and "ask_each" in source:
        raise EnvlintError("a rule has either 'ask' or 'ask_each'", source.at("ask_each"))
    if ("cases" in source) == ("ask" in source):
        raise EnvlintError("a rule needs either 'cases' or, for a judge, 'ask'", where)
    for key, needed in (("ask_each", "cases"), ("among", "ask_each"), ("only_note", "ask")):
        if key in source and needed not in source:
            raise EnvlintError(f"'{key}' goes only with '{needed}'", source.at(key))
    question = next((key for key in ("ask", "ask_each") if key in source), None)
    if case := next(filter(_says_symptom, source.get("cases", ())), None):
        raise EnvlintError("only a whole rule can be a symptom, and not a case", case.where)
    params = _params(source.get("params") or Map(where))
    shapes = {name: shape_of_value(param.default.value) for name, param in params.items()}
    names = names_of(source, shapes | _answer_shapes(source, params), shared)
    _add_conditions(source.get("conditions") or Map(where), names)
    when = compiled(source, "when", compile_expression, names) if "when" in source else None
    for_each = _for_each(source, names) if "for_each" in source else None
    return Rule(
        id_,
        source["summary"].strip(),
        params,
        names,
        for_each,
        when,
        tuple(
            Case(compiled(case, "if", compile_expression, names), case["severity"], case)
            for case in source.get("cases", ())
        ),
        compiled(source, question, compile_template, names) if question else None,
        _among(source, names) if "ask_each" in source else None,
        source,
        where,
    )


def answers_of(judge: str, answers: Sequence[tuple[object, str]]) -> dict[str, object]:
    """The facts that an `ask_each` rule gains, from each rollout and its answer."""
    by_choice = {
        f"answered_{choice}": [rollout for rollout, answer in answers if answer == choice]
        for choice in ("yes", "no", "unsure")
    }
    judged = [rollout for rollout, answer in answers if answer != "unsure"]
    return {"judge": judge, "judged": judged, **by_choice}


def _answer_shapes(source: Map, params: Mapping[str, Param]) -> dict[str, Shape]:
    if "ask_each" not in source:
        return {}
    rollouts = (document_shape().fields or {})["rollouts"]
    shapes = dict.fromkeys(answers_of("", []), rollouts) | {"judge": STRING}
    if name := next((each for each in (*params, *source.get("let", ())) if each in shapes), None):
        raise EnvlintError(f"'{name}' holds the judge's answers; choose another name", source.where)
    return shapes


def _among(source: Map, names: Names) -> Query:
    if "among" not in source:
        return compile_query("rollouts", names)
    query = compiled(source, "among", compile_query, names)
    if query.shape.row_kind != "rollouts":
        raise EnvlintError(
            "'among' must select rollouts, as rollouts[?paid] does", source.at("among")
        )
    return query


def names_of(source: Map, params: Mapping[str, Shape], shared: Names | None) -> Names:
    for name in source.get("let", ()):
        _check_name(name, source["let"].at(name))
        if name in params:
            raise EnvlintError(f"'{name}' is already a param", source["let"].at(name))
    return Names(params, source.get("let"), shared)


def param_values(rule: Rule, owner: Map) -> dict[str, Value]:
    """The `params` of a setting, a waiver or a test, each of the kind that its default has."""
    values = {}
    params = owner.get("params", {})
    for written, value in params.items():
        name, where = written if written in rule.params else written.lower(), params.at(written)
        if name not in rule.params:
            raise EnvlintError(f"{rule.id}: {unknown('param', written, rule.params)}", where)
        wanted = shape_of_value(rule.params[name].default.value).kind
        if isinstance(value, str) and value.strip() and wanted in ("number", "boolean"):
            value = parse_scalar(value.strip())
        if shape_of_value(value).kind != wanted:
            hint = ": no unit, a point for decimals, 0.1 for 10%" if wanted == "number" else ""
            raise EnvlintError(
                f"'{name}' must be {WORDS[wanted]}{hint}; found {value!r:.40}", where
            )
        values[name] = Value(plain(value), where)
    return values


def _add_conditions(conditions: Map, names: Names) -> None:
    """Each can use those above it, so none is defined in terms of itself."""
    for name in conditions:
        _check_name(name, conditions.at(name))
        if name in names or name in (*FUNCTIONS, "recorded", ITEM):
            raise EnvlintError(f"'{name}' is taken; choose another name", conditions.at(name))
        names.conditions[name] = compiled(conditions, name, compile_expression, names).source


def _for_each(source: Map, names: Names) -> Query:
    if "ask" in source or "ask_each" in source or ITEM in names.params or ITEM in names.lets:
        message = f"a rule with 'for_each' cannot ask a judge, or have a name '{ITEM}' of its own"
        raise EnvlintError(message, source.at("for_each"))
    query = compiled(source, "for_each", compile_query, names)
    if query.shape.kind not in ("array", "any"):
        raise EnvlintError("'for_each' must select a list, such as tools", source.at("for_each"))
    names.item = query.shape.item or ANY
    return query


def _params(source: Map) -> dict[str, Param]:
    params = {}
    for name, spec in source.items():
        _check_name(name, source.at(name))
        default = plain(spec["default"])
        if isinstance(default, str) and default.strip() and "stricter" in spec:
            default = parse_scalar(default.strip())
        if "stricter" in spec and shape_of_value(default).kind != "number":
            message = f"'{name}' has a stricter side, so it must be a plain number, with no unit"
            raise EnvlintError(message, spec.at("default"))
        where = spec.at("default")
        params[name] = Param(
            Value(default, where),
            spec.get("stricter"),
            spec.get("description", ""),
            spec.get("plot"),
            Value(spec["for_agents"], spec.at("for_agents")) if "for_agents" in spec else None,
        )
    return params


def _check_name(name: str, where: Location) -> None:
    if not name.isidentifier() or keyword.iskeyword(name) or name.lower() in CONSTANTS:
        raise EnvlintError(f"'{name}' cannot be a name; use letters, digits and _", where)
    if name in (document_shape().fields or {}) and fact_comes_first("", name):
        raise EnvlintError(f"'{name}' is a part of the facts; choose another name", where)


def logic_of(rule: Rule) -> dict[str, Any]:
    """Its source, less the documentation and the tests, which change no finding."""
    logic = {k: v for k, v in rule.source.items() if k not in ("help", "examples", "tests")}
    if rule.cases:
        logic["cases"] = [
            {k: v for k, v in case.items() if k != "means"} for case in logic["cases"]
        ]
    return logic


def facts_read(rule: Rule) -> set[str]:
    """By its conditions, and by whatever of its wording has been compiled."""
    queries = filter(None, [rule.for_each, rule.among, *rule.names.queries.values()])
    return {fact for query in queries for fact in query.reads}


def reads_any(rule: Rule, *facts: str) -> bool:
    """Whether the rule's conditions read one of these facts, or a part of one."""
    return any(read.startswith(facts) for read in facts_read(rule))
