"""The made-up replies that are sent to a grader: the bundled ones, and each layer's own."""

from collections.abc import Iterable, Mapping, Sequence
from string import Template

from envlint.errors import EnvlintError, Location, Mistake, unknown
from envlint.language.yaml_files import Map, bundled_defaults
from envlint.policy.layers import Layer
from envlint.records import Record
from envlint.regex import check_replacement, compile_regex

_PLACEHOLDERS = ("gold", "wrong", "other", "another", "recased", "prompt")


class ProbeSpec(Record):
    name: str
    kind: str
    answers: Sequence[Template]
    reply: Template
    golds: Sequence[str] | None
    edit: Mapping[str, str]
    invited_by: str | None
    marker: str | None


def declared_probes(layers: Iterable[Layer]) -> list[ProbeSpec]:
    """A layer can only add, since taking a probe away would soften a locked rule."""
    sources = dict(bundled_defaults("probes")["probes"])
    for layer in layers:
        for name, source in (own := layer.content.get("probes", {})).items():
            if sources.setdefault(name, source) != source:
                message = f"there is already a probe named '{name}'; choose another name"
                raise EnvlintError(message, own.at(name))
    return [_compile(name, source) for name, source in sources.items()]


def _compile(name: str, source: Map) -> ProbeSpec:
    answers, is_form = source.get("answer", ()), source["kind"] == "form"
    answers = [answers] if isinstance(answers, str) else answers
    if not ("reply" in source or (answers and not is_form)):
        needed = "'reply'" if is_form else "'reply' or 'answer'"
        raise EnvlintError(f"missing key {needed}", source.where)
    known = ("answer",) if is_form else (*_PLACEHOLDERS, "answer") if answers else _PLACEHOLDERS
    reply = _template(source.get("reply", "$answer"), known, source.at("reply"))
    if "answer" in known and "answer" not in reply.get_identifiers():
        raise EnvlintError("'reply' must say where the answer goes, as $answer", source.at("reply"))
    try:
        compile_regex(source.get("invited_by", ""))
        for pattern, replacement in source.get("edit", {}).items():
            check_replacement(pattern, replacement)
    except Mistake as mistake:
        raise EnvlintError(str(mistake), source.where) from None
    return ProbeSpec(
        name=name,
        kind=source["kind"],
        answers=[_template(each, _PLACEHOLDERS, source.at("answer")) for each in answers],
        reply=reply,
        golds=source.get("golds"),
        edit=source.get("edit", {}),
        invited_by=source.get("invited_by"),
        marker=source.get("marker"),
    )


def _template(text: str, known: Sequence[str], where: Location) -> Template:
    template = Template(text)
    if name := next((each for each in template.get_identifiers() if each not in known), None):
        raise EnvlintError(f"{unknown('placeholder', name, known)}; write $$ for a $", where)
    return template
