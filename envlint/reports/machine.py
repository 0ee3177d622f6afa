"""The short formats that programs read: JSON, verdicts, GitHub and GitLab."""

from envlint.engine.results import Report
from envlint.policy.rules import Severity
from envlint.records import plain
from envlint.reports import annotations, overview
from envlint.reports.annotations import Annotation
from envlint.reports.formats import Context
from envlint.safe_text import one_line, plural, start_of, to_json

_GITHUB_COMMANDS: dict[Severity, str] = {"error": "error", "warning": "warning", "note": "notice"}
_MOST_OF_A_KIND = 10  # in one step; GitHub drops the rest without a word
_LONGEST_MESSAGE = 4096
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}
_GITLAB_SEVERITIES = {"error": "critical", "warning": "minor", "note": "info"}


def render_json(report: Report, _: Context) -> str:
    """The whole report, as `envlint schema report` describes it."""
    return to_json(report.to_dict())


def render_verdicts(report: Report, _: Context) -> str:
    """The verdict objects alone, one a line."""
    return "".join(to_json(plain(check), indent=None) for check in report.checks)


def render_github(report: Report, _: Context) -> str:
    """Annotations for GitHub Actions, as workflow commands."""
    everything = annotations.worst_first(report)
    lines, left_out = [], []
    for severity, command in _GITHUB_COMMANDS.items():
        alike = [each for each in everything if each.severity == severity]
        lines += [_command(command, each) for each in alike[:_MOST_OF_A_KIND]]
        if rest := alike[_MOST_OF_A_KIND:]:
            left_out.append(plural(len(rest), command))
    if left_out:
        lines.append(
            f"Left out, as GitHub shows {_MOST_OF_A_KIND} of each kind: {', '.join(left_out)}."
        )
    return "\n".join([*lines, overview.totals(report)]) + "\n"


def _command(command: str, annotation: Annotation) -> str:
    file = _escaped(one_line(annotation.path), _IN_PROPERTY)
    message = start_of("\n".join(annotations.in_full(annotation)), _LONGEST_MESSAGE)
    properties = f"file={file},line={annotation.line},title={annotation.name}"
    return f"::{command} {properties}::{_escaped(message, _IN_MESSAGE)}"


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return text.translate(str.maketrans(escapes))


def render_gitlab(report: Report, _: Context) -> str:
    """GitLab's code quality report."""
    return to_json([_issue(each) for each in annotations.worst_first(report)])


def _issue(annotation: Annotation) -> dict[str, object]:
    return {
        "description": " | ".join(annotations.in_full(annotation)),
        "check_name": annotation.name,
        "fingerprint": annotation.fingerprint,
        "severity": _GITLAB_SEVERITIES[annotation.severity],
        "location": {"path": annotation.path, "lines": {"begin": annotation.line}},
    }
