"""Find the hosted judges and sandboxes that an environment would use, and refuse them."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import wraps
from importlib import import_module
from types import ModuleType
from typing import Any

from .causes import Refusal
from .job import Job
from .user_flags import is_set_by_user

_LOCAL_RUNTIMES = ("subprocess", "docker", "podman", "apptainer")


def refuse_remote_services(job: Job, services: list[str]) -> None:
    if services and not job.allow_remote:
        raise Refusal(f"{job.env} would use {' and '.join(services)}; --allow-remote lets it")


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
    elif isinstance(value, str) and not is_set_by_user(job, path):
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
    scripted = job.channel and job.channel["model_url"]
    given = (job.endpoint, scripted, os.environ.get("OPENAI_BASE_URL", "").rstrip("/"))
    return url.rstrip("/") in given
