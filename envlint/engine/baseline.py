"""Which earlier run a run is compared with, and which of its findings are new or fixed."""

import operator
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from math import fsum
from statistics import fmean

from envlint.engine.results import Comparison, Curve, RunReport, rules_with_findings
from envlint.engine.summaries import curves_of
from envlint.facts import document
from envlint.facts.baseline import Summary, compare, summarise
from envlint.facts.document import Document, Measured, RunInfo
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout, Sample
from envlint.policy.accepted import same_name
from envlint.readers.transcript import PHASES, Phases
from envlint.records import Record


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
        rewards={t.digest: reward for t in tasks if (reward := mean_reward(t)) is not None},
        curves=curves_of(run),
    )


def mean_reward(task: Sample) -> float | None:
    rewards = [each.reward for each in task.rollouts if each.reward is not None]
    return fmean(rewards) if rewards else None


def mean_phases(rollouts: Sequence[Rollout]) -> Phases:
    timed = [each for each in rollouts if each.latency_s is not None]
    columns = ([getattr(each, name) for each in timed] for name in PHASES)
    recorded = ([value for value in column if value is not None] for column in columns)
    return Phases(*(fsum(values) / len(timed) if values else None for values in recorded))


class Baseline(Record):
    summary: Summary
    report: RunReport
    outline: Outline

    def facts_beside(self, later: Document, measure: Measure) -> document.Baseline:
        return compare(self.summary, later, measure)

    def compared_with(self, now: RunReport, info: RunInfo) -> Comparison:
        old = self.report
        found_before = rules_with_findings(old)
        still_open = {*rules_with_findings(now), *(each.rule for each in now.not_checked)}
        # A run in which everything failed shows no fault but that one, and has fixed none.
        all_failed = now.stats is not None and now.stats["errors"] == now.stats["rollouts"]
        judged = {each.name for each in now.checks if each.status != "N/A" and not all_failed}
        return Comparison(
            path=old.path,
            env_id=old.env_id,
            model=old.model,
            concurrency=old.concurrency,
            timed_alike=self.summary.run["includes_group_wait"] == info["includes_group_wait"],
            stats=self.summary.stats,
            checks=old.checks,
            new=list(dict.fromkeys(f.rule for f in now.findings if f.rule not in found_before)),
            fixed=[
                rule
                for rule in found_before
                if rule not in still_open and rule.partition("/")[0] in judged
            ],
        )


def as_baseline(run: Measured, report: RunReport) -> Baseline:
    return Baseline(summarise(run.document), report, outline_of(run))


class Identity(Record):
    """Enough of a run to tell what it is a run of."""

    path: str
    env_id: str | None
    model: str | None
    tasks: frozenset[int]


class Baselines(Record):
    """What `--baseline` names."""

    runs: Sequence[Identity]
    failures: Sequence[str] = ()  # why its other runs could not be read
    held: Baseline | None = None  # its only run, read at once, since the file may not last
    is_chosen: bool = False  # the user named that very run, to compare with one other


def identity_of(path: str, document: Document) -> Identity:
    tasks = frozenset(each.digest for each in document["samples"])
    return Identity(path, document["run"]["env_id"], document["run"]["model"], tasks)


def pair(
    baselines: Baselines, run: Identity, paired_frac: float
) -> tuple[Identity | None, str | None]:
    """The run to show beside this one; and why, if so, no change since it is a regression."""

    def shares_tasks(earlier: Identity) -> bool:
        shared, fewest = earlier.tasks & run.tasks, min(len(earlier.tasks), len(run.tasks))
        return len(shared) >= max(paired_frac * fewest, 1)

    def is_related(earlier: Identity) -> bool:
        if not (earlier.env_id and run.env_id):
            return baselines.is_chosen or shares_tasks(earlier)
        is_renamed = baselines.is_chosen and shares_tasks(earlier)
        return is_renamed or same_name(earlier.env_id) == same_name(run.env_id)

    def closeness(earlier: Identity) -> tuple[bool, bool, int]:
        names = (reversed(each.replace("\\", "/").split("/")) for each in (earlier.path, run.path))
        same_ending = list(takewhile(bool, map(operator.eq, *names)))
        return bool(earlier.env_id), earlier.model == run.model, len(same_ending)

    others = [
        each for each in baselines.runs if baselines.is_chosen or not _is_same_file(each, run)
    ]
    if related := list(filter(is_related, others)):
        return max(reversed(related), key=closeness), None
    if baselines.is_chosen:
        return others[0], "the baseline is of another environment, with other tasks"
    reason = f"the baseline has no other run of {run.env_id or 'the same tasks'}"
    return None, "; ".join([reason, *baselines.failures[:1]])


def _is_same_file(first: Identity, second: Identity) -> bool:
    return os.path.realpath(first.path) == os.path.realpath(second.path)
