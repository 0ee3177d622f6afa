"""OpenPipe ART: `.art/*/models/*/trajectories/SPLIT/*.parquet`, a file a step.

It records turns, metrics and truncation. A row's `trajectory_json` is read, with its exchanges of
any API. Its `additional_histories` are not. Checked against the source of 0.5.23.
"""

from collections.abc import Iterator
from typing import Any

from envlint.readers import chats, values
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import Fields
from envlint.readers.rows import RowReader
from envlint.readers.transcript import Header, Message, Transcript
from envlint.readers.values import Json, dig, mapping, number, sequence, text
from envlint.records import Record


class _Chat(Record):
    messages: list[Message]
    examples: int  # the messages that were given to the model before its first turn
    finish: str | None = None


def recognises(row: Json) -> bool:
    return row.keys() >= {"reward", "metrics", "messages", "metadata", "tools", "logs"}


class ArtReader(RowReader):
    def __init__(self, table: Table, path: str, fields: Fields) -> None:
        super().__init__(table, path, fields)
        self.empty_groups: set[int] = set()

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        if row.get("reward") is None and not row.get("trajectory_json") and not row.get("messages"):
            self.empty_groups.add(position.line)  # Every rollout of it raised.
            return []
        # It leaves out what has its default, and the first format has only the plain columns.
        whole = row.get("trajectory_json")
        saved = {"reward": 0.0} | mapping(whole) if whole else row
        exchanges = sorted(_exchanges(saved), key=lambda each: text(each[1].get("start_time")))
        chat = _of_exchanges(exchanges) if exchanges else _of_choices(saved, row.get("messages"))
        first = chats.first_reply(chat.messages, chat.examples)
        calls = [each for _, each in exchanges] or [{}]
        tokens = [
            number(_first(dig(each, "response", "usage"), "completion_tokens", "output_tokens"))
            for each in calls
        ]
        start, end = calls[0].get("start_time"), calls[-1].get("end_time")
        request = mapping(calls[-1].get("request"))
        truncated = values.was_cut(chat.finish)
        transcript = Transcript(
            locator=position,
            line=position.line,
            task_key=text(row.get("group_index")) or None,
            prompt=chat.messages[:first],
            info=values.info(saved.get("metadata")),
            messages=chat.messages[first:],
            has_text=bool(chat.messages),
            model=values.name(request.get("model")),
            max_tokens=number(
                _first(request, "max_completion_tokens", "max_tokens", "max_output_tokens")
            ),
            reward=number(saved.get("reward")),
            metrics=values.metrics(mapping(saved.get("metrics")), values.score),
            truncated=truncated,
            stop=values.finish_kind(chat.finish, truncated),
            stop_reason=chat.finish,
            output_tokens=values.known_sum(tokens),
            latency_s=values.real_time(values.seconds_between(start, end), errored=False),
        )
        return [transcript]

    def own_header(self) -> Header:
        return Header(format="art", records_errors=False, dropped=len(self.empty_groups))


def _first(owner: Any, *keys: str) -> Any:
    return next((found for key in keys if (found := dig(owner, key)) is not None), None)


def _exchanges(saved: Json) -> Iterator[tuple[str, Json]]:
    """Each call to the model, with the name of its API."""
    for api, calls in mapping(saved.get("exchanges")).items():
        yield from ((api, mapping(each)) for each in sequence(calls))


def _of_choices(saved: Json, flattened: Any) -> _Chat:
    """The model's own turns are the API's choices, and any others are examples."""
    items = [mapping(each) for each in sequence(saved.get("messages_and_choices") or flattened)]
    choices = [at for at, each in enumerate(items) if "role" not in each and "message" in each]
    chat = [
        chats.message(each["message"] if at in choices else each) for at, each in enumerate(items)
    ]
    if not choices:
        return _Chat(chat, 0)
    return _Chat(chat, choices[0], values.name(items[choices[-1]].get("finish_reason")))


def _of_exchanges(exchanges: list[tuple[str, Json]]) -> _Chat:
    """A request repeats the conversation so far, unless it names the last response instead."""
    first = chat = _of_exchange(*exchanges[0])
    for api, exchange in exchanges[1:]:
        later, opening = _of_exchange(api, exchange), first.messages[: first.examples]
        if later.messages[: first.examples] == opening:
            chat = later
        else:
            added = _what_is_new(later, chat.messages, opening)
            chat = later._replace(messages=[*chat.messages, *added])
    return chat._replace(examples=first.examples)


def _what_is_new(later: _Chat, so_far: list[Message], opening: list[Message]) -> list[Message]:
    asked, said = later.messages[: later.examples], "".join(each.text for each in so_far)
    if [each.role for each in asked] == ["text"]:  # A plain completion goes on from all the text.
        asked = [Message("user", rest)] if (rest := asked[0].text.removeprefix(said)) else []
    return [*(each for each in asked if each not in opening), *later.messages[later.examples :]]


def _of_exchange(api: str, exchange: Json) -> _Chat:
    request, response = mapping(exchange.get("request")), mapping(exchange.get("response"))
    system = chats.message({"role": "system", "content": _first(request, "system", "instructions")})
    if api == "responses":
        asked = chats.response_items(request.get("input"))
        reply = chats.response_items(response.get("output"))
        finish = dig(response, "incomplete_details", "reason") or response.get("status")
    elif api == "messages":
        asked = chats.messages(request.get("messages"), "user")
        reply = chats.messages([{"role": "assistant"} | response], "assistant")
        finish = response.get("stop_reason")
    else:
        choice = mapping(next(iter(sequence(response.get("choices"))), None))
        asked = chats.messages(request.get("messages") or text(request.get("prompt")), "text")
        said = mapping(choice.get("message")) or {"content": choice.get("text")}
        reply, finish = [chats.message({"role": "assistant"} | said)], choice.get("finish_reason")
    asked = [system, *asked] if system.text else asked
    return _Chat([*asked, *reply], len(asked), values.name(finish))
