"""Hold a rule to its locks.

A lock's floor is what the layers that it trusts make of the rule. The effective values must be at
least as strict, wherever they came from: listing a lax file before the lock gets no further than
putting it after.
"""

from collections.abc import Sequence

from envlint.errors import EnvlintError, Location
from envlint.policy.catalogue import BUILT_IN
from envlint.policy.inputs import DeclaredInput
from envlint.policy.layers import Layer
from envlint.policy.rules import RANK, Value
from envlint.policy.settings import Configured, Setting, fold


def enforce(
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
