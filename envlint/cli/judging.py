"""Choose the judge from flags and the environment, never from a policy."""

from collections import Counter

import click
from click.core import ParameterSource

from envlint.cli.options import LintOptions
from envlint.cli.output import emit
from envlint.engine.results import Report
from envlint.errors import print_notice
from envlint.formatting import plural
from envlint.judge.protocol import Judge, NoAnswer
from envlint.safe_text import to_json


def choose_judge(options: LintOptions) -> Judge | None:
    judge = _named_judge(options)
    if not options.judge_dry_run:
        return judge._replace(identity=None) if judge and options.judge_no_cache else judge
    if options.reports:
        raise click.UsageError("--judge-dry-run writes no report; leave out --report")
    return (judge or Judge("none", None, _print))._replace(identity=None, send=_print)


def print_cost(judge: Judge, report: Report) -> None:
    spent: Counter[str] = sum((run._spent for run in report.runs), Counter())
    print_notice(
        f"judge {judge.name}: {plural(spent['calls'], 'call')}, "
        f"{plural(spent['tokens'], 'token')}, "
        f"{plural(spent['cached'], 'answer')} from the cache"
    )


def _named_judge(options: LintOptions) -> Judge | None:
    endpoint, model, command = options.judge_endpoint, options.judge_model, options.judge_command
    if endpoint and command:  # A flag wins over a variable.
        if _is_flag("judge_endpoint") == _is_flag("judge_command"):
            raise click.UsageError("choose one judge: --judge-endpoint or --judge-command")
        command = command if _is_flag("judge_command") else None
    if command:
        from envlint.judge.command import from_command

        return from_command(command, options.judge_timeout)
    if endpoint and model:
        from envlint.judge.endpoint import from_endpoint

        return from_endpoint(endpoint, model, options.judge_timeout)
    if endpoint or model:
        raise click.UsageError("--judge-endpoint and --judge-model go together")
    return None


def _is_flag(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def _print(payload: object, _: Counter[str]) -> object:
    emit(to_json(payload, indent=None))
    raise NoAnswer("nothing was sent")
