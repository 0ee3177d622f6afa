"""A report at a glance: what many runs come to, and a training run's curves in a line each."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from statistics import fmean

from envlint.engine.results import (
    WORST_FIRST,
    Curve,
    Finding,
    Report,
    RunReport,
    Unit,
    WaiverRecord,
)
from envlint.facts.statistics import even_spans
from envlint.policy.rules import RANK, Severity
from envlint.records import Record
from envlint.reports import phrases
from envlint.safe_text import one_line, plural

_BARS = "▁▂▃▄▅▆▇█"
_WIDTH = 40
_END_SHARE = 10  # The figures beside a line are the means of its first and last tenth.
_MOST_RULES = 5
_EXPIRING = timedelta(days=30)


def curve_row(curve: Curve) -> tuple[str, str, str]:
    """The curve's name, its sparkline, and where it began and ended."""
    size = max(len(curve.values) // _END_SHARE, 1)
    first, last = (
        amount(fmean(v), curve.unit) for v in (curve.values[:size], curve.values[-size:])
    )
    unit = " characters" if curve.unit == "chars" else ""
    return curve_label(curve), sparkline(curve.values, curve.unit), f"{first} → {last}{unit}"


def curve_rows(curves: Sequence[Curve]) -> list[tuple[str, str, str]]:
    """Under a heading that tells their figures from a finding's, which are around its onset."""
    steps = [step for each in curves for step in each.steps]
    if not steps:
        return []
    heading = "", f"steps {min(steps)} to {max(steps)}", "first → last tenth"
    return [heading, *map(curve_row, curves)]


def step_lines(curves: Sequence[Curve]) -> dict[int, str]:
    """Each step's figures in words, in the order of the steps."""
    steps: dict[int, list[str]] = {}
    for curve in curves:
        for step, value in zip(curve.steps, curve.values, strict=True):
            steps.setdefault(step, []).append(f"{curve_label(curve)} {amount(value, curve.unit)}")
    return {step: f"step {step}: {', '.join(steps[step])}" for step in sorted(steps)}


def curve_label(curve: Curve) -> str:
    return f"{curve.env}: {curve.name}" if curve.env else curve.name


def amount(value: float, unit: Unit) -> str:
    return format(value, {"share": ".0%", "chars": ",.0f", "reward": ".2f"}[unit])


def sparkline(values: Sequence[float], unit: Unit) -> str:
    """The scale takes in zero, so that mere noise does not fill the height."""
    spans = even_spans(len(values), min(len(values), _WIDTH))
    means = [fmean(values[start:end]) for start, end in spans]
    low, high = min(*means, 0.0), 1.0 if unit == "share" else max(*means, 0.0)
    return "".join(_BARS[round((m - low) / (high - low or 1) * (len(_BARS) - 1))] for m in means)


def has_many(report: Report) -> bool:
    return len(report.runs) + len(report.errors) > 1


def worst_first(report: Report) -> list[RunReport]:
    def badness(run: RunReport) -> tuple[int, int]:
        scores = (10 if check.score is None else check.score for check in run.checks)
        return WORST_FIRST.index(run.status), sum(scores)

    return sorted(report.runs, key=badness)


def check_names(report: Report) -> list[str]:
    return list(dict.fromkeys(check.name for run in report.runs for check in phrases.verdicts(run)))


class Cause(Record):
    """What is wrong with one run or more."""

    finding: Finding  # its gravest
    severity: Severity  # the gravest of all that it explains
    places: Sequence[tuple[RunReport, Finding]]


def causes(report: Report) -> list[Cause]:
    """Every warning and error that no other explains, by topic, the most frequent first."""
    by_topic: dict[str, dict[int, tuple[RunReport, Finding]]] = {}
    for place, run in enumerate(report.runs):
        for each in run.findings:
            if each.explained_by is None and each.severity != "note":
                by_topic.setdefault(each.topic or each.rule, {}).setdefault(place, (run, each))
    found = []
    for places in (list(each.values()) for each in by_topic.values()):
        gravest = ((phrases.gravest(each, run).severity, each) for run, each in places)
        severity, finding = max(gravest, key=lambda pair: RANK[pair[0]])
        found.append(Cause(finding, severity, places))
    return sorted(found, key=lambda each: -len(each.places))


def most_frequent(report: Report, show: Callable[[str, int], str]) -> str:
    """`show` words a rule and the number of its runs."""
    found = causes(report)
    named = ", ".join(show(each.finding.rule, len(each.places)) for each in found[:_MOST_RULES])
    rest = found[_MOST_RULES:]
    return named + (f" and {plural(len(rest), 'other cause')}" if rest else "")


def totals(report: Report) -> str:
    statuses = Counter(run.status for run in report.runs)
    parts = [f"{statuses[status]} {status}" for status in WORST_FIRST if statuses[status]]
    parts += [f"{len(report.errors)} not linted"] if report.errors else []
    accepted = sum(len(run.accepted) for run in report.runs)
    rest = f"; {plural(accepted, 'finding')} accepted" if accepted else ""
    return f"{plural(len(report.runs) + len(report.errors), 'run')}: {', '.join(parts)}{rest}"


def notices(report: Report) -> Iterator[str]:
    """All that needs mending in the policy, and not in a run."""
    for notice in report.notices:
        yield f"Warning: {notice.message}" if notice.severity == "warning" else notice.message
    waivers = sorted(report.waivers, key=lambda each: each.expires)
    yield from filter(None, map(waiver_notice, waivers))


def waiver_notice(waiver: WaiverRecord) -> str | None:
    """What a waiver's owner must hear: that it has expired, is unused, or is about to expire."""
    if waiver.state == "expired":
        news = f"expired on {waiver.expires} and no longer applies"
    elif waiver.state == "unused":
        news = f"is unused in the runs checked, and expires on {waiver.expires}"
    elif date.fromisoformat(waiver.expires) - date.today() <= _EXPIRING:
        news = f"expires soon, on {waiver.expires}"
    else:
        return None
    return one_line(f"The waiver of {waiver.rule} ({waiver.owner}, {waiver.source}) {news}.")
