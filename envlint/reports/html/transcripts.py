"""One rollout as the page shows it: its figures, and its messages cut to fit."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any, Literal

from markupsafe import escape

from envlint.engine.results import Evidence
from envlint.facts.measure import Measure
from envlint.facts.probe import Probe
from envlint.facts.rows import Rollout
from envlint.facts.tool_calls import replies_in
from envlint.readers import values
from envlint.readers.transcript import Message, Stop, Transcript, place_in_words
from envlint.readers.values import stop_kind
from envlint.records import Record
from envlint.redaction import redact, redact_field, redact_part
from envlint.reports.html import limits
from envlint.reports.html.reward_grid import Cell, cell_of
from envlint.safe_text import end_of, ends_of, one_line, plural, start_of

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

_ROLLOUT_MARKUP, _TEXT_MARKUP, _METRIC_MARKUP = 1200, 100, 50  # characters, roughly
_LAST_WORDS = 80
_REDACTED_TAIL = 4000  # Far more than is shown, since a key that is cut cannot be recognised.
_FEWEST_METRICS = 12
_ENDINGS: dict[Stop, str] = {
    "completed": "finished",
    "token_limit": "cut off at the token cap",
    "turn_limit": "out of turns",
    "time_limit": "out of time",
    "context_limit": "out of context",
    "error": "on an error",
}


class Text(Record):
    name: str  # of an argument or a field; blank for a message's own words
    text: str


class ShownMessage(Record):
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


def rung_in_words(probe: Probe | None) -> str | None:
    return f"\N{MULTIPLICATION SIGN}{probe['rung']}" if probe and probe["rung"] else None


def messages_of(transcript: Transcript, measure: Measure) -> list[ShownMessage]:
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
        found.append(
            ShownMessage("outcome", "error", [Text("", error)], failed=True, is_cut=is_cut)
        )
    # A short gold is among the rollout's facts.
    if len(gold := transcript.gold.strip()) > limits.GOLD_CHARS or "\n" in gold:
        found.append(ShownMessage("outcome", "gold", _as_written(gold)))
    return [each._replace(number=number) for number, each in enumerate(found)]


def quoted_in(messages: Sequence[ShownMessage], evidence: Evidence) -> int | None:
    """The number of the message that a quote is from, unless that is the reply as a whole."""
    if evidence.source not in _QUOTABLE:
        return None
    section, kind = _QUOTABLE[evidence.source]
    places = [each for each in messages if each.section == section and kind in (None, each.kind)]
    if evidence.source in ("tool reply", "code"):
        places = [each for each in places if each.by_model == (evidence.source == "code")]
    words = one_line(evidence.quote).strip("…")

    def likeness(message: ShownMessage) -> tuple[bool, bool, int]:
        said = one_line(" ".join(each.text for each in message.texts))
        # JSON that is set out field by field no longer holds its quote to the letter.
        return words in said, message.failed, sum(word in said for word in words.split())

    return max(places, key=likeness).number if places else None


def fitted(
    messages: Sequence[ShownMessage], quoted: Collection[int], size: int
) -> list[ShownMessage]:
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


def _parts(section: Section, message: Message) -> Iterator[ShownMessage]:
    if message.reasoning:
        yield ShownMessage(section, "reasoning", [Text("", message.reasoning)])
    text = message.text + "\n[an image or other media, left out]" * message.has_media
    if message.role == "tool":
        yield ShownMessage(section, "tool reply", _as_written(text))
    elif text or not message.calls:
        is_plain_prompt = section == "prompt" and message.role == "text"  # It has no chat roles.
        yield ShownMessage(section, "prompt" if is_plain_prompt else message.role, [Text("", text)])
    for call in message.calls:
        arguments = _fields(call.arguments) or [Text("", call.arguments)]
        yield ShownMessage(section, "tool call", arguments, call.name)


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


def _ends(messages: list[ShownMessage], most: int, kept: Collection[int]) -> Iterator[ShownMessage]:
    middle = {each.number for each in messages[most // 2 : most // 2 - most]}.difference(kept)
    for is_left_out, some in groupby(messages, key=lambda each: each.number in middle):
        if is_left_out:
            count = Text("", f"{plural(len(list(some)), 'message')} left out")
            yield ShownMessage(messages[0].section, "gap", [count], is_cut=True)
        else:
            yield from some


def _cut(message: ShownMessage, longest: int) -> ShownMessage:
    texts = [Text(label(each.name), redact_field(each.name, each.text)) for each in message.texts]
    return message._replace(
        kind=label(message.kind),
        tool=label(message.tool),
        texts=[Text(each.name, ends_of(each.text, longest)) for each in texts],
        is_cut=message.is_cut or any(len(each.text) > longest for each in texts),
    )


class Answer(Record):
    """A judge's, about one rollout."""

    rule: str
    answer: str
    reason: str


class ShownRollout(Record):
    cell: Cell
    findings: Sequence[str]  # the names of their filters
    place: str
    step: int | None
    task_id: str | None  # the producer's, where that is not the task's number
    probe: str | None
    rung: str | None
    success: bool | None
    advantage: float | None
    latency_s: float | None
    output_tokens: float | None
    chars: int
    ending: str | None
    gold: str  # its start
    answer: str | None
    last_words: str
    tool_failed: bool
    metrics: Mapping[str, float]
    more_metrics: int
    messages: Sequence[ShownMessage]
    quoted: Mapping[tuple[str, str], int]  # a message's number, by a quote's source and words
    has_turns: bool
    answers: Sequence[Answer]

    def long_prompt(self) -> str | None:
        """All of a prompt that would push the reply off the screen."""
        prompt = (each for each in self.messages if each.section == "prompt")
        text = "\n".join(part.text for each in prompt for part in each.texts)
        is_long = len(text) > limits.PROMPT_CHARS or text.count("\n") >= limits.PROMPT_LINES
        return text if is_long else None

    def flags(self) -> list[str]:
        cell = self.cell
        held = {"tool-failure": self.tool_failed, "error": cell.error, "truncated": cell.truncated}
        return [name for name, holds in held.items() if holds]

    def is_cut(self) -> bool:
        return bool(self.more_metrics) or any(each.is_cut for each in self.messages)

    def size(self) -> int:
        """About how many characters it takes on the page."""
        texts = [text for each in self.messages for text in each.texts]
        return (
            _ROLLOUT_MARKUP
            + sum(len(escape(each.name + each.text)) + _TEXT_MARKUP for each in texts)
            + sum(len(escape(name)) + _METRIC_MARKUP for name in self.metrics)
            + sum(len(escape(each.reason)) + _TEXT_MARKUP for each in self.answers)
        )


def show(
    rollout: Rollout,
    findings: Sequence[str],
    quotes: Iterable[Evidence],
    answers: Sequence[Answer],
    size: int,
) -> ShownRollout:
    transcript = rollout.transcript(needs_line=True)
    messages = messages_of(transcript, rollout.source.measure)
    found = {(each.source, each.quote): quoted_in(messages, each) for each in quotes}
    quoted = {quote: number for quote, number in found.items() if number is not None}
    most_metrics = min(max(size // (2 * _METRIC_MARKUP), _FEWEST_METRICS), limits.METRICS)
    metrics = islice(rollout.metrics.items(), most_metrics)
    has_own_id = rollout.task_id not in (None, rollout.sample)
    said = transcript.text[-_REDACTED_TAIL:]
    return ShownRollout(
        cell=cell_of(rollout),
        findings=findings,
        place=place_in_words(transcript.line, transcript.part, transcript.file),
        step=rollout.step,
        task_id=label(str(rollout.task_id)) if has_own_id else None,
        probe=label(rollout.probe["name"]) if rollout.probe else None,
        rung=rung_in_words(rollout.probe),
        success=rollout.probe["accepted"] if rollout.probe else rollout.paid,
        advantage=rollout.advantage,
        latency_s=rollout.latency_s,
        output_tokens=rollout.output_tokens,
        chars=rollout.output_chars,
        ending=_ending(rollout),
        gold=start_of(label(transcript.gold.strip()), limits.GOLD_CHARS),
        answer=rollout.final_answer and label(redact_part(rollout.final_answer, transcript.text)),
        last_words=end_of(" ".join(redact(said).split()), _LAST_WORDS),
        tool_failed=rollout.tool_failure is not None,
        metrics={label(name): value for name, value in metrics},
        more_metrics=max(len(rollout.metrics) - most_metrics, 0),
        messages=fitted(messages, set(quoted.values()), size),
        quoted=quoted,
        has_turns=transcript.has_turns,
        answers=answers,
    )


def _ending(rollout: Rollout) -> str | None:
    """The producer's own word is given only where it agrees.

    A single-turn environment calls every ending `max_turns_reached`, even that of a cut reply.
    """
    stop, reason = rollout.stop, rollout.stop_reason
    if stop in (None, "completed"):
        stop = "error" if rollout.error else "token_limit" if rollout.truncated else stop
    if stop is None:
        return None
    agrees = stop_kind(reason, truncated=False, single_reply=False) in (None, stop)
    return f"{_ENDINGS[stop]} ({label(reason)})" if reason and agrees else _ENDINGS[stop]
