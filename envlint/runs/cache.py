"""The rlenv-audit cache: one JSON object, and the keys that envlint adds when it writes one."""

import io
from collections.abc import Iterator
from typing import IO, Any

from envlint.errors import EnvlintError, Location
from envlint.runs import values
from envlint.runs.jsonl import describe, parse_line
from envlint.runs.records import Header, Message, Phases, Position, Transcript
from envlint.runs.stream import JsonStream
from envlint.runs.values import MALFORMED, Json, mapping, number, sequence

NOT_A_RUN = "not a run: expected an rlenv-audit cache, or the rows of results.jsonl or traces.jsonl"
_TIMING_KEYS = ("calls", "mean_s", "p50_s", "p90_s", "max_s", "total_s")
_NO_PHASES = Phases()


class CacheReader:
    def __init__(self, file: IO[bytes], path: str) -> None:
        self.file = file
        self.path = path
        self.top: Json = {}
        self.records_errors = False
        self.fetched: tuple[int, list[Transcript]] = (-1, [])

    def __iter__(self) -> Iterator[Transcript]:
        stream = JsonStream(self.file, self.path)
        has_samples = False
        for key in stream.members():
            if key != "samples" or stream.peek() != "[":
                self.top[key], _ = stream.value()
                continue
            has_samples = True
            for sample, position in stream.elements():
                yield from self._transcripts(sample, position)
        if not has_samples:
            raise EnvlintError(NOT_A_RUN, Location(self.path))
        if stream.peek():
            raise stream.unexpected("the file to end after one object")

    def header(self) -> Header:
        try:
            return _header(self.top, self.records_errors)
        except MALFORMED as error:
            message = f"the cache's header is malformed: {describe(error)}"
            raise EnvlintError(message, Location(self.path)) from None

    def fetch(self, position: Position) -> Transcript:
        # A rule over text fetches a task's rollouts one after another, so keep the last task.
        if self.fetched[0] != position.offset:
            self.file.seek(position.offset)
            data = self.file.read(position.size)
            transcripts = self._transcripts(parse_line(data), position)
            lines = _rollout_lines(JsonStream(io.BytesIO(data), self.path, position.line))
            self.fetched = (
                position.offset,
                [
                    each._replace(position=each.position._replace(line=line))
                    for each, line in zip(transcripts, lines, strict=True)
                ],
            )
        return self.fetched[1][position.place]

    def _transcripts(self, sample: Any, position: Position) -> list[Transcript]:
        try:
            sample = mapping(sample)
            if "rollouts" not in sample:
                raise ValueError("it has no rollouts")
            rows = [mapping(row) for row in sequence(sample["rollouts"])]
            self.records_errors = self.records_errors or any("error" in row for row in rows)
            task = values.task_key(sample.get("index", f"at {position.offset}"))
            prompt = values.messages(sample.get("prompt"), "text")
            gold = values.text(sample.get("answer"))
            offset, size, line, _ = position
            return [
                _transcript(row, Position(offset, size, line, place), task, prompt, gold)
                for place, row in enumerate(rows)
            ]
        except MALFORMED as error:
            message = f"this sample is malformed: {describe(error)}"
            raise EnvlintError(message, Location(self.path, position.line)) from None


def _transcript(
    row: Json, position: Position, task: int | str, prompt: list[Message], gold: str
) -> Transcript:
    has_turns = "messages" in row
    if not has_turns and "text" not in row:
        raise ValueError("a rollout has no text")
    error, error_message = values.error(row.get("error"), row.get("error_message"))
    phases = mapping(row.get("phases"))
    return Transcript(
        position,
        task,
        values.messages(row["prompt"], "text") if "prompt" in row else prompt,
        gold,
        values.messages(row["messages"] if has_turns else values.text(row["text"]), "assistant"),
        has_turns,
        number(row.get("reward")),
        values.metrics(mapping(row.get("metrics"))),
        error,
        error_message,
        values.flag(row.get("truncated")),
        values.name(row.get("stop_reason")),
        number(row.get("output_tokens")),
        values.real_time(number(row.get("latency_s")), errored=error is not None),
        Phases(*(number(phases.get(key)) for key in Phases._fields)) if phases else _NO_PHASES,
    )


def _header(top: Json, records_errors: bool) -> Header:
    block = mapping(top.get("timing"))
    timing = {key: value for key in _TIMING_KEYS if (value := number(block.get(key))) is not None}
    reward_errors = top.get("reward_errors")
    return Header(
        "cache",
        records_errors,
        env_id=values.name(top.get("env_id")),
        model=values.name(top.get("model")),
        dummy=bool(values.flag(top.get("dummy"))),
        concurrency=number(
            mapping(top.get("envlint")).get("concurrency") or top.get("max_concurrent")
        ),
        max_tokens=number(top.get("max_tokens")),
        temperature=number(top.get("temperature")),
        planned_rollouts=number(top.get("planned_rollouts"))
        or values.planned(top.get("n_samples"), top.get("k")),
        timing=timing if values.real_time(timing.get("mean_s"), errored=False) else None,
        includes_group_wait=top.get("engine") == "vf-eval" and "envlint" not in top,
        reward_errors=None
        if reward_errors is None
        else [values.error_text(each) or "" for each in sequence(reward_errors)],
    )


def _rollout_lines(sample: JsonStream) -> list[int]:
    lines = []
    for key in sample.members():
        if key == "rollouts" and sample.peek() == "[":
            lines = [position.line for _, position in sample.elements()]
        else:
            sample.value()
    return lines
