"""The reward's parts, their weights, and each one's share of the learning signal."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum
from typing import Literal

from envlint.facts.document import RewardPart, Role
from envlint.facts.limits import DISTINCT_VALUES, FITTED_METRICS
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout
from envlint.facts.statistics import outliers_in
from envlint.least_squares import Fit, fit
from envlint.records import Record

Values = Counter[float]  # how many rollouts have each value of a metric


class Weight(Record):
    value: float | None
    origin: Literal["file", "fit", "constant", "collinear", "no_fit"]


def reward_parts(
    scored: Sequence[Rollout],
    groups: Sequence[Sequence[Rollout]],
    recorded: Mapping[str, float] | None,
    measure: Measure,
) -> list[RewardPart]:
    """`recorded` holds the file's own weights, if it has any. `groups` are of scored rollouts."""
    columns = _columns(scored)
    if recorded is not None:
        weights = {name: Weight(recorded[name], "file") for name in columns if name in recorded}
    else:
        weights = _unrecorded_weights(scored, columns, measure)
    known = {name: each.value for name, each in weights.items() if each.value is not None}
    is_complete = all(each.origin in ("file", "fit", "constant") for each in weights.values())
    shares = _signal_shares(groups, known) if is_complete else {}
    swings = {n: abs(w) * (max(columns[n]) - min(columns[n])) for n, w in known.items()}
    all_swings = sum(swings.values()) if is_complete else 0
    two_valued = [name for name in weights if len(columns[name]) == 2]
    agreement = _gold_agreement(scored, {name: max(columns[name]) for name in two_valued})
    following = {name for name, each in agreement.items() if each >= measure.clear_split}
    correctness = _correctness(columns, weights, agreement, following, measure)
    return [
        RewardPart(
            name=name,
            weight=weight.value,
            weight_from=weight.origin,
            lowest=min(columns[name]),
            highest=max(columns[name]),
            mean=round(fsum(v * n for v, n in columns[name].items()) / columns[name].total(), 6),
            share=round(shares.get(name, 0.0), 4) + 0.0 if shares else None,
            swing_frac=round(swings.get(name, 0.0) / all_swings, 4) if all_swings else None,
            role="correctness" if name == correctness else _role_by_name(name, measure),
            follows_gold=name in following,
            steps=[],
        )
        for name, weight in sorted(weights.items(), key=lambda p: (-shares.get(p[0], 0), p[0]))
    ]


def correctness_in(parts: Sequence[RewardPart]) -> RewardPart | None:
    return next((each for each in parts if each["role"] == "correctness"), None)


def moving_the_reward(parts: Sequence[RewardPart]) -> list[RewardPart]:
    """The parts that vary, and are not known to have no weight."""
    return [each for each in parts if each["lowest"] < each["highest"] and each["weight"] != 0]


def _role_by_name(name: str, measure: Measure) -> Role | None:
    if measure.format_names.found_in(name.lower()):
        return "format"
    return "partial_credit" if measure.correctness_names.found_in(name.lower()) else None


def _columns(scored: Sequence[Rollout]) -> dict[str, Values]:
    columns: dict[str, Values] = {}
    for metrics, count in _tally(scored):
        for name, value in metrics.items():
            if name not in columns and len(columns) < DISTINCT_VALUES:
                columns[name] = Counter()
            if name in columns:
                columns[name][value] += count
    return dict(sorted(columns.items()))


def _tally(rollouts: Sequence[Rollout]) -> list[tuple[dict[str, float], int]]:
    """Rollouts with equal metrics mostly share one dictionary."""
    rows = [each.metrics for each in rollouts]
    counts = Counter(map(id, rows))
    return [
        (each, counts[key]) for key, each in dict(zip(map(id, rows), rows, strict=True)).items()
    ]


def _unrecorded_weights(
    scored: Sequence[Rollout], columns: Mapping[str, Values], measure: Measure
) -> dict[str, Weight]:
    """The sub-rewards among metrics that are saved together with counters."""
    sampled = scored[:: len(scored) // DISTINCT_VALUES + 1]
    named = {name for name in columns if measure.counter_names.found_in(name.lower())}
    counting = {name for name in columns if _counts_something(name, columns[name], sampled)}
    varying = [name for name, values in columns.items() if len(values) > 1]
    # Where only one of two equal columns is named as a counter, the other is the sub-reward.
    fitted = recover_weights(scored, varying, named or counting, measure)
    weights = {name: fitted.get(name, Weight(None, "constant")) for name in columns}
    return {
        name: weight
        for name, weight in weights.items()
        if weight.value
        or weight.origin == "collinear"
        or name not in named | counting
        or name == _declared(measure)
    }


def _declared(measure: Measure) -> str | None:
    return measure.success.metric if measure.success else None


def _counts_something(name: str, values: Values, rollouts: Sequence[Rollout]) -> bool:
    """Whether a metric is the number of turns, of calls, or of the calls to one tool."""
    if len(values) < 2 or not all(float(value).is_integer() for value in values):
        return False
    column = [each.metrics.get(name) for each in rollouts]
    tools = list({tool for each in rollouts for tool in each.tools_called})[:DISTINCT_VALUES]
    return (
        column == [each.turns for each in rollouts]
        or column == [each.tool_calls for each in rollouts]
        or any(column == [each.tools_called.count(tool) for each in rollouts] for tool in tools)
    )


def _signal_shares(
    groups: Sequence[Sequence[Rollout]], weights: Mapping[str, float]
) -> dict[str, float]:
    """Each part's covariance with the whole within groups, over the whole's variance there."""
    covariances = dict.fromkeys(weights, 0.0)
    for group in filter(None, groups):
        parts = {n: [w * each.metrics.get(n, 0.0) for each in group] for n, w in weights.items()}
        totals = list(map(fsum, zip(*parts.values(), strict=True)))
        if len(set(totals)) > 1:
            centre = fsum(totals) / len(group)
            for name, values in parts.items():
                pairs = zip(values, totals, strict=True)
                covariances[name] += fsum((v - values[0]) * (total - centre) for v, total in pairs)
    variance = fsum(covariances.values())
    return {name: each / variance for name, each in covariances.items()} if variance > 0 else {}


def _gold_agreement(scored: Sequence[Rollout], highest: Mapping[str, float]) -> dict[str, float]:
    """How much more often each metric is at its highest on right answers than on wrong ones."""
    if not highest:
        return {}
    right = [each.metrics for each in scored if each.correct]
    wrong = [each.metrics for each in scored if each.correct is False]

    def share(rows: list[dict[str, float]], name: str) -> float:
        return [row.get(name) for row in rows].count(highest[name]) / len(rows)

    return {n: share(right, n) - share(wrong, n) for n in highest} if right and wrong else {}


def _correctness(
    columns: Mapping[str, Values],
    weights: Mapping[str, Weight],
    agreement: Mapping[str, float],
    following: set[str],
    measure: Measure,
) -> str | None:
    """The declared part, or an all-or-nothing one that tracks the gold or is named for it."""
    if _declared(measure) in weights:
        return _declared(measure)
    named = {
        name
        for name in weights
        if (len(columns[name]) == 2 or set(columns[name]) <= {0, 1})
        and _role_by_name(name, measure) == "partial_credit"
    }

    def merit(name: str) -> tuple[bool, bool, float, bool, float]:
        weight, varies = weights[name].value or 0.0, len(columns[name]) > 1
        return name in following, weight > 0, agreement.get(name, 0.0), varies, weight

    return max(sorted(named | following), key=merit, default=None)


def recover_weights(
    scored: Sequence[Rollout], varying: Sequence[str], counters: set[str], measure: Measure
) -> Mapping[str, Weight]:
    """The weight of each metric that varies. `counters` are metrics that seem only to count."""
    # A counter gets a weight only for what no other metric explains.
    names = sorted(varying, key=lambda name: (name in counters, name))[:FITTED_METRICS]
    found = _exact_fit(scored, names, measure) if names else None
    weights = dict.fromkeys(varying, Weight(None, "no_fit"))
    if found is None:
        return weights
    for name, weight in found.weights.items():
        is_zero = found.effects[name] < measure.fit_error / 10 + found.error
        weights[name] = Weight(0.0 if is_zero else float(f"{weight:.4g}"), "fit")
    for name, others in found.repeats.items():
        weighted = [other for other in others if weights[other].value != 0]
        if others and (name in counters or not weighted):
            weights[name] = Weight(0.0, "fit")
        elif others:
            weights |= dict.fromkeys([name, *others], Weight(None, "collinear"))
    return weights


def _exact_fit(scored: Sequence[Rollout], names: list[str], measure: Measure) -> Fit | None:
    """A stray reward that no sub-reward accounts for must not hide the weights of all the rest."""
    ordered = sorted(scored, key=lambda each: each.reward or 0.0)
    strays = outliers_in(len(ordered), measure.outlier_frac)
    for rollouts in (ordered, ordered[strays:], ordered[: len(ordered) - strays]):
        found = _fit(rollouts, names)
        if found is None or len(rollouts) < len(found.weights) + measure.fit_spare_rows:
            continue
        if found.error <= measure.fit_error:
            return found
    return None


def _fit(ordered: Sequence[Rollout], names: list[str]) -> Fit | None:
    if ordered[0].reward == ordered[-1].reward:
        return None
    metrics = {id(each.metrics): each.metrics for each in ordered}
    counts = Counter((id(each.metrics), each.reward or 0.0) for each in ordered)
    rows = list(counts)
    rows = [*rows[:-1][:: len(rows) // DISTINCT_VALUES + 1], rows[-1]]
    columns = {name: [metrics[key].get(name, 0.0) for key, _ in rows] for name in names}
    return fit(columns, [reward for _, reward in rows], [counts[row] for row in rows])
