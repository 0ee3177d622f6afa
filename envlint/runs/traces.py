"""The `traces.jsonl` of verifiers' v1 API, 0.2 to 0.4: a line is an episode, or a bare trace."""

import json
from typing import IO, Any

from envlint.runs import values
from envlint.runs.jsonl import JsonlReader
from envlint.runs.records import Header, Message, Phases, Position, Transcript
from envlint.runs.values import Json, mapping, number, sequence

# The stop conditions that verifiers itself counts as truncation.
_TRUNCATING_STOPS = frozenset(
    {"max_turns", "max_input_tokens", "max_output_tokens", "max_total_tokens"}
    | {"context_length", "harness_timeout", "compaction_failed"}
)
_PHASES = ("boot", "setup", "agent", "generation", "finalize", "scoring")
# v1 has no standard field for the gold answer; these are the customary ones.
_GOLD_KEYS = ("answer", "gold", "gold_answer", "expected_answer", "ground_truth", "target")


class TracesReader(JsonlReader):
    def __init__(self, file: IO[bytes], path: str) -> None:
        super().__init__(file, path)
        self.settings: Json = {}

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        if "traces" not in row and "nodes" not in row:
            raise ValueError("the row has no traces")
        traces = [mapping(each) for each in sequence(row.get("traces"))] or [row]
        # A simulated user or a judge leaves a trace too, but is not the model under test.
        trained = [each for each in traces if _dig(each, "agent", "trainable") is not False]
        traces = trained or traces
        self.settings = self.settings or _trace_settings(row, traces[0])
        return [
            _transcript(row, trace, position._replace(place=place))
            for place, trace in enumerate(traces)
        ]

    def header(self) -> Header:
        header = Header("traces", True, unreadable=self.unreadable, **self.settings)
        header = self.with_sidecar(header, "config.toml", _toml_settings)
        return self.with_sidecar(header, "configs/resolved/eval.json", _json_settings)


def _transcript(episode: Json, trace: Json, position: Position) -> Transcript:
    task = mapping(trace.get("task") or episode.get("task"))
    data = mapping(task.get("data"))
    nodes = [mapping(node) for node in sequence(trace.get("nodes"))]
    chat = [values.message(node.get("message")) for node in nodes]
    first_reply = next((i for i, n in enumerate(nodes) if values.flag(n.get("sampled"))), len(chat))
    calls = [mapping(call) for call in sequence(trace.get("calls"))] or nodes[first_reply:]
    error, error_message = _error(episode, trace, calls)
    reward, subrewards = _rewards(mapping(trace.get("rewards")))
    stop_reason = values.name(trace.get("stop_condition"))
    finishes = [call["finish_reason"] for call in calls if call.get("finish_reason")]
    tokens = [number(_dig(call, "usage", "completion_tokens")) for call in calls]
    latency, phases = _times(mapping(trace.get("timing")))
    return Transcript(
        position,
        values.task_key(data.get("idx", task.get("key") or values.text(data))),
        chat[:first_reply] or _authored_prompt(data),
        values.text(next((data[key] for key in _GOLD_KEYS if data.get(key) is not None), None)),
        chat[first_reply:],
        True,
        reward,
        values.metrics(mapping(trace.get("metrics")) | subrewards),
        error,
        error_message,
        finishes[-1:] == ["length"] or stop_reason in _TRUNCATING_STOPS,
        stop_reason,
        sum(filter(None, tokens)) if any(each is not None for each in tokens) else None,
        values.real_time(latency, errored=error is not None),
        phases,
    )


def _authored_prompt(data: Json) -> list[Message]:
    """The prompt as the task holds it: a trace has no nodes when no call succeeded."""
    system = values.text(data.get("system_prompt"))
    prompt = values.messages(data.get("prompt"), "user")
    return [Message("system", system), *prompt] if system else prompt


def _error(episode: Json, trace: Json, calls: list[Json]) -> tuple[str | None, str | None]:
    errors = sequence(trace.get("errors")) or sequence(episode.get("errors"))
    # `errors` also keeps attempts that were retried, so `ok` decides where it exists.
    oks = [values.flag(level.get("ok")) for level in (trace, episode)]
    failed = False in oks or (oks == [None, None] and bool(errors))
    if failed:
        return values.error(errors[-1] if errors and errors[-1] else "Error")
    # An overlong prompt is marked ok, and only its last call tells.
    return None, values.error(calls[-1].get("error"))[1] if calls else None


def _rewards(rewards: Json) -> tuple[float | None, Json]:
    scores: Json = {}
    total = 0.0
    for key, entry in rewards.items():
        score, weight = entry, 1.0
        if isinstance(entry, dict):
            score, weight = entry.get("score"), entry.get("weight", 1.0)
        scores[key] = number(score)
        total += (scores[key] or 0) * (number(weight) or 0)
    return total if scores and None not in scores.values() else None, scores


def _times(timing: Json) -> tuple[float | None, Phases]:
    spans = {}
    for phase in _PHASES:
        start, end = number(_dig(timing, phase, "start")), number(_dig(timing, phase, "end"))
        if start and end:  # A phase that never ran is 0.0 to 0.0.
            spans[phase] = (end - start, end)
    began = number(timing.get("start"))
    if not spans or not began:
        return None, Phases()

    def seconds(*phases: str) -> float:
        return sum(spans[phase][0] for phase in phases if phase in spans)

    return max(end for _, end in spans.values()) - began, Phases(
        seconds("boot", "setup"),
        seconds("agent", "generation"),
        number(_dig(timing, "agent", "model", "duration")),
        number(_dig(timing, "agent", "harness", "duration")),
        seconds("scoring"),
    )


def _trace_settings(episode: Json, trace: Json) -> Json:
    agent = mapping(_dig(trace, "agent", "config"))
    return _model_settings(agent) | {"env_id": values.name(_dig(episode, "env", "id"))}


def _model_settings(config: Json) -> Json:
    return {
        "model": values.name(config.get("model")),
        "max_tokens": number(_dig(config, "sampling", "max_tokens")),
        "temperature": number(_dig(config, "sampling", "temperature")),
    }


def _config_settings(config: Json) -> Json:
    taskset = _dig(config, "env", "taskset", "id") or _dig(config, "taskset", "id")
    tasks = config.get("num_tasks") or _dig(config, "select", "limit")
    return _model_settings(config) | {
        "env_id": values.name(taskset),
        "concurrency": number(config.get("max_concurrent")),
        "planned_rollouts": values.planned(tasks, config.get("num_rollouts")),
    }


def _toml_settings(content: str) -> Json:
    import tomllib

    return _config_settings(tomllib.loads(content))


def _json_settings(content: str) -> Json:
    return _config_settings(mapping(json.loads(content)))


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
