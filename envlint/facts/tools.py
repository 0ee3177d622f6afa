"""Replies from tools and the environment: which are failures, and which never change."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from envlint.facts.document import Tool
from envlint.facts.rows import Rollout
from envlint.formatting import start_of
from envlint.patterns import pattern
from envlint.runs.records import Message, ToolCall
from envlint.safe_text import redact

_SHORT = 200
_MOST_TRACKED = 200

_FAILURE = pattern(
    r"^\W{0,4}(?:\w+ ){0,2}(?:error|exception|failed|failure)"
    r"(?::| (?:in|while|\w+ing|to|code|with)\b)"
    r"|^\W{0,4}(?:invalid|unknown|unable to|could not|cannot)\b|^\w+(?:error|exception)\b"
    r"|[\"']error[\"']: ?[\"'{]\S{2}"
    r"|[\"']status[\"']: ?[\"'](?:error|fail)|[\"'](?:success|ok)[\"']: ?false"
    r"|^(?:\w+ ){1,3}timed out"
    # The legacy API passes on an exception's bare text.
    r"|object (?:has no attribute|is not \w+able)|unexpected keyword argument|\[errno -?\d+\]"
)
_OUTAGE = pattern(
    r"connection ?(?:error|refused|reset|aborted|failed|closed)|connecterror|name resolution"
    r"|(?:service|server|backend|sandbox|api|tool|temporarily) "
    r"(?:is )?(?:unavailable|not available|down)"
    r"|(?:request|connection|read|sandbox) timed out|rate.?limit(?:ed|error| exceeded| reached)"
    r"|too many requests|max retries exceeded|quota exceeded|internal server error"
    r"|(?:invalid|missing|incorrect|no) api.?key|api.?key (?:is )?(?:not|missing|invalid|required)"
    r"|(?:http|status|error|code)\b[^\d\n]{0,12}\b(?:40[0-3]|429|50[0-4])\b"
    r"|\b(?:40[013]|429|50[0-4]) (?:client error|server error|bad|unauthorized|forbidden)"
    r"|no module named|command not found|is not installed|no space left"
)
# What the task itself says to a wrong move.
_FEEDBACK = pattern(r"assert|\btests?\b|\d+ failed|incorrect\b(?! api)|wrong|illegal|try again")
_ACKNOWLEDGEMENT = pattern(r"\b(?:ok|done|success\w*|submitted|saved|received|recorded|noted)\b")
_LOOKS_UP = pattern(r"search|find|fetch|look_?up|query|retriev|brows|calc|(?:^|_)(?:get|read)")


class Failure(NamedTuple):
    words: str
    is_outage: bool


def failure_in(reply: str) -> Failure | None:
    head = reply[: 2 * _SHORT].strip()
    if "Traceback (most recent call last)" in head:
        lines = reply[-2 * _SHORT :].splitlines()
        raised = [line for line in lines if re.match(r"[\w.]+(?:Error|Exception)\b", line)]
        return _classify(raised[-1] if raised else "Error: " + head, is_short=False)
    return _classify(head[:_SHORT], is_short=len(reply) <= _SHORT)


@lru_cache(maxsize=1024)
def _classify(words: str, is_short: bool) -> Failure | None:
    lower = words.lower()
    failed = bool(_FAILURE.search(lower))
    # A long reply that only mentions an outage is a document about one.
    outage = (failed or is_short) and bool(_OUTAGE.search(lower))
    if outage or (failed and not _FEEDBACK.search(lower) and "not found" not in lower):
        return Failure(sys.intern(start_of(redact(words), _SHORT)), outage)
    return None


@dataclass(slots=True)
class _Reply:
    arguments: set[int] = field(default_factory=set)
    rollouts: list[Rollout] = field(default_factory=list)  # once for each time it was given


@dataclass(slots=True)
class _Usage:
    replies: int = 0
    failures: int = 0
    first_failure: str | None = None
    rollouts: list[Rollout] = field(default_factory=list)
    by_text: dict[str | int, _Reply] = field(default_factory=dict)  # a long text by its hash


class ToolLog:
    """Gathers each tool's replies over a run."""

    def __init__(self) -> None:
        self.usage: dict[str | None, _Usage] = {}

    def add(self, rollout: Rollout, messages: Sequence[Message]) -> None:
        """Note a rollout's exchanges, and fill in its tool facts."""
        if len(messages) == 1 and messages[0].role == "assistant":  # Most rollouts are one reply.
            rollout.tool_calls = len(messages[0].calls)
            rollout.tool_replies = rollout.tool_failures = rollout.tool_outages = 0
            return
        failures = []
        replies = 0
        for call, reply in _exchanges(messages):
            replies += 1
            usage = self.usage.setdefault(call.name if call else None, _Usage())
            usage.replies += 1
            if usage.rollouts[-1:] != [rollout]:
                usage.rollouts.append(rollout)
            if failure := failure_in(reply):
                failures.append(failure)
                usage.failures += 1
                usage.first_failure = usage.first_failure or failure.words
            key = reply.strip() if len(reply) <= _SHORT else hash(reply)
            if call and (key in usage.by_text or len(usage.by_text) < _MOST_TRACKED):
                same = usage.by_text.setdefault(key, _Reply())
                same.rollouts.append(rollout)
                if len(same.arguments) < _MOST_TRACKED:
                    same.arguments.add(hash(call.arguments))
        outages = [failure for failure in failures if failure.is_outage]
        rollout.tool_calls = sum(len(message.calls) for message in messages)
        rollout.tool_replies = replies
        rollout.tool_failures = len(failures)
        rollout.tool_outages = len(outages)
        rollout.tool_failure = (outages or failures)[0].words if failures else None

    def summary(self) -> list[Tool]:
        """Call this once rollouts are known to be paid or not."""
        return [_summarise(name, usage) for name, usage in self.usage.items()]


def _exchanges(messages: Sequence[Message]) -> Iterator[tuple[ToolCall | None, str]]:
    """Each reply with its call. The environment's own turns have none."""
    waiting: list[ToolCall] = []
    for message in messages:
        if message.role == "assistant":
            waiting = list(message.calls)
        elif message.role == "tool" and waiting:
            call = next((each for each in waiting if each.id == message.answers), waiting[0])
            waiting.remove(call)
            yield call._replace(name=start_of(call.name, 80) or "tool"), message.text
        else:
            yield None, message.text


def _summarise(name: str | None, usage: _Usage) -> Tool:
    short = {
        text: reply
        for text, reply in usage.by_text.items()
        if isinstance(text, str) and not _FEEDBACK.search(text.lower())
    }
    text = max(short, key=lambda each: len(short[each].rollouts), default=None)
    reply = _Reply() if text is None else short[text]
    shown = text and redact(text)
    for rollout in reply.rollouts:
        rollout.repeated_reply = shown
    return Tool(
        name=name,
        replies=usage.replies,
        failures=usage.failures,
        tasks=len({each.sample for each in usage.rollouts}),
        paid_frac=_paid_share(set(usage.rollouts)),
        first_failure=usage.first_failure,
        distinct_replies=len(usage.by_text),
        repeated_reply=shown,
        repeated_frac=len(reply.rollouts) / usage.replies,
        repeated_arguments=len(reply.arguments),
        repeated_paid_frac=_paid_share(set(reply.rollouts)),
        should_vary=text is not None and _should_vary(name or "", text.lower()),
    )


def _should_vary(name: str, reply: str) -> bool:
    """A tool that stores something may rightly always say the same; one that looks up may not."""
    is_failure = bool(_FAILURE.search(reply))
    return is_failure or (
        bool(_LOOKS_UP.search(name.lower())) and not _ACKNOWLEDGEMENT.search(reply)
    )


def _paid_share(rollouts: set[Rollout]) -> float:
    return sum(bool(each.paid) for each in rollouts) / max(len(rollouts), 1)
