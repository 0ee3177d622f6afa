"""An environment of verifiers 0.4 or later: for its vf-eval, or for scripted rollouts."""

import json
import os
import re
import sys
import traceback
import uuid
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from .env_source import source_files
from .guards import (
    refuse_judges_built_later,
    refuse_remote_services,
    require_uv,
    safe_agent_settings,
    services_in_v1_config,
)
from .job import KEY_VARIABLE, Job, Json, describe_error, flag_for, root_cause
from .play import Playable, spread_over

Settings = dict[str, Any]  # by dotted name, such as client.base_url
_LOOKED_AT = 10  # tasks for each one that is taken, since a taskset can be endless


def prepare_v1_run(job: Job) -> list[str]:
    """Resolve and check the environment's config. Returns vf-eval's arguments."""
    if not job.is_set_by_user("push"):
        os.environ["PRIME_RUNS_MODE"] = "disabled"  # A second guard, beside --no-push.
    settings = _run_settings(job)
    try:
        env = resolve_config(_arguments(job, settings)).env
    except (ImportError, AttributeError, TypeError) as error:
        _refuse_legacy_env(job, error)
        raise
    for role, harness in env.agent_harnesses().items():
        settings |= safe_agent_settings(job, env, role, harness.id)
        settings |= _agent_sampling(job, env, role)

    arguments = _arguments(job, settings)
    config = resolve_config(arguments).model_dump(mode="json")
    refuse_remote_services(job, list(services_in_v1_config(job, config["env"], "env")))
    refuse_judges_built_later(job, config["env"])
    _rename_cap(job)
    if job.resume_dir:
        _restore_hidden_secrets(Path(job.resume_dir), config)
    return arguments


def before_each_episode(action: Callable[[], None]) -> None:
    """vf-eval loads the tasks itself, so only this tells when it has."""
    env = import_module("verifiers.v1.env").Env
    run_episode = env.run_episode

    async def act_and_run(*arguments: Any, **options: Any) -> Any:
        action()
        return await run_episode(*arguments, **options)

    env.run_episode = act_and_run


def _rename_cap(job: Job) -> None:
    if job.cap_name in (None, "max_tokens"):
        return
    dialect = import_module("verifiers.v1.dialects.chat").ChatDialect
    apply = dialect.apply_overrides
    dialect.apply_overrides = lambda *args, **options: job.with_cap_renamed(apply(*args, **options))


def _restore_hidden_secrets(run: Path, config: Settings) -> None:
    """vf-eval resumes only under the config that it saved, in which envlint has since hidden keys.

    They are hidden again when this attempt ends.
    """
    current = json.dumps(config, indent=2)
    for path in run.glob("configs/resolved/*.json"):
        parts = path.read_text().split("[redacted]")
        if re.fullmatch(".+".join(map(re.escape, parts)), current):
            path.write_text(current)


def _run_settings(job: Job) -> Settings:
    return {
        "model": job.model,
        "client.base_url": job.endpoint,
        "client.api_key_var": KEY_VARIABLE,
        "select.limit": job.samples,
        "num_rollouts": job.rollouts,
        "max_concurrent": job.max_concurrent,
        "output_dir": job.output_dir,
        "run.dir": "run",
        "run.name": "run",
        **{f"env.taskset.{key}": value for key, value in job.env_args.items()},
        **_sampling(job, "sampling"),
    }


def _sampling(job: Job, prefix: str) -> Settings:
    settings: Settings = {}
    if job.temperature is not None:
        settings[f"{prefix}.temperature"] = job.temperature
    if job.max_tokens:
        settings[f"{prefix}.max_tokens"] = job.max_tokens
    return settings


def _agent_sampling(job: Job, env: Any, role: str) -> Settings:
    """An agent's own sampling settings win over the run's, so the user's are set there too."""
    agent = getattr(env, role)
    if not agent.sampling or agent.model:
        return {}
    settings = _sampling(job, f"env.{role}.sampling")
    if job.max_tokens == 0:
        # extra_body is the only way to set max_tokens to null from the command line.
        settings[f"env.{role}.sampling.extra_body"] = {"max_tokens": None}
    return settings


def _arguments(job: Job, settings: Settings) -> list[str]:
    arguments = ["--env.taskset.id", job.name]
    for name, value in settings.items():
        arguments += [flag_for(name), _flag_value(value)]
    arguments.append("--no-rich")
    if job.resume_dir:
        arguments.append("--resume")
    if not job.is_set_by_user("push"):
        arguments.append("--no-push")
    return [*arguments, *job.user_flags]


def _flag_value(value: object) -> str:
    return str(value) if value is None or isinstance(value, str) else json.dumps(value)


def resolve_config(arguments: list[str]) -> Any:
    main = import_module("verifiers.v1.cli.eval.main")
    return main.cli(main.narrow_config(main.EvalConfig, arguments), args=arguments)


def _refuse_legacy_env(job: Job, error: Exception) -> None:
    """verifiers 0.4 would only say that a legacy environment is not installed."""
    if any(b"def load_environment" in file.read_bytes() for file in source_files(job.name)):
        traceback.print_exc()
        sys.exit(
            f"{job.name} has a load_environment, which needs `verifiers<0.4`; install that, or "
            "point --python at a venv that has it. As a taskset, it failed with "
            + describe_error(root_cause(error))
        )


@asynccontextmanager
async def playable_v1_env(job: Job) -> AsyncIterator[Playable]:
    config = resolve_config(prepare_v1_run(job))
    os.environ.setdefault("VF_RUN_ID", uuid.uuid4().hex)  # vf-eval sets it, and runtimes read it.
    env = import_module("verifiers.v1.utils.loaders").load_environment(config.env)
    client = config.client.model_copy(update={"base_url": job.model_url})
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
            tasks=tasks,
            spread=lambda most: _spread(tasks, most),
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
