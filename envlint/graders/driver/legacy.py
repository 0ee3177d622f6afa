"""An environment of verifiers 0.1.14 to 0.3: for its vf-eval, or for scripted rollouts."""

import argparse
import json
import logging
import sys
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import Any

from .guards import (
    refuse_judges_built_later,
    refuse_remote_services,
    refuse_rubrics_built_later,
    services_in_legacy_env,
)
from .job import KEY_VARIABLE, SESSION_HEADER, Job, Json, describe_error, root_cause, spread_over
from .play import Playable
from .source import defined_at, source_files

_raised: ContextVar[list[str]] = ContextVar("raised")


def prepare_legacy_run(job: Job) -> list[str]:
    """Load and check the environment. Returns vf-eval's arguments."""
    env = load_legacy_env(job)
    # Loading can take minutes, so vf-eval is made to reuse the environment that is loaded here.
    legacy_verifiers().load_environment = lambda *_, **__: env
    _tag_reward_errors_with_task(env)
    _rename_cap(job)
    print(f"running {len(env.get_eval_dataset(n=job.samples))}x{job.rollouts} rollouts")

    # Without --max-tokens, vf-eval removes the environment's own cap, so that is passed back in.
    env_cap = env.sampling_args.pop("max_completion_tokens", env.sampling_args.get("max_tokens"))
    max_tokens = env_cap if job.max_tokens is None else job.max_tokens
    values = {
        "--model": job.model,
        "--api-base-url": job.endpoint,
        "--api-key-var": KEY_VARIABLE,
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
    return [job.name, *flags, *switches, *job.user_flags]


def load_legacy_env(job: Job) -> Any:
    verifiers = legacy_verifiers()
    refuse_rubrics_built_later(job, verifiers)
    refuse_judges_built_later(job)  # verifiers 0.2 and 0.3 have v1's judges too.
    try:
        env = verifiers.load_environment(env_id=job.name, **job.env_args)
    except Exception as error:
        _refuse_taskset(job, error)
        raise
    refuse_remote_services(job, list(services_in_legacy_env(job, env)))
    return env


def _refuse_taskset(job: Job, error: Exception) -> None:
    """verifiers would only say that it has no load_environment, or cannot be imported."""
    code = b"".join(file.read_bytes() for file in source_files(job.name))
    if b"Taskset" in code and b"def load_environment" not in code:
        traceback.print_exc()
        sys.exit(
            f"{job.name} is a taskset, which needs `verifiers>=0.4`, and {sys.executable} has "
            f"{metadata.version('verifiers')}; install that, or point --python at a venv that has "
            f"it. As a legacy environment, it failed with {describe_error(root_cause(error))}"
        )


def legacy_verifiers() -> Any:
    # In 0.3, vf-eval calls verifiers.legacy, and the top-level package only forwards to it.
    is_split = hasattr(import_module("verifiers"), "__path__") and find_spec("verifiers.legacy")
    return import_module("verifiers.legacy" if is_split else "verifiers")


def _rename_cap(job: Job) -> None:
    if not job.cap_name or "openai" not in sys.modules:
        return
    client = sys.modules["openai"].AsyncOpenAI
    post = client.post

    async def post_renamed(self: Any, path: str, *args: Any, **options: Any) -> Any:
        is_ours = str(self.base_url).rstrip("/") == job.endpoint and path == "/chat/completions"
        if is_ours and isinstance(options.get("body"), dict):
            options["body"] = job.with_cap_renamed(options["body"])
        return await post(self, path, *args, **options)

    client.post = post_renamed


def _tag_reward_errors_with_task(env: Any) -> None:
    """So that a resumed run can drop the exceptions of the tasks that it runs again."""
    tag = ContextVar("tag", default="")
    run_group = env.run_group

    async def run_tagged_group(group_inputs: Any, *args: Any, **kwargs: Any) -> Any:
        tag.set(f"[task {group_inputs[0].get('example_id')}] ")
        return await run_group(group_inputs, *args, **kwargs)

    def add_tag(record: logging.LogRecord) -> None:
        record.msg = tag.get() + record.msg

    env.run_group = run_tagged_group
    _on_reward_error(add_tag)


def _on_reward_error(action: Callable[[logging.LogRecord], None]) -> None:
    """verifiers scores a reward function's exception as 0, and records it only in its log."""
    make_record = logging.getLogRecordFactory()

    def make_and_act(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if isinstance(record.msg, str) and record.msg.startswith("Error calling"):
            action(record)
        return record

    logging.setLogRecordFactory(make_and_act)


@asynccontextmanager
async def playable_legacy_env(job: Job) -> AsyncIterator[Playable]:
    env = load_legacy_env(job)
    env.set_kwargs(**_extra_env_kwargs(job))
    _on_reward_error(_note_raised)
    verifiers = legacy_verifiers()
    client = import_module(f"{verifiers.__name__}.clients").resolve_client(
        verifiers.ClientConfig(
            api_base_url=job.model_url,
            api_key_var=KEY_VARIABLE,
            max_retries=0,
            extra_headers_from_state={SESSION_HEADER: "trajectory_id"},
        )
    )

    async def play(task: Json, name: str, size: int) -> Json:
        _raised.set([])
        rows = await env.run_group(
            [task] * size, client, name, dict(env.sampling_args), state_columns=["trajectory_id"]
        )
        return {"rows": rows, "raised": _raised.get()}

    yield Playable(
        description={
            "format": "results",
            "weights": _weights(env.rubric),
            "defined_at": _heaviest_function_at(env.rubric),
            "compares_rollouts": getattr(env.rubric, "has_group_rewards", False),
        },
        tasks=_tasks(env),
        spread=lambda most: _spread_tasks(env, most),
        as_row=lambda task: {**task, "completion": []},
        play=play,
    )


def _tasks(env: Any) -> Iterator[Json]:
    """Those that vf-eval would run, and then the training tasks, which a saved run may be of."""
    yield from env.get_eval_dataset()
    if env.eval_dataset is not None and env.build_dataset() is not None:
        yield from env.get_dataset()


def _spread_tasks(env: Any, most: int) -> Iterator[Json]:
    dataset = env.get_eval_dataset()
    yield from dataset.select(spread_over(len(dataset), most))


def _weights(rubric: Any) -> dict[str, float]:
    """Saved rows lack them. A function that several rubrics use has no one weight."""
    pairs = set(_weighted(rubric))
    return dict(sorted(pairs)) if len(dict(pairs)) == len(pairs) else {}


def _heaviest_function_at(rubric: Any) -> tuple[str, int] | None:
    rubrics = [rubric]
    for each in rubrics:  # The list grows as it is walked.
        rubrics += getattr(each, "rubrics", ())
    pairs = [pair for each in rubrics for pair in zip(each.weights, each.funcs, strict=False)]
    return defined_at(max(pairs, key=lambda pair: pair[0])[1]) if pairs else None


def _weighted(rubric: Any) -> Iterator[tuple[str, float]]:
    """Without what verifiers' monitors count, such as turns, which is no part of the reward."""
    if members := getattr(rubric, "rubrics", None):
        for member in members:
            yield from _weighted(member)
    elif any(rubric.weights) or not type(rubric).__name__.endswith("MonitorRubric"):
        names = rubric._get_reward_func_names()  # noqa: SLF001 (verifiers has no public one)
        yield from zip(names, rubric.weights, strict=False)


def _extra_env_kwargs(job: Job) -> Json:
    """The one flag of vf-eval's that changes the environment, and not the model or the output."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("-x", "--extra-env-kwargs", type=json.loads, default={})
    return dict(parser.parse_known_args(job.user_flags)[0].extra_env_kwargs)


def _note_raised(record: logging.LogRecord) -> None:
    _raised.get([]).append(record.msg.partition("reward function ")[2] or record.msg)
