"""Ask a grader in a process of its own, and start that again if it hangs or dies.

Each message is a line of JSON. The driver first describes the grader. It then answers a request
for tasks with their `rows`, and a list of `groups` with one or more lists of those it has `scored`.
"""

import io
import json
import os
import select
import socket
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from math import inf
from pathlib import Path
from typing import Any

from envlint.errors import EnvlintError
from envlint.graders.process import TICK_S, log_lines, running_driver, stated_cause
from envlint.graders.protocol import Group, Limits, Scores, Target
from envlint.readers.containers.table import JsonLines
from envlint.readers.files import STDIN
from envlint.readers.values import Json, error_text


class _Lost(Exception):
    """The driver has died, or with no cause, has gone silent."""


class Worker:
    """A kind of grader fills in `request_for` and `scores_in`, and so becomes a `Grader`."""

    grace_s = 5.0  # to clean up in. A hung grader may not heed the first signal.
    at_once = 1  # the rollouts that may be under way

    def __init__(self, target: Target, folder: Path, **settings: Any) -> None:
        self.target, self.log, self.settings = target, folder / "grader.log", settings
        self.description: Json = {}
        self.driver, self.is_loaded = ExitStack(), False
        self.listing: Json | None = None  # the request for tasks, which a new process needs too
        self.running: dict[int, Group] = {}  # by place
        self.last_active = 0.0
        self.timeout_s, self.deadline = target.timeout_s, inf
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.log.write_bytes(b"")

    def request_for(self, place: int, group: Group) -> Json:
        """The driver gets it with `place` added, and gives that back with its answer."""
        raise NotImplementedError

    def scores_in(self, answer: Json, group: Group) -> Scores:
        raise NotImplementedError

    def time_limit(self) -> float:
        return self.timeout_s * sum(map(len, self.running.values()))

    def start(self, listing: Json | None = None) -> Json:
        """Load the grader if need be, and give its answer to a request for tasks."""
        self.listing = listing
        try:
            if not self.is_loaded:
                self._load()
            if listing is None:
                return {}
            self._send(listing)
            return self._receive(patient=True)
        except _Lost as lost:
            raise self.failure(str(lost)) from None

    def score(
        self, groups: Iterable[Group], is_wanted: Callable[[int], bool], limits: Limits
    ) -> Iterator[tuple[int, Scores]]:
        self.timeout_s = min(limits.timeout_s, self.target.timeout_s)
        self.deadline = limits.deadline
        waiting, suspects = deque(enumerate(groups)), deque[tuple[int, Group]]()
        while self.running or ((waiting or suspects) and time.monotonic() < self.deadline):
            try:
                self._begin(suspects or waiting, 1 if suspects else self.at_once, is_wanted)
                for answer in self._receive()["scored"] if self.running else ():
                    place = answer["place"]
                    yield place, self.scores_in(answer, self.running.pop(place))
            except _Lost as lost:
                unfinished = list(self.running.items())
                self.close()
                if time.monotonic() > self.deadline and not lost.args:
                    return
                if len(unfinished) > 1:  # Any of them may be to blame, so each is tried alone.
                    suspects.extend(unfinished)
                    continue
                place, group = unfinished[0]
                yield place, Scores([None] * len(group), lost.args, hung=not lost.args, lost=True)

    def close(self) -> None:
        self.driver.close()
        self.running.clear()
        self.is_loaded = False

    def header(self) -> Json:
        """Where the grader's code is, as a path from the working folder if it lies in that."""
        if not self.description.get("defined_at"):
            return {}
        file, line = self.description["defined_at"]
        is_inside = Path(file).is_relative_to(Path.cwd())
        return {"defined_at": f"{os.path.relpath(file) if is_inside else file}:{line}"}

    def errors_in(self, answer: Json) -> list[str]:
        return [error_text(self.target.redact_key(each)) or "" for each in answer["raised"]]

    def table_of(self, rows: Iterable[Json]) -> JsonLines:
        """The driver's rows, without their keys, for an ordinary reader."""
        lines = "".join(self.target.redact_key(json.dumps(row)) + "\n" for row in rows)
        return JsonLines(io.BytesIO(lines.encode()), STDIN)

    def failure(self, cause: str) -> EnvlintError:
        says_more = sum(not each.isspace() for each in log_lines(self.log)) > 1
        return EnvlintError(f"{cause.rstrip('.')}. The log is {self.log}" if says_more else cause)

    def _load(self) -> None:
        self.socket, theirs = map(self.driver.enter_context, socket.socketpair())
        self.socket.settimeout(self.target.timeout_s)
        self.received = bytearray()
        self.child, self.job = self.driver.enter_context(
            running_driver(
                self.target, self.log, self.grace_s, socket=theirs.fileno(), **self.settings
            )
        )
        self.description = self._receive(patient=True)
        self.is_loaded = True

    def _begin(
        self, queue: deque[tuple[int, Group]], room: int, is_wanted: Callable[[int], bool]
    ) -> None:
        requests = []
        while (
            queue
            and time.monotonic() < self.deadline
            and sum(map(len, self.running.values())) < room
        ):
            place, group = queue.popleft()
            if is_wanted(place):
                if not self.is_loaded:
                    self.start(self.listing)
                self.running[place] = group
                requests.append(self.request_for(place, group) | {"place": place})
        if requests:
            self._send({"groups": requests})

    def _send(self, message: Json) -> None:
        try:
            self.socket.sendall(json.dumps(message).encode() + b"\n")
        except TimeoutError:  # A driver that is stuck reads nothing.
            raise _Lost from None

    def _receive(self, patient: bool = False) -> Json:
        """Loading a grader or its tasks can take any time, so those waits are `patient`."""
        self.last_active, searched = time.monotonic(), 0
        while (end := self.received.find(b"\n", searched)) < 0:
            searched = len(self.received)
            if select.select([self.socket], [], [], TICK_S)[0]:
                self.received += self.socket.recv(1 << 20)
            elif self.child.poll() is not None:
                raise self._death()
            elif not patient and time.monotonic() > min(
                self.last_active + self.time_limit(), self.deadline
            ):
                raise _Lost
        # A path in the copy is shown as the user knows it, which is also the same in every run.
        message: Json = json.loads(self.received[:end].replace(self.job.scratch_dir.encode(), b""))
        del self.received[: end + 1]
        return message

    def _death(self) -> Exception:
        self.driver.close()  # Only then is its log complete.
        if refusal := stated_cause(self.log):
            return self.failure(refusal)
        code = self.child.returncode
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return _Lost(f"the grader's process {ending}")
