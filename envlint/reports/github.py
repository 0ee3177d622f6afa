"""Annotations for GitHub Actions, as workflow commands."""

from envlint.engine.results import Report
from envlint.policy.rules import Severity
from envlint.reports import annotations, overview
from envlint.reports.annotations import Annotation
from envlint.reports.formats import Context
from envlint.safe_text import one_line, plural, start_of

_COMMANDS: dict[Severity, str] = {"error": "error", "warning": "warning", "note": "notice"}
_MOST_OF_A_KIND = 10  # in one step; GitHub drops the rest without a word
_LONGEST_MESSAGE = 4096
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def render(report: Report, _: Context) -> str:
    everything = annotations.worst_first(report)
    lines, left_out = [], []
    for severity, command in _COMMANDS.items():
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
