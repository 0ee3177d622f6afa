"""Build what rules see of a training run, from its steps' tallies and their rollouts."""

from collections.abc import Iterable, Mapping, Sequence

from envlint.facts.document import Document, Measured, Pay, RewardPart
from envlint.facts.limits import DISTINCT_VALUES
from envlint.facts.measure import Measure
from envlint.facts.pipeline import StreamedRun, document_of
from envlint.facts.rows import Rollout, Sample
from envlint.facts.stats import row_timing, run_info, run_stats
from envlint.facts.tasks import number_tasks
from envlint.facts.tools.usage import ToolLog
from envlint.facts.training.behaviours import find_behaviours
from envlint.facts.training.steps import Point, Step
from envlint.facts.training.tallies import Tally
from envlint.readers.steps import StepKey
from envlint.readers.transcript import Header

GOLD = "the gold"


def training_documents(
    header: Header,
    path: str,
    tallies: Mapping[StepKey, Tally],
    trained: Iterable[tuple[StepKey, StreamedRun]],
    measure: Measure,
) -> Measured:
    """Both are in the order of their steps. `trained` has the steps that were trained on."""
    runs: dict[str, StreamedRun] = {}
    tasks: dict[StepKey, Sequence[Sample]] = {}
    for key, step in trained:
        so_far = runs.get(key.env) or StreamedRun([], [], ToolLog(), set(), set(), None)
        runs[key.env], tasks[key] = _extended(so_far, step), step.samples
    documents: dict[str, Document] = {}
    for name in sorted(runs):
        own = {key: tally for key, tally in tallies.items() if key.env == name or len(runs) == 1}
        # What is said of the files is said once, and not for each environment.
        about = header._replace(unreadable=()) if documents else header
        _number(runs[name].samples, runs[name].rollouts)
        documents[name] = document_of(runs[name], about, path, measure)
        _add_steps(documents[name], own, tasks, measure)
    if len(documents) == 1:
        return Measured(documents[name])
    return Measured(_joined(list(documents.values()), header, measure), documents)


def _extended(run: StreamedRun, step: StreamedRun) -> StreamedRun:
    run.rollouts.extend(step.rollouts)
    run.samples.extend(step.samples)
    run.tools.extend(step.tools)
    run.mentioned.update(step.mentioned)
    if len(run.info_keys) < DISTINCT_VALUES:
        run.info_keys.update(step.info_keys)
    if step.weights is None:
        return run
    return run._replace(weights={**step.weights, **(run.weights or {})})


def _number(samples: Sequence[Sample], rollouts: Sequence[Rollout]) -> None:
    for sample, number in zip(samples, number_tasks([s.task_id for s in samples]), strict=True):
        sample.sample = number
    for place, rollout in enumerate(rollouts):
        rollout.index, rollout.sample = place, rollout.task.sample


def _add_steps(
    document: Document,
    tallies: Mapping[StepKey, Tally],
    tasks: Mapping[StepKey, Sequence[Sample]],
    measure: Measure,
) -> None:
    """Every step goes by the one `pay` and the one sign of correctness that the run has."""
    parts, steps = document["rewards"], document["steps"]
    trained = [tally for key, tally in tallies.items() if key in tasks]
    source = document["correctness_from"] = _source_of_correctness(trained, parts, measure)
    grader = next((each for each in parts if each["name"] == source), None)
    form = next((each for each in parts if each["role"] == "format"), None)
    for key, tally in tallies.items():
        if key.step is None:
            continue
        paid = _paid_frac(tally, document["pay"])
        right = tally.right_frac if source == GOLD else _scaled(tally, grader)
        step = Step(
            measure=measure,
            samples=tasks.get(key, ()),
            step=key.step,
            env=key.env or None,
            rollouts=tally.rollouts,
            groups=tally.groups,
            reward=tally.reward.mean if tally.reward else None,
            paid_frac=paid,
            correctness=right,
            unearned_frac=None if paid is None or right is None else paid - right,
            format_frac=_scaled(tally, form) if form else tally.format_frac,
            unanswered_frac=tally.unanswered_frac,
            unanswered_reward=tally.unanswered_reward,
            metrics={name: each.mean for name, each in tally.metrics.items()},
            chars=tally.chars,
            prompt_chars=tally.prompt_chars,
            truncated_frac=None if tally.truncated is None else tally.truncated / tally.rollouts,
            error_frac=tally.errors / tally.rollouts,
            broken_frac=tally.broken_frac,
            flat_frac=tally.flat_frac,
            info=tally.info,
        )
        (steps if key in tasks else document["evaluations"]).append(step)
    for part in parts:
        part["steps"] = [
            Point(measure=measure, step=each.step, groups=each.groups, value=value)
            for each in steps
            if (value := each.metrics.get(part["name"])) is not None
        ]
    document["behaviours"] = find_behaviours(document["rollouts"], measure)


def _source_of_correctness(
    tallies: Iterable[Tally], parts: Sequence[RewardPart], measure: Measure
) -> str | None:
    """The gold comes before a sub-reward, which may be the very thing that is hacked."""
    is_declared = bool(measure.success and measure.success.metric)
    readable = [each for each in tallies if (each.right_frac or 0) >= measure.readable_frac]
    if len(readable) >= measure.trend_steps and not is_declared:
        return GOLD
    roles = ("correctness", "partial_credit")
    return next((p["name"] for role in roles for p in parts if p["role"] == role), None)


def _paid_frac(tally: Tally, pay: Pay) -> float | None:
    above, at_least = pay["above"], pay["at_least"]
    if pay["metric"] in tally.metrics and at_least is not None:
        return tally.metrics[pay["metric"]].share(lambda value: value >= at_least)
    if tally.reward is None or above is None:
        return None
    return tally.reward.share(lambda value: value > above)


def _scaled(tally: Tally, part: RewardPart | None) -> float | None:
    """A sub-reward's mean, from 0 to 1."""
    if part is None or part["name"] not in tally.metrics:
        return None
    lowest = min(part["lowest"], 0.0)
    return (tally.metrics[part["name"]].mean - lowest) / (part["highest"] - lowest or 1.0)


def _joined(documents: Sequence[Document], header: Header, measure: Measure) -> Document:
    """All the rows, numbered as one run. What the reward means is the largest environment's."""
    whole = max(documents, key=lambda each: each["stats"]["rollouts"]).copy()
    whole["steps"] = sorted((s for d in documents for s in d["steps"]), key=lambda s: s.step)
    whole["evaluations"] = [step for each in documents for step in each["evaluations"]]
    whole["samples"] = samples = [sample for each in documents for sample in each["samples"]]
    whole["rollouts"] = rollouts = [rollout for each in documents for rollout in each["rollouts"]]
    _number(samples, rollouts)
    keys = sorted({key for each in documents for key in each["run"]["info_keys"]})
    whole["row_timing"] = timing = row_timing(rollouts)
    whole["run"] = run_info(header, rollouts, timing, keys, measure)
    whole["stats"] = run_stats(header, rollouts, len(samples), timing)
    return whole
