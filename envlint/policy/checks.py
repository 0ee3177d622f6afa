"""A check's own settings: when it does not apply, and how its verdict is worded."""

from typing import TypedDict

from envlint.errors import EnvlintError
from envlint.language.expressions import Expression, compile_expression
from envlint.language.queries import Names, compiled
from envlint.language.types import STRING, shape_of_schema
from envlint.language.yaml_values import Map
from envlint.policy.rules import names_of
from envlint.policy.wording import Sentence, compile_sentences
from envlint.record import Record
from envlint.record_schema import schema_of


class RuleOutcome(TypedDict):
    """How one rule of the check came out, for the justification to draw on."""

    rule: str
    outcome: str  # error, warning, note, pass, waived, skipped or not_checked
    waived: str | None  # the severity of a finding of its that was waived or accepted
    accepted: bool
    summary: str
    explained_by: str | None
    judge: str | None
    reason: str | None  # the judge's


class Listing(Record):
    """Which runs have a check's verdict at all."""

    condition: Expression
    names: Names
    own_facts: tuple[str, ...]


class Check(Record):
    names: Names
    when: Listing | None  # None for every run
    without_run: str
    not_applicable: tuple[Sentence, ...]
    unverified: tuple[Sentence, ...]
    justification: tuple[tuple[Sentence, ...], ...]
    source: Map


def compile_check(source: Map, shared: Names | None) -> Check:
    given = {"outcomes": shape_of_schema(schema_of(list[RuleOutcome]))}
    if "unverified" in source:
        given["unverified"] = STRING._replace(nullable=True)
    names = names_of(source, given, shared)
    names.compile_all()
    own_facts = tuple(source.get("own_facts", ()))
    return Check(
        names,
        Listing(compiled(source, "when", compile_expression, names), names, own_facts)
        if "when" in source
        else None,
        source.get("without_run", ""),
        compile_sentences(source.get("not_applicable", []), names),
        compile_sentences(source.get("unverified", []), names),
        tuple(compile_sentences(part, names) for part in source.get("justification", ())),
        source,
    )


def replacing_check(earlier: Check, later: Check) -> Check:
    """`when` stays as it was, or a later layer could take a locked rule off every run."""
    if "when" in later.source and later.source["when"] != earlier.source.get("when"):
        message = "`when` can be set only by the layer that defines the check's first rule"
        raise EnvlintError(message, later.source.at("when"))
    return later._replace(when=earlier.when)
