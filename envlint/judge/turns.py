"""Shorten a transcript turn by turn, so that a judge still sees each step and each error."""

from collections.abc import Sequence

from envlint.facts.measure import Measure
from envlint.facts.tool_calls import failure_in
from envlint.language.yaml_files import bundled_defaults
from envlint.readers.transcript import Message
from envlint.redaction import redact
from envlint.safe_text import ends_of

_TURN = bundled_defaults("judge")["turn"]
_CUT = " […] "


def shortened(messages: Sequence[Message], size: int, measure: Measure) -> str:
    """Short turns stay whole, long ones share the rest, and a repeat keeps only its ends."""
    turns = [_parts_of(each) for each in messages]
    if len(messages) == 1 and not messages[0].calls:
        return ends_of("".join(turns[0]), size)
    last = max((at for at, each in enumerate(messages) if each.role == "assistant"), default=-1)
    closing = turns[last] if last >= 0 else []
    kept = min(sum(map(len, closing)), int(size * _TURN["last_frac"]))
    unseen = {part for turn in turns for part in turn}
    share = _share([len(each) for each in unseen.difference(closing)], size - kept)
    lines = []
    for at, (message, parts) in enumerate(zip(messages, turns, strict=True)):
        room = max(share, _share(list(map(len, parts)), kept)) if at == last else share
        text = "\n".join(_cut(each, room if each in unseen or at == last else 0) for each in parts)
        if message.role != "assistant" and not unseen.isdisjoint(parts):
            text = "\n".join([text, *_errors_lost(parts[0], text, measure)])
        unseen.difference_update(parts)
        lines.append(f"[{message.role}] {text}")
    return "\n".join(lines)


def _parts_of(message: Message) -> list[str]:
    """Each call is cut on its own, or the words before it would crowd it out."""
    calls = [f"{call.name}({call.arguments})" for call in message.calls]
    is_silent = message.reasoning and not (message.text or calls)
    words = f"[only reasoning] {message.reasoning}" if is_silent else message.text
    media = " [a picture or a recording, which is not shown]" if message.has_media else ""
    return [redact(each) for each in (words + media, *calls) if each]


def _errors_lost(reply: str, shown: str, measure: Measure) -> list[str]:
    """The first and the last line that read as a failure, if the cut took them."""
    lines = (each.strip()[: _TURN["error"]] for each in reply.splitlines() if reply != shown)
    errors = [each for each in lines if each not in shown and failure_in(each, measure)]
    return [
        f"[error in the part left out] {each}" for each in dict.fromkeys(errors[:1] + errors[-1:])
    ]


def _share(lengths: list[int], size: int) -> int:
    """The most that each text may keep, if all are to fit."""
    for place, length in enumerate(sorted(lengths)):
        if length > (share := size // (len(lengths) - place)):
            return share
        size -= length
    return size + max(lengths, default=0)


def _cut(text: str, size: int) -> str:
    if size > _TURN["error"]:
        return ends_of(text, size)
    start, end = max(size - _TURN["end"], _TURN["start"]), _TURN["end"]
    return text if len(text) <= start + len(_CUT) + end else text[:start] + _CUT + text[-end:]
