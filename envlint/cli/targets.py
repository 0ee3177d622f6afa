"""The flags that name a grader, and say how to run it."""

import json
import math
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import click

from envlint.cli.options import SECONDS, combined
from envlint.errors import EnvlintError
from envlint.graders.protocol import DEFAULT_TIMEOUT_S, Target
from envlint.graders.registry import locate

COUNT = click.IntRange(min=1)


def _json_object(_: object, __: object, text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise click.BadParameter('write a JSON object, as in \'{"level": "hard"}\'')
    return value


environment_options = combined(
    click.argument("env"),
    click.option(
        "--python",
        metavar="PATH",
        help="The venv that holds the environment, or its Python.  [default: envlint's own]",
    ),
    click.option(
        "-a",
        "--env-args",
        metavar="JSON",
        default="{}",
        callback=_json_object,
        help="Arguments for the environment.",
    ),
    click.option(
        "--allow-remote",
        is_flag=True,
        help="Let the environment use the hosted judges and sandboxes that it names.",
    ),
    click.option(
        "--max-concurrent",
        metavar="N",
        type=COUNT,
        default=8,
        show_default=True,
        help="Rollouts to run at once.",
    ),
)

vf_eval_flags = click.argument("extra", metavar="[-- VF-EVAL FLAG...]", nargs=-1)

samples_option = click.option(
    "-n", "--samples", metavar="N", type=COUNT, default=20, show_default=True, help="Tasks."
)

grader_timeout_option = click.option(
    "--grader-timeout",
    "timeout_s",
    metavar="SECONDS",
    type=SECONDS,
    default=DEFAULT_TIMEOUT_S,
    show_default=True,
    help="How long the environment may take over a scripted reply.",
)

out_option = click.option(
    "--out",
    "--cache",
    metavar="PATH",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to save the scored replies.  [default: in envlint's cache folder]",
)


def read_target(env: str, python: str | None, extra: tuple[str, ...], **flags: Any) -> Target:
    kind, name, folder = locate(env)
    if extra and not extra[0].startswith(("-", "@")):
        raise EnvlintError("name one environment; flags for vf-eval go after --")
    if math.isnan(flags.get("timeout_s", 0)):
        raise EnvlintError("--grader-timeout must be a number")
    python = _interpreter(python)
    return Target(
        kind=kind, name=name, import_from=folder, python=python, vf_eval_flags=extra, **flags
    )


def _interpreter(python: str | None) -> str:
    if not python:
        return sys.executable
    found = shutil.which(Path(python, "bin", "python") if Path(python).is_dir() else python)
    if not found:
        raise EnvlintError(f"--python: '{python}' is neither a venv nor a Python")
    return os.path.abspath(found)  # noqa: PTH100 (resolving the link would leave the venv)
