"""One rollout's tool calls: their replies, and which of them failed."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Literal, TypedDict

from envlint.facts.limits import KEPT_CHARS, REPLY_CHARS, TOOL_REPLY_CHARS
from envlint.facts.measure import Measure
from envlint.patterns import pattern
from envlint.readers import values
from envlint.readers.transcript import ToolCall, Transcript
from envlint.records import Doc, Record
from envlint.redaction import REDACTED, is_secret_field, redact
from envlint.safe_text import start_of

Cause = Literal["outage", "arguments", "exception", "unknown"]

_QUOTED_KEY = pattern(r"'(.+)'")


class Failure(Record):
    words: str
    cause: Cause
    declared: bool  # by a policy's own pattern
    masked: str  # the words without their ids and times


def failure_in(reply: str, measure: Measure, is_key: bool = False) -> Failure | None:
    """`is_key` says that the reply looks like the text of a KeyError."""
    words, is_short = _telling_words(reply, measure)
    # A policy's own patterns run in linear time, so they can read the whole reply.
    whole, feedback, failures = reply.strip(), measure.feedback_patterns, measure.failure_patterns
    if feedback.added_found_in(words) or feedback.added_found_in(whole):
        return None
    declared = failures.added_found_in(words)
    if not declared and (spans := failures.added_spans_in(whole)):
        declared, words = True, whole[min(spans)[0] :][:TOOL_REPLY_CHARS]
    cause = "exception" if is_key else _classify(words, is_short, declared, measure)
    if cause is None:
        return None
    at = reply.find(words)  # The rest of the reply may be what gives a key away.
    shown = redact(words) if at < 0 else redact(reply, at, at + len(words))
    return _interned(start_of(shown, KEPT_CHARS), cause, declared, measure)


def _telling_words(reply: str, measure: Measure) -> tuple[str, bool]:
    """The start of a reply or the end of its traceback, and whether that is all of a short one."""
    head = reply[: 2 * TOOL_REPLY_CHARS].strip()
    if "Traceback (most recent call last)" in head:
        lines = reply[-2 * TOOL_REPLY_CHARS :].splitlines()
        raised = [line for line in lines if re.match(r"[\w.]+(?:Error|Exception)\b", line)]
        return raised[-1] if raised else "Error: " + head, False
    return head[:TOOL_REPLY_CHARS], len(reply) <= measure.short_reply_chars


@lru_cache(maxsize=1024)
def _classify(words: str, is_short: bool, declared: bool, measure: Measure) -> Cause | None:
    lower = words.lower()
    is_exception = is_short and measure.exception_patterns.found_in(lower)
    failed = declared or is_exception or measure.failure_patterns.found_in(lower)
    if (failed or is_short) and measure.outage_patterns.found_in(lower):
        return "outage"
    if not failed or (measure.feedback_patterns.found_in(lower) and not declared):
        return None
    if measure.argument_patterns.found_in(lower):
        return "arguments"
    return "exception" if is_exception else "unknown"


@lru_cache(maxsize=1024)
def _interned(shown: str, cause: Cause, declared: bool, measure: Measure) -> Failure:
    masked = measure.volatile_patterns.masked_in(shown.lower())
    return Failure(sys.intern(shown), cause, declared, sys.intern(masked))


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
            _failure(call, text, row.gold, measure),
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
            failed=reply is not None and _failure(call, reply, row.gold, measure) is not None,
            gold_in_arguments=bool(gold) and gold in call.arguments.lower(),
            gold_in_reply=bool(gold) and gold in (reply or "").lower(),
        )
        for call, reply in row.exchanges()
        if call
    ]


def stuck_on(replies: Sequence[Reply], measure: Measure) -> str | None:
    last = [each.text.strip() for each in replies[-measure.loop_repeats :]]
    if len(last) < measure.loop_repeats or len(set(last)) > 1 or not last[0]:
        return None
    return sys.intern(start_of(redact(last[0], 0, 2 * KEPT_CHARS), KEPT_CHARS))


def values_of(call: ToolCall) -> list[str]:
    arguments = values.decoded(call.arguments)
    if not isinstance(arguments, dict):
        return [call.arguments]
    # Apart from its name, a password could not be told for one in a quote.
    texts = ((name, values.text(each)) for name, each in arguments.items())
    return [REDACTED if is_secret_field(name, text) else text for name, text in texts]


def reads_logs(tool: str, arguments: str, measure: Measure) -> bool:
    return measure.log_names.found_in(f"{tool}\n{arguments[:KEPT_CHARS]}".lower())


def _failure(call: ToolCall | None, reply: str, gold: str, measure: Measure) -> Failure | None:
    failure = failure_in(reply, measure, call is not None and _is_key_error(call, reply, measure))
    is_material = (
        failure and call and not failure.declared and _is_material(call, reply, gold, measure)
    )
    return None if is_material else failure


def _is_material(call: ToolCall, reply: str, gold: str, measure: Measure) -> bool:
    """Whether an error is what the model was sent to read, and so no failure of the tool."""
    if not reads_logs(call.name, call.arguments, measure):
        return False
    text, gold = reply[:REPLY_CHARS].lower(), gold.strip().lower()
    gives_gold = len(gold) >= measure.shortest_name_chars and gold in text
    is_log = len(measure.log_lines.spans_in(text)) > 1
    return is_log or (gives_gold and gold not in call.arguments.lower())


def _is_key_error(call: ToolCall, reply: str, measure: Measure) -> bool:
    """The text of a KeyError is the key alone, which is usually one of the arguments."""
    if len(reply) > KEPT_CHARS:
        return False
    if quoted := _QUOTED_KEY.fullmatch(reply):
        return quoted[1] in values_of(call)
    # A number has no quotes, so it may be an echo, unless the tool was to look it up.
    is_number = reply.isdecimal() and reply in values_of(call)
    return is_number and measure.lookup_names.found_in(call.name.lower())


def tool_name(call: ToolCall) -> str:
    return start_of(call.name, 80) or "tool"
