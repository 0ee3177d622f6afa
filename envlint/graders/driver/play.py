"""Keep the environment loaded, and run the rollouts that envlint asks for over a socket.

Each message is a line of JSON. The driver first describes the environment. It then answers
`{"list": N, "spread"}` with N tasks, and `{"name", "task", "size"}` with that many scored rollouts
of a task. `name` is sent to envlint's scripted endpoint as the model's, and picks the replies.
"""

import asyncio
import json
import socket
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from typing import Any

from .job import Job, Json, Refusal, describe_error
from .scratch import Scratch

_exits: ContextVar[list[str]] = ContextVar("exits")


@dataclass(frozen=True, kw_only=True)
class Playable:
    """A loaded environment, of either generation of verifiers."""

    description: Json
    tasks: Iterator[Any]
    spread: Callable[[int], Iterator[Any]]  # so many tasks, from all over the data set
    as_row: Callable[[Any], Json]  # a task, as a saved rollout with no turns
    play: Callable[[Any, str, int], Awaitable[Json]]  # takes a task, a name and a size


async def serve(job: Job, loading: AbstractAsyncContextManager[Playable], scratch: Scratch) -> None:
    reader, writer = await asyncio.open_connection(sock=socket.socket(fileno=job.socket))
    tasks: list[Any] = []
    running: set[asyncio.Task[None]] = set()

    def send(message: Json) -> None:
        writer.write(json.dumps(message, default=_serialisable).encode() + b"\n")

    async def play(env: Playable, name: str, task: int, size: int) -> None:
        exits: list[str] = []
        _exits.set(exits)
        try:
            result = await _noting_exit(env.play(tasks[task], name, size))
        except Exception as error:  # Legacy verifiers lets an environment's exceptions through.
            traceback.print_exc()
            result = {"rows": [], "raised": [describe_error(error)]}
        send({"name": name} | ({"rows": [], "raised": exits} if exits else result))

    async with loading as env:
        asyncio.get_running_loop().set_task_factory(
            lambda loop, work, **options: asyncio.Task(_noting_exit(work), loop=loop, **options)
        )
        send(env.description)
        try:
            while line := await reader.readline():
                request = json.loads(line)
                if "list" in request:
                    more = env.spread(request["list"]) if request["spread"] else env.tasks
                    tasks += islice(more, max(request["list"] - len(tasks), 0))
                    send({"rows": [env.as_row(each) for each in tasks[: request["list"]]]})
                else:
                    scratch.drop_links()
                    running.add(started := asyncio.create_task(play(env, **request)))
                    started.add_done_callback(running.discard)
        finally:
            for each in running:
                each.cancel()
            await asyncio.gather(*running, return_exceptions=True)


async def _noting_exit(work: Awaitable[Any]) -> Any:
    """`sys.exit` would stop every rollout, and the slow way down would be taken for a hang."""
    try:
        return await work
    except Refusal:
        raise
    except SystemExit as stop:
        how = f"code {stop.code or 0}" if isinstance(stop.code or 0, int) else repr(stop.code)
        _exits.get([]).append(cause := f"the environment's process exited with {how}")
        raise RuntimeError(cause) from stop


def spread_over(size: int, most: int) -> list[int]:
    """Places among so many tasks, since a data set may join several with graders of their own."""
    count = min(size, most)
    return [place * size // count for place in range(count)]


def _serialisable(value: Any) -> Any:
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else str(value)
