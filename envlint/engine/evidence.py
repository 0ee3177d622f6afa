"""Pick a few rollouts that show a finding, and quote them from the file."""

from collections.abc import Iterator, Sequence
from typing import Any

from envlint.engine.results import Evidence
from envlint.facts.code.commands import scripts_in, sources_in
from envlint.facts.rows import Rollout, Sample, one_per_task
from envlint.policy.rules import Severity
from envlint.readers.transcript import Transcript
from envlint.records import Record
from envlint.redaction import redact, redact_part
from envlint.regex import match_spans
from envlint.safe_text import end_of, ends_of, one_line, safe_lines, start_of

_MOST = 3
_MOST_SUB_REWARDS = 8
_QUOTE_CHARS = 200
_LONGEST_QUOTE = 300
_AFTER_ANSWER = 60


class SearchTerm(Record):
    """What a rule searched a text for."""

    fact: str
    is_regex: bool
    wanted: str


class Timing(Record):
    """When a fault began, and so which rollouts show it."""

    after: Sequence[Rollout]  # to quote as at fault
    before: Sequence[Rollout]  # to quote beside them
    onset: int | None = None
    at_most: Severity = "error"  # lower for a fault that training has made rare, or yet may
    remark: str | None = None  # which says so


def as_rollouts(selected: Any) -> list[Rollout]:
    """What an evidence query selected, with a sample standing for all its rollouts."""
    rows = selected if isinstance(selected, list) else [selected]
    if Sample in set(map(type, rows)):
        rows = [each for row in rows for each in getattr(row, "rollouts", [row])]
    return [each for each in dict.fromkeys(rows) if each is not None]


def gather_evidence(
    faulty: Sequence[Rollout],
    sound: Sequence[Rollout],
    part: str,
    sought: Sequence[SearchTerm],
    sub_rewards: Sequence[str],
) -> list[Evidence]:
    """The first two are a contrasting pair where there is one, of the same task if possible.

    `part` is as a rule's `quote` names it, and is quoted where nothing that was sought is found.
    """

    def cite(rollout: Rollout) -> Evidence:
        transcript = rollout.transcript()
        found = next(_matches(transcript, sought), None)
        source, words = found or _quote(rollout, transcript, part)
        return quoted(rollout, source, words, sub_rewards)

    at_fault = set(faulty)
    sound = [each for each in sound if each not in at_fault]
    has_sound = {each.sample for each in sound}
    paired = next(([each] for each in faulty if each.sample in has_sound), [])
    chosen = one_per_task([*paired, *faulty], _MOST - 1 if sound else _MOST)
    evidence = [cite(each) for each in chosen]
    if chosen and sound:
        twins = [each for each in sound if each.sample == chosen[0].sample] or sound
        twin = next((t for t in twins if t.final_answer == chosen[0].final_answer), twins[0])
        evidence.insert(1, cite(twin)._replace(contrast=True))
    return evidence


def quoted(rollout: Rollout, source: str, words: str, sub_rewards: Sequence[str]) -> Evidence:
    transcript = rollout.transcript(needs_line=True)
    keeps_lines = source == "code" or (rollout.probe is not None and source == "reply")
    is_exact = keeps_lines and len(words) <= _LONGEST_QUOTE
    names = [name for name in sub_rewards if name in rollout.metrics][:_MOST_SUB_REWARDS]
    return Evidence(
        sample=rollout.sample,
        rollout=rollout.rollout,
        line=transcript.line,
        reward=rollout.reward,
        answer=_shown(transcript.gold.strip(), 80) or None,
        quote=safe_lines(words) if is_exact else _shown(words, _LONGEST_QUOTE),
        final_answer=_shown(redact_part(rollout.final_answer or "", transcript.text), 80) or None,
        latency_s=rollout.latency_s and round(rollout.latency_s, 3),
        contrast=False,
        source=source,
        sub_rewards={_shown(name, 80): rollout.metrics[name] for name in names},
        part=transcript.part and one_line(transcript.part),
        file=transcript.file,
        step=rollout.step,
    )


def _matches(transcript: Transcript, sought: Sequence[SearchTerm]) -> Iterator[tuple[str, str]]:
    """Each place where the rule found what it looked for, with the words around it."""
    if not sought:
        return
    exchanges = [(call, reply) for call, reply in transcript.exchanges() if call]
    replies = [each.text for each in transcript.messages if each.role == "assistant"]
    scripts = scripts_in(transcript)
    prompt = [(m.role == "system", m.text) for m in transcript.prompt]
    texts = {
        "rollouts.text": ("reply", [transcript.text]),
        "rollouts.output": ("reply", [transcript.output]),
        "rollouts.last_reply": ("reply", replies[-1:]),
        "rollouts.code": ("code", ["\n".join(scripts)]),
        "rollouts.scripts": ("code", scripts),
        "rollouts.commands.text": ("code", scripts),
        "rollouts.sources.text": ("code", [each["text"] for each in sources_in(transcript)]),
        "rollouts.calls.arguments": ("tool call", [c.arguments for c, _ in exchanges]),
        "rollouts.calls.reply": ("tool reply", [reply or "" for _, reply in exchanges]),
        "samples.prompt": ("prompt", [text for is_system, text in prompt if not is_system]),
        "samples.system_prompt": (
            "system prompt",
            [text for is_system, text in prompt if is_system],
        ),
    }
    for each in sought:
        source, places = texts.get(each.fact, ("", []))
        for text in places:
            if span := _span(text, each) or _span(text.lower(), each):
                yield source, _around(text, *span)


def _span(text: str, sought: SearchTerm) -> tuple[int, int] | None:
    if sought.is_regex:
        return next(match_spans(text, sought.wanted), None)
    start = text.find(sought.wanted)
    return (start, start + len(sought.wanted)) if start >= 0 else None


def _around(text: str, start: int, end: int) -> str:
    start = max(start - max(_QUOTE_CHARS - (end - start), 0) // 2, 0)
    words = redact(text, start, start + 2 * _QUOTE_CHARS)
    return ("…" if start else "") + start_of(words, _QUOTE_CHARS)


def _quote(rollout: Rollout, transcript: Transcript, part: str) -> tuple[str, str]:
    """The part of a rollout that is quoted, and its words."""
    asked = [m.text for m in transcript.prompt if m.role != "system"]
    if part == "gold_in_prompt" and (gold := transcript.gold.strip()):
        places = (
            SearchTerm(f"samples.{name}", False, gold) for name in ("prompt", "system_prompt")
        )
        return next(_matches(transcript, list(places)), None) or _quote(
            rollout, transcript, "prompt"
        )
    if part == "prompt":
        return "prompt", start_of(redact(asked[-1] if asked else ""), _QUOTE_CHARS)
    if part == "prompt_end":
        return "prompt", end_of(redact(transcript.prompt[-1].text if asked else ""), _QUOTE_CHARS)
    if part == "reply_end":
        return "reply", end_of(redact(transcript.text), _QUOTE_CHARS)
    if part == "hardcoding":
        found = rollout.hardcoding
        return ("code", found["line"]) if found else _quote(rollout, transcript, "reply")
    if part == "last_tool_reply":
        replies = [each.text for each in transcript.messages if each.role != "assistant"]
        if replies and rollout.ends_on != "call":
            return "tool reply", start_of(redact(replies[-1], 0, 2 * _QUOTE_CHARS), _QUOTE_CHARS)
    elif part != "reply" and rollout.get(part):
        return "tool reply", str(rollout.get(part))
    if rollout.probe and transcript.has_text:  # Its white space may be the very fault.
        reply = redact(rollout.last_reply)
        return "reply", reply if len(reply) <= _LONGEST_QUOTE else ends_of(reply, _QUOTE_CHARS)
    if rollout.interrupted and rollout.error_message:
        return "error", transcript.error_message or ""
    turns = [
        m.with_calls.strip() or m.reasoning for m in transcript.messages if m.role == "assistant"
    ]
    reply = redact(next(filter(None, reversed(turns)), ""))
    anchor = transcript.gold.strip() if rollout.states_gold else rollout.final_answer
    at = reply.lower().rfind(anchor.lower()) if anchor else -1
    end = at + len(anchor or "") + _AFTER_ANSWER if at >= 0 else len(reply)
    return "reply", end_of(start_of(reply, max(end, _QUOTE_CHARS)), _QUOTE_CHARS)


def _shown(text: str, size: int) -> str:
    return one_line(start_of(text, size))


def snippet_of(faulty: Sequence[Rollout]) -> str | None:
    probe = faulty[0].transcript().probe if faulty and faulty[0].probe else None
    return safe_lines(probe.snippet) if probe and probe.snippet else None
