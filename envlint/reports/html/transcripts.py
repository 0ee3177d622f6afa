"""The transcripts that an HTML report shows, cut to fit one page."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from envlint.facts.rows import Rollout, in_turn
from envlint.facts.statistics import evenly_spaced
from envlint.formatting import ends_of, plural, start_of
from envlint.reports.html.plot_data import Cell, cell_of
from envlint.runs.records import Transcript, place_in_words
from envlint.safe_text import redact

PAGE_TRANSCRIPTS, _PAGE_CHARS = 240, 1_500_000
_TRANSCRIPT_CHARS, _PART_CHARS, _FACT_CHARS = 40_000, 300, 300
_MOST_PARTS, _MOST_METRICS = 80, 12


class Part(NamedTuple):
    kind: str  # a role, or reasoning, call or gap
    name: str  # of the tool
    text: str


class Shown(NamedTuple):
    cell: Cell
    rules: Sequence[str]  # whose findings are about it
    place: str
    gold: str
    facts: Mapping[str, float | str | None]
    metrics: Mapping[str, float]
    prompt: Sequence[Part]
    turns: Sequence[Part]
    has_turns: bool


def choose_transcripts(
    evidence: Sequence[Rollout],
    about: Mapping[str, Sequence[Rollout]],
    others: Iterator[Rollout],
    share: int,
) -> Iterator[Shown]:
    """All the evidence, and then what fits: others of each finding, and a sample of the rest."""
    most, room = PAGE_TRANSCRIPTS // share, _PAGE_CHARS // share
    size = min(room // max(len(evidence), 8), _TRANSCRIPT_CHARS)
    members = {rule: set(each) for rule, each in about.items()}
    # A third of the places is kept for that sample, so that there is something to compare with.
    flagged = islice(in_turn([evenly_spaced(each, most) for each in about.values()]), most * 2 // 3)
    for count, rollout in enumerate(dict.fromkeys(chain(evidence, flagged, others))):
        if count >= len(evidence) and (count >= most or room < size):
            return
        shown = _show(rollout, [rule for rule in members if rollout in members[rule]], size)
        room -= sum(len(part.text) + _PART_CHARS // 3 for part in (*shown.prompt, *shown.turns))
        yield shown


def _show(rollout: Rollout, rules: Sequence[str], size: int) -> Shown:
    transcript = rollout.transcript()
    prompt, turns = _parts(transcript)
    prompt, turns = _fit(prompt, turns, size)
    names = ("final_answer", "latency_s", "output_tokens", "stop_reason", "error", "error_message")
    facts = {name: rollout.get(name) for name in (*names, "tool_failure")}
    return Shown(
        cell_of(rollout),
        rules,
        place_in_words(transcript.line, transcript.part, transcript.file),
        _short(transcript.gold.strip()),
        {name: _short(value) if isinstance(value, str) else value for name, value in facts.items()},
        {_short(name): value for name, value in islice(rollout.metrics.items(), _MOST_METRICS)},
        prompt,
        turns,
        transcript.has_turns,
    )


def _short(text: str) -> str:
    return start_of(redact(text), _FACT_CHARS)


def _parts(transcript: Transcript) -> Iterator[list[Part]]:
    tools: dict[str, str] = {}
    for messages in (transcript.prompt, transcript.messages):
        parts = []
        for each in messages:
            if each.reasoning:
                parts.append(Part("reasoning", "", each.reasoning))
            if each.text or each.has_media or not each.calls:
                text = each.text + "\n[an image or other media, left out]" * each.has_media
                tool = tools.get(each.answers, "") if each.answers else ""
                parts.append(Part(each.role, tool, text))
            parts += [Part("call", call.name, call.arguments) for call in each.calls]
            tools |= {call.id: call.name for call in each.calls}
        yield parts


def _fit(prompt: list[Part], turns: list[Part], size: int) -> tuple[list[Part], list[Part]]:
    """Leave out the middle messages, then the middle of the longest, until `size` is met."""
    most = min(max(size // _PART_CHARS, 8), _MOST_PARTS)
    prompt, turns = _ends(prompt, most // 4), _ends(turns, most - most // 4)
    lengths = sorted(len(part.text) for part in prompt + turns)
    fair = ((size - sum(lengths[:i])) // (len(lengths) - i) for i in range(len(lengths)))
    longest = max(_PART_CHARS // 3, *fair, 0)

    def cut(part: Part) -> Part:
        return Part(_short(part.kind), _short(part.name), ends_of(redact(part.text), longest))

    return list(map(cut, prompt)), list(map(cut, turns))


def _ends(parts: list[Part], most: int) -> list[Part]:
    if len(parts) <= most:
        return parts
    gap = Part("gap", "", f"{plural(len(parts) - most, 'message')} left out")
    return [*parts[: most // 2], gap, *parts[most // 2 - most :]]
