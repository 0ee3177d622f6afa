"""Read chat messages and their tool calls, in any producer's spelling."""

import json
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from envlint.runs.records import Message, ToolCall
from envlint.runs.values import decoded, mapping, sequence, text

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
