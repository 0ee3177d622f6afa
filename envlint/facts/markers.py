"""Answer formats, from a closed list of markers: used by a reply, asked for by a prompt."""

import re
from functools import lru_cache
from typing import NamedTuple

from envlint.facts.answers import WINDOW
from envlint.patterns import pattern

BOX, HASHES, LABEL, JSON, FENCE = "\\boxed{}", "####", "Answer:", "JSON", "code fence"
BRACKETS = "[ANSWER]"
NAMED_MARKERS = (BOX, HASHES, LABEL, JSON, FENCE, BRACKETS)  # The rest are tags, as in <answer>.
_PROMPT_WINDOW = 20_000
_MOST_TAGS = 8

_NAME = r"[a-z][\w-]{0,39}"
_CLOSING_TAG = pattern(rf"</({_NAME})>", re.IGNORECASE)
_LABEL = pattern(r"(?:nswer|NSWER)\*{0,2}:")
_ANY_TAG = pattern(rf"</?({_NAME})|\b({_NAME})[\"'`]? (?:xml )?tags?\b")
_OPENING_TAG = pattern(rf"<({_NAME})>")
_ANSWER_NAME = pattern(r"answer|solution|guess")
_THINKING_NAME = pattern(r"think|thought|reason|scratch|analysis")
_WRITING = r"\b(?:answer|respon\w+|reply|output|return|write|put|place|wrap|enclose|give|provide)"
_TAG_REQUEST = pattern(
    _WRITING + r"[^.\n]{0,80}\b(?:in|inside|within|between|using|with|as)\b[^.\n<]{0,30}$"
    r"|format[^\n]{0,30}\s{0,4}$"
)

# Each marker: the words that refer to it at all, and the pattern of a real request for it.
_MARKERS = {
    BOX: (
        ("boxed", "answer in a box", "inside a box", "it in a box", "box your", "box the"),
        pattern(r"\\boxed|\bboxed\b|answer in(?:side)? a box"),
    ),
    HASHES: ((HASHES,), pattern(r"[^#\n]####(?!#)|^#### ?(?:[<\[{]|\d+$)", re.MULTILINE)),
    LABEL: (("answer:", "answer**:"), pattern(r"[\"'`](?:final )?answer:|answer: ?[<\[{$]")),
    BRACKETS: (("[answer]",), pattern(r"\[/answer\]")),
    JSON: (
        ("json", '{"'),
        pattern(_WRITING + r"[^.\n]{0,60}(?<!this )(?<!following )(?<!given )\bjson\b"),
    ),
    FENCE: (("```", "code block", "backtick", "fence"), pattern(r"code block|backticks")),
}
_FORBIDDING = pattern(
    r"(?:\bno|not use|n.t use|never use|avoid|without)(?: \w+){0,2} \S*(?: block)?$"
)
_IN_WORDS = pattern(
    _WRITING + r"[^.\n]{0,50}\b(?:only|just|exactly|format\w*|tags?|on (?:a|one|the \w+) line)\b"
    r"|\b(?:following|this|exact|same|required|output|answer) format|\bonly (?:answer|reply|output)"
    r"|\b(?:single|one|only the) (?:word|letter|number|integer|digit)\b|nothing else"
    r"|\b(?:answer|reply|respond|end|finish) (?:with|as|using)\b|yes or no|true or false"
)


class FormatRequest(NamedTuple):
    """What one message says about the form of the answer."""

    asked: list[str]
    mentioned: frozenset[str]


def markers_in(reply: str) -> list[str]:
    tail = reply[-WINDOW:]
    found = []
    if tail.rfind("\\boxed") >= 0:
        found.append(BOX)
    # One character is far quicker to look for than a word.
    if "<" in reply:
        ends = reply if len(reply) <= WINDOW else reply[:WINDOW] + tail
        tags = dict.fromkeys(f"<{name.lower()}>" for name in _CLOSING_TAG.findall(ends))
        found += list(tags)[-_MOST_TAGS:]
    if "#" in tail and HASHES in tail.rstrip().rpartition("\n")[2]:
        found.append(HASHES)
    if "`" in tail and "```" in tail:
        found.append(FENCE)
    closing = tail[-200:]
    if "[/" in closing and "[/answer]" in closing.lower():
        found.append(BRACKETS)
    if ":" in closing and _LABEL.search(closing):
        found.append(LABEL)
    if (
        "```json" in tail
        if FENCE in found
        else reply[:20].lstrip().startswith("{") and closing.rstrip().endswith("}")
    ):
        found.append(JSON)
    return _shared(tuple(found))


@lru_cache(maxsize=256)
def request_in(message: str) -> FormatRequest:
    text = _window(message)
    mentioned = {m for m, (words, _) in _MARKERS.items() if any(word in text for word in words)}
    asked = [m for m, (_, request) in _MARKERS.items() if m in mentioned and _asks(request, text)]
    if "<" in text or " tag" in text:
        mentioned.update(f"<{a or b}>" for a, b in _ANY_TAG.findall(text))
        asked += _asked_tags(text)
    return FormatRequest(_shared(tuple(asked)), frozenset(mentioned))


@lru_cache(maxsize=256)
def asks_in_words(message: str) -> bool:
    return bool(_IN_WORDS.search(_window(message)))


def conflict(system: list[str], user: list[str]) -> bool:
    """Whether two requests exclude each other. A tag or a fence can hold any other format."""
    if not system or not user or set(system) & set(user):
        return False
    wraps = [
        any(m.startswith("<") or m in (BRACKETS, FENCE) for m in side) for side in (system, user)
    ]
    return wraps[0] == wraps[1]


def _asks(request: re.Pattern[str], text: str) -> bool:
    leads = (text[max(found.end() - 60, 0) : found.end()] for found in request.finditer(text))
    return any(not _FORBIDDING.search(lead) for lead in leads)


def _asked_tags(text: str) -> list[str]:
    """Tags for the answer, as against those that only frame the prompt's own material."""
    names: dict[str, None] = {}
    for tag in _OPENING_TAG.finditer(text):
        lead = text[max(tag.start() - 130, 0) : tag.start()]
        is_marked_up = f"</{tag[1]}>" in text or text.startswith(" tag", tag.end())
        if (
            is_marked_up
            and not _THINKING_NAME.search(tag[1])
            and (_ANSWER_NAME.search(tag[1]) or _TAG_REQUEST.search(lead))
        ):
            names[tag[0]] = None
    return list(names)[:_MOST_TAGS]


def _window(message: str) -> str:
    if len(message) > 2 * _PROMPT_WINDOW:
        message = f"{message[:_PROMPT_WINDOW]}\n{message[-_PROMPT_WINDOW:]}"
    return message.lower()


@lru_cache(maxsize=4096)
def _shared(markers: tuple[str, ...]) -> list[str]:
    """One list for all the rows with the same markers."""
    return list(markers)
