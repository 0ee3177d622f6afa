"""What a report of many runs comes to."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta

from envlint.engine.results import WORST_FIRST, Finding, Report, RunReport, WaiverRecord
from envlint.formatting import plural
from envlint.safe_text import one_line

_MOST_RULES = 5
_EXPIRING = timedelta(days=30)


def worst_first(report: Report) -> list[RunReport]:
    def badness(run: RunReport) -> tuple[int, int]:
        scores = (10 if check.score is None else check.score for check in run.checks)
        return WORST_FIRST.index(run.status), sum(scores)

    return sorted(report.runs, key=badness)


def check_names(report: Report) -> list[str]:
    return list(dict.fromkeys(check.name for check in report.checks))


def root_causes(run: RunReport) -> dict[str, Finding]:
    """By rule, its first warning or error that no other finding explains."""
    causes: dict[str, Finding] = {}
    for each in run.findings:
        if each.explained_by is None and each.severity != "note":
            causes.setdefault(each.rule, each)
    return causes


def frequent_rules(report: Report) -> list[tuple[str, int]]:
    """Root causes, with the number of runs that have each."""
    causes = (rule for run in report.runs for rule in root_causes(run))
    return Counter(causes).most_common(_MOST_RULES)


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
