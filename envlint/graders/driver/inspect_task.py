"""Evaluate an Inspect task on scripted replies, which a mock model gives to its real solver."""

import json
import os
import sys
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import Any

from .job import Job, Json, spread_over
from .scratch import Scratch
from .serve import serve
from .source import defined_at, import_source

_MODEL = "mockllm/model"
_KEPT = {"id", "epoch", "input", "target", "messages", "output", "scores", "metadata", "error"}
_BLANK = [{"message": {"text": " ", "calls": []}, "is_cut": False, "tokens": 0}]

_play: ContextVar[Json] = ContextVar("play")  # the request that this sample is for, and its state
_unscripted: Json = {"is_solved": True}  # stands for it in a scorer, which has no script


def run(job: Job, scratch: Scratch) -> None:
    scratch.enter()
    file, _, name = job.name.rpartition("@")
    module = import_source(file := scratch.own_path(file), job.scratch_dir)
    if not callable(make := getattr(module, name.replace("-", "_"), None)):
        sys.exit(f"{file}: it defines no task '{name}'")
    os.chdir(Path(file).parent)  # as Inspect does, so that the task finds its data
    task = make(**job.env_args)
    if type(task).__name__ != "Task":
        sys.exit(f"{file}: '{name}' gives a {type(task).__name__}, and not a task of Inspect")
    dataset, solve = list(task.dataset), task.solver
    listed: list[Any] = []
    rows: dict[int, Json] = {}  # by the sample's id in Python; its solver makes its real prompt

    def answer(request: Json) -> Json:
        if "groups" in request:
            plays = [each | {"sample": listed[each["task"]]} for each in request["groups"]]
            return {"scored": _evaluate(job, task, solve, plays, score=True)}
        places = spread_over(len(dataset), request["list"]) if request["spread"] else None
        listed[:] = [dataset[n] for n in places] if places else dataset[: request["list"]]
        plays = [
            {"place": id(s), "sample": s, "turns": _BLANK} for s in listed if id(s) not in rows
        ]
        rows.update((e["place"], e["row"]) for e in _evaluate(job, task, solve, plays, score=False))
        return {"rows": [rows[id(each)] for each in listed]}

    for number, sample in enumerate(dataset, 1):
        sample.id = number if sample.id is None else sample.id
    has_sandbox = bool(task.sandbox or any(each.sandbox for each in dataset))
    serve(job, scratch, {"defined_at": defined_at(make), "has_sandbox": has_sandbox}, answer)


def _evaluate(job: Job, task: Any, solve: Any, plays: list[Json], score: bool) -> list[Json]:
    if not plays:
        return []
    inspect_ai, model = import_module("inspect_ai"), import_module("inspect_ai.model")
    for play in plays:
        play.update(turn=0, has_tools=False, ran_out=False, asks_model=False, is_solved=False)

    @import_module("inspect_ai.solver").solver  # type: ignore[untyped-decorator]
    def scripted() -> Any:
        async def play_it(state: Any, generate: Any) -> Any:
            _play.set(play := plays[state.sample_id - 1])
            try:
                return await solve(state, generate)
            finally:
                play["is_solved"] = True

        return play_it

    samples = [p["sample"].model_copy(deep=True, update={"id": n}) for n, p in enumerate(plays, 1)]
    (log,) = inspect_ai.eval(
        inspect_ai.task_with(task, dataset=samples, solver=scripted(), model=None, epochs=1),
        model=model.get_model(_MODEL, custom_outputs=_next_turn, memoize=False),
        score=score,
        fail_on_error=False,
        max_samples=job.max_concurrent,
        display="none",
        log_dir=str(Path(job.scratch_dir, "inspect-logs")),
        log_realtime=False,
    )
    saved = {each.id: each for each in log.samples or ()}
    if len(saved) < len(plays):
        sys.exit(f"{job.name} could not be evaluated: {log.error and log.error.message}")
    return [
        {key: play[key] for key in ("place", "has_tools", "ran_out")}
        | {"asks_model": play["asks_model"] or "asks_model" in _unscripted}
        | {"row": saved[n].model_dump(mode="json", include=_KEPT) | {"id": play["sample"].id}}
        for n, play in enumerate(plays, 1)
    ]


def _next_turn(messages: Any, tools: Any, *_: Any) -> Any:
    model, play = import_module("inspect_ai.model"), _play.get(_unscripted)
    if play["is_solved"] or play["turn"] >= len(play["turns"]):
        play["asks_model" if play["is_solved"] else "ran_out"] = True
        output = model.ModelOutput.from_content(_MODEL, "", "model_length")
        tokens = 0
    else:
        turn = play["turns"][play["turn"]]
        play.update(turn=play["turn"] + 1, has_tools=play["has_tools"] or bool(tools))
        calls = [
            import_module("inspect_ai.tool").ToolCall(
                c["id"], c["name"], json.loads(c["arguments"])
            )
            for c in turn["message"]["calls"]
        ]
        stop = "max_tokens" if turn["is_cut"] else "tool_calls" if calls else "stop"
        output = model.ModelOutput.from_content(_MODEL, turn["message"]["text"], stop)
        output.message.tool_calls, tokens = calls or None, turn["tokens"]
    output.usage = model.ModelUsage(output_tokens=tokens)  # Or it downloads a tokenizer to count.
    return output
