"""Find the one answer that a reply commits to. Only its end is read, never the working."""

import re

from envlint.facts.limits import CLOSING_CHARS, REPLY_CHARS
from envlint.facts.settings import Measure, Patterns, lower_in_place
from envlint.patterns import pattern
from envlint.record import Record
from envlint.regex import last_group

# With no braces inside, or with plain pairs of them, as in a fraction.
_SHALLOW_BOX = pattern(r"\\boxed\s?\{([^{}]*+|(?:[^{}\\]|\\\w|\{[^{}\\]*+\})*+)\}")
_BRACE = pattern(r"\\[{}]|[{}]")
_DEPTH = {"{": 1, "}": -1}
_CLOSING_TAG = pattern(r"[<\[]/([A-Za-z][\w -]{0,39})[>\]]")
_FIRST_TAG = pattern(r"\s{0,80}<([A-Za-z][\w-]{0,39})>")
_AFTER_LEAD = pattern(r":?[*_]{0,2}\s{0,8}([^\n]*)")
HASHES_AND_NUMBER = pattern(r"#### ?(-?\d[\d,]{0,20}(?:\.\d{1,20})?) {0,4}$", re.MULTILINE)
_SENTENCE_END = pattern(r"(?<=[^A-Z ][.!])\s|(?<=^[A-Z][.!])\s")


class Answer(Record):
    text: str
    marked: bool  # false for a short reply that is taken whole


def final_answer(reply: str, measure: Measure, label: str | None = None) -> Answer | None:
    """The answer in the last box, answer tag, `####` or closing label; or a short reply whole.

    `label` is the prompt's own word for the answer's line, in lower case.
    """
    if measure.answer is not None:
        declared = last_group(reply, f"(?s){measure.answer}")
        return None if declared is None else Answer(declared.strip(), marked=True)
    tail = reply[-REPLY_CHARS:]
    has_tags = _may_close_a_tag(tail)
    tail = (after_thinking(tail, measure) if has_tags else tail).strip()
    if tail.endswith("```\n```") and reply.count("```") % 2:
        tail = tail.removesuffix("\n```")  # It closes one block twice, and opens no empty one.
    tag = _last_closing(measure.answer_tags, tail) if has_tags else None
    tagged = _inside(tail, tag) if tag else None
    scope = tail if tagged is None else tagged
    if (start := scope.rfind("\\boxed")) >= 0:
        found = _in_box(scope, start, measure)
    elif tagged is not None:
        found = tagged
    else:
        found = _after_hashes(tail, measure) or _after_stated_label(tail, label, measure)
        found = found or _after_label(tail, measure) or _in_closing_markup(tail)
        if found is None and _is_all_answer(tail, measure):
            return Answer(tail, marked=False)
    return None if found is None else Answer(found.strip(), marked=True)


def after_thinking(text: str, measure: Measure) -> str:
    tag = _last_closing(measure.thinking_tags, text) if _may_close_a_tag(text) else None
    return text[tag.end() :] if tag else text


def thinking_is_open(reply: str, measure: Measure) -> bool:
    tag = _FIRST_TAG.match(reply) if "<" in reply else None
    if tag is None or not measure.thinking_tags.found_in(tag[1].lower()):
        return False
    return f"</{tag[1]}" not in reply


def _may_close_a_tag(text: str) -> bool:
    # One character is far quicker to look for than two, and those than a pattern.
    return "/" in text and (("<" in text and "</" in text) or ("[" in text and "[/" in text))


def _last_closing(names: Patterns, text: str) -> re.Match[str] | None:
    for tag in reversed(list(_CLOSING_TAG.finditer(text))):
        if names.found_in(tag[1].lower()):
            return tag
    return None


def _in_box(text: str, start: int, measure: Measure) -> str | None:
    content = _box_content(text, start)
    # Two different boxes on one line are alternatives or parts, not one answer.
    earlier = text.rfind("\\boxed", text.rfind("\n", 0, start) + 1, start)
    is_rival = earlier >= 0 and start - earlier <= measure.rival_box_chars
    return None if is_rival and _box_content(text, earlier) != content else content


def _box_content(text: str, start: int) -> str | None:
    if shallow := _SHALLOW_BOX.match(text, start):
        return shallow[1]
    opening = text.find("{", start, start + len("\\boxed {"))
    if opening < 0:
        return None
    depth = 0
    for brace in _BRACE.finditer(text, opening):
        depth += _DEPTH.get(brace[0], 0)
        if depth == 0:
            return text[opening + 1 : brace.start()]
    return None


def _inside(text: str, closing: re.Match[str]) -> str | None:
    opening = closing[0].replace("/", "")
    start = text.rfind(opening, 0, closing.start())
    return text[start + len(opening) : closing.start()] if start >= 0 else None


def _after_hashes(text: str, measure: Measure) -> str | None:
    # Before the last line, #### is a Markdown heading unless only a number follows it.
    _, hashes, rest = text[-CLOSING_CHARS:].rpartition("\n")[2].rpartition("####")
    if hashes:
        is_heading = rest.endswith(":") or measure.answer_leads.found_in(rest.lower())
        return None if is_heading else rest
    numbers = HASHES_AND_NUMBER.findall(text) if "####" in text else []
    return numbers[0] if len(set(numbers)) == 1 else None


def _after_stated_label(text: str, label: str | None, measure: Measure) -> str | None:
    if label is None:
        return None
    closing = text[-CLOSING_CHARS:]
    leads = re.finditer(rf"(?:^|\n|[.!] )[*_# ]{{0,4}}{label}[*_]{{0,2}}:", lower_in_place(closing))
    return _after_lead(closing, [lead.span() for lead in leads], measure)


def _after_label(text: str, measure: Measure) -> str | None:
    closing = text[-CLOSING_CHARS:]
    return _after_lead(closing, measure.answer_leads.spans_in(lower_in_place(closing)), measure)


def _after_lead(closing: str, leads: list[tuple[int, int]], measure: Measure) -> str | None:
    said = None
    for start, end in leads:
        # Only a line's first lead counts: "Answer: 4. This answer is exact."
        if said is None or start >= said.end():
            said = _AFTER_LEAD.match(closing, end)
    if said is None:
        return None
    following = closing[said.end() :]
    # "The answer is" closes a reply only on its last line; "Answer:" may have a gloss below it.
    if following and not closing.endswith(":", 0, said.start()):
        return None
    if measure.hedge_patterns.found_in((said[1] + following).lower()):
        return None
    return _SENTENCE_END.split(said[1].strip(), maxsplit=1)[0]


def _in_closing_markup(text: str) -> str | None:
    if text.endswith(">") and (closing := _CLOSING_TAG.fullmatch(text, max(text.rfind("<"), 0))):
        return _inside(text, closing)
    if text.endswith("```") and (start := text.rfind("```", 0, -3)) >= 0:
        language, newline, code = text[start + 3 : -3].partition("\n")
        return code if newline else language
    return None


def _is_all_answer(text: str, measure: Measure) -> bool:
    if text[:1] + text[-1:] in ("{}", "[]"):
        return True
    return 0 < len(text) <= measure.short_answer_chars and "\n" not in text and text[-1] not in "?:"
