"""Which of a run's tasks and rollouts get a place on the page."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

from envlint.facts.rows import Rollout, Sample, in_turn
from envlint.facts.statistics import evenly_spaced
from envlint.reports.html import limits
from envlint.reports.html.transcripts import Shown


def tasks_to_draw(tasks: Sequence[Sample], quoted: Iterable[Rollout]) -> list[Sample]:
    """The tasks that findings quote and an even sample of the others, in order."""
    chosen = set(islice(dict.fromkeys(each._task for each in quoted), limits.GRID_TASKS))
    others = [each for each in tasks if each not in chosen]
    chosen.update(evenly_spaced(others, limits.GRID_TASKS - len(chosen)))
    return sorted(chosen, key=lambda each: (each.step or 0, each.sample))


def extremes(task: Sample) -> list[Rollout]:
    """The best and the worst paid, which make the most telling pair."""
    scored = [each for each in task._rollouts if each.reward is not None] or task._rollouts
    best = max(scored, key=lambda each: each.reward or 0)
    worst = min(scored, key=lambda each: (each.reward or 0, each is best))
    return [best] if worst is best else [best, worst]


def extremes_first(tasks: Sequence[Sample]) -> Iterator[Rollout]:
    """A pair of each task, and then the rest. Any number of the first spans the whole run."""
    scattered = [tasks[at] for at in sorted(range(len(tasks)), key=lambda at: f"{at:08b}"[::-1])]
    yield from chain.from_iterable(map(extremes, scattered))
    yield from in_turn(task._rollouts[: limits.GRID_ROLLOUTS] for task in scattered)


def spread(rollouts: Sequence[Rollout]) -> list[Rollout]:
    return evenly_spaced(rollouts, limits.RUN_TRANSCRIPTS)


def within_budget(
    quoted: Collection[Rollout],
    of_findings: Iterable[Sequence[Rollout]],
    others: Iterable[Rollout],
    runs_on_page: int,
    show: Callable[[Rollout, int], Shown],
) -> Iterator[Shown]:
    """All that are quoted, and then what fits. `show` cuts a rollout to so many characters."""
    full_runs = min(runs_on_page, limits.FULL_RUNS)
    held = max(limits.GATHERED_TRANSCRIPTS // runs_on_page, limits.FEWEST_TRANSCRIPTS)
    most = min(limits.RUN_TRANSCRIPTS, limits.PAGE_TRANSCRIPTS // full_runs, held)
    room = limits.PAGE_CHARS // full_runs
    size = min(room // max(len(quoted), 8), limits.TRANSCRIPT_CHARS)
    partners = (each for rollout in quoted for each in extremes(rollout._task))
    flagged = list(in_turn([evenly_spaced(each, most) for each in of_findings]))
    # By turns, so that however soon the room runs out, there is something to compare with.
    rest = in_turn([flagged, list(others)])
    for count, rollout in enumerate(dict.fromkeys(chain(quoted, partners, rest))):
        if count >= len(quoted) and (count >= most or room < size):
            return
        shown = show(rollout, size)
        room -= shown.size()
        yield shown
