"""A report as remarks on lines of files, as CI systems take it; and GitHub's and GitLab's forms."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from envlint.engine.results import GRADER, Evidence, Finding, Report, RunError, RunReport
from envlint.policy.repository import git_root
from envlint.policy.rules import RANK, Severity
from envlint.readers.files import STDIN, SUFFIXES, is_url
from envlint.readers.layout import path_of
from envlint.records import Record
from envlint.redaction import redact
from envlint.reports import overview, phrases
from envlint.reports.formats import Context
from envlint.safe_text import one_line, plural, start_of, to_json

# What is remarked on besides findings. With no slash, none can be taken for a rule's id.
UNREADABLE = "unreadable"
NOT_APPLICABLE = "not-applicable"
NOT_CHECKED = "not-checked"
ACCEPTED = "accepted"
SKIPPED = "skipped"
WAIVED = "waived"
WAIVER = "waiver"

_GITHUB_COMMANDS: dict[Severity, str] = {"error": "error", "warning": "warning", "note": "notice"}
_MOST_OF_A_KIND = 10  # in one step; GitHub drops the rest without a word
_LONGEST_MESSAGE = 4096
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_GITLAB_SEVERITIES = {"error": "critical", "warning": "minor", "note": "info"}


class Annotation(Record):
    name: str  # a finding's rule, or one of the names above
    severity: Severity
    path: str
    message: str
    subject: str = ""  # tells apart those of one name in one file
    line: int = 1
    finding: Finding | None = None
    run: str = ""  # the path of a finding's run, of which `path` may be one file
    has_rollouts: bool = True  # if not, they are in a cache that a CI system cannot show

    @property
    def fingerprint(self) -> str:
        """Runs are regenerated whole, so no line or measured value may be part of it."""
        identity = self.name, self.run or self.path, self.subject
        return hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]


def worst_first(report: Report) -> list[Annotation]:
    """Within a severity, root causes come before what they explain, and notices last."""

    def order(each: Annotation) -> tuple[int, bool, bool]:
        is_notice = each.finding is None and each.name != UNREADABLE
        return -RANK[each.severity], is_notice, bool(each.finding and each.finding.explained_by)

    of_runs = (each for run in report.runs for each in of_run(run))
    skipped = (of_error(each)._replace(name=SKIPPED, severity="note") for each in report.skipped)
    return sorted(
        [*map(of_error, report.errors), *of_policy(report), *of_runs, *skipped], key=order
    )


def of_error(error: RunError) -> Annotation:
    return Annotation(UNREADABLE, "error", in_repository(error.path), error.message)


def of_run(run: RunReport) -> Iterator[Annotation]:
    path = in_repository(run.path)
    for finding in run.findings:
        cause = f" Explained by {finding.explained_by}." if finding.explained_by else ""
        file, line = locate(path, finding.evidence[0]) if finding.evidence else (path, 1)
        source = _source_of(run) if finding.check == GRADER else None
        file, line = source or (file, line)
        yield Annotation(
            finding.rule,
            finding.severity,
            file,
            finding.message + cause,
            finding.subject or "",
            line,
            finding,
            f"{file}:{run.env_id}" if source else path,
            has_rollouts=not source,
        )
    if phrases.is_probes(run):
        path, _ = _source_of(run) or (path, 1)
    for check in phrases.verdicts(run):
        if check.status == "N/A":
            message = f"{check.name} is N/A: {check.justification}"
            yield Annotation(NOT_APPLICABLE, "note", path, message, check.name)
    for waived in run.waived:
        message = (
            f"{phrases.label(waived)} is waived: {phrases.waiver_terms(waived)}. {waived.message}"
        )
        yield Annotation(WAIVED, "note", path, message, phrases.label(waived))
    for each in run.accepted:
        label = phrases.label(each)
        message = f"{label}, {phrases.accepted_terms(each)}: {each.message} Fix: {each.fix}"
        yield Annotation(ACCEPTED, "note", path, message.removesuffix(" Fix: "), label)
    if run.not_checked:
        message = f"Not checked: {'; '.join(phrases.unchecked(run))}"
        yield Annotation(NOT_CHECKED, "note", path, message)


def _source_of(run: RunReport) -> tuple[str, int] | None:
    file, _, line = (run.defined_at or "").rpartition(":")
    return (in_repository(file), int(line)) if file and line.isdecimal() else None


def of_policy(report: Report) -> Iterator[Annotation]:
    for each in report.notices:
        file, _, line = each.source.rpartition(":")
        path, message = in_repository(file), each.message
        yield Annotation(each.kind, each.severity, path, message, message, int(line))
    for waiver in report.waivers:
        file, _, line = waiver.source.rpartition(":")
        severity: Severity = "warning" if waiver.state == "expired" else "note"
        if notice := overview.waiver_notice(waiver):
            subject = f"{waiver.rule} at line {line}"
            yield Annotation(WAIVER, severity, in_repository(file), notice, subject, int(line))


def in_full(annotation: Annotation) -> Sequence[str]:
    """The message, then a finding's quoted rollouts and its fix: one line each."""
    lines = [annotation.message]
    if finding := annotation.finding:
        for evidence in phrases.telling_evidence(finding):
            lead = "Compare" if evidence.contrast else "At" if annotation.has_rollouts else "The"
            about = phrases.describe(evidence, finding)
            place = phrases.place_in_run(evidence) if annotation.has_rollouts else "probe"
            lines.append(f"{lead} {place} ({about}): {phrases.quote(evidence)}")
        lines += [f"Fix: {finding.fix}"] if finding.fix else []
    return [one_line(line) for line in lines]


def locate(run_path: str, evidence: Evidence) -> tuple[str, int]:
    """A rollout's file and line. A compressed or binary file has no lines for CI to show."""
    path = path_of(run_path, evidence.file or "")
    return path, 1 if evidence.part or path.lower().endswith(SUFFIXES) else evidence.line


def in_repository(path: str) -> str:
    """The path from the repository's root, through any link that stays inside it."""
    if path == STDIN or is_url(path):
        return redact(path)
    root = git_root() or Path.cwd()
    real = Path(os.path.realpath(path))
    if real.drive != root.drive:
        return real.as_posix()
    return Path(os.path.relpath(real if real.is_relative_to(root) else path, root)).as_posix()


def render_github(report: Report, _: Context) -> str:
    """Annotations for GitHub Actions, as workflow commands."""
    everything = worst_first(report)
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
    file = one_line(annotation.path).translate(_IN_PROPERTY)
    message = start_of("\n".join(in_full(annotation)), _LONGEST_MESSAGE)
    properties = f"file={file},line={annotation.line},title={annotation.name}"
    return f"::{command} {properties}::{message.translate(_IN_MESSAGE)}"


def render_gitlab(report: Report, _: Context) -> str:
    """GitLab's code quality report."""
    return to_json([_issue(each) for each in worst_first(report)])


def _issue(annotation: Annotation) -> dict[str, object]:
    return {
        "description": " | ".join(in_full(annotation)),
        "check_name": annotation.name,
        "fingerprint": annotation.fingerprint,
        "severity": _GITLAB_SEVERITIES[annotation.severity],
        "location": {"path": annotation.path, "lines": {"begin": annotation.line}},
    }
