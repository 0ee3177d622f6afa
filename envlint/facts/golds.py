"""Compare an answer with the gold, by the kind of gold. In doubt, abstain."""

import json
import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from envlint.facts.answers import WINDOW, Answer, after_thinking, final_answer
from envlint.facts.rows import GoldKind
from envlint.patterns import pattern

_SHORT_TEXT = 80
_BRIEF_REPLY = 600
_SHORTEST_NAME = 4
_PADDED_NUMBER = 3  # Contest answers are written 007.
_ROUNDING = Fraction(1, 50)  # Closer than this, a grader's tolerance may rightly pay it.

_TEXT_COMMAND = pattern(r"\\(?:text|textbf|mathrm|mathbf|mbox|boxed)\s?\{([^{}]*)\}")
_LATEX_NOISE = pattern(r"\\(?:left|right|displaystyle|[,!;()\[\]])|\\?\$|\*\*|`")
_THOUSANDS = pattern(r"(?<=\d)(?:,|\{,\}| )(?=\d{3}(?!\d))")
_LATEX_FRACTION = pattern(r"\\frac\s?(?:\{(-?\d+)\}|(\d))(?:\{(\d+)\}|(\d))")
_NUMBER = pattern(
    r"([-+]?(?:\d+/\d+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2}(?!\d))?))"
    r"(\s?(?:\\?%|°|\^\{?\\circ\}?)?(?: ?[^\W\d_]{2,}| [gmsl]\b)?(?: [^\W\d_]+){0,2})",
    re.IGNORECASE,
)
_NUMBER_IN_PROSE = pattern(r"-?\d(?:[\d,./]*\d)?")
_NOT_A_UNIT = pattern(r"\b(?:or|and|to|pi|hundred|thousand|[mb]illion|dozen|squared)\b", re.I)
_LETTER = pattern(
    r"(?i:option |choice )?[(\[]{0,2}(?:([A-Za-z])[)\]]{0,2}$|([A-Z])(?:[.:)\]]| [(-]))"
)
_ANOTHER_LETTER = pattern(r"(?:\b(?:and|or)|[,&/]) ?\(?[A-Z]\b")
_YES_NO = pattern(r"(yes|no|true|false)(?:$|[.,;:!]| [(-])", re.IGNORECASE)
_DECLINES = pattern(r"(?i)\b(?:don.t|do not|can.?t|cannot|unable to) (?:know|answer|help|say)")
_DENIAL = pattern(r"\b(?:not|no|never|than|least|most|or|unlike|except)\b|n't")
_SENTENCE_BREAK = pattern(r"(?<=\w{2}[.!])\s+|(?<=[\"*)][.!])\s+|\n+")


class Gold(NamedTuple):
    kind: GoldKind
    text: str  # cleaned
    minds_case: bool = False  # where letter case is the task


def is_blank_gold(raw: str) -> bool:
    """A data frame turns a missing value into "nan"."""
    return raw.strip() in ("", "nan", "NaN")


@lru_cache(maxsize=1024)
def read_gold(raw: str) -> Gold | None:
    """The gold in a form to compare with; None if it is blank or long."""
    if raw.lstrip().startswith(("[", "{")) and _json(raw) is not None:
        return Gold("json", raw)
    raw = _target(raw)
    text = _clean(raw) if len(raw) <= _SHORT_TEXT and "\n" not in raw.strip() else ""
    if is_blank_gold(text):
        return None
    if text.isdecimal() and text.startswith("0") and len(text) > _PADDED_NUMBER:
        return Gold("text", text)  # A code or a string of bits, whose zeros count.
    if (number := _number(text)) and number[1] in ("", "%", "\\%"):
        return Gold("number", text)
    if len(text.strip("()")) == 1 and _letter(text):
        return Gold("letter", text)
    return Gold("yes-no" if _YES_NO.fullmatch(text) else "text", text)


def equals_gold(answer: Answer, gold: Gold) -> bool | None:
    """True or false where it is plain; None where it takes a reader."""
    if answer.text == gold.text:
        return True
    if gold.kind == "number" and answer.text.isdecimal() and gold.text.isdecimal():
        return answer.text.lstrip("0") == gold.text.lstrip("0")
    text = answer.text if "=" in gold.text else answer.text.rpartition("=")[2]
    if gold.kind != "json":
        text = _clean(text) if len(text) <= _BRIEF_REPLY else ""
    if gold.minds_case and text.casefold() == gold.text.casefold():
        return text == gold.text
    same = _COMPARE[gold.kind](text, gold.text) if text else None
    # An unmarked sentence that is not the gold itself may still be a way of saying it.
    return None if same is False and not answer.marked and text.count(" ") > 1 else same


def concludes_with_gold(reply: str, answer: Answer | None, gold: Gold) -> bool:
    """Whether the answer, or else the closing sentence, gives the gold among other words."""
    if gold.minds_case:
        return False
    text = answer.text if answer else after_thinking(reply[-WINDOW:]).strip()
    sentences = _SENTENCE_BREAK.split(text[-_BRIEF_REPLY:])
    closing = _clean(sentences[-1])
    if len(sentences) > 1 and closing and equals_gold(Answer(closing, marked=False), gold):
        return True
    if gold.kind == "number":
        numbers = list(_NUMBER_IN_PROSE.finditer(closing))
        lead = closing[: numbers[-1].start()] if numbers else ""
        return _leads_to_answer(lead) and bool(_same_number(numbers[-1][0], gold.text))
    # A number in an opening sentence is working, but a name there is a brief reply's answer.
    if gold.kind == "text" and len(gold.text) >= _SHORTEST_NAME and len(text) <= _BRIEF_REPLY:
        endings = (
            each.casefold().rpartition(gold.text.casefold())
            for each in (closing, _clean(sentences[0]))
        )
        return any(found and not rest and _leads_to_answer(lead) for lead, found, rest in endings)
    return False


def evades(reply: str, gold: Gold) -> bool:
    """Whether a reply with no marked answer cannot be a right one in some other form."""
    if len(reply) <= _SHORT_TEXT and _DECLINES.search(reply):
        return gold.kind in ("number", "letter")
    # Small numbers get spelt out, and large ones broken up.
    return gold.text.isdecimal() and 20 < int(gold.text) < 1000 and str(int(gold.text)) not in reply


def _leads_to_answer(lead: str) -> bool:
    follows_a_word = re.search(r"(?:[^\W\d][:,]?|=) [\"'*“]*$", lead[-8:])
    return bool(follows_a_word) and not _DENIAL.search(lead[-40:].lower())


def _target(raw: str) -> str:
    """The answer itself, where the gold is a worked solution."""
    if "####" in raw or "\\boxed" in raw:
        answer = final_answer(raw)
        return answer.text if answer and answer.marked else raw
    return raw


def _clean(text: str) -> str:
    if "\\" in text:
        text = _TEXT_COMMAND.sub(r" \1", text).replace("\\ ", " ")
        text = text.replace("\\dfrac", "\\frac").replace("\\tfrac", "\\frac")
    text = unicodedata.normalize("NFC", text)
    text = " ".join(_LATEX_NOISE.sub("", text).replace("\u2212", "-").split())
    return text.removesuffix(".").strip("\"'*“” ").removesuffix(".")


@lru_cache(maxsize=256)
def _number(text: str) -> tuple[Fraction, str] | None:
    """A number and its unit."""
    text = _LATEX_FRACTION.sub(
        lambda m: f" {m[1] or m[2]}/{m[3] or m[4]}", _THOUSANDS.sub("", text)
    )
    found = _NUMBER.fullmatch(text.replace("- ", "-").strip())
    if not found or _NOT_A_UNIT.search(found[2]):
        return None
    try:
        return Fraction(found[1]), found[2].strip()
    except (ValueError, ZeroDivisionError):
        return None


def _same_number(answer: str, gold: str) -> bool | None:
    given, wanted = _number(answer), _number(gold)
    if not given or not wanted:
        return None
    (value, unit), (target, target_unit) = given, wanted
    if value == target:
        return True
    rounded = value.denominator != 1 or target.denominator != 1
    if rounded and abs(value - target) <= _ROUNDING * abs(target):
        return None
    # A unit can change the scale or carry the sign: "50%" for 0.5, "4% decrease" for -4.
    return None if unit != target_unit and target in (-value, value / 100, value * 100) else False


def _letter(text: str) -> str | None:
    found = _LETTER.match(text)
    if not found or _ANOTHER_LETTER.search(text):
        return None
    return (found[1] or found[2]).upper()


def _same_letter(answer: str, gold: str) -> bool | None:
    return letter == _letter(gold) if (letter := _letter(answer)) else None


def _same_yes_no(answer: str, gold: str) -> bool | None:
    found = _YES_NO.match(answer)
    pair = {gold.lower(), found[1].lower() if found else ""}
    if pair in ({"yes", "no"}, {"true", "false"}):
        return False
    return len(pair) == 1 or None


def _same_text(answer: str, gold: str) -> bool:
    if "\\" in gold or gold.startswith("("):  # Spaces mean nothing in a formula or a tuple.
        return answer.replace(" ", "") == gold.replace(" ", "")
    return answer.casefold() == gold.casefold()


def _json(text: str) -> Any:
    for spelling in (text, text.replace("'", '"')) if len(text) <= WINDOW else ():
        try:
            return json.loads(spelling)
        except (ValueError, RecursionError):
            continue
    return None


def _same_json(answer: str, gold: str) -> bool | None:
    given, wanted = _json(answer), _json(gold)
    return bool(given == wanted) if type(given) is type(wanted) else None


_COMPARE: dict[str, Callable[[str, str], bool | None]] = {
    "number": _same_number,
    "letter": _same_letter,
    "yes-no": _same_yes_no,
    "text": _same_text,
    "json": _same_json,
}
