"""What every kind of judge is asked, and what it must answer."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypedDict

from envlint.patterns import pattern
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import one_line, start_of

VERDICTS = ("pass", "warn", "fail")
DEFAULT_TIMEOUT_S = 120.0
_LONGEST_ANSWER = 20_000
_DECODER = json.JSONDecoder(strict=False)  # A quote of several lines may come with them unescaped.
_OBJECT_OR_END_OF_THOUGHT = pattern(r'\{(?=\s*")|</think(?:ing)?>')


class ShownRollout(TypedDict):
    """One rollout as the judge sees it."""

    sample: int
    rollout: int
    prompt: str
    text: str
    answer: str  # the gold
    reward: float | None
    truncated: bool | None
    error: str | None


class ReviewRequest(TypedDict):
    rule: str
    question: str
    system_prompt: str
    samples: list[ShownRollout]


class Answer(Record):
    verdict: str
    reason: str
    quotes: list[str]


class NoAnswer(Exception):
    """The judge did not answer usably; the argument says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(start_of(one_line(reason), 300))


class Judge(Record):
    name: str
    identity: str | None  # what makes its answers its own; without one they are not cached
    # Gives JSON text or the object itself, and counts the `calls` and `tokens` that it spends.
    send: Callable[[Any, Counter[str]], object]
    payload: Callable[[ReviewRequest], object] = lambda request: request  # exactly what `send` gets


JudgeFunction = Callable[[ReviewRequest], Mapping[str, Any]]


def from_function(function: JudgeFunction) -> Judge:
    def send(request: ReviewRequest, spent: Counter[str]) -> object:
        spent["calls"] += 1
        try:
            # A copy, so that the function cannot change what its quotes are checked against.
            return function(json.loads(json.dumps(request)))
        except Exception as error:
            raise NoAnswer(f"it raised {type(error).__name__}: {error}") from None

    name = getattr(function, "__name__", type(function).__name__)
    return Judge(name, getattr(function, "cache_key", None), send)


def read_answer(content: object) -> Answer:
    if isinstance(content, str):
        content = _parse(content)
    if not isinstance(content, Mapping):
        raise NoAnswer("its answer is not a JSON object")
    verdict, reason = str(content.get("verdict")).strip().lower(), content.get("reason") or ""
    quotes = content.get("quotes") or []
    if verdict not in VERDICTS:
        raise NoAnswer(f"its verdict is not one of {', '.join(VERDICTS)}")
    if not (isinstance(quotes, list) and all(isinstance(each, str) for each in [reason, *quotes])):
        raise NoAnswer("its reason must be text, and its quotes a list of text")
    return Answer(verdict, redact(reason), quotes)


def _parse(text: str) -> object:
    text = text.lstrip("\ufeff").strip()
    with suppress(ValueError, RecursionError):
        return _DECODER.decode(text)
    if (answer := _last_answer_in(text[-_LONGEST_ANSWER:])) is None:
        raise NoAnswer("its answer is not valid JSON" if text else "its answer is empty")
    return answer


def _last_answer_in(prose: str) -> object:
    """Without a schema to hold them to it, models think aloud, draft, quote, fence and sign off."""
    answer, place = None, 0
    while found := _OBJECT_OR_END_OF_THOUGHT.search(prose, place):
        place = found.end()
        if found[0] != "{":
            answer = None
            continue
        with suppress(ValueError, RecursionError):
            value, place = _DECODER.raw_decode(prose, found.start())
            answer = value if "verdict" in value else answer
    return answer
