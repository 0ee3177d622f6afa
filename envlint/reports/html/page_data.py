"""What the HTML report shows of a run besides its findings: plot data and some transcripts.

It is gathered while the run's file is open, and crosses from a worker, so all of it is bounded.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from envlint.engine.comparison import Baseline
from envlint.engine.outcomes import Outcome
from envlint.engine.results import Curve, Evidence
from envlint.facts.document import Document, RunInfo
from envlint.facts.rows import Rollout
from envlint.reports.html import choosing, curves, probe_grid, reward_grid
from envlint.reports.html.messages import label
from envlint.reports.html.plot_data import Distributions, distributions_of
from envlint.reports.html.transcripts import Shown, show

Topic = tuple[str, str | None]  # a finding's rule and subject


class Cited(NamedTuple):
    """The rollouts that one finding is about."""

    name: str  # of its filter, in an address
    total: int
    on_page: int


class PageData(NamedTuple):
    run: RunInfo
    weights: Mapping[str, float | None]  # of the sub-rewards
    distributions: Distributions
    rewards: reward_grid.Grid
    probes: probe_grid.Grid | None
    earlier_curves: Sequence[Curve]
    shown: Mapping[reward_grid.Key, Shown]
    cited: Mapping[Topic, Cited]
    own_fixes: Mapping[Topic, str]  # The report gives an explained finding that of its cause.


def collect(
    runs_on_page: int, document: Document, outcomes: Sequence[Outcome], baseline: Baseline | None
) -> PageData:
    earlier = baseline.outline if baseline else None
    about, quoted = _about(document, outcomes), _quoted(document, outcomes)
    names = dict(zip(about, _filter_names([rule for rule, _ in about]), strict=True))
    members = {names[topic]: set(each) for topic, each in about.items()}
    tasks = choosing.tasks_to_draw(document["samples"], quoted)
    probes = document["run"]["probes"]
    order = probe_grid.most_telling(tasks) if probes else choosing.extremes_first(tasks)

    def transcript(rollout: Rollout, size: int) -> Shown:
        findings = [name for name, each in members.items() if rollout in each]
        return show(rollout, findings, quoted.get(rollout, ()), size)

    wanted = chain(order, choosing.spread(document["rollouts"]))
    shown = list(choosing.within_budget(quoted, about.values(), wanted, runs_on_page, transcript))
    is_mixed = len({step.env for step in document["steps"]}) > 1
    return PageData(
        run=document["run"],
        weights={} if is_mixed else {label(p["name"]): p["weight"] for p in document["rewards"]},
        distributions=distributions_of(document, [each.configured for each in outcomes], earlier),
        rewards=reward_grid.grid_of(tasks, earlier.rewards if earlier else {}),
        probes=probe_grid.grid_of(tasks) if probes else None,
        earlier_curves=curves.bounded(earlier.curves) if earlier and document["steps"] else (),
        shown={each.cell.key: each for each in sorted(shown, key=_by_step)},
        cited={
            topic: Cited(name, len(members[name]), sum(name in each.findings for each in shown))
            for topic, name in names.items()
        },
        own_fixes={(o.id, o.subject): o.finding.fix for o in outcomes if o.finding},
    )


def _about(document: Document, outcomes: Sequence[Outcome]) -> dict[Topic, list[Rollout]]:
    about: dict[Topic, list[Rollout]] = {}
    for outcome in outcomes:
        if outcome.rollouts:
            # By their place in the file, since a locked rule's may have been measured apart.
            own = (document["rollouts"][each._index] for each in outcome.rollouts)
            about.setdefault((outcome.id, outcome.subject), []).extend(own)
    return about


def _quoted(document: Document, outcomes: Sequence[Outcome]) -> dict[Rollout, list[Evidence]]:
    evidence = [each for o in outcomes if o.finding for each in o.finding.evidence]
    numbers = {each.sample for each in evidence}
    tasks = (each for each in document["samples"] if each.sample in numbers)
    by_key = {(each.sample, each.rollout): each for task in tasks for each in task._rollouts}
    quoted: dict[Rollout, list[Evidence]] = {}
    for each in evidence:
        quoted.setdefault(by_key[each.sample, each.rollout], []).append(each)
    return quoted


def _filter_names(rules: Sequence[str]) -> list[str]:
    """A rule's id, with a number from its second finding on. A subject can be any text."""
    earlier = (rules[:place].count(rule) for place, rule in enumerate(rules))
    return [f"{rule}.{n + 1}" if n else rule for rule, n in zip(rules, earlier, strict=True)]


def _by_step(shown: Shown) -> tuple[int, reward_grid.Key]:
    return shown.step or 0, shown.cell.key
