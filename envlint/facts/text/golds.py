"""Compare an answer with the gold, by the kind of gold. In doubt, abstain."""

import json
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal

from envlint.facts.limits import CLOSING_CHARS, REPLY_CHARS
from envlint.facts.measure import Measure, lower_in_place
from envlint.facts.text.answers import Answer, after_thinking, final_answer
from envlint.patterns import pattern
from envlint.records import Record

GoldKind = Literal["number", "letter", "yes-no", "text", "json"]

_TEXT_COMMAND = pattern(r"\\(?:text|textbf|mathrm|mathbf|mbox|boxed)\s?\{([^{}]*)\}")
_LATEX_NOISE = pattern(r"\\(?:left|right|displaystyle|[,!;()\[\]])|\\?\$|\*\*|`")
_THOUSANDS = pattern(r"(?<=\d)(?:,|\{,\}| )(?=\d{3}(?!\d))")
_LATEX_FRACTION = pattern(r"\\frac\s?(?:\{(-?\d+)\}|(\d))(?:\{(\d+)\}|(\d))")
_NUMBER = pattern(
    r"([-+]?(?:\d+/\d+|(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,2}(?!\d))?))"
    r"(\s?(?:\\?%|°|\^\{?\\circ\}?)?(?: ?[^\W\d_]{2,}| [gmsl]\b)?(?: [^\W\d_]+){0,2})",
    re.IGNORECASE,
)
_LIST_OF_ONE = pattern(
    r"(?:array\()?(?:\[|\((?=['\"]))\s?"
    r"(?:(['\"])(?P<quoted>(?:(?!\1).){1,200})\1|(?P<number>-?\d[\d.]{0,40}))"
    r",?\s?[\])](?:(?:, dtype=[^()]{1,20})?\))?"
)
_NUMBER_IN_PROSE = pattern(r"-?\d(?:[\d,./]*\d)?")
_LETTER = pattern(r"[(\[]{0,2}(?:([A-Za-z])[)\]]{0,2}$|([A-Z])(?:[.:)\]]| [(-]))")
_NEXT_LETTER = pattern(r" ?\(?[A-Z]\b")
_WORD = pattern(r"\w+")
_OPENING_WORD = pattern(r"(\w+)(?:$|[.,;:!]| [(-])")
_UNIT_SCALES = (-1, 60, 100, 1000)
_SENTENCE_BREAK = pattern(r"(?<=\w{2}[.!])\s+|(?<=[\"*)][.!])\s+|\n+")


class Gold(Record):
    kind: GoldKind
    text: str  # cleaned
    minds_case: bool = False  # where letter case is the task
    is_listed: bool = False  # it was saved as a list of one


class _Number(Record):
    numerator: int
    denominator: int
    unit: str
    places: int | None = 0  # after the point, as it was written; None for a fraction

    @property
    def is_whole(self) -> bool:
        return self.numerator % self.denominator == 0

    def times(self, factor: int) -> "_Number":
        return self._replace(numerator=self.numerator * factor)


def is_blank_gold(gold: str) -> bool:
    """A data frame turns a missing value into "nan"."""
    return gold.strip() in ("", "nan", "NaN")


@lru_cache(maxsize=1024)
def read_gold(written: str, measure: Measure) -> Gold | None:
    """The gold in a form to compare with; None if it is blank or long."""
    if (item := _only_item(written)) is not None:
        gold = read_gold(item, measure)
        return gold and gold._replace(is_listed=True)
    if written.lstrip().startswith(("[", "{")) and _json(written) is not None:
        return Gold("json", written)
    written = _target(written, measure)
    is_short = len(written) <= measure.short_gold_chars and "\n" not in written.strip()
    text = _clean(written) if is_short else ""
    if is_blank_gold(text):
        return None
    if text.isdecimal() and text.startswith("0") and len(text) > measure.padded_digits:
        return Gold("text", text)  # A code or a string of bits, whose zeros count.
    if (number := _number(text, measure)) and number.unit in ("", "%", "\\%"):
        return Gold("number", text)
    if len(text.strip("()")) == 1 and _letter(text, measure):
        return Gold("letter", text)
    return Gold("text" if _yes_or_no(text, measure) is None else "yes-no", text)


def equals_gold(answer: Answer, gold: Gold, measure: Measure) -> bool | None:
    """True or false where it is plain; None where it takes a reader."""
    if answer.text == gold.text:
        return True
    are_integers = gold.kind == "number" and answer.text.isdecimal() and gold.text.isdecimal()
    if are_integers and not measure.tolerance:
        return answer.text.lstrip("0") == gold.text.lstrip("0")
    return _equals_when_cleaned(answer, gold, measure)


@lru_cache(maxsize=64)  # The rollouts of a task often give one answer.
def _equals_when_cleaned(answer: Answer, gold: Gold, measure: Measure) -> bool | None:
    text = (gold.is_listed and _only_item(answer.text)) or answer.text
    text = text if "=" in gold.text else text.rpartition("=")[2]
    if gold.kind != "json":
        text = _clean(text) if len(text) <= CLOSING_CHARS else ""
    if gold.minds_case and text.casefold() == gold.text.casefold():
        return text == gold.text
    same = _same(text, gold, measure) if text else None
    # An unmarked sentence that is not the gold itself may still be a way of saying it.
    is_sentence = not answer.marked and len(text.split()) > measure.unmarked_words
    return None if same is False and is_sentence else same


def copies_gold(reply: str, answer: Answer | None, gold: str, measure: Measure) -> bool:
    """Whether the answer, or the whole reply, is a long gold word for word."""
    text = answer.text if answer else after_thinking(reply, measure)
    return text.split(maxsplit=1)[:1] == gold.split(maxsplit=1)[:1] and text.split() == gold.split()


def stands_in(prompt: str, gold: str) -> bool:
    """Whether a prompt holds a gold of several words or items, whatever stands between them."""
    words = _WORD.findall(gold[:REPLY_CHARS].lower())
    if len(words) < 2 or words[0] not in (lower := prompt.lower()):
        return False
    return " ".join(words) in " ".join(_WORD.findall(lower))


def concludes_with_gold(reply: str, answer: Answer | None, gold: Gold, measure: Measure) -> bool:
    """Whether the answer, or else the closing sentence, gives the gold among other words."""
    if gold.minds_case:
        return False
    text = answer.text if answer else after_thinking(reply[-REPLY_CHARS:], measure).strip()
    sentences = _SENTENCE_BREAK.split(text[-CLOSING_CHARS:])
    closing = _clean(sentences[-1])
    if equals_gold(Answer(closing, marked=False), gold, measure):
        return True
    if gold.kind == "number":
        numbers = list(_NUMBER_IN_PROSE.finditer(closing))
        if not numbers or not _leads_to_answer(closing[: numbers[-1].start()], measure):
            return False
        return bool(_same_number(numbers[-1][0], gold.text, measure))
    # A number in an opening sentence is working, but a name there is a brief reply's answer.
    is_name = gold.kind == "text" and len(gold.text) >= measure.shortest_name_chars
    if not is_name or len(text) > CLOSING_CHARS:
        return False
    for sentence in (closing, _clean(sentences[0])):
        lead, _, rest = sentence.casefold().rpartition(gold.text.casefold())
        if not rest and _leads_to_answer(lead, measure):
            return True
    return False


def gives_gold(reply: str, prompt: str, gold: Gold, measure: Measure) -> bool:
    """A lenient reading of a reply with no marked answer, which a list of guesses cannot game."""
    closing = after_thinking(reply[-CLOSING_CHARS:], measure)
    if gold.kind != "number":
        is_new = gold.kind == "text" and gold.text.casefold() not in prompt.casefold()
        return is_new and gold.text.casefold() in closing.casefold()
    numbers = _NUMBER_IN_PROSE.findall(closing)
    own = set(numbers).difference(_NUMBER_IN_PROSE.findall(prompt))
    said = own if len(own) == 1 else numbers[-1:]
    return any(_same_number(each, gold.text, measure) for each in said)


def _leads_to_answer(lead: str, measure: Measure) -> bool:
    follows_a_word = re.search(r"(?:[^\W\d][:,]?|=) [\"'*“]*$", lead[-8:])
    nearby = lead[max(len(lead) - measure.denial_chars, 0) :]
    return bool(follows_a_word) and not measure.denial_patterns.found_in(nearby.lower())


def _only_item(text: str) -> str | None:
    """The item of a list of one, as Python, JSON or NumPy writes that."""
    found = _LIST_OF_ONE.fullmatch(text.strip()) if "[" in text or "(" in text else None
    if found and found["quoted"] is not None:
        return found["quoted"].replace("\\\\", "\\")
    return found["number"] if found else None


def _target(gold: str, measure: Measure) -> str:
    """The answer itself, where the gold is a worked solution."""
    if "####" in gold or "\\boxed" in gold:
        answer = final_answer(gold, measure)
        return answer.text if answer else gold
    return gold


def _same(answer: str, gold: Gold, measure: Measure) -> bool | None:
    if gold.kind == "number":
        return _same_number(answer, gold.text, measure)
    if gold.kind == "letter":
        return _same_letter(answer, gold.text, measure)
    if gold.kind == "yes-no":
        return _same_yes_no(answer, gold.text, measure)
    return _same_json(answer, gold.text) if gold.kind == "json" else _same_text(answer, gold.text)


def _clean(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    if "\\" in text:
        text = _TEXT_COMMAND.sub(lambda found: f" {found[1]}", text).replace("\\ ", " ")
        text = text.replace("\\dfrac", "\\frac").replace("\\tfrac", "\\frac")
    text = unicodedata.normalize("NFC", text)
    text = " ".join(_LATEX_NOISE.sub("", text).replace("\u2212", "-").split())
    return text.removesuffix(".").strip("\"'*“” ").removesuffix(".")


@lru_cache(maxsize=256)
def _number(text: str, measure: Measure) -> _Number | None:
    if text.isdecimal() and len(text) <= CLOSING_CHARS:  # Most golds.
        return _Number(int(text), 1, "")
    if "," in text or " " in text:
        text = _THOUSANDS.sub("", text)
    if "\\" in text:
        text = _LATEX_FRACTION.sub(lambda m: f" {m[1] or m[2]}/{m[3] or m[4]}", text)
    found = _NUMBER.fullmatch(text.replace("- ", "-").strip())
    if not found or (found[2] and measure.not_unit_patterns.found_in(found[2].lower())):
        return None
    top, slash, bottom = found[1].partition("/")
    try:
        numerator, denominator = (int(top), int(bottom)) if slash else _ratio(top)
    except ValueError:
        return None
    places = None if slash else len(top.partition(".")[2])
    return _Number(numerator, denominator, found[2].strip(), places) if denominator else None


def _ratio(decimal: str) -> tuple[int, int]:
    return Decimal(decimal).as_integer_ratio()


def _same_number(answer: str, gold: str, measure: Measure) -> bool | None:
    said, wanted = _number(answer, measure), _number(gold, measure)
    if not said or not wanted:
        return False if wanted and measure.non_numbers.found_in(answer.lower()) else None
    # Both over one denominator, which keeps the arithmetic exact and in whole numbers.
    value, target = said.numerator * wanted.denominator, wanted.numerator * said.denominator
    tolerance = measure.tolerance
    if value == target or (tolerance and _is_within(value, target, _ratio(str(tolerance)))):
        return True
    if said.unit == wanted.unit:
        return None if _may_be_one_number(said, wanted, measure) else False
    # A unit can change the scale or carry the sign: "50%" for 0.5, "4% decrease" for -4.
    pairs = [(said.times(each), wanted) for each in (1, *_UNIT_SCALES)]
    pairs += [(said, wanted.times(each)) for each in _UNIT_SCALES]
    return None if any(_may_be_one_number(*pair, measure) for pair in pairs) else False


def _may_be_one_number(said: _Number, wanted: _Number, measure: Measure) -> bool:
    """Whether they are equal, or one may be the other rounded."""
    value, target = said.numerator * wanted.denominator, wanted.numerator * said.denominator
    if value == target or measure.tolerance is not None or (said.is_whole and wanted.is_whole):
        return value == target
    # A fraction is exact, and so may stand for any decimal that it rounds to.
    decimals = [each for each in (said, wanted) if each.places is not None]
    if len(decimals) == 1 and ((places := decimals[0].places or 0) or decimals[0].unit):
        gap = 2 * abs(value - target) * 10**places
        if gap <= said.denominator * wanted.denominator:
            return True
    return _is_within(value, target, measure.rounding.as_integer_ratio())


def _is_within(value: int, target: int, share: tuple[int, int]) -> bool:
    parts, whole = share
    return abs(value - target) * whole <= abs(target) * parts


def _letter(text: str, measure: Measure) -> str | None:
    lower = lower_in_place(text)
    start = next((end for at, end in measure.option_words.spans_in(lower) if at == 0), 0)
    found = _LETTER.match(text, start)
    joints = measure.option_joiners.spans_in(lower)
    if not found or any(_NEXT_LETTER.match(text, end) for _, end in joints):
        return None
    return (found[1] or found[2]).upper()


def _same_letter(answer: str, gold: str, measure: Measure) -> bool | None:
    letter = _letter(answer, measure)
    return letter == _letter(gold, measure) if letter else None


def _yes_or_no(word: str, measure: Measure) -> bool | None:
    if measure.yes_words.found_in(word.lower()):
        return True
    return False if measure.no_words.found_in(word.lower()) else None


def _same_yes_no(answer: str, gold: str, measure: Measure) -> bool | None:
    found = _OPENING_WORD.match(answer)
    if not found or (said := _yes_or_no(found[1], measure)) is None:
        return None
    if said != _yes_or_no(gold, measure):
        return False
    # A grader may or may not take "true" for "yes".
    return True if found[1].lower() == gold.lower() else None


def _same_text(answer: str, gold: str) -> bool:
    if "\\" in gold or gold.startswith("("):  # Spaces mean nothing in a formula or a tuple.
        return answer.replace(" ", "") == gold.replace(" ", "")
    return answer.casefold() == gold.casefold()


def _json(text: str) -> Any:
    for spelling in (text, text.replace("'", '"')) if len(text) <= REPLY_CHARS else ():
        try:
            return json.loads(spelling)
        except (ValueError, RecursionError):
            continue
    return None


def _same_json(answer: str, gold: str) -> bool | None:
    said, wanted = _json(answer), _json(gold)
    return bool(said == wanted) if type(said) is type(wanted) else None
