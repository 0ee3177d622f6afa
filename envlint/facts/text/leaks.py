"""Where the gold is given away: set off from the text around it as the answer."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from envlint.facts.limits import GOLD_LEAD_CHARS, REPLY_CHARS, WORD_PLACES
from envlint.facts.measure import Measure
from envlint.facts.text.answers import final_answer
from envlint.facts.text.golds import Gold, equals_gold
from envlint.facts.tool_calls import Reply
from envlint.patterns import pattern
from envlint.readers.transcript import Message
from envlint.redaction import redact

_QUOTED_KEY = pattern(r"([\"']\w+[\"']: ?)[\"']?$")
_VALUE = pattern(r"[\"']: ?[\"']?([^\"',}\n]{1,80})")
_FIELD = pattern(r"[\"']\w+[\"']: ?")
_LAST_WORD = pattern(r"\W?\w+\W*$")
_NUMBER_GOES_ON = pattern(r"[.,]\d*[1-9]")


def gold_cue(
    prompt: str, gold: Gold, measure: Measure
) -> Literal["label", "example", "record"] | None:
    for at in places_of(gold.text, prompt):
        lead = prompt[max(at - GOLD_LEAD_CHARS, 0) : at].lower()
        if measure.answer_labels.found_in(lead):
            return "label"
        # A letter, or yes or no, is in every example by chance.
        if gold.kind in ("number", "text") and measure.example_leads.found_in(lead):
            return "example"
        if (key := _QUOTED_KEY.search(lead)) and _is_dumped(prompt, at, key[1], measure):
            return "record"
    return None


def is_answered_earlier(prompt: Sequence[Message], gold: Gold, measure: Measure) -> bool:
    """Whether an earlier turn of the prompt asks the task's own question, and gets the gold."""
    for question, reply in pairwise(prompt):
        if reply.role == "assistant" and question.text.strip() == prompt[-1].text.strip():
            answer = final_answer(reply.text, measure)
            if answer and equals_gold(answer, gold, measure):
                return True
    return False


def _is_dumped(prompt: str, at: int, key: str, measure: Measure) -> bool:
    """A lone record that repeats the question's own data, as against material to search."""
    start, end = prompt.rfind("{", 0, at), prompt.find("}", at)
    if start < 0 or end < 0 or prompt.lower().count(key) > 1:
        return False
    outside = prompt[:start] + prompt[end:]
    others = _VALUE.findall(prompt[start:end][:REPLY_CHARS])
    repeated = [each for each in set(others) if holds_word(outside, each)]
    return len(repeated) >= measure.record_values


def shown_gold(replies: Sequence[Reply], gold: Gold, measure: Measure) -> str | None:
    """The words of a tool's reply that give the gold under a label such as "expected"."""
    for reply, lead in _labelled(replies, gold, measure):
        at = max(reply.text.lower().find(lead + gold.text.lower()), 0)
        return redact(reply.text, at, at + 2 * GOLD_LEAD_CHARS)
    return None


def shown_gold_varies(replies: Sequence[Reply], gold: Gold, measure: Measure) -> bool:
    """Whether the field that gave the gold holds something else in another reply of that tool."""
    for shown, lead in _labelled(replies, gold, measure):
        label = _LAST_WORD.search(lead)
        return label is not None and any(
            reply.tool == shown.tool
            and label[0] in reply.text.lower()
            and not any(each.endswith(label[0]) for each in _leads(reply.text, gold.text))
            for reply in replies
        )
    return False


def _labelled(
    replies: Sequence[Reply], gold: Gold, measure: Measure
) -> Iterator[tuple[Reply, str]]:
    """Each reply of a tool that labels the gold, with the words just before the gold."""
    for reply in replies:
        for lead in _leads(reply.text, gold.text) if reply.tool else ():
            # A calculator rightly replies with an answer and nothing else.
            is_result = measure.result_labels.found_in(lead.strip(" {\"':="))
            is_plain_result = is_result and len(_FIELD.findall(reply.text)) <= 1
            if measure.answer_labels.found_in(lead) and not is_plain_result:
                yield reply, lead


def holds_word(text: str, word: str) -> bool:
    return next(places_of(word, text), None) is not None


def places_of(word: str, text: str) -> Iterator[int]:
    """Where a word or a number stands whole, and not as a part of a longer one."""
    start = -1
    for _ in range(WORD_PLACES):
        if (start := text.find(word, start + 1)) < 0:
            return
        before, end = text[max(start - 1, 0) : start], start + len(word)
        goes_on = text[end : end + 1].isalnum() or _NUMBER_GOES_ON.match(text, end)
        if not before.isalnum() and before != "." and not goes_on:
            yield start


def _leads(text: str, gold: str) -> Iterator[str]:
    return (text[max(at - GOLD_LEAD_CHARS, 0) : at].lower() for at in places_of(gold, text))
