"""Pick a few rollouts that show a finding, and quote them from the file."""

from collections.abc import Sequence
from typing import Any

from envlint.engine.results import Evidence
from envlint.facts.rows import Rollout, Sample, one_per_task
from envlint.formatting import end_of, start_of
from envlint.runs.records import Transcript
from envlint.safe_text import one_line, redact

_MOST = 3
_QUOTE_CHARS = 200
_LONGEST_QUOTE = 300
_AFTER_ANSWER = 60


def as_rollouts(selected: Any) -> list[Rollout]:
    """What an evidence query selected, with a sample standing for its first rollout."""
    rows = selected if isinstance(selected, list) else [selected]
    return [row.first() if isinstance(row, Sample) else row for row in rows if row is not None]


def gather(faulty: Sequence[Rollout], sound: Sequence[Rollout], quote: str) -> list[Evidence]:
    """The first two are a contrasting pair where there is one, of the same task if possible."""
    has_sound = {each.sample for each in sound}
    paired = next(([each] for each in faulty if each.sample in has_sound), [])
    chosen = one_per_task([*paired, *faulty], _MOST - 1 if sound else _MOST)
    evidence = [_cite(each, quote) for each in chosen]
    if chosen and sound:
        twins = [each for each in sound if each.sample == chosen[0].sample] or sound
        twin = next((t for t in twins if t.final_answer == chosen[0].final_answer), twins[0])
        evidence.insert(1, _cite(twin, quote)._replace(contrast=True))
    return evidence


def quoted(rollout: Rollout, transcript: Transcript, source: str, words: str) -> Evidence:
    gold = transcript.gold.strip()
    return Evidence(
        rollout.sample,
        rollout.rollout,
        transcript.position.line,
        rollout.reward,
        _shown(start_of(gold, 80)) or None,
        _shown(start_of(words, _LONGEST_QUOTE)),
        _shown(start_of(rollout.final_answer or "", 80)) or None,
        rollout.latency_s and round(rollout.latency_s, 3),
        contrast=False,
        source=source,
    )


def _cite(rollout: Rollout, what: str) -> Evidence:
    transcript = rollout.transcript()
    return quoted(rollout, transcript, *_quote(rollout, transcript, what))


def _quote(rollout: Rollout, transcript: Transcript, what: str) -> tuple[str, str]:
    """The part of a rollout that is quoted, and its words."""
    if what == "prompt":
        asked = [m.text for m in transcript.prompt if m.role != "system"]
        return "prompt", start_of(asked[-1] if asked else "", _QUOTE_CHARS)
    if what != "reply" and rollout.get(what):
        return "tool reply", str(rollout.get(what))
    if rollout.interrupted and rollout.error_message:
        return "error", transcript.error_message or ""
    turns = [
        m.with_calls.strip() or m.reasoning for m in transcript.messages if m.role == "assistant"
    ]
    reply = next(filter(None, reversed(turns)), "")
    anchor = transcript.gold.strip() if rollout.states_gold else rollout.final_answer
    at = reply.lower().rfind(anchor.lower()) if anchor else -1
    end = at + len(anchor or "") + _AFTER_ANSWER if at >= 0 else len(reply)
    return "reply", end_of(start_of(reply, max(end, _QUOTE_CHARS)), _QUOTE_CHARS)


def _shown(text: str) -> str:
    return one_line(redact(text))
