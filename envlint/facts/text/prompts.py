"""What a task's prompt says, and what was left unfilled in it."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

from envlint.facts.limits import KEPT_CHARS
from envlint.facts.measure import Measure
from envlint.facts.rows import Sample
from envlint.facts.text import markers
from envlint.facts.text.golds import Gold, is_blank_gold, read_gold, stands_in
from envlint.facts.text.leaks import gold_cue, holds_word, is_answered_earlier
from envlint.patterns import pattern
from envlint.readers import values
from envlint.readers.transcript import Message, Transcript, checksum
from envlint.records import Record
from envlint.safe_text import start_of

_NAME = r"([A-Za-z][A-Za-z0-9]*(?:[_.][A-Za-z0-9]+)*)"
_CANDIDATE = pattern(r"[{(] ?[A-Za-z][\w.]+ ?[})]")
_PLACEHOLDER = pattern(
    rf"(?<![^\s(\"'>])(?:\{{\{{ ?{_NAME} ?\}}\}}|\$?\{{{_NAME}\}}|%\({_NAME}\)s)"
)
_CODE_OR_MATH = pattern(r"```.*?(?:```|\Z)|`[^`\n]{0,200}`|\$[^${\n][^$\n]{0,200}\$", re.DOTALL)
_CODE_SIGNS = pattern(r"[\\=;]|\bf[\"']|^\s{2}")


class Task(Record):
    """A task's row of facts, and what else measuring its rollouts needs."""

    sample: Sample
    gold: Gold | None
    label: str | None  # the prompt's own word for the line that holds the answer


def measure_task(first: Transcript, measure: Measure) -> Task:
    system, user = _joined(first.prompt, "system"), _joined(first.prompt, "user", "text")
    gold = None if measure.gold_is == "input" else read_gold(first.gold, measure)
    # Letters and yes or no are always among the options, so they are never a copy.
    gold_in_prompt = (
        gold is not None and gold.kind not in ("letter", "yes-no") and holds_word(user, gold.text)
    )
    if gold and gold.kind == "text":
        is_recased = not gold_in_prompt and holds_word(user.lower(), gold.text.lower())
        # Data sets often keep their golds in lower case, so such a gold alone shows nothing.
        case_is_task = is_recased and (
            not gold.text.islower() or measure.case_mentions.found_in(f"{system}\n{user}".lower())
        )
        gold = gold._replace(minds_case=measure.case_sensitive or case_is_task)
        gold_in_prompt |= not case_is_task and (is_recased or stands_in(user, gold.text))
    elif measure.gold_is != "input" and (gold is None or gold.kind == "json"):
        gold_in_prompt = stands_in(user, first.gold)
    system_formats = markers.request_in(system, measure).asked
    user_formats = markers.request_in(user, measure).asked
    labels = markers.stated_labels(system, measure) | markers.stated_labels(user, measure)
    # Among several lines, or beside a marker, nothing tells which one holds the answer.
    label = min(labels) if len(labels) == 1 and not (system_formats or user_formats) else None
    questions = [message for message in first.prompt if message.role != "system"]
    # A picture or a recording is a part of the question, and the file may not hold it.
    words = markers.lower_window(user)
    is_partial = any(m.has_media for m in first.prompt) or measure.media_patterns.found_in(words)
    is_answered = gold and not is_partial and is_answered_earlier(first.prompt, gold, measure)
    cue = gold_cue(f"{user}\n{system}", gold, measure) if gold and not is_answered else None
    sample = Sample(
        rollouts=[],
        prompt_hash=None if is_partial or not first.prompt else checksum(f"{system}\0{user}"),
        wording_hash=hash((_wording(system), _wording(user), _wording(first.gold))),
        info_hash=checksum(values.text(first.info)) if first.info else None,
        digest=zlib.crc32(f"{user}{first.gold}".encode(errors="replace")),
        task_id=first.task_id,
        step=first.step,
        seat=first.seat,
        gold=None if is_blank_gold(first.gold) else start_of(first.gold.strip(), KEPT_CHARS),
        gold_kind=gold.kind if gold else None,
        gold_in_prompt=gold_in_prompt,
        system_formats=system_formats,
        user_formats=user_formats,
        formats_conflict=markers.conflict(system_formats, user_formats),
        states_format=bool(system_formats or user_formats)
        or markers.asks_in_words(system, measure)
        or markers.asks_in_words(user, measure),
        # With no user message at all, the system prompt may be the whole task.
        blank_prompt=bool(questions) and not any(m.text.strip() or m.has_media for m in questions),
        placeholder=placeholder_in(user, measure) or placeholder_in(system, measure),
        empty_fields=_empty_fields(words, measure),
        embeds_media=measure.embedded_media_patterns.found_in(words),
        gold_cue="turn" if is_answered else cue,
    )
    return Task(sample, gold, label)


def markers_mentioned(messages: Sequence[Message], measure: Measure) -> set[str]:
    return {name for m in messages for name in markers.request_in(m.text, measure).mentioned}


@lru_cache(maxsize=64)  # Most tasks share their system prompt.
def placeholder_in(prompt: str, measure: Measure) -> str | None:
    text = markers.prompt_window(prompt)
    if ("{" not in text and "%(" not in text) or not _CANDIDATE.search(text):
        return None
    for line in _CODE_OR_MATH.sub(" ", text).splitlines():
        if "{" not in line and "%(" not in line:
            continue
        found = next((f for f in _PLACEHOLDER.finditer(line) if not _is_symbol(f, measure)), None)
        if found and not _is_literal(line, found, measure):
            return found[0]
    return None


def _empty_fields(words: str, measure: Measure) -> int:
    patterns = measure.empty_field_patterns
    return len(patterns.spans_in(_CODE_OR_MATH.sub(" ", words))) if patterns.may_be_in(words) else 0


@lru_cache(maxsize=64)
def _wording(text: str) -> int:
    return checksum(" ".join(text.split()))


def _is_symbol(found: re.Match[str], measure: Measure) -> bool:
    """A short name in single braces is a set or a variable, as in {abc}."""
    return found[2] is not None and len(found[2]) < measure.shortest_placeholder_chars


def _is_literal(line: str, found: re.Match[str], measure: Measure) -> bool:
    """Whether the braces are code, LaTeX or an example of the form to answer in."""
    # Only the placeholder's own sentence tells: the next one may well say how to answer.
    lead = re.split(r"[.?!] ", line[: found.start()])[-1]
    rest = re.split(r"[.?!] ", line[found.end() :])[0]
    return (
        bool(_CODE_SIGNS.search(lead) or re.search(r"[\\=;]", rest))
        or measure.literal_leads.found_in(lead.lower())
        or measure.literal_names.found_in(found[found.lastindex or 0].lower())
    )


def _joined(prompt: Sequence[Message], *roles: str) -> str:
    return "\n".join([message.text for message in prompt if message.role in roles])
