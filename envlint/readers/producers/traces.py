"""The v1 API of verifiers, 0.2 to 0.4, and prime-rl: `traces.jsonl`, with its settings.

A line is an episode, which gives a rollout for each trainable trace. A trace is a tree, and the
rollout is the branch that ends in its reply. The gold is under a usual key of `task.data`, or where
`measure.gold` says. It is truncated if its last call hit the cap, or a limit stopped it.

prime-rl saves these in `rollouts/step_N/` or `monitors/file/traces/`. Its `effective` repeats a
part of `all`, and is left out. In 0.7 and 0.8, a group that arrived over two steps counts as two.
Checked by running verifiers 0.4.0, and against the source of prime-rl 0.6 to 0.8.
"""

import json
from collections.abc import Sequence
from itertools import takewhile

from envlint.readers import chats, values
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import NO_FIELDS, Fields, has_usual_names
from envlint.readers.rows import RowReader
from envlint.readers.transcript import Header, Message, Phases, Transcript
from envlint.readers.values import Json, dig, mapping, number, sequence, stop_kind
from envlint.records import Record

# The stop conditions that verifiers itself counts as truncation.
_TRUNCATING_STOPS = frozenset(
    {"max_turns", "max_input_tokens", "max_output_tokens", "max_total_tokens", "max_turn_tokens"}
    | {"context_length", "harness_timeout", "compaction_failed"}
)
_SCORING_TIMEOUT = "scoring_timeout"
_PHASES = ("boot", "setup", "agent", "generation", "finalize", "scoring")
# v1 has no standard field for the gold answer; these are the customary ones.
_GOLD_KEYS = ("answer", "gold", "gold_answer", "expected_answer", "ground_truth", "target")
# What every task's data holds. The rest is the environment's own metadata.
_STANDARD_KEYS = frozenset(
    {"idx", "prompt", "system_prompt", "info", "skills", "network_allow", "network_block"}
    | {"artifacts", "artifact_max_bytes", "timeout", "resources"}
)


class _Branch(Record):
    prompt: list[Message]
    messages: list[Message]
    nodes: Sequence[int]


def recognises(row: Json) -> bool:
    # Any other table may have such a column too, beside its prompt and its reply.
    return ("traces" in row or "nodes" in row) and not has_usual_names(row, "prompt", "completion")


class TracesReader(RowReader):
    def __init__(self, table: Table, path: str, fields: Fields = NO_FIELDS) -> None:
        super().__init__(table, path, fields)
        self.envs: set[str | None] = set()
        self.seats: dict[str | None, Json] = {}  # each seat's model and sampling
        self.episodes: dict[int, tuple[int, int]] = {}  # by line: traces kept, and dropped

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        if not recognises(row):
            raise ValueError("the row has no traces")
        traces = [mapping(each) for each in sequence(row.get("traces"))] or [row]
        # A simulated user or a judge leaves a trace too, but is not the model under test.
        traces = [each for each in traces if dig(each, "agent", "trainable") is not False] or traces
        kept = [each for each in traces if not each.get("dropped")]
        found = [_transcript(row, t, position._replace(place=i)) for i, t in enumerate(kept)]
        for trace, each in zip(kept, found, strict=True):
            if each.seat not in self.seats:
                self.seats[each.seat] = _model_settings(mapping(dig(trace, "agent", "config")))
        self.envs.add(values.name(dig(row, "env", "id")) or _env(row))
        self.episodes[position.line] = len(kept), len(traces) - len(kept)
        return found

    def own_header(self) -> Header:
        header = Header(
            format="traces", records_errors=True, env_id=values.only(self.envs - {None})
        )
        header = self.with_sidecar(header, "config.toml", _toml_settings)
        header = self.with_sidecar(header, "configs/resolved/eval.json", _json_settings)
        # A seat's own settings win over the run's. Where seats differ, the run has no one value.
        settings: Json = {}
        for name in ("model", "max_tokens", "temperature"):
            run_value = getattr(header, name)
            used = {run_value if seat[name] is None else seat[name] for seat in self.seats.values()}
            settings[name] = used.pop() if len(used) == 1 else None
        # The plan counts episodes, and an episode can hold several traces.
        each = sum(kept for kept, _ in self.episodes.values()) / max(len(self.episodes), 1)
        return header._replace(
            **settings,
            planned_rollouts=header.planned_rollouts and round(header.planned_rollouts * each),
            planned_per_task=header.planned_per_task and header.planned_per_task * each,
            rollouts_per_episode=each,
            dropped=sum(dropped for _, dropped in self.episodes.values()),
        )


def _transcript(episode: Json, trace: Json, position: Position) -> Transcript:
    task = mapping(trace.get("task") or episode.get("task"))
    data = mapping(task.get("data"))
    nodes = [mapping(node) for node in sequence(trace.get("nodes"))]
    branch = _main_branch(nodes, trace.get("root_reply"), _authored_prompt(data))
    calls = [mapping(call) for call in sequence(trace.get("calls"))] or nodes
    on_branch = {None, *branch.nodes}
    own_calls = [call for call in calls if values.task_id(call.get("node")) in on_branch]
    error, error_message = _error(episode, trace, own_calls)
    scores, weights = _rewards(mapping(trace.get("rewards")))
    reason = values.name(trace.get("stop_condition"))
    finishes = [call["finish_reason"] for call in own_calls if call.get("finish_reason")]
    truncated = finishes[-1:] == ["length"] or reason in _TRUNCATING_STOPS
    latency, phases = _times(mapping(trace.get("timing")))
    config = mapping(dig(trace, "agent", "config"))
    run = episode.get("run")
    # One task can be drawn twice in a step, as two groups.
    group = _first(episode, ("group", "id"), ("group_id",), ("info", "group_id"))
    key = values.text(task.get("key")) or values.checksum(data)
    is_training = dig(run, "type") == "train" or "kind" in episode or dig(run, "step") is not None
    return Transcript(
        locator=position,
        line=position.line,
        id=values.text(trace.get("id")) or None,
        task_id=values.task_id(data.get("idx", task.get("key"))),
        task_key=f"{key}/{group}" if group and is_training else key,
        seat=values.name(dig(trace, "agent", "name")),
        step=values.step(dig(run, "work", "step"), dig(run, "step")),
        env=_env(episode),
        evaluation=is_training
        and _first(episode, ("run", "work", "type"), ("run", "type"), ("kind",)) == "eval",
        prompt=branch.prompt,
        gold=values.text(
            next((data[key] for key in _GOLD_KEYS if data.get(key) is not None), None)
        ),
        info=values.info(trace.get("info"))
        | values.info(data.get("info"))
        | {key: value for key, value in data.items() if key not in _STANDARD_KEYS},
        tools=values.tools_in(trace),
        messages=branch.messages,
        model=values.name(config.get("model")),
        max_tokens=number(dig(config, "sampling", "max_tokens")),
        reward=_total(scores, weights, reason == _SCORING_TIMEOUT and error is None),
        metrics=values.metrics(mapping(trace.get("metrics")) | scores),
        weights=weights,
        error=error,
        error_message=error_message,
        truncated=truncated,
        stop=stop_kind(
            reason, truncated=truncated, single_reply=chats.is_single_reply(branch.messages)
        ),
        stop_reason=reason,
        output_tokens=values.known_sum(dig(call, "usage", "completion_tokens") for call in calls),
        latency_s=values.real_time(latency, errored=error is not None),
        phases=phases,
    )


def _first(episode: Json, *paths: tuple[str, ...]) -> str | None:
    """What each release of prime-rl keeps in another place."""
    return next(filter(None, (values.name(dig(episode, *path)) for path in paths)), None)


def _env(episode: Json) -> str | None:
    return _first(episode, ("env", "name"), ("env", "id"), ("env_name",), ("info", "env_name"))


def _authored_prompt(data: Json) -> list[Message]:
    system = values.text(data.get("system_prompt"))
    prompt = chats.messages(data.get("prompt"), "user")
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


def _rewards(rewards: Json) -> tuple[dict[str, float | None], dict[str, float]]:
    """Each sub-reward's score and its weight. The oldest release saved the score alone."""
    entries = {k: v if isinstance(v, dict) else {"score": v} for k, v in rewards.items()}
    scores = {name: number(entry.get("score")) for name, entry in entries.items()}
    return scores, {name: number(entry.get("weight", 1)) or 0.0 for name, entry in entries.items()}


def _total(
    scores: dict[str, float | None], weights: dict[str, float], is_late: bool
) -> float | None:
    """Where scoring ran out of time, verifiers adds up the parts that had finished."""
    if not scores or (None in scores.values() and not is_late):
        return None
    return number(sum((score or 0) * weights[name] for name, score in scores.items()))


def _times(timing: Json) -> tuple[float | None, Phases]:
    spans = {}
    for phase in _PHASES:
        start, end = number(dig(timing, phase, "start")), number(dig(timing, phase, "end"))
        if start and end:  # A phase that never ran is 0.0 to 0.0.
            spans[phase] = (end - start, end)
    began = number(timing.get("start"))
    if not spans or not began:
        return None, Phases()

    def seconds(*phases: str) -> float | None:
        return values.duration(sum(spans[phase][0] for phase in phases if phase in spans))

    return max(end for _, end in spans.values()) - began, Phases(
        seconds("boot", "setup"),
        seconds("agent", "generation"),
        values.duration(dig(timing, "agent", "model", "duration")),
        values.duration(dig(timing, "agent", "harness", "duration")),
        seconds("scoring"),
    )


def _model_settings(config: Json) -> Json:
    return {
        "model": values.name(config.get("model")),
        "max_tokens": number(dig(config, "sampling", "max_tokens")),
        "temperature": number(dig(config, "sampling", "temperature")),
    }


def _config_settings(config: Json) -> Json:
    taskset = dig(config, "env", "taskset", "id") or dig(config, "taskset", "id")
    tasks = config.get("num_tasks") or dig(config, "select", "limit")
    return _model_settings(config) | {
        "env_id": values.name(taskset),
        "concurrency": number(config.get("max_concurrent")),
        "planned_per_task": number(config.get("num_rollouts")),
        "planned_rollouts": values.planned(tasks, config.get("num_rollouts")),
    }


def _toml_settings(content: str) -> Json:
    import tomllib

    return _config_settings(tomllib.loads(content))


def _json_settings(content: str) -> Json:
    return _config_settings(mapping(json.loads(content)))


def _main_branch(nodes: list[Json], root_reply: object, authored: list[Message]) -> _Branch:
    """Sub-agents and side calls make other branches, stored before or after the main one."""
    if not nodes:  # No call succeeded, so only the task itself holds the prompt.
        return _Branch(authored, [], ())
    chat = [chats.message(node.get("message")) for node in nodes]
    sampled = {i for i, node in enumerate(nodes) if values.flag(node.get("sampled"))}
    parents = _parents(nodes)
    leaves = sorted(set(range(len(nodes))).difference(parents))

    def path_to(node: int | None) -> list[int]:
        path = []
        while node is not None:
            path.append(node)
            node = parents[node]
        return path[::-1]

    path = path_to(leaves[-1])
    replies = [i for i in sorted(sampled) if chat[i].text.strip() == str(root_reply).strip()]
    if root_reply and len(leaves) > 1 and replies:
        # A sub-agent may say the very same words, but it was not asked the task.
        paths = [path_to(reply) for reply in replies[-2:]]
        asked = [each for each in paths if _task_in(each, chat, authored) is not None]
        path = (asked or paths)[-1]

    prompt = list(takewhile(lambda i: i not in sampled, path))
    if len(leaves) > 1 and (task := _task_in(path, chat, authored)) is not None:
        # A harness that rewrites its history repeats earlier turns as if they were prompt.
        prompt = list(takewhile(lambda i: i <= task or chat[i].role != "assistant", prompt))
    return _Branch([chat[i] for i in prompt], [chat[i] for i in path[len(prompt) :]], path)


def _parents(nodes: list[Json]) -> list[int | None]:
    """Only an earlier node can be a parent, so no path loops. With no links, it is one chain."""
    if not any("parent" in node for node in nodes):
        return [None, *range(len(nodes) - 1)]
    links = (values.task_id(node.get("parent")) for node in nodes)
    return [
        link if isinstance(link, int) and 0 <= link < i else None for i, link in enumerate(links)
    ]


def _task_in(path: list[int], chat: list[Message], authored: list[Message]) -> int | None:
    """The node that puts the task to the model."""
    question = authored[-1].text if authored else ""
    asking = (i for i in path if question and chat[i].role == "user" and question in chat[i].text)
    return next(asking, None)
