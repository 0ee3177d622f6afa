"""What a task's prompt says, and what was left unfilled in it."""

import re
import zlib
from collections.abc import Sequence

from envlint.facts import markers
from envlint.facts.golds import Gold, is_blank_gold, read_gold
from envlint.facts.rows import Sample
from envlint.formatting import start_of
from envlint.patterns import pattern
from envlint.runs.records import Message, Transcript

_WINDOW = 8000
_NAME = r"(?!(?i:answer|letter|number\b|your))[A-Za-z][A-Za-z0-9]*(?:[_.][A-Za-z0-9]+)*"
_PLACEHOLDER = pattern(
    rf"(?<![^\s(\"'>])(?:\{{\{{ ?{_NAME} ?\}}\}}|\$?\{{(?=[\w.]{{4}}){_NAME}\}}|%\({_NAME}\)s)"
)
_CODE_OR_MATH = pattern(r"```.*?(?:```|\Z)|`[^`\n]{0,200}`|\$[^${\n][^$\n]{0,200}\$", re.DOTALL)
# A line of code, LaTeX, or an example of the form to answer in.
_MEANT_LITERALLY = pattern(
    r"[\\=;]|\bf[\"']|^\s{2}|\b(?:format|form|example|e\.g|template|placeholder|string|print)"
    r"|\b(?:answer|reply|respond|output)(?: is| as| in| with|\W*$)",
    re.IGNORECASE,
)
_ANY_OF_SEVERAL = ("toleran", "approximat", "estimate", "±", "an example of")
_LEEWAY = pattern(
    r"within (?:\d|a factor)|\b(?:find|give|name|output|provide|return) any\b"
    r"|\bany (?:valid|one|such)"
)
_ABOUT_CASE = ("upper", "lowercase", "lower case", "lower-case", "capitali", "case-sensitive")


def measure_sample(number: int, first: Transcript) -> tuple[Sample, Gold | None]:
    system, user = _joined(first.prompt, "system"), _joined(first.prompt, "user", "text")
    words = f"{system[:_WINDOW]}\n{user[:_WINDOW]}".lower()
    gold = read_gold(first.gold)
    if gold and gold.kind == "text" and any(cue in words for cue in _ABOUT_CASE):
        gold = gold._replace(minds_case=True)
    # A picture or a recording is a part of the question that the file may not hold.
    has_media = any(m.has_media for m in first.prompt) or "image" in words or "audio" in words
    system_formats = markers.request_in(system).asked
    user_formats = markers.request_in(user).asked
    is_blank = bool(first.prompt) and not any(
        m.text.strip() or m.has_media for m in first.prompt if m.role != "system"
    )
    sample = Sample(
        [],
        None if has_media or not first.prompt else hash((system, user)),
        zlib.crc32(f"{user[:_WINDOW]}{first.gold[:_WINDOW]}".encode(errors="replace")),
        sample=number,
        gold=None if is_blank_gold(first.gold) else start_of(first.gold.strip(), 200),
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
        allows_variants=_allows_variants(words),
    )
    return sample, gold


def placeholder_in(prompt: str) -> str | None:
    text = prompt[:_WINDOW]
    if ("{" not in text and "%(" not in text) or not _has_candidate(text):
        return None
    for line in _CODE_OR_MATH.sub(" ", text).splitlines():
        if (found := _PLACEHOLDER.search(line)) and not _is_literal(line, found):
            return found[0]
    return None


def _allows_variants(words: str) -> bool:
    if any(cue in words for cue in _ANY_OF_SEVERAL):
        return True
    return ("within " in words or "any " in words) and bool(_LEEWAY.search(words))


def _has_candidate(text: str) -> bool:
    return bool(re.search(r"[{(] ?[A-Za-z][\w.]+ ?[})]", text))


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
