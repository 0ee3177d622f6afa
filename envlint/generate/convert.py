"""Turn vf-eval's results into rlenv-audit's cache, with the keys that its format lacks."""

from collections.abc import Sequence
from math import ceil, comb
from pathlib import Path

from envlint.facts.statistics import mean, timing_of
from envlint.generate import run_folder
from envlint.generate.request import GenerationRequest
from envlint.runs.records import Message, Transcript
from envlint.runs.registry import open_run
from envlint.runs.values import Json, number

FORMAT_VERSION = 1
_PASS_THRESHOLD = 0.5  # verifiers' default


def build_cache(request: GenerationRequest, folder: Path, rows: Path, final_folder: Path) -> Json:
    """`rows` is the results file in the run's `folder`, which will be moved to `final_folder`."""
    with open_run(str(rows)) as reader:
        rollouts = list(reader)
        header = reader.header()
    tasks: dict[int | str, list[Transcript]] = {}
    for each in rollouts:
        tasks.setdefault(each.task, []).append(each)
    numbered = all(isinstance(task, int) for task in tasks)
    is_legacy = header.format == "results"
    # Legacy vf-eval starts all of a task's rollouts together, which rounds the concurrency up.
    group = request.rollouts if is_legacy else 1
    threshold = number(run_folder.metadata(rows).get("pass_threshold"))
    latencies = [each.latency_s for each in rollouts if each.latency_s is not None]
    cache: Json = {
        "env_id": request.env,
        "model": request.model,
        "endpoint": request.endpoint,
        "endpoint_discovered": False,
        "engine": "vf-eval",
        "dummy": False,
        "n_samples": len(tasks),
        "k": request.rollouts,
        "max_concurrent": request.max_concurrent,
        "timing": timing_of(latencies) or {},
        "metrics": _summary(list(tasks.values()), threshold),
        "max_tokens": header.max_tokens and int(header.max_tokens),
        "temperature": header.temperature,
        "planned_rollouts": run_folder.planned_rollouts(folder) or len(tasks) * request.rollouts,
        # v1 records a reward function's exception as the rollout's error instead.
        "reward_errors": run_folder.reward_errors(folder) if is_legacy else None,
        "envlint": {
            "version": FORMAT_VERSION,
            "verifiers": run_folder.verifiers_version(folder),
            "variant": request.variant,
            "concurrency": ceil(request.max_concurrent / group) * group,
            "raw": str(final_folder / rows.relative_to(folder)),
        },
        "samples": [
            _sample(task if numbered else place, its_rollouts)
            for place, (task, its_rollouts) in enumerate(tasks.items())
        ],
    }
    return _as_dummy(cache) if request.dummy else cache


def _sample(index: int | str, rollouts: Sequence[Transcript]) -> Json:
    first = rollouts[0]
    return {
        "index": index,
        "prompt": _prompt(first.prompt),
        "answer": first.gold,
        "rollouts": [_rollout(each, first.prompt) for each in rollouts],
    }


def _rollout(row: Transcript, task_prompt: Sequence[Message]) -> Json:
    rollout: Json = {
        "text": row.text,
        "latency_s": row.latency_s,
        "reward": row.reward,
        "error": row.error,
        "truncated": row.truncated,
        "stop_reason": row.stop_reason,
        "output_tokens": row.output_tokens,
        "error_message": row.error_message,
        "metrics": row.metrics,
        "phases": row.phases._asdict(),
        "messages": [_message(each) for each in row.messages],
    }
    if row.prompt != task_prompt:
        rollout["prompt"] = _prompt(row.prompt)
    return rollout


def _prompt(messages: Sequence[Message]) -> str | list[Json]:
    if len(messages) == 1 and messages[0].role == "text":
        return messages[0].text
    return [_message(each) for each in messages]


def _message(message: Message) -> Json:
    # Images and audio stay in vf-eval's results. An empty `media` part marks where they were.
    with_media = [{"type": "text", "text": message.text}, {"type": "media"}]
    optional = {
        "reasoning_content": message.reasoning,
        "tool_calls": [call._asdict() for call in message.calls],
        "tool_call_id": message.answers,
    }
    return {
        "role": message.role,
        "content": with_media if message.has_media else message.text,
    } | {key: value for key, value in optional.items() if value}


def _summary(tasks: Sequence[Sequence[Transcript]], threshold: float | None) -> Json:
    """rlenv-audit's `metrics`, which v1 does not compute. pass@k is given for k = 1, 2, 4..."""
    threshold = _PASS_THRESHOLD if threshold is None else threshold
    rollouts = [each for task in tasks for each in task]
    counts = [(len(task), sum((e.reward or 0) >= threshold for e in task)) for task in tasks]
    smallest = min(size for size, _ in counts)
    ks = [2**power for power in range(smallest.bit_length())] if smallest > 1 else []
    return {
        "avg_reward": mean([each.reward or 0.0 for each in rollouts]),
        "avg_error": mean([each.error is not None for each in rollouts]),
        "pass_at_k": {
            str(k): mean([1 - comb(n - passed, k) / comb(n, k) for n, passed in counts]) for k in ks
        },
        "pass_all_k": {
            str(k): mean([comb(passed, k) / comb(n, k) for n, passed in counts]) for k in ks
        },
    }


def _as_dummy(cache: Json) -> Json:
    for sample in cache["samples"]:
        for rollout in sample["rollouts"]:
            rollout.update(latency_s=0.0, phases={})
    del cache["metrics"], cache["max_concurrent"]
    return cache | {"endpoint": "dummy", "engine": "dummy", "dummy": True, "timing": {}}
