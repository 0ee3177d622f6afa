"""Reduce one step to its rollouts' facts and a few figures, before the other steps are known.

Comparing rollouts changes their records, so each look at a growing run unpacks its own.
"""

import pickle
import unicodedata
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, cast

from envlint.facts.limits import CLOSING_CHARS, COMPARED_NAMES, KEPT_LEVELS, LABEL_CHARS
from envlint.facts.measure import Measure
from envlint.facts.pipeline import StreamedRun
from envlint.facts.rewards.groups import scored_in
from envlint.facts.rows import Rollout, Sample
from envlint.facts.source import Locators, Source
from envlint.facts.statistics import evenly_spaced
from envlint.facts.text.golds import gives_gold, read_gold
from envlint.facts.text.leaks import holds_word
from envlint.facts.text.prompts import markers_mentioned
from envlint.readers.transcript import Reader, Transcript
from envlint.records import Record
from envlint.redaction import redact_field

# Reads a rollout again, by its file's name within the run and its locator there.
Fetch = Callable[[str, Hashable], Transcript]

_UNLINKED: Any = None


class _File(Record):
    """All that is still needed of a reader, once its file has been streamed."""

    name: str
    fetch_from: Fetch

    def fetch(self, locator: Hashable) -> Transcript:
        return self.fetch_from(self.name, locator)


def pack(step: StreamedRun, places: Sequence[tuple[str, Hashable]]) -> bytes:
    """`places` has each rollout's file and locator. The records are of no use afterwards."""
    files = []
    for name, pairs in groupby(zip(places, step.rollouts, strict=True), lambda pair: pair[0][0]):
        own, locators = list(pairs), Locators()
        locators.extend([locator for (_, locator), _ in own])
        files.append((name, locators, array("q", [each.fingerprint() for _, each in own])))
    for rollout in step.rollouts:
        rollout.source = rollout.task = _UNLINKED
    return zlib.compress(pickle.dumps((step, files)), 1)


def unpack(packed: bytes, fetch: Fetch, path: str, measure: Measure) -> StreamedRun:
    both: tuple[StreamedRun, Any] = pickle.loads(zlib.decompress(packed))
    step, files = both
    rollouts = iter(step.rollouts)
    for name, locators, fingerprints in files:
        source = Source(cast(Reader, _File(name, fetch)), path, measure, locators, fingerprints)
        for place, rollout in zip(range(len(fingerprints)), rollouts, strict=False):
            rollout.source, rollout.place = source, place
    for sample in step.samples:
        for rollout in sample.rollouts:
            rollout.task = sample
    return step


class Distribution(Record):
    """How a number fell within a step, so that success can be counted once it is defined."""

    mean: float
    levels: "array[float]"
    counts: "array[int]"

    def share(self, holds: Callable[[float], bool]) -> float:
        pairs = zip(self.levels, self.counts, strict=True)
        return sum(count for level, count in pairs if holds(level)) / sum(self.counts)


class Tally(Record):
    rollouts: int
    groups: int
    errors: int
    truncated: int | None
    reward: Distribution | None
    metrics: dict[str, Distribution]
    right_frac: float | None  # by the gold
    format_frac: float | None
    unanswered_frac: float | None
    unanswered_reward: float | None
    chars: float
    prompt_chars: float
    broken_frac: float
    flat_frac: float | None
    info: dict[str, str]


def tally_step(samples: Sequence[Sample], measure: Measure) -> Tally:
    rollouts = [each for sample in samples for each in sample.rollouts]
    scored = scored_in(rollouts)
    cuts = [each.truncated for each in rollouts if each.truncated is not None]
    names = sorted({name for each in scored for name in each.metrics})[:COMPARED_NAMES]
    right = [_is_right(each, measure) for each in scored]
    missed = [each for each, is_right in zip(scored, right, strict=True) if not is_right]
    unanswered = [each.reward or 0.0 for each in missed if _declines(each, measure)]
    return Tally(
        rollouts=len(rollouts),
        groups=len(samples),
        errors=sum(bool(each.error) for each in rollouts),
        truncated=sum(cuts) if cuts else None,
        reward=_distribution([each.reward or 0.0 for each in scored]) if scored else None,
        metrics={n: _distribution([r.metrics[n] for r in scored if n in r.metrics]) for n in names},
        right_frac=_share(right),
        format_frac=_share(_has_whole_format(each, measure) for each in scored),
        unanswered_frac=len(unanswered) / len(scored) if scored else None,
        unanswered_reward=fmean(unanswered) if unanswered else None,
        chars=fmean([each.output_chars for each in rollouts]),
        prompt_chars=fmean([len(each.prompt) for each in samples]),
        broken_frac=fmean([_is_broken(each, measure) for each in rollouts]),
        flat_frac=_share(map(_is_flat, samples)),
        info=_usual_labels([each.first().transcript() for each in samples]),
    )


def _distribution(values: list[float]) -> Distribution:
    counts = Counter(values)
    if len(counts) > KEPT_LEVELS:
        counts = Counter(evenly_spaced(sorted(values), KEPT_LEVELS))
    return Distribution(fmean(values), array("d", counts), array("l", counts.values()))


def _share(flags: Iterable[bool | None]) -> float | None:
    known = [each for each in flags if each is not None]
    return sum(known) / len(known) if known else None


def _has_whole_format(rollout: Rollout, measure: Measure) -> bool | None:
    """The answer's own form, and the tags for the working if the prompt names them."""
    mentioned = markers_mentioned(rollout.transcript().prompt, measure)
    thinking = {each for each in mentioned if measure.thinking_tags.found_in(each.strip("<>"))}
    if not thinking:
        return rollout.meets_format
    return rollout.meets_format is not False and not thinking.isdisjoint(rollout.markers)


def _is_right(rollout: Rollout, measure: Measure) -> bool | None:
    """A reply with no answer is not right, or to stop answering would look like progress."""
    if rollout.gold_kind is None or measure.gold_is != "answer":
        return None
    if rollout.correct is not None or rollout.states_gold:
        return rollout.correct or rollout.states_gold
    row = rollout.transcript()
    gold = read_gold(row.gold, measure)
    return gold is not None and gives_gold(row.text, rollout.task.prompt, gold, measure)


def _declines(rollout: Rollout, measure: Measure) -> bool:
    """It gives no answer. Words are the last resort, since a refusal can be worded in any way."""
    if rollout.empty or not rollout.finished:
        return rollout.empty and not rollout.interrupted and not rollout.truncated
    if rollout.gold_kind in ("number", "letter") and rollout.correct is None:
        return True  # Whatever it says is not of the gold's kind.
    if not rollout.markers and (rollout.meets_format is False or _only_echoes(rollout)):
        return True
    is_short = rollout.chars <= measure.short_answer_chars
    return is_short and measure.refusal_patterns.found_in(rollout.last_reply.lower())


def _only_echoes(rollout: Rollout) -> bool:
    """What passes for its answer is the question's own, as in "I will not add 4 and 5"."""
    answer = rollout.final_answer
    is_number = rollout.gold_kind == "number" and not rollout.task.gold_in_prompt
    return is_number and answer is not None and holds_word(rollout.task.prompt, answer)


def _is_broken(rollout: Rollout, measure: Measure) -> bool:
    if rollout.error or rollout.empty or rollout.loops:
        return True
    tail = rollout.transcript().text[-CLOSING_CHARS:]
    letters = () if tail.isascii() else filter(str.isalpha, set(tail))
    # A character's name starts with that of its script.
    scripts = {unicodedata.name(each, "").partition(" ")[0] for each in letters}
    return len(scripts) >= measure.noise_scripts


def _is_flat(sample: Sample) -> bool | None:
    rewards = [each.reward for each in sample.rollouts if each.reward is not None or each.error]
    return len(set(rewards)) == 1 if len(rewards) > 1 else None


def _usual_labels(tasks: Sequence[Transcript]) -> dict[str, str]:
    labels = Counter(
        (key, str(value))
        for each in tasks
        for key, value in list(each.info.items())[:COMPARED_NAMES]
        if isinstance(value, str | int | float) and len(str(value)) <= LABEL_CHARS
    )
    rarest_first = sorted(labels, key=lambda label: (labels[label], label))
    usual = sorted(dict(rarest_first).items())[:COMPARED_NAMES]
    return {key: redact_field(key, value) for key, value in usual}
