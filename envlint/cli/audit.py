import shlex
from pathlib import Path
from typing import Any

import click

from envlint.cli import generating
from envlint.cli.linting import deliver, lint_into_report, prepare, ready_for
from envlint.cli.options import LintOptions, lint_options
from envlint.engine.batch import build_report, with_baseline
from envlint.engine.lint import Job, lint_run, report_without_run
from envlint.engine.probes import lint_settled_by, with_grader_verdict
from envlint.engine.results import RunReport
from envlint.errors import print_notice
from envlint.generate.caches import explain_missing_cache, is_stale, scripted_path
from envlint.generate.request import GenerationRequest


@click.command("audit")
@generating.generation_options
@click.option("--probe", is_flag=True, help="Also probe the grader, as `envlint probe` does.")
@generating.grader_timeout_option
@lint_options
def command(cache: Path | None, probe: bool, **flags: Any) -> int:
    """Generate an environment's rollouts once, and lint them.

    If there is a cache, nothing is generated. With no cache and no endpoint, the checks are N/A.
    """
    options = LintOptions(**{name: flags.pop(name) for name in LintOptions.__struct_fields__})
    request = generating.read_request(**flags)
    job = prepare(options)  # First, so that a bad policy fails before the slow generation.
    if options.baseline and request.refresh:  # It may be the very cache that is to be replaced.
        job = with_baseline(job, options.baseline, [str(cache)] if cache else [])
    found = generating.get_cache(request, cache)
    if not found:
        print_notice(explain_missing_cache(request, cache))
    run = str(found.path) if found else None
    if stale := found is not None and is_stale(found, request):
        again = ["envlint", "rescore", flags["env"], str(run)]
        again += ["--python", flags["python"]] if flags["python"] else []
        print_notice(
            f"the code of {request.env} has changed since this cache was made. "
            f"`{shlex.join(again)}`{', with the same arguments,' if request.variant else ''} "
            "scores its replies again, with no model"
        )
    if probe:
        job = ready_for([run], job, options) if run else job
        report = _with_probes(job, request, run, stale)
    elif run:
        return deliver(lint_into_report(job, [run], options), job, options)
    else:
        report = report_without_run(job, request.env, request.model)
    return deliver(build_report(job.policy, [report]), job, options)


def _with_probes(job: Job, request: GenerationRequest, run: str | None, stale: bool) -> RunReport:
    from envlint.cli.probing import place_of, send_probes

    out = scripted_path(request, "probes", run or "")
    probes = send_probes(job, request, out, run or place_of(request, out), run)
    if run is None:
        report = report_without_run(job, request.env, request.model)
    else:  # What today's grader does cannot settle what an earlier one did.
        report = lint_run(job, run) if stale else lint_settled_by(probes, job, run)
    return with_grader_verdict(job, report, probes)
