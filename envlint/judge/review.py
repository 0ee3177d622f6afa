"""Ask the judge, or recall what it said, and check its quotes."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from msgspec import field

from envlint.errors import EnvlintError
from envlint.facts.rows import Rollout
from envlint.judge.packets import Briefing, Packet, first_version
from envlint.judge.protocol import (
    Judge,
    NoAnswer,
    ReviewRequest,
    RolloutAnswer,
    ShownRollout,
    as_object,
    digest_of,
    read_answer,
    read_answers,
)
from envlint.paths import cache_dir, replacing
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import one_line, start_of, to_json

CACHE_VERSION = 1
_AS_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
_SHORTEST_QUOTE = 4  # Less than this is found anywhere, unless it is a whole reply.


class Quote(Record):
    rollout: Rollout
    source: str  # the part of it that holds the words
    words: str


class Opinion(Record):
    """Of the run, or for an `ask_each` rule, of one rollout."""

    answer: str  # a verdict, or yes, no or unsure
    reason: str
    quotes: list[Quote]
    rollout: Rollout | None = None


class Review(Record):
    judge: str
    opinions: list[Opinion]
    stored: dict[str, Any]  # the answer, as the cache keeps it


class Session(Record):
    """A judge, what it is told of one run, and what it has said and cost."""

    judge: Judge
    briefing: Briefing
    spent: Counter[str]
    packets: dict[tuple[str, str], list[Packet]] = field(default_factory=dict)  # by rule and params
    reviews: dict[str, Review | NoAnswer] = field(default_factory=dict)  # by the request's text


def reviews_of(packets: Sequence[Packet], session: Session) -> list[Review]:
    """Raises NoAnswer unless every packet has an answer whose quotes are in it."""
    ask_all(packets, session)
    reviews = [session.reviews[json.dumps(each.request)] for each in packets]
    if failure := next((each for each in reviews if isinstance(each, NoAnswer)), None):
        raise failure
    return [each for each in reviews if isinstance(each, Review)]


def ask_all(packets: Sequence[Packet], session: Session) -> None:
    """Side by side, where the judge allows it. Nothing is asked twice."""
    judge, unasked = session.judge, {}
    for packet in packets:
        if (key := json.dumps(packet.request)) in session.reviews:
            continue
        if recalled := _recalled(packet, session):
            session.reviews[key] = recalled
            session.spent["cached"] += 1
        else:
            unasked[key] = packet
    if unasked:
        judge.on_progress(0, len(unasked))
    for done, (key, review) in enumerate(_asked(unasked, session), 1):
        if isinstance(review, NoAnswer):
            review = type(review)(judge.reopen(unasked[key].request, str(review)))
        session.reviews[key] = review
        judge.on_progress(done, len(unasked))


def _asked(
    packets: Mapping[str, Packet], session: Session
) -> Iterator[tuple[str, Review | NoAnswer]]:
    def ask(key: str) -> tuple[str, Review | NoAnswer]:
        try:
            return key, _ask(packets[key], session)
        except NoAnswer as failure:
            return key, failure

    if session.judge.at_once == 1 or len(packets) < 2:
        yield from map(ask, packets)
        return
    with ThreadPool(session.judge.at_once) as pool:  # Unlike an executor, it lets Ctrl-C end it.
        yield from pool.imap_unordered(ask, packets)


def _ask(packet: Packet, session: Session) -> Review:
    judge = session.judge
    payload = judge.payload(packet.request)
    review = _verified(judge.send(payload, session.spent), packet, judge)
    if judge.identity:  # A read-only cache only costs calls.
        with suppress(EnvlintError), replacing(_cache_path(judge.identity, payload)) as file:
            file.write(to_json({"version": CACHE_VERSION, **review.stored}, indent=None))
    return review


def _recalled(packet: Packet, session: Session) -> Review | None:
    if not (identity := session.judge.identity):
        return None

    def stored(shown: Packet) -> Review | None:
        path = _cache_path(identity, session.judge.payload(shown.request))
        with suppress(OSError, ValueError, NoAnswer):  # A missing or damaged entry is asked anew.
            return _verified(path.read_text(encoding="utf-8"), shown, session.judge)
        return None

    if (review := stored(packet)) or packet.request.get("each"):
        return review
    return stored(first_version(packet.request, session.briefing))


def _cache_path(identity: str, payload: object) -> Path:
    return cache_dir("judge") / f"{digest_of([identity, payload])}.json"


def _verified(content: object, packet: Packet, judge: Judge) -> Review:
    given = as_object(content, packet.request)
    signed = given.get("judge") if judge.is_anyone else None
    name = start_of(one_line(signed if isinstance(signed, str) and signed else judge.name), 80)
    if packet.request.get("each"):
        answers = read_answers(given, packet.request)
        rows = zip(answers, packet.rollouts, packet.request["samples"], strict=True)
        opinions = [_of_rollout(*each, packet.request["system_prompt"]) for each in rows]
        return Review(name, opinions, {"answers": [each._asdict() for each in answers]})
    answer = read_answer(given)
    is_complaint = answer.verdict in ("warn", "fail")
    if is_complaint and not answer.quotes:
        raise NoAnswer("its complaint quotes nothing, so it was dropped")
    shown = zip(packet.rollouts, packet.request["samples"], strict=True)
    common = _common_parts(packet.rollouts[0], packet.request)
    places = [common[0], *(part for each in shown for part in _parts(*each)), *common[1:]]
    quotes = [_locate(each, places) for each in answer.quotes if is_complaint]
    return Review(name, [Opinion(answer.verdict, answer.reason, quotes)], answer._asdict())


def _of_rollout(
    given: RolloutAnswer, rollout: Rollout, shown: ShownRollout, system: str
) -> Opinion:
    if given.answer == "unsure":
        return Opinion(given.answer, given.reason, [], rollout)
    if not given.quote.strip():
        raise NoAnswer(f"its answer for {given.id} quotes nothing")
    places = [*_parts(rollout, shown), Quote(rollout, "system prompt", system)]
    quote = _locate(given.quote, places, f" of {given.id}")
    return Opinion(given.answer, given.reason, [quote], rollout)


def _parts(rollout: Rollout, shown: ShownRollout) -> list[Quote]:
    parts = {"reply": shown["text"], "prompt": shown["prompt"], "gold": shown["answer"]}
    rest = {k: v for k, v in shown.items() if k not in ("text", "prompt", "answer", "id", "peer")}
    parts |= {key.replace("_", " "): each for key, each in rest.items() if isinstance(each, str)}
    parts["figures"] = json.dumps(rest, ensure_ascii=False)
    return [Quote(rollout, source, text) for source, text in parts.items()]


def _common_parts(first: Rollout, request: ReviewRequest) -> list[Quote]:
    run = request.get("run", {})
    figures = [*run.get("tools", ()), json.dumps(run, ensure_ascii=False)]
    return [
        Quote(first, "system prompt", request["system_prompt"]),
        *(Quote(first, "figures", each) for each in (*figures, *request.get("findings", ()))),
    ]


def _locate(quote: str, places: Sequence[Quote], of: str = "") -> Quote:
    wanted = " ".join(quote.translate(_AS_TYPED).split())
    for place in places:
        text = " ".join(place.words.translate(_AS_TYPED).split())
        if wanted and (wanted == text or (len(wanted) >= _SHORTEST_QUOTE and wanted in text)):
            return place._replace(words=" ".join(quote.split()))
    fault = "is too short, or not in" if len(wanted) < _SHORTEST_QUOTE else "is not in"
    raise NoAnswer(f"its quote '{start_of(redact(wanted), 40)}' {fault} what it was shown{of}")
