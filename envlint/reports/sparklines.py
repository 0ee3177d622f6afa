"""A training run's curves in a line of text each."""

from collections.abc import Sequence

from envlint.engine.results import Curve, Unit
from envlint.facts.statistics import even_spans, mean

_BARS = "▁▂▃▄▅▆▇█"
_WIDTH = 40
_END_SHARE = 10  # The figures beside a line are the means of its first and last tenth.


def row(curve: Curve) -> tuple[str, str, str]:
    """The curve's name, its sparkline, and where it began and ended."""
    size = max(len(curve.values) // _END_SHARE, 1)
    first, last = (amount(mean(v), curve.unit) for v in (curve.values[:size], curve.values[-size:]))
    unit = " characters" if curve.unit == "chars" else ""
    return label(curve), sparkline(curve.values, curve.unit), f"{first} → {last}{unit}"


def step_lines(curves: Sequence[Curve]) -> dict[int, str]:
    """Each step's figures in words, in the order of the steps."""
    steps: dict[int, list[str]] = {}
    for curve in curves:
        for step, value in zip(curve.steps, curve.values, strict=True):
            steps.setdefault(step, []).append(f"{label(curve)} {amount(value, curve.unit)}")
    return {step: f"step {step}: {', '.join(steps[step])}" for step in sorted(steps)}


def label(curve: Curve) -> str:
    return f"{curve.env}: {curve.name}" if curve.env else curve.name


def amount(value: float, unit: Unit) -> str:
    return format(value, {"share": ".0%", "chars": ",.0f", "reward": ".2f"}[unit])


def sparkline(values: Sequence[float], unit: Unit) -> str:
    """The scale takes in zero, so that mere noise does not fill the height."""
    spans = even_spans(len(values), min(len(values), _WIDTH))
    means = [mean(values[start:end]) for start, end in spans]
    low, high = min(*means, 0.0), 1.0 if unit == "share" else max(*means, 0.0)
    return "".join(_BARS[round((m - low) / (high - low or 1) * (len(_BARS) - 1))] for m in means)
