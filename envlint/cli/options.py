"""The flags that several commands share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from envlint.engine.results import FailOn
from envlint.errors import EnvlintError, mistakes_at, unknown
from envlint.judge.protocol import DEFAULT_MAX_CALLS, DEFAULT_TIMEOUT_S
from envlint.policy.declarations import input_from
from envlint.policy.policy import Policy
from envlint.readers.registry import Input
from envlint.records import Record
from envlint.reports import formats

F = TypeVar("F", bound=Callable[..., Any])

SECONDS = click.FloatRange(0, 86400, min_open=True)


class LintOptions(Record):
    """The values of `lint_options`."""

    policy: str | None
    enforce: tuple[str, ...]
    input_format: str | None
    maps: tuple[str, ...]
    baseline: str | None
    judge_endpoint: str | None
    judge_model: str | None
    judge_command: str | None
    judge_dir: str | None
    judge_timeout: float
    judge_max_calls: int
    judge_no_cache: bool
    judge_dry_run: bool
    # `accept` has none of the rest.
    checks: tuple[str, ...] = ()
    no_accepted: bool = False
    fail_on: FailOn = "fail"
    format: str = "text"
    verbose: bool = False
    reports: Sequence[tuple[str, str]] = ()


def combined(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _reports(_: object, __: object, values: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [(name.lower(), file) for name, _, file in (each.partition("=") for each in values)]
    for name, file in pairs:
        if not file:
            raise click.BadParameter("write NAME=FILE, as in json=report.json")
        if name not in formats.NAMES:
            raise click.BadParameter(unknown("format", name, formats.NAMES))
    return pairs


policy_options = combined(
    click.option(
        "--policy",
        metavar="POLICY",
        help="The policy to use.  [default: the nearest .envlint.yaml]",
    ),
    click.option(
        "--enforce",
        metavar="POLICY",
        multiple=True,
        help="A policy to apply first, whatever the other says. Adds to ENVLINT_ENFORCE.",
    ),
)

input_options = combined(
    click.option(
        "--input-format",
        metavar="NAME",
        help="The runs' format, or a mapping's YAML file.  [default: told from the content]",
    ),
    click.option(
        "--map",
        "maps",
        metavar="FIELD=SOURCE",
        multiple=True,
        help="The column that holds a field, as in reward=score. Repeatable.",
    ),
)


def with_input_flags(policy: Policy, input_format: str | None, maps: Sequence[str]) -> Policy:
    return policy.with_input(input_of(input_format, maps))


def input_of(input_format: str | None, maps: Sequence[str]) -> Input:
    mapped: dict[str, list[str]] = {}
    for name, equals, source in (each.partition("=") for each in maps):
        if not equals:
            raise EnvlintError("--map: write FIELD=SOURCE, as in reward=score")
        mapped.setdefault(name.strip().lower(), []).append(source)
    with mistakes_at(None):
        return input_from(input_format, mapped)


parallel_options = combined(
    click.option(
        "-j",
        "--jobs",
        metavar="N",
        type=click.IntRange(min=1),
        help="Processes to lint with.  [default: for `check`, every core if there is much to read]",
    ),
    click.option(
        "--cluster", metavar="ADDRESS", help="A Dask scheduler to spread the runs or steps over."
    ),
)

baseline_option = click.option(
    "--baseline",
    metavar="PATH",
    help="An earlier run to compare with; or a folder of them, to pair by environment.",
)

judge_options = combined(
    click.option(
        "--judge-endpoint",
        metavar="URL",
        envvar="ENVLINT_JUDGE_ENDPOINT",
        help="An OpenAI-compatible endpoint to judge with; its key is ENVLINT_JUDGE_API_KEY.",
    ),
    click.option(
        "--judge-model",
        metavar="NAME",
        envvar="ENVLINT_JUDGE_MODEL",
        help="The model at that endpoint.",
    ),
    click.option(
        "--judge-command",
        metavar="CMD",
        envvar="ENVLINT_JUDGE_COMMAND",
        help="A program to judge with: JSON in, JSON out.",
    ),
    click.option(
        "--judge-dir",
        metavar="DIR",
        envvar="ENVLINT_JUDGE_DIR",
        help="A folder to write the judge's requests to, and to read their answers from.",
    ),
    click.option(
        "--judge-max-calls",
        metavar="N",
        type=click.IntRange(min=0),
        default=DEFAULT_MAX_CALLS,
        show_default=True,
        help="The most calls to an endpoint or a command for one run, retries included.",
    ),
    click.option(
        "--judge-timeout",
        metavar="SECONDS",
        type=SECONDS,
        default=DEFAULT_TIMEOUT_S,
        show_default=True,
        help="How long to wait for one answer.",
    ),
    click.option("--judge-no-cache", is_flag=True, help="Ask the judge anew, and keep no answer."),
    click.option(
        "--judge-dry-run",
        is_flag=True,
        help="Print what the judge would be sent, and send nothing.",
    ),
)

lint_options = combined(
    policy_options,
    input_options,
    baseline_option,
    click.option(
        "--check", "checks", metavar="NAME", multiple=True, help="Run only this check. Repeatable."
    ),
    click.option("--no-accepted", is_flag=True, help="Report accepted findings like any other."),
    click.option(
        "--fail-on",
        type=click.Choice(["fail", "warn", "never"], case_sensitive=False),
        default="fail",
        show_default=True,
        help="The status that makes the exit code 1.",
    ),
    click.option(
        "--format",
        type=click.Choice(formats.NAMES, case_sensitive=False),
        default="text",
        show_default=True,
        help="What to print.",
    ),
    click.option(
        "-v",
        "--verbose",
        is_flag=True,
        help="Also quote each note, and say why each thing was not checked.",
    ),
    click.option(
        "--report",
        "reports",
        metavar="NAME=FILE",
        multiple=True,
        callback=_reports,
        help="Also write this format to a file. Repeatable.",
    ),
    judge_options,
)


def take_lint_options(flags: dict[str, Any]) -> LintOptions:
    """What is left in `flags` is the command's own."""
    return LintOptions(**{name: flags.pop(name) for name in LintOptions.__struct_fields__})
