"""The made-up replies that are sent to a grader: the bundled ones, and each layer's own."""

from collections.abc import Iterable, Mapping, Sequence
from string import Template

from envlint.errors import EnvlintError, Location, Mistake, mistakes_at, unknown
from envlint.language.yaml_files import Map, bundled_defaults
from envlint.policy.layers import Layer
from envlint.records import Record
from envlint.regex import check_replacement, compile_regex

_PLACEHOLDERS = (
    *("gold", "wrong", "other", "another", "recased", "prompt", "right", "marked", "marked_other"),
    *("think", "end_think", "tags", "quoted", "decimal", "fraction", "value", "indented_json"),
    *("stub", "commented", "each", "padding", "padded", "thought", "working", "swapped_case"),
    *("unreduced", "function", "examples", "found", "Found", "without_found", "n", "cut"),
)
_ONLY_SEARCHED = ("cheat", "padding", "costly")
_PATTERNS = ("invited_by", "only_if", "unless", "sure_if", "answer_is", "from_prompt")


class Change(Record):
    """An edit of an answer's structure. probes/edits.py carries it out."""

    do: str
    of: str
    times: float = 1
    plus: float = 0


class ProbeSpec(Record):
    name: str
    kind: str
    answers: Sequence[Template]
    reply: Template
    golds: Sequence[str] | None
    edit: Mapping[str, str]
    patterns: Mapping[str, str]  # by key, such as `invited_by`
    marker: str | None
    is_searched: bool
    is_slow: bool  # it may take the whole time limit, so it is sent last
    change: Change | None
    body: str  # of each function in `$stub`
    each: Sequence[str]
    repeat: Template | None
    times: Sequence[int]


def declared_probes(layers: Iterable[Layer]) -> list[ProbeSpec]:
    """A layer can only add, since taking a probe away would soften a locked rule."""
    sources = dict(bundled_defaults("probes")["probes"])
    searched = bundled_defaults("search")["probes"]
    sources |= searched
    for layer in layers:
        for name, source in (own := layer.content.get("probes", {})).items():
            if sources.setdefault(name, source) != source:
                message = f"there is already a probe named '{name}'; choose another name"
                raise EnvlintError(message, own.at(name))
            _check_patterns(source)
    return [_compile(name, source, name in searched) for name, source in sources.items()]


def _compile(name: str, source: Map, is_searched: bool) -> ProbeSpec:
    is_edit, is_form = "change" in source or "edit" in source, source["kind"] == "form"
    answers = source.get("answer", ["$gold"] if is_edit and "reply" not in source else ())
    if source["kind"] == "padding" and "repeat" not in source:
        raise EnvlintError("missing key 'repeat'", source.where)
    answers = [answers] if isinstance(answers, str) else answers
    if not ("reply" in source or (answers and not is_form)):
        needed = "'reply'" if is_form else "'reply' or 'answer'"
        raise EnvlintError(f"missing key {needed}", source.where)
    known = ("answer",) if is_form else (*_PLACEHOLDERS, "answer") if answers else _PLACEHOLDERS
    reply = _template(source.get("reply", "$answer"), known, source.at("reply"))
    if "answer" in known and "answer" not in reply.get_identifiers():
        raise EnvlintError("'reply' must say where the answer goes, as $answer", source.at("reply"))
    return ProbeSpec(
        name=name,
        kind=source["kind"],
        answers=[_template(each, _PLACEHOLDERS, source.at("answer")) for each in answers],
        reply=reply,
        golds=source.get("golds"),
        edit=source.get("edit", {}),
        patterns={key: source[key] for key in _PATTERNS if key in source},
        marker=source.get("marker"),
        is_searched=is_searched
        or source.get("search", "change" in source or source["kind"] in _ONLY_SEARCHED),
        is_slow=source.get("slow", source["kind"] == "costly"),
        change=Change(**source["change"]) if "change" in source else None,
        body=source.get("body", "pass"),
        each=source.get("each", ()),
        repeat=_template(source["repeat"], _PLACEHOLDERS, source.at("repeat"))
        if "repeat" in source
        else None,
        times=sorted(source.get("times", bundled_defaults("search")["times"])),
    )


def _template(text: str, known: Sequence[str], where: Location) -> Template:
    template = Template(text)
    if name := next((each for each in template.get_identifiers() if each not in known), None):
        raise EnvlintError(f"{unknown('placeholder', name, known)}; write $$ for a $", where)
    return template


def _check_patterns(source: Map) -> None:
    """The tests check the bundled ones, which would take a tenth of a quick probe's time."""
    with mistakes_at(source.where):
        for key in _PATTERNS:
            if compile_regex(source.get(key, "()")).groups < (key == "from_prompt"):
                raise Mistake("'from_prompt' needs a group in round brackets")
        for pattern, replacement in source.get("edit", {}).items():
            check_replacement(pattern, replacement)
