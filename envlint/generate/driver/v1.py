"""Prepare a run for the v1 vf-eval, of verifiers 0.4 and later."""

import json
import os
import re
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from .cap_name import rename_v1_cap
from .causes import describe_error, root_cause
from .env_source import source_files
from .harness import safe_agent_settings
from .job import Job
from .remote_services import (
    refuse_judges_built_later,
    refuse_remote_services,
    services_in_v1_config,
)
from .user_flags import flag_for, is_set_by_user

Settings = dict[str, Any]  # by dotted name, such as client.base_url


def prepare_v1_run(job: Job) -> list[str]:
    """Resolve and check the environment's config. Returns vf-eval's arguments."""
    if not is_set_by_user(job, "push"):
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
    rename_v1_cap(job)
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
        "client.api_key_var": job.key_variable,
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
    arguments = ["--env.taskset.id", job.env]
    for name, value in settings.items():
        arguments += [flag_for(name), _flag_value(value)]
    arguments.append("--no-rich")
    if job.resume_dir:
        arguments.append("--resume")
    if not is_set_by_user(job, "push"):
        arguments.append("--no-push")
    return [*arguments, *job.user_flags]


def _flag_value(value: object) -> str:
    return str(value) if value is None or isinstance(value, str) else json.dumps(value)


def resolve_config(arguments: list[str]) -> Any:
    main = import_module("verifiers.v1.cli.eval.main")
    return main.cli(main.narrow_config(main.EvalConfig, arguments), args=arguments)


def _refuse_legacy_env(job: Job, error: Exception) -> None:
    """verifiers 0.4 would only say that a legacy environment is not installed."""
    if any(b"def load_environment" in file.read_bytes() for file in source_files(job.env)):
        traceback.print_exc()
        sys.exit(
            f"{job.env} has a load_environment, which needs `verifiers<0.4`; install that, or "
            "point --python at a venv that has it. As a taskset, it failed with "
            + describe_error(root_cause(error))
        )
