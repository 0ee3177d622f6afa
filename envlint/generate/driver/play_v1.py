"""Load an environment of verifiers 0.4 or later for scripted rollouts."""

import os
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from importlib import import_module
from itertools import islice
from typing import Any

from .harness import require_uv
from .job import Channel, Job
from .play import Json, Playable, spread_over
from .v1 import prepare_v1_run, resolve_config

_LOOKED_AT = 10  # tasks for each one that is taken, since a taskset can be endless


@asynccontextmanager
async def playable_v1_env(job: Job, channel: Channel) -> AsyncIterator[Playable]:
    config = resolve_config(prepare_v1_run(job))
    os.environ.setdefault("VF_RUN_ID", uuid.uuid4().hex)  # vf-eval sets it, and runtimes read it.
    env = import_module("verifiers.v1.utils.loaders").load_environment(config.env)
    client = config.client.model_copy(update={"base_url": channel["model_url"]})
    model_context = import_module("verifiers.v1.clients").ModelContext
    as_json = import_module("verifiers.v1.utils.trace_store").type_adapter

    async def play(task: Any, name: str, _: int) -> Json:
        context = model_context(client=client, model=name, sampling=config.sampling)
        episode = await env.run_episode(task, context)  # With no retries, which would hide errors.
        row = as_json(type(episode)).dump_python(episode, mode="json", exclude_none=True)
        return {"rows": [row], "raised": []}

    def as_row(task: Any) -> Json:
        data = task.data.model_dump(mode="json", exclude_none=True)
        return {"task": {"data": data, "key": task.key}, "traces": [], "ok": True}

    tasks = iter(env.taskset.select(config.select.model_copy(update={"limit": None})))
    async with env.serving(), _plain_chats_in_this_process():
        yield Playable(
            description={"format": "traces", "agents": list(config.env.agent_harnesses())},
            tasks=_spread(tasks, job.samples) if channel["spread"] else tasks,
            as_row=as_row,
            play=play,
        )


def _spread(tasks: Iterator[Any], most: int) -> Iterator[Any]:
    first = list(islice(tasks, _LOOKED_AT * most))
    yield from (first[place] for place in spread_over(len(first), most))


@asynccontextmanager
async def _plain_chats_in_this_process() -> AsyncIterator[None]:
    """The `null` harness starts Python for each rollout, which takes a second or more.

    With no tools, all that its program does is to send one request, so that is sent from here.
    """
    harness = import_module("verifiers.v1.harnesses.null").NullHarness
    to_wire = import_module("verifiers.v1.dialects.chat").message_to_wire
    result = import_module("verifiers.v1.runtimes").ProgramResult
    launch_program = harness.launch

    async def launch(self: Any, *arguments: Any, **options: Any) -> Any:
        context, _, runtime, url, secret, tool_servers, data = arguments
        if tool_servers or any(options.values()) or runtime.info.type != "subprocess":
            require_uv("null")
            return await launch_program(self, *arguments, **options)
        system, prompt = self.resolve_prompt(data)
        chat = [{"role": "system", "content": system}] if system else []
        if isinstance(prompt, str):
            chat.append({"role": "user", "content": prompt})
        else:
            chat += map(to_wire, prompt or ())
        response = await http.post(
            f"{url}/chat/completions",
            json={"model": context.model, "messages": chat},
            headers={"authorization": f"Bearer {secret}"},
        )
        # The program also takes a full context, which is a 400, for the end of the rollout.
        failed = response.is_error and "context length" not in response.text
        return result(exit_code=int(failed), stdout="", stderr=response.text)

    async def setup(self: Any, runtime: Any) -> None:
        """The program installs its own packages, if it is needed after all."""

    async with import_module("httpx").AsyncClient(timeout=None, trust_env=False) as http:
        harness.launch, harness.setup = launch, setup
        yield
