"""Which rollouts are attempts at one task. A producer's id alone does not settle that."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from operator import attrgetter

from envlint.facts.limits import COMPARED_PROMPTS
from envlint.facts.rows import Rollout, Sample
from envlint.record import Record
from envlint.runs.records import Message, Transcript


class TaskKey(Record):
    family: Hashable  # rollouts that differ in this are never one task
    prompt: int  # a hash


# All that `task_key` reads of a row.
task_fields = attrgetter(
    "task_id", "task_key", "step", "env", "evaluation", "seat", "gold", "prompt"
)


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


def join_variants(variants: Mapping[TaskKey, Sample]) -> Iterator[list[Sample]]:
    """Each task as its variants, the shortest prompt first. A prompt that only grew is one task."""
    families: dict[Hashable, list[Sample]] = {}
    for key, sample in variants.items():
        families.setdefault(key.family, []).append(sample)
    for family in families.values():
        if len(family) == 1:
            yield family
        else:
            yield from _split(family)


def grown_rollouts(shortest: Sample, others: Sequence[Sample]) -> list[Rollout]:
    """The rollouts whose prompt is the task's shortest one with something added."""
    start = shortest.first().transcript().prompt
    grown = (each for each in others if _grew_from(start, each.first().transcript().prompt))
    return [rollout for each in grown for rollout in each._rollouts]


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
    prompt, volatile = first.transcript().prompt, first._source.measure.volatile_patterns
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
