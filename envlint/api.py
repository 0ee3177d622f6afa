"""The Python API."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from envlint.engine.batch import build_report, lint_runs, select_runs, with_baseline
from envlint.engine.lint import Job, lint_reader
from envlint.engine.results import Evidence, Finding, Report, RunReport, Verdict
from envlint.errors import EnvlintError, Mistake
from envlint.judge.protocol import JudgeFunction, from_function
from envlint.policy.declarations import input_from
from envlint.policy.policy import Policy, load_policy
from envlint.readers.search import open_rows

__all__ = [
    "Evidence",
    "Finding",
    "Policy",
    "Report",
    "RunReport",
    "Verdict",
    "lint",
    "lint_rows",
    "load_policy",
]

Fields = Mapping[str, str | Sequence[str]]
_ROWS = "<rows>"  # their path in a report


def lint(
    path: str | os.PathLike[str],
    policy: Policy | str | os.PathLike[str] | None = None,
    *,
    baseline: str | os.PathLike[str] | None = None,
    judge: JudgeFunction | None = None,
    fields: Fields | None = None,
) -> Report:
    """Lint a run, or every run below a folder.

    Raises EnvlintError if the policy is bad or no run can be read. Where only some runs cannot,
    they are in the report's `errors`.
    """
    policy = _with_fields(policy, fields)
    job = Job(policy, judge=from_function(judge) if judge else None)
    selected = select_runs(policy, [os.fspath(path)])
    if baseline is not None:
        job = with_baseline(job, os.fspath(baseline), selected.runs)
    results = [*selected.errors, *lint_runs(job, selected.runs, jobs=1)]
    report = build_report(policy, results, selected.skipped)
    if not report.runs:
        raise EnvlintError(report.errors[0].message)
    return report


def lint_rows(
    rows: Iterable[Mapping[str, Any]],
    policy: Policy | str | os.PathLike[str] | None = None,
    *,
    fields: Fields | None = None,
) -> Report:
    """Lint rollouts that are in memory, one dictionary each, as if they were a table in a file.

    `fields` gives the key of a field whose name is not a usual one, as `--map` does.
    """
    policy = _with_fields(policy, fields)
    to_dict = getattr(rows, "to_dict", None)  # Iterating a pandas DataFrame gives its columns.
    rows = to_dict("records") if to_dict and hasattr(rows, "itertuples") else rows
    with open_rows(rows, _ROWS, policy.input(None)) as reader:
        return build_report(policy, [lint_reader(Job(policy), _ROWS, reader)])


def _with_fields(policy: Policy | str | os.PathLike[str] | None, fields: Fields | None) -> Policy:
    policy = policy if isinstance(policy, Policy) else load_policy(policy)
    try:
        return policy.with_input(input_from(None, fields or {}))
    except Mistake as mistake:
        raise EnvlintError(str(mistake)) from None
