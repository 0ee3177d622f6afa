import glob
import os
from collections.abc import Iterator, Sequence
from typing import Any

import click

from envlint.cli import targets
from envlint.cli.linting import deliver, prepare, ready_for
from envlint.cli.options import LintOptions, lint_options, take_lint_options, with_input_flags
from envlint.engine.batch import Result, build_report
from envlint.engine.lint import Job
from envlint.engine.probes import lint_probes
from envlint.engine.results import RunError, RunReport
from envlint.errors import EnvlintError
from envlint.graders.caches import scored_path
from envlint.graders.registry import is_grader_file
from envlint.probes.pipeline import send_probes
from envlint.progress import showing_status
from envlint.readers.runs import find_one_run
from envlint.safe_text import one_line


@click.command("probe")
@click.argument("words", metavar="GRADER... [-- VF-EVAL FLAG...]", nargs=-1, required=True)
@targets.scripting_options
@targets.probing_options
@click.option("--replies", metavar="RUN", help="A saved run, whose paid replies are right ones.")
@targets.samples_option
@targets.environment_options
@targets.out_option
@lint_options
def command(words: tuple[str, ...], **flags: Any) -> int:
    """Ask a grader what it pays for, with no model.

    \b
    GRADER is one of:
      rewards.py:accuracy                 a reward function; also package.module:name
      'rewards.py:accuracy + 0.5*format'  a weighted sum of several
      my-env, environments/my-env         a verifiers environment
      tasks.py@arithmetic                 an Inspect task
      math.grader.yaml                    any of those, with its flags
      envlint:example                     a bundled function that has a fault
    """
    options = take_lint_options(flags)
    patterns, extra = targets.split_at_flags(words)
    names = list(_expanded(patterns))
    if flags["out"] and names[1:]:
        raise EnvlintError("--out holds the probes of one grader; name one, or leave it out")
    job = prepare(options._replace(maps=()))
    results: list[Result] = []
    for name in names:
        try:
            results.append(
                _probe(job, targets.read_target(name, extra, options.maps, flags), options)
            )
        except EnvlintError as error:
            if len(names) == 1:
                raise
            results.append(
                RunError(name, one_line(f"{name}: {str(error).removeprefix(f'{name}: ')}"))
            )
    return deliver(build_report(job.policy, results), job, options)


def _probe(job: Job, named: targets.Named, options: LintOptions) -> RunReport:
    target, replies = named.target, named.flags["replies"]
    job = job._replace(policy=with_input_flags(job.policy, None, named.maps))
    run = find_one_run(replies, job.policy.input) if replies else None
    sources = [os.path.realpath(each) for each in (target.data, run) if isinstance(each, str)]
    out = named.flags["out"] or scored_path(target, "probes", *sources)
    job = ready_for([str(out)], job, options, also_read=[*sources, named.written])
    with showing_status() as listener:
        probes = send_probes(job, target, named.settings, out, listener, run)
    return lint_probes(job, probes, target.name)


def _expanded(patterns: Sequence[str]) -> Iterator[str]:
    """A hook has no shell to expand a pattern for it."""
    if not patterns:
        raise EnvlintError("name a grader before the --")
    for each in patterns:
        if "*" not in each or not is_grader_file(each):
            yield each
        elif found := sorted(glob.glob(each, recursive=True)):  # noqa: PTH207 (no hidden folders)
            yield from found
        else:
            raise EnvlintError(f"no file matches {each}; write one, or name a grader")
