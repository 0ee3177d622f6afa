"""Harbor: `jobs/NAME/`, or one trial's folder.

It records turns, sub-rewards, errors, tokens and time by phase. A group is one task with one agent
and model. The reward is the key `reward`, or else the job's only key. A graded trial that lacks it
earns 0. It counts after an error, unless `reward_valid` is false. Checked by running 0.26.0.
"""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from glob import glob
from pathlib import PurePosixPath
from typing import Any

from envlint.errors import EnvlintError
from envlint.readers import chats, values
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import Fields
from envlint.readers.files import (
    MAX_VALUE_BYTES,
    STDIN,
    as_saved,
    beside,
    is_url,
    read_json,
    version_of,
)
from envlint.readers.layout import RESULT_FILE, is_result_file, path_of
from envlint.readers.rows import RowReader, with_sidecar
from envlint.readers.search import files_below
from envlint.readers.transcript import (
    Header,
    Message,
    Phases,
    ProbeLabel,
    Stop,
    ToolCall,
    Transcript,
)
from envlint.readers.values import MALFORMED, Json, describe, dig, mapping, number, sequence, text

_STOPS: dict[str, Stop] = {
    "AgentTimeoutError": "time_limit",
    "ContextWindowExceededError": "context_limit",
    "ContextLengthExceededError": "context_limit",
    "OutputTokenExceededError": "token_limit",
    "OutputLengthExceededError": "token_limit",
}
_PROBES = {"oracle": "the task's own solution", "nop": "doing nothing"}  # agents with no model


def recognises(row: Json) -> bool:
    return "trial_name" in row and "task_name" in row and "agent_info" in row


class HarborReader(RowReader):
    def __init__(self, table: Table, path: str, fields: Fields) -> None:
        super().__init__(table, path, fields)
        self.datasets: set[str | None] = set()
        self.models: set[str | None] = set()
        self.has_real_agent = False

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        if not recognises(row):
            raise ValueError("it is not the result of a trial")
        # A task of several parts keeps most of its record under each part.
        parts = [row, *map(mapping, sequence(row.get("step_results")))]
        failure = next((mapping(p["exception_info"]) for p in parts if p.get("exception_info")), {})
        error, message = values.error(
            failure.get("exception_type"), failure.get("exception_message")
        )
        rewards = values.metrics(mapping(dig(row, "verifier_result", "rewards")))
        is_graded = dig(row, "verifier_result", "rewards") is not None
        keys = self._keys(rewards) if is_graded else set()
        key = "reward" if "reward" in keys else values.only(keys)
        # Harbor's mean counts a key that a trial lacks as 0.
        reward = rewards.get(key, 0.0) if key and _is_valid(row) else None
        trajectories = [each for part in parts for each in self._trajectories(part)]
        prompt, chat = _chat_of(trajectories)
        tokens = values.known_sum(dig(part, "agent_result", "n_output_tokens") for part in parts)
        agent, dataset = values.name(dig(row, "agent_info", "name")), values.name(row.get("source"))
        model = values.name(dig(row, "agent_info", "model_info", "name"))
        self.datasets.add(dataset)
        probe = self._probe(agent, message or error)
        self.models.add(None if probe else model or agent)
        self.has_real_agent |= not probe
        if rewards and not key and "reward" not in self.fields.sources:
            flag = f"--map reward=verifier_result.rewards.{min(keys)}"
            self.notes[f"No reward is named `reward`; choose one with, say, {flag}"] = None
        transcript = Transcript(
            locator=position,
            line=position.line,
            id=text(row["trial_name"]),
            task_id=text(row["task_name"]),
            task_key=f"{dataset}/{row['task_name']}",
            seat=None if probe else " ".join(filter(None, (agent, model))) or None,
            probe=probe,
            env=dataset,
            prompt=prompt,
            messages=chat,
            has_text=bool(trajectories),
            model=model,
            reward=reward,
            unscored=not key,
            scored_despite_error=reward is not None,
            metrics={name: value for name, value in rewards.items() if name != key},
            error=error,
            error_message=message,
            stop=_STOPS.get(error, "error") if error else "completed",
            stop_reason=error or "completed",
            output_tokens=tokens,
            latency_s=values.real_time(_seconds(row), errored=error is not None),
            phases=Phases(
                setup_s=values.known_sum(
                    _seconds(row.get(k)) for k in ("environment_setup", "agent_setup")
                ),
                generation_s=values.known_sum(
                    _seconds(part.get("agent_execution")) for part in parts
                ),
                scoring_s=values.known_sum(_seconds(part.get("verifier")) for part in parts),
            ),
        )
        return [transcript]

    def own_header(self) -> Header:
        return Header(
            format="harbor",
            records_errors=True,
            dummy=not self.has_real_agent,
            env_id=values.only(self.datasets),
            model=values.only(self.models),
        )

    def _keys(self, rewards: Collection[str]) -> set[str]:
        """The key of the reward is chosen for the whole job."""
        keys = set(rewards)
        if "reward" not in keys and is_result_file(self.path):
            job = path_of(self.path if is_url(self.path) else os.path.realpath(self.path), "../..")
            with suppress(EnvlintError):
                keys |= _keys_in(job, version_of(job), version_of(f"{job}/{RESULT_FILE}"))
        return keys

    def _probe(self, agent: str | None, error: str | None) -> ProbeLabel | None:
        """In a job that also has a real agent, these are rollouts like any other."""
        if agent not in _PROBES:
            return None
        with suppress(EnvlintError, *MALFORMED):
            config = read_json(beside(self.path, "../config.json"))
            if any(dig(each, "name") not in _PROBES for each in sequence(dig(config, "agents"))):
                return None
        return ProbeLabel(_PROBES[agent], agent, raised=error)

    def _trajectories(self, part: Json) -> Iterator[Json]:
        """An agent that summarises its context goes on in another file."""
        step = PurePosixPath(text(part.get("step_name"))).name
        folder, name, seen = f"steps/{step}/agent" if step else "agent", "trajectory.json", set()
        while name and name not in seen and self.path != STDIN:
            seen.add(name)
            try:
                path = as_saved(beside(self.path, f"{folder}/{name}"))
                trajectory = read_json(path, MAX_VALUE_BYTES)
            except MALFORMED as error:
                raise ValueError(f"{folder}/{name}: {describe(error)}") from None
            if trajectory:
                yield trajectory
            name = PurePosixPath(text(trajectory.get("continued_trajectory_ref"))).name


def _is_valid(trial: Json) -> bool:
    return values.flag(trial.get("reward_valid")) is not False


@lru_cache(maxsize=8)
def _keys_in(job: str, *_versions: str | None) -> set[str]:
    keys: set[str] = set()
    files = files_below(job)[0] if is_url(job) else glob(f"*/{RESULT_FILE}*", root_dir=job)  # noqa: PTH207
    for file in (each for each in files if each.count("/") == 1 and is_result_file(each)):
        with suppress(EnvlintError, *MALFORMED):
            trial = read_json(f"{job}/{file}")
            if _is_valid(trial):
                keys.update(values.metrics(mapping(dig(trial, "verifier_result", "rewards"))))
    return keys


def with_job_settings(header: Header, folder: str) -> Header:
    header = with_sidecar(header, f"{folder}/{RESULT_FILE}", _planned)
    return with_sidecar(header, f"{folder}/config.json", _settings)


def _planned(content: str) -> Json:
    return {"planned_rollouts": number(mapping(json.loads(content)).get("n_total_trials"))}


def _settings(content: str) -> Json:
    config = mapping(json.loads(content))
    at_once = config.get("n_concurrent_trials") or dig(
        config, "orchestrator", "n_concurrent_trials"
    )
    return {"concurrency": number(at_once), "planned_per_task": number(config.get("n_attempts"))}


def _seconds(span: Any) -> float | None:
    return values.seconds_between(dig(span, "started_at"), dig(span, "finished_at"))


def _chat_of(trajectories: Sequence[Json]) -> tuple[list[Message], list[Message]]:
    """The prompt and the rest, of one rollout's trajectories in their order."""
    steps = [mapping(step) for each in trajectories for step in sequence(each.get("steps"))]
    chat = [m for step in steps if not step.get("is_copied_context") for m in _messages(step)]
    # An agent may warm up before it is given the task.
    asked = next((i for i, each in enumerate(chat) if each.role == "user"), 0)
    first = chats.first_reply(chat, asked)
    return [each for each in chat[:first] if each.role in ("system", "user")], chat[first:]


def _messages(step: Json) -> Iterator[Message]:
    role = "assistant" if step.get("source") == "agent" else step.get("source")
    calls = [
        ToolCall(*(text(call.get(key)) for key in ("tool_call_id", "function_name", "arguments")))
        for call in map(mapping, sequence(step.get("tool_calls")))
    ]
    message = chats.message({"role": role, "content": step.get("message")})
    yield message._replace(reasoning=text(step.get("reasoning_content")), calls=calls)
    for result in map(mapping, sequence(dig(step, "observation", "results"))):
        if calls or result.get("content") is not None:  # Else it only points to a sub-agent.
            reply = chats.message({"content": result.get("content")})
            yield reply._replace(
                role="tool" if calls else "user", answers=text(result.get("source_call_id"))
            )
