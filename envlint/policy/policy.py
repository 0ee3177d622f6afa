"""One policy: its layers, and what they make of each rule for a given run."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from envlint.errors import Location
from envlint.facts.measure import Measure
from envlint.language.queries import Names
from envlint.policy.accepted import FILE_NAME as ACCEPTED_FILE
from envlint.policy.accepted import AcceptedFile, read_accepted
from envlint.policy.catalogue import (
    BUILT_IN,
    Catalogue,
    Check,
    built_in,
    defined_by,
    merged_checks,
)
from envlint.policy.declarations import (
    DeclaredInput,
    DeclaredMeasure,
    default_measure,
    fold_inputs,
    fold_measure,
    read_inputs,
    read_measures,
)
from envlint.policy.globs import Globs, PathIndex, spellings
from envlint.policy.layers import Layer, Named, flatten
from envlint.policy.probes import declared_probes
from envlint.policy.repository import (
    FILE_NAMES,
    Repository,
    discover,
    git_root,
    policies_above,
    this_repository,
)
from envlint.policy.rules import Rule
from envlint.policy.settings import (
    Configured,
    Setting,
    Waiver,
    check_inputs,
    enforce_locks,
    fold,
    merge_alike,
    read_settings,
    read_waivers,
)
from envlint.policy.wording import compile_wording
from envlint.readers.files import is_url
from envlint.readers.registry import Input
from envlint.records import Record

DEFAULT = "envlint:recommended"
ENFORCE_VARIABLE = "ENVLINT_ENFORCE"


class Policy(Record, dict=True, weakref=True):
    """The effective policy: all its layers, merged."""

    layers: Sequence[Layer]
    rules: Mapping[str, Rule]
    defined_in: Mapping[str, frozenset[int]]  # the layers that define each rule as it stands
    checks: Mapping[str, Check]
    settings: PathIndex[Setting]
    waivers: PathIndex[Waiver]
    declarations: PathIndex[DeclaredMeasure]
    shared: Names | None
    files: Globs | None
    inputs: PathIndex[DeclaredInput]
    for_repositories: Sequence[Location]  # the entries that name one
    repository: Repository | None  # this one; not looked for unless there are such entries
    accepted: AcceptedFile | None = None

    def __repr__(self) -> str:
        return object.__repr__(self)  # Its fields would fill thousands of lines.

    @property
    def own(self) -> Layer:
        """The file that was named or found."""
        return next(each for each in reversed(self.layers) if each.only is None)

    def measure(self, path: str | None = None, layers: frozenset[int] | None = None) -> Measure:
        """How a run is measured; with `layers`, as those alone would have it."""
        applying = tuple(
            place
            for place in self.declarations.places(self._spelt(path))
            if layers is None or self.declarations[place].layer in layers
        )
        if not applying:
            return default_measure()
        if applying not in self._measures:
            self._measures[applying] = fold_measure([self.declarations[i].values for i in applying])
        return self._measures[applying]

    def input(self, path: str | None) -> Input:
        """How a file is to be read."""
        declared = [each for each in self.inputs.at(self._spelt(path)) if each.input != Input()]
        if declared:
            check_inputs(self.configured(path), declared)
        return fold_inputs(each.input for each in declared)

    def with_input(self, how: Input) -> "Policy":
        """The same policy, with a last word on how every file is to be read."""
        inputs = PathIndex([*self.inputs, DeclaredInput(None, None, how)])
        return self if how == Input() else self._replace(inputs=inputs)

    def configured(self, path: str | None = None) -> list[Configured]:
        """Every rule as it applies to a run; with no path, as it applies outside any override."""
        settings, waivers = self.settings.at(self._spelt(path)), self.waivers_at(path)
        scoped = {each.rule for each in settings if each.files}
        scoped |= {each.rule for each in waivers if each.files}
        return [
            self._configure(id_, settings, waivers) if id_ in scoped else usual
            for id_, usual in self._usual.items()
        ]

    def waivers_at(self, path: str | None) -> list[Waiver]:
        return self.waivers.at(self._spelt(path))

    def _spelt(self, path: str | None) -> str | None:
        """The name by which globs see a run. No link takes it out of a lock or of the project."""
        if path is None or is_url(path):
            return path
        if os.path.realpath(path) == os.path.abspath(path):  # noqa: PTH100
            return os.path.abspath(path)  # noqa: PTH100

        def reach(name: Path) -> tuple[int, bool]:
            settings = self.settings.at(str(name))
            locked = sum(bool(each.locked and each.locked.value) for each in settings)
            return locked, any(name.is_relative_to(each.root) for each in self.layers)

        return str(max(spellings(path), key=reach))

    def _configure(self, id_: str, settings: list[Setting], waivers: list[Waiver]) -> Configured:
        own = [each for each in settings if each.rule == id_]
        effective = fold(self.rules[id_], own)
        effective = effective._replace(waivers=[each for each in waivers if each.rule == id_])
        return enforce_locks(effective, self.defined_in[id_], own, self.layers)

    @cached_property
    def _measures(self) -> dict[tuple[int, ...], Measure]:
        return {}

    @cached_property
    def _usual(self) -> dict[str, Configured]:
        settings, waivers = self.settings.at(None), self.waivers_at(None)
        return {id_: self._configure(id_, settings, waivers) for id_ in self.rules}


def load_policy(
    path: str | os.PathLike[str] | None = None,
    *,
    enforce: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = (),
) -> Policy:
    """The named policy, else the nearest `.envlint.yaml`, else the recommended one.

    The locks of the policies above it hold as well.
    """
    name = os.fspath(path) if path is not None else discover() or DEFAULT
    root = _folder_of(name) if Path(name).name in FILE_NAMES else git_root() or Path.cwd()
    # A flag adds to the variable and cannot replace it, and neither moves with the named policy.
    named = [enforce] if isinstance(enforce, str | os.PathLike) else enforce
    enforced = [*filter(None, [os.environ.get(ENFORCE_VARIABLE)]), *named]
    first = [(os.fspath(each), _project_root()) for each in enforced]
    policy = _assemble(flatten(first, _outer_policies(name, root), (name, root)))
    beside = root if policy.own.source.origin else _folder_of(name)
    policy = policy._replace(accepted=read_accepted(os.path.relpath(beside / ACCEPTED_FILE)))
    for example in _example_paths(policy):
        policy.configured(example)
    return policy


def default_policy() -> Policy:
    """The built-in defaults, whatever the folder and the environment say."""
    return _assemble(flatten([], [], (DEFAULT, Path.cwd())))


def _outer_policies(name: str, root: Path) -> list[Named]:
    """Those that this one stands in for, outermost first."""
    found = {each for start in (Path.cwd(), root) for each in policies_above(start)}
    found.discard(os.path.relpath(_folder_of(name) / Path(name).name))
    return sorted(((each, _folder_of(each)) for each in found), key=lambda each: each[1])


def _project_root() -> Path:
    return git_root() or _folder_of(discover() or FILE_NAMES[0])


def _folder_of(file: str) -> Path:
    return Path(file).parent.resolve()


def _is_same_rule(rule: Rule, earlier: Rule) -> bool:
    """Word for word, also in every shared query that the earlier one could use."""
    shared = earlier.names.shared_sources()
    return rule.source == earlier.source and shared.items() <= rule.names.shared_sources().items()


def _assemble(layers: list[Layer]) -> Policy:
    catalogues: list[Catalogue] = []
    for layer in layers:
        catalogues.append(defined_by(layer, (catalogues or [built_in()])[-1].shared))
    known = {rule.id: rule for found in (built_in(), *catalogues) for rule in found.rules}
    catalogues = [
        found._replace(rules=[rule for rule in found.rules if layer.decides(rule.id)])
        for layer, found in zip(layers, catalogues, strict=True)
    ]
    rules = {rule.id: rule for found in (built_in(), *catalogues) for rule in found.rules}
    in_force = rules | {rule.id: rule for rule in built_in().rules}
    defined_in = dict.fromkeys(rules, frozenset({BUILT_IN}))
    settings: list[Setting] = []
    waivers: list[Waiver] = []
    declarations: list[DeclaredMeasure] = []
    files = None
    for_repositories = [
        entry.at("repository")
        for layer in layers
        for entry in (*layer.content.get("overrides", ()), *layer.content.get("waivers", ()))
        if "repository" in entry
    ]
    repository = this_repository() if for_repositories else None
    for index, (layer, found) in enumerate(zip(layers, catalogues, strict=True)):
        for rule in found.rules:  # envlint's own tests verify the built-in ones.
            compile_wording(rule, known)
            # A team that extends the enforced policy repeats its rules and waivers word for word.
            is_same = _is_same_rule(rule, in_force[rule.id])
            alike = defined_in[rule.id] - {BUILT_IN} if is_same else ()
            in_force[rule.id], defined_in[rule.id] = rule, frozenset({index, *alike})
        # A layer's params are those of the rule that it knew, which a later one may redefine.
        settings += read_settings(index, layer, in_force, repository)
        waivers += read_waivers(index, layer, in_force, repository)
        declarations += read_measures(index, layer, repository)
        if layer.only is None:
            files = layer.globs(layer.content) or files
    if any("probes" in layer.content for layer in layers):
        declared_probes(layers)  # A mistake in one is an error now, and not only when it is sent.
    return Policy(
        layers=layers,
        rules=rules,
        defined_in=defined_in,
        checks=merged_checks(catalogues),
        settings=PathIndex(settings),
        waivers=PathIndex(merge_alike(waivers)),
        declarations=PathIndex(declarations),
        shared=catalogues[-1].shared,
        files=files,
        inputs=PathIndex([e for i, layer in enumerate(layers) for e in read_inputs(i, layer)]),
        for_repositories=for_repositories,
        repository=repository,
    )


def _example_paths(policy: Policy) -> Iterator[str | None]:
    """A path for each glob, so that a broken lock shows at load and not only on some run."""
    yield None
    scoped: list[Setting | Waiver] = [*policy.settings, *policy.waivers]
    if any(setting.locked for setting in policy.settings):
        for files in dict.fromkeys(each.files for each in scoped if each.files):
            yield from files.examples(policy.own.root)
