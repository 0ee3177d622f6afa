"""What the commands that lint do alike: set a job up, lint, report, and give the exit code."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from click.core import ParameterSource

from envlint.cli.options import LintOptions, with_input_flags
from envlint.cli.output import emit, for_stdout
from envlint.engine.batch import (
    Result,
    build_report,
    lint_runs,
    select_changed,
    select_runs,
    with_baseline,
)
from envlint.engine.lint import Job
from envlint.engine.results import Report
from envlint.errors import EnvlintError, Location, print_notice, unknown
from envlint.judge.protocol import Judge, NoAnswer
from envlint.paths import replacing
from envlint.policy.policy import load_policy
from envlint.readers.search import files_of
from envlint.reports.formats import Context, collectors, render
from envlint.safe_text import plural, to_json

_KINDS = ("judge_endpoint", "judge_command", "judge_dir")


def prepare(options: LintOptions) -> Job:
    policy = load_policy(options.policy, enforce=options.enforce)
    policy = with_input_flags(policy, options.input_format, options.maps)
    if options.no_accepted:
        policy = policy._replace(accepted=None)
    checks = frozenset(name.lower() for name in options.checks)
    if (name := min(checks - policy.checks.keys(), default=None)) is not None:
        raise EnvlintError(f"--check: {unknown('check', name, policy.checks)}")
    return Job(policy, checks, judge=_choose_judge(options))


def ready_for(
    runs: Sequence[str], job: Job, options: LintOptions, also_read: Sequence[str] = ()
) -> Job:
    """The job with its baseline, and with what its reports need to gather."""
    policies = (str(each.source.path) for each in job.policy.layers)
    _protect([*runs, *also_read, options.baseline, *policies], job, options)
    formats = [options.format, *dict(options.reports)]
    job = job._replace(collectors=collectors(formats, len(runs)))
    if options.baseline and not job.baseline:
        return with_baseline(job, options.baseline, runs)
    return job


def lint_into_report(
    job: Job,
    paths: Sequence[str],
    options: LintOptions,
    jobs: int | None = None,
    cluster: str | None = None,
    changed: bool = False,
) -> Report:
    selected = (select_changed if changed else select_runs)(job.policy, paths)
    runs = selected.runs
    job = ready_for(runs, job, options)
    results = lint_runs(job, runs, jobs, cluster)
    if len(runs) > 1 and sys.stderr.isatty():
        results = _with_progress(results, len(runs))
    return build_report(
        job.policy, [*selected.errors, *results], selected.skipped, saw_all=selected.is_whole
    )


def deliver(report: Report, job: Job, options: LintOptions) -> int:
    for error in (*report.skipped, *report.errors):
        print_notice(error.message)
    if options.judge_dry_run:
        return report.exit_code("never")
    if job.judge and not job.judge.is_anyone:
        _print_cost(job.judge, report)
    failures = write_reports(report, job, options)
    # A lone unreadable file has had its one line, and there is nothing to add to it.
    if report.runs or options.format != "text":
        context = for_stdout(job.policy)._replace(fail_on=options.fail_on, verbose=options.verbose)
        emit(render(options.format, report, context))
    for failure in failures:
        print_notice(str(failure))
    code = report.exit_code(options.fail_on)
    if code == 1 and options.fail_on == "never":
        print_notice("a locked rule failed, which --fail-on never cannot excuse")
    return 2 if failures else code


def write_reports(report: Report, job: Job, options: LintOptions) -> list[EnvlintError]:
    failures, context = [], Context(job.policy, options.fail_on, verbose=options.verbose)
    for name, file in options.reports:
        try:
            with replacing(Path(file)) as target:
                target.write(render(name, report, context))
        except EnvlintError as error:  # The other reports are still wanted.
            failures.append(error)
    return failures


def _with_progress(results: Iterator[Result], total: int) -> Iterator[Result]:
    with click.progressbar(results, total, "Linting", show_pos=True, file=sys.stderr) as bar:
        yield from bar


def _protect(inputs: Sequence[str | None], job: Job, options: LintOptions) -> None:
    read = set(_files_in(inputs, job)) if options.reports else set()
    for _, file in options.reports:
        is_code = file.endswith(".py") and Path(file).exists()  # A grader may import any.
        if is_code or os.path.realpath(file) in read:
            raise EnvlintError("a report would overwrite this input", Location(file))


def _files_in(inputs: Sequence[str | None], job: Job) -> Iterator[str]:
    for each in filter(None, inputs):
        files = files_of(each, job.policy.input) if Path(each).is_dir() else []
        yield from map(os.path.realpath, [each, *files])


def _choose_judge(options: LintOptions) -> Judge | None:
    judge = _named_judge(options)
    if not options.judge_dry_run:
        return judge._replace(identity=None) if judge and options.judge_no_cache else judge
    if options.reports:
        raise click.UsageError("--judge-dry-run writes no report; leave out --report")
    silent = Judge("none", None, _print)
    return silent._replace(name=judge.name, payload=judge.payload) if judge else silent


def _print_cost(judge: Judge, report: Report) -> None:
    spent: Counter[str] = sum((run.judge_usage for run in report.runs), Counter())
    print_notice(
        f"judge {judge.name}: {plural(spent['calls'], 'call')}, "
        f"{plural(spent['tokens'], 'token')}, "
        f"{plural(spent['cached'], 'answer')} from the cache"
    )


def _named_judge(options: LintOptions) -> Judge | None:
    kinds = [name for name in _KINDS if getattr(options, name)]
    if len(kinds) > 1:  # A flag wins over a variable.
        kinds = list(filter(_is_flag, kinds))
        if len(kinds) != 1:
            message = "choose one judge: --judge-endpoint, --judge-command or --judge-dir"
            raise click.UsageError(message)
    limits = options.judge_timeout, options.judge_max_calls
    if kinds == ["judge_dir"]:
        from envlint.judge.folder import from_folder

        return from_folder(options.judge_dir or "", print_notice)
    if kinds == ["judge_command"]:
        from envlint.judge.command import from_command

        return _telling_progress(from_command(options.judge_command or "", *limits), limits[1])
    if options.judge_endpoint and options.judge_model:
        from envlint.judge.endpoint import from_endpoint

        judge = from_endpoint(options.judge_endpoint, options.judge_model, *limits)
        return _telling_progress(judge, limits[1])
    if options.judge_endpoint or options.judge_model:
        raise click.UsageError("--judge-endpoint and --judge-model go together")
    return None


def _telling_progress(judge: Judge, max_calls: int) -> Judge:
    def tell(done: int, total: int) -> None:
        if not done:
            calls = f"at most {plural(max_calls, 'call')} (--judge-max-calls)"
            print_notice(f"judge {judge.name}: {plural(total, 'request')} for this run, in {calls}")
        else:
            print_notice(f"judge {judge.name}: request {done} of {total} has ended")

    return judge._replace(on_progress=tell)


def _is_flag(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def _print(payload: object, _: Counter[str]) -> object:
    emit(to_json(payload, indent=None))
    raise NoAnswer("nothing was sent")
