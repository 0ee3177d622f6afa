"""Ask the judge, or recall what it said, and check its quotes against what it was shown."""

import hashlib
import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from envlint.errors import EnvlintError
from envlint.facts.rows import Rollout
from envlint.home import cache_dir, replacing
from envlint.judge.protocol import Answer, Judge, NoAnswer, Request, read_answer
from envlint.judge.spread import Spread

CACHE_VERSION = 1
_SHORTEST_QUOTE = 4  # Less than this is found anywhere, unless it is a whole reply.


class Review(NamedTuple):
    verdict: str
    reason: str
    quotes: list[tuple[Rollout, str]]


def review(judge: Judge, rule: str, question: str, spread: Spread, spent: Counter[str]) -> Review:
    """Raises NoAnswer unless the judge passes the run or backs its complaint with quotes."""
    request = Request(
        rule=rule, question=question, system_prompt=spread.system_prompt, samples=spread.shown
    )
    answer = _answer(judge, judge.payload(request), spent)
    if answer.verdict == "pass":
        return Review(answer.verdict, answer.reason, [])
    if not answer.quotes:
        raise NoAnswer("its complaint quotes nothing, so it was dropped")
    return Review(answer.verdict, answer.reason, [_locate(each, spread) for each in answer.quotes])


def _answer(judge: Judge, payload: object, spent: Counter[str]) -> Answer:
    path = _cache_path(judge.identity, payload) if judge.identity else None
    if path:
        with suppress(OSError, ValueError, NoAnswer):  # A missing or damaged entry is asked anew.
            answer = read_answer(path.read_text(encoding="utf-8"))
            spent["cached"] += 1
            return answer
    spent["calls"] += 1
    try:
        reply = judge.send(payload)
    except NoAnswer as failure:
        spent["tokens"] += failure.tokens
        raise
    spent["tokens"] += reply.tokens
    answer = read_answer(reply.content)
    if path:
        with suppress(EnvlintError), replacing(path) as file:  # A read-only cache only costs calls.
            json.dump({"version": CACHE_VERSION, **answer._asdict()}, file)
    return answer


def _cache_path(identity: str, payload: object) -> Path:
    key = hashlib.sha256(json.dumps([identity, payload], sort_keys=True).encode()).hexdigest()
    return cache_dir("judge") / f"{key}.json"


def _locate(quote: str, spread: Spread) -> tuple[Rollout, str]:
    wanted = " ".join(quote.split())
    places = [(spread.rollouts[0], spread.system_prompt)] + [
        (rollout, text or "")
        for rollout, shown in zip(spread.rollouts, spread.shown, strict=True)
        for text in (shown["text"], shown["prompt"], shown["answer"], shown["error"])
    ]
    for rollout, text in places:
        text = " ".join(text.split())
        if wanted and (wanted == text or (len(wanted) >= _SHORTEST_QUOTE and wanted in text)):
            return rollout, wanted
    raise NoAnswer("its complaint has a quote that is not in what it was shown, so it was dropped")
