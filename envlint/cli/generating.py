"""What `audit` and `rollouts` share: the generation flags, and loading or making the cache."""

import json
import math
import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from envlint.cli.options import combined
from envlint.errors import EnvlintError, print_notice
from envlint.generate.request import KEY_VARIABLE, GenerationRequest, Listener

if TYPE_CHECKING:
    from envlint.generate.caches import Cache

_ENV_NAME = re.compile(r"([\w][\w.-]*/)?\w[\w.@+-]*(?<!\.toml)")
_COUNT = click.IntRange(min=1)


def _json_object(_: object, __: object, text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise click.BadParameter('write a JSON object, as in \'{"level": "hard"}\'')
    return value


generation_options = combined(
    click.argument("env"),
    click.argument("extra", metavar="[-- VF-EVAL FLAG...]", nargs=-1),
    click.option(
        "--endpoint",
        metavar="URL",
        envvar="OPENAI_BASE_URL",
        help="An OpenAI-compatible base URL.  [default: OPENAI_BASE_URL]",
    ),
    click.option(
        "--api-key",
        metavar="KEY",
        envvar=[KEY_VARIABLE, "OPENAI_API_KEY"],
        help=f"The endpoint's key.  [default: {KEY_VARIABLE}, else OPENAI_API_KEY]",
    ),
    click.option("--model", metavar="NAME", help="[default: the first that the endpoint lists]"),
    click.option(
        "-n", "--samples", metavar="N", type=_COUNT, default=20, show_default=True, help="Tasks."
    ),
    click.option(
        "-k",
        "--rollouts",
        metavar="N",
        type=_COUNT,
        default=8,
        show_default=True,
        help="Rollouts of each task.",
    ),
    click.option(
        "--max-tokens",
        metavar="N",
        type=click.IntRange(min=0),
        help="The token cap of one reply; 0 for none.  [default: the environment's own]",
    ),
    click.option(
        "--temperature",
        metavar="T",
        type=click.FloatRange(min=0),
        help="[default: the environment's own]",
    ),
    click.option(
        "--max-concurrent",
        metavar="N",
        type=_COUNT,
        default=8,
        show_default=True,
        help="Rollouts to run at once.",
    ),
    click.option("--dummy", is_flag=True, help="Use placeholder replies and no endpoint."),
    click.option(
        "--cache",
        "--out",
        metavar="PATH",
        type=click.Path(dir_okay=False, path_type=Path),
        help="The cache file.  [default: one for each environment and model]",
    ),
    click.option("--refresh", is_flag=True, help="Generate again, even if there is a cache."),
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
        "--no-probe", is_flag=True, help="Do not check the endpoint, its key and the model."
    ),
)


def read_request(
    env: str,
    endpoint: str | None,
    api_key: str | None,
    python: str | None,
    no_probe: bool,
    extra: tuple[str, ...],
    **flags: Any,
) -> GenerationRequest:
    if not _ENV_NAME.fullmatch(env):
        raise EnvlintError(f"'{env}' is not the name of an installed environment, such as gsm8k")
    if extra and not extra[0].startswith(("-", "@")):
        raise EnvlintError("name one environment; flags for vf-eval go after --")
    if not math.isfinite(flags["temperature"] or 0):
        raise EnvlintError("--temperature must be a finite number")
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise EnvlintError("the API key has characters that no key has")
    url = _base_url(endpoint) if endpoint and not flags["dummy"] else None
    return GenerationRequest(
        env=env,
        python=_interpreter(python),
        endpoint=url,
        api_key=key,
        vf_eval_flags=extra,
        check_endpoint=not no_probe,
        **flags,
    )


def get_cache(request: GenerationRequest, named: Path | None) -> "Cache | None":
    from envlint.generate.load_or_generate import load_or_generate

    with ExitStack() as bar:

        def notify(message: str) -> None:
            bar.close()  # Or the notice would be printed on the progress bar's line.
            print_notice(message)

        progress = _draw_bar(bar) if sys.stderr.isatty() else _log_progress()
        return load_or_generate(request, named, Listener(notify, progress))


def _draw_bar(stack: ExitStack) -> Callable[[int, int], None]:
    bar = None

    def show(finished: int, planned: int) -> None:
        nonlocal bar
        if bar is None:
            bar = stack.enter_context(
                click.progressbar(length=planned, label="Rollouts", show_pos=True, file=sys.stderr)
            )
        bar.update(max(finished - bar.pos, 0))

    return show


def _log_progress() -> Callable[[int, int], None]:
    """Print progress at every 10%: a log cannot redraw a bar, and silence looks like a hang."""
    shown = 0

    def show(finished: int, planned: int) -> None:
        nonlocal shown
        if (tenths := 10 * finished // planned) > shown:
            shown = tenths
            print_notice(f"{finished}/{planned} rollouts")

    return show


def _base_url(url: str) -> str:
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_http = False
    if not is_http:
        raise EnvlintError("the endpoint must be a URL such as http://localhost:8000/v1")
    # The URL is saved in the cache and the raw results.
    if "@" in parts.netloc or parts.query:
        raise EnvlintError(
            f"the endpoint's URL cannot hold a password or a query; put the key in {KEY_VARIABLE}"
        )
    return url


def _interpreter(python: str | None) -> str:
    if not python:
        return sys.executable
    found = shutil.which(Path(python, "bin", "python") if Path(python).is_dir() else python)
    if not found:
        raise EnvlintError(f"--python: '{python}' is neither a venv nor a Python")
    return os.path.abspath(found)  # noqa: PTH100 (resolving the link would leave the venv)
