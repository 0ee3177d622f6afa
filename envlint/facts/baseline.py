"""How a run differs from an earlier one, measured against what sampling alone would do."""

from collections import defaultdict
from collections.abc import Callable
from math import copysign, log, sqrt
from statistics import fmean

from envlint.facts.document import Baseline, Change, Changes, Document, RunInfo, Stats
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout
from envlint.facts.statistics import as_normal, variance
from envlint.records import Record

_CERTAIN_Z = 99.0


class Figure(Record):
    """One figure of a run: its mean, and each task's own."""

    overall: float
    by_task: dict[tuple[int, int], float]
    rollouts: int
    variance: float  # of one rollout


class Summary(Record):
    """All that a comparison needs of the earlier run; small enough to send to a worker."""

    run: RunInfo
    stats: Stats
    figures: dict[str, Figure | None]


def summarise(document: Document) -> Summary:
    has_errors = document["stats"]["errors"] is not None
    has_cuts = document["stats"]["truncated"] is not None
    figures = {
        "latency_s": _figure(document, lambda r: None if r.error else r.latency_s),
        "log latency_s": _figure(document, lambda r: None if r.error else r.latency_s, scale=log),
        "error_frac": _figure(document, lambda r: bool(r.error) if has_errors else None),
        "truncated_frac": _figure(document, lambda r: bool(r.truncated) if has_cuts else None),
        "reward": _figure(document, lambda r: None if r.error else r.reward),
    }
    return Summary(document["run"], document["stats"], figures)


def compare(old: Summary, document: Document, measure: Measure) -> Baseline:
    new = summarise(document)

    def change(*names: str) -> Change | None:
        pairs = [(b, a) for n in names if (b := old.figures[n]) and (a := new.figures[n])]
        if not pairs or old.run["dummy"]:
            return None
        scores = [round(_z(*pair, measure), 2) for pair in pairs]
        (before, after), z = pairs[0], max(scores, key=abs)
        return Change(before=round(before.overall, 6), after=round(after.overall, 6), z=z)

    changes = Changes(
        # Logarithms show a general slowdown best, and plain times one that is all in the tail.
        latency_s=change("latency_s", "log latency_s"),
        error_frac=change("error_frac"),
        truncated_frac=change("truncated_frac"),
        reward=change("reward"),
    )
    return Baseline(**old.stats, run=old.run, change=changes)


def _figure(
    document: Document,
    read: Callable[[Rollout], float | None],
    scale: Callable[[float], float] = float,
) -> Figure | None:
    values: list[float] = []
    by_task = defaultdict(list)
    # Tasks pair up by their prompt and gold; those that share both, by their order.
    repeats: dict[int, int] = defaultdict(int)
    for sample in document["samples"]:
        key = sample.digest, repeats[sample.digest]
        repeats[sample.digest] += 1
        for rollout in sample.rollouts:
            if (value := read(rollout)) is not None:
                values.append(value)
                by_task[key].append(scale(value))
    if not values:
        return None
    of_rollouts = variance([each for task in by_task.values() for each in task])
    return Figure(
        fmean(values), {k: fmean(v) for k, v in by_task.items()}, len(values), of_rollouts
    )


def _z(before: Figure, after: Figure, measure: Measure) -> float:
    """Runs over the same tasks are compared task by task, which removes the tasks' own variance."""
    shared = [task for task in before.by_task if task in after.by_task]
    if len(shared) >= measure.paired_frac * max(len(before.by_task), len(after.by_task)):
        differences = [after.by_task[task] - before.by_task[task] for task in shared]
        shift, noise, tasks = fmean(differences), variance(differences) / len(shared), len(shared)
    else:
        old, new = list(before.by_task.values()), list(after.by_task.values())
        shift, noise = fmean(new) - fmean(old), variance(old) / len(old) + variance(new) / len(new)
        tasks = min(len(old), len(new))
    if tasks < measure.few_tasks:
        noise = max(noise, before.variance / before.rollouts + after.variance / after.rollouts)
        tasks = min(before.rollouts, after.rollouts)
    if tasks < 2 or abs(shift) < 1e-12:
        return 0.0
    t = abs(shift) / sqrt(noise) if noise > 1e-24 else _CERTAIN_Z
    return copysign(min(as_normal(t, tasks - 1), _CERTAIN_Z), shift)
