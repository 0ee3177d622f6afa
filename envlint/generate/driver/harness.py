"""Keep a v1 agent off remote sandboxes, and keep the model from running code on this machine."""

import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from .causes import Refusal
from .job import Job
from .user_flags import flag_for, is_set_by_user


def safe_agent_settings(job: Job, env: Any, role: str, harness: str) -> dict[str, str]:
    """The settings that replace verifiers' defaults for one agent: a remote sandbox, and a shell.

    A runtime or harness that the user or the environment's author chose is never replaced.
    """
    agent = f"env.{role}"
    settings = {}
    set_by_author = type(env).model_fields[role].default.model_fields_set
    runtime = getattr(env, role).runtime.type
    runtime_was_chosen = "runtime" in set_by_author or is_set_by_user(job, f"{agent}.runtime")
    if runtime == "prime" and not runtime_was_chosen:
        runtime = "subprocess"
        settings[f"{agent}.runtime.type"] = runtime
    if runtime != "subprocess":
        return settings

    loaders = import_module("verifiers.v1.utils.loaders")
    executes_code = loaders.harness_class(harness).EXECUTES_CODE
    if executes_code and not is_set_by_user(job, f"{agent}.harness.id"):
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
    if harness in loaders.builtin_harness_ids() and not (job.channel and harness == "null"):
        require_uv(harness)
    return settings


def require_uv(harness: str) -> None:
    """Otherwise verifiers would download uv's install script and run it."""
    if not (shutil.which("uv") or shutil.which("uv", path=Path.home() / ".local" / "bin")):
        raise Refusal(f"the harness '{harness}' needs uv: `{sys.executable} -m pip install uv`")
