"""Read a chat and its tool calls: as messages in any producer's spelling, or as one string."""

import json
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from envlint.readers.transcript import Message, ToolCall
from envlint.readers.values import Json, decoded, mapping, sequence, text
from envlint.records import Record
from envlint.regex import last_group, match_spans, matches

_ROLES = {
    "developer": "system",
    "human": "user",
    "environment": "user",
    "gpt": "assistant",
    "model": "assistant",
}
_NOT_MEDIA = ("tool_use", "tool_result", "thinking", "redacted_thinking")  # Anthropic's parts


def messages(value: Any, plain_role: str) -> list[Message]:
    """A chat, or the plain string of a completion-style environment."""
    if isinstance(value, str) and not _is_chat(decoded(value) if "role" in value else None):
        return [Message(plain_role, str(value))]
    if isinstance(value, dict):
        return [message(value)] if "role" in value else [Message(plain_role, text(value))]
    chat: list[Message] = []
    for each in sequence(value):
        if type(each) is dict and len(each) == 2 and type(said := each.get("content")) is str:
            chat.append(Message(role_of(text(each.get("role"))), said))
        elif isinstance(each, str) and not _is_chat([decoded(each)]) and '"from"' not in each[:20]:
            # With no roles, the user and the model take turns.
            chat.append(Message("assistant" if len(chat) % 2 else "user", each))
        else:
            chat += _with_tool_replies(mapping(each))
    return chat


def _with_tool_replies(saved: Json) -> Iterator[Message]:
    """Anthropic's API has them as parts of a user's message."""
    results = _parts(saved.get("content"), "tool_result")
    for each in results:
        reply = message({"role": "tool", "content": each.get("content")})
        said = f"Error: {reply.text}" if each.get("is_error") else reply.text
        yield reply._replace(text=said, answers=text(each.get("tool_use_id")))
    if (rest := message(saved)).text or not results:
        yield rest


def _parts(content: Any, kind: str) -> list[Json]:
    parts = content if isinstance(content, list) else ()
    return [each for each in parts if isinstance(each, dict) and each.get("type") == kind]


def is_single_reply(chat: Sequence[Message]) -> bool:
    turns = [each for each in chat if each.role == "assistant"]
    return len(turns) == 1 and not turns[0].calls


def first_reply(chat: Sequence[Message], start: int) -> int:
    """The place of the model's first turn from `start` on, or else the chat's end."""
    return next((at for at in range(start, len(chat)) if chat[at].role == "assistant"), len(chat))


def _is_chat(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(m, dict) and "role" in m for m in value)


def message(value: Any) -> Message:
    value = mapping(value)
    if "role" not in value and "from" in value:  # as ShareGPT has it
        value = {"role": value["from"], "content": value.get("value")}
    role, content = role_of(text(value.get("role"))), value.get("content")
    thoughts = "\n".join(text(each.get("thinking")) for each in _parts(content, "thinking"))
    calls = [*sequence(value.get("tool_calls")), *_parts(content, "tool_use")]
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return Message(
        role,
        "\n".join(text(each) for each in texts if each is not None),
        text(value.get("reasoning_content") or value.get("reasoning")) or thoughts,
        [_tool_call(call) for call in calls] or (),
        text(value.get("tool_call_id")),
        _media_checksum(parts),
    )


def _media_checksum(parts: list[Any]) -> int:
    # Arrow gives every part every key, so an image has a `text` that is null.
    media = [part for part in parts if isinstance(part, dict) and part.get("text") is None]
    media = [part for part in media if part.get("type") not in _NOT_MEDIA]
    return zlib.crc32(text(media).encode(errors="replace")) + 1 if media else 0


@lru_cache(maxsize=64)
def role_of(written: str) -> str:
    role = unicodedata.normalize("NFKC", written).strip(" .").lower()
    return _ROLES.get(role, role)


def _tool_call(call: Any) -> ToolCall:
    if isinstance(call, str):
        try:
            call = json.loads(call)
        except ValueError:  # Some releases saved the object's repr.
            return ToolCall("", "", call)
    call = mapping(call)
    function = mapping(call.get("function")) or call
    return ToolCall(
        text(call.get("id")),
        text(function.get("name")),
        text(function.get("arguments", call.get("input"))),
    )


def response_items(items: Any) -> list[Message]:
    """The Responses API's items. Those that the model made in a row are one turn."""
    if isinstance(items := decoded(items), str):
        return [Message("user", items)]
    chat: list[Message] = []
    for found in (_item(mapping(each)) for each in sequence(items)):
        last = chat[-1] if chat else None
        if last and last.role == found.role == "assistant":
            chat[-1] = last._replace(
                text="\n".join(filter(None, (last.text, found.text))),
                reasoning="\n".join(filter(None, (last.reasoning, found.reasoning))),
                calls=[*last.calls, *found.calls],
            )
        else:
            chat.append(found)
    return chat


def _item(item: Json) -> Message:
    kind, id_ = text(item.get("type")), text(item.get("call_id"))
    if kind == "reasoning":
        parts = sequence(item.get("summary")) or item.get("content")
        return Message("assistant", "", message({"content": parts}).text)
    if kind.endswith("_call"):
        arguments = text(item.get("arguments", item.get("input")))
        return Message(
            "assistant", "", calls=[ToolCall(id_, text(item.get("name")) or kind, arguments)]
        )
    if kind.endswith("_call_output"):
        return message({"role": "tool", "content": item.get("output"), "tool_call_id": id_})
    return message(item)


class ChatTemplate(Record):
    turn: str  # a pattern for what opens a turn, whose one group is the role
    tokens: str = ""  # a pattern for the special tokens that are no part of any turn's text

    def turns_of(self, reply: list[Message]) -> list[Message]:
        """A flat reply starts inside the model's turn, and may go on with the environment's."""
        if len(reply) != 1 or reply[0].calls:
            return reply
        turns = list(self.split(reply[0].text, "assistant"))
        return turns if turns[-1].text or len(turns) == 1 else turns[:-1]

    def split(self, text: str, role: str) -> Iterator[Message]:
        begin = 0
        for start, end in match_spans(text, self.turn):
            yield Message(role, self._bare(text[begin:start]))
            role, begin = role_of(last_group(text[start:end], self.turn) or ""), end
        yield Message(role, self._bare(text[begin:]))

    def _bare(self, text: str) -> str:
        spans = list(match_spans(text, self.tokens)) if self.tokens else []
        for start, end in reversed(spans):
            text = text[:start] + text[end:]
        return text.strip()


def unflattened(
    chat: list[Message], templates: Sequence[ChatTemplate]
) -> tuple[list[Message], ChatTemplate | None]:
    """A string that opens with a turn of one of the templates, as its turns; and that template."""
    for template in templates if len(chat) == 1 and chat[0].role in ("text", "assistant") else ():
        if not matches(chat[0].text, template.turn):  # Much quicker than to split it in vain.
            continue
        lead, *turns = template.split(chat[0].text, "text")
        if not lead.text:
            # A prompt ends by opening the model's turn.
            opens_reply = turns[-1].role == "assistant" and not turns[-1].text
            return turns[:-1] if opens_reply else turns, template
    return chat, None


def with_opening_split(chat: list[Message], templates: Sequence[ChatTemplate]) -> list[Message]:
    """A chat may begin with the prompt as it was rendered, in one message or in several."""
    turns: list[Message] = []
    at = 0
    while chat[at:] and (split := unflattened([Message("text", chat[at].text)], templates))[1]:
        turns, at = turns + split[0], at + 1
    rest = chat[at:]
    if at and chat[at - 1].role == "assistant":  # It had no roles, and they were dealt out wrongly.
        rest = [m._replace(role="user" if m.role == "assistant" else "assistant") for m in rest]
    if turns and rest and turns[-1].role == rest[0].role == "assistant":  # The reply was begun.
        rest[0] = rest[0]._replace(text=f"{turns.pop().text}\n{rest[0].text}")
    return turns + rest


def split_anew(
    prompt: Any, reply: Any, templates: Sequence[ChatTemplate]
) -> tuple[str, str] | None:
    """A prompt that does not end by opening a turn holds the model's first one."""
    if not (isinstance(prompt, str) and isinstance(reply, str)):
        return None
    if not (template := unflattened([Message("text", prompt)], templates)[1]):
        return None
    whole = prompt + reply
    ends = [
        end
        for start, end in match_spans(whole, template.turn)
        if role_of(last_group(whole[start:end], template.turn) or "") == "assistant"
    ]
    if not ends or any(end <= len(prompt) and not prompt[end:].strip() for end in ends):
        return None
    return whole[: ends[0]], whole[ends[0] :]
