"""Answer formats, from a closed list of markers: used by a reply, asked for by a prompt."""

import re
from functools import lru_cache
from typing import TypeVar

from envlint.facts.limits import (
    CLOSING_CHARS,
    DISTINCT_TAGS,
    MARKER_LEAD_CHARS,
    PROMPT_CHARS,
    PROMPT_TAGS,
    REPLY_CHARS,
    WORD_PLACES,
)
from envlint.facts.measure import Measure, Patterns
from envlint.facts.text.answers import BOX, BRACKETS, FENCE, HASHES, HASHES_AND_NUMBER, JSON, LABEL
from envlint.patterns import pattern
from envlint.records import Record

T = TypeVar("T")

NAMED_MARKERS = (BOX, HASHES, LABEL, JSON, FENCE, BRACKETS)  # The rest are tags, as in <answer>.

_NONE = frozenset[str]()
_NAME = r"[a-z][\w-]{0,39}"
_CLOSING_TAG = pattern(rf"</({_NAME})>", re.IGNORECASE)
_LABEL = pattern(r"(?:nswer|NSWER)\*{0,2}:")
_BOX_SYNTAX = pattern(r"boxed(?:(?<=\\boxed)|\{)")
_SENTENCE_BREAK = pattern(r"[.?!]\s|\n")
_STATED_LABEL = pattern(
    r"(?:^|[\"'`]|: )\*{0,2}([a-z]{1,20}(?: [a-z]{1,20})?):\*{0,2} ?"
    r"(?:<[^<>\n]{1,80}>|\[[^\[\]\n]{1,80}\])(?=[\"'`]|\.? ?$)",
    re.MULTILINE,
)
_PLACEHOLDER_AFTER_COLON = pattern(r":\*{0,2} ?[<\[]")
_ANY_TAG = pattern(rf"</?({_NAME})")
_NAME_AT_END = pattern(rf"\b({_NAME})[\"'`]?$")
_OPENING_TAG = pattern(rf"<({_NAME})>")
# Each marker that a prompt spells out: its text, and how it looks where it is asked for.
# A pattern is quickest to find if it starts with plain text, and only then looks behind.
_SPELT_OUT = {
    HASHES: (HASHES, pattern(r"(?m)####(?:(?<=[^#\n]####)(?!#)|(?<=^####) ?(?:[<\[{]|\d+$))")),
    LABEL: ("answer:", pattern(r"[\"'`](?:final )?answer:|answer: ?[<\[{$]")),
    BRACKETS: ("[answer]", pattern(r"\[/answer\]")),
    JSON: ("json", pattern(r"json\b(?<!\wjson)")),
}


class FormatRequest(Record):
    """What one message says about the form of the answer."""

    asked: list[str]
    mentioned: frozenset[str]


def markers_in(reply: str) -> list[str]:
    tail = reply[-REPLY_CHARS:]
    found = []
    if tail.rfind("\\boxed") >= 0:
        found.append(BOX)
    # One character is far quicker to look for than a word.
    if "<" in reply and "/" in reply:
        ends = reply if len(reply) <= REPLY_CHARS else reply[:REPLY_CHARS] + tail
        tags = dict.fromkeys(f"<{name.lower()}>" for name in _CLOSING_TAG.findall(ends))
        found += list(tags)[-DISTINCT_TAGS:]
    if "#" in tail and (
        HASHES in tail.rstrip().rpartition("\n")[2] or HASHES_AND_NUMBER.search(tail)
    ):
        found.append(HASHES)
    if "`" in tail and "```" in tail:
        found.append(FENCE)
    if "[" in tail and "[/" in tail and "[/answer]" in tail[-CLOSING_CHARS:].lower():
        found.append(BRACKETS)
    if ":" in tail and _LABEL.search(tail[-CLOSING_CHARS:]):
        found.append(LABEL)
    is_object = reply.lstrip()[:1] == "{" and tail[-CLOSING_CHARS:].rstrip().endswith("}")
    if "```json" in tail if FENCE in found else is_object:
        found.append(JSON)
    return shared_list(tuple(found))


@lru_cache(maxsize=256)
def request_in(message: str, measure: Measure) -> FormatRequest:
    text = lower_window(message)
    places = _places_of_markers(text, measure)
    mentioned = set(places)
    if "```" in text:
        mentioned.add(FENCE)
    if '{"' in text:
        mentioned.add(JSON)
    asked = [
        marker
        for marker in NAMED_MARKERS
        if marker in places
        # JSON is as often the task's material, so it takes words that ask for it.
        and any(_asks(text, at, measure, needs_words=marker == JSON) for at in places[marker])
    ]
    for at in _about_the_answer(measure.tag_mentions, text, measure):
        if called := _NAME_AT_END.search(text, max(at - MARKER_LEAD_CHARS, 0), at):
            mentioned.add(f"<{called[1]}>")  # It is only called a tag: "in answer tags".
    if "<" in text:
        mentioned.update(f"<{name}>" for name in set(_ANY_TAG.findall(text)))
        asked += _asked_tags(_tag_window(text), measure)
    return FormatRequest(shared_list(tuple(asked)), frozenset(mentioned))


@lru_cache(maxsize=256)
def asks_in_words(message: str, measure: Measure) -> bool:
    return measure.format_in_words.found_in(lower_window(message))


@lru_cache(maxsize=256)
def stated_labels(message: str, measure: Measure) -> frozenset[str]:
    """The word of each `Word: <placeholder>` line that could hold the answer, in lower case."""
    if not _PLACEHOLDER_AFTER_COLON.search(message):  # Far quicker to look for.
        return _NONE
    lines = filter(_PLACEHOLDER_AFTER_COLON.search, lower_window(message).split("\n"))
    labels = _STATED_LABEL.findall("\n".join(lines))
    return frozenset(each for each in labels if not measure.aside_labels.found_in(each))


def conflict(system: list[str], user: list[str]) -> bool:
    """Whether two requests exclude each other. A tag or a fence can hold any other format."""
    if not system or not user or set(system) & set(user):
        return False
    wraps = [
        any(m.startswith("<") or m in (BRACKETS, FENCE) for m in side) for side in (system, user)
    ]
    return wraps[0] == wraps[1]


def prompt_window(message: str) -> str:
    if len(message) > 2 * PROMPT_CHARS:
        return f"{message[:PROMPT_CHARS]}\n{message[-PROMPT_CHARS:]}"
    return message


@lru_cache(maxsize=4)  # Several facts read each prompt, and lower case is slow beyond ASCII.
def lower_window(message: str) -> str:
    return prompt_window(message).lower()


@lru_cache(maxsize=4096)
def shared_list(names: tuple[str, ...]) -> list[str]:
    """One list for all the rows with the same names, to save memory."""
    return list(names)


def _places_of_markers(text: str, measure: Measure) -> dict[str, list[int]]:
    """Each marker that is mentioned, with the places where it may be asked for."""
    places = {}
    boxes = _starts(_BOX_SYNTAX, text) if "boxed" in text else []
    if boxes := boxes + _about_the_answer(measure.box_mentions, text, measure):
        places[BOX] = boxes
    if fences := _about_the_answer(measure.fence_mentions, text, measure):
        places[FENCE] = fences
    unstarred = text.replace("**", "") if "*" in text else text
    for marker, (spelling, request) in _SPELT_OUT.items():
        if spelling in unstarred:
            places[marker] = _starts(request, text)
    return places


def _starts(request: re.Pattern[str], text: str) -> list[int]:
    return [found.start() for found in _at_the_ends(list(request.finditer(text)))]


def _at_the_ends(places: list[T]) -> list[T]:
    """Instructions come before or after the material, however often that has the same word."""
    return places[:WORD_PLACES] + places[WORD_PLACES:][-WORD_PLACES:]


def _tag_window(text: str) -> str:
    """Likewise, a text without the middle of a great many tags."""
    if text.count("<") <= 2 * PROMPT_TAGS:
        return text
    start, end = text.split("<", PROMPT_TAGS)[:-1], text.rsplit("<", PROMPT_TAGS)[1:]
    return "<".join(start) + "\n<" + "<".join(end)


def _about_the_answer(mentions: Patterns, text: str, measure: Measure) -> list[int]:
    """Where the words stand in a sentence about the answer. A policy's own count anywhere."""
    if not mentions.may_be_in(text):
        return []
    starts = [start for start, _ in _at_the_ends(mentions.added_spans_in(text))]
    for at in _at_the_ends(mentions.starts_in(text)):
        before = _SENTENCE_BREAK.split(text[max(at - MARKER_LEAD_CHARS, 0) : at])[-1]
        after = _SENTENCE_BREAK.split(text[at : at + MARKER_LEAD_CHARS])[0]
        if measure.mention_contexts.found_in(before + after):
            starts.append(at)
    return starts


def _asks(text: str, at: int, measure: Measure, needs_words: bool) -> bool:
    return _leads_to_a_request(text[max(at - MARKER_LEAD_CHARS, 0) : at], measure, needs_words)


@lru_cache(maxsize=256)  # Prompts that differ mostly share their instructions.
def _leads_to_a_request(lead: str, measure: Measure, needs_words: bool) -> bool:
    if needs_words and not measure.request_leads.found_in(lead):
        return False
    return not measure.not_request_leads.found_in(lead)


def _asked_tags(text: str, measure: Measure) -> list[str]:
    """Tags for the answer, as against those that only frame the prompt's own material."""
    closed, called_tags = set(_CLOSING_TAG.findall(text)), set(measure.tag_mentions.starts_in(text))
    names: dict[str, None] = {}
    for tag in _OPENING_TAG.finditer(text):
        is_marked_up = tag[1] in closed or tag.end() in called_tags
        if tag[0] in names or not is_marked_up or measure.thinking_tags.found_in(tag[1]):
            continue
        if measure.answer_tags.found_in(tag[1]) or _asks(text, tag.start(), measure, True):
            names[tag[0]] = None
    return list(names)[:DISTINCT_TAGS]
