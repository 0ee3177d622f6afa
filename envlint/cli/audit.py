"""The commands that generate real rollouts."""

import json
import math
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from envlint.audit.caches import explain_missing_cache, is_stale, load_or_generate
from envlint.audit.request import GenerationRequest
from envlint.cli import targets
from envlint.cli.linting import deliver, lint_into_report, prepare, ready_for
from envlint.cli.options import combined, lint_options, take_lint_options
from envlint.cli.output import emit
from envlint.engine.batch import build_report, with_baseline
from envlint.engine.lint import Job, lint_run, report_without_run
from envlint.engine.probes import lint_settled_by, with_grader_verdict
from envlint.engine.results import RunReport
from envlint.errors import EnvlintError, print_notice
from envlint.graders.caches import Cache, read_cache, scored_path
from envlint.graders.driver.job import KEY_VARIABLE
from envlint.probes.pipeline import Settings, send_probes
from envlint.progress import showing_progress, showing_status
from envlint.readers.runs import find_one_run
from envlint.safe_text import to_json

_GENERATION_FLAGS = (
    "model",
    "samples",
    "rollouts",
    "max_tokens",
    "temperature",
    "dummy",
    "refresh",
)
_generation_options = combined(
    click.argument("env"),
    targets.environment_options,
    click.argument("extra", metavar="[-- VF-EVAL FLAG...]", nargs=-1),
    targets.samples_option,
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
    click.option(
        "--model",
        metavar="NAME",
        help="The model to sample. [default: the first that the endpoint lists]",
    ),
    click.option(
        "-k",
        "--rollouts",
        metavar="N",
        type=targets.COUNT,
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
        help="The sampling temperature. [default: the environment's own]",
    ),
    click.option("--dummy", is_flag=True, help="Use placeholder replies and no endpoint."),
    click.option(
        "--cache",
        "--out",
        metavar="PATH",
        type=click.Path(path_type=Path),
        help="The cache file. [default: one for each environment and model]",
    ),
    click.option("--refresh", is_flag=True, help="Generate again, even if there is a cache."),
    click.option(
        "--no-endpoint-check",
        is_flag=True,
        help="Do not check the endpoint, its key and the model.",
    ),
)


@click.command("audit")
@_generation_options
@click.option("--probe", is_flag=True, help="Also probe the grader, as `envlint probe` does.")
@targets.scripting_options
@targets.probing_options
@lint_options
def audit_command(cache: Path | None, probe: bool, **flags: Any) -> int:
    """Generate an environment's rollouts once, and lint them.

    If there is a cache, nothing is generated. With no cache and no endpoint, the checks are N/A.
    """
    options = take_lint_options(flags)
    request, named = _read_request(maps=options.maps, **flags)
    # First, so that a bad policy fails before the slow generation.
    job = prepare(options._replace(maps=tuple(named.maps)))
    settings = named.settings._replace(samples=request.samples)
    if probe and cache and not request.refresh and (saved := _other_run(job, request, cache)):
        job = ready_for([saved], job, options)
        report = _with_probes(job, request, settings, saved, stale=False)
        return deliver(build_report(job.policy, [report]), job, options)
    if options.baseline and request.refresh:  # It may be the very cache that is to be replaced.
        job = with_baseline(job, options.baseline, [str(cache)] if cache else [])
    found = _get_cache(request, cache)
    if not found:
        print_notice(explain_missing_cache(request, cache))
    run = str(found.path) if found else None
    if stale := found is not None and is_stale(found, request):
        again = ["envlint", "rescore", flags["env"], str(run)]
        again += ["--python", flags["python"]] if flags["python"] else []
        print_notice(
            f"the code of {request.name} has changed since this cache was made. "
            f"`{shlex.join(again)}`{', with the same arguments,' if request.variant else ''} "
            "scores its replies again, with no model"
        )
    if probe:
        job = ready_for([run], job, options) if run else job
        report = _with_probes(job, request, settings, run, stale)
    elif run:
        return deliver(lint_into_report(job, [run], options), job, options)
    else:
        report = report_without_run(job, request.name, request.model)
    return deliver(build_report(job.policy, [report]), job, options)


@click.command("rollouts")
@_generation_options
def rollouts_command(cache: Path | None, **flags: Any) -> int:
    """Generate an environment's rollouts, without linting them.

    Prints the cache's summary as JSON, with its path in `cache_path`.
    """
    found = _get_cache(_read_request(**flags)[0], cache)
    if not found:
        raise EnvlintError(
            "no model endpoint provided: give --endpoint, set OPENAI_BASE_URL, or use --dummy"
        )
    # A cache from rlenv-audit can hold NaN, which is not JSON.
    summary = json.loads(json.dumps(found.header), parse_constant=lambda _: None)
    emit(to_json(summary | {"cache_path": str(found.path)}))
    return 0


def _with_probes(
    job: Job, request: GenerationRequest, settings: Settings, run: str | None, stale: bool
) -> RunReport:
    out = scored_path(request, "probes", run or "")
    with showing_status() as listener:
        probes = send_probes(job, request, settings, out, listener, run, place=run)
    if run is None:
        report = report_without_run(job, request.name, request.model)
    else:  # What today's grader does cannot settle what an earlier one did.
        report = lint_run(job, run) if stale else lint_settled_by(probes, job, run)
    return with_grader_verdict(job, report, probes)


def _other_run(job: Job, request: GenerationRequest, path: Path) -> str | None:
    """The run at that path, unless it is a cache of the environment's, or is yet to be made."""
    if request.kind == "verifiers" and not path.is_dir():
        with suppress(EnvlintError):
            read_cache(path)
            return None
    return find_one_run(str(path), job.policy.input)


def _get_cache(request: GenerationRequest, named: Path | None) -> Cache | None:
    if request.kind != "verifiers":
        raise EnvlintError(
            f"only a verifiers environment can generate rollouts; for {request.name}, use "
            "`envlint probe`, or `envlint audit --probe --cache RUN`"
        )
    with showing_progress() as listener:
        return load_or_generate(request, named, listener)


def _read_request(
    env: str,
    extra: tuple[str, ...],
    endpoint: str | None,
    api_key: str | None,
    no_endpoint_check: bool,
    maps: Sequence[str] = (),
    **flags: Any,
) -> tuple[GenerationRequest, targets.Named]:
    if targets.split_at_flags(extra)[0]:
        raise EnvlintError("name one environment; flags for vf-eval go after --")
    own = {name: flags.pop(name) for name in _GENERATION_FLAGS}
    if not math.isfinite(own["temperature"] or 0):
        raise EnvlintError("--temperature must be a finite number")
    url = _base_url(endpoint) if endpoint and not own["dummy"] else None
    key = (api_key or "").strip()
    if url and not key:
        from envlint.judge.chat_api import openai_key_for

        key = openai_key_for(url)
    if not (key.isascii() and key.isprintable()):
        raise EnvlintError("the API key has characters that no key has")
    named = targets.read_target(env, extra, maps, flags | {"endpoint": url, "api_key": key})
    settings = named.target._asdict() | own
    return GenerationRequest(check_endpoint=not no_endpoint_check, **settings), named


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
