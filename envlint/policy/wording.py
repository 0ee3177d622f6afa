"""The wording of findings and reports. A user's is compiled at load, the built-in on first use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from envlint.errors import EnvlintError, Location, Mistake, unknown
from envlint.facts.document import Ranking
from envlint.facts.separation import Separator
from envlint.language.expressions import Expression, Template, compile_expression, compile_template
from envlint.language.queries import Names, Query, compile_query, compiled
from envlint.language.scope import Scope
from envlint.language.types import STRING, Shape, shape_of_schema
from envlint.language.yaml_files import Map, bundled_defaults
from envlint.policy.rules import Case, Rule
from envlint.precompiled import precompiled
from envlint.records import Record, schema_of
from envlint.safe_text import one_line


class Sentence(Record):
    condition: Expression | None
    message: Template


class Effect(Record):
    """Another rule, whose finding this one accounts for."""

    rule: str
    condition: Expression | None
    needs_overlap: bool  # it holds only if the other finding is mostly about the same rollouts
    where: Location


class Wording(Record):
    message: Template
    fixes: tuple[Sentence, ...]  # the first that holds is the fix
    # The first that holds follows the fix, unless a lock forbids that.
    policy_fixes: tuple[Sentence, ...]
    subject: Template
    evidence: Query | None
    contrast: Query | None
    onset: Query | None
    quote: str
    details: tuple[Sentence, ...]
    explains: tuple[Effect, ...]


def wording_of(rule: Rule, case: Case | None = None) -> Wording:
    """A case's own keys replace the rule's."""

    def owner(*keys: str) -> Map:
        return case.source if case and any(key in case.source for key in keys) else rule.source

    def template(key: str) -> Template:
        return compiled(owner(key), key, compile_template, rule.names) if key in owner(key) else ()

    def query(key: str, compile_: Callable[[str, Names], Query]) -> Query | None:
        return compiled(owner(key), key, compile_, rule.names) if key in owner(key) else None

    return Wording(
        template("message"),
        (
            *compile_sentences(owner("fix", "fix_if").get("fix_if", []), rule.names),
            Sentence(None, template("fix")),
        ),
        compile_sentences(owner("fix", "policy_fix").get("policy_fix", []), rule.names),
        template("subject"),
        query("evidence", compile_rows),
        query("contrast", compile_rows),
        query("onset", _compile_step),
        owner("quote").get("quote", "reply"),
        compile_sentences(owner("details").get("details", []), rule.names),
        tuple(_effects(owner("explains"), rule.names)),
    )


def unchecked_if(rule: Rule) -> tuple[Sentence, ...]:
    return compile_sentences(rule.source.get("unchecked", []), rule.names)


def compile_wording(rule: Rule, rules: Mapping[str, Rule]) -> None:
    """Compile the rest of a rule, so that no mistake in it waits for the run that would show it."""
    rule.names.compile_all()
    unchecked_if(rule)
    for id_ in rule.after:
        if id_ not in rules:
            raise EnvlintError(unknown("rule", id_, rules), rule.source.at("after"))
    for case in (None, *rule.cases):
        for effect in wording_of(rule, case).explains:
            if effect.rule not in rules:
                raise EnvlintError(unknown("rule", effect.rule, rules), effect.where)


def compile_sentences(sources: list[Map], names: Names) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(
            compiled(each, "if", compile_expression, names) if "if" in each else None,
            compiled(each, "message", compile_template, names),
        )
        for each in sources
    )


def first_holding(sentences: Sequence[Sentence], scope: Scope) -> str | None:
    holding = next((each for each in sentences if scope.surely_holds(each.condition)), None)
    return one_line(scope.render(holding.message)) if holding else None


def _effects(source: Map, names: Names) -> Iterator[Effect]:
    for index, entry in enumerate(source.get("explains", ())):
        if isinstance(entry, str):
            yield Effect(entry.lower(), None, False, source["explains"].at(index))
            continue
        condition = compiled(entry, "if", compile_expression, names) if "if" in entry else None
        needs_overlap = entry.get("same_rollouts", False)
        for place, id_ in enumerate(entry.get("rules", ())):
            yield Effect(id_.lower(), condition, needs_overlap, entry["rules"].at(place))


def compile_rows(source: str, names: Names) -> Query:
    query = compile_query(source, names)
    if query.shape.row_kind is None:
        raise Mistake("this must select rollouts or samples, as rollouts[?truncated] does")
    return query


def _compile_step(source: str, names: Names) -> Query:
    query = compile_query(source, names)
    if query.shape.kind not in ("number", "any"):
        raise Mistake("this must give a step's number, as rise(steps, &reward).onset does")
    return query


class Sentences(Record):
    names: Names
    choices: tuple[Sentence, ...]  # the first that holds is used


def report_settings() -> Map:
    return bundled_defaults("report")


@precompiled
def sentences(section: str) -> Sentences:
    """A section of the file, such as `success` or `apart.what`."""
    settings = report_settings()
    top, _, inner = section.partition(".")
    source: Any = settings[top][inner] if inner else settings[top]
    names = Names(_given(top), settings["let"])
    return Sentences(names, compile_sentences([source] if section == "apart" else source, names))


def _given(section: str) -> Mapping[str, Shape]:
    text = STRING._replace(nullable=True)
    if section == "apart":
        return {"item": shape_of_schema(schema_of(Separator)), "what": text, "bound": text}
    if section == "more_of":
        return {"item": shape_of_schema(schema_of(Ranking))}
    return {"first": text, "second": text}
