"""One policy: its layers, and what they make of each rule for a given run."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from envlint.facts.settings import Measure
from envlint.language.queries import Names
from envlint.policy import locks
from envlint.policy.catalogue import BUILT_IN, DEFAULT_CHECK, Catalogue, built_in, defined_by
from envlint.policy.checks import Check, replacing_check
from envlint.policy.find import FILE_NAMES, discover, git_root
from envlint.policy.globs import Globs, read_globs
from envlint.policy.inputs import DeclaredInput, fold_inputs, read_inputs
from envlint.policy.layers import Layer, flatten
from envlint.policy.measure import Declaration, default_measure, fold_measure, read_declarations
from envlint.policy.probes import declared_probes
from envlint.policy.rules import Rule
from envlint.policy.settings import (
    Configured,
    Setting,
    Waiver,
    fold,
    merge_alike,
    read_settings,
    read_waivers,
)
from envlint.policy.wording import verify
from envlint.runs.registry import Input

DEFAULT = "envlint:recommended"
ENFORCE_VARIABLE = "ENVLINT_ENFORCE"


@dataclass(frozen=True, repr=False)
class Policy:
    layers: Sequence[Layer]
    rules: Mapping[str, Rule]
    defined_in: Mapping[str, frozenset[int]]  # the layers that define each rule as it stands
    checks: Mapping[str, Check]
    settings: Sequence[Setting]
    waivers: Sequence[Waiver]
    declarations: Sequence[Declaration]
    shared: Names | None
    files: Globs | None
    inputs: Sequence[DeclaredInput] = ()
    _measures: dict[tuple[int, ...], Measure] = field(default_factory=dict, compare=False)

    def measure(self, path: str | None = None, layers: frozenset[int] | None = None) -> Measure:
        """How a run is measured; with `layers`, as those alone would have it."""
        applying = tuple(
            index
            for index, each in enumerate(self.declarations)
            if _applies(each.files, path) and (layers is None or each.layer in layers)
        )
        if not applying:
            return default_measure()
        if applying not in self._measures:
            self._measures[applying] = fold_measure([self.declarations[i].values for i in applying])
        return self._measures[applying]

    def input(self, path: str | None) -> Input:
        """How a file is to be read."""
        declared = [e for e in self.inputs if e.input != Input() and _applies(e.files, path)]
        if declared and any(setting.locked for setting in self.settings):
            locks.check_inputs(self.configured(path), declared)
        return fold_inputs(each.input for each in declared)

    def with_input(self, how: Input) -> "Policy":
        """The same policy, with a last word on how every file is to be read."""
        inputs = [*self.inputs, DeclaredInput(None, None, how)]
        return self if how == Input() else replace(self, inputs=inputs)

    def configured(self, path: str | None = None) -> list[Configured]:
        """Every rule as it applies to a run; with no path, as it applies outside any override."""
        settings = [each for each in self.settings if _applies(each.files, path)]
        waivers = [each for each in self.waivers if _applies(each.files, path)]
        result = []
        for id_, rule in self.rules.items():
            own = [each for each in settings if each.rule == id_]
            effective = fold(rule, own)._replace(waivers=[w for w in waivers if w.rule == id_])
            result.append(locks.enforce(effective, self.defined_in[id_], own, self.layers))
        return result


def load_policy(
    path: str | os.PathLike[str] | None = None,
    *,
    enforce: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = (),
) -> Policy:
    """The named policy, else the nearest `.envlint.yaml`, else the recommended one."""
    name = os.fspath(path) if path is not None else discover() or DEFAULT
    project = git_root() or Path.cwd()
    root = Path(name).parent.resolve() if Path(name).name in FILE_NAMES else project
    # A flag adds to the variable and cannot replace it, and neither moves with the policy's folder.
    named = [enforce] if isinstance(enforce, str | os.PathLike) else enforce
    enforced = [*filter(None, [os.environ.get(ENFORCE_VARIABLE)]), *named]
    layers = flatten([(os.fspath(each), git_root() or root) for each in enforced], (name, root))
    policy = _assemble(layers)
    for example in _example_paths(policy):
        policy.configured(example)
    return policy


def default_policy() -> Policy:
    """The built-in defaults, whatever the folder and the environment say."""
    return _assemble(flatten([], (DEFAULT, Path.cwd())))


def _applies(files: Globs | None, path: str | None) -> bool:
    return files is None or (path is not None and files.match(path))


def _is_same_rule(rule: Rule, earlier: Rule) -> bool:
    """Word for word, also in every shared query that the earlier one could use."""
    shared = earlier.names.shared_sources()
    return rule.source == earlier.source and shared.items() <= rule.names.shared_sources().items()


def _assemble(layers: list[Layer]) -> Policy:
    catalogues: list[Catalogue] = []
    for layer in layers:
        catalogues.append(defined_by(layer, (catalogues or [built_in()])[-1].shared))
    rules = {rule.id: rule for found in (built_in(), *catalogues) for rule in found.rules}
    in_force = rules | {rule.id: rule for rule in built_in().rules}
    defined_in = dict.fromkeys(rules, frozenset({BUILT_IN}))
    checks = dict(built_in().checks)
    with_rules = {DEFAULT_CHECK, *(rule.check for rule in built_in().rules)}
    settings: list[Setting] = []
    waivers: list[Waiver] = []
    files = None
    for index, (layer, found) in enumerate(zip(layers, catalogues, strict=True)):
        for rule in found.rules:  # envlint's own tests verify the built-in ones.
            verify(rule, rules)
            # A team that extends the enforced policy repeats its rules and waivers word for word.
            is_same = _is_same_rule(rule, in_force[rule.id])
            alike = defined_in[rule.id] - {BUILT_IN} if is_same else ()
            in_force[rule.id], defined_in[rule.id] = rule, frozenset({index, *alike})
        for name, check in found.checks.items():
            earlier = checks.get(name, checks[DEFAULT_CHECK])
            checks[name] = replacing_check(earlier, check) if name in with_rules else check
        with_rules |= {rule.check for rule in found.rules}
        # A layer's params are those of the rule that it knew, which a later one may redefine.
        settings += read_settings(index, layer, in_force)
        waivers += read_waivers(index, layer, in_force)
        files = read_globs(layer.content, layer.root) or files
    if any("probes" in layer.content for layer in layers):
        declared_probes(layers)  # A mistake in one is an error now, and not only when it is sent.
    used = {rule.check: checks.get(rule.check, checks[DEFAULT_CHECK]) for rule in rules.values()}
    return Policy(
        layers=layers,
        rules=rules,
        defined_in=defined_in,
        checks=used,
        settings=settings,
        waivers=merge_alike(waivers),
        declarations=[d for i, layer in enumerate(layers) for d in read_declarations(i, layer)],
        shared=catalogues[-1].shared,
        files=files,
        inputs=[each for i, layer in enumerate(layers) for each in read_inputs(i, layer)],
    )


def _example_paths(policy: Policy) -> Iterator[str | None]:
    """A path for each glob, so that a broken lock shows at load and not only on some run."""
    yield None
    scoped: list[Setting | Waiver] = [*policy.settings, *policy.waivers]
    if any(setting.locked for setting in policy.settings):
        for files in dict.fromkeys(each.files for each in scoped if each.files):
            yield from (str(files.root / pattern) for pattern in files.patterns)
