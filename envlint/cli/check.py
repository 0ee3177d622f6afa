from typing import Any

import click

from envlint.cli.linting import lint_paths, prepare
from envlint.cli.options import LintOptions, lint_options


@click.command("check")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@lint_options
@click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="Processes to lint with.  [default: every core, for many runs]",
)
@click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to spread the runs over.")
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
    return lint_paths(prepare(options), paths, options, jobs, cluster, changed)
