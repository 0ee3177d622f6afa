"""NeMo Gym: its output JSONL, with `*_failures.jsonl` beside it.

It records turns, truncation, errors and tokens, and some environments a gold. Only
`reward_components` are sub-rewards. A masked row is an error, and so is a rollout that is only
among the failures. Checked against the source of 0.7.0, and public files.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

from envlint.readers import chats, values
from envlint.readers.containers.table import JsonLines, Position, Table
from envlint.readers.fields import Fields
from envlint.readers.files import STDIN, as_saved, exists, open_bytes, without_suffix
from envlint.readers.rows import RowReader
from envlint.readers.transcript import Header, Message, Stop, Transcript
from envlint.readers.values import Json, dig, mapping, number, text
from envlint.records import Record

_GOLD_KEYS = ("expected_answer", "ground_truth", "gold_answer", "reference_answer", "answer")
_STANDARD_KEYS = frozenset(
    {"responses_create_params", "response", "reward", "reward_components", "agent_ref", "info"}
    | {"mask_sample", "failure_kind", "failure_reason", "terminated", "truncated"}
)


class _Failure(Record):
    """The locator of a rollout in the file of failures."""

    position: Hashable


def recognises(row: Json) -> bool:
    return "responses_create_params" in row and ("response" in row or "reward" in row)


class NemoGymReader(RowReader):
    def __init__(self, table: Table, path: str, fields: Fields) -> None:
        super().__init__(table, path, fields)
        stem = without_suffix(path).removesuffix(".jsonl")
        self.failures_path = as_saved(f"{stem}_failures.jsonl")
        self.failures_file = f"../{PurePath(self.failures_path).name}"
        self.settings: dict[str, set[Any]] = {}
        self.golds: dict[str | None, str] = {}  # by task, for failures, which have none

    def __iter__(self) -> Iterator[Transcript]:
        finished: set[str | None] = set()
        for each in super().__iter__():
            finished.add(each.id)
            self.golds.setdefault(each.task_key, each.gold)
            yield each
        if self.path == STDIN or not exists(self.failures_path):
            return
        with self._failures() as failures:
            # There is a row for each attempt, and a later one may have finished.
            last = {each.id or each.line: each.locator for each in RowReader.__iter__(failures)}
            yield from (
                self._failure(failures, at) for id_, at in last.items() if id_ not in finished
            )
            self.unreadable += [
                each._replace(file=self.failures_file) for each in failures.unreadable
            ]

    def fetch(self, locator: Any) -> Transcript:
        if not isinstance(locator, _Failure):
            return super().fetch(locator)
        with self._failures() as failures:
            return self._failure(failures, locator.position)

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        if not recognises(row) and "_ng_failure_class" not in row:
            raise ValueError("the row has no response")
        request = mapping(row.get("responses_create_params"))
        response = mapping(row.get("response"))
        agent = values.name(dig(row, "agent_ref", "name"))
        model = values.name(response.get("model"))
        index, repeat = values.task_id(row.get("_ng_task_index")), row.get("_ng_rollout_index")
        error, error_message = _error(row, response)
        truncated = dig(response, "incomplete_details", "reason") == "max_output_tokens"
        stop, reason = _stop(row, truncated, error)
        system = text(request.get("instructions"))
        own = {k: v for k, v in row.items() if k not in _STANDARD_KEYS and "ng_" not in k[:4]}
        components = values.metrics(mapping(row.get("reward_components")))
        transcript = Transcript(
            locator=position,
            line=position.line,
            id=None if index is None else f"{index}-{text(values.task_id(repeat))}",
            task_id=index,
            task_key=values.checksum(request) if index is None else text(index),
            env=agent,
            prompt=[Message("system", system)] * bool(system)
            + chats.response_items(request.get("input")),
            gold=values.gold(next((row[k] for k in _GOLD_KEYS if row.get(k) is not None), None)),
            info=own | values.info(row.get("info")),
            messages=chats.response_items(response.get("output")),
            model=model,
            max_tokens=number(request.get("max_output_tokens")),
            reward=None if error else number(row.get("reward")),
            # Nothing tells which other numbers are part of the reward, so they are only counters.
            metrics=components
            or values.metrics({k: v for k, v in own.items() if type(v) is not str}),
            weights=None if components else {},
            error=error,
            error_message=error_message,
            truncated=truncated if response else None,
            stop=stop,
            stop_reason=reason,
            output_tokens=number(dig(response, "usage", "output_tokens")) or None,
            latency_s=values.real_time(_seconds(row), errored=error is not None),
        )
        settings = {"env_id": agent, "model": model, "max_tokens": transcript.max_tokens}
        for name, value in (settings | {"temperature": number(request.get("temperature"))}).items():
            self.settings.setdefault(name, set()).add(value)
        return [transcript]

    def own_header(self) -> Header:
        shared: Json = {name: values.only(used) for name, used in self.settings.items()}
        return Header(format="nemo-gym", records_errors=True, **shared)

    @contextmanager
    def _failures(self) -> Iterator["NemoGymReader"]:
        with open_bytes(self.failures_path) as file:
            yield NemoGymReader(JsonLines(file, self.failures_path), self.failures_path, Fields())

    def _failure(self, failures: "NemoGymReader", locator: Hashable) -> Transcript:
        found = failures.fetch(locator)
        gold = self.golds.get(found.task_key, found.gold)
        return found._replace(locator=_Failure(found.locator), file=self.failures_file, gold=gold)


def _error(row: Json, response: Json) -> tuple[str | None, str | None]:
    """A masked row's reward measures nothing. A failure that is not masked spoilt nothing."""
    if kind := row.get("_ng_failure_class"):
        detail = row.get("_ng_failure_message") or row.get("failure_reason") or row.get("error")
        return values.error(kind, detail)
    if values.flag(row.get("mask_sample")):
        return values.error(row.get("failure_kind") or "masked", row.get("failure_reason"))
    return values.error(response.get("error"))


def _stop(row: Json, truncated: bool, error: str | None) -> tuple[Stop | None, str | None]:
    if error:
        return "error", error
    if truncated:
        return "token_limit", "max_output_tokens"
    # The environment's own flag, as in Gymnasium, is for its limit of steps.
    if (at_limit := values.flag(row.get("truncated"))) is not None and "terminated" in row:
        return ("turn_limit", "truncated") if at_limit else ("completed", "terminated")
    return None, None


def _seconds(row: Json) -> float | None:
    milliseconds = number(dig(row, "ng_perf", "total_latency_ms"))
    return milliseconds and milliseconds / 1000
