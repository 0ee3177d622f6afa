"""Read a chat and its tool calls: as messages in any producer's spelling, or as one string."""

import json
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from envlint.readers.transcript import Message, ToolCall
from envlint.readers.values import decoded, mapping, sequence, text
from envlint.records import Record
from envlint.regex import last_group, match_spans, matches

_ROLES = {"developer": "system", "human": "user", "gpt": "assistant", "model": "assistant"}


def messages(value: Any, plain_role: str) -> list[Message]:
    """A chat, or the plain string of a completion-style environment."""
    if isinstance(value, str) and not _is_chat(decoded(value) if "role" in value else None):
        return [Message(plain_role, str(value))]
    if isinstance(value, dict):
        return [message(value)] if "role" in value else [Message(plain_role, text(value))]
    return [message(each) for each in sequence(value)]


def is_single_reply(chat: Sequence[Message]) -> bool:
    turns = [each for each in chat if each.role == "assistant"]
    return len(turns) == 1 and not turns[0].calls


def _is_chat(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(m, dict) and "role" in m for m in value)


def message(value: Any) -> Message:
    value = mapping(value)
    if "role" not in value and "from" in value:  # as ShareGPT has it
        value = {"role": value["from"], "content": value.get("value")}
    role, content = role_of(text(value.get("role"))), value.get("content")
    if type(content) is str and len(value) == 2:
        return Message(role, content)
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return Message(
        role,
        "\n".join(text(each) for each in texts if each is not None),
        text(value.get("reasoning_content") or value.get("reasoning")),
        [_tool_call(call) for call in sequence(value.get("tool_calls"))],
        text(value.get("tool_call_id")),
        _media_checksum(parts),
    )


def _media_checksum(parts: list[Any]) -> int:
    # Arrow gives every part every key, so an image has a `text` that is null.
    media = [part for part in parts if isinstance(part, dict) and part.get("text") is None]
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
        text(call.get("id")), text(function.get("name")), text(function.get("arguments"))
    )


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
