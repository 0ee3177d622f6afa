"""Choose the tasks to probe, and find each a whole right reply where the user has given any."""

from collections.abc import Mapping, Sequence

from envlint.errors import EnvlintError
from envlint.facts.rows import Rollout
from envlint.graders.matching import find_tasks
from envlint.graders.protocol import Grader, Target, turns_of
from envlint.probes.right_answers import Example
from envlint.readers import chats, values
from envlint.readers.columns import listed
from envlint.readers.datasets import open_dataset
from envlint.readers.transcript import Transcript

Examples = Sequence[tuple[Transcript, Example]]  # each with its task, as some other file has that


def paid_in(saved: Sequence[Rollout], most: int) -> Examples:
    """For each task the best template: a success that gives the gold, in the fewest turns."""
    paid = [each for each in saved if each.best_paid and each.finished and not each.hides_replies]
    paid.sort(key=lambda each: (not each.correct, each.turns or 1, -(each.reward or 0)))
    best = sorted({e.sample: e for e in reversed(paid)}.values(), key=lambda each: each.sample)
    chosen = best[:: max(len(best) // most, 1)][:most]
    return [
        (each.transcript(), Example(turns, is_declared=False, is_gold=bool(each.correct)))
        for each in chosen
        if (turns := turns_of(each.transcript().messages))
    ]


def listed_in_table(target: Target, most: int) -> Examples:
    """For a grader that has tasks of its own, a table only supplies right replies."""
    if not isinstance(target.data, str):
        return []
    if not target.right:
        raise EnvlintError(
            f"{target.name} has its own tasks, so --data needs --right COLUMN; "
            "a function is named as rewards.py:accuracy"
        )
    with open_dataset(target.data) as dataset:
        fields = dataset.fields(target.columns, target.right)
        tasks = dataset.tasks(dataset.rows(most), fields, target.right)
    return [(task, found) for task in tasks if (found := _declared(task, target.right))]


def choose_tasks(
    grader: Grader, target: Target, known: Examples, most: int
) -> tuple[dict[int, Transcript], Mapping[int, Example]]:
    """The tasks by their places among the grader's, and the examples by their numbers here."""
    if known:
        _, places = find_tasks(grader, [task for task, _ in known])
        found = {n: each for n, (_, each) in zip(places, known, strict=True) if n is not None}
        tasks = grader.tasks(max(most, *(n + 1 for n in found), 0))
        chosen = sorted(list(dict.fromkeys([*found, *range(len(tasks))]))[:most])
    else:
        found, tasks = {}, grader.tasks(most, spread=True)
        chosen = list(range(len(tasks)))
    if not tasks:
        raise EnvlintError(f"{target.name} has no tasks")
    if target.right:
        found |= {n: each for n in chosen if (each := _declared(tasks[n], target.right))}
        if not any(each.is_declared for each in found.values()):
            columns = f"; {listed(list(tasks[0].info))}" if tasks[0].info else ""
            raise EnvlintError(f"--right: no task of {target.name} has '{target.right}'{columns}")
    examples = {number: found[place] for number, place in enumerate(chosen) if place in found}
    return {place: tasks[place] for place in chosen}, examples


def _declared(task: Transcript, column: str) -> Example | None:
    """The cell holds a reply, or its messages."""
    cell = task.info.get(column)
    is_chat = isinstance(cell, list) and all(isinstance(m, dict) and "role" in m for m in cell)
    cell = cell if is_chat or isinstance(cell, dict) else values.gold(cell)
    turns = turns_of(chats.messages(cell, "assistant"))
    has_words = any(each.message.with_calls.strip() for each in turns)
    return Example(turns, is_declared=True) if has_words else None
