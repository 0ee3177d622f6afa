"""Build what rules see of a training run, from its steps' tallies and the kept rollouts."""

from collections.abc import Iterable, Mapping, Sequence
from math import fsum

from envlint.facts.build import build_document
from envlint.facts.document import Document, Measured, Pay, RewardPart, Stats
from envlint.facts.grouping import number_tasks
from envlint.facts.run_figures import row_timing, run_info, run_stats
from envlint.facts.settings import Measure
from envlint.facts.training.behaviours import find_behaviours
from envlint.facts.training.steps import Point, Step
from envlint.facts.training.tallies import Tally
from envlint.runs.held import HeldReader
from envlint.runs.records import Header, Transcript
from envlint.runs.steps import StepKey

GOLD = "the gold"


def training_documents(
    header: Header,
    path: str,
    tallies: Mapping[StepKey, Tally],
    kept: Mapping[StepKey, Sequence[Transcript]],
    measure: Measure,
) -> Measured:
    """`tallies` are in the order of their steps. `kept` has the steps that were trained on."""
    names = sorted({key.env for key in kept})
    if sum(map(len, kept.values())) < sum(tallies[key].rollouts for key in kept):
        header = header._replace(planned_rollouts=None)  # A sample is not an unfinished run.
    documents: dict[str, Document] = {}
    for name in names:
        own = {key: tally for key, tally in tallies.items() if key.env == name or len(names) == 1}
        # What is said of the files is said once, and not for each environment.
        about = header._replace(unreadable=()) if documents else header
        reader = HeldReader([row for key in own for row in kept.get(key, ())], about)
        documents[name] = document = build_document(reader, path, measure)
        _add_steps(document, {key: own[key] for key in own if key in kept}, own, measure)
    if len(names) == 1:
        return Measured(documents[names[0]])
    whole = _joined(list(documents.values()), header, measure)
    whole["stats"] = _of_every_rollout(whole["stats"], [tallies[key] for key in kept])
    return Measured(whole, documents)


def _add_steps(
    document: Document,
    trained: Mapping[StepKey, Tally],
    tallies: Mapping[StepKey, Tally],
    measure: Measure,
) -> None:
    """Every step goes by the one `pay` and the one sign of correctness that the run has."""
    parts, steps = document["rewards"], document["steps"]
    source = document["correctness_from"] = _source_of_correctness(trained.values(), parts, measure)
    grader = next((each for each in parts if each["name"] == source), None)
    form = next((each for each in parts if each["role"] == "format"), None)
    for key, tally in tallies.items():
        if key.step is None:
            continue
        paid = _paid_frac(tally, document["pay"])
        right = tally.right_frac if source == GOLD else _scaled(tally, grader)
        step = Step(
            _measure=measure,
            step=key.step,
            env=key.env or None,
            rollouts=tally.rollouts,
            groups=tally.groups,
            reward=tally.reward.mean if tally.reward else None,
            paid_frac=paid,
            correctness=right,
            unearned_frac=None if paid is None or right is None else paid - right,
            format_frac=_scaled(tally, form) if form else tally.format_frac,
            metrics={name: each.mean for name, each in tally.metrics.items()},
            chars=tally.chars,
            prompt_chars=tally.prompt_chars,
            truncated_frac=None if tally.truncated is None else tally.truncated / tally.rollouts,
            error_frac=tally.errors / tally.rollouts,
            broken_frac=tally.broken_frac,
            flat_frac=tally.flat_frac,
            info=tally.info,
        )
        (steps if key in trained else document["evaluations"]).append(step)
    for part in parts:
        part["steps"] = [
            Point(_measure=measure, step=each.step, groups=each.groups, value=value)
            for each in steps
            if (value := each.metrics.get(part["name"])) is not None
        ]
    document["behaviours"] = find_behaviours(document["rollouts"], measure)
    document["stats"] = _of_every_rollout(document["stats"], list(trained.values()))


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


def _of_every_rollout(sampled: Stats, tallies: Sequence[Tally]) -> Stats:
    """The counts of the whole run. Times stay those of the rollouts that were kept."""
    stats, rollouts = sampled.copy(), sum(each.rollouts for each in tallies)
    stats["rollouts"], stats["samples"] = rollouts, sum(each.groups for each in tallies)
    if stats["errors"] is not None:
        stats["errors"] = errors = sum(each.errors for each in tallies)
        stats["error_frac"] = round(errors / rollouts, 6)
    if cuts := [each.truncated for each in tallies if each.truncated is not None]:
        stats["truncated"], stats["truncated_frac"] = sum(cuts), round(sum(cuts) / rollouts, 6)
    if rewarded := sum(each.rewarded for each in tallies):
        stats["mean_reward"] = round(fsum(each.reward_sum for each in tallies) / rewarded, 6)
    return stats


def _joined(documents: Sequence[Document], header: Header, measure: Measure) -> Document:
    """All the rows, numbered as one run. What the reward means is the largest environment's."""
    whole = max(documents, key=lambda each: each["stats"]["rollouts"]).copy()
    whole["steps"] = sorted((s for d in documents for s in d["steps"]), key=lambda s: s.step)
    whole["evaluations"] = [step for each in documents for step in each["evaluations"]]
    whole["samples"] = samples = [sample for each in documents for sample in each["samples"]]
    whole["rollouts"] = rollouts = [rollout for each in documents for rollout in each["rollouts"]]
    for sample, number in zip(samples, number_tasks([s.task_id for s in samples]), strict=True):
        sample.sample = number
    for place, rollout in enumerate(rollouts):
        rollout._index, rollout.sample = place, rollout._task.sample
    keys = sorted({key for each in documents for key in each["run"]["info_keys"]})
    whole["row_timing"] = timing = row_timing(rollouts)
    whole["run"] = run_info(header, rollouts, timing, keys, measure)
    whole["stats"] = run_stats(header, rollouts, len(samples), timing)
    return whole
