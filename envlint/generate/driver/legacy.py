"""Prepare a run for the legacy vf-eval, of verifiers 0.1.14 to 0.3."""

import json
import logging
import sys
import traceback
from contextvars import ContextVar
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import Any

from .cap_name import rename_legacy_cap
from .causes import describe_error, root_cause
from .env_source import source_files
from .job import Job
from .remote_services import (
    refuse_judges_built_later,
    refuse_remote_services,
    refuse_rubrics_built_later,
    services_in_legacy_env,
)


def prepare_legacy_run(job: Job) -> list[str]:
    """Load and check the environment. Returns vf-eval's arguments."""
    env = load_legacy_env(job)
    # Loading can take minutes, so vf-eval is made to reuse the environment that is loaded here.
    legacy_verifiers().load_environment = lambda *_, **__: env
    _tag_reward_errors_with_task(env)
    rename_legacy_cap(job)
    print(f"running {len(env.get_eval_dataset(n=job.samples))}x{job.rollouts} rollouts")

    # Without --max-tokens, vf-eval removes the environment's own cap, so that is passed back in.
    env_cap = env.sampling_args.pop("max_completion_tokens", env.sampling_args.get("max_tokens"))
    max_tokens = env_cap if job.max_tokens is None else job.max_tokens
    values = {
        "--model": job.model,
        "--api-base-url": job.endpoint,
        "--api-key-var": job.key_variable,
        "--env-args": json.dumps(job.env_args),
        "--num-examples": job.samples,
        "--rollouts-per-example": job.rollouts,
        "--max-concurrent": job.max_concurrent,
        "--max-tokens": max_tokens or None,
        "--temperature": job.temperature,
        "--output-dir": job.output_dir,
        "--resume": job.resume_dir,
        "--max-retries": 0,  # Retries would hide empty replies.
    }
    flags = [f"{flag}={value}" for flag, value in values.items() if value is not None]
    switches = ["--save-results", "--disable-tui", "--disable-env-server", "--abbreviated-summary"]
    return [job.env, *flags, *switches, *job.user_flags]


def load_legacy_env(job: Job) -> Any:
    verifiers = legacy_verifiers()
    refuse_rubrics_built_later(job, verifiers)
    refuse_judges_built_later(job)  # verifiers 0.2 and 0.3 have v1's judges too.
    try:
        env = verifiers.load_environment(env_id=job.env, **job.env_args)
    except Exception as error:
        _refuse_taskset(job, error)
        raise
    refuse_remote_services(job, list(services_in_legacy_env(job, env)))
    return env


def _refuse_taskset(job: Job, error: Exception) -> None:
    """verifiers would only say that it has no load_environment, or cannot be imported."""
    code = b"".join(file.read_bytes() for file in source_files(job.env))
    if b"Taskset" in code and b"def load_environment" not in code:
        traceback.print_exc()
        sys.exit(
            f"{job.env} is a taskset, which needs `verifiers>=0.4`, and {sys.executable} has "
            f"{metadata.version('verifiers')}; install that, or point --python at a venv that has "
            f"it. As a legacy environment, it failed with {describe_error(root_cause(error))}"
        )


def legacy_verifiers() -> Any:
    # In 0.3, vf-eval calls verifiers.legacy, and the top-level package only forwards to it.
    is_split = hasattr(import_module("verifiers"), "__path__") and find_spec("verifiers.legacy")
    return import_module("verifiers.legacy" if is_split else "verifiers")


def _tag_reward_errors_with_task(env: Any) -> None:
    """verifiers records a reward function's exception only in its log, and without the task.

    A resumed run needs the task, to drop the exceptions of the tasks that it runs again.
    """
    tag = ContextVar("tag", default="")
    run_group = env.run_group
    make_record = logging.getLogRecordFactory()

    async def run_tagged_group(group_inputs: Any, *args: Any, **kwargs: Any) -> Any:
        tag.set(f"[task {group_inputs[0].get('example_id')}] ")
        return await run_group(group_inputs, *args, **kwargs)

    def make_tagged_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if isinstance(record.msg, str) and record.msg.startswith("Error calling"):
            record.msg = tag.get() + record.msg
        return record

    env.run_group = run_tagged_group
    logging.setLogRecordFactory(make_tagged_record)
