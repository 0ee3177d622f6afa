"""How a reply ends: on an answer, cut short, in a loop, or on a call that nothing ran.

The answer that a reply commits to is the last one marked, never the working.
"""

import re
from collections.abc import Sequence

from envlint.facts.limits import CLOSING_CHARS, LINE_END_CHARS, LOOP_PROBE_CHARS, REPLY_CHARS
from envlint.facts.measure import Measure, Patterns, lower_in_place
from envlint.patterns import pattern
from envlint.readers.transcript import Message
from envlint.records import Record
from envlint.regex import last_group

BOX, HASHES, LABEL, JSON, FENCE = "\\boxed{}", "####", "Answer:", "JSON", "code fence"
BRACKETS = "[ANSWER]"

# With no braces inside, or with plain pairs of them, as in a fraction.
_SHALLOW_BOX = pattern(r"\\boxed\s?\{([^{}]*+|(?>(?:[^{}\\]++|\\\w|\{[^{}\\]*+\})*))\}")
_BRACE = pattern(r"\\[{}]|[{}]")
_DEPTH = {"{": 1, "}": -1}
_CLOSING_TAG = pattern(r"[<\[]/([A-Za-z][\w -]{0,39})[>\]]")
_FIRST_TAG = pattern(r"\s{0,80}<([A-Za-z][\w-]{0,39})>")
_AFTER_LEAD = pattern(r":?[*_]{0,2}\s{0,8}([^\n]*)")
HASHES_AND_NUMBER = pattern(r"#### ?(-?\d[\d,]{0,20}(?:\.\d{1,20})?) {0,4}$", re.MULTILINE)
_LABEL_LINE = pattern(r"^[*_# ]{0,4}(?:Final [Aa]|A)nswer[*_]{0,2}:(?=.*\w)", re.MULTILINE)
_BETWEEN_ITEMS = pattern(r"[\s,;$*\\\[\]()-]{0,12}(?:and |\d{1,3}[.)] )?[\s$\\\[(]{0,6}")
_SENTENCE_END = pattern(r"(?<=[^A-Z ][.!])\s|(?<=^[A-Z][.!])\s")

_OPENING_TAG = pattern(r"<([A-Za-z][\w-]{0,39})>")
_ENDS_ON_MARKUP = pattern(r"(?:\\boxed\{.*\}|</[\w-]+>)[\s.$*\\)\]]*\Z")
_FULL_STOP = pattern(r"\.\s|\u3002")
_LIST_ITEM = pattern(r"\s*(?:[-+*•|#>]|\d+[.)])")
_QUOTED = pattern(r"```.*?```|`[^`\n]{1,200}`|\"[^\"\n]{1,200}\"|(?<!\w)'[^'\n]{1,200}'", re.DOTALL)
_TOKEN = pattern(r"[^>\]\s]{1,40}[>\]]?")
_BULLET = pattern(r"\s*(?:[-+*•]|\d+[.)]) ")
_LETTERS = pattern(r"[^\W\d_]")


class Answer(Record):
    text: str
    marked: bool  # false for a short reply that is taken whole
    marker: str | None = None  # the one that it was found in


def final_answer(reply: str, measure: Measure, label: str | None = None) -> Answer | None:
    """The answer in the last box, answer tag, `####` or closing label; or a short reply whole.

    `label` is the prompt's own word for the answer's line, in lower case.
    """
    if measure.answer is not None:
        declared = last_group(reply, f"(?s){measure.answer}")
        return None if declared is None else Answer(declared.strip(), marked=True)
    answer = _at_the_end(reply, measure, label)
    if answer is None and len(reply) > CLOSING_CHARS:
        said = after_thinking(reply, measure)
        if end := _end_of_last_marker(said, measure):
            return _at_the_end(said[:end], measure, label)
    return answer


def _at_the_end(reply: str, measure: Measure, label: str | None) -> Answer | None:
    tail = reply[-REPLY_CHARS:]
    has_tags = _may_close_a_tag(tail)
    tail = (after_thinking(tail, measure) if has_tags else tail).strip()
    if tail.endswith("```\n```") and reply.count("```") % 2:
        tail = tail.removesuffix("\n```")  # It closes one block twice, and opens no empty one.
    tag = _last_closing(measure.answer_tags, tail) if has_tags else None
    tagged = _inside(tail, tag) if tag else None
    scope = tail if tagged is None else tagged
    if (start := scope.rfind("\\boxed")) >= 0:
        marker = BOX if tag is None or tagged is None else _marker_of(tag)
        return _marked(_in_box(scope, start, measure), marker)
    if tag and tagged is not None:
        return None if _ends_a_list(tail, tag) else _marked(tagged, _marker_of(tag))
    answer = (
        _marked(_after_hashes(tail, measure) or None, HASHES)
        or _marked(_after_stated_label(tail, label, measure) or None, label)
        or _marked(_after_label(tail, measure) or None, LABEL)
        or _in_closing_markup(tail, measure)
    )
    return answer or (Answer(tail, marked=False) if _is_all_answer(tail, measure) else None)


def _marked(text: str | None, marker: str | None) -> Answer | None:
    return None if text is None else Answer(text.strip(), True, marker)


def _marker_of(closing: re.Match[str]) -> str:
    return BRACKETS if closing[0].startswith("[") else f"<{closing[1].lower()}>"


def _end_of_last_marker(text: str, measure: Measure) -> int:
    """The end of the last marked answer's line, however much follows it; 0 if there is none."""
    places = [text.rfind("\\boxed")]
    if _may_close_a_tag(text) and (tag := _last_closing(measure.answer_tags, text)):
        places.append(tag.start())
    if "####" in text:
        places += (each.start() for each in HASHES_AND_NUMBER.finditer(text))
    if "nswer" in text and len(labels := list(_LABEL_LINE.finditer(text))) == 1:
        places.append(labels[0].end())
    if (last := max(places)) < 0:
        return 0
    line, _, _ = text[last : last + CLOSING_CHARS].partition("\n")
    return last + len(line)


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
    earlier = text.rfind("\\boxed", 0, start)
    if earlier < 0 or _box_content(text, earlier) == content:
        return content
    # Two different boxes on one line, or in a list, are alternatives or parts, not one answer.
    between = text[earlier:start]
    is_close = "\n" not in between and len(between) <= measure.rival_box_chars
    return None if is_close or _BETWEEN_ITEMS.fullmatch(between.rpartition("}")[2]) else content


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


def _ends_a_list(text: str, closing: re.Match[str]) -> bool:
    """Whether the same tag, with something else in it, comes just before this one."""
    start = text.rfind(closing[0].replace("/", ""), 0, closing.start())
    earlier = _CLOSING_TAG.match(text, max(text.rfind(closing[0], 0, start), 0), start)
    if earlier is None or not _BETWEEN_ITEMS.fullmatch(text, earlier.end(), start):
        return False
    return earlier[0] == closing[0] and _inside(text, earlier) != _inside(text, closing)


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


def _in_closing_markup(text: str, measure: Measure) -> Answer | None:
    if text.endswith(">") and (closing := _CLOSING_TAG.fullmatch(text, max(text.rfind("<"), 0))):
        # Nothing says that this tag is for the answer, so it must be the only one of its kind.
        is_answer = text.count(closing[0]) == 1 and not measure.aside_labels.found_in(
            closing[1].lower()
        )
        return _marked(_inside(text, closing), _marker_of(closing)) if is_answer else None
    if text.endswith("```") and (start := text.rfind("```", 0, -3)) >= 0:
        language, newline, code = text[start + 3 : -3].partition("\n")
        return _marked(code if newline else language, FENCE)
    return None


def _is_all_answer(text: str, measure: Measure) -> bool:
    if text[:1] + text[-1:] in ("{}", "[]"):
        return True
    if _may_close_a_tag(text):
        return False
    return 0 < len(text) <= measure.short_answer_chars and "\n" not in text and text[-1] not in "?:"


def ends_on_answer_markup(reply: str) -> bool:
    return bool(_ENDS_ON_MARKUP.search(reply[-CLOSING_CHARS:]))


def ends_abruptly(reply: str, measure: Measure) -> bool:
    tail = reply[-REPLY_CHARS:].rstrip()
    box = tail.rfind("\\boxed{")
    if box >= 0 and tail.count("{", box) > tail.count("}", box):
        return True
    if thinking_is_open(reply, measure) or tail.endswith(":") or reply.count("```") % 2:
        return True
    opened = set(_OPENING_TAG.findall(tail)) if "<" in tail else ()
    if any(f"</{t}>" not in tail and measure.answer_tags.found_in(t.lower()) for t in opened):
        return True
    # A one-line reply often goes without a full stop, and so may a list. Prose does not.
    line = tail.rpartition("\n")[2]
    is_prose = len(tail.encode(errors="replace")) >= measure.prose_chars and _FULL_STOP.search(tail)
    if not is_prose:
        return False
    if _LIST_ITEM.match(line):
        items = [each.rstrip() for each in tail.splitlines()[:-1] if _BULLET.match(each)]
        stopped = [each for each in items[-measure.list_items :] if each.endswith(".")]
        return len(stopped) == measure.list_items and line[-1].isalpha()
    return measure.mid_sentence_patterns.found_in(line[-LINE_END_CHARS:].lower())


def looping_passage(reply: str, measure: Measure) -> str | None:
    """The passage that a reply ends by repeating exactly, unless it is the row of a grid."""
    if len(reply) < measure.loop_chars:
        return None
    previous = reply.rfind(reply[-LOOP_PROBE_CHARS:], -REPLY_CHARS // measure.loop_repeats, -1)
    if previous < 0:
        return None
    period = len(reply) - LOOP_PROBE_CHARS - previous
    span = reply[-max(measure.loop_chars, measure.loop_repeats * period) :]
    if len(span) < measure.loop_repeats * period or span[period:] != span[:-period]:
        return None
    passage = span[-period:]
    is_row = "\n" in passage and not passage.isspace()
    is_grid = is_row and len(_LETTERS.findall(passage)) <= measure.loop_letter_frac * period
    return None if is_grid else passage


def has_call_markup(text: str, measure: Measure) -> bool:
    tail = text[-REPLY_CHARS:]
    # These are far quicker to look for than the patterns, and most replies have none.
    may_have = (
        "<" in tail
        or ("[" in tail and "_" in tail)
        or ("{" in tail and ":" in tail and '"name"' in tail)
        or measure.call_markup_patterns.added
    )
    return bool(may_have) and measure.call_markup_patterns.found_in(tail.lower())


def template_token(reply: str, prompt: Sequence[Message], measure: Measure) -> str | None:
    """A token that the reply quotes as code, or that the prompt has too, is there by design."""
    if not ("<" in reply or "[" in reply or measure.template_tokens.added):
        return None
    ends = reply if len(reply) <= REPLY_CHARS else reply[:CLOSING_CHARS] + reply[-REPLY_CHARS:]
    if not measure.template_tokens.found_in(ends.lower()):
        return None
    text = _QUOTED.sub(" ", ends)
    starts = measure.template_tokens.starts_in(lower_in_place(text))
    if not starts or any(measure.template_tokens.found_in(m.text.lower()) for m in prompt):
        return None
    token = _TOKEN.match(text, starts[0])
    return token[0] if token else None


def writes_next_turn(reply: str, measure: Measure) -> bool:
    return measure.next_turn_patterns.found_in(reply[-REPLY_CHARS:].lower())
