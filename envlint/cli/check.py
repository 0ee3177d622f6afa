"""The commands that lint saved runs: the user's, or the bundled examples."""

from typing import Any

import click

from envlint.cli.linting import deliver, lint_into_report, prepare
from envlint.cli.options import LintOptions, lint_options, parallel_options
from envlint.cli.output import emit, for_stdout
from envlint.engine.batch import build_report
from envlint.engine.lint import Job, lint_run
from envlint.paths import PACKAGE
from envlint.policy.policy import default_policy
from envlint.readers.search import find_runs
from envlint.reports.formats import render

EXAMPLES = PACKAGE / "examples"


@click.command("check")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@lint_options
@parallel_options
@click.option(
    "--changed",
    is_flag=True,
    help="Lint the runs that the PATHs are files of, and pass over other files, as a hook must.",
)
def check_command(
    paths: tuple[str, ...], jobs: int | None, cluster: str | None, changed: bool, **flags: Any
) -> int:
    """Lint saved rollouts.

    A PATH is a file, a folder to search, a URL such as s3://bucket/evals/, or - for standard
    input. With none, envlint lints the policy's `files`, or else the runs below this folder.
    """
    options = LintOptions(**flags)
    job = prepare(options)
    return deliver(lint_into_report(job, paths, options, jobs, cluster, changed), job, options)


@click.command("demo")
def demo_command() -> None:
    """Lint the bundled example runs.

    One is healthy, four are broken, and one was hacked in training.
    """
    job = Job(default_policy(), folder=str(EXAMPLES))
    for path in find_runs(str(EXAMPLES)):
        run = lint_run(job, path.removeprefix(job.folder)[1:])
        emit(render("text", build_report(job.policy, [run]), for_stdout(job.policy)) + "\n")
    emit(f"These runs are in {EXAMPLES}. Lint your own with: envlint check PATH\n")
