"""Which rollouts are attempts at one task, and which tasks a data set holds more than once."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from envlint.facts.limits import COMPARED_PROMPTS
from envlint.facts.measure import Measure
from envlint.facts.rewards.groups import own_times
from envlint.facts.rows import Rollout, Sample
from envlint.readers.transcript import Message, Transcript
from envlint.records import Record


class TaskKey(Record):
    family: Hashable  # rollouts that differ in this are never one task
    prompt: int  # a hash


def task_key(row: Transcript, declared_gold: str) -> TaskKey:
    prompt = hash(tuple([(m.role, m.text, m.media) for m in row.prompt]))
    # With no id, nothing suggests that two different prompts belong together.
    identity = row.task_key or (prompt if row.task_id is None else None)
    return TaskKey(
        (
            row.step,
            row.env,
            row.evaluation,
            row.seat,
            row.task_id,
            identity,
            hash((row.gold, declared_gold)),
        ),
        prompt,
    )


def form_tasks(variants: Mapping[TaskKey, Sample], measure: Measure) -> list[Sample]:
    samples = []
    for sample, *others in _join_variants(variants):
        if others:
            for rollout in _grown_rollouts(sample, others):
                rollout.prompt_grew = True
            sample.rollouts += [each for other in others for each in other.rollouts]
            sample.rollouts.sort(key=lambda each: each.index)
        samples.append(sample)
    samples.sort(key=lambda each: each.first().index)
    for sample, number in zip(samples, number_tasks([s.task_id for s in samples]), strict=True):
        sample.sample = number
        for place, rollout in enumerate(sample.rollouts):
            rollout.task, rollout.sample, rollout.rollout = sample, number, place
    # Rollouts waited for those that the producer ran with them, whatever their prompts.
    batches: dict[object, list[Rollout]] = {}
    for sample in samples:
        key = sample.sample if sample.task_id is None else (sample.step, sample.task_id)
        batches.setdefault(key, []).extend(sample.rollouts)
    for batch in batches.values():
        for rollout, seconds in list(own_times(batch, measure)):
            rollout.latency_s = seconds
    return samples


def record_duplicates(samples: Sequence[Sample]) -> None:
    golds: dict[int | None, set[str | None]] = {}  # by prompt
    for sample in samples:
        golds.setdefault(sample.prompt_hash, set()).add(sample.gold)
    for sample in samples:
        # In a game the environment's turns tell tasks apart, so only single replies count.
        if sample.prompt_hash is not None and len(golds[sample.prompt_hash]) > 1:
            sample.shares_prompt = not _is_agent(sample)
    for sample, original in _duplicates(samples, golds):
        sample.duplicate_of = original.sample


def _join_variants(variants: Mapping[TaskKey, Sample]) -> Iterator[list[Sample]]:
    """Each task as its variants, the shortest prompt first. A prompt that only grew is one task."""
    families: dict[Hashable, list[Sample]] = {}
    for key, sample in variants.items():
        families.setdefault(key.family, []).append(sample)
    for family in families.values():
        if len(family) == 1:
            yield family
        else:
            yield from _split(family)


def _grown_rollouts(shortest: Sample, others: Sequence[Sample]) -> list[Rollout]:
    """The rollouts whose prompt is the task's shortest one with something added."""
    start = shortest.first().transcript().prompt
    grown = (each for each in others if _grew_from(start, each.first().transcript().prompt))
    return [rollout for each in grown for rollout in each.rollouts]


def number_tasks(ids: Sequence[int | str | None]) -> list[int]:
    """The producer's id where that is a number and comes first; otherwise a number that is free."""
    reserved = {each for each in ids if isinstance(each, int)}
    numbers, used, free = [], set(), 0
    for each in ids:
        if isinstance(each, int) and each not in used:
            used.add(each)
            numbers.append(each)
            continue
        while free in reserved:
            free += 1
        numbers.append(free)
        free += 1
    return numbers


def _split(family: list[Sample]) -> list[list[Sample]]:
    def length(sample: Sample) -> int:
        return sum(len(message.text) + 1 for message in sample.first().transcript().prompt)

    family = sorted(family, key=length)
    if family[0].first().transcript().task_key:  # The producer vouches for it.
        return [family]
    tasks: list[list[Sample]] = []
    starts: list[Sequence[Message]] = []
    for sample in family:
        prompt = _steady_prompt(sample)
        grown = next((i for i, start in enumerate(starts) if _grew_from(start, prompt)), None)
        if grown is not None:
            tasks[grown].append(sample)
            continue
        tasks.append([sample])
        if len(starts) < COMPARED_PROMPTS:
            starts.append(prompt)
    return tasks


def _steady_prompt(sample: Sample) -> Sequence[Message]:
    """Where the gold agrees as well as the id, a session's id or a clock makes no other task."""
    first = sample.first()
    prompt, volatile = first.transcript().prompt, first.source.measure.volatile_patterns
    if not sample.gold:
        return prompt
    return [each._replace(text=volatile.masked_in(each.text.lower())) for each in prompt]


def _grew_from(start: Sequence[Message], prompt: Sequence[Message]) -> bool:
    """Whether each message of `start` stands in the prompt, in order, alone or with more text."""
    later = iter(prompt)
    return all(any(_holds(message, part) for message in later) for part in start)


def _holds(message: Message, part: Message) -> bool:
    if (message.role, message.media) != (part.role, part.media):
        return False
    before, found, after = message.text.partition(part.text) if part.text else ("", "-", "")
    # "Add 1 and 1" did not grow into "Add 1 and 10".
    return bool(found) and not (before[-1:].isalnum() or after[:1].isalnum())


def _duplicates(
    samples: Sequence[Sample], golds: Mapping[int | None, set[str | None]]
) -> Iterator[tuple[Sample, Sample]]:
    """Each task that repeats an earlier one, with that one."""
    uses = Counter(sample.prompt_hash for sample in samples)
    wordings = Counter(sample.wording_hash for sample in samples)
    first: dict[object, Sample] = {}
    for sample in (each for each in samples if wordings[each.wording_hash] > 1):
        is_one_opening = len(golds) == 1 and not sample.gold
        if sample.prompt_hash is None or sample.blank_prompt or is_one_opening:
            continue
        hides_turns = any(each.hides_replies for each in sample.rollouts)
        is_agent = _is_agent(sample)
        is_game = any((each.tool_replies or 0) > (each.tool_calls or 0) for each in sample.rollouts)
        golds_differ = len(golds[sample.prompt_hash]) > 1
        is_opening = golds_differ or hides_turns or uses[sample.prompt_hash] > len(samples) / 2
        # What tells such tasks apart is hidden: an opening is shared, and a secret is drawn.
        has_secret = is_game or (is_agent and is_opening and not sample.info_hash)
        if has_secret and (golds_differ or not sample.gold):
            continue
        hidden = sample.info_hash if is_agent or not sample.gold else None
        key = (sample.wording_hash, sample.step, sample.seat, hidden)
        if first.setdefault(key, sample) is not sample:
            yield sample, first[key]


def _is_agent(sample: Sample) -> bool:
    return any(each.tool_replies or each.hides_replies for each in sample.rollouts)
