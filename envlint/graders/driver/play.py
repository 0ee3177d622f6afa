"""Keep the environment loaded, and run the rollouts that envlint asks for over a socket.

`{"list": N, "spread"}` asks for N tasks, and each group for `size` scored rollouts of a `task`. Its
`name` is sent to envlint's scripted endpoint as the model's, and picks the replies.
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

from .guards import cap_memory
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
    reader, writer = await asyncio.open_connection(
        sock=socket.socket(fileno=job.socket), limit=1 << 24
    )
    tasks: list[Any] = []
    running: set[asyncio.Task[None]] = set()

    def send(message: Json) -> None:
        writer.write(json.dumps(message, default=_serialisable).encode() + b"\n")

    async def play(env: Playable, place: int, name: str, task: int, size: int) -> None:
        exits: list[str] = []
        _exits.set(exits)
        try:
            result = await _noting_exit(env.play(tasks[task], name, size))
        except Exception as error:  # Legacy verifiers lets an environment's exceptions through.
            traceback.print_exc()
            result = {"rows": [], "raised": [describe_error(error)]}
        result = {"rows": [], "raised": exits} if exits else result
        send({"scored": [{"place": place, "name": name} | result]})

    async with loading as env:
        asyncio.get_running_loop().set_task_factory(
            lambda loop, work, **options: asyncio.Task(_noting_exit(work), loop=loop, **options)
        )
        cap_memory(job)
        send(env.description)
        try:
            while line := await reader.readline():
                request = json.loads(line)
                if "list" in request:
                    more = env.spread(request["list"]) if request["spread"] else env.tasks
                    tasks += islice(more, max(request["list"] - len(tasks), 0))
                    send({"rows": [env.as_row(each) for each in tasks[: request["list"]]]})
                for group in request.get("groups", ()):
                    scratch.drop_links()
                    running.add(started := asyncio.create_task(play(env, **group)))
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
        _exits.get([]).append(cause := describe_error(stop))
        raise RuntimeError(cause) from stop


def _serialisable(value: Any) -> Any:
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else str(value)
