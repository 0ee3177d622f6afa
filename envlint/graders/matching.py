"""Find the task that a saved rollout was of, among the grader's tasks as they are now."""

from collections.abc import Hashable, Sequence
from math import inf

from envlint.facts.document import Document
from envlint.graders.caches import cached_message
from envlint.graders.protocol import Grader, Target
from envlint.readers import chats
from envlint.readers.datasets import Rows, rows_of
from envlint.readers.transcript import Transcript

_MOST_TASKS = 20_000  # that are searched for a prompt, where a taskset can be endless

Places = list[int | None]


def question_of(task: Transcript) -> Hashable:
    """The prompt without its system message, which is often the very thing that was changed."""
    asked = [each for each in task.prompt if each.role != "system"] or task.prompt
    return tuple(" ".join(each.text.split()) for each in asked)


def prompt_texts(task: Transcript) -> tuple[str, ...]:
    return tuple(each.text for each in task.prompt)


def find_tasks(grader: Grader, saved: Sequence[Transcript]) -> tuple[list[Transcript], Places]:
    """As many of the grader's tasks as it takes, and the place of each saved one among them."""
    most = inf if grader.traits.is_finite else max(_MOST_TASKS, len(saved))
    size = len(saved)
    while True:
        tasks = grader.tasks(size)
        places = match_tasks(saved, tasks)
        # Tasks can share a prompt, so a match with another gold may not be the last word.
        pairs = zip(saved, places, strict=True)
        are_found = all(n is not None and is_unchanged(old, tasks[n]) for old, n in pairs)
        if are_found or len(tasks) < size or size >= most:
            return tasks, places
        size = int(min(8 * size, most))


def match_tasks(saved: Sequence[Transcript], tasks: Sequence[Transcript]) -> Places:
    """By prompt; and where tasks share one, as games do, by all else that they have."""
    by_question: dict[Hashable, list[int]] = {}
    for place, task in enumerate(tasks):
        by_question.setdefault(question_of(task), []).append(place)
        by_question.setdefault(_prompt_and_gold(task), []).append(place)

    def best(old: Transcript) -> int | None:
        def likeness(place: int) -> tuple[bool, ...]:
            new = tasks[place]
            has_same_system = prompt_texts(old) == prompt_texts(new)
            signs = has_same_system, _has_same_media(old, new), is_unchanged(old, new)
            return *signs, new.gold == old.gold, new.task_id == old.task_id

        places = by_question.get(_prompt_and_gold(old)) or by_question.get(question_of(old), [])
        return max(places, key=likeness, default=None)

    return list(map(best, saved))


def is_unchanged(old: Transcript, new: Transcript) -> bool:
    """Of two tasks with one prompt. A saved run may have no metadata, or more than the task had."""
    has_same_info = all(old.info.get(key, value) == value for key, value in new.info.items())
    return old.gold == new.gold and has_same_info and _has_same_media(old, new)


def _prompt_and_gold(task: Transcript) -> Hashable:
    return prompt_texts(task), task.gold


def _has_same_media(old: Transcript, new: Transcript) -> bool:
    return _media(old) in (_media(new), _media_as_cached(new))


def _media(task: Transcript) -> list[int]:
    return [each.media for each in task.prompt if each.has_media]


def _media_as_cached(task: Transcript) -> list[int]:
    return [chats.message(cached_message(each)).media for each in task.prompt if each.has_media]


def with_tasks_of(run: Document, path: str, target: Target) -> Target:
    """A grader that has no tasks, and is given no table, takes a saved run's tasks."""
    if target.data is not None:
        return target
    tasks = [each.first().transcript() for each in run["samples"]]
    column = run["run"]["columns"].get("gold", "answer").rpartition(".")[2]
    columns = {"prompt": ["prompt"], "gold": [column] * any(each.gold for each in tasks)}
    return target._replace(data=Rows(path, rows_of(tasks, column)), columns=columns)
