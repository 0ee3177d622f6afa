"""Load an environment of verifiers 0.1.14 to 0.3 for scripted rollouts."""

import argparse
import json
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from .job import SESSION_HEADER, Channel, Job
from .legacy import legacy_verifiers, load_legacy_env
from .play import Json, Playable, spread_over

_raised: ContextVar[list[str]] = ContextVar("raised")


@asynccontextmanager
async def playable_legacy_env(job: Job, channel: Channel) -> AsyncIterator[Playable]:
    env = load_legacy_env(job)
    env.set_kwargs(**_extra_env_kwargs(job))
    _collect_reward_errors()
    verifiers = legacy_verifiers()
    client = import_module(f"{verifiers.__name__}.clients").resolve_client(
        verifiers.ClientConfig(
            api_base_url=channel["model_url"],
            api_key_var=job.key_variable,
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
            "compares_rollouts": getattr(env.rubric, "has_group_rewards", False),
        },
        tasks=_spread_tasks(env, job.samples) if channel["spread"] else _tasks(env),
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


def _weighted(rubric: Any) -> Iterator[tuple[str, float]]:
    """Without what verifiers' monitors count, such as turns, which is no part of the reward."""
    if members := getattr(rubric, "rubrics", None):
        for member in members:
            yield from _weighted(member)
    elif any(rubric.weights) or not type(rubric).__name__.endswith("MonitorRubric"):
        yield from zip(rubric._get_reward_func_names(), rubric.weights, strict=False)


def _extra_env_kwargs(job: Job) -> Json:
    """The one flag of vf-eval's that changes the environment, and not the model or the output."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("-x", "--extra-env-kwargs", type=json.loads, default={})
    return dict(parser.parse_known_args(job.user_flags)[0].extra_env_kwargs)


def _collect_reward_errors() -> None:
    """verifiers scores a reward function's exception as 0, and records it only in its log."""
    make_record = logging.getLogRecordFactory()

    def make_and_collect(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if isinstance(record.msg, str) and record.msg.startswith("Error calling"):
            _raised.get([]).append(record.msg.partition("reward function ")[2] or record.msg)
        return record

    logging.setLogRecordFactory(make_and_collect)
