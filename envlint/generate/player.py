"""Play scripted rollouts through the real environment, and cut off any that hang."""

import io
import json
import select
import socket
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from envlint.errors import EnvlintError
from envlint.generate import run_folder
from envlint.generate.driver.job import Channel
from envlint.generate.process import TICK_S, job_for, running_driver, scratch_folder
from envlint.generate.request import GenerationRequest
from envlint.generate.scripted_endpoint import Turn, scripted_endpoint
from envlint.readers.containers.table import JsonLines
from envlint.readers.files import STDIN
from envlint.readers.producers.results import ResultsReader
from envlint.readers.producers.traces import TracesReader
from envlint.readers.transcript import Message, Transcript
from envlint.readers.values import Json, error_text

_GRACE_S = 5  # A hung grader may not heed the first signal, and nothing of its work is wanted.
_SETUP_FACTOR = 10  # Before its first turn, a rollout may be starting containers and tool servers.
# A reward that compares rollouts needs a second one, and a blank one takes nothing from the first.
_PEER = [Turn(Message("assistant", " "))]


class Play(NamedTuple):
    """Rollouts of one task that are scored together, each given by its assistant turns."""

    task: int
    scripts: Sequence[Sequence[Turn]]


class Played(NamedTuple):
    # One for each script. None where the environment raised, died or hung before it was scored.
    rollouts: Sequence[Transcript | None]
    raised: Sequence[str] = ()
    hung: bool = False
    has_tools: bool = False
    ran_out: frozenset[int] = frozenset()  # the scripts that were asked for one turn more
    lost: bool = False  # it hung or died, so the environment must be loaded again


@dataclass
class _Running:
    place: int  # among the plays that were asked for
    play: Play
    sessions: dict[str, int] = field(default_factory=dict)  # the script that each was given
    turns: Counter[str] = field(default_factory=Counter)
    ran_out: set[int] = field(default_factory=set)
    has_tools: bool = False


class NeedsModel(EnvlintError):
    """Scripted replies cannot stand in for all that this environment asks of a model."""


class _Lost(Exception):
    """The driver has died, or with no cause, has gone silent."""


class Player:
    """The environment, loaded in a process of its own. It is loaded again after a hang."""

    def __init__(self, request: GenerationRequest, folder: Path) -> None:
        self.request, self.folder = request, folder
        self.description: Json = {}
        self.model_url = ""
        self.driver = ExitStack()
        self.listed = 0
        self.spreads_tasks = False  # set before the first are asked for
        self.names = (f"scripted-{number}" for number in count())
        self.running: dict[str, _Running] = {}
        self.lock = threading.Lock()
        self.last_active = 0.0

    def tasks(self, most: int) -> list[Transcript]:
        """The first tasks, each as a rollout with no turns."""
        self.listed = max(most, self.listed)
        try:
            if not self.description:
                self._start()
            self._send({"list": most})
            return [self._read(row) for row in self._receive(patient=True)["rows"]]
        except _Lost as lost:
            raise self._failure(str(lost)) from None

    def play(
        self, plays: Iterable[Play], is_wanted: Callable[[int], bool] = lambda _: True
    ) -> Iterator[tuple[int, Played]]:
        """Each play's place and its result, as they finish."""
        waiting, suspects = deque(enumerate(plays)), deque[tuple[int, Play]]()
        while waiting or suspects or self.running:
            try:
                while (queue := suspects or waiting) and self._has_room(alone=bool(suspects)):
                    place, play = queue.popleft()
                    if is_wanted(place):
                        self._begin(place, play)
                        if queue is suspects:
                            break
                if self.running:
                    yield self._finish(self._receive())
            except _Lost as lost:
                unfinished = [(each.place, each.play) for each in self.running.values()]
                self.close()
                if len(unfinished) > 1:  # Any of them may be to blame, so each is tried alone.
                    suspects.extend(unfinished)
                    continue
                place, play = unfinished[0]
                unscored = [None] * len(play.scripts)
                yield place, Played(unscored, lost.args, hung=not lost.args, lost=True)

    def next_turn(self, request: Json, session: str) -> Turn | None:
        with self.lock:
            if (running := self.running.get(request.get("model", ""))) is None:
                return None
            self.last_active = time.monotonic()
            running.has_tools |= bool(request.get("tools"))
            scripts = running.play.scripts
            # An episode may try its task several times over, and each try gets the same script.
            first_free = len(running.sessions) if self.plays_groups else 0
            place = running.sessions.setdefault(session, first_free)
            script = scripts[place] if place < len(scripts) else _PEER
            running.turns[session] += 1
            if running.turns[session] <= len(script):
                return script[running.turns[session] - 1]
            running.ran_out.add(place)
            return None

    @property
    def plays_groups(self) -> bool:
        """Whether a play can hold several scripts. From verifiers 0.4, episodes are independent."""
        return self.description.get("format") == "results"

    def close(self) -> None:
        self.driver.close()
        self.running.clear()
        self.description = {}

    def _start(self) -> None:
        self.socket, theirs = map(self.driver.enter_context, socket.socketpair())
        self.received = bytearray()
        request = replace(self.request, endpoint=self.request.endpoint or self.model_url)
        channel = Channel(
            socket=theirs.fileno(), model_url=self.model_url, spread=self.spreads_tasks
        )
        self.scratch = self.driver.enter_context(scratch_folder(self.folder))
        job = job_for(request, self.folder, self.scratch, None)
        job = replace(job, channel=channel, grace_s=_GRACE_S)
        self.child = self.driver.enter_context(running_driver(request, job))
        self.description = self._receive(patient=True)
        if len(agents := self.description.get("agents", ())) > 1:
            raise NeedsModel(f"{request.env} has several agents ({', '.join(agents)})")

    def _has_room(self, alone: bool) -> bool:
        busy = sum(len(each.play.scripts) for each in self.running.values())
        return busy < (1 if alone else self.request.max_concurrent)

    def _begin(self, place: int, play: Play) -> None:
        if not self.description:
            self.tasks(self.listed)
        name = next(self.names)
        self.running[name] = _Running(place, play)
        size = max(len(play.scripts), 2 if self.description.get("compares_rollouts") else 1)
        self._send({"name": name, "task": play.task, "size": size})

    def _finish(self, result: Json) -> tuple[int, Played]:
        with self.lock:
            done = self.running.pop(result["name"])
        if "" in done.sessions:
            raise NeedsModel(f"{self.request.env} asks the model questions of its own, as a judge")
        rows = {done.sessions.get(row.get("trajectory_id")): row for row in result["rows"]}
        # Rows with no session are alike: a v1 play has only one, and a legacy one had no turn.
        found = [rows.get(place, rows.get(None)) for place in range(len(done.play.scripts))]
        return done.place, Played(
            rollouts=[row and self._read(row) for row in found],
            raised=[error_text(self.request.redact_key(each)) or "" for each in result["raised"]],
            has_tools=done.has_tools,
            ran_out=frozenset(done.ran_out),
        )

    def _read(self, row: Json) -> Transcript:
        reader = ResultsReader if self.plays_groups else TracesReader
        line = self.request.redact_key(json.dumps(row)).encode()
        for rollout in reader(JsonLines(io.BytesIO(line), STDIN), STDIN):
            weights = rollout.weights or self.description.get("weights")
            return rollout._replace(weights=weights or None)
        raise self._failure(f"{self.request.env} gave a rollout that cannot be read")

    def _send(self, message: Json) -> None:
        self.socket.sendall(json.dumps(message).encode() + b"\n")

    def _receive(self, patient: bool = False) -> Json:
        """Loading an environment or its tasks can take any time, so those waits are `patient`."""
        self.last_active, searched = time.monotonic(), 0
        while (end := self.received.find(b"\n", searched)) < 0:
            searched = len(self.received)
            if select.select([self.socket], [], [], TICK_S)[0]:
                self.received += self.socket.recv(1 << 20)
            elif self.child.poll() is not None:
                raise self._death()
            elif not patient and self._is_overdue():
                raise _Lost
        # A path in the copy is shown as the user knows it, which is also the same in every run.
        message: Json = json.loads(self.received[:end].replace(bytes(self.scratch), b""))
        del self.received[: end + 1]
        return message

    def _is_overdue(self) -> bool:
        has_begun = any(each.turns for each in self.running.values())
        limit = self.request.grader_timeout_s * (1 if has_begun else _SETUP_FACTOR)
        return time.monotonic() - self.last_active > limit

    def _death(self) -> Exception:
        self.driver.close()  # Only then is its log complete.
        if refusal := run_folder.stated_cause(self.folder):
            return self._failure(refusal)
        code = self.child.returncode
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return _Lost(f"the environment's process {ending}")

    def _failure(self, cause: str) -> EnvlintError:
        return EnvlintError(f"{cause.rstrip('.')}. The log is {self.folder / run_folder.LOG}")


@contextmanager
def open_player(request: GenerationRequest, folder: Path) -> Iterator[Player]:
    """`folder` is for the log."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / run_folder.LOG).write_bytes(b"")
    player = Player(replace(request, model="scripted"), folder)
    with scripted_endpoint(player.next_turn) as player.model_url:
        try:
            yield player
        finally:
            player.close()
