"""A check's own settings: when it does not apply, and how its verdict is worded."""

from typing import NamedTuple, TypedDict

from envlint.language.queries import Names
from envlint.language.strict_yaml import Map
from envlint.language.types import STRING, shape_of_schema
from envlint.policy.rules import names_of
from envlint.policy.wording import Sentence, compile_sentences
from envlint.record_schema import schema_of


class RuleOutcome(TypedDict):
    """How one rule of the check came out, for the justification to draw on."""

    rule: str
    outcome: str  # error, warning, note, pass, waived, skipped or not_checked
    waived: str | None  # the severity of a finding of its that was waived
    summary: str
    explained_by: str | None
    judge: str | None
    reason: str | None  # the judge's


class Check(NamedTuple):
    names: Names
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
    return Check(
        names,
        source.get("without_run", ""),
        compile_sentences(source.get("not_applicable", []), names),
        compile_sentences(source.get("unverified", []), names),
        tuple(compile_sentences(part, names) for part in source.get("justification", ())),
        source,
    )
