"""GitLab's code quality report."""

from envlint.engine.results import Report
from envlint.reports import annotations
from envlint.reports.annotations import Annotation
from envlint.reports.formats import Context
from envlint.safe_text import to_json

_SEVERITIES = {"error": "critical", "warning": "minor", "note": "info"}


def render(report: Report, _: Context) -> str:
    return to_json([_issue(each) for each in annotations.worst_first(report)])


def _issue(annotation: Annotation) -> dict[str, object]:
    return {
        "description": " | ".join(annotations.in_full(annotation)),
        "check_name": annotation.name,
        "fingerprint": annotation.fingerprint,
        "severity": _SEVERITIES[annotation.severity],
        "location": {"path": annotation.path, "lines": {"begin": annotation.line}},
    }
