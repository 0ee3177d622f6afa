"""Ask the judge, or recall what it said, and check its quotes against what it was shown."""

import hashlib
import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from envlint.atomic_write import replacing
from envlint.errors import EnvlintError
from envlint.facts.rows import Rollout
from envlint.judge.protocol import Answer, Judge, NoAnswer, ReviewRequest, read_answer
from envlint.judge.sampling import Selection
from envlint.paths import cache_dir
from envlint.safe_text import to_json

CACHE_VERSION = 1
_SHORTEST_QUOTE = 4  # Less than this is found anywhere, unless it is a whole reply.


class Quote(NamedTuple):
    rollout: Rollout
    source: str  # the part of it that holds the words
    words: str


class Review(NamedTuple):
    verdict: str
    reason: str
    quotes: list[Quote]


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
