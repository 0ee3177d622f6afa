"""Inspect AI: `logs/*.eval` or `*.json`.

It records the gold, turns, scores, errors, limits, tokens and working time. An epoch is another
rollout of its task. The reward is the headline score, and `--map reward=scores.NAME.value` chooses
another. `C` is 1, `P` is 0.5 and any other word is 0. A list of several targets is not compared.
Checked by running 0.3.298.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from envlint.errors import EnvlintError, Location
from envlint.readers import chats, values
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import Fields
from envlint.readers.files import SAMPLED_ROWS
from envlint.readers.rows import RowReader
from envlint.readers.transcript import Header, Message, Stop, ToolCall, Transcript
from envlint.readers.values import (
    MALFORMED,
    Json,
    dig,
    finish_kind,
    mapping,
    number,
    sequence,
    text,
    was_cut,
)
from envlint.records import Record

_LIMITS: dict[str, Stop] = {
    "context": "context_limit",
    "time": "time_limit",
    "working": "time_limit",
    "message": "turn_limit",
    "turn": "turn_limit",
    "token": "token_limit",
    "cost": "token_limit",
}


_MOST_WORDS = 5


class _Score(Record):
    name: str
    source: str  # for --map
    value: Any
    is_alone: bool  # its scorer gave nothing else


def recognises(row: Json) -> bool:
    return row.keys() >= {"id", "epoch", "input", "target", "messages"}


class InspectReader(RowReader):
    def __init__(self, table: Table, path: str, fields: Fields) -> None:
        super().__init__(table, path, fields)
        self.scores: dict[str, str] = {}  # the source of each score, by its name
        self.words: dict[str, None] = {}  # that stand where the reward should
        self.scorer = self._main_score()

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        if "id" not in row:
            raise ValueError("the sample has no id")
        scores = self._scores(row)
        prompt, chat = _chat(row)
        output, limit = mapping(row.get("output")), values.name(dig(row, "limit", "type"))
        choices = sequence(output.get("choices"))
        finish = values.name(dig(choices[0], "stop_reason")) if choices else None
        truncated = was_cut(finish)
        reason = f"{limit} limit" if limit else None if finish == "unknown" else finish
        error, error_message = values.error(dig(row, "error", "message"))
        seconds = number(row.get("working_time") or row.get("total_time"))
        reward = scores.get(self.scorer or "")
        transcript = Transcript(
            locator=position,
            line=position.line,
            id=text(row.get("uuid")) or f"{row['id']}_epoch_{row.get('epoch')}",
            task_id=values.task_id(row["id"]),
            task_key=text(row["id"]),
            prompt=prompt,
            gold=values.gold(row.get("target")),
            info=values.info(row.get("metadata")),
            messages=chat,
            reward=reward,
            unscored=reward is None,  # which is what Inspect means by NaN
            metrics=scores if len(self.scores) > 1 else {},
            weights={name: float(name == self.scorer) for name in scores},
            error=error,
            error_message=error_message,
            truncated=truncated,
            stop=_LIMITS.get(limit or "") or finish_kind(reason, truncated),
            stop_reason=reason,
            output_tokens=_output_tokens(row, output, chat),
            latency_s=values.real_time(seconds, errored=error is not None),
        )
        return [transcript]

    def own_header(self) -> Header:
        try:
            return self._header(self.table.top)
        except MALFORMED as error:
            message = f"the log's header is malformed: {values.describe(error)}"
            raise EnvlintError(message, Location(self.path)) from None

    def _header(self, log: Json) -> Header:
        spec = mapping(log.get("eval"))
        sampling = mapping(spec.get("model_generate_config")) | mapping(dig(log, "plan", "config"))
        epochs = number(dig(spec, "config", "epochs")) or 1
        tasks = len(sequence(dig(spec, "dataset", "sample_ids")))
        return Header(
            format="inspect",
            records_errors=True,
            env_id=values.name(spec.get("task")),
            model=values.name(spec.get("model")),
            concurrency=number(
                dig(spec, "config", "max_samples") or sampling.get("max_connections")
            ),
            max_tokens=number(sampling.get("max_tokens")),
            temperature=number(sampling.get("temperature")),
            planned_rollouts=None
            if dig(log, "results", "early_stopping")
            else number(dig(log, "results", "total_samples")) or values.planned(tasks, epochs),
            planned_per_task=epochs,
            columns={"reward": self.scores[self.scorer]} if self.scorer in self.scores else {},
            notes=list(self._notes(log)),
        )

    def _main_score(self) -> str | None:
        """The log's headline. Where it has none that is one value, the first score that is."""
        named, is_word = _headlines(self.table.top), False
        plain: dict[str, None] = {}
        for at, row in enumerate(self.table.rows()):
            with suppress(*MALFORMED):
                for each in _scores_of(row):
                    # NaN leaves one sample unscored, and is no reason to prefer a later scorer.
                    is_number = isinstance(each.value, float) or values.is_number(each.value)
                    if is_number and each.name in named:
                        return each.name
                    is_word |= each.name in named and each.value is not None
                    plain |= {each.name: None} if is_number and each.is_alone else {}
            if plain and at >= SAMPLED_ROWS and not named:
                break
        order = [dig(each, "name") for each in sequence(dig(self.table.top, "eval", "scorers"))]
        first = min(plain, key=lambda each: [*order, each].index(each), default=None)
        return None if is_word else first

    def _scores(self, row: Json) -> dict[str, float]:
        found = {}
        for each in _scores_of(row):
            try:
                amount = values.score(each.value)
            except MALFORMED:
                if each.name != self.scorer:
                    continue
                amount = 0.0  # as in Inspect's own metrics
                self.words[values.name(each.value) or ""] = None
            if amount is not None:
                found[each.name] = amount
            if amount is not None or isinstance(each.value, float):
                self.scores.setdefault(each.name, each.source)
        return found

    def _notes(self, log: Json) -> Iterator[str]:
        if (status := values.name(log.get("status")) or "started") != "success":
            cause = values.error_text(dig(log, "error", "message"))
            yield f"The log's status is {status}" + (f": {cause}" if cause else ".")
        others = [source for name, source in self.scores.items() if name != self.scorer]
        if "reward" in self.fields.sources:
            return
        if self.words:
            words = ", ".join(f"'{each}'" for each in list(self.words)[:_MOST_WORDS])
            yield f"A score that is no number counts as 0, as it does in Inspect: {words}."
        if others:
            lead = "The main score is taken" if self.scorer else "No main score is one number"
            yield f"{lead} for the reward; choose another with, say, --map reward={others[0]}"
        elif not self.scorer and status == "success":
            yield "No sample has a score that is a number."


def _headlines(log: Json) -> list[str]:
    """The names that the log's main score can have among those of a sample."""
    with suppress(*MALFORMED):
        first = next(iter(sequence(dig(log, "results", "scores"))), None)
        main = dig(log, "results", "headline") or dig(log, "eval", "headline_metric")
        scorer = dig(main, "scorer") or dig(first, "scorer") or dig(first, "name")
        key = dig(main, "score") or (dig(first, "name") if scorer == dig(first, "scorer") else None)
        return [text(scorer), f"{scorer}.{key}"] if scorer else []
    return []


def _scores_of(row: Json) -> Iterator[_Score]:
    """Each scorer's value, or each member of it if it has several."""
    for scorer, score in mapping(row.get("scores")).items():
        value, source = dig(score, "value"), f"scores.{scorer}.value"
        parts = dict(enumerate(value)) if isinstance(value, list) else value
        if isinstance(parts, dict):
            for key, part in parts.items():
                yield _Score(f"{scorer}.{key}", f"{source}.{key}", part, len(parts) == 1)
        else:
            yield _Score(scorer, source, value, True)


def _chat(row: Json) -> tuple[list[Message], list[Message]]:
    """The prompt and the rest. Examples in the input are the prompt's, though they are replies."""
    saved = [mapping(each) for each in sequence(row.get("messages"))]
    if not saved:
        return chats.messages(row.get("input"), "user"), []
    is_reply = [m.get("role") == "assistant" and m.get("source") != "input" for m in saved]
    first = is_reply.index(True) if True in is_reply else len(saved)
    attachments = mapping(row.get("attachments"))
    prompt, chat = (
        [message for each in part for message in _messages(each, attachments)]
        for part in (saved[:first], saved[first:])
    )
    return prompt, chat


def _messages(saved: Json, attachments: Json) -> Iterator[Message]:
    """A tool that the provider ran is a part of the reply; it becomes a call and its answer."""

    def whole(value: Any) -> Any:
        is_attached = isinstance(value, str) and value.startswith("attachment://")
        return attachments.get(value.removeprefix("attachment://"), value) if is_attached else value

    content = whole(saved.get("content"))
    parts = (
        [mapping(each) for each in content] if isinstance(content, list) else [{"text": content}]
    )
    said, thoughts = [], [text(saved.get("reasoning"))]
    for part in ({key: whole(value) for key, value in each.items()} for each in parts):
        if part.get("type") == "reasoning":
            thoughts.append(text(part.get("summary" if part.get("redacted") else "reasoning")))
        elif part.get("type") == "tool_use":
            call = ToolCall(*(text(part.get(key)) for key in ("id", "name", "arguments")))
            yield Message("assistant", "", calls=[call])
            yield Message("tool", _reply(part.get("result"), part.get("error")), answers=call.id)
        elif part.get("type") != "data":
            said.append(part)
    message = chats.message({"role": saved.get("role"), "content": said})
    calls = map(mapping, sequence(saved.get("tool_calls")))
    yield message._replace(
        text=_reply(message.text, dig(saved, "error", "message") or saved.get("tool_error")),
        reasoning="\n".join(filter(None, thoughts)),
        calls=[ToolCall(*(text(c.get(k)) for k in ("id", "function", "arguments"))) for c in calls],
        answers=text(saved.get("tool_call_id")),
    )


def _reply(content: Any, error: Any) -> str:
    """As the model is shown it."""
    return f"Error: {text(error)}" if error else text(content)


def _output_tokens(row: Json, output: Json, chat: list[Message]) -> float | None:
    """A sample's usage also counts its graders, so the reply's own is better where it is all."""
    own = number(dig(output, "usage", "output_tokens"))
    if own is not None and chats.is_single_reply(chat):
        return own
    usage = mapping(row.get("model_usage"))
    return number(dig(next(iter(usage.values()), None), "output_tokens"))
