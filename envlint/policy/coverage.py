"""What a policy's locks require of the runs that are linted when none is named."""

import os
from collections.abc import Iterable

from envlint.errors import EnvlintError, Location
from envlint.policy.globs import Globs
from envlint.policy.layers import Layer
from envlint.policy.locks import is_held
from envlint.policy.policy import Policy
from envlint.readers.files import is_url
from envlint.readers.search import find_runs, without_repeats


def held_to_locks(
    policy: Policy, found: Iterable[str]
) -> tuple[list[str], dict[str, EnvlintError]]:
    """The runs to lint, and by place, the runs that a lock requires and that are not there."""
    runs = without_repeats(found)
    chosen = set(map(os.path.realpath, runs))
    missing: dict[str, EnvlintError] = {}
    locks = {s.layer: s.locked.where for s in policy.settings if s.locked and s.locked.value}
    for index, lock in locks.items():
        layer = policy.layers[index]
        scope = _last_files(policy, layer.trusts) or _last_files(policy, layer.enforced_with)
        held = (
            scope.runs(policy.input)
            if scope
            else find_runs(os.path.relpath(layer.root), policy.input)
        )
        left_out = [r for r in held if os.path.realpath(r) not in chosen and _is_due(layer, r)]
        if policy.files and (run := next((r for r in left_out if _is_held(policy, r)), None)):
            by = f"{scope.where} holds to the locks" if scope else f"{lock} locks a rule for"
            raise EnvlintError(f"'files' leaves out {run}, which {by}", policy.files.where)
        # Under each of its names, or a link would let a run borrow another folder's waiver.
        runs += [run for run in held if os.path.realpath(run) in chosen]
        if scope:
            empty = scope.without_runs(policy.input)
            places = [each for each in empty if _is_due(layer, each) and _is_held(policy, each)]
            missing |= dict.fromkeys(places, _missing(lock, scope.where))
    return list(dict.fromkeys(runs)), missing


def _last_files(policy: Policy, indices: Iterable[int]) -> Globs | None:
    layers = [policy.layers[index] for index in sorted(indices, reverse=True)]
    return next(filter(None, (each.globs(each.content) for each in layers)), None)


def _is_due(layer: Layer, place: str) -> bool:
    """A folder with a policy of its own does not answer for the runs of the others."""
    is_elsewhere = is_url(place) or os.path.relpath(place).startswith(os.pardir + os.sep)
    return not (layer.is_outer and is_elsewhere)


def _is_held(policy: Policy, path: str) -> bool:
    return any(map(is_held, policy.configured(path)))


def _missing(lock: Location, files: Location) -> EnvlintError:
    message = f"no run here, so the rule locked at {lock} cannot be checked; commit one"
    return EnvlintError(f"{message}, or ask the lock's owner to waive this path", files)
