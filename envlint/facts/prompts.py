"""What a task's prompt says, and what was left unfilled in it."""

import re
import zlib
from collections.abc import Sequence

from envlint.facts import markers
from envlint.facts.golds import Gold
from envlint.facts.rows import Sample
from envlint.patterns import pattern
from envlint.runs.records import Message, Transcript
from envlint.text import start_of

_WINDOW = 8000
_NAME = r"[a-z][a-z0-9]*(?:[_.][a-z0-9]+)*"
_PLACEHOLDER = pattern(
    rf"(?<![^\s(\"'>])(?:\{{\{{ ?{_NAME} ?\}}\}}|\$?\{{(?=[\w.]{{4}}){_NAME}\}}|%\({_NAME}\)s)"
)
_CODE_OR_MATH = pattern(r"```.*?(?:```|\Z)|`[^`\n]{0,200}`|\$[^${\n][^$\n]{0,200}\$", re.DOTALL)
# A line of code, LaTeX, or an example of the form to answer in.
_MEANT_LITERALLY = pattern(
    r"[\\=;]|\bf[\"']|^\s{2}|\b(?:format|form|example|e\.g|template|placeholder|string|print)"
    r"|\banswer\b|\b(?:reply|respond|output)\b",
    re.IGNORECASE,
)


def measure_sample(number: int, first: Transcript, gold: Gold | None) -> Sample:
    system, user = _joined(first.prompt, "system"), _joined(first.prompt, "user", "text")
    system_formats = markers.request_in(system).asked
    user_formats = markers.request_in(user).asked
    is_blank = bool(first.prompt) and not any(
        m.text.strip() or m.has_media for m in first.prompt if m.role != "system"
    )
    return Sample(
        [],
        zlib.crc32(f"{user[:_WINDOW]}{first.gold[:_WINDOW]}".encode(errors="replace")),
        sample=number,
        gold=start_of(first.gold.strip(), 200) or None,
        gold_kind=gold.kind if gold else None,
        gold_in_prompt=gold is not None and _holds(user, gold),
        system_formats=system_formats,
        user_formats=user_formats,
        formats_conflict=markers.conflict(system_formats, user_formats),
        states_format=bool(system_formats or user_formats)
        or markers.asks_in_words(system)
        or markers.asks_in_words(user),
        # With no user message at all, the system prompt may be the whole task.
        blank_prompt=is_blank and any(m.role != "system" for m in first.prompt),
        placeholder=placeholder_in(user) or placeholder_in(system),
    )


def placeholder_in(prompt: str) -> str | None:
    text = prompt[:_WINDOW]
    if ("{" not in text and "%(" not in text) or not _has_candidate(text):
        return None
    for line in _CODE_OR_MATH.sub(" ", text).splitlines():
        if (found := _PLACEHOLDER.search(line)) and not _is_literal(line, found):
            return found[0]
    return None


def _has_candidate(text: str) -> bool:
    return bool(re.search(r"[{(] ?[a-z][\w.]+ ?[})]", text))


def _is_literal(line: str, found: re.Match[str]) -> bool:
    # Only the placeholder's own sentence tells: the next one may well say how to answer.
    lead = re.split(r"[.?!] ", line[: found.start()])[-1]
    rest = re.split(r"[.?!] ", line[found.end() :])[0]
    return bool(_MEANT_LITERALLY.search(lead) or re.search(r"[\\=;]", rest))


def _holds(prompt: str, gold: Gold) -> bool:
    """Letters and yes or no are always among the options, so they are never a copy."""
    if gold.kind in ("letter", "yes-no") or (start := prompt.find(gold.text)) < 0:
        return False
    end = start + len(gold.text)
    return not (prompt[start - 1 : start].isalnum() or prompt[end : end + 1].isalnum())


def _joined(prompt: Sequence[Message], *roles: str) -> str:
    return "\n".join([message.text for message in prompt if message.role in roles])
