"""Tell whether a reply from a tool or the environment is a failure, and whose."""

import re
import sys
from functools import lru_cache
from typing import Literal, NamedTuple

from envlint.facts.limits import KEPT_CHARS, TOOL_REPLY_CHARS
from envlint.facts.settings import Measure
from envlint.formatting import start_of
from envlint.safe_text import redact


class Failure(NamedTuple):
    words: str
    cause: Literal["outage", "arguments", "exception", "unknown"]


def failure_in(reply: str, measure: Measure) -> Failure | None:
    head = reply[: 2 * TOOL_REPLY_CHARS].strip()
    if "Traceback (most recent call last)" in head:
        lines = reply[-2 * TOOL_REPLY_CHARS :].splitlines()
        raised = [line for line in lines if re.match(r"[\w.]+(?:Error|Exception)\b", line)]
        return _classify(raised[-1] if raised else "Error: " + head, False, measure)
    return _classify(head[:TOOL_REPLY_CHARS], len(reply) <= measure.short_reply_chars, measure)


@lru_cache(maxsize=1024)
def _classify(words: str, is_short: bool, measure: Measure) -> Failure | None:
    lower = words.lower()
    if measure.feedback_patterns.added_found_in(lower):
        return None
    is_exception = is_short and measure.exception_patterns.found_in(lower)
    failed = is_exception or measure.failure_patterns.found_in(lower)
    shown = sys.intern(start_of(redact(words), KEPT_CHARS))
    if (failed or is_short) and measure.outage_patterns.found_in(lower):
        return Failure(shown, "outage")
    is_declared = measure.failure_patterns.added_found_in(lower)
    if not failed or (measure.feedback_patterns.found_in(lower) and not is_declared):
        return None
    if measure.argument_patterns.found_in(lower):
        return Failure(shown, "arguments")
    return Failure(shown, "exception" if is_exception else "unknown")
