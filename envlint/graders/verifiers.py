"""A verifiers environment, of either generation.

Its real code runs each rollout, and asks a loopback endpoint for the replies. The rows that come
back go through the ordinary readers.
"""

import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from envlint.errors import EnvlintError, Location
from envlint.graders.process import has_hosted_judge, source_digest, verifiers_version
from envlint.graders.protocol import Grader, Group, NeedsModel, Scores, Target, Traits, Turn
from envlint.graders.scripted_endpoint import scripted_endpoint
from envlint.graders.worker import Worker
from envlint.readers.fields import look_up
from envlint.readers.files import STDIN
from envlint.readers.producers.results import ResultsReader
from envlint.readers.producers.traces import TracesReader
from envlint.readers.transcript import Message, Transcript
from envlint.readers.values import Json, dig

_NAME = re.compile(r"([\w][\w.-]*/)?\w[\w.@+-]*(?<!\.toml)")
_SETUP_FACTOR = 10  # Before its first turn, a rollout may be starting containers and tool servers.
# A reward that compares rollouts needs a second one, and a blank one takes nothing from the first.
_PEER = [Turn(Message("assistant", " "))]


def locate(target: Target, folder: Path) -> Target | None:
    if _is_path(target.name, folder):
        name, home = _module_at(folder / target.name)
        target = target._replace(
            name=name, given=str(folder / target.name), home=home, import_from=home
        )
    return target if _NAME.fullmatch(target.name) else None


@contextmanager
def load(target: Target, log_folder: Path) -> Iterator[Grader]:
    environment = Environment(target, log_folder)
    with scripted_endpoint(environment.next_turn) as url, closing(environment):
        environment.settings["model_url"] = url
        yield environment


class _Play:
    """How far a group has come."""

    def __init__(self, group: Group) -> None:
        self.group = group
        self.sessions: dict[str, int] = {}  # the script that each was given
        self.turns: Counter[str] = Counter()
        self.ran_out: set[int] = set()
        self.has_tools = False


class Environment(Worker):
    def __init__(self, target: Target, log_folder: Path) -> None:
        super().__init__(target, log_folder)
        self.source = source_digest(target) or None
        self.at_once = target.max_concurrent
        self.is_legacy = True
        self.names = (f"scripted-{number}" for number in count())
        self.plays: dict[str, _Play] = {}  # by the name that stands for the model
        self.lock = threading.Lock()

    @property
    def traits(self) -> Traits:
        """From verifiers 0.4, episodes are independent, and an exception is a rollout's error."""
        versions = {"source": self.source, "verifiers": verifiers_version(self.log)}
        return Traits(
            self.is_legacy,
            swallows_errors=self.is_legacy,
            is_paid_for=has_hosted_judge(self.log),
            header=versions | self.header(),
        )

    def tasks(self, most: int, spread: bool = False) -> list[Transcript]:
        rows = self.start({"list": most, "spread": spread})["rows"]
        self.is_legacy = self.description["format"] == "results"
        if len(agents := self.description.get("agents", ())) > 1:
            raise NeedsModel(f"{self.target.name} has several agents ({', '.join(agents)})")
        return [self._task(row) for row in rows]

    def request_for(self, place: int, group: Group) -> Json:
        with self.lock:
            self.plays[name := next(self.names)] = _Play(group)
        size = max(len(group), 2 if self.description.get("compares_rollouts") else 1)
        return {"name": name, "task": group[0].task, "size": size}

    def next_turn(self, request: Json, session: str) -> Turn | None:
        with self.lock:
            if (play := self.plays.get(request.get("model", ""))) is None:
                return None
            self.last_active = time.monotonic()
            play.has_tools |= bool(request.get("tools"))
            scripts = [each.turns for each in play.group]
            # An episode may try its task several times over, and each try gets the same script.
            place = play.sessions.setdefault(session, len(play.sessions) if self.is_legacy else 0)
            script = scripts[place] if place < len(scripts) else _PEER
            play.turns[session] += 1
            if play.turns[session] <= len(script):
                return script[play.turns[session] - 1]
            play.ran_out.add(place)
            return None

    def scores_in(self, answer: Json, group: Group) -> Scores:
        with self.lock:
            play = self.plays.pop(answer["name"])
        if "" in play.sessions:
            raise NeedsModel(f"{self.target.name} asks the model questions of its own, as a judge")
        rows = {play.sessions.get(row.get("trajectory_id")): row for row in answer["rows"]}
        # Rows with no session are alike: a v1 play has only one, and a legacy one had no turn.
        found = [rows.get(place, rows.get(None)) for place in range(len(group))]
        return Scores(
            rollouts=[row and self._read(row) for row in found],
            raised=self.errors_in(answer),
            has_tools=play.has_tools,
            ran_out=frozenset(play.ran_out),
        )

    def time_limit(self) -> float:
        has_begun = any(each.turns for each in self.plays.values())
        return self.timeout_s * (1 if has_begun else _SETUP_FACTOR)

    def close(self) -> None:
        super().close()
        with self.lock:
            self.plays.clear()

    def _task(self, row: Json) -> Transcript:
        """A saved row's metadata lacks the data set's other columns."""
        task, right = self._read(row), self.target.right
        found = right and look_up(dig(row, "task", "data") or row, right)
        return task._replace(info={**task.info, right: found}) if right and found else task

    def _read(self, row: Json) -> Transcript:
        reader = ResultsReader if self.is_legacy else TracesReader
        for rollout in reader(self.table_of([row]), STDIN):
            weights = rollout.weights or self.description.get("weights")
            return rollout._replace(weights=weights or None)
        raise self.failure(f"{self.target.name} gave a rollout that cannot be read")


def _is_path(env: str, folder: Path) -> bool:
    """A bare name is always an installed environment's, even beside a folder of that name."""
    return ("/" in env or env == "." or env.endswith(".py")) and (folder / env).exists()


def _module_at(path: Path) -> tuple[str, str]:
    """The name of the environment in a file or folder, and the folder to import it from."""
    found = path.resolve()
    found = found.parent if found.name == "__init__.py" else found
    if found.suffix == ".py" or (found / "__init__.py").is_file():
        return found.stem, str(found.parent)
    name = found.name.replace("-", "_")
    for folder in (found, found / "src"):
        if (folder / f"{name}.py").is_file() or (folder / name / "__init__.py").is_file():
            return found.name, str(folder)
    message = f"there is no {name}.py or {name}/ here; name the environment's own file or package"
    raise EnvlintError(message, Location(str(path)))
