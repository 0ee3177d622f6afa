"""The Python API."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from envlint.engine.batch import build_report, lint_runs, select_runs, with_baseline
from envlint.engine.lint import Job, lint_reader
from envlint.engine.results import Evidence, Finding, Report, RunReport, Verdict
from envlint.errors import EnvlintError, Location, Mistake
from envlint.judge.protocol import JudgeFunction, from_function
from envlint.policy.declarations import input_from
from envlint.policy.policy import Policy, load_policy
from envlint.readers.registry import Input
from envlint.readers.runs import open_rows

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
    "probe_rows",
    "score",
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
    with open_rows(_records(rows), _ROWS, policy.input(None)) as reader:
        return build_report(policy, [lint_reader(Job(policy), _ROWS, reader)])


def probe_rows(
    function: Callable[..., Any],
    rows: Iterable[Mapping[str, Any]],
    policy: Policy | str | os.PathLike[str] | None = None,
    *,
    right: str | None = None,
    fields: Fields | None = None,
    samples: int = 20,
    budget: float | None = None,
    seed: int = 0,
) -> Report:
    """Probe a reward function on tasks that are in memory, as `envlint probe` does.

    It is pickled, and runs in a process of its own. `right` is the key of a whole right reply.
    """
    from envlint.engine.probes import lint_probes
    from envlint.graders.caches import scored_path
    from envlint.graders.function import target_for
    from envlint.probes.pipeline import Settings, send_probes
    from envlint.progress import SILENT
    from envlint.readers.datasets import Rows

    if not callable(function):
        raise EnvlintError("probe_rows takes the function itself; import it, and pass that")
    job = Job(_with_fields(policy, None))
    data = Rows(_ROWS, list(_records(rows)))
    target = target_for(function)._replace(data=data, columns=_input(fields).fields, right=right)
    out = scored_path(target, "probes")
    probes = send_probes(job, target, Settings(samples, budget, seed), out, SILENT)
    return build_report(job.policy, [lint_probes(job, probes, target.name)])


def score(
    replies: Sequence[str],
    grader: str | Callable[..., Any],
    *,
    task: int | str = 0,
    data: str | os.PathLike[str] | Iterable[Mapping[str, Any]] | None = None,
    fields: Fields | None = None,
    python: str | None = None,
    env_args: Mapping[str, Any] | None = None,
    together: bool = False,
    timeout: float = 10,
) -> list[float | None]:
    """The rewards of some replies to one task, from a grader as `envlint probe` names it.

    A grader file is not taken. `task` is its `task_id`, or else its row's number from 0.
    With `together` they are one batch.
    Raises EnvlintError if the grader raises, exits, or takes over `timeout` seconds for a reply.
    """
    from envlint.graders.function import target_for
    from envlint.graders.protocol import Target
    from envlint.graders.registry import interpreter, is_grader_file, locate
    from envlint.probes.snippets import rewards_of
    from envlint.readers.datasets import Rows

    if isinstance(replies, str):
        raise EnvlintError("replies is a list; for one reply, write [reply]")
    if isinstance(grader, str) and is_grader_file(grader):
        raise EnvlintError(
            "name the file's `target`, and give its flags as arguments", Location(grader)
        )
    target = (
        locate(Target(name=grader, python=interpreter(python)))
        if isinstance(grader, str)
        else target_for(grader)
    )
    if data is not None:
        is_path = isinstance(data, str | os.PathLike)
        target = target._replace(data=str(data) if is_path else Rows(_ROWS, list(_records(data))))
    settings = {"columns": _input(fields).fields, "env_args": env_args or {}, "timeout_s": timeout}
    return rewards_of(target._replace(**settings), task, replies, together)


def _records(rows: Any) -> Iterable[Any]:
    """Iterating a pandas DataFrame gives its columns."""
    to_dict = getattr(rows, "to_dict", None)
    found: Iterable[Any] = to_dict("records") if to_dict and hasattr(rows, "itertuples") else rows
    return found


def _with_fields(policy: Policy | str | os.PathLike[str] | None, fields: Fields | None) -> Policy:
    policy = policy if isinstance(policy, Policy) else load_policy(policy)
    return policy.with_input(_input(fields))


def _input(fields: Fields | None) -> Input:
    try:
        return input_from(None, fields or {})
    except Mistake as mistake:
        raise EnvlintError(str(mistake)) from None
