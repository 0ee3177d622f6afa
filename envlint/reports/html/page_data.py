"""What the HTML report shows of a run besides its findings: plot data and some transcripts.

It is gathered while the run's file is open, and crosses from a worker, so all of it is bounded.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from envlint.engine.baseline import Baseline
from envlint.engine.outcomes import Outcome
from envlint.engine.results import Curve, Evidence
from envlint.facts.document import Document, RunInfo
from envlint.facts.rows import Rollout, Sample, in_turn
from envlint.facts.statistics import evenly_spaced
from envlint.records import Record
from envlint.reports.html import curves, limits, probe_grid, reward_grid
from envlint.reports.html.plots import Distributions, distributions_of
from envlint.reports.html.transcripts import Answer, ShownRollout, label, show

Topic = tuple[str, str | None]  # a finding's rule and subject


class Cited(Record):
    """The rollouts that one finding is about."""

    name: str  # of its filter, in an address
    total: int
    on_page: int


class Judged(Record):
    """What a judge made of one rule's question."""

    rule: str
    question: str
    judge: str
    state: str
    reason: str | None  # where it was asked of the whole run
    answers: Mapping[str, int]  # where it was asked of each rollout


class PageData(Record):
    run: RunInfo
    weights: Mapping[str, float | None]  # of the sub-rewards
    distributions: Distributions
    rewards: reward_grid.Grid
    probes: probe_grid.Grid | None
    earlier_curves: Sequence[Curve]
    shown: Mapping[reward_grid.Key, ShownRollout]
    cited: Mapping[Topic, Cited]
    own_fixes: Mapping[Topic, str]  # The report gives an explained finding that of its cause.
    judged: Sequence[Judged]


def collect(
    runs_on_page: int, document: Document, outcomes: Sequence[Outcome], baseline: Baseline | None
) -> PageData:
    earlier = baseline.outline if baseline else None
    about, quoted = _about(document, outcomes), _quoted(document, outcomes)
    names = _filter_names(about)
    members = {names[topic]: set(each) for topic, each in about.items()}
    tasks = _tasks_to_draw(document["samples"], quoted)
    probes = document["run"]["probes"]
    order = probe_grid.most_telling(tasks) if probes else _extremes_first(tasks)
    answers = _answers(document, outcomes)

    def transcript(rollout: Rollout, size: int) -> ShownRollout:
        findings = [name for name, each in members.items() if rollout in each]
        return show(rollout, findings, quoted.get(rollout, ()), answers.get(rollout, ()), size)

    most = limits.PAGE_TRANSCRIPTS if probes else limits.RUN_TRANSCRIPTS  # A probe is short.
    flagged = list(in_turn([evenly_spaced(each, most) for each in about.values()]))
    others = [*answers, *order, *evenly_spaced(document["rollouts"], most)]
    # Rollouts go by turns, so that however soon the room runs out, there is something to compare.
    wanted = [*flagged, *others] if probes else in_turn([flagged, others])
    shown = list(_within_budget(quoted, wanted, most, runs_on_page, transcript))
    is_mixed = len({step.env for step in document["steps"]}) > 1
    return PageData(
        run=document["run"],
        weights={} if is_mixed else {label(p["name"]): p["weight"] for p in document["rewards"]},
        distributions=distributions_of(document, [each.configured for each in outcomes], earlier),
        rewards=reward_grid.grid_of(tasks, earlier.rewards if earlier else {}),
        probes=probe_grid.grid_of(tasks, set(flagged)) if probes else None,
        earlier_curves=curves.bounded(earlier.curves) if earlier and document["steps"] else (),
        shown={each.cell.key: each for each in sorted(shown, key=_by_step)},
        cited={
            topic: Cited(name, len(members[name]), sum(name in each.findings for each in shown))
            for topic, name in names.items()
        },
        own_fixes={(o.id, o.subject): o.finding.fix for o in outcomes if o.finding},
        judged=[_judged(each, each.judge) for each in outcomes if each.judge],
    )


def _judged(outcome: Outcome, judge: str) -> Judged:
    answers = Counter(each.answer for each in outcome.opinions if each.rollout)
    source = outcome.configured.rule.source
    question = "".join((source.get("ask") or source["ask_each"]).partition("?")[:2])
    return Judged(outcome.id, question, label(judge), outcome.state, outcome.reason, answers)


def _answers(document: Document, outcomes: Sequence[Outcome]) -> dict[Rollout, list[Answer]]:
    answers: dict[Rollout, list[Answer]] = {}
    for outcome in outcomes:
        for each in outcome.opinions:
            if each.rollout:
                answer = Answer(outcome.id, each.answer, label(each.reason))
                answers.setdefault(document["rollouts"][each.rollout.index], []).append(answer)
    return answers


def _about(document: Document, outcomes: Sequence[Outcome]) -> dict[Topic, list[Rollout]]:
    about: dict[Topic, list[Rollout]] = {}
    for outcome in outcomes:
        if outcome.rollouts:
            # By their place in the file, since a locked rule's may have been measured apart.
            own = [document["rollouts"][each.index] for each in outcome.rollouts]
            # Where the onset was found from the evidence, the outcome still holds earlier strays.
            if onset := outcome.finding and outcome.finding.onset_step:
                own = [each for each in own if (each.step or 0) >= onset]
            about.setdefault((outcome.id, outcome.subject), []).extend(own)
    return about


def _quoted(document: Document, outcomes: Sequence[Outcome]) -> dict[Rollout, list[Evidence]]:
    evidence = [each for o in outcomes if o.finding for each in o.finding.evidence]
    numbers = {each.sample for each in evidence}
    tasks = (each for each in document["samples"] if each.sample in numbers)
    by_key = {(each.sample, each.rollout): each for task in tasks for each in task.rollouts}
    quoted: dict[Rollout, list[Evidence]] = {}
    for each in evidence:
        quoted.setdefault(by_key[each.sample, each.rollout], []).append(each)
    return quoted


def _filter_names(topics: Iterable[Topic]) -> dict[Topic, str]:
    """A rule's id, with a number from its second finding on. A subject can be any text."""
    names, counts = {}, Counter[str]()
    for rule, subject in topics:
        counts[rule] += 1
        names[rule, subject] = f"{rule}.{counts[rule]}" if counts[rule] > 1 else rule
    return names


def _by_step(shown: ShownRollout) -> tuple[int, reward_grid.Key]:
    return shown.step or 0, shown.cell.key


def _tasks_to_draw(tasks: Sequence[Sample], quoted: Iterable[Rollout]) -> list[Sample]:
    """The tasks that findings quote and an even sample of the others, in order."""
    chosen = set(islice(dict.fromkeys(each.task for each in quoted), limits.GRID_TASKS))
    others = [each for each in tasks if each not in chosen]
    chosen.update(evenly_spaced(others, limits.GRID_TASKS - len(chosen)))
    return sorted(chosen, key=lambda each: (each.step or 0, each.sample))


def _extremes(task: Sample) -> list[Rollout]:
    """The best and the worst paid, which make the most telling pair."""
    scored = [each for each in task.rollouts if each.reward is not None] or task.rollouts
    best = max(scored, key=lambda each: each.reward or 0)
    worst = min(scored, key=lambda each: (each.reward or 0, each is best))
    return [best] if worst is best else [best, worst]


def _extremes_first(tasks: Sequence[Sample]) -> Iterator[Rollout]:
    """A pair of each task, and then the rest. Any number of the first spans the whole run."""
    scattered = [tasks[at] for at in sorted(range(len(tasks)), key=lambda at: f"{at:08b}"[::-1])]
    yield from chain.from_iterable(map(_extremes, scattered))
    yield from in_turn(task.rollouts[: limits.GRID_ROLLOUTS] for task in scattered)


def _within_budget(
    quoted: Collection[Rollout],
    wanted: Iterable[Rollout],
    most: int,
    runs_on_page: int,
    show: Callable[[Rollout, int], ShownRollout],
) -> Iterator[ShownRollout]:
    """All that are quoted, and then what fits. `show` cuts a rollout to so many characters."""
    full_runs = min(runs_on_page, limits.FULL_RUNS)
    held = max(limits.GATHERED_TRANSCRIPTS // runs_on_page, limits.FEWEST_TRANSCRIPTS)
    most = min(most, limits.PAGE_TRANSCRIPTS // full_runs, held)
    room = limits.PAGE_CHARS // full_runs
    size = min(room // max(len(quoted), 8), limits.TRANSCRIPT_CHARS)
    partners = (each for rollout in quoted for each in _extremes(rollout.task))
    for count, rollout in enumerate(dict.fromkeys(chain(quoted, partners, wanted))):
        if count >= len(quoted) and (count >= most or room < size):
            return
        shown = show(rollout, size)
        room -= shown.size()
        yield shown
