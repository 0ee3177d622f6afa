"""The legacy API of verifiers, 0.1.2 to 0.3.1, and prime-rl: `results.jsonl`, with `metadata.json`.

It records times from 0.1.4, errors from 0.1.9, and truncation and tokens from 0.1.10. It saves no
weights, so they are recovered by least squares. Checked by running 0.1.14 and 0.3.1.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from envlint.patterns import pattern
from envlint.readers import chats, values
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import ANY_TABLE, NO_FIELDS, Fields, bundled_mapping, folded
from envlint.readers.rows import RowReader
from envlint.readers.totals import Totals
from envlint.readers.transcript import Header, Message, Phases, Transcript
from envlint.readers.values import Json, duration, mapping, number, stop_kind

# Before 0.1.10, every other top-level number is a sub-reward.
ROW_KEYS = frozenset(
    {"id", "example_id", "problem_id", "sample_id", "step", "advantage", "prompt", "completion"}
    | {"answer", "task", "info", "reward", "error", "is_truncated", "is_completed"}
    | {"generation_ms", "scoring_ms", "total_ms", "is_filtered"}
)
_SOURCES = {name: [name] for name in ("prompt", "completion", "reward", "error")}
_SOURCES["gold"] = ["answer"]
_ROLE = pattern(r"(?m)^(system|user|assistant|tool): ")
# Keys that tell its rows from those of any other table with a prompt and a completion.
_OWN_KEYS = frozenset(
    {"example_id", "problem_id", "timing", "generation_ms", "token_usage", "stop_condition"}
    | {"is_truncated", "is_completed"}
)


def recognises(row: Json) -> bool:
    if "completion" not in row or not (
        row.keys() >= {"prompt", "reward"} or row.keys() <= ROW_KEYS
    ):
        return False
    # Verifiers calls the gold `answer`. Here, any other number is a sub-reward.
    golds = (
        set(map(folded, bundled_mapping(ANY_TABLE).fields["gold"])) if "answer" not in row else ()
    )
    if any(folded(key) in golds and not isinstance(row[key], float) for key in row):
        return False
    return not _OWN_KEYS.isdisjoint(row) or row.keys() >= {"id", "task"}


class ResultsReader(RowReader):
    def __init__(self, table: Table, path: str, fields: Fields = NO_FIELDS) -> None:
        super().__init__(table, path, fields)
        self.records_errors = True
        self.envs: set[str | None] = set()
        self.last_prompt: tuple[object, list[Message]] = (None, [])
        self.uses_old_ids = False
        self.repaired_ids: dict[int, int] | None = None  # by line, where the file's are wrong

    def __iter__(self) -> Iterator[Transcript]:
        self.repaired_ids = None
        self.repaired_ids = self._repair_old_ids()
        return super().__iter__()

    def totals(self) -> Totals:
        return Totals({**_SOURCES, **self.fields.sources}, bundled_mapping(ANY_TABLE).totals, ())

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        if "completion" not in row:
            raise ValueError("the row has no completion")
        self.records_errors &= "error" in row
        found = Transcript(locator=position, line=position.line)
        found.id = values.text(row.get("sample_id")) or None
        self._add_task(found, row)
        _add_chat(found, row["completion"])
        _add_outcome(found, row)
        _add_times(found, row)
        self.envs.add(found.env)
        return [found]

    def own_header(self) -> Header:
        header = Header(
            format="results", records_errors=self.records_errors, env_id=values.only(self.envs)
        )
        return self.with_sidecar(header, "metadata.json", _settings)

    def _add_task(self, found: Transcript, row: Json) -> None:
        # A task's rows are mostly adjacent.
        if (asked := row.get("prompt")) != self.last_prompt[0]:
            self.last_prompt = asked, chats.messages(asked, "text")
        found.task_id, found.prompt = self._task_id(row, found.line), self.last_prompt[1]
        found.gold, found.info = values.text(row.get("answer")), values.info(row.get("info"))
        found.step = values.step(row.get("step"), found.info.get("step"))
        found.env, found.tools = values.name(row.get("env_name")), values.tools_in(row)

    def _task_id(self, row: Json, line: int) -> int | str | None:
        if "example_id" in row or "problem_id" in row:
            return values.task_id(row.get("example_id", row.get("problem_id")))
        self.uses_old_ids = "id" in row
        if self.repaired_ids is None:
            return values.task_id(row.get("id"))
        return self.repaired_ids.get(line)

    def _repair_old_ids(self) -> dict[int, int] | None:
        """Some releases went through the tasks several times, while `id` counted blocks of rows."""
        lines, ids, contents = [], [], []
        for each in super().__iter__():
            if not self.uses_old_ids:
                break
            lines.append(each.line)
            ids.append(each.task_id)
            contents.append(hash((each.gold, *((m.text, m.media) for m in each.prompt))))
        tasks = len(set(ids))
        if len(set(zip(ids, contents, strict=True))) == tasks:
            return None
        if contents[tasks:] == contents[:-tasks]:
            return {line: place % tasks for place, line in enumerate(lines)}
        return {}  # The order tells nothing either, so prompts and golds must group the rows.


def _add_chat(found: Transcript, completion: Any) -> None:
    # Where the prompt is a chat that was saved as a string, so is an empty completion.
    if completion != "[]" or not found.prompt or found.prompt[0].role == "text":
        found.messages = chats.messages(completion, "assistant")
    if isinstance(completion, str) and completion.startswith("assistant: "):
        found.prompt, found.messages = _unflattened(found.prompt), _unflattened(found.messages)


def _add_outcome(found: Transcript, row: Json) -> None:
    found.error, found.error_message = values.error(row.get("error"))
    found.reward, found.unscored = number(row.get("reward")), "reward" not in row
    metrics = mapping(row.get("metrics")) or {k: row[k] for k in row if k not in ROW_KEYS}
    found.metrics = values.metrics(metrics)
    found.truncated = truncated = values.flag(row.get("is_truncated"))
    found.stop_reason = reason = values.name(row.get("stop_condition"))
    found.stop = stop_kind(reason, truncated, chats.is_single_reply(found.messages))
    found.output_tokens = number(mapping(row.get("token_usage")).get("output_tokens"))


def _unflattened(chat: Sequence[Message]) -> Sequence[Message]:
    """The TypeScript port saves a chat as one string, with each role before its message."""
    lead, *rest = _ROLE.split(chat[0].text) if len(chat) == 1 else ["-"]
    pairs = zip(rest[::2], rest[1::2], strict=True)
    return chat if lead else [Message(role, text.strip()) for role, text in pairs]


def _add_times(found: Transcript, row: Json) -> None:
    """A rollout's own time, and the recorded total, which also holds the wait for its group."""
    block = mapping(row.get("timing"))
    timing = block or row  # The oldest releases keep their times at the top.
    if "generation" in block:
        phases = _phases(block)
    else:
        phases = Phases(
            generation_s=_seconds(timing.get("generation_ms")),
            scoring_s=_seconds(timing.get("scoring_ms")),
        )
    working = (phases.setup_s or 0) + (phases.generation_s or 0)
    if values.real_time(working, found.error is not None):
        found.latency_s, found.phases = working + (phases.scoring_s or 0), phases
    found.elapsed_s = _seconds(timing.get("total_ms")) or duration(block.get("total"))


def _phases(block: Json) -> Phases:
    setup, generation = mapping(block.get("setup")), mapping(block["generation"])
    setup_s, generation_s = duration(setup.get("duration")), duration(generation.get("duration"))
    if setup_s and generation_s and _starts_inside(setup, generation):
        generation_s = max(generation_s - setup_s, 0.0)
    return Phases(
        setup_s,
        generation_s,
        duration(mapping(block.get("model")).get("duration")),
        duration(mapping(block.get("env")).get("duration")),
        duration(mapping(block.get("scoring")).get("duration")),
    )


def _starts_inside(inner: Json, outer: Json) -> bool:
    start, outer_start = number(inner.get("start")), number(outer.get("start"))
    return start is not None and outer_start is not None and start >= outer_start > 0


def _seconds(milliseconds: object) -> float | None:
    amount = None if milliseconds is None else duration(milliseconds)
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
        "planned_per_task": number(metadata.get("rollouts_per_example")),
        "planned_rollouts": values.planned(
            metadata.get("num_examples"), metadata.get("rollouts_per_example")
        ),
    }
