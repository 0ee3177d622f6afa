"""The grid of reward by task and rollout."""

from collections.abc import Mapping, Sequence

from envlint.engine.baseline import mean_reward
from envlint.facts.rows import Rollout, Sample
from envlint.records import Record
from envlint.reports.html import limits

Key = tuple[int, int]  # a task's number, and a rollout's place in it

SHADES = 5


class Cell(Record):
    key: Key
    reward: float | None
    truncated: bool
    error: bool


class Column(Record):
    task: int
    step: int | None
    cells: Sequence[Cell]
    is_whole: bool
    mean: float | None
    earlier_mean: float | None  # of the same task in the baseline


class Grid(Record):
    columns: Sequence[Column]
    levels: Sequence[float]  # the rewards in it, in order


def cell_of(rollout: Rollout) -> Cell:
    key = rollout.sample, rollout.rollout
    return Cell(key, rollout.reward, bool(rollout.truncated), rollout.error is not None)


def grid_of(tasks: Sequence[Sample], earlier: Mapping[int, float]) -> Grid:
    columns = [
        Column(
            task=task.sample,
            step=task.step,
            cells=list(map(cell_of, _drawn(task))),
            is_whole=len(task.rollouts) <= limits.GRID_ROLLOUTS,
            mean=mean_reward(task),
            earlier_mean=earlier.get(task.digest),
        )
        for task in tasks
    ]
    # It takes in 0, so that a run whose rewards are all high does not look half failed.
    levels = {0.0, *(cell.reward for each in columns for cell in each.cells if cell.reward)}
    return Grid(columns, sorted(levels if len(levels) > 1 else {0.0, 1.0}))


def shades(column: Column, levels: Sequence[float]) -> dict[float, int]:
    """Rewards are shaded by their rank, so that neither a close pair nor an outlier hides a gap.

    Those of one task are then moved apart, since one shade must mean that it has no signal.
    """
    rewards = sorted({cell.reward for cell in column.cells if cell.reward is not None})
    if len(rewards) > SHADES:
        return {each: _by_rank(each, rewards) for each in rewards}
    found, lowest = {}, 0
    for place, reward in enumerate(rewards):
        highest = SHADES - (len(rewards) - place)
        found[reward] = min(max(_by_rank(reward, levels), lowest), highest)
        lowest = found[reward] + 1
    return found


def _by_rank(reward: float, levels: Sequence[float]) -> int:
    return round((SHADES - 1) * levels.index(reward) / (len(levels) - 1))


def _drawn(task: Sample) -> list[Rollout]:
    """Of too many rollouts, the best and the worst are kept, or the task might look flat."""
    scored = sorted(
        (each for each in task.rollouts if each.reward is not None), key=lambda r: r.reward or 0
    )
    wanted = list(dict.fromkeys([*scored[:1], *scored[-1:], *task.rollouts]))
    return sorted(wanted[: limits.GRID_ROLLOUTS], key=lambda each: each.rollout)
