"""Recover the weights of a reward's parts where the file leaves them out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from envlint.facts.limits import DISTINCT_VALUES, FITTED_METRICS
from envlint.facts.rows import Rollout
from envlint.facts.settings import Measure
from envlint.facts.statistics import outliers_in
from envlint.least_squares import Fit, fit
from envlint.record import Record


class Weight(Record):
    value: float | None
    origin: Literal["file", "fit", "constant", "collinear", "no_fit"]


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
