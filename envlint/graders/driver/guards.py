"""Keep an environment off hosted judges and sandboxes, and the model's code off this machine."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import wraps
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from .job import Job, Refusal, flag_for

_LOCAL_RUNTIMES = ("subprocess", "docker", "podman", "apptainer")


def refuse_remote_services(job: Job, services: list[str]) -> None:
    if services and not job.allow_remote:
        raise Refusal(f"{job.name} would use {' and '.join(services)}; --allow-remote lets it")


def services_in_legacy_env(job: Job, part: Any) -> Iterator[str]:
    """Those that verifiers' own classes use. `part` is an environment or one of its rubrics."""
    if {"SandboxEnv", "SandboxMixin"} & {each.__name__ for each in type(part).__mro__}:
        yield "a remote sandbox"
    url = getattr(getattr(part, "judge_client", None), "base_url", None)
    if url and not _is_users_endpoint(job, str(url)):
        yield f"a judge at {url}"
    members = [*getattr(part, "envs", ()), *getattr(part, "rubrics", ())]
    for member in filter(None, [getattr(part, "rubric", None), *members]):
        yield from services_in_legacy_env(job, member)


def services_in_v1_config(job: Job, value: Any, path: str) -> Iterator[str]:
    """Those in a resolved config, except any that the user's own flags chose."""
    if isinstance(value, dict | list):
        children = value.items() if isinstance(value, dict) else enumerate(value)
        for key, child in children:
            yield from services_in_v1_config(job, child, f"{path}.{key}")
    elif isinstance(value, str) and not job.is_set_by_user(path):
        is_sandbox = path.endswith((".runtime.type", ".tunnel.type"))
        if is_sandbox and value not in _LOCAL_RUNTIMES:
            yield f"the remote service '{value}' ({path})"
        elif path.endswith(".base_url") and not _is_users_endpoint(job, value):
            yield f"{value} ({path})"


def refuse_judges_built_later(job: Job, approved_config: Any = None) -> None:
    """A judge that task code builds is in no config, and its default address is hosted.

    Not every kind of v1 judge asks through `Judge.complete`, but each makes its client here.
    """
    if not (clients := _module_that_makes_clients()):
        return
    make_client, approved = clients.AsyncOpenAI, json.dumps(approved_config)

    def make_if_allowed(*, base_url: str, **options: Any) -> Any:
        if json.dumps(base_url) not in approved and not _is_users_endpoint(job, base_url):
            refuse_remote_services(job, [f"a judge at {base_url}"])
        return make_client(base_url=base_url, **options)

    vars(clients)["AsyncOpenAI"] = make_if_allowed


def _module_that_makes_clients() -> ModuleType | None:
    """Imported now, since a reward function may import its judge only when it is called."""
    for name in ("base", "config"):  # The second is that of verifiers 0.2.
        with suppress(ImportError):
            if hasattr(module := import_module(f"verifiers.v1.clients.{name}"), "AsyncOpenAI"):
                return module
    return None


def refuse_rubrics_built_later(job: Job, verifiers: Any) -> None:
    """A legacy judge that a reward function keeps to itself is not among the rubrics."""
    if not (rubric := getattr(verifiers, "JudgeRubric", None)):
        return
    judge = rubric.judge

    @wraps(judge)
    async def judge_if_allowed(self: Any, *args: Any, **options: Any) -> Any:
        refuse_remote_services(job, list(services_in_legacy_env(job, self)))
        return await judge(self, *args, **options)

    rubric.judge = judge_if_allowed


def _is_users_endpoint(job: Job, url: str) -> bool:
    given = (job.endpoint, job.model_url, os.environ.get("OPENAI_BASE_URL", "").rstrip("/"))
    return url.rstrip("/") in given


def safe_agent_settings(job: Job, env: Any, role: str, harness: str) -> dict[str, str]:
    """The settings that replace verifiers' defaults for one agent: a remote sandbox, and a shell.

    A runtime or harness that the user or the environment's author chose is never replaced.
    """
    agent = f"env.{role}"
    settings = {}
    set_by_author = type(env).model_fields[role].default.model_fields_set
    runtime = getattr(env, role).runtime.type
    runtime_was_chosen = "runtime" in set_by_author or job.is_set_by_user(f"{agent}.runtime")
    if runtime == "prime" and not runtime_was_chosen:
        runtime = "subprocess"
        settings[f"{agent}.runtime.type"] = runtime
    if runtime != "subprocess":
        return settings

    loaders = import_module("verifiers.v1.utils.loaders")
    executes_code = loaders.harness_class(harness).EXECUTES_CODE
    if executes_code and not job.is_set_by_user(f"{agent}.harness.id"):
        if harness != "bash" or "harness" in set_by_author:
            sys.exit(
                f"the harness '{harness}' would let the model run code on this machine; add "
                f"`-- {flag_for(agent)}.runtime.type docker` to contain it, or "
                f"`-- {flag_for(agent)}.harness.id {harness}` to allow it"
            )
        harness = "null"
        settings[f"{agent}.harness.id"] = harness
        print(
            f"envlint: note: '{role}' ran without the default bash and edit tools; "
            f"`-- {flag_for(agent)}.runtime.type docker` keeps them, in a container"
        )
    # Scripted rollouts start the `null` harness's program only if they have tools.
    if harness in loaders.builtin_harness_ids() and not (job.socket and harness == "null"):
        require_uv(harness)
    return settings


def require_uv(harness: str) -> None:
    """Otherwise verifiers would download uv's install script and run it."""
    if not (shutil.which("uv") or shutil.which("uv", path=Path.home() / ".local" / "bin")):
        raise Refusal(f"the harness '{harness}' needs uv: `{sys.executable} -m pip install uv`")
