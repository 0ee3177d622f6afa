"""Ask a grader in a process of its own, and start that again if it hangs or dies.

Each message is a line of JSON. The driver first describes the grader, and then answers requests.
"""

import json
import select
import socket
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from envlint.errors import EnvlintError
from envlint.graders.process import LOG, TICK_S, running_driver, stated_cause
from envlint.graders.protocol import Group, Scores, Target
from envlint.readers.values import Json

_GRACE_S = 5  # A hung grader may not heed the first signal, and nothing of its work is wanted.


class _Lost(Exception):
    """The driver has died, or with no cause, has gone silent."""


class Worker:
    """A kind of grader fills in `request_for` and `scores_in`, and so becomes a `Grader`."""

    def __init__(self, target: Target, folder: Path, **settings: Any) -> None:
        self.target, self.folder, self.settings = target, folder, settings
        self.description: Json = {}
        self.driver = ExitStack()
        self.listing: Json = {}  # the request for tasks, which a new process must be sent again
        self.running: dict[int, Group] = {}  # by place
        self.last_active = 0.0
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / LOG).write_bytes(b"")

    def request_for(self, place: int, group: Group) -> Json:
        raise NotImplementedError

    def scores_in(self, answer: Json) -> tuple[int, Scores]:
        raise NotImplementedError

    def time_limit(self) -> float:
        return self.target.timeout_s

    def start(self, listing: Json) -> Json:
        """Load the grader if need be, and give its answer to a request for tasks."""
        self.listing = listing
        try:
            if not self.description:
                self._load()
            self._send(listing)
            return self._receive(patient=True)
        except _Lost as lost:
            raise self.failure(str(lost)) from None

    def score(
        self, groups: Iterable[Group], is_wanted: Callable[[int], bool]
    ) -> Iterator[tuple[int, Scores]]:
        waiting, suspects = deque(enumerate(groups)), deque[tuple[int, Group]]()
        while waiting or suspects or self.running:
            try:
                while (queue := suspects or waiting) and self._has_room(alone=bool(suspects)):
                    place, group = queue.popleft()
                    if is_wanted(place):
                        self._begin(place, group)
                        if queue is suspects:
                            break
                if self.running:
                    place, scores = self.scores_in(self._receive())
                    del self.running[place]
                    yield place, scores
            except _Lost as lost:
                unfinished = list(self.running.items())
                self.close()
                if len(unfinished) > 1:  # Any of them may be to blame, so each is tried alone.
                    suspects.extend(unfinished)
                    continue
                place, group = unfinished[0]
                unscored = [None] * len(group.scripts)
                yield place, Scores(unscored, lost.args, hung=not lost.args, lost=True)

    def close(self) -> None:
        self.driver.close()
        self.running.clear()
        self.description = {}

    def failure(self, cause: str) -> EnvlintError:
        return EnvlintError(f"{cause.rstrip('.')}. The log is {self.folder / LOG}")

    def _load(self) -> None:
        self.socket, theirs = map(self.driver.enter_context, socket.socketpair())
        self.received = bytearray()
        self.child, self.job = self.driver.enter_context(
            running_driver(
                self.target, self.folder, _GRACE_S, socket=theirs.fileno(), **self.settings
            )
        )
        self.description = self._receive(patient=True)

    def _has_room(self, alone: bool) -> bool:
        busy = sum(len(each.scripts) for each in self.running.values())
        return busy < (1 if alone else self.target.max_concurrent)

    def _begin(self, place: int, group: Group) -> None:
        if not self.description:
            self.start(self.listing)
        self.running[place] = group
        self._send(self.request_for(place, group))

    def _send(self, message: Json) -> None:
        self.socket.sendall(json.dumps(message).encode() + b"\n")

    def _receive(self, patient: bool = False) -> Json:
        """Loading a grader or its tasks can take any time, so those waits are `patient`."""
        self.last_active, searched = time.monotonic(), 0
        while (end := self.received.find(b"\n", searched)) < 0:
            searched = len(self.received)
            if select.select([self.socket], [], [], TICK_S)[0]:
                self.received += self.socket.recv(1 << 20)
            elif self.child.poll() is not None:
                raise self._death()
            elif not patient and time.monotonic() - self.last_active > self.time_limit():
                raise _Lost
        # A path in the copy is shown as the user knows it, which is also the same in every run.
        message: Json = json.loads(self.received[:end].replace(self.job.scratch_dir.encode(), b""))
        del self.received[: end + 1]
        return message

    def _death(self) -> Exception:
        self.driver.close()  # Only then is its log complete.
        if refusal := stated_cause(self.folder):
            return self.failure(refusal)
        code = self.child.returncode
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return _Lost(f"the environment's process {ending}")
