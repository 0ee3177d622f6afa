"""Generate one cache. It is written only if every rollout finishes."""

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from subprocess import TimeoutExpired

from envlint.audit import run_folder
from envlint.audit.convert import build_cache
from envlint.audit.endpoint_check import Checked, check_alive, check_endpoint
from envlint.audit.request import GenerationRequest
from envlint.errors import EnvlintError
from envlint.graders.caches import run_folders_dir
from envlint.graders.process import TICK_S, running_driver, source_digest, verifiers_version
from envlint.graders.scripted_endpoint import dummy_script, scripted_endpoint
from envlint.paths import replacing
from envlint.progress import Listener
from envlint.readers.values import Json
from envlint.safe_text import plural, start_of, to_exact_json

_ALIVE_CHECK_INTERVAL_S = 10
_GRACE_S = 20  # for vf-eval to shut its tool servers and containers down
_ABOUT_STREAMING = re.compile(r"\bstream", re.IGNORECASE)


def generate(request: GenerationRequest, path: Path, listener: Listener) -> None:
    """The caller holds the cache's lock."""
    if request.dummy:
        request = request._replace(model=request.model or "dummy", api_key="", check_endpoint=False)
        with scripted_endpoint(dummy_script) as url:
            _generate(request._replace(endpoint=url), path, listener)
    else:
        _generate(request, path, listener)


def _generate(request: GenerationRequest, path: Path, listener: Listener) -> None:
    checked = check_endpoint(request) if request.check_endpoint else Checked(cap_name=None)
    if checked.notice:
        listener.notify(checked.notice)
    request = request._replace(cap_name=checked.cap_name)
    parent = run_folders_dir(path)
    parent.mkdir(mode=0o700, exist_ok=True)
    # Only the same request may resume a run, or the rollouts would not be comparable.
    folder = parent / f"unfinished-{request.resume_key}"
    rows = _run_to_the_end(request, folder, listener, warned_before=bool(checked.warning))

    final_folder = parent / f"finished-{time.time_ns():x}"
    cache = build_cache(request, folder, rows, final_folder)
    with replacing(path) as file:
        file.write(to_exact_json(cache))
    folder.rename(final_folder)
    for older in {*parent.glob("finished-*"), *parent.glob("unfinished-*")} - {final_folder}:
        shutil.rmtree(older, ignore_errors=True)
    for note in run_folder.notes(final_folder):
        listener.notify(note)
    listener.notify(f"wrote {path} ({_describe_cap(cache)}); the raw results are in {final_folder}")


def _describe_cap(cache: Json) -> str:
    if ignored := cache["envlint"].get("ignored_max_tokens"):
        return f"the endpoint ignored the {ignored}-token cap, so replies ran past it"
    cap = cache["max_tokens"]
    return f"replies had a cap of {plural(cap, 'token')}" if cap else "replies had no cap"


def _resume_or_clear(request: GenerationRequest, folder: Path, listener: Listener) -> Path | None:
    source = source_digest(request)
    if run_folder.saved_source_digest(folder) != source:
        if run_folder.count_finished(folder):
            listener.notify(f"the code of {request.name} has changed, so the run starts afresh")
    elif resume := run_folder.prepare_resume(folder, request.rollouts):
        finished = run_folder.count_finished(folder)
        listener.notify(
            f"resuming after {plural(finished, 'finished rollout')}; if its data or "
            f"other code that it uses has changed, delete {folder} to start afresh"
        )
        return resume
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / run_folder.SOURCE_DIGEST).write_text(source)
    listener.notify(
        f"generating {plural(request.samples, 'task')} by "
        f"{plural(request.rollouts, 'rollout')} of {request.name} with {request.model}"
    )
    return None


def _run_to_the_end(
    request: GenerationRequest, folder: Path, listener: Listener, warned_before: bool
) -> Path:
    resume = _resume_or_clear(request, folder, listener)
    resumed_rollouts = run_folder.count_finished(folder)
    try:
        _run_with_progress(request, folder, resume, listener)
        if request.check_endpoint and run_folder.has_errors(folder):
            _check_endpoint_again(request, folder, resumed_rollouts, warned_before)
        rows = run_folder.results_file(folder)
        planned = run_folder.planned_rollouts(folder) or 1
        if not rows or run_folder.count_finished(folder) < planned:
            raise EnvlintError("vf-eval ended without saving every rollout")
    except EnvlintError as error:
        raise EnvlintError(
            f"{str(error).rstrip('.')}. {_describe_unfinished_run(folder)}"
        ) from None
    except KeyboardInterrupt:
        listener.notify(_describe_unfinished_run(folder))
        raise
    finally:
        run_folder.redact_api_key(folder, request)
    return rows


def _run_with_progress(
    request: GenerationRequest, folder: Path, resume: Path | None, listener: Listener
) -> None:
    names = ("model", "samples", "rollouts", "max_tokens", "cap_name", "temperature")
    settings = {name: getattr(request, name) for name in names}
    settings["resume_dir"] = str(resume.absolute()) if resume else None
    last_checked = time.monotonic()
    with running_driver(request, folder / run_folder.LOG, _GRACE_S, **settings) as (child, _):
        while True:
            with suppress(TimeoutExpired):
                child.wait(TICK_S)
                break
            _show_progress(folder, listener)
            if request.check_endpoint and time.monotonic() - last_checked > _ALIVE_CHECK_INTERVAL_S:
                check_alive(request)
                last_checked = time.monotonic()
    if child.returncode:
        raise EnvlintError(run_folder.cause_of_failure(folder, child.returncode))
    _show_progress(folder, listener)


def _show_progress(folder: Path, listener: Listener) -> None:
    if planned := run_folder.planned_rollouts(folder):
        listener.progress(run_folder.count_finished(folder), planned)


def _check_endpoint_again(
    request: GenerationRequest, folder: Path, resumed_rollouts: int, warned_before: bool
) -> None:
    """Errors from an endpoint that broke must not be cached as the environment's."""
    try:
        warning = check_endpoint(request).warning
    except EnvlintError:
        run_folder.discard_if_all_failed(folder)
        raise
    # The check cannot try all that a real request holds, such as tools or a system prompt.
    refusal = start_of(request.redact_key(run_folder.refusal_of_every_rollout(folder)), 400)
    if _ABOUT_STREAMING.search(refusal) and run_folder.is_v1(folder):  # v1 always streams.
        version = verifiers_version(folder / run_folder.LOG)
        refusal = f"{refusal.rstrip('.')}; verifiers {version} needs an endpoint that can stream"
    if (warning or refusal) and run_folder.discard_if_all_failed(folder):
        cause = warning or f"{request.endpoint} gave them no reply: {refusal}"
        raise EnvlintError(f"every rollout of this attempt failed, and {cause}")
    reusable = run_folder.count_reusable(folder)
    if not warning or reusable == run_folder.count_finished(folder):
        return
    if not warned_before:
        raise EnvlintError(warning)
    # The check failed before the run too, so only the new rollouts show if the endpoint works.
    if reusable == resumed_rollouts:
        raise EnvlintError(f"every rollout of this attempt failed, and {warning}")


def _describe_unfinished_run(folder: Path) -> str:
    if not (finished := run_folder.count_finished(folder)):
        return f"No cache was written; the log is {folder / run_folder.LOG}"
    planned = run_folder.planned_rollouts(folder)
    return (
        f"No cache was written: {finished} of {planned or 'the'} rollouts finished. "
        f"The same command resumes from them; they and the log are in {folder}"
    )
