"""Choose what the judge sees: the same small, varied set of rollouts every time."""

from collections.abc import Sequence

from envlint.facts.document import Document
from envlint.facts.rows import Rollout, in_turn, one_per_task
from envlint.formatting import ends_of
from envlint.judge.protocol import Shown
from envlint.record import Record
from envlint.runs.records import Message
from envlint.safe_text import redact

MOST_ROLLOUTS = 8
_SYSTEM_CHARS, _PROMPT_CHARS, _REPLY_CHARS, _GOLD_CHARS = 6000, 1500, 2000, 400


class Selection(Record):
    system_prompt: str
    shown: list[Shown]
    rollouts: list[Rollout]


def choose(document: Document, flagged: Sequence[Rollout]) -> Selection:
    rollouts = document["rollouts"]
    kinds = (
        flagged,
        [each for each in rollouts if each.paid],
        [each for each in rollouts if each.paid is False and not each.truncated],
        [each for each in rollouts if each.truncated],
    )
    varied = in_turn(one_per_task(kind, MOST_ROLLOUTS) for kind in kinds)
    candidates = [*varied, *rollouts[:MOST_ROLLOUTS]]
    chosen = list(dict.fromkeys(candidates))[:MOST_ROLLOUTS]
    system = [m for m in chosen[0].transcript().prompt if m.role == "system"]
    return Selection(
        _bounded("\n".join(m.text for m in system), _SYSTEM_CHARS),
        [_show(each, system) for each in chosen],
        chosen,
    )


def _show(rollout: Rollout, system: list[Message]) -> Shown:
    transcript = rollout.transcript()
    return Shown(
        sample=rollout.sample,
        rollout=rollout.rollout,
        prompt=_bounded(_script([m for m in transcript.prompt if m not in system]), _PROMPT_CHARS),
        text=_bounded(_script(transcript.messages), _REPLY_CHARS),
        answer=_bounded(transcript.gold, _GOLD_CHARS),
        reward=rollout.reward,
        truncated=rollout.truncated,
        error=rollout.error_message if rollout.error else None,
    )


def _script(messages: Sequence[Message]) -> str:
    if len(messages) == 1 and not messages[0].calls:
        return messages[0].text
    return "\n".join(f"[{message.role}] {message.with_calls}" for message in messages)


def _bounded(text: str, size: int) -> str:
    return ends_of(redact(text), size)  # In this order, or the cut could split a key.
