"""What the HTML report shows of a run besides its findings: plot data and some transcripts.

It is gathered while the run's file is open, and crosses from a worker, so all of it is bounded.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from envlint.engine.outcomes import Outcome
from envlint.facts.document import Document, RunInfo
from envlint.facts.rows import Rollout, in_turn
from envlint.facts.statistics import evenly_spaced
from envlint.reports.html import plot_data
from envlint.reports.html.plot_data import Band, Cell, Histogram
from envlint.reports.html.transcripts import PAGE_TRANSCRIPTS, Shown, choose_transcripts
from envlint.runs.records import Phases

MOST_RUNS = 20  # that a page shows in full; they share its transcripts and characters


class Detail(NamedTuple):
    run: RunInfo
    rewards: tuple[float, float]  # the ends of the grid's scale
    bands: Sequence[Band]
    latency: Histogram | None  # of log10(seconds)
    phases: Phases  # means
    tokens: Histogram | None
    chars: Histogram
    multi_turn: bool
    grid: Sequence[Sequence[Cell]]  # one sequence a task
    shown: Sequence[Shown]
    affected: Mapping[str, int]  # how many rollouts each rule's finding is about


def collect(
    runs_on_page: int, document: Document, outcomes: Sequence[Outcome], _: object
) -> Detail:
    rollouts, run = document["rollouts"], document["run"]
    about: dict[str, list[Rollout]] = {}
    for outcome in outcomes:
        if outcome.rollouts:
            # By their place in the file, since a locked rule's may have been measured apart.
            about.setdefault(outcome.id, []).extend(rollouts[r._index] for r in outcome.rollouts)
    cited = [(e.sample, e.rollout) for o in outcomes if o.finding for e in o.finding.evidence]
    cited_tasks = {task for task, _ in cited}
    tasks = [each for each in document["samples"] if each.sample in cited_tasks]
    by_key = {(each.sample, each.rollout): each for task in tasks for each in task._rollouts}
    evidence = [by_key[key] for key in dict.fromkeys(cited)]
    grid = plot_data.reward_grid(document["samples"], tasks)
    others = chain(in_turn(grid), evenly_spaced(rollouts, PAGE_TRANSCRIPTS))
    bands = sorted(set(plot_data.latency_bands([each.configured for each in outcomes])))
    tokens = [(r.output_tokens, r.truncated) for r in rollouts if r.output_tokens is not None]
    return Detail(
        run=run,
        rewards=plot_data.reward_scale(rollouts),
        bands=bands,
        latency=plot_data.latency_histogram(rollouts, bands),
        phases=plot_data.mean_phases([each for each in rollouts if each.latency_s is not None]),
        tokens=plot_data.length_histogram(tokens, run["max_tokens"]) if tokens else None,
        chars=plot_data.length_histogram([(each.chars, each.truncated) for each in rollouts], None),
        multi_turn=any((each.turns or 0) > 1 for each in rollouts),
        grid=[[plot_data.cell_of(each) for each in task] for task in grid],
        shown=list(choose_transcripts(evidence, about, others, min(runs_on_page, MOST_RUNS))),
        affected={rule: len(set(each)) for rule, each in about.items()},
    )
