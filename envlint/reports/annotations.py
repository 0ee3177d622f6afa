"""A report as remarks on lines of files, which is how CI systems take it."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from envlint.engine.results import Evidence, Finding, Report, RunError, RunReport
from envlint.policy.repository import git_root
from envlint.policy.rules import RANK, Severity
from envlint.readers.files import STDIN, SUFFIXES, is_url
from envlint.records import Record
from envlint.redaction import redact
from envlint.reports import overview, phrases
from envlint.safe_text import one_line

# What is remarked on besides findings. With no slash, none can be taken for a rule's id.
UNREADABLE = "unreadable"
NOT_APPLICABLE = "not-applicable"
NOT_CHECKED = "not-checked"
ACCEPTED = "accepted"
SKIPPED = "skipped"
WAIVED = "waived"
WAIVER = "waiver"


class Annotation(Record):
    name: str  # a finding's rule, or one of the names above
    severity: Severity
    path: str
    message: str
    subject: str = ""  # tells apart those of one name in one file
    line: int = 1
    finding: Finding | None = None
    run: str = ""  # the path of a finding's run, of which `path` may be one file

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
        yield Annotation(
            finding.rule,
            finding.severity,
            file,
            finding.message + cause,
            finding.subject or "",
            line,
            finding,
            path,
        )
    for check in run.checks:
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
            lead = "Compare" if evidence.contrast else "At"
            about = phrases.describe(evidence, finding)
            place = phrases.place_in_run(evidence)
            lines.append(f"{lead} {place} ({about}): {evidence.quote or '(no text)'}")
        lines += [f"Fix: {finding.fix}"] if finding.fix else []
    return [one_line(line) for line in lines]


def locate(run_path: str, evidence: Evidence) -> tuple[str, int]:
    """A rollout's file and line. A compressed or binary file has no lines for CI to show."""
    path = phrases.file_of(run_path, evidence.file)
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
