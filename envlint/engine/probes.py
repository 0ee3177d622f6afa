"""Lint a file of probes: by itself, or for the `grader` verdict of a real run."""

import os

from envlint.engine.lint import Job, lint_cache, lint_run, measured, report_without_run
from envlint.engine.results import Finding, RunReport, Verdict, worst
from envlint.readers.registry import as_found
from envlint.records import Record

GRADER = "grader"


class Probes(Record):
    path: str | None  # None if they could not be sent
    place: str  # the path by which the policy's overrides and waivers apply
    why_not_sent: str = ""


def lint_probes(job: Job, probes: Probes, env_id: str) -> RunReport:
    job = job._replace(probing=True, judge=None)
    if probes.path:
        return lint_cache(job, probes.path, probes.place)
    report = report_without_run(job, env_id, None)
    others = [each for each in report.checks if each.name != GRADER]
    verdict = Verdict(GRADER, "N/A", None, f"not checked: {probes.why_not_sent}")
    return report._replace(checks=[*others, verdict])


def lint_settled_by(probes: Probes, job: Job, run: str) -> RunReport:
    """The run's own rules can read what the probes showed, as `grader`."""
    if probes.path:
        with measured(probes.path, job.policy.measure(probes.place), as_found) as document:
            job = job._replace(grader=document["grader"])
    return lint_run(job, run)


def with_grader_verdict(job: Job, report: RunReport, probes: Probes) -> RunReport:
    if job.checks and GRADER not in job.checks and not _is_locked(job, probes):
        return report
    only_grader = job._replace(checks=frozenset({GRADER}), baseline=None)
    probed = lint_probes(only_grader, probes, report.env_id or "")
    return report._replace(
        status=worst([report.status, probed.status]),
        checks=[*(each for each in report.checks if each.name != GRADER), *probed.checks],
        findings=[*report.findings, *(_citing(each, probed.path) for each in probed.findings)],
        waived=[*report.waived, *probed.waived],
        accepted=[*report.accepted, *probed.accepted],
        not_checked=[*report.not_checked, *probed.not_checked],
        passed=[*report.passed, *probed.passed],
        collected={**report.collected, GRADER: probed},
    )


def _is_locked(job: Job, probes: Probes) -> bool:
    return any(e.lock and e.rule.check == GRADER for e in job.policy.configured(probes.place))


def _citing(finding: Finding, probes: str) -> Finding:
    file = os.path.abspath(probes)  # noqa: PTH100 (a link is to be named as it was given)
    return finding._replace(evidence=[each._replace(file=file) for each in finding.evidence])
