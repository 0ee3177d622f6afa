"""How each trainer calls a reward function, and which of them a signature is for.

A rollout here has its task's `row`, `prompt` and `gold`, and its own `messages`.
"""

import inspect
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from .job import Json

SIGNATURES = (
    "plain f(completion, answer), "
    "TRL's f(prompts, completions, **columns), "
    "verl's f(data_source, solution_str, ground_truth, extra_info), "
    "ms-swift's ORM with __call__(completions, **columns), "
    "OpenRLHF's f(queries, prompts, labels), "
    "slime's f(args, sample), or "
    "Inspect's score(state, target)"
)
_VERL = ("data_source", "solution_str", "ground_truth", "extra_info")
_TRL = ("prompts", "completions", "completion_ids", "trainer_state", "log_extra", "log_metric")
_SWIFT = ("completions", "messages", "finish_reason", "is_truncated", "response_token_ids")
_SWIFT_MORE = ("rollout_infos", "prompt_id", "request_id", "trainer_state")

Call = tuple[Sequence[Any], Json]  # the arguments by position, and by keyword


class Status(Enum):
    """That of slime's Sample."""

    PENDING, COMPLETED, TRUNCATED = "pending", "completed", "truncated"
    ABORTED, FAILED = "aborted", "failed"


@dataclass(frozen=True)
class Convention:
    arguments: Callable[[Any], Call]  # from one rollout, or with `takes_batch` from a list
    takes_batch: bool = False
    needs: Sequence[str] = ()  # the parameters that columns must fill
    by_column: bool = False  # its trainer passes each column under its own name, and no other
    may_skip: bool = True  # None means that it does not apply


class Unfit(Exception):
    """A signature that is a trainer's but for one thing."""


def convention_of(
    function: Any, options: Json, words: Mapping[str, Sequence[str]]
) -> Convention | None:
    """`options` are the user's own arguments, and `words` the usual names of plain parameters."""
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    names, takes_any = [p.name for p in named], any(p.kind is p.VAR_KEYWORD for p in parameters)
    required = [p.name for p in named if p.default is p.empty and p.name not in options]

    def taken(arguments: Json) -> Json:
        return {k: v for k, v in (arguments | options).items() if takes_any or k in names}

    def lacking(*given: str) -> list[str]:
        return [each for each in required if each not in given]

    if is_swift(type(function)):
        needs = lacking(*names[:1], *_SWIFT, *_SWIFT_MORE)
        return Convention(_swift, True, needs, by_column=True)
    if names[:1] == ["queries"]:
        return Convention(_openrlhf, may_skip=False)
    if names[:1] == ["args"] and names[1:2] in (["sample"], ["samples"]):
        args, is_group = SimpleNamespace(**options), names[1] == "samples"
        return Convention(lambda r: ([args, _slime(r)], {}), is_group, may_skip=False)
    if names[:2] == ["state", "target"]:
        return Convention(_inspect)
    if "solution_strs" in names:
        return Convention(lambda rs: ((), taken(_verl_batch(rs))), True, may_skip=False)
    if "solution_str" in names and not set(lacking(*_VERL)) - {*words["gold"]}:
        needs = lacking(*_VERL)
        return Convention(lambda r: ((), taken(r["row"] | _verl(r))), needs=needs, may_skip=False)
    if names[:1] == ["data_source"] and len(names) >= len(_VERL):
        return Convention(lambda r: (list(_verl(r).values()), options), may_skip=False)
    if not {*_TRL[:3]}.isdisjoint(names) or (takes_any and not names):
        if not takes_any:
            raise Unfit("TRL passes every column and more by keyword, so it needs **kwargs")
        return Convention(lambda rs: ((), _trl(rs) | options), True, lacking(*_TRL), by_column=True)
    if not (roles := _roles(names, required, words)):
        return None
    by_position = [p.name for p in named if p.kind is p.POSITIONAL_ONLY]

    def plain(rollout: Json) -> Call:
        given = taken(rollout["row"] | {n: _plain(rollout, n, role) for n, role in roles.items()})
        return [given.pop(each) for each in by_position if each in given], given

    return Convention(plain, needs=lacking(*(name for name in roles if roles[name] != "gold")))


def is_swift(kind: Any) -> bool:
    return not {"ORM", "AsyncORM"}.isdisjoint(
        each.__name__ for each in getattr(kind, "__mro__", ())
    )


def _roles(
    names: Sequence[str], required: Sequence[str], words: Mapping[str, Sequence[str]]
) -> dict[str, str] | None:
    """What each plain parameter stands for. The reply may have any name, beside a known gold."""
    roles = {}
    for role, usual in words.items():
        if name := next((each for each in usual if each in names), None):
            roles[name] = role
    if {"reply", "replies"}.isdisjoint(roles.values()):
        unknown = [each for each in required if each not in roles]
        if len(unknown) != 1 or {"gold", "golds", "row"}.isdisjoint(roles.values()):
            return None
        roles[unknown[0]] = "reply"
    return roles


def _plain(rollout: Json, name: str, role: str) -> Any:
    reply, gold, row = _reply(rollout), rollout["gold"], rollout["row"]
    if role in ("reply", "replies"):
        return reply if role == "reply" else [reply]
    usual = {"gold": gold, "golds": [gold], "prompt": rollout["prompt"], "row": row}
    return row.get(name, usual[role])


def _trl(rollouts: Sequence[Json]) -> Json:
    columns = {k: v for k, v in _columns(rollouts).items() if k not in ("prompt", "completion")}
    return columns | {
        "prompts": [each["prompt"] for each in rollouts],
        "completions": [
            _text(each) if isinstance(each["prompt"], str) else each["messages"]
            for each in rollouts
        ],
        "completion_ids": list(map(_token_ids, rollouts)),
        "trainer_state": _trainer_state(rollouts),
        "log_extra": lambda column, values: None,
        "log_metric": lambda name, value: None,
    }


def _swift(rollouts: Sequence[Json]) -> Call:
    return [list(map(_reply, rollouts))], _columns(rollouts) | {
        "messages": [_chat(each["prompt"]) + each["messages"] for each in rollouts],
        "finish_reason": ["length" if each["is_cut"] else "stop" for each in rollouts],
        "is_truncated": [each["is_cut"] for each in rollouts],
        "response_token_ids": list(map(_token_ids, rollouts)),
        "rollout_infos": [{} for _ in rollouts],
        "prompt_id": [f"prompt_{_checksum(str(each['prompt']))}" for each in rollouts],
        "request_id": [f"request_{place}" for place in range(len(rollouts))],
        "trainer_state": _trainer_state(rollouts),
    }


def _verl(rollout: Json) -> Json:
    row, turns = rollout["row"], 1 + len(rollout["messages"])
    extra = row["extra_info"] if isinstance(row.get("extra_info"), dict) else {}
    extra = extra | {"num_turns": turns, "rollout_reward_scores": {}}
    values = row.get("data_source"), _text(rollout), rollout["gold"], extra
    return dict(zip(_VERL, values, strict=True))


def _verl_batch(rollouts: Sequence[Json]) -> Json:
    calls = list(map(_verl, rollouts))
    return {f"{name}s": [each[name] for each in calls] for name in _VERL}


def _openrlhf(rollout: Json) -> Call:
    """A query has its special tokens. With no tokenizer at hand, they are those of ChatML."""
    prompt = rollout["prompt"]
    if not isinstance(prompt, str):
        turns = (f"<|im_start|>{m['role']}\n{m['content']}<|im_end|>\n" for m in prompt)
        prompt = "".join(turns) + "<|im_start|>assistant\n"
    end = "<|im_end|>" if "<|im_start|>" in prompt else ""
    return [[prompt + _text(rollout) + end], [prompt], [rollout["gold"]]], {}


def _slime(given: Json | list[Json], index: int = 0) -> Any:
    if isinstance(given, list):
        return [_slime(each, place) for place, each in enumerate(given)]
    tokens, status = _token_ids(given), "truncated" if given["is_cut"] else "completed"
    return SimpleNamespace(
        prompt=given["prompt"],
        response=_text(given),
        label=given["gold"],
        metadata=given["row"].get("metadata") or {},
        response_length=len(tokens),
        tokens=tokens,
        status=Status(status),
        Status=Status,
        index=index,
        group_index=0,
    )


def _inspect(rollout: Json) -> Call:
    model, scorer, solver = (
        import_module(f"inspect_ai.{n}") for n in ("model", "scorer", "solver")
    )
    kinds = {"system": model.ChatMessageSystem, "assistant": model.ChatMessageAssistant}
    prompt, said = (
        [kinds.get(m["role"], model.ChatMessageUser)(content=m["content"]) for m in chat]
        for chat in (_chat(rollout["prompt"]), rollout["messages"])
    )
    gold = rollout["gold"] if isinstance(rollout["gold"], list) else str(rollout["gold"])
    state = solver.TaskState(
        model=model.ModelName("mockllm/model"),
        sample_id=1,
        epoch=1,
        input=prompt,
        messages=prompt + said,
        target=scorer.Target(gold),
        output=model.ModelOutput.from_content("mockllm/model", _reply(rollout)),
        metadata=rollout["row"].get("metadata") or rollout["row"],
    )
    return [state, state.target], {}


def _columns(rollouts: Sequence[Json]) -> Json:
    return {name: [each["row"].get(name) for each in rollouts] for name in rollouts[0]["row"]}


def _chat(prompt: str | list[Json]) -> list[Json]:
    return [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt


def _reply(rollout: Json) -> str:
    said = [each["content"] for each in rollout["messages"] if each["role"] == "assistant"]
    return "".join(said[-1:])


def _text(rollout: Json) -> str:
    return "\n".join(each["content"] for each in rollout["messages"])


def _token_ids(rollout: Json) -> list[int]:
    """One for each word or sign, or as many as a saved run counted. No tokenizer is at hand."""
    ids = [_checksum(each) % 30_000 for each in re.findall(r"\w+|\S", _text(rollout))] or [0]
    count = rollout["tokens"] or len(ids)
    return (ids + list(range(count - len(ids))))[:count]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _trainer_state(rollouts: Sequence[Json]) -> SimpleNamespace:
    step = rollouts[0]["step"]
    return SimpleNamespace(global_step=step, max_steps=max(step, 1000), epoch=0.0)
