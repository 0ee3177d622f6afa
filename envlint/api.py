"""The Python API."""

import os

from envlint.engine.batch import build_report, lint_runs, select_runs, with_baseline
from envlint.engine.lint import Job
from envlint.engine.results import Evidence, Finding, Report, RunReport, Verdict
from envlint.errors import EnvlintError
from envlint.judge.protocol import JudgeFunction, from_function
from envlint.policy.policy import Policy, load_policy

__all__ = ["Evidence", "Finding", "Policy", "Report", "RunReport", "Verdict", "lint", "load_policy"]


def lint(
    path: str | os.PathLike[str],
    policy: Policy | str | os.PathLike[str] | None = None,
    *,
    baseline: str | os.PathLike[str] | None = None,
    judge: JudgeFunction | None = None,
) -> Report:
    """Lint a run, or every run below a folder.

    Raises EnvlintError if the policy is bad or no run can be read. Where only some runs cannot,
    they are in the report's `errors`.
    """
    policy = policy if isinstance(policy, Policy) else load_policy(policy)
    job = Job(policy, judge=from_function(judge) if judge else None)
    runs, errors = select_runs(policy, [os.fspath(path)])
    if baseline is not None:
        job = with_baseline(job, os.fspath(baseline), runs)
    report = build_report(policy, [*errors, *lint_runs(job, runs, jobs=1)])
    if not report.runs:
        raise EnvlintError(report.errors[0].message)
    return report
