"""What every kind of judge is asked, and what it must answer."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from threading import Lock
from typing import Any, Literal, NotRequired, TypedDict, get_args

from envlint.patterns import pattern
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import one_line, start_of

Choice = Literal["yes", "no", "unsure"]
CHOICES: tuple[Choice, ...] = get_args(Choice)
VERDICTS = ("pass", "warn", "fail", "unsure")
DEFAULT_TIMEOUT_S, DEFAULT_MAX_CALLS = 120.0, 100
SPENDING = Lock()  # Requests that go side by side share one count.
_LONGEST_ANSWER = 20_000
_DECODER = json.JSONDecoder(strict=False)  # A quote of several lines may come with them unescaped.
_OBJECT_OR_END_OF_THOUGHT = pattern(r'\{(?=\s*")|</think(?:ing)?>')


class Peer(TypedDict):
    reward: float | None
    text: str


class ShownRollout(TypedDict):
    """One rollout as the judge sees it. What a run does not record is left out."""

    id: NotRequired[str]
    sample: int
    rollout: int
    prompt: str
    text: str
    answer: str  # the gold
    reward: float | None
    truncated: bool | None
    error: str | None
    system_prompt: NotRequired[str]  # where it is not the request's
    info: NotRequired[str]
    sub_rewards: NotRequired[Mapping[str, float]]
    step: NotRequired[int]
    output_tokens: NotRequired[float]
    turns: NotRequired[int]
    stop_reason: NotRequired[str]
    tools: NotRequired[list[str]]  # those that it was offered, where they are not the run's
    peer: NotRequired[Peer]


class ReviewRequest(TypedDict):
    rule: str
    question: str
    system_prompt: str
    samples: list[ShownRollout]
    each: NotRequired[bool]  # it wants an answer for each sample, and no verdict
    run: NotRequired[dict[str, Any]]
    findings: NotRequired[list[str]]


class Answer(Record):
    verdict: str
    reason: str
    quotes: list[str]


class RolloutAnswer(Record):
    id: str
    quote: str
    reason: str
    answer: Choice


class NoAnswer(Exception):
    """The judge did not answer usably; the argument says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(start_of(one_line(reason), 300))


class VerdictOnly(NoAnswer):
    """It was asked about each rollout, and judged only the whole run."""


class Judge(Record):
    name: str
    identity: str | None  # what makes its answers its own; without one they are not cached
    # Gives JSON text or the object itself, and counts the `calls` and `tokens` that it spends.
    send: Callable[[Any, Counter[str]], object]
    payload: Callable[[ReviewRequest], object] = lambda request: request  # exactly what `send` gets
    at_once: int = 1  # requests
    is_anyone: bool = False  # so an answer may say whose it is
    # It is told why a request has no usable answer, and says so in its own words.
    reopen: Callable[[ReviewRequest, str], str] = lambda request, why: why
    on_progress: Callable[[int, int], None] = lambda done, total: None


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


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def count_call(spent: Counter[str], most: int) -> None:
    with SPENDING:
        if spent["calls"] >= most:
            raise NoAnswer(f"the run has used up its --judge-max-calls of {most}")
        spent["calls"] += 1


def answer_schema(request: ReviewRequest) -> dict[str, Any]:
    """Evidence comes first, so that the verdict is written in its light."""
    text = {"type": "string"}
    if not request.get("each"):
        quotes = {"type": "array", "items": text}
        verdicts = VERDICTS if "run" in request else VERDICTS[:-1]  # as stored answers had it
        return _object(quotes=quotes, reason=text, verdict=text | {"enum": list(verdicts)})
    ids = text | {"enum": [each["id"] for each in request["samples"]]}
    one = _object(id=ids, quote=text, reason=text, answer=text | {"enum": list(CHOICES)})
    return _object(answers={"type": "array", "items": one})


def _object(**fields: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def as_object(content: object, request: ReviewRequest) -> Mapping[str, Any]:
    content = _parse(content, request) if isinstance(content, str) else content
    if not isinstance(content, Mapping):
        raise NoAnswer("its answer is not a JSON object")
    return content


def read_answer(content: Mapping[str, Any]) -> Answer:
    verdict, reason = str(content.get("verdict")).strip().lower(), content.get("reason") or ""
    quotes = content.get("quotes") or []
    if verdict not in VERDICTS:
        raise NoAnswer(f"its verdict is not one of {', '.join(VERDICTS)}")
    if not (isinstance(quotes, list) and all(isinstance(each, str) for each in [reason, *quotes])):
        raise NoAnswer("its reason must be text, and its quotes a list of text")
    return Answer(verdict, redact(reason), quotes)


def read_answers(content: Mapping[str, Any], request: ReviewRequest) -> list[RolloutAnswer]:
    """One for each rollout, in the request's order."""
    given = content.get("answers")
    if given is None and "verdict" in content:
        raise VerdictOnly("it gave one verdict, and no list of `answers`")
    if not isinstance(given, list) or not all(isinstance(each, Mapping) for each in given):
        raise NoAnswer("it has no list of `answers`, one for each rollout")
    answers = [_rollout_answer(each) for each in given]
    ids = [each["id"] for each in request["samples"]]
    if sorted(each.id for each in answers) != sorted(ids):
        raise NoAnswer(f"it must answer once for each of the ids {', '.join(ids)}")
    return sorted(answers, key=lambda each: ids.index(each.id))


def _rollout_answer(given: Mapping[str, Any]) -> RolloutAnswer:
    id_, quote, reason = (given.get(key) or "" for key in ("id", "quote", "reason"))
    choice = str(given.get("answer")).strip().lower()
    choice = {"true": "yes", "false": "no"}.get(choice, choice)
    if not all(isinstance(each, str) for each in (id_, quote, reason)):
        raise NoAnswer("an answer's id, quote and reason must be text")
    if choice not in CHOICES:
        raise NoAnswer(f"its answer for {id_} is not one of {', '.join(CHOICES)}")
    return RolloutAnswer(id_.strip(), quote, redact(reason), choice)


def _parse(text: str, request: ReviewRequest) -> object:
    text = text.lstrip("\ufeff").strip()
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        cause = f"its answer is not valid JSON ({error})" if text else "its answer is empty"
    shown = (str(part) for each in request["samples"] for part in each.values())
    if (
        answer := _last_answer_in(text[-_LONGEST_ANSWER:], "".join(" ".join(shown).split()))
    ) is None:
        raise NoAnswer(cause)
    return answer


def _last_answer_in(prose: str, shown: str) -> object:
    """Without a schema to hold them to it, models think aloud, draft, quote, fence and sign off."""
    answer, place = None, 0
    while found := _OBJECT_OR_END_OF_THOUGHT.search(prose, place):
        place = found.end()
        if found[0] != "{":
            answer = None
            continue
        with suppress(ValueError, RecursionError):
            value, place = _DECODER.raw_decode(prose, found.start())
            is_quoted = "".join(prose[found.start() : place].split()) in shown  # from a rollout
            answer = value if value.keys() & {"verdict", "answers"} and not is_quoted else answer
    return answer
