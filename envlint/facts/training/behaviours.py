"""What the model writes at the end of a run that it did not write at the start."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import ceil, sqrt

from envlint.facts.document import Behaviour
from envlint.facts.limits import (
    BEHAVIOURS,
    FOLLOWED_ROLLOUTS,
    PHRASE_ROLLOUTS,
    PHRASE_TOKENS,
    REPLY_CHARS,
)
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout
from envlint.facts.statistics import evenly_spaced
from envlint.facts.training.trends import share_by_step
from envlint.patterns import pattern
from envlint.redaction import redact
from envlint.regex import match_spans, matches

Phrase = tuple[str, ...]

_TOKEN = pattern(r"\w+|\S")
_NUMBER, _LONG_NUMBER = "<number>", "<long number>"


def find_behaviours(rollouts: Sequence[Rollout], measure: Measure) -> list[Behaviour]:
    """The phrases that spread the most, of rollouts that are in the order of their steps."""
    phrases = _spreading(rollouts, measure)
    # A phrase is known only at the end, so to count it the text must be read again.
    followed = _whole_groups(rollouts, FOLLOWED_ROLLOUTS) if phrases else []
    regexes = [_pattern_of(each, measure) for each in phrases]
    shown = {r: [matches(text, e) for e in regexes] for r in followed for text in [r.output]}
    return [
        _describe(phrase, regexes[n], [each for each in followed if shown[each][n]], followed)
        for n, phrase in enumerate(phrases)
    ]


def _whole_groups(rollouts: Sequence[Rollout], most: int) -> list[Rollout]:
    """About so many, from all through the run."""
    groups = list(dict.fromkeys(each.task for each in rollouts))
    chosen = evenly_spaced(groups, ceil(len(groups) * most / len(rollouts)))
    return [each for group in chosen for each in group.rollouts]


def _spreading(rollouts: Sequence[Rollout], measure: Measure) -> list[Phrase]:
    size = max(min(len(rollouts) // 5, PHRASE_ROLLOUTS), 1)
    early = evenly_spaced(rollouts[: max(len(rollouts) // 5, 1)], size)
    middle, late = evenly_spaced(rollouts, size), rollouts[-size:]
    read = [*early, *middle, *late]
    counts = Counter(phrase for each in late for phrase in _phrases(each.output, measure))
    common = {phrase for phrase, n in counts.items() if n >= measure.spread_frac * size}
    shown: dict[Phrase, set[int]] = {phrase: set() for phrase in common}
    for place, each in enumerate(read):
        for phrase in common & _phrases(each.output, measure):
            shown[phrase].add(place)
    growth = {p: counts[p] - sum(place < size for place in shown[p]) for p in common}
    grown = {phrase for phrase in common if growth[phrase] >= measure.spread_frac * size}

    # What the prompts hold is a format that was asked for, or the topic of new tasks.
    prompts = (f"{each.task.system_prompt}\n{each.task.prompt}" for each in late)
    prompted = Counter(phrase for each in prompts for phrase in grown & _phrases(each, measure))
    asked = {phrase for phrase, n in prompted.items() if 2 * n > counts[phrase]}
    chosen: list[Phrase] = []
    for phrase in sorted(grown, key=lambda each: (-growth[each], -len("".join(each)), each)):
        is_known = any(_is_the_same(phrase, other, shown) for other in chosen)
        if not is_known and asked.isdisjoint(_parts(phrase)):
            example = redact(read[max(shown[phrase])].output)
            if phrase in _phrases(example, measure):  # Or else it is a part of a key.
                chosen.append(phrase)
        if len(chosen) == BEHAVIOURS:
            break
    return chosen


def _is_the_same(phrase: Phrase, known: Phrase, shown: Mapping[Phrase, set[int]]) -> bool:
    """Whether it is more of a known passage, or just where that meets the text around it."""
    parts = _parts(phrase) if shown[phrase] <= shown[known] else [phrase]
    return any(_go_together(shown[each], shown[known]) for each in parts)


def _go_together(first: set[int], second: set[int]) -> bool:
    """Whether most of the rollouts that show either phrase show both."""
    return 2 * len(first & second) > len(first | second)


def _phrases(text: str, measure: Measure) -> set[Phrase]:
    half = REPLY_CHARS // 2
    ends = text if len(text) <= REPLY_CHARS else f"{text[:half]} {text[-half:]}"
    tokens = [
        (_LONG_NUMBER if len(each) >= measure.long_number_digits else _NUMBER)
        if each.isascii() and each.isdecimal()
        else each
        for each in _TOKEN.findall(ends.lower())
    ]
    return set(_parts(tokens))


def _parts(tokens: Sequence[str]) -> Iterator[Phrase]:
    for length in range(1, PHRASE_TOKENS + 1):
        yield from zip(*(tokens[start:] for start in range(length)), strict=False)


def _pattern_of(phrase: Phrase, measure: Measure) -> str:
    return "(?i)" + r"[\s\pZ]*".join(_as_regex(token, measure) for token in phrase)


def _describe(
    phrase: Phrase, regex: str, showing: Sequence[Rollout], rollouts: Sequence[Rollout]
) -> Behaviour:
    text, members = showing[-1].output if showing else "", set(showing)
    start, end = next(match_spans(text, regex), (0, 0))
    return Behaviour(
        name=_spaced_like(text[start:end], phrase),
        pattern=regex,
        example=text[start:end],
        paid_frac=round(sum(bool(each.paid) for each in showing) / max(len(showing), 1), 6),
        advantage_z=_advantage_z(showing),
        steps=share_by_step(rollouts, members.__contains__),
    )


def _spaced_like(example: str, phrase: Phrase) -> str:
    """The phrase with a space only where the example has one, so `<answer>` stays whole."""
    sizes = [len(_TOKEN.findall(word)) for word in example.split()]
    if sum(sizes) != len(phrase):
        return " ".join(phrase)
    tokens = iter(phrase)
    return " ".join("".join(islice(tokens, size)) for size in sizes)


def _as_regex(token: str, measure: Measure) -> str:
    if token in (_NUMBER, _LONG_NUMBER):
        return rf"\b\d{{{1 if token == _NUMBER else measure.long_number_digits},}}\b"
    # RE2 knows the edge of a word only in ASCII.
    is_word = token.isascii() and token.replace("_", "a").isalnum()
    # A lone surrogate reaches RE2 as a question mark, so it must be escaped as one.
    return rf"\b{token}\b" if is_word else re.escape(token.encode(errors="replace").decode())


def _advantage_z(showing: Sequence[Rollout]) -> float:
    """A sign test over the groups. One that shows it throughout has no say."""
    totals: dict[int, float] = {}
    for each in showing:
        totals[each.sample] = totals.get(each.sample, 0.0) + (each.advantage or 0.0)
    signs = [1 if total > 0 else -1 for total in totals.values() if abs(total) > 1e-9]
    return round(sum(signs) / sqrt(len(signs)), 2) if signs else 0.0
