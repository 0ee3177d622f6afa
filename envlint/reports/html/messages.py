"""A transcript as a list of messages to read, cut to fit a page."""

import json
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any, Literal

from envlint.engine.results import Evidence
from envlint.facts.measure import Measure
from envlint.facts.tools.replies import replies_in
from envlint.readers import transcript as records
from envlint.readers import values
from envlint.records import Record
from envlint.redaction import redact, redact_field
from envlint.reports.html import limits
from envlint.safe_text import ends_of, one_line, plural, start_of

Section = Literal["prompt", "turns", "outcome"]

_USUAL_CHARS, _FEWEST_CHARS = 300, 100  # of a text, when room is short
_DEEPEST = 4  # in a tool call's arguments
_QUOTABLE = {  # what a quote's source may be, as sections and kinds of message
    "prompt": ("prompt", None),
    "system prompt": ("prompt", "system"),
    "tool call": ("turns", "tool call"),
    "code": ("turns", None),
    "tool reply": ("turns", None),
    "error": ("outcome", "error"),
    "gold": ("outcome", "gold"),
}


class Text(Record):
    name: str  # of an argument or a field; blank for a message's own words
    text: str


class Message(Record):
    section: Section
    kind: str  # a role; or reasoning, tool call, tool reply, gold, error or gap
    texts: Sequence[Text]
    tool: str = ""
    failed: bool = False
    number: int = 0  # its place in the whole transcript
    is_cut: bool = False

    @property
    def by_model(self) -> bool:
        return self.section == "turns" and self.kind in ("assistant", "reasoning", "tool call")


def label(text: str) -> str:
    return redact(start_of(text, limits.LABEL_CHARS))


def messages_of(transcript: records.Transcript, measure: Measure) -> list[Message]:
    found = [part for each in transcript.prompt for part in _parts("prompt", each)]
    replies = iter(replies_in(transcript, measure))  # one for each turn that is not the model's
    for each in transcript.messages:
        reply = None if each.role == "assistant" else next(replies)
        parts = _parts("turns", each)
        if reply:
            tool, failed = reply.tool or "", reply.failure is not None
            parts = (part._replace(tool=tool, failed=failed) for part in parts)
        found += parts
    if error := transcript.error_message or transcript.error:
        # A reader keeps only the two ends of a very long error.
        is_cut = "…" in error
        found.append(Message("outcome", "error", [Text("", error)], failed=True, is_cut=is_cut))
    # A short gold is among the rollout's facts.
    if len(gold := transcript.gold.strip()) > limits.GOLD_CHARS or "\n" in gold:
        found.append(Message("outcome", "gold", _as_written(gold)))
    return [each._replace(number=number) for number, each in enumerate(found)]


def quoted_in(messages: Sequence[Message], evidence: Evidence) -> int | None:
    """The number of the message that a quote is from, unless that is the reply as a whole."""
    if evidence.source not in _QUOTABLE:
        return None
    section, kind = _QUOTABLE[evidence.source]
    places = [each for each in messages if each.section == section and kind in (None, each.kind)]
    if evidence.source in ("tool reply", "code"):
        places = [each for each in places if each.by_model == (evidence.source == "code")]
    words = evidence.quote.strip("…")

    def likeness(message: Message) -> tuple[bool, bool, int]:
        said = one_line(" ".join(each.text for each in message.texts))
        # JSON that is set out field by field no longer holds its quote to the letter.
        return words in said, message.failed, sum(word in said for word in words.split())

    return max(places, key=likeness).number if places else None


def fitted(messages: Sequence[Message], quoted: Collection[int], size: int) -> list[Message]:
    """Leave out the middle messages, then the middle of the longest, until `size` is met."""
    most = min(max(size // _USUAL_CHARS, 8), limits.MESSAGES)
    room = {"prompt": most // 4, "turns": most - most // 4, "outcome": most}
    kept = {*quoted, *[each.number for each in messages if each.failed][:1]}
    sections = groupby(messages, key=lambda each: each.section)
    messages = [each for name, own in sections for each in _ends(list(own), room[name], kept)]
    lengths = sorted(len(text.text) for each in messages for text in each.texts)
    fair = ((size - sum(lengths[:i])) // (len(lengths) - i) for i in range(len(lengths)))
    longest = max(_FEWEST_CHARS, *fair, 0)
    return [_cut(each, longest) for each in messages]


def _parts(section: Section, message: records.Message) -> Iterator[Message]:
    if message.reasoning:
        yield Message(section, "reasoning", [Text("", message.reasoning)])
    text = message.text + "\n[an image or other media, left out]" * message.has_media
    if message.role == "tool":
        yield Message(section, "tool reply", _as_written(text))
    elif text or not message.calls:
        is_plain_prompt = section == "prompt" and message.role == "text"  # It has no chat roles.
        yield Message(section, "prompt" if is_plain_prompt else message.role, [Text("", text)])
    for call in message.calls:
        arguments = _fields(call.arguments) or [Text("", call.arguments)]
        yield Message(section, "tool call", arguments, call.name)


def _as_written(text: str) -> list[Text]:
    """Text is left as it is, unless it is JSON that hides lines of code or output."""
    fields = _fields(text) if "\\n" in text else []
    return fields if any("\n" in each.text for each in fields) else [Text("", text)]


def _fields(text: str) -> list[Text]:
    decoded = values.decoded(text)
    fields = list(_flattened(decoded, "", 0)) if isinstance(decoded, dict) else []
    return fields if len(fields) <= limits.ARGUMENTS else []


def _flattened(value: Any, name: str, depth: int) -> Iterator[Text]:
    """A list or an object stays JSON, unless that would hide the lines of a text within it."""
    text = value if value and isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or depth > _DEEPEST or (depth and "\\n" not in text):
        yield Text(name, text)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from _flattened(each, f"{name}.{key}" if depth else key, depth + 1)
    else:
        for place, each in enumerate(value):
            yield from _flattened(each, f"{name}[{place}]", depth + 1)


def _ends(messages: list[Message], most: int, kept: Collection[int]) -> Iterator[Message]:
    middle = {each.number for each in messages[most // 2 : most // 2 - most]}.difference(kept)
    for is_left_out, some in groupby(messages, key=lambda each: each.number in middle):
        if is_left_out:
            count = Text("", f"{plural(len(list(some)), 'message')} left out")
            yield Message(messages[0].section, "gap", [count], is_cut=True)
        else:
            yield from some


def _cut(message: Message, longest: int) -> Message:
    texts = [Text(label(each.name), redact_field(each.name, each.text)) for each in message.texts]
    return message._replace(
        kind=label(message.kind),
        tool=label(message.tool),
        texts=[Text(each.name, ends_of(each.text, longest)) for each in texts],
        is_cut=message.is_cut or any(len(each.text) > longest for each in texts),
    )
