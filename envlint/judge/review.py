"""Choose what the judge sees, ask it or recall what it said, and check its quotes."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from envlint.errors import EnvlintError
from envlint.facts.document import Document
from envlint.facts.rows import Rollout, in_turn, one_per_task
from envlint.judge.protocol import Answer, Judge, NoAnswer, ReviewRequest, ShownRollout, read_answer
from envlint.paths import cache_dir, replacing
from envlint.readers.transcript import Message
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import ends_of, to_json

MOST_ROLLOUTS = 8
_SYSTEM_CHARS, _PROMPT_CHARS, _REPLY_CHARS, _GOLD_CHARS = 6000, 1500, 2000, 400

CACHE_VERSION = 1
_SHORTEST_QUOTE = 4  # Less than this is found anywhere, unless it is a whole reply.


class Selection(Record):
    system_prompt: str
    shown: list[ShownRollout]
    rollouts: list[Rollout]


class Quote(Record):
    rollout: Rollout
    source: str  # the part of it that holds the words
    words: str


class Review(Record):
    verdict: str
    reason: str
    quotes: list[Quote]


def choose_rollouts(document: Document, flagged: Sequence[Rollout]) -> Selection:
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


def _show(rollout: Rollout, system: list[Message]) -> ShownRollout:
    transcript = rollout.transcript()
    return ShownRollout(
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


def review(
    judge: Judge, rule: str, question: str, selection: Selection, spent: Counter[str]
) -> Review:
    """Raises NoAnswer unless the judge passes the run or backs its complaint with quotes."""
    payload = judge.payload(
        ReviewRequest(
            rule=rule,
            question=question,
            system_prompt=selection.system_prompt,
            samples=selection.shown,
        )
    )
    path = _cache_path(judge.identity, payload) if judge.identity else None
    if path:
        with suppress(OSError, ValueError, NoAnswer):  # A missing or damaged entry is asked anew.
            recalled = _verified(read_answer(path.read_text(encoding="utf-8")), selection)
            spent["cached"] += 1
            return recalled
    answer = read_answer(judge.send(payload, spent))
    result = _verified(answer, selection)
    if path:
        with suppress(EnvlintError), replacing(path) as file:  # A read-only cache only costs calls.
            file.write(to_json({"version": CACHE_VERSION, **answer._asdict()}, indent=None))
    return result


def _verified(answer: Answer, selection: Selection) -> Review:
    if answer.verdict == "pass":
        return Review(answer.verdict, answer.reason, [])
    if not answer.quotes:
        raise NoAnswer("its complaint quotes nothing, so it was dropped")
    return Review(
        answer.verdict, answer.reason, [_locate(each, selection) for each in answer.quotes]
    )


def _cache_path(identity: str, payload: object) -> Path:
    key = hashlib.sha256(json.dumps([identity, payload], sort_keys=True).encode()).hexdigest()
    return cache_dir("judge") / f"{key}.json"


def _locate(quote: str, selection: Selection) -> Quote:
    wanted = " ".join(quote.split())
    places = [Quote(selection.rollouts[0], "system prompt", selection.system_prompt)]
    for rollout, shown in zip(selection.rollouts, selection.shown, strict=True):
        parts = {
            "reply": shown["text"],
            "prompt": shown["prompt"],
            "gold": shown["answer"],
            "error": shown["error"],
        }
        places += [Quote(rollout, source, text or "") for source, text in parts.items()]
    for place in places:
        text = " ".join(place.words.split())
        if wanted and (wanted == text or (len(wanted) >= _SHORTEST_QUOTE and wanted in text)):
            return place._replace(words=wanted)
    raise NoAnswer("its complaint has a quote that is not in what it was shown, so it was dropped")
