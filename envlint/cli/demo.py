import click

from envlint.cli.output import emit, for_stdout
from envlint.engine.batch import build_report
from envlint.engine.lint import Job, lint_run
from envlint.paths import PACKAGE
from envlint.policy.policy import default_policy
from envlint.readers.search import find_runs
from envlint.reports.formats import render

EXAMPLES = PACKAGE / "examples"


@click.command("demo")
def command() -> None:
    """Lint the bundled example runs.

    One is healthy, four are broken, and one was hacked in training.
    """
    job = Job(default_policy(), folder=str(EXAMPLES))
    for path in find_runs(str(EXAMPLES)):
        run = lint_run(job, path.removeprefix(job.folder)[1:])
        emit(render("text", build_report(job.policy, [run]), for_stdout(job.policy)) + "\n")
    emit(f"These runs are in {EXAMPLES}. Lint your own with: envlint check PATH\n")
