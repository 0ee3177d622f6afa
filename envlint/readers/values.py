"""Read JSON values as the types that a transcript needs.

Producers and the tools that people pass files through disagree on types, so each function takes
every spelling with one meaning, and raises ValueError for the rest.
"""

import json
import re
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import DecodeError, ValidationError, convert
from msgspec.json import Decoder

from envlint.patterns import pattern
from envlint.readers.transcript import Stop
from envlint.redaction import redact
from envlint.safe_text import end_of, start_of

Json = dict[str, Any]
T = TypeVar("T")

# What a row of the wrong shape can raise on its way to a record.
MALFORMED = (ValueError, RecursionError, OverflowError)

_ABSENT = ("", "null", "none", "n/a", "na", "#n/a", "<na>", "nan", "nat", "-")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_CLASS_NAME = pattern(r"[A-Za-z_][\w.]{0,79}(?=[:(]|$)")
_GROUPED = pattern(r"\s*[1-9]\d{0,2}([,. \xa0]\d{3})+\s*")
_REPR_START = pattern(r"\[?\{?'")
_PERCENTAGE = pattern(r"(?![-+]?[1-9]\d{0,2},\d{3}\D)([-+]?\d*[.,]?\d+)\s?%")
# As PyTorch, NumPy, JAX and TensorFlow print a value: the type around it, and its settings.
_WRAPPED = pattern(
    r"(?i)\b(?:\w{1,9}\.)?(?:tensor|array|decimal|u?int\d\d?|float\d{0,3}|bool_?)"
    r"\('?([^()=']{1,9999}?)'?(?:,\s{0,40}\w+=(?:[^()]|\([^()]{0,40}\)){0,200})?\)"
    r"|\bnp\.(true|false)_"
)
_CLOCK = pattern(r"(?:(-?\d+) days?,? )?\+?(\d+):(\d\d):(\d\d(?:[.,]\d+)?)")
_WITH_UNIT = pattern(r"(-?\d*\.?\d+)\s?(|m|milli|[uµ]|micro|n|nano)s(?:ec(?:ond)?s?)?")
_PER_SECOND = {
    "": 1,
    "m": 1e3,
    "milli": 1e3,
    "u": 1e6,
    "µ": 1e6,
    "micro": 1e6,
    "n": 1e9,
    "nano": 1e9,
}
_TYPESET = str.maketrans("\N{MINUS SIGN}\N{FULLWIDTH FULL STOP}\N{FULLWIDTH PERCENT SIGN}", "-.%")
_QUICK_PARSER = Decoder()
_LONGEST_REPR = 4 << 20
_LONGEST_WRAPPED = 10_000
_EVALUATION = ("eval", "val", "test", "dev")
_LARGEST = 1e100  # Anything larger would overflow a sum of squares, and is no measurement.
# Old releases wrote 0 to 2 ms where they had not timed the rollout.
_SHORTEST_REAL_S = 0.002


def parse_json(data: bytes) -> Any:
    try:
        return _QUICK_PARSER.decode(data)
    except (DecodeError, ValueError):  # In msgspec 0.20, the first is no ValueError.
        # It refuses what runs do hold: NaN, lone surrogates, a bad byte.
        # A mark can start any line of files that were joined with `cat`.
        return json.loads(data.decode("utf-8-sig", "replace"))


def describe(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}"
    return str(error)


def number(value: Any) -> float | None:
    """A finite number. NaN and infinity are None, so that no comparison can swallow them."""
    if type(value) is not float:
        if value is None or (isinstance(value, str) and value.strip().lower() in _ABSENT):
            return None
        try:
            value = float(value)
        except (TypeError, ValueError):
            value = _as_printed(value)
    return value if -_LARGEST < value < _LARGEST else None


def _as_printed(value: Any) -> float:
    """A percentage, or the one number in a tensor."""
    if isinstance(value, str):
        words = unwrapped(value).strip().translate(_TYPESET)
        if "(" in value:
            words = words.strip("[]")
        if found := _PERCENTAGE.fullmatch(words):
            words = f"{found[1].replace(',', '.')}e-2"
        with suppress(ValueError):
            return float(_FLAGS.get(words.lower(), words) if words != value.strip() else words)
    raise _not_a("a number", value)


def unwrapped(words: str) -> str:
    """`tensor([0.5], device='cuda:0')` is `[0.5]`."""
    is_plain = len(words) > _LONGEST_WRAPPED or not words.rstrip().endswith((")", "]", "_"))
    return words if is_plain else _WRAPPED.sub(r"\1\2", words)


def count(value: Any) -> float | None:
    """A whole number, in which a comma or a point can only set the thousands apart."""
    is_grouped = isinstance(value, str) and _GROUPED.fullmatch(value)
    return number(re.sub(r"\D", "", value) if is_grouped else value)


def score(value: Any) -> float | None:
    """A number, a flag that was saved as a word, or one of Inspect's grades."""
    if isinstance(value, str):
        value = _GRADES.get(value, _FLAGS.get(value.strip().lower(), value))
    return number(value)


def is_number(cell: Any) -> bool:
    """Whatever its decimal sign."""
    try:
        return score(cell.replace(",", ".") if isinstance(cell, str) else cell) is not None
    except MALFORMED:
        return False


def flag(value: Any) -> bool | None:
    if value is None or value is True or value is False:
        return value
    word = str(value).strip().lower().removesuffix(".0")
    if word not in _FLAGS and word not in _ABSENT and (word := unwrapped(word)) not in _FLAGS:
        raise _not_a("true or false", value)
    return _FLAGS.get(word)


def name(value: Any) -> str | None:
    return _shortened(str(value)[:400]) if value else None


@lru_cache(maxsize=256)
def _shortened(words: str) -> str:
    return start_of(redact(words), 200)


def mapping(value: Any) -> Json:
    if type(value) is dict:
        return value
    if value is None or value == "":
        return {}
    if isinstance(found := decoded(value), dict):
        return found
    raise _not_a("an object", value)


def sequence(value: Any) -> list[Any]:
    if type(value) is list:
        return value
    if value is None or value == "":
        return []
    if isinstance(found := decoded(value), list):
        return found
    raise _not_a("a list", value)


def decoded(value: Any) -> Any:
    """An object or a list that was saved as a JSON string, as tables and exports save them."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with suppress(*MALFORMED):
            return json.loads(value)
        if len(value) < _LONGEST_REPR and _REPR_START.match(value):
            with suppress(*MALFORMED, SyntaxError, TypeError, MemoryError):
                return _from_repr(value)
    return value


def _from_repr(text: str) -> Any:
    """pandas saves a list or a dict in a CSV as Python prints it, and an array without commas."""
    import ast
    import warnings

    with warnings.catch_warnings(action="ignore"):
        return json.loads(json.dumps(ast.literal_eval(text.replace("}\n {", "}, {"))))


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = decoded(value)
        value = value.get(key) if isinstance(value, dict) else None
    return value


def info(value: Any) -> Json:
    """A task's metadata. Only the environment gives it meaning, so no shape is malformed."""
    if value is None or value == "":
        return {}
    return found if isinstance(found := decoded(value), dict) else {"value": found}


def tools_in(row: Json) -> object:
    return row.get("tool_defs") or row.get("oai_tools") or row.get("tools")


def step(*candidates: Any) -> int | None:
    for each in candidates:
        if each is not None and isinstance(found := task_id(each), int) and abs(found) < _LARGEST:
            return found
    return None


def is_evaluation(split: Any) -> bool:
    return text(split).strip().lower().startswith(_EVALUATION)


def only(distinct: Collection[T]) -> T | None:
    """The one value, if there is just one."""
    return next(iter(distinct)) if len(distinct) == 1 else None


def gold(value: Any) -> str:
    """A list of one accepted answer is that answer."""
    return text(value[0] if isinstance(value, list) and len(value) == 1 else value)


def text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False, sort_keys=True)


def task_id(value: Any) -> int | str | None:
    if type(value) is int or value is None:
        return value
    key = text(value)
    digits = unwrapped(key).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 19 else key


def checksum(value: Any) -> str:
    data = text(value).encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def planned(tasks: Any, each: Any) -> float | None:
    """A run's intended size. Producers write 0 or -1 for "all the tasks"."""
    tasks, each = number(tasks) or 0, number(each) or 0
    return tasks * each if tasks > 0 and each > 0 else None


def duration(value: Any) -> float | None:
    """A clock that was set back gives a negative time, which measures nothing."""
    if type(value) is float and 0.0 <= value < _LARGEST:
        return value or 0.0  # All zeros then share one object.
    try:
        amount = number(value)
    except ValueError:
        amount = _seconds_in(text(value).strip())
    return None if amount is None or amount < 0 else amount or 0.0


def _seconds_in(words: str) -> float | None:
    """As pandas and Python print a duration, as ISO 8601 has it, or with its unit."""
    if found := _CLOCK.fullmatch(words):
        days, hours, minutes, seconds = (
            float(each.replace(",", ".")) for each in found.groups("0")
        )
        return number(((days * 24 + hours) * 60 + minutes) * 60 + seconds)
    if found := _WITH_UNIT.fullmatch(words):
        return number(float(found[1]) / _PER_SECOND[found[2]])
    try:
        return convert(words, timedelta).total_seconds()
    except ValidationError:
        raise _not_a("a number of seconds or a duration", words) from None


def seconds_between(start: Any, end: Any) -> float | None:
    if not (start and end):
        return None
    times = (datetime.fromisoformat(text(each)) for each in (start, end))
    first, last = (each if each.tzinfo else each.replace(tzinfo=UTC) for each in times)
    return duration((last - first).total_seconds())


def known_sum(amounts: Iterable[Any]) -> float | None:
    known = [each for each in map(number, amounts) if each is not None]
    return sum(known) if known else None


def real_time(seconds: float | None, errored: bool) -> float | None:
    """A time, unless it is too short to have been measured. A failure can be instant."""
    if seconds is None or seconds <= (0 if errored else _SHORTEST_REAL_S):
        return None
    return seconds


def metrics(values: Json, read: Callable[[Any], float | None] = number) -> dict[str, float]:
    """The entries that are numbers; the rest are not sub-rewards."""
    found = {}
    for key, value in values.items():
        if type(value) is float and -_LARGEST < value < _LARGEST:
            found[key] = value
        elif isinstance(value, int | str):
            try:
                if (amount := read(value)) is not None:
                    found[key] = amount
            except MALFORMED:
                continue
    return found


def error(value: Any, detail: Any = None) -> tuple[str | None, str | None]:
    """An error's class and its most telling message, from any producer's spelling."""
    if value is None and detail is None:
        return None, None
    value = decoded(value)
    if isinstance(value, dict) and value:
        detail = value.get("error_chain_repr") or value.get("message")
        value = value.get("error") or value.get("type") or "Error"
    word = text(value).strip().lower().removesuffix(".0")
    if not value or word in _ABSENT or _FLAGS.get(word) is False:
        return None, error_text(detail)
    found = _CLASS_NAME.match(text(value))
    return found[0] if found else "Error", error_text(detail or value)


def error_text(value: Any) -> str | None:
    """Of a long one, both ends: a traceback gives its cause last."""
    if not value:
        return None
    whole = text(value).replace("\\'", "'")
    start = redact(whole, 0, 2000)
    if len(whole) <= 2000 and len(start) <= 1000:
        return start
    return start_of(start, 700) + end_of(redact(whole, -2000), 300).removeprefix("…")


def _not_a(kind: str, value: Any) -> ValueError:
    return ValueError(f"expected {kind}, found {start_of(repr(value), 40)}")


_KINDS: dict[str, Stop] = {
    "agent_completed": "completed",
    "no_tools_called": "completed",
    "has_final_env_response": "completed",
    "max_turns": "turn_limit",
    "max_turns_reached": "turn_limit",
    "max_output_tokens": "token_limit",
    "max_total_tokens": "token_limit",
    "max_turn_tokens": "token_limit",
    "max_input_tokens": "token_limit",
    "max_total_completion_tokens_reached": "token_limit",
    "agent_timeout": "time_limit",
    "harness_timeout": "time_limit",
    "timeout_reached": "time_limit",
    "context_length": "context_limit",
    "prompt_too_long": "context_limit",
    "error": "error",
    "has_error": "error",
    "provider_error": "error",
}
_CUT = frozenset({"length", "max_tokens", "max_output_tokens", "model_length", "truncated"})
_FINISHED = frozenset(
    {"stop", "eos", "end_turn", "stop_sequence", "tool_calls", "tool_use", "completed"}
)
# A single-turn environment has a limit of one turn, so this is also how it ends normally.
SINGLE_TURN_STOP = "max_turns_reached"


@lru_cache(maxsize=256)
def stop_kind(reason: str | None, truncated: bool | None, single_reply: bool) -> Stop | None:
    kind = _KINDS.get(reason.lower()) if reason else None
    if kind == "turn_limit" and single_reply:
        kind = "completed"
    # No stop condition tells of a reply that was cut at the token cap.
    return "token_limit" if truncated and (kind == "completed" or not reason) else kind


def was_cut(finish_reason: str | None) -> bool | None:
    """Whether a server's reason for ending a reply is the token cap. None if it does not tell."""
    reason = (finish_reason or "").lower()
    return reason in _CUT if reason in _CUT | _FINISHED else None


def finish_kind(reason: str | None, truncated: bool | None) -> Stop | None:
    """The kind of a reason that may be a server's or an environment's."""
    if truncated:
        return "token_limit"
    is_finished = was_cut(reason) is False
    return "completed" if is_finished else stop_kind(reason, truncated=False, single_reply=False)
