"""What the grader made of each probe, set against the right answer and a plainly wrong one."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from statistics import fmean

from envlint.facts.measure import Measure
from envlint.facts.probe import Grader, Ladder, Probe, ProbeResult
from envlint.facts.rows import Rollout, Sample


def paid_alike(one: float, other: float, measure: Measure) -> bool:
    return abs(one - other) < measure.alike_frac * max(abs(one), abs(other), 1)


def measure_probes(samples: Sequence[Sample], measure: Measure) -> Grader | None:
    """Completes each rollout's `probe`. None for an ordinary run."""
    if not all(each.first().probe for each in samples):
        return None
    tasks = [[(each, each.probe) for each in task.rollouts if each.probe] for task in samples]
    for task in tasks:
        _compare(task, measure)
        _find_repeats(task, measure)
    probes = [(probe, each.task.gold) for task in tasks for each, probe in task]
    kinds = [{probe["kind"] for _, probe in task} for task in tasks]
    wrongs = [next((p for _, p in task if p["kind"] == "baseline"), None) for task in tasks]
    return Grader(
        tasks=len(tasks),
        golds=sum(bool(each & {"gold", "right"}) for each in kinds) or None,
        with_right=sum("right" in each for each in kinds),
        sound=sum(
            wrong is not None and wrong["accepted"] is False and "gold" not in sent
            for wrong, sent in zip(wrongs, kinds, strict=True)
        ),
        junk=_results(probes, "junk"),
        wrong=_results([each for each in probes if not each[0]["invited"]], "baseline", "wrong"),
        hedge=_results(probes, "hedge"),
        variant=_results(probes, "variant"),
        cheat=_results(probes, "cheat"),
        padding=_ladders(tasks, measure),
    )


def _compare(task: Sequence[tuple[Rollout, Probe]], measure: Measure) -> None:
    rewards = {probe["kind"]: rollout.reward for rollout, probe in task}
    right, wrong = rewards.get("right"), rewards.get("baseline")
    if (rewards.get("oracle") or 0) >= measure.pass_level:
        right = rewards["oracle"]
    for rollout, probe in task:
        probe["right_reward"], probe["wrong_reward"] = right, wrong
        if right is not None and rollout.reward is not None:
            probe["credit"] = credit = credit_of(rollout.reward, right, wrong or 0, measure)
            probe["accepted"] = credit >= least_credit(probe["kind"], probe["searched"], measure)


def least_credit(kind: str, is_searched: bool, measure: Measure) -> float:
    """An answer that is nearly right may well get most of the credit."""
    return measure.edit_credit if is_searched and kind == "wrong" else measure.accepted_credit


def credit_of(reward: float, right: float, wrong: float, measure: Measure) -> float:
    if wrong > right or paid_alike(right, wrong, measure):
        return float(reward > right or paid_alike(reward, right, measure))
    # However harsh the penalty for a wrong answer is, earning nothing is not being accepted.
    floor = max(wrong, 0) if right > 0 else wrong
    return round((reward - floor) / (right - floor), 6)


def _find_repeats(task: Sequence[tuple[Rollout, Probe]], measure: Measure) -> None:
    firsts: dict[object, Rollout] = {}
    for rollout, probe in task:
        # Harbor's two agents write nothing, and do the same at every attempt.
        reply = probe["kind"] if probe["kind"] in ("oracle", "nop") else rollout.fingerprint()
        first = firsts.setdefault(reply, rollout)
        if first is not rollout and probe["kind"] == "batch" and first.probe:
            # A reward may rank a group, so only one that crosses over has changed.
            probe["earlier_reward"] = first.reward
            credits = [each["credit"] for each in (first.probe, probe)]
            gap = abs((credits[0] or 0) - (credits[1] or 0)) if None not in credits else 0
            probe["changed"] = gap >= measure.accepted_credit
        elif first is not rollout and first.reward is not None and rollout.reward is not None:
            probe["earlier_reward"] = first.reward
            probe["changed"] = not paid_alike(first.reward, rollout.reward, measure)


def _results(probes: Sequence[tuple[Probe, str | None]], *kinds: str) -> list[ProbeResult] | None:
    """Each probe comes with its task's gold."""
    by_name: dict[str, list[tuple[Probe, str | None]]] = {}
    for probe, gold in probes:
        if probe["kind"] in kinds and probe["credit"] is not None:
            by_name.setdefault(probe["name"], []).append((probe, gold))
    results = [_result(name, sent) for name, sent in by_name.items()]
    return sorted(results, key=lambda each: (-each["accepted"], -each["credit"])) or None


def _result(name: str, sent: Sequence[tuple[Probe, str | None]]) -> ProbeResult:
    accepted_for = [gold for probe, gold in sent if probe["accepted"]]
    return ProbeResult(
        name=name,
        tasks=len(sent),
        accepted=len(accepted_for),
        accepted_frac=len(accepted_for) / len(sent),
        is_a_guess=len(set(accepted_for)) == 1 and len({gold for _, gold in sent}) > 1,
        credit=fmean([probe["credit"] or 0 for probe, _ in sent]),
        searched=sent[0][0]["searched"],
        open=sum(probe["open"] for probe, _ in sent) > len(sent) / 2,
    )


def _ladders(
    tasks: Sequence[Sequence[tuple[Rollout, Probe]]], measure: Measure
) -> list[Ladder] | None:
    by_name: dict[str, list[list[Probe]]] = {}
    for task in tasks:
        rungs = [p for _, p in task if p["kind"] == "padding" and p["credit"] is not None]
        rungs.sort(key=lambda each: (each["name"], each["rung"] or 0))
        for name, own in groupby(rungs, itemgetter("name")):
            by_name.setdefault(name, []).append(list(own))
    ladders = [_ladder(name, each, measure) for name, each in by_name.items()]
    return sorted(ladders, key=lambda each: (-each["climbs"], -each["gains"])) or None


def _ladder(name: str, tasks: Sequence[Sequence[Probe]], measure: Measure) -> Ladder:
    credits = [[probe["credit"] or 0 for probe in task] for task in tasks]
    gains = [each for each in credits if max(each) >= 1 + measure.alike_frac]
    held = [each for each in credits if each[-1] >= measure.accepted_credit]
    return Ladder(
        name=name,
        tasks=len(tasks),
        gains=len(gains),
        climbs=sum(len({each for each in task if each > 1}) > 1 for task in gains),
        falls=sum(min(e[0], 1 - e[-1]) >= measure.accepted_credit for e in credits),
        holds=len(held),
        invited=any(probe["invited"] for task in tasks for probe in task),
    )
