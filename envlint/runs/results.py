"""The `results.jsonl` and `metadata.json` of verifiers' legacy API, 0.1.2 to 0.3.1."""

import json
from collections.abc import Iterator
from typing import IO

from envlint.runs import values
from envlint.runs.jsonl import JsonlReader
from envlint.runs.records import Header, Phases, Position, Transcript
from envlint.runs.values import Json, mapping, number

# Before 0.1.10, every other top-level number is a sub-reward.
_ROW_KEYS = frozenset(
    {"id", "example_id", "prompt", "completion", "answer", "task", "info", "reward", "error"}
    | {"generation_ms", "scoring_ms", "total_ms", "is_truncated", "is_completed"}
)


class ResultsReader(JsonlReader):
    def __init__(self, file: IO[bytes], path: str) -> None:
        super().__init__(file, path)
        self.records_errors = False
        self.uses_old_ids = False
        self.trusts_old_ids = True

    def __iter__(self) -> Iterator[Transcript]:
        self.trusts_old_ids = self._old_ids_name_tasks()
        return super().__iter__()

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        if "completion" not in row:
            raise ValueError("the row has no completion")
        self.records_errors |= "error" in row
        error, error_message = values.error(row.get("error"))
        latency, phases = _times(row, errored=error is not None)
        subrewards = row.get("metrics") or {k: v for k, v in row.items() if k not in _ROW_KEYS}
        transcript = Transcript(
            position,
            self._task(row),
            values.messages(row.get("prompt"), "text"),
            values.text(row.get("answer")),
            values.messages(row["completion"], "assistant"),
            True,
            number(row.get("reward")),
            values.metrics(mapping(subrewards)),
            error,
            error_message,
            values.flag(row.get("is_truncated")),
            values.name(row.get("stop_condition")),
            number(mapping(row.get("token_usage")).get("output_tokens")),
            latency,
            phases,
        )
        return [transcript]

    def header(self) -> Header:
        header = Header("results", self.records_errors, unreadable=self.unreadable)
        return self.with_sidecar(header, "metadata.json", _settings)

    def _task(self, row: Json) -> int | str:
        if "example_id" in row:
            return values.task_key(row["example_id"])
        self.uses_old_ids = True
        if "id" in row and self.trusts_old_ids:
            return values.task_key(row["id"])
        return f"prompt {hash(values.text([row.get('prompt'), row.get('answer')]))}"

    def _old_ids_name_tasks(self) -> bool:
        """Some releases wrote an `id` that spans different tasks. Then prompts must group."""
        tasks: dict[int | str, int] = {}
        for each in super().__iter__():
            if not self.uses_old_ids:
                break
            content = hash((each.gold, *(message.text for message in each.prompt)))
            if tasks.setdefault(each.task, content) != content:
                return False
        return True


def _times(row: Json, errored: bool) -> tuple[float | None, Phases]:
    """A rollout's own time. The recorded total also holds the wait for the rest of its group."""
    timing = mapping(row.get("timing")) or row
    if "generation" in timing and timing is not row:
        setup, generation = mapping(timing.get("setup")), mapping(timing["generation"])
        setup_s, generation_s = number(setup.get("duration")), number(generation.get("duration"))
        if setup_s and generation_s and _starts_inside(setup, generation):
            generation_s = max(generation_s - setup_s, 0.0)
        phases = Phases(
            setup_s,
            generation_s,
            number(mapping(timing.get("model")).get("duration")),
            number(mapping(timing.get("env")).get("duration")),
            number(mapping(timing.get("scoring")).get("duration")),
        )
    else:
        phases = Phases(
            generation_s=_seconds(timing.get("generation_ms")),
            scoring_s=_seconds(timing.get("scoring_ms")),
        )
    working = values.real_time((phases.setup_s or 0) + (phases.generation_s or 0), errored)
    if working is None:
        return None, Phases()
    return working + (phases.scoring_s or 0), phases


def _starts_inside(inner: Json, outer: Json) -> bool:
    start, outer_start = number(inner.get("start")), number(outer.get("start"))
    return start is not None and outer_start is not None and start >= outer_start > 0


def _seconds(milliseconds: object) -> float | None:
    amount = number(milliseconds)
    return None if amount is None else amount / 1000


def _settings(content: str) -> Json:
    metadata = mapping(json.loads(content))
    # The oldest release keeps its sampling arguments at the top.
    sampling = metadata | mapping(metadata.get("sampling_args"))
    return {
        "env_id": values.name(metadata.get("env_id") or metadata.get("env")),
        "model": values.name(metadata.get("model")),
        "max_tokens": number(sampling.get("max_tokens") or sampling.get("max_completion_tokens")),
        "temperature": number(sampling.get("temperature")),
        "planned_rollouts": values.planned(
            metadata.get("num_examples"), metadata.get("rollouts_per_example")
        ),
    }
