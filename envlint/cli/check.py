from typing import Any

import click

from envlint.cli.linting import deliver, lint_into_report, prepare
from envlint.cli.options import LintOptions, lint_options, parallel_options


@click.command("check")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@lint_options
@parallel_options
@click.option(
    "--changed",
    is_flag=True,
    help="Lint the runs that the PATHs are files of, and pass over other files, as a hook must.",
)
def command(
    paths: tuple[str, ...], jobs: int | None, cluster: str | None, changed: bool, **flags: Any
) -> int:
    """Lint saved rollouts.

    A PATH is a file, a folder to search, a URL such as s3://bucket/evals/, or - for standard
    input. With none, envlint lints the policy's `files`, or else the runs below this folder.
    """
    options = LintOptions(**flags)
    job = prepare(options)
    return deliver(lint_into_report(job, paths, options, jobs, cluster, changed), job, options)
