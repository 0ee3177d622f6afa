"""What sets some rollouts apart from their peers, if one trait clearly does.

A trait stands only if Fisher's exact test, corrected for the number of traits tried, rules out
chance.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import chain, filterfalse
from math import comb
from operator import attrgetter
from typing import Annotated, Literal, TypedDict, cast, get_args

from envlint.facts.limits import CLOSING_CHARS, DISTINCT_VALUES, KEPT_CHARS, SEPARATED_ROLLOUTS
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout
from envlint.facts.statistics import evenly_spaced, percentile
from envlint.patterns import pattern
from envlint.readers.transcript import Transcript
from envlint.records import Doc, Record, plain
from envlint.redaction import redact, redact_field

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

_TELLS_ONLY_BY_PRESENCE = ("tool_reply", "wrapper", "word")


class Key(Record):
    trait: Trait
    name: str | None = None
    value: str | None = None


class Traits(Record):
    task: int
    has: frozenset[Key]
    amounts: dict[Key, float]


class Separator(TypedDict):
    trait: Trait
    name: Annotated[str | None, Doc("The tool, sub-reward, marker, word or key of `info`")]
    value: Annotated[str | None, Doc("The value of that key of `info`")]
    has: Annotated[bool, Doc("False if they lack what their peers have")]
    lowest: Annotated[float | None, Doc("For an amount, the range that they lie in")]
    highest: float | None
    hits: Annotated[int, Doc("How many of those that were read fit the description")]
    size: int
    peer_hits: int
    peers: int


class _Candidate(Record):
    key: Key
    gap: float  # between the shares of the two sides that fit
    tries: int  # how many tests it was the best of
    has: bool = True
    lowest: float | None = None
    highest: float | None = None

    def fits(self, traits: Traits) -> bool:
        if self.lowest is None and self.highest is None:
            return (self.key in traits.has) == self.has
        amount = traits.amounts.get(self.key)
        return amount is not None and _inside([amount], self.lowest, self.highest) == 1


def separator(
    rollouts: Sequence[Rollout], peers: Sequence[Rollout], ignored: Collection[str] = ()
) -> Separator | None:
    """`ignored` holds traits, and names such as `info.KEY` for a single one of a kind."""
    members = dict.fromkeys(rollouts)
    peers = list(filterfalse(members.__contains__, peers))
    if len(members) < 2 or len(peers) < 2:
        return None
    measure = rollouts[0].source.measure
    ours, theirs = _read(list(members)), _read(peers)
    last_turn = max(each.turns or 0 for each in (*ours, *theirs))
    # A reply that was cut or never came differs in every way that a reply can, and tells nothing.
    of_reply = all(2 * sum(r.finished for r in side) > len(side) for side in (ours, theirs))
    own, other = ([_traits_of(r, last_turn, of_reply) for r in side] for side in (ours, theirs))
    echoes = _metrics_that_echo(ours + theirs)
    candidates = [
        each
        for each in (*_by_presence(own, other), *_by_amount(own, other, measure))
        if each.key.trait not in ignored
        and f"{each.key.trait}.{each.key.name}" not in ignored
        and (each.has or of_reply or each.key.trait != "tool")  # It never got that far.
        and not (each.key.trait == "sub_reward" and each.key.name in echoes)
    ]
    # Each kind of trait gets an equal part of the chance, which its own tests then share.
    tries = Counter[Trait]()
    for each in candidates:
        tries[each.key.trait] += each.tries
    found = [
        result
        for each in candidates
        if each.gap >= measure.apart_gap
        and (result := _test(each, own, other, len(tries) * tries[each.key.trait], measure))
    ]
    return max(found, key=_merit, default=None)


def _read(rollouts: Sequence[Rollout]) -> list[Rollout]:
    """A bounded choice that does not depend on the order of the tasks in the file."""
    by_place = attrgetter("index")
    # By task, and then by length. Floats sort three times as fast as pairs.
    ordered = sorted(
        sorted(rollouts, key=by_place), key=lambda r: r.task.digest + r.output_chars / 2**21
    )
    return sorted(evenly_spaced(ordered, SEPARATED_ROLLOUTS), key=by_place)


def _metrics_that_echo(rollouts: Sequence[Rollout]) -> set[str]:
    """Metrics that only say again who was paid, or how many turns and calls there were."""
    echoes = set()
    for name in {name for each in rollouts for name in each.metrics}:
        paid, unpaid = (
            [each.metrics.get(name, 0.0) for each in rollouts if each.paid is side]
            for side in (True, False)
        )
        counts = rollouts[0].source.measure.counter_names.found_in(name.lower())
        if counts or (paid and unpaid and min(paid) > max(unpaid)):
            echoes.add(name)
    return echoes


def _by_presence(ours: list[Traits], theirs: list[Traits]) -> Iterator[_Candidate]:
    own, other = (Counter(chain.from_iterable(t.has for t in side)) for side in (ours, theirs))
    shared = [key for key, count in (own + other).items() if 1 < count < len(ours) + len(theirs)]
    for key in sorted(shared, key=repr):
        gap = own[key] / len(ours) - other[key] / len(theirs)
        has = gap >= 0
        if has or key.trait not in _TELLS_ONLY_BY_PRESENCE:
            yield _Candidate(key, abs(gap), 1, has)


def _by_amount(ours: list[Traits], theirs: list[Traits], measure: Measure) -> Iterator[_Candidate]:
    for key in sorted({key for each in ours for key in each.amounts}, key=repr):
        own, other = (sorted(t.amounts[key] for t in s if key in t.amounts) for s in (ours, theirs))
        levels = len({*own, *other})
        if not other or levels < 2:
            continue
        ranges: list[tuple[float | None, float | None]] = []
        if key.trait == "stretch":
            ranges.append((own[0], own[-1]))
        else:
            distinct = list(dict.fromkeys(own))
            ranges += [(level, None) for level in distinct]
            ranges += [(None, level) for level in distinct[::-1]]
        if key.trait == "scoring_time":
            middle, margin = percentile(own, 0.5), measure.pinned_frac
            if max(middle, percentile(other, 0.5)) < measure.slow_grader_s:
                continue
            ranges.insert(0, (middle * (1 - margin), middle * (1 + margin)))
        low, high = max(ranges, key=lambda ends: _inside(own, *ends) - _inside(other, *ends))
        gap = _inside(own, low, high) - _inside(other, low, high)
        yield _Candidate(key, gap, levels, True, low, high)


def _inside(ordered: list[float], low: float | None, high: float | None) -> float:
    start = 0 if low is None else bisect_left(ordered, low)
    end = len(ordered) if high is None else bisect_right(ordered, high)
    return (end - start) / len(ordered)


def _test(
    candidate: _Candidate, ours: list[Traits], theirs: list[Traits], tries: int, measure: Measure
) -> Separator | None:
    own, other = ([(t.task, candidate.fits(t)) for t in side] for side in (ours, theirs))
    hits, peer_hits = (sum(fits for _, fits in side) for side in (own, other))
    if hits / len(own) - peer_hits / len(other) < measure.apart_gap:
        return None
    # What a whole task shares is one observation, however many rollouts the task has.
    is_shared = len({*own, *other}) == len({task for task, _ in (*own, *other)})
    counted = (
        (set(own), set(other)) if is_shared or candidate.key.trait in OF_THE_TASK else (own, other)
    )
    if _fisher(*counted) * tries > measure.apart_chance:
        return None
    return Separator(
        trait=candidate.key.trait,
        name=candidate.key.name,
        value=candidate.key.value and redact_field(candidate.key.name or "", candidate.key.value),
        has=candidate.has,
        lowest=candidate.lowest,
        highest=candidate.highest,
        hits=hits,
        size=len(own),
        peer_hits=peer_hits,
        peers=len(other),
    )


def _fisher(own: Collection[tuple[int, bool]], other: Collection[tuple[int, bool]]) -> float:
    """The chance of at least so many hits on one side, if sides made no difference."""
    hits = sum(fits for _, fits in own)
    all_hits, size = hits + sum(fits for _, fits in other), len(own) + len(other)
    ways = (
        comb(all_hits, each) * comb(size - all_hits, len(own) - each)
        for each in range(hits, min(all_hits, len(own)) + 1)
    )
    return sum(ways) / comb(size, len(own))


def _merit(found: Separator) -> tuple[float, int, bool, float, int]:
    """The widest gap, to the nearest tenth; then the likelier cause, and the fuller wording."""
    gap = found["hits"] / found["size"] - found["peer_hits"] / found["peers"]
    order = -TRAITS.index(found["trait"])
    return round(gap, 1), order, found["has"], gap, len(found["name"] or "")


def _traits_of(rollout: Rollout, last_turn: int, of_reply: bool) -> Traits:
    """`of_reply` adds the traits that only a finished reply has."""
    # Several findings, and a rule's own `separator`, often ask about the same rollouts.
    known, key = rollout.source.traits, (rollout.index, last_turn, of_reply)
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
    yield Key("stretch"), rollout.index + 1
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
        yield from ((key, None) for key in _answer_formatting(answer, row.gold.strip()))


@lru_cache(maxsize=4096)
def _words(token: str) -> frozenset[Key]:
    return frozenset(Key("word", word) for word in _WORD.findall(token))


def _answer_formatting(answer: str, gold: str) -> Iterator[Key]:
    """How an answer is written: what stands around the gold in it, and each sign that it has."""
    if gold and gold in answer and len(answer) > len(gold) + 1:  # One more is a sign.
        yield Key("wrapper", redact(answer).replace(gold, "…"))
    elif gold != answer and gold.lower() == answer.lower():
        yield Key("letter_case")
    if len(answer.split()) <= len(gold.split()) + 1:  # A sentence has signs of its own.
        yield from (Key("sign", sign) for sign in set(re.findall(r"[^\w\s]", answer)))
