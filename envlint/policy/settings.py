"""Settings and waivers, the fold that gives a rule its effective values, and the locks on those.

A lock's floor is what the layers that it trusts make of the rule. The effective values must be at
least as strict, wherever they came from: listing a lax file before the lock gets no further than
putting it after.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from envlint.errors import EnvlintError, Location, unknown
from envlint.language.yaml_files import Map
from envlint.policy.catalogue import BUILT_IN
from envlint.policy.declarations import DeclaredInput
from envlint.policy.globs import Globs
from envlint.policy.layers import Layer, sections
from envlint.policy.repository import Repository, is_for
from envlint.policy.rules import RANK, Rule, Value, param_values
from envlint.records import Record


class Setting(Record):
    """One entry of `rules`, at the top of a file or inside an override."""

    layer: int
    rule: str
    files: Globs | None
    severity: Value | None
    params: Mapping[str, Value]
    locked: Value | None


class Waiver(Record):
    layers: frozenset[int]
    rule: str
    files: Globs | None
    reason: str
    owner: str
    expires: date
    cap: Mapping[str, Value]
    where: Location

    @property
    def check(self) -> str:
        return self.rule.partition("/")[0]

    def expired(self) -> bool:
        return date.today() > self.expires


class Configured(Record):
    """A rule as it applies to one run."""

    rule: Rule
    params: Mapping[str, Value]
    severity: Value | None = None
    lock: Location | None = None
    lock_trusts: Sequence[frozenset[int]] = ()  # for each of its locks, the layers that it trusts
    lock_params: Sequence[Mapping[str, Value]] = ()  # the locks' own, where `params` are tighter
    waivers: Sequence[Waiver] = ()

    @property
    def ignored(self) -> bool:
        return self.severity is not None and self.severity.value == "ignore"

    def with_params(self, params: Mapping[str, Value]) -> "Configured":
        own, *locks = (
            {name: params.get(name, old) for name, old in each.items()}
            for each in (self.params, *self.lock_params)
        )
        return self._replace(params=own, lock_params=locks)

    def values(self) -> dict[str, Any]:
        return {name: each.value for name, each in self.params.items()}

    def agents_defaults(self) -> dict[str, Value]:
        """None under a lock, or a file could loosen it by how it records turns."""
        return {
            name: param.for_agents
            for name, param in self.rule.params.items()
            if param.for_agents and not self.lock and self.params[name] == param.default
        }


def fold(rule: Rule, settings: Sequence[Setting] = ()) -> Configured:
    """Later wins, field by field."""
    result = Configured(rule, {name: param.default for name, param in rule.params.items()})
    for setting in settings:
        result = result.with_params(setting.params)
        result = result._replace(severity=setting.severity or result.severity)
    return result


def find_rule(rules: Mapping[str, Rule], written: str, where: Location | None) -> Rule:
    if (id_ := written.strip().lower()) not in rules:
        raise EnvlintError(unknown("rule", written, rules), where)
    return rules[id_]


def read_settings(
    index: int, layer: Layer, rules: Mapping[str, Rule], repository: Repository | None
) -> Iterator[Setting]:
    """Those for other repositories are left out, though a mistake in one is still an error."""
    for files, section in sections(layer):
        for id_, entry in section.get("rules", {}).items():
            if not layer.decides(id_):
                continue
            rule = find_rule(rules, id_, section["rules"].at(id_))
            severity, locked = _value(entry, "severity"), _value(entry, "locked")
            params = param_values(rule, entry)
            if is_for(section, repository):
                yield Setting(index, rule.id, files, severity, params, locked)


def read_waivers(
    index: int, layer: Layer, rules: Mapping[str, Rule], repository: Repository | None
) -> Iterator[Waiver]:
    for entry in layer.content.get("waivers", ()):
        if not layer.decides(entry["rule"]):
            continue
        rule = find_rule(rules, entry["rule"], entry.at("rule"))
        try:
            expires = date.fromisoformat(entry["expires"].strip().replace("/", "-"))
        except ValueError:
            message = f"'expires' must be a real date written YYYY-MM-DD, not '{entry['expires']}'"
            raise EnvlintError(message, entry.at("expires")) from None
        files, cap = layer.globs(entry), param_values(rule, entry)
        reason, owner = entry["reason"].strip(), entry["owner"].strip()
        if is_for(entry, repository):
            yield Waiver(
                frozenset({index}), rule.id, files, reason, owner, expires, cap, entry.where
            )


def merge_alike(waivers: Sequence[Waiver]) -> list[Waiver]:
    merged: dict[str, Waiver] = {}
    for each in waivers:
        cap = {name: value.value for name, value in each.cap.items()}
        files = each.files and (each.files.patterns, each.files.root)
        terms = repr((each.rule, files, each.expires, cap))
        first = merged.get(terms, each)
        merged[terms] = first._replace(layers=first.layers | each.layers)
    return list(merged.values())


def _value(entry: Map, key: str) -> Value | None:
    return Value(entry[key], entry.at(key)) if key in entry else None


def enforce_locks(
    effective: Configured,
    defined_in: frozenset[int],
    settings: Sequence[Setting],
    layers: Sequence[Layer],
) -> Configured:
    """Refuse any loosening, and mark the rule with its first lock."""
    locks: dict[int, Location] = {}  # by layer
    for setting in settings:
        if setting.locked and setting.locked.value:
            locks[setting.layer] = setting.locked.where
        elif setting.locked:
            locks.pop(setting.layer, None)  # A file may lift its own lock for some runs.
            if lock := next(iter(locks.values()), None):
                raise _refusal(effective, "unlock it", setting.locked.where, lock)
    floors = []
    for layer, lock in locks.items():
        trusted = layers[layer].trusts | {BUILT_IN}
        if not defined_in & trusted:
            raise _refusal(effective, "redefine it", effective.rule.where, lock)
        for waiver in effective.waivers:
            if not waiver.layers & trusted:
                raise _refusal(effective, "waive it", waiver.where, lock)
        floor = fold(effective.rule, [each for each in settings if each.layer in trusted])
        effective = _over_presets(effective, floor, layers)
        _check_severity(effective, floor, lock)
        _check_params(effective, floor, lock)
        floors.append(floor)
    return effective._replace(
        lock=next(iter(locks.values()), None),
        lock_trusts=[layers[each].trusts for each in locks],
        lock_params=[each.params for each in floors if each.values() != effective.values()],
    )


def is_held(rule: Configured) -> bool:
    """Whether it has a lock that its owner has not lifted or wholly waived."""
    return bool(rule.lock) and not rule.ignored and all(w.cap or w.expired() for w in rule.waivers)


def check_inputs(rules: Sequence[Configured], inputs: Sequence[DeclaredInput]) -> None:
    """Another source for a field, or a mapping that skips rows, could hide what a rule seeks."""
    for rule in filter(is_held, rules):
        for each in inputs:
            if any(each.layer not in trusted for trusted in rule.lock_trusts):
                what = "this entry" if each.where else "--map, --input-format and `fields`"
                raise EnvlintError(
                    f"{rule.rule.id} is locked at {rule.lock}, so {what} cannot change how a run "
                    "is read; ask the lock's owner to add that to their own `inputs`",
                    each.where,
                )


def _over_presets(effective: Configured, floor: Configured, layers: Sequence[Layer]) -> Configured:
    """A preset that tightens a default gives way to a lock that tightens it further."""
    presets = {each.source.name for each in layers if each.source.is_bundled}
    tighter = {
        name: floor.params[name]
        for name, param in effective.rule.params.items()
        if (value := effective.params[name]).where.file in presets
        and _at_least_as_strict(value, param.default, param.stricter)
        and not _at_least_as_strict(value, floor.params[name], param.stricter)
    }
    return effective.with_params(tighter)


def _check_severity(effective: Configured, floor: Configured, lock: Location) -> None:
    least = floor.severity.value if floor.severity else floor.rule.worst
    if effective.severity and RANK[effective.severity.value] < RANK[least]:
        action = f"lower its severity from {least} to {effective.severity.value}"
        raise _refusal(effective, action, effective.severity.where, lock)


def _check_params(effective: Configured, floor: Configured, lock: Location) -> None:
    for name, param in effective.rule.params.items():
        new, old = effective.params[name], floor.params[name]
        if not _at_least_as_strict(new, old, param.stricter):
            verb = "loosen" if param.stricter else "change"
            action = f"{verb} {name} from {old.value} to {new.value}"
            raise _refusal(effective, action, new.where, lock)


def _at_least_as_strict(new: Value, old: Value, stricter: str | None) -> bool:
    if new.value == old.value or stricter is None:
        return bool(new.value == old.value)
    return bool((new.value < old.value) == (stricter == "lower"))


def _refusal(rule: Configured, action: str, where: Location, lock: Location) -> EnvlintError:
    return EnvlintError(
        f"{rule.rule.id} is locked at {lock}, so this line cannot {action}; "
        "tighten it, or ask the lock's owner for a waiver",
        where,
    )
