"""The sentences of policies/defaults/report.yaml, each compiled when it is first needed."""

from collections.abc import Mapping
from typing import Any

from envlint.facts.document import Ranking
from envlint.facts.separation import Separator
from envlint.language.queries import Names
from envlint.language.types import STRING, Shape, shape_of_schema
from envlint.language.validation import bundled_defaults
from envlint.language.yaml_values import Map
from envlint.policy.wording import Sentence, compile_sentences
from envlint.precompiled import precompiled
from envlint.records import Record, schema_of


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
