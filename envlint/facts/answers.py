"""Find the one answer that a reply commits to. Only its end is read, never the working."""

import re
from typing import NamedTuple

from envlint.patterns import pattern

WINDOW = 3000
_CLOSING = 400
_SHORT_REPLY = 100

_FLAT_BOX = pattern(r"\\boxed\s?\{([^{}]*)\}")
_BRACE = pattern(r"\\[{}]|[{}]")
_ANSWER_TAG = pattern(r"([<\[])/((?:final[_ -]?)?answer|solution|result)[>\]]", re.IGNORECASE)
_CLOSING_TAG = pattern(r"(<)/([A-Za-z][\w-]{0,39})>\Z")
_LABEL = pattern(r"answer[*_]{0,2}(?:\s?(:)| is\b:?)[*_]{0,2}\s{0,8}([^\n]*)", re.IGNORECASE)
_SENTENCE_END = pattern(r"(?<=[^A-Z ][.!])\s|(?<=^[A-Z][.!])\s")
_SECOND_THOUGHTS = pattern(
    r"\b(?:or|but|wait|however|actually|unless|if|maybe|perhaps|probably|either)\b|\?",
    re.IGNORECASE,
)
_THINKING_ENDS = ("</think>", "</thinking>", "</reasoning>")


class Answer(NamedTuple):
    text: str
    marked: bool  # false for a short reply that is taken whole


def final_answer(reply: str) -> Answer | None:
    """The answer in the last box, answer tag, `####` or closing label; or a short reply whole."""
    tail = after_thinking(reply[-WINDOW:]).strip()
    # One character is far quicker to look for than two.
    has_tags = ("<" in tail and "</" in tail) or ("[" in tail and "[/" in tail)
    tagged = _in_answer_tag(tail) if has_tags else None
    scope = tail if tagged is None else tagged
    if (start := scope.rfind("\\boxed")) >= 0:
        found = _in_box(scope, start)
    elif tagged is not None:
        found = tagged
    else:
        found = _after_hashes(tail) or _after_label(tail) or _in_closing_markup(tail)
        if found is None and _is_all_answer(tail):
            return Answer(tail, marked=False)
    return None if found is None else Answer(found.strip(), marked=True)


def after_thinking(text: str) -> str:
    if "<" in text:
        for tag in _THINKING_ENDS:
            text = text.rpartition(tag)[2]
    return text


def _in_box(text: str, start: int) -> str | None:
    content = _box_content(text, start)
    # Two different boxes on one line are alternatives or parts, not one answer.
    earlier = text.rfind("\\boxed", max(start - 60, 0), start)
    if earlier >= 0 and "\n" not in text[earlier:start] and _box_content(text, earlier) != content:
        return None
    return content


def _box_content(text: str, start: int) -> str | None:
    if flat := _FLAT_BOX.match(text, start):
        return flat[1]
    opening = text.find("{", start, start + len("\\boxed {"))
    if opening < 0:
        return None
    depth = 0
    for brace in _BRACE.finditer(text, opening):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[opening + 1 : brace.start()]
    return None


def _in_answer_tag(text: str) -> str | None:
    closings = list(_ANSWER_TAG.finditer(text))
    return _inside(text, closings[-1]) if closings else None


def _inside(text: str, closing: re.Match[str]) -> str | None:
    opening = closing[0].replace("/", "")
    start = text.rfind(opening, 0, closing.start())
    return text[start + len(opening) : closing.start()] if start >= 0 else None


def _after_hashes(text: str) -> str | None:
    # Only on the last line: anywhere else, #### is a Markdown heading.
    _, hashes, rest = text[-_CLOSING:].rpartition("\n")[2].rpartition("####")
    return rest if hashes and not re.search(r"(?i)answer|:\s*$", rest) else None


def _after_label(text: str) -> str | None:
    closing = text[-_CLOSING:]
    if "nswer" not in closing and "NSWER" not in closing:
        return None
    labels = list(_LABEL.finditer(closing.replace("nswer: The answer", "nswer", 1)))
    if not labels:
        return None
    label = labels[-1]
    following = label.string[label.end() :]
    # "The answer is" closes a reply only on its last line; "Answer:" may have a gloss below it.
    if (following and not label[1]) or _SECOND_THOUGHTS.search(label[2] + following):
        return None
    return _SENTENCE_END.split(label[2].strip(), maxsplit=1)[0]


def _in_closing_markup(text: str) -> str | None:
    if text.endswith(">") and (closing := _CLOSING_TAG.search(text, max(len(text) - 50, 0))):
        return _inside(text, closing)
    if text.endswith("```") and (start := text.rfind("```", 0, -3)) >= 0:
        language, newline, code = text[start + 3 : -3].partition("\n")
        return code if newline else language
    return None


def _is_all_answer(text: str) -> bool:
    if text[:1] + text[-1:] in ("{}", "[]"):
        return True
    return 0 < len(text) <= _SHORT_REPLY and "\n" not in text and text[-1] not in "?:"
