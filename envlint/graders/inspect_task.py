"""A task of Inspect, with its own data set, solver and scorers.

driver/inspect_task.py evaluates it with a mock model, and the ordinary reader reads its samples.
"""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path

from envlint.errors import EnvlintError, Location
from envlint.graders.protocol import Grader, Group, NeedsModel, Scores, Target, Traits
from envlint.graders.worker import Worker
from envlint.readers.fields import NO_FIELDS
from envlint.readers.files import STDIN
from envlint.readers.producers.inspect import InspectReader
from envlint.readers.transcript import Transcript
from envlint.readers.values import Json
from envlint.records import plain

_NAME = re.compile(r"(?P<file>.+\.py)@(?P<task>[\w/-]+)")


def locate(target: Target, folder: Path) -> Target | None:
    if not (found := _NAME.fullmatch(target.name)):
        return None
    if not (path := folder / found["file"]).is_file():
        raise EnvlintError("no such file", Location(str(path)))
    return target._replace(name=f"{path}@{found['task']}", home=str(path.parent.resolve()))


def load(target: Target, log_folder: Path) -> AbstractContextManager[Grader]:
    return closing(InspectTask(target, log_folder))


class InspectTask(Worker):
    at_once = 64  # Each evaluation takes about a second to start.

    @property
    def traits(self) -> Traits:
        return Traits(scores_groups=False, is_finite=True, header=self.header())

    def tasks(self, most: int, spread: bool = False) -> list[Transcript]:
        rows = self.start({"list": most, "spread": spread})["rows"]
        return [each._replace(messages=[], unscored=False) for each in self._read(rows)]

    def request_for(self, place: int, group: Group) -> Json:
        return {"task": group[0].task, "turns": plain(group[0].turns)}

    def scores_in(self, answer: Json, group: Group) -> Scores:
        if answer["asks_model"]:
            raise NeedsModel(f"{self.target.name} has the model under test grade its own answers")
        (rollout,) = self._read([answer["row"]])
        # Inspect takes NaN for no score, but here no number at all came of a reply.
        rollout = rollout._replace(unscored=not answer["row"].get("scores") and not rollout.error)
        ran_out = frozenset([0] if answer["ran_out"] else [])
        return Scores([rollout], has_tools=answer["has_tools"], ran_out=ran_out)

    def time_limit(self) -> float:
        """The samples run side by side, and each may have a container to start."""
        rounds = 1 + len(self.running) // self.target.max_concurrent
        return self.timeout_s * rounds * (10 if self.description["has_sandbox"] else 1)

    def _read(self, rows: Sequence[Json]) -> list[Transcript]:
        rollouts = list(InspectReader(self.table_of(rows), STDIN, NO_FIELDS))
        if len(rollouts) < len(rows):
            raise self.failure(f"{self.target.name} gave a sample that cannot be read")
        return rollouts
