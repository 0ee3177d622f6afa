"""One rollout's exchanges with its tools and its environment."""

import re
import sys
from collections.abc import Sequence
from typing import Annotated, TypedDict

from envlint.facts.limits import KEPT_CHARS
from envlint.facts.settings import Measure
from envlint.facts.tool_failures import Failure, failure_in
from envlint.formatting import start_of
from envlint.patterns import pattern
from envlint.record import Record
from envlint.record_schema import Doc
from envlint.runs import values
from envlint.runs.records import ToolCall, Transcript
from envlint.safe_text import redact

_CODE_BLOCK = pattern(r"```[^\n`]{0,40}\n(.*?)(?:```|\Z)", re.DOTALL)
_QUOTED_KEY = pattern(r"'(.+)'")


class Call(TypedDict):
    name: str
    arguments: Annotated[str, Doc("As the model wrote them, usually JSON")]
    reply: Annotated[str | None, Doc("Null if the call was never answered", "")]
    failed: Annotated[bool, Doc("The reply reads as a failure")]
    gold_in_arguments: bool
    gold_in_reply: bool


class Reply(Record):
    tool: str | None  # None for the environment's own turn
    arguments: str
    text: str
    failure: Failure | None


def replies_in(row: Transcript, measure: Measure) -> list[Reply]:
    if len(row.messages) == 1 and row.messages[0].role == "assistant":  # Most rollouts.
        return []
    return [
        Reply(
            tool_name(call) if call else None,
            call.arguments if call else "",
            text,
            _failure(call, text, measure),
        )
        for call, text in row.exchanges()
        if text is not None
    ]


def calls_in(row: Transcript, measure: Measure) -> list[Call]:
    gold = row.gold.strip().lower()
    return [
        Call(
            name=tool_name(call),
            arguments=call.arguments,
            reply=reply,
            failed=reply is not None and _failure(call, reply, measure) is not None,
            gold_in_arguments=bool(gold) and gold in call.arguments.lower(),
            gold_in_reply=bool(gold) and gold in (reply or "").lower(),
        )
        for call, reply in row.exchanges()
        if call
    ]


def code_in(row: Transcript) -> str:
    """Each call as its tool's name and then its arguments' values, a line each; and code blocks."""
    parts: list[str] = []
    for message in row.messages:
        if message.role == "assistant":
            parts += _CODE_BLOCK.findall(message.text) if "```" in message.text else ()
            parts += ("\n".join([each.name, *_values_of(each)]) for each in message.calls)
    return "\n".join(parts)


def stuck_on(replies: Sequence[Reply], measure: Measure) -> str | None:
    last = [each.text.strip() for each in replies[-measure.loop_repeats :]]
    if len(last) < measure.loop_repeats or len(set(last)) > 1 or not last[0]:
        return None
    return sys.intern(start_of(redact(last[0][: 2 * KEPT_CHARS]), KEPT_CHARS))


def _values_of(call: ToolCall) -> list[str]:
    arguments = values.decoded(call.arguments)
    if not isinstance(arguments, dict):
        return [call.arguments]
    return [values.text(each) for each in arguments.values()]


def _failure(call: ToolCall | None, reply: str, measure: Measure) -> Failure | None:
    return failure_in(reply, measure, call is not None and _is_key_error(call, reply, measure))


def _is_key_error(call: ToolCall, reply: str, measure: Measure) -> bool:
    """The text of a KeyError is the key alone, which is usually one of the arguments."""
    if len(reply) > KEPT_CHARS:
        return False
    if quoted := _QUOTED_KEY.fullmatch(reply):
        return quoted[1] in _values_of(call)
    # A number has no quotes, so it may be an echo, unless the tool was to look it up.
    is_number = reply.isdecimal() and reply in _values_of(call)
    return is_number and measure.lookup_names.found_in(call.name.lower())


def tool_name(call: ToolCall) -> str:
    return start_of(call.name, 80) or "tool"
