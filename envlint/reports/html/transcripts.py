"""One rollout as the page shows it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from markupsafe import escape

from envlint.engine.results import Evidence
from envlint.facts.rows import Rollout
from envlint.readers.transcript import Stop, place_in_words
from envlint.readers.values import stop_kind
from envlint.records import Record
from envlint.redaction import redact, redact_part
from envlint.reports.html import limits
from envlint.reports.html.messages import Message, fitted, label, messages_of, quoted_in
from envlint.reports.html.reward_grid import Cell, cell_of
from envlint.safe_text import end_of, start_of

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


class ShownRollout(Record):
    cell: Cell
    findings: Sequence[str]  # the names of their filters
    place: str
    step: int | None
    task_id: str | None  # the producer's, where that is not the task's number
    probe: str | None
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
    messages: Sequence[Message]
    quoted: Mapping[tuple[str, str], int]  # a message's number, by a quote's source and words
    has_turns: bool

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
        )


def show(
    rollout: Rollout, findings: Sequence[str], quotes: Iterable[Evidence], size: int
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
