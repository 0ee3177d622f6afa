"""Which runs a policy asks for when none is named, and what its locks require of that choice."""

import os

from envlint.errors import EnvlintError
from envlint.policy.globs import read_globs
from envlint.policy.policy import Policy
from envlint.runs.find import find_runs


def default_runs(policy: Policy) -> list[str]:
    runs = policy.files.runs() if policy.files else find_runs(".")
    chosen = set(map(os.path.realpath, runs))
    locks = {s.layer: s.locked.where for s in policy.settings if s.locked and s.locked.value}
    for index, lock in locks.items():
        layer = policy.layers[index]
        trusted = [policy.layers[i] for i in sorted(layer.trusts, reverse=True)]
        scope = next(filter(None, (read_globs(each.content, each.root) for each in trusted)), None)
        if policy.files and policy.files != scope:
            for run in scope.runs() if scope else find_runs(os.path.relpath(layer.root)):
                if os.path.realpath(run) not in chosen:
                    held = (
                        f"{scope.where} holds to the locks" if scope else f"{lock} locks a rule for"
                    )
                    message = f"'files' leaves out {run}, which {held}"
                    raise EnvlintError(message, policy.files.where)
        if scope and (missing := scope.without_runs()):
            raise EnvlintError(
                f"no run in {', '.join(missing)}, so the rule locked at {lock} cannot be checked "
                "there; generate one and commit it",
                scope.where,
            )
    return runs
