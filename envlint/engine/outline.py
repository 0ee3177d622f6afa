"""What it takes to draw a baseline behind a later run, once the baseline's file is closed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum

from envlint.engine.curves import curves_of
from envlint.engine.results import Curve
from envlint.facts.document import Measured
from envlint.facts.rows import Rollout, Sample
from envlint.facts.statistics import mean
from envlint.record import Record
from envlint.runs.records import PHASES, Phases


class Outline(Record):
    latencies: Mapping[float, int]  # how many rollouts have each value
    tokens: Mapping[float, int]
    chars: Mapping[float, int]
    phases: Phases  # means
    rewards: Mapping[int, float]  # each task's mean, by the digest of its prompt and gold
    curves: Sequence[Curve]


def outline_of(run: Measured) -> Outline:
    rollouts, tasks = run.document["rollouts"], run.document["samples"]
    return Outline(
        # Rounded, so that a long run has few values to send to a worker.
        latencies=Counter(round(r.latency_s, 3) for r in rollouts if r.latency_s is not None),
        tokens=Counter(r.output_tokens for r in rollouts if r.output_tokens is not None),
        chars=Counter(each.chars for each in rollouts),
        phases=mean_phases(rollouts),
        rewards={t._digest: reward for t in tasks if (reward := mean_reward(t)) is not None},
        curves=curves_of(run),
    )


def mean_reward(task: Sample) -> float | None:
    rewards = [each.reward for each in task._rollouts if each.reward is not None]
    return mean(rewards) if rewards else None


def mean_phases(rollouts: Sequence[Rollout]) -> Phases:
    timed = [each for each in rollouts if each.latency_s is not None]
    columns = ([getattr(each, name) for each in timed] for name in PHASES)
    recorded = ([value for value in column if value is not None] for column in columns)
    return Phases(*(fsum(values) / len(timed) if values else None for values in recorded))
