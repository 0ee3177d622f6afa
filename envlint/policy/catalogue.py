"""Collect rules and their checks from folders and from `define`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import TypedDict

from envlint.errors import EnvlintError, Location, unknown
from envlint.language.expressions import Expression, compile_expression
from envlint.language.queries import Names, compiled
from envlint.language.types import STRING, shape_of_schema
from envlint.language.yaml_files import Map, Merged, read_yaml
from envlint.policy.layers import BUNDLED_RULES, Layer, Source, read_file
from envlint.policy.rules import RANK, Rule, compile_rule, names_of
from envlint.policy.wording import Sentence, compile_sentences
from envlint.precompiled import precompiled
from envlint.records import Record, schema_of

BUILT_IN = -1  # the position of the built-in rules, before every layer
DEFAULT_CHECK = ""  # the settings of a check that has none of its own
_CHECK_FILE, _SHARED_FILE = "_check", "_shared"


class RuleOutcome(TypedDict):
    """How one rule of the check came out, for the justification to draw on."""

    rule: str
    outcome: str  # error, warning, note, pass, waived, skipped or not_checked
    waived: str | None  # the severity of a finding of its that was waived or accepted
    accepted: bool
    summary: str
    explained_by: str | None
    cited: int  # the rollouts that its finding is about
    judge: str | None
    judged: int  # the rollouts that it has read
    verdict_only: bool  # the judge was asked about each rollout, and gave one verdict
    reason: str | None  # the judge's


class CheckCondition(Record):
    """Which runs have a check's verdict at all."""

    condition: Expression
    names: Names
    own_facts: tuple[str, ...]


class Check(Record):
    names: Names
    when: CheckCondition | None  # None for every run
    without_run: str
    not_applicable: tuple[Sentence, ...]
    unverified: tuple[Sentence, ...]
    justification: tuple[tuple[Sentence, ...], ...]
    source: Map


def _compile_check(source: Map, shared: Names | None) -> Check:
    given = {"outcomes": shape_of_schema(schema_of(list[RuleOutcome]))}
    if "unverified" in source:
        given["unverified"] = STRING._replace(nullable=True)
    names = names_of(source, given, shared)
    names.compile_all()
    own_facts = tuple(source.get("own_facts", ()))
    return Check(
        names,
        CheckCondition(compiled(source, "when", compile_expression, names), names, own_facts)
        if "when" in source
        else None,
        source.get("without_run", ""),
        compile_sentences(source.get("not_applicable", []), names),
        compile_sentences(source.get("unverified", []), names),
        tuple(compile_sentences(part, names) for part in source.get("justification", ())),
        source,
    )


class Catalogue(Record):
    rules: list[Rule]
    checks: dict[str, Check]
    shared: Names | None  # the queries that these rules, and those of later layers, can use


@precompiled
def built_in() -> Catalogue:
    return _read_folder(BUNDLED_RULES, None)


def defined_by(layer: Layer, shared: Names | None) -> Catalogue:
    """`shared` is what earlier layers share. A later name never changes an earlier rule."""
    found = Catalogue([], {}, _sharing(layer.content, shared))
    for index, name in enumerate(layer.content.get("rule_dirs", ())):
        folder = layer.source.sibling(name)
        if not folder.path.is_dir():
            raise EnvlintError(
                f"{folder.name} is not a folder", layer.content["rule_dirs"].at(index)
            )
        more = _read_folder(folder, found.shared)
        found = Catalogue(found.rules + more.rules, found.checks | more.checks, more.shared)
    define = layer.content.get("define", {})
    found.rules.extend(
        compile_rule(id_.lower(), rule, define.at(id_), found.shared)
        for id_, rule in define.items()
    )
    first: dict[str, Rule] = {}
    for rule in found.rules:
        if first.setdefault(rule.id, rule) is not rule:
            raise EnvlintError(f"{rule.id} is also defined at {first[rule.id].where}", rule.where)
    return found


def merged_checks(catalogues: Sequence[Catalogue]) -> dict[str, Check]:
    """Each check that has a rule, as the last layer has it."""
    checks = dict(built_in().checks)
    with_rules = [rule.check for rule in built_in().rules]
    for found in catalogues:
        for name, check in found.checks.items():
            is_settled = name == DEFAULT_CHECK or name in with_rules
            earlier = checks.get(name, checks[DEFAULT_CHECK])
            checks[name] = _replacing(earlier, check) if is_settled else check
        with_rules += [rule.check for rule in found.rules]
    return {name: checks.get(name, checks[DEFAULT_CHECK]) for name in with_rules}


def _replacing(earlier: Check, later: Check) -> Check:
    """`when` stays as it was, or a later layer could take a locked rule off every run."""
    if "when" in later.source and later.source["when"] != earlier.source.get("when"):
        message = "`when` can be set only by the layer that defines the check's first rule"
        raise EnvlintError(message, later.source.at("when"))
    return later._replace(when=earlier.when)


def declared_tests(rule: Rule) -> list[Map]:
    """A built-in rule is loaded without its tests, so they are read here."""
    file = BUNDLED_RULES.child(f"{rule.id}.yaml")
    source = read_yaml(file.path, file.name) if rule.where.file == file.name else rule.source
    return list(source.get("tests", ()))


def _sharing(source: Map, shared: Names | None) -> Names | None:
    if "let" not in source:
        return shared
    names = names_of(source, {}, shared)
    if shared is not None:  # envlint's own tests verify the built-in ones, which come first.
        names.compile_all()
    return names


def _read_folder(folder: Source, shared: Names | None) -> Catalogue:
    files = list(_yaml_files(folder))
    if shared_file := dict(files).get(_SHARED_FILE):
        shared = _sharing(read_file(shared_file, "shared"), shared)
    found = Catalogue([], {}, shared)
    for id_, file in files:
        check, _, name = id_.rpartition("/")
        if name == _CHECK_FILE:
            found.checks[check] = _compile_check(read_file(file, "check"), shared)
        elif name == _SHARED_FILE:
            if check:
                message = f"this file belongs in {folder.name}/ itself"
                raise EnvlintError(message, Location(file.name))
        elif name.startswith("_") and check:
            continue  # a base
        elif id_.count("/") != 1:
            message = f"a rule's path is its id, so it belongs in {folder.name}/CHECK/"
            raise EnvlintError(message, Location(file.name))
        else:
            source = _with_bases(read_file(file, "rule"), check, dict(files))
            found.rules.append(compile_rule(id_, source, Location(file.name, 1), shared))
    return found


def _with_bases(rule: Map, check: str, files: Mapping[str, Source]) -> Map:
    """Its own keys and names replace theirs. Its own cases come first, then their gravest."""
    if "extends" not in rule:
        return rule
    inside = (id_.removeprefix(f"{check}/") for id_ in files if id_.startswith(f"{check}/"))
    known = {each for each in inside if "/_" in f"/{each}"} - {_CHECK_FILE}
    bases = []
    for index, name in enumerate(rule["extends"]):
        if name not in known:
            raise EnvlintError(unknown("base", name, known), rule["extends"].at(index))
        bases.append(base := read_file(files[f"{check}/{name}"], "rule"))
        if "extends" in base:
            raise EnvlintError("a base cannot extend another", base.at("extends"))
    whole = reduce(Merged, [*bases, rule])
    del whole["extends"]
    for key in whole.keys() & {"params", "let", "conditions"}:
        whole[key] = reduce(Merged, [each[key] for each in (*bases, rule) if key in each])
    taken = [case for base in bases for case in base.get("cases", ())]
    whole["cases"] = [*rule.get("cases", ()), *sorted(taken, key=lambda c: -RANK[c["severity"]])]
    return whole


def _yaml_files(folder: Source) -> Iterator[tuple[str, Source]]:
    for path in sorted(folder.path.rglob("*")):
        relative = path.relative_to(folder.path).as_posix()
        stem, _, suffix = relative.lower().rpartition(".")
        if suffix in ("yaml", "yml") and "/." not in f"/{relative}":
            yield stem, folder.child(relative)
