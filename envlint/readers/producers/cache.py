"""The cache of rlenv-audit and of `envlint audit`: `*rollouts*.json`.

rlenv-audit's own has no turns or tool replies, and its times include the wait for a task's slowest
rollout. Checked by running 0.5.2. envlint saves each rollout's own time, and adds these keys:

- To a rollout: `messages`, `metrics`, `weights`, `id`, `model`, `max_tokens`, `probe`,
  `error_message` and `phases`; and `prompt` and `info` where they differ from its sample's.
- To a sample: `task_id`, `task_key`, `seat`, `step` and `info`.
- At the top: `max_tokens`, `temperature`, `planned_rollouts`, `dropped`, `reward_errors`, and
  `envlint`, which has this format's `version` and says how the run was made.
"""

import io
from collections.abc import Iterator
from typing import IO, Any

from msgspec import ValidationError, convert
from msgspec.structs import replace

from envlint.errors import EnvlintError, Location
from envlint.readers import chats, values
from envlint.readers.containers.json_values import JsonStream
from envlint.readers.containers.table import Position
from envlint.readers.refusals import NOT_A_RUN
from envlint.readers.transcript import PHASES, Header, Message, Phases, ProbeLabel, Transcript
from envlint.readers.values import (
    MALFORMED,
    SINGLE_TURN_STOP,
    Json,
    describe,
    mapping,
    number,
    parse_json,
    sequence,
    stop_kind,
)

_SKIMMED_ROLLOUTS = 16  # A sample with more is too slow to parse again for each of them.
_RLENV_AUDIT_KEYS = {
    "text",
    "reward",
    "error",
    "latency_s",
    "truncated",
    "stop_reason",
    "output_tokens",
}
_TIMING_KEYS = ("calls", "mean_s", "p50_s", "p90_s", "max_s", "total_s")


class CacheReader:
    def __init__(self, file: IO[bytes], path: str) -> None:
        self.file = file
        self.path = path
        self.start = file.tell()
        self.top: Json = {}
        self.records_errors = True
        self.fetched: Transcript | None = None
        self.skimmed: tuple[int, list[Any], Any] = (-1, [], None)  # an offset, rows, and their task
        self.crowded: set[int] = set()  # the offsets of the samples that are not skimmed
        self.spans: dict[int, list[Position]] = {}  # of the samples fetched from, by their offset

    def __iter__(self) -> Iterator[Transcript]:
        self.file.seek(self.start)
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

    def fetch(self, locator: Position) -> Transcript:
        # A rule may ask for a rollout's text, info and calls in turn, so keep the last.
        if self.fetched is None or self.fetched.locator != locator:
            self.fetched = self._read_again(locator)
        return self.fetched

    def skim(self, locator: Position) -> Transcript:
        """Like `fetch`, but perhaps with its sample's line: finding its own is most of the work."""
        if locator.offset in self.crowded:
            return self.fetch(locator)
        if self.skimmed[0] != locator.offset:
            data = self._bytes(locator.offset, locator.offset + locator.size)
            self.skimmed = locator.offset, *_rows_and_task(data, locator)
        _, rows, task = self.skimmed
        return _transcript(mapping(rows[locator.place]), locator, task)

    def _transcripts(self, sample: Any, position: Position) -> list[Transcript]:
        """They all get the sample's line, since only `fetch` needs each one's own."""
        try:
            sample = mapping(sample)
            if "rollouts" not in sample:
                raise ValueError("it has no rollouts")
            rows = list(map(mapping, sequence(sample["rollouts"])))
            self.records_errors &= all("error" in row for row in rows)
            if len(rows) > _SKIMMED_ROLLOUTS:
                self.crowded.add(position.offset)
            task = _task(sample, position)
            offset, size, line = position.offset, position.size, position.line
            return [
                _transcript(row, Position(offset, size, line, place), task)
                for place, row in enumerate(rows)
            ]
        except MALFORMED as error:
            message = f"this sample is malformed: {describe(error)}"
            raise EnvlintError(message, Location(self.path, position.line)) from None

    def _read_again(self, locator: Position) -> Transcript:
        """Only this rollout of its sample is parsed, however many there are."""
        start, end = locator.offset, locator.offset + locator.size
        if start not in self.spans:
            self.spans[start] = _rollout_spans(self._bytes(start, end), self.path, locator.line)
        spans, place, line = self.spans[start], locator.place, locator.line
        if spans:
            first, own, last = spans[0], spans[place], spans[-1]
            data = (
                self._bytes(start, start + first.offset)
                + self._bytes(start + own.offset, start + own.offset + own.size)
                + self._bytes(start + last.offset + last.size, end)
            )
            place, line = 0, own.line
        else:
            data = self._bytes(start, end)
        rows, task = _rows_and_task(data, locator._replace(line=line))
        return _transcript(mapping(rows[place]), locator, task)

    def _bytes(self, start: int, end: int) -> bytes:
        self.file.seek(start)
        return self.file.read(end - start)


def _rows_and_task(data: bytes, position: Position) -> tuple[list[Any], Transcript]:
    sample = mapping(parse_json(data))
    return sequence(sample["rollouts"]), _task(sample, position)


def _task(sample: Json, position: Position) -> Transcript:
    """What all the rollouts of a sample have in common."""
    id_ = values.task_id(sample.get("task_id", sample.get("index")))
    return Transcript(
        locator=position,
        line=position.line,
        task_id=id_,
        # With no id, the sample is still one task, whatever prompt the others have.
        task_key=values.text(sample.get("task_key"))
        or (f"at {position.offset}" if id_ is None else None),
        seat=values.name(sample.get("seat")),
        step=values.step(sample.get("step")),
        prompt=chats.messages(sample.get("prompt"), "text"),
        gold=values.text(sample.get("answer")),
        info=values.info(sample.get("info")),
    )


def _transcript(row: Json, position: Position, task: Transcript) -> Transcript:
    found = replace(task, locator=position)
    found.reward, found.output_tokens = number(row.get("reward")), number(row.get("output_tokens"))
    found.error, found.error_message = values.error(row.get("error"), row.get("error_message"))
    found.latency_s = values.real_time(number(row.get("latency_s")), found.error is not None)
    found.truncated = truncated = values.flag(row.get("truncated"))
    found.stop_reason = reason = values.name(row.get("stop_reason"))
    if "messages" in row:
        found.messages = chats.messages(row["messages"], "assistant")
    elif "text" in row:
        found.messages = [Message("assistant", values.text(row["text"]))]
        found.has_turns, found.may_hide_calls = False, reason not in (None, SINGLE_TURN_STOP)
    else:
        raise ValueError("a rollout has no text")
    is_single = not found.has_turns or chats.is_single_reply(found.messages)
    found.stop = stop_kind(reason, truncated, is_single)
    return found if row.keys() <= _RLENV_AUDIT_KEYS else _with_own_keys(found, row)


def _with_own_keys(found: Transcript, row: Json) -> Transcript:
    found.id = values.text(row.get("id")) or None
    found.model, found.max_tokens = values.name(row.get("model")), number(row.get("max_tokens"))
    found.metrics = values.metrics(mapping(row.get("metrics")))
    found.unscored = bool(values.flag(row.get("unscored")))
    if "prompt" in row:
        found.prompt = chats.messages(row["prompt"], "text")
    if "info" in row:
        found.info = values.info(row["info"])
    if row.get("weights") is not None:
        found.weights = values.metrics(mapping(row["weights"]))
    if phases := mapping(row.get("phases")):
        found.phases = Phases(*[values.duration(phases.get(key)) for key in PHASES])
    if row.get("probe"):
        found.probe = _probe(mapping(row["probe"]))
    return found


def _probe(label: Json) -> ProbeLabel:
    given = {key: value for key, value in label.items() if value is not None}
    try:
        probe = convert({"name": "", "kind": ""} | given, ProbeLabel, strict=False)
    except ValidationError as error:
        raise ValueError(f"its probe is malformed: {error}") from None
    return probe._replace(raised=values.error_text(probe.raised))


def _header(top: Json, records_errors: bool) -> Header:
    block = mapping(top.get("timing"))
    figures = {key: values.duration(block.get(key)) for key in _TIMING_KEYS}
    timing = {key: value for key, value in figures.items() if value is not None}
    reward_errors = top.get("reward_errors")
    return Header(
        format="cache",
        records_errors=records_errors,
        dropped=int(number(top.get("dropped")) or 0),
        env_id=values.name(top.get("env_id")),
        model=values.name(top.get("model")),
        dummy=bool(values.flag(top.get("dummy"))),
        search=values.name(mapping(top.get("envlint")).get("search")),
        defined_at=values.name(mapping(top.get("envlint")).get("defined_at")),
        rescored=bool(mapping(top.get("envlint")).get("rescored")),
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


def _rollout_spans(sample: bytes, path: str, line: int) -> list[Position]:
    """Where each rollout lies in a sample; nowhere, if they were saved as text."""
    stream, spans = JsonStream(io.BytesIO(sample), path, line), []
    try:
        for key in stream.members():
            if key == "rollouts" and stream.peek() == "[":
                spans = [position for _, position in stream.elements()]
            else:
                stream.value()
    except EnvlintError as error:
        raise ValueError(error.message) from None
    return spans
