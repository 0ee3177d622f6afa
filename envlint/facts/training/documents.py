"""Reduce each step of a training run to a tally, and build what rules see from the tallies.

Comparing rollouts changes their records, so each snapshot of a growing run unpacks its own.
"""

import pickle
import unicodedata
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from statistics import fmean
from typing import Any, cast

from envlint.facts.document import Document, Measured, Pay, Point, RewardPart, Step
from envlint.facts.limits import (
    CLOSING_CHARS,
    COMPARED_NAMES,
    DISTINCT_VALUES,
    KEPT_LEVELS,
    LABEL_CHARS,
)
from envlint.facts.measure import Measure
from envlint.facts.pipeline import StreamedRun, document_of, row_timing, run_info, run_stats
from envlint.facts.rewards.groups import scored_in
from envlint.facts.rows import Rollout, Sample
from envlint.facts.source import Locators, Source
from envlint.facts.statistics import evenly_spaced
from envlint.facts.tasks import number_tasks
from envlint.facts.text.golds import gives_gold, read_gold
from envlint.facts.text.leaks import holds_word
from envlint.facts.text.prompts import markers_mentioned
from envlint.facts.tool_usage import ToolLog
from envlint.facts.training.behaviours import find_behaviours
from envlint.readers.steps import StepKey
from envlint.readers.transcript import Header, Reader, Transcript
from envlint.records import Record
from envlint.redaction import redact_field

# Reads a rollout again, by its file's name within the run and its locator there.
Fetch = Callable[[str, Hashable], Transcript]

_UNLINKED: Any = None

GOLD = "the gold"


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


@lru_cache(maxsize=8)
def _places(count: int) -> list[int]:
    """Steps of one size share these numbers, to save memory."""
    return list(range(count))


def unpack(packed: bytes, fetch: Fetch, path: str, measure: Measure) -> StreamedRun:
    both: tuple[StreamedRun, Any] = pickle.loads(zlib.decompress(packed))
    step, files = both
    rollouts = iter(step.rollouts)
    for name, locators, fingerprints in files:
        reader = cast(Reader, _File(name, fetch))
        source = Source(reader, path, measure, locators=locators, fingerprints=fingerprints)
        for place, rollout in zip(_places(len(fingerprints)), rollouts, strict=False):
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
    step: Step  # as far as it is known without the rest of the run; its correctness is by the gold
    reward: Distribution | None
    metrics: dict[str, Distribution]


def tally_step(samples: Sequence[Sample], measure: Measure) -> Tally:
    rollouts = [each for sample in samples for each in sample.rollouts]
    scored = scored_in(rollouts)
    cuts = [each.truncated for each in rollouts if each.truncated is not None]
    names = sorted({name for each in scored for name in each.metrics})[:COMPARED_NAMES]
    right = [_is_right(each, measure) for each in scored]
    missed = [each for each, is_right in zip(scored, right, strict=True) if not is_right]
    unanswered = [each.reward or 0.0 for each in missed if _declines(each, measure)]
    reward = _distribution([each.reward or 0.0 for each in scored]) if scored else None
    metrics = {n: _distribution([r.metrics[n] for r in scored if n in r.metrics]) for n in names}
    step = Step(
        measure=_UNLINKED,
        samples=(),
        step=samples[0].step or 0,
        rollouts=len(rollouts),
        groups=len(samples),
        error_frac=fmean([bool(each.error) for each in rollouts]),
        truncated_frac=sum(cuts) / len(rollouts) if cuts else None,
        reward=reward.mean if reward else None,
        metrics={name: each.mean for name, each in metrics.items()},
        correctness=_share(right),
        format_frac=_share(_has_whole_format(each, measure) for each in scored),
        unanswered_frac=len(unanswered) / len(scored) if scored else None,
        unanswered_reward=fmean(unanswered) if unanswered else None,
        chars=fmean([each.output_chars for each in rollouts]),
        prompt_chars=fmean([len(each.prompt) for each in samples]),
        broken_frac=fmean([_is_broken(each, measure) for each in rollouts]),
        flat_frac=_share(map(_is_flat, samples)),
        info=_usual_labels([each.first().transcript() for each in samples]),
    )
    return Tally(step, reward, metrics)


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


def training_documents(
    header: Header,
    path: str,
    tallies: Mapping[StepKey, Tally],
    trained: Iterable[tuple[StepKey, StreamedRun]],
    measure: Measure,
) -> Measured:
    """Both are in the order of their steps. `trained` has the steps that were trained on."""
    runs: dict[str, StreamedRun] = {}
    tasks: dict[StepKey, Sequence[Sample]] = {}
    for key, step in trained:
        so_far = runs.get(key.env) or StreamedRun([], [], ToolLog(), set(), set(), None)
        runs[key.env], tasks[key] = _extended(so_far, step), step.samples
    documents: dict[str, Document] = {}
    for name in sorted(runs):
        own = {key: tally for key, tally in tallies.items() if key.env == name or len(runs) == 1}
        # What is said of the files is said once, and not for each environment.
        about = header._replace(unreadable=()) if documents else header
        _number(runs[name].samples, runs[name].rollouts)
        documents[name] = document_of(runs[name], about, path, measure)
        _add_steps(documents[name], own, tasks, measure)
    if len(documents) == 1:
        return Measured(documents[name])
    return Measured(_joined(list(documents.values()), header, measure), documents)


def _extended(run: StreamedRun, step: StreamedRun) -> StreamedRun:
    run.rollouts.extend(step.rollouts)
    run.samples.extend(step.samples)
    run.tools.extend(step.tools)
    run.mentioned.update(step.mentioned)
    if len(run.info_keys) < DISTINCT_VALUES:
        run.info_keys.update(step.info_keys)
    if step.weights is None:
        return run
    return run._replace(weights={**step.weights, **(run.weights or {})})


def _number(samples: Sequence[Sample], rollouts: Sequence[Rollout]) -> None:
    for sample, number in zip(samples, number_tasks([s.task_id for s in samples]), strict=True):
        sample.sample = number
    for place, rollout in enumerate(rollouts):
        rollout.index, rollout.sample = place, rollout.task.sample


def _add_steps(
    document: Document,
    tallies: Mapping[StepKey, Tally],
    tasks: Mapping[StepKey, Sequence[Sample]],
    measure: Measure,
) -> None:
    """Every step goes by the one `pay` and the one sign of correctness that the run has."""
    parts, steps = document["rewards"], document["steps"]
    trained = [tally for key, tally in tallies.items() if key in tasks]
    source = document["correctness_from"] = _source_of_correctness(trained, parts, measure)
    grader = next((each for each in parts if each["name"] == source), None)
    form = next((each for each in parts if each["role"] == "format"), None)
    for key, tally in tallies.items():
        if key.step is None:
            continue
        paid = _paid_frac(tally, document["pay"])
        right = tally.step.correctness if source == GOLD else _scaled(tally, grader)
        step = tally.step._replace(
            measure=measure,
            samples=tasks.get(key, ()),
            env=key.env or None,
            paid_frac=paid,
            correctness=right,
            unearned_frac=None if paid is None or right is None else paid - right,
            format_frac=_scaled(tally, form) if form else tally.step.format_frac,
        )
        (steps if key in tasks else document["evaluations"]).append(step)
    for part in parts:
        part["steps"] = [
            Point(measure=measure, step=each.step, groups=each.groups, value=value)
            for each in steps
            if (value := each.metrics.get(part["name"])) is not None
        ]
    document["behaviours"] = find_behaviours(document["rollouts"], measure)


def _source_of_correctness(
    tallies: Iterable[Tally], parts: Sequence[RewardPart], measure: Measure
) -> str | None:
    """The gold comes before a sub-reward, which may be the very thing that is hacked."""
    is_declared = bool(measure.success and measure.success.metric)
    readable = [each for each in tallies if (each.step.correctness or 0) >= measure.readable_frac]
    if len(readable) >= measure.trend_steps and not is_declared:
        return GOLD
    roles = ("correctness", "partial_credit")
    return next((p["name"] for role in roles for p in parts if p["role"] == role), None)


def _paid_frac(tally: Tally, pay: Pay) -> float | None:
    above, at_least = pay["above"], pay["at_least"]
    if pay["metric"] in tally.metrics and at_least is not None:
        return tally.metrics[pay["metric"]].share(lambda value: value >= at_least)
    if tally.reward is None or above is None:
        return None
    return tally.reward.share(lambda value: value > above)


def _scaled(tally: Tally, part: RewardPart | None) -> float | None:
    """A sub-reward's mean, from 0 to 1."""
    if part is None or part["name"] not in tally.metrics:
        return None
    lowest = min(part["lowest"], 0.0)
    return (tally.metrics[part["name"]].mean - lowest) / (part["highest"] - lowest or 1.0)


def _joined(documents: Sequence[Document], header: Header, measure: Measure) -> Document:
    """All the rows, numbered as one run. What the reward means is the largest environment's."""
    whole = max(documents, key=lambda each: each["stats"]["rollouts"]).copy()
    whole["steps"] = sorted((s for d in documents for s in d["steps"]), key=lambda s: s.step)
    whole["evaluations"] = [step for each in documents for step in each["evaluations"]]
    whole["samples"] = samples = [sample for each in documents for sample in each["samples"]]
    whole["rollouts"] = rollouts = [rollout for each in documents for rollout in each["rollouts"]]
    _number(samples, rollouts)
    keys = sorted({key for each in documents for key in each["run"]["info_keys"]})
    whole["row_timing"] = timing = row_timing(rollouts)
    whole["run"] = run_info(header, rollouts, timing, keys, measure)
    whole["stats"] = run_stats(header, rollouts, len(samples), timing)
    return whole
