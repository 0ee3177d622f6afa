"""The flags of the commands that run an environment, and the request that they make."""

import json
import math
import os
import re
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from envlint.cli.options import SECONDS, combined
from envlint.cli.progress import showing_progress
from envlint.errors import EnvlintError, Location
from envlint.generate.request import DEFAULT_GRADER_TIMEOUT_S, KEY_VARIABLE, GenerationRequest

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
        type=_COUNT,
        default=8,
        show_default=True,
        help="Rollouts to run at once.",
    ),
)

vf_eval_flags = click.argument("extra", metavar="[-- VF-EVAL FLAG...]", nargs=-1)

samples_option = click.option(
    "-n", "--samples", metavar="N", type=_COUNT, default=20, show_default=True, help="Tasks."
)

grader_timeout_option = click.option(
    "--grader-timeout",
    "grader_timeout_s",
    metavar="SECONDS",
    type=SECONDS,
    default=DEFAULT_GRADER_TIMEOUT_S,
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

generation_options = combined(
    environment_options,
    vf_eval_flags,
    samples_option,
    click.option(
        "--endpoint",
        metavar="URL",
        envvar="OPENAI_BASE_URL",
        help="An OpenAI-compatible base URL.  [default: OPENAI_BASE_URL]",
    ),
    click.option(
        "--api-key",
        metavar="KEY",
        envvar=KEY_VARIABLE,
        help=f"The endpoint's key.  [default: {KEY_VARIABLE}, else OPENAI_API_KEY]",
    ),
    click.option("--model", metavar="NAME", help="[default: the first that the endpoint lists]"),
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
        "--no-endpoint-check",
        "--no-probe",
        "no_probe",
        is_flag=True,
        help="Do not check the endpoint, its key and the model.",
    ),
)


def read_request(
    env: str,
    python: str | None,
    extra: tuple[str, ...],
    endpoint: str | None = None,
    api_key: str | None = None,
    no_probe: bool = False,
    **flags: Any,
) -> GenerationRequest:
    env, import_from = _module_at(Path(env)) if _is_path(env) else (env, None)
    if not _ENV_NAME.fullmatch(env):
        raise EnvlintError(
            f"'{env}' is not the name of an installed environment, such as gsm8k, or a path to one"
        )
    if extra and not extra[0].startswith(("-", "@")):
        raise EnvlintError("name one environment; flags for vf-eval go after --")
    if not math.isfinite(flags.get("temperature") or 0):
        raise EnvlintError("--temperature must be a finite number")
    if math.isnan(flags.get("grader_timeout_s", 0)):
        raise EnvlintError("--grader-timeout must be a number")
    url = _base_url(endpoint) if endpoint and not flags["dummy"] else None
    key = (api_key or "").strip()
    if url and not key:
        from envlint.judge.chat_api import openai_key_for

        key = openai_key_for(url)
    if not (key.isascii() and key.isprintable()):
        raise EnvlintError("the API key has characters that no key has")
    return GenerationRequest(
        env=env,
        python=_interpreter(python),
        import_from=import_from,
        endpoint=url,
        api_key=key,
        vf_eval_flags=extra,
        check_endpoint=not no_probe,
        **flags,
    )


def get_cache(request: GenerationRequest, named: Path | None) -> "Cache | None":
    from envlint.generate.load_or_generate import load_or_generate

    with showing_progress() as listener:
        return load_or_generate(request, named, listener)


def _is_path(env: str) -> bool:
    """A bare name is always an installed environment's, even beside a folder of that name."""
    return ("/" in env or env == "." or env.endswith(".py")) and Path(env).exists()


def _module_at(path: Path) -> tuple[str, str]:
    """The name of the environment in a file or folder, and the folder to import it from."""
    found = path.resolve()
    found = found.parent if found.name == "__init__.py" else found
    if found.suffix == ".py" or (found / "__init__.py").is_file():
        return found.stem, str(found.parent)
    name = found.name.replace("-", "_")
    for folder in (found, found / "src"):
        if (folder / f"{name}.py").is_file() or (folder / name / "__init__.py").is_file():
            return found.name, str(folder)
    message = f"there is no {name}.py or {name}/ here; name the environment's own file or package"
    raise EnvlintError(message, Location(str(path)))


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
