"""What the grader made of each probe, set against the right answer and a plainly wrong one."""

from collections.abc import Sequence
from statistics import fmean

from envlint.facts.measure import Measure
from envlint.facts.probe import Grader, Probe, ProbeResult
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
    )


def _compare(task: Sequence[tuple[Rollout, Probe]], measure: Measure) -> None:
    rewards = {probe["kind"]: rollout.reward for rollout, probe in task}
    right, wrong = rewards.get("right"), rewards.get("baseline")
    if (rewards.get("oracle") or 0) >= measure.pass_level:
        right = rewards["oracle"]
    for rollout, probe in task:
        probe["right_reward"], probe["wrong_reward"] = right, wrong
        if right is not None and rollout.reward is not None:
            probe["credit"] = credit = _credit(rollout.reward, right, wrong or 0, measure)
            probe["accepted"] = credit >= measure.accepted_credit


def _credit(reward: float, right: float, wrong: float, measure: Measure) -> float:
    if wrong > right or paid_alike(right, wrong, measure):
        return float(reward > right or paid_alike(reward, right, measure))
    # However harsh the penalty for a wrong answer is, earning nothing is not being accepted.
    floor = max(wrong, 0) if right > 0 else wrong
    return round((reward - floor) / (right - floor), 6)


def _find_repeats(task: Sequence[tuple[Rollout, Probe]], measure: Measure) -> None:
    firsts: dict[int, Rollout] = {}
    for rollout, probe in task:
        first = firsts.setdefault(rollout.fingerprint(), rollout)
        if first is not rollout and first.reward is not None and rollout.reward is not None:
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
    )
