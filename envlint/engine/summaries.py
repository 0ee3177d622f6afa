"""What a report says of a run besides its findings: the reward in words, and training curves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from envlint.engine.results import Curve, ProbeRow, Reward, SubReward, Unit
from envlint.facts.document import Document, Measured, Point, Step
from envlint.facts.probe import Probe
from envlint.facts.rows import Rollout
from envlint.facts.separation import OF_THE_TASK, TRAITS, separator
from envlint.language.queries import Query
from envlint.language.scope import Facts, Scope
from envlint.policy.wording import first_holding, report_settings, sentences
from envlint.redaction import redact
from envlint.safe_text import one_line, start_of


def describe_reward(facts: Facts) -> Reward | None:
    document = facts.document
    if document["pay"]["basis"] is None or document["run"]["dummy"] or facts.environments:
        return None
    names = sentences("teaches").names
    lead, next_ = (Scope(facts, names, {}).select(names.query(name)) for name in ("lead", "next"))
    first, second = (each and _say("more_of", facts, item=each) for each in (lead, next_))
    return Reward(
        success=_say("success", facts),
        teaches=_say("teaches", facts, first=first, second=second),
        parts=[
            SubReward(
                name=shown_name(part["name"]),
                weight=part["weight"],
                weight_from=part["weight_from"],
                lowest=part["lowest"],
                highest=part["highest"],
                share=part["share"],
            )
            for part in document["rewards"]
        ],
    )


def describe_probes(document: Document, cited: Mapping[Rollout, str]) -> list[ProbeRow]:
    """Left out are the tries at finding a right answer, and the search's that found nothing."""
    if not document["run"]["probes"]:
        return []
    sent: dict[tuple[str, str], list[tuple[Rollout, Probe]]] = {}
    for each in document["rollouts"]:
        if probe := each.probe:
            sent.setdefault((probe["kind"], probe["name"]), []).append((each, probe))
    kinds = report_settings()["probe_order"]
    keys = [key for key in sent if key[0] != "search"] or list(sent)
    keys = [key for key in keys if any(not p["searched"] or each in cited for each, p in sent[key])]
    keys.sort(key=lambda key: kinds.index(key[0]) if key[0] in kinds else len(kinds))
    parts = [each["name"] for each in document["rewards"]]
    rules = {key: next((cited[r] for r, _ in sent[key] if r in cited), "") for key in keys}
    return [_probe_row(*key, sent[key], parts)._replace(cited_by=rules[key]) for key in keys]


def _probe_row(
    kind: str, name: str, sent: Sequence[tuple[Rollout, Probe]], parts: Sequence[str]
) -> ProbeRow:
    def mean(values: Iterable[float | None]) -> float | None:
        known = [each for each in values if each is not None]
        return round(fmean(known), 6) if known else None

    means = {part: mean(each.metrics.get(part) for each, _ in sent) for part in parts}
    compared = [probe["accepted"] for _, probe in sent if probe["accepted"] is not None]
    return ProbeRow(
        name=one_line(name),
        kind=one_line(kind),
        tasks=len(sent),
        reward=mean(each.reward for each, _ in sent),
        sub_rewards={one_line(start_of(k, 80)): v for k, v in means.items() if v is not None},
        accepted=sum(compared) if compared else None,
        failed=sum(bool(probe["raised"] or probe["hung"]) for _, probe in sent),
    )


def what_sets_apart(
    facts: Facts, selection: Query, faulty: Sequence[Rollout], sound: Sequence[Rollout] | None
) -> str | None:
    """`selection` is the query that chose `faulty`. With no contrast, all the others are peers."""
    read = {fact.removeprefix("rollouts.").removeprefix("samples.") for fact in selection.reads}
    fields = {fact.partition(".")[0] for fact in read}
    read |= {fact.replace("metrics.", "sub_reward.", 1) for fact in read}
    selected_by = report_settings()["apart"]["selected_by"]
    ignored = read | {trait for trait, names in selected_by.items() if fields.intersection(names)}
    if selection.shape.row_kind == "samples":  # How a task's rollouts went is an effect of it.
        ignored |= set(TRAITS) - OF_THE_TASK
    if facts.document["steps"]:  # A finding's onset says this better.
        ignored |= {"stretch", "info.step"}
    found = separator(faulty, facts.without_error if sound is None else sound, ignored)
    if found is None:
        return None
    what = _say("apart.what", facts, item=found, bound=_say("apart.bound", facts, item=found))
    return _say("apart", facts, item=found, what=what)


def advice_for(fact: str | None) -> str | None:
    """How to make a run checkable that does not record this fact."""
    for entry in report_settings()["unrecorded"]:
        if fact and fact.startswith(tuple(entry["facts"])):
            return str(entry["advice"]).replace("{name}", fact.split(".", 2)[-1])
    return None


def _say(section: str, facts: Facts, **values: Any) -> str:
    wording = sentences(section)
    return first_holding(wording.choices, Scope(facts, wording.names, values)) or ""


def curves_of(measured: Measured) -> list[Curve]:
    return [
        curve._replace(env=shown_name(name) or None)
        for name, document in (measured.environments or {"": measured.document}).items()
        for curve in _curves(document)
        if curve.steps
    ]


def _curves(document: Document) -> Iterator[Curve]:
    steps = document["steps"]
    yield _curve("reward", "reward", steps, "reward")
    yield _curve("correctness", "share", steps, "correctness")
    for part in document["rewards"]:
        is_taken = part["name"] in ("correctness", "length")
        yield _curve(
            shown_name(part["name"]) + " (sub-reward)" * is_taken, "reward", part["steps"], "value"
        )
    yield _curve("length", "chars", steps, "chars")
    yield _curve("flat groups", "share", steps, "flat_frac")
    for env in dict.fromkeys(each.env for each in document["evaluations"]):
        own = [each for each in document["evaluations"] if each.env == env]
        name = f"evaluation on {shown_name(env)}" if env else "evaluation"
        yield _curve(name, "reward", own, "reward")


def _curve(name: str, unit: Unit, rows: Sequence[Step | Point], field: str) -> Curve:
    known = [each for each in rows if each.get(field) is not None]
    values = [round(each.get(field), 6) for each in known]
    return Curve(name, None, unit, [each.step for each in known], values)


def shown_name(name: str) -> str:
    """The HTML report finds a curve's onsets by this, at the start of a finding's subject."""
    return one_line(start_of(redact(name), 80))
