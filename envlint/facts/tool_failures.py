"""Tell whether a reply from a tool or the environment is a failure, and whose."""

import re
import sys
from functools import lru_cache
from typing import Literal

from envlint.facts.limits import KEPT_CHARS, TOOL_REPLY_CHARS
from envlint.facts.settings import Measure
from envlint.formatting import start_of
from envlint.record import Record
from envlint.safe_text import redact

Cause = Literal["outage", "arguments", "exception", "unknown"]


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
    if (cause := _classify(words, is_short, is_key, declared, measure)) is None:
        return None
    at = reply.find(words)  # The rest of the reply may be what gives a key away.
    shown = redact(words) if at < 0 else redact(reply, at, at + len(words))
    return _failure(start_of(shown, KEPT_CHARS), cause, declared, measure)


def _telling_words(reply: str, measure: Measure) -> tuple[str, bool]:
    """The start of a reply or the end of its traceback, and whether that is all of a short one."""
    head = reply[: 2 * TOOL_REPLY_CHARS].strip()
    if "Traceback (most recent call last)" in head:
        lines = reply[-2 * TOOL_REPLY_CHARS :].splitlines()
        raised = [line for line in lines if re.match(r"[\w.]+(?:Error|Exception)\b", line)]
        return raised[-1] if raised else "Error: " + head, False
    return head[:TOOL_REPLY_CHARS], len(reply) <= measure.short_reply_chars


@lru_cache(maxsize=1024)
def _classify(
    words: str, is_short: bool, is_key: bool, declared: bool, measure: Measure
) -> Cause | None:
    lower = words.lower()
    is_exception = is_short and measure.exception_patterns.found_in(lower)
    failed = declared or is_exception or measure.failure_patterns.found_in(lower)
    cause: Cause
    if is_key:
        cause = "exception"
    elif (failed or is_short) and measure.outage_patterns.found_in(lower):
        cause = "outage"
    elif not failed or (measure.feedback_patterns.found_in(lower) and not declared):
        return None
    elif measure.argument_patterns.found_in(lower):
        cause = "arguments"
    else:
        cause = "exception" if is_exception else "unknown"
    return cause


@lru_cache(maxsize=1024)
def _failure(shown: str, cause: Cause, declared: bool, measure: Measure) -> Failure:
    masked = measure.volatile_patterns.masked_in(shown.lower())
    return Failure(sys.intern(shown), cause, declared, sys.intern(masked))
