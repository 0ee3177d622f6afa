from pathlib import Path
from typing import Any

import click

from envlint.cli.generating import generation_options, get_cache, read_request
from envlint.cli.linting import deliver, lint_paths, prepare
from envlint.cli.options import LintOptions, lint_options
from envlint.engine.batch import build_report
from envlint.engine.lint import without_run
from envlint.errors import print_notice
from envlint.generate.caches import explain_missing_cache


@click.command("audit")
@generation_options
@lint_options
def command(cache: Path | None, **flags: Any) -> int:
    """Generate an environment's rollouts once, and lint them.

    If there is a cache, nothing is generated. With no cache and no endpoint, the checks are N/A.
    """
    options = LintOptions(**{name: flags.pop(name) for name in LintOptions._fields})
    request = read_request(**flags)
    job = prepare(options)  # First, so that a bad policy fails before the slow generation.
    if found := get_cache(request, cache):
        return lint_paths(job, [str(found.path)], options)
    print_notice(explain_missing_cache(request, cache))
    report = build_report(job.policy, [without_run(job, request.env, request.model)])
    return deliver(report, job, options)
