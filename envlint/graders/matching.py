"""Find the task that a saved rollout was of, among the environment's tasks as they are now."""

from collections.abc import Hashable, Sequence

from envlint.graders.caches import cached_message
from envlint.readers import chats
from envlint.readers.transcript import Transcript


def question_of(task: Transcript) -> Hashable:
    """The prompt without its system message, which is often the very thing that was changed."""
    asked = [each for each in task.prompt if each.role != "system"] or task.prompt
    return tuple(" ".join(each.text.split()) for each in asked)


def match_tasks(saved: Sequence[Transcript], tasks: Sequence[Transcript]) -> list[int | None]:
    """By prompt; and where tasks share one, as games do, by all else that they have."""
    by_question: dict[Hashable, list[int]] = {}
    for place, task in enumerate(tasks):
        by_question.setdefault(question_of(task), []).append(place)

    def best(old: Transcript) -> int | None:
        def likeness(place: int) -> tuple[bool, ...]:
            new = tasks[place]
            has_same_system = [m.text for m in old.prompt] == [m.text for m in new.prompt]
            signs = has_same_system, _has_same_media(old, new), is_unchanged(old, new)
            return *signs, new.gold == old.gold, new.task_id == old.task_id

        return max(by_question.get(question_of(old), ()), key=likeness, default=None)

    return list(map(best, saved))


def is_unchanged(old: Transcript, new: Transcript) -> bool:
    """Of two tasks with one prompt. A saved run may have no metadata, or more than the task had."""
    has_same_info = all(old.info.get(key, value) == value for key, value in new.info.items())
    return old.gold == new.gold and has_same_info and _has_same_media(old, new)


def _has_same_media(old: Transcript, new: Transcript) -> bool:
    return _media(old) in (_media(new), _media_as_cached(new))


def _media(task: Transcript) -> list[int]:
    return [each.media for each in task.prompt if each.has_media]


def _media_as_cached(task: Transcript) -> list[int]:
    return [chats.message(cached_message(each)).media for each in task.prompt if each.has_media]
