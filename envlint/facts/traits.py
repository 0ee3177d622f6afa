"""The things about a rollout that might set it apart from others."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, cast, get_args

from envlint.facts.limits import CLOSING_CHARS, DISTINCT_VALUES, KEPT_CHARS
from envlint.facts.rows import Rollout
from envlint.patterns import pattern
from envlint.record import Record
from envlint.record_schema import plain
from envlint.redaction import redact
from envlint.runs.records import Transcript

# Where two traits tell rollouts apart equally well, the earlier is more likely to be the cause.
Trait = Literal[
    "tool_failure",
    "tool",
    "tool_reply",
    "last_turn",
    "padded_gold",
    "scoring_time",
    "info",
    "seat",
    "wrapper",
    "letter_case",
    "sign",
    "marker",
    "after_answer",
    "sub_reward",
    "stretch",
    "length",
    "word",
]
TRAITS: tuple[Trait, ...] = get_args(Trait)
# These are the same for every rollout of a task.
OF_THE_TASK: frozenset[Trait] = frozenset({"info", "seat", "padded_gold", "stretch"})

_CLOSING_MARKUP_CHARS = 40
_DIGITS = pattern(r"\d+")
_WORD = pattern(r"[^\W\d_]{4,30}")


class Key(Record):
    trait: Trait
    name: str | None = None
    value: str | None = None


class Traits(Record):
    task: int
    has: frozenset[Key]
    amounts: dict[Key, float]


def traits_of(rollout: Rollout, last_turn: int, of_reply: bool) -> Traits:
    """`of_reply` adds the traits that only a finished reply has."""
    # Several findings, and a rule's own `separator`, often ask about the same rollouts.
    known, key = rollout._source.traits, (rollout._index, last_turn, of_reply)
    if key not in known:
        known[key] = _read_traits(rollout, last_turn, of_reply)
    return cast(Traits, known[key])


def _read_traits(rollout: Rollout, last_turn: int, of_reply: bool) -> Traits:
    row = rollout.transcript()
    pairs = [*_of_task(rollout, row), *_of_actions(rollout, row, last_turn)]
    pairs += _of_reply(rollout, row) if of_reply else ()
    # A trait may be shown in a report, and a key is not known for one once it is in pieces.
    closing = redact(row.text[-2 * CLOSING_CHARS :], -CLOSING_CHARS) if of_reply else ""
    tokens = set(closing.lower().split())
    return Traits(
        rollout.sample,
        frozenset([key for key, amount in pairs if amount is None]).union(*map(_words, tokens)),
        {key: amount for key, amount in pairs if amount is not None},
    )


def _of_task(rollout: Rollout, row: Transcript) -> Iterator[tuple[Key, float | None]]:
    yield Key("stretch"), rollout._index + 1
    if row.gold != row.gold.strip():
        yield Key("padded_gold"), None
    if row.seat:
        yield Key("seat", row.seat), None
    for name, value in list(plain(row.info).items())[:DISTINCT_VALUES]:
        if isinstance(value, bool) or (isinstance(value, str) and len(value) <= KEPT_CHARS):
            yield Key("info", name, str(value).lower() if isinstance(value, bool) else value), None
        elif isinstance(value, int | float) and abs(value) < 1e100:
            yield Key("info", name), value


def _of_actions(
    rollout: Rollout, row: Transcript, last_turn: int
) -> Iterator[tuple[Key, float | None]]:
    yield from ((Key("tool", name), None) for name in rollout.tools_called)
    if rollout.tool_failures:
        yield Key("tool_failure"), None
    for call, reply in row.exchanges():
        if call and reply and len(reply) <= KEPT_CHARS:
            yield Key("tool_reply", _DIGITS.sub("N", redact(reply.strip()))), None
    if rollout.turns == last_turn > 1:
        yield Key("last_turn", str(last_turn)), None


def _of_reply(rollout: Rollout, row: Transcript) -> Iterator[tuple[Key, float | None]]:
    text, answer = row.text, rollout.final_answer
    if (rollout.turns or 1) == 1:  # With more turns, length only says how many there were.
        yield Key("length"), rollout.output_chars
    yield from ((Key("marker", marker), None) for marker in rollout.markers)
    yield from ((Key("sub_reward", name), value) for name, value in rollout.metrics.items())
    if rollout.scoring_s is not None:
        yield Key("scoring_time"), rollout.scoring_s
    if answer and (at := text.rfind(answer)) >= 0:
        following = len(text) - at - len(answer)
        yield Key("after_answer"), following if following > _CLOSING_MARKUP_CHARS else 0
        yield from ((key, None) for key in _dressing(answer, row.gold.strip()))


@lru_cache(maxsize=4096)
def _words(token: str) -> frozenset[Key]:
    return frozenset(Key("word", word) for word in _WORD.findall(token))


def _dressing(answer: str, gold: str) -> Iterator[Key]:
    """How an answer is written: what stands around the gold in it, and each sign that it has."""
    if gold and gold in answer and len(answer) > len(gold) + 1:  # One more is a sign.
        yield Key("wrapper", redact(answer).replace(gold, "…"))
    elif gold != answer and gold.lower() == answer.lower():
        yield Key("letter_case")
    if len(answer.split()) <= len(gold.split()) + 1:  # A sentence has signs of its own.
        yield from (Key("sign", sign) for sign in set(re.findall(r"[^\w\s]", answer)))
