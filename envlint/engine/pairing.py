"""Which run of a baseline, if any, a run is to be compared with."""

import operator
import os
from collections.abc import Sequence
from itertools import takewhile

from envlint.engine.comparison import Baseline
from envlint.facts.document import Document
from envlint.policy.accepted import same_name
from envlint.record import Record


class Identity(Record):
    """Enough of a run to tell what it is a run of."""

    path: str
    env_id: str | None
    model: str | None
    tasks: frozenset[int]


class Baselines(Record):
    """What `--baseline` names."""

    runs: Sequence[Identity]
    failures: Sequence[str] = ()  # why its other runs could not be read
    held: Baseline | None = None  # its only run, read at once, since the file may not last
    is_chosen: bool = False  # the user named that very run, to compare with one other


class Pairing(Record):
    earlier: Identity | None  # the run to show beside this one
    why_unrelated: str | None = None  # given, no change since that run is a regression


def identity_of(path: str, document: Document) -> Identity:
    tasks = frozenset(each._digest for each in document["samples"])
    return Identity(path, document["run"]["env_id"], document["run"]["model"], tasks)


def pair(baselines: Baselines, run: Identity, paired_frac: float) -> Pairing:
    def shares_tasks(earlier: Identity) -> bool:
        shared, fewest = earlier.tasks & run.tasks, min(len(earlier.tasks), len(run.tasks))
        return len(shared) >= max(paired_frac * fewest, 1)

    def is_related(earlier: Identity) -> bool:
        if not (earlier.env_id and run.env_id):
            return baselines.is_chosen or shares_tasks(earlier)
        is_renamed = baselines.is_chosen and shares_tasks(earlier)
        return is_renamed or same_name(earlier.env_id) == same_name(run.env_id)

    def closeness(earlier: Identity) -> tuple[bool, bool, int]:
        names = (reversed(each.replace("\\", "/").split("/")) for each in (earlier.path, run.path))
        same_ending = list(takewhile(bool, map(operator.eq, *names)))
        return bool(earlier.env_id), earlier.model == run.model, len(same_ending)

    others = [
        each for each in baselines.runs if baselines.is_chosen or not _is_same_file(each, run)
    ]
    if related := list(filter(is_related, others)):
        return Pairing(max(reversed(related), key=closeness))
    if baselines.is_chosen:
        return Pairing(others[0], "the baseline is of another environment, with other tasks")
    reason = f"the baseline has no other run of {run.env_id or 'the same tasks'}"
    return Pairing(None, "; ".join([reason, *baselines.failures[:1]]))


def _is_same_file(first: Identity, second: Identity) -> bool:
    return os.path.realpath(first.path) == os.path.realpath(second.path)
