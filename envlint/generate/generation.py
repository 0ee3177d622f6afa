"""Generate one cache: whole, or not at all."""

import shutil
import time
from dataclasses import asdict, replace
from pathlib import Path

from envlint.atomic_write import replacing
from envlint.errors import EnvlintError
from envlint.formatting import plural
from envlint.generate import raw
from envlint.generate.caches import raw_home
from envlint.generate.convert import build_cache
from envlint.generate.dummy import dummy_endpoint
from envlint.generate.probe import check_alive, probe
from envlint.generate.process import run_driver, source_digest
from envlint.generate.request import Listener, Request, digest
from envlint.safe_text import to_json

_ALIVE_EVERY_S = 10


def generate(request: Request, path: Path, listener: Listener) -> None:
    """The caller holds the cache's lock."""
    if request.dummy:
        request = replace(request, model=request.model or "dummy", api_key="", probe=False)
        with dummy_endpoint() as url:
            _generate(replace(request, endpoint=url), path, listener)
        return
    doubt = probe(request) if request.probe else None
    if doubt:
        listener.notify(f"{doubt}; going on, because it lists the model")
    _generate(request, path, listener, doubted=bool(doubt))


def _generate(request: Request, path: Path, listener: Listener, doubted: bool = False) -> None:
    home = raw_home(path)
    home.mkdir(mode=0o700, exist_ok=True)
    # Only the same request may resume a run, or the rollouts would not be comparable.
    settings = asdict(replace(request, api_key="", probe=True, allow_remote=False))
    folder = home / f"unfinished-{digest(settings)}"
    rows = _run_to_the_end(request, folder, listener, doubted)

    kept_at = home / f"finished-{time.time_ns():x}"
    cache = build_cache(request, folder, rows, kept_at)
    with replacing(path) as file:
        file.write(to_json(cache))
    folder.rename(kept_at)
    for older in {*home.glob("finished-*"), *home.glob("unfinished-*")} - {kept_at}:
        shutil.rmtree(older, ignore_errors=True)
    for note in raw.notes(kept_at):
        listener.notify(note)
    cap = f"a cap of {plural(cache['max_tokens'], 'token')}" if cache["max_tokens"] else "no cap"
    listener.notify(f"wrote {path} (replies had {cap}); the raw results are in {kept_at}")


def _resume_or_clear(request: Request, folder: Path, listener: Listener) -> Path | None:
    source = source_digest(request)
    if raw.source(folder) != source:
        if raw.finished(folder):
            listener.notify(f"the code of {request.env} has changed, so the run starts afresh")
    elif resume := raw.prepare_resume(folder, request.rollouts):
        listener.notify(
            f"resuming after {plural(raw.finished(folder), 'finished rollout')}; if its data or "
            f"other code that it uses has changed, delete {folder} to start afresh"
        )
        return resume
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / raw.SOURCE).write_text(source)
    listener.notify(
        f"generating {plural(request.samples, 'task')} by "
        f"{plural(request.rollouts, 'rollout')} of {request.env} with {request.model}"
    )
    return None


def _run_to_the_end(request: Request, folder: Path, listener: Listener, doubted: bool) -> Path:
    resume = _resume_or_clear(request, folder, listener)
    kept = raw.finished(folder)
    try:
        _watch(request, folder, resume, listener)
        if request.probe and raw.has_errors(folder):
            _check_endpoint_again(request, folder, kept, doubted)
        rows, planned = raw.rows_file(folder), raw.planned(folder) or 1
        if not rows or raw.finished(folder) < planned:
            raise EnvlintError("vf-eval ended without saving every rollout")
    except EnvlintError as error:
        raise EnvlintError(f"{str(error).rstrip('.')}. {_what_is_left(folder)}") from None
    except KeyboardInterrupt:
        listener.notify(_what_is_left(folder))
        raise
    finally:
        raw.remove_key(folder, request)
    return rows


def _watch(request: Request, folder: Path, resume: Path | None, listener: Listener) -> None:
    checked = time.monotonic()

    def tick() -> None:
        nonlocal checked
        if planned := raw.planned(folder):
            listener.progress(raw.finished(folder), planned)
        if request.probe and time.monotonic() - checked > _ALIVE_EVERY_S:
            check_alive(request)
            checked = time.monotonic()

    if code := run_driver(request, folder, resume, tick):
        raise EnvlintError(raw.cause_of_failure(folder, code))
    if planned := raw.planned(folder):
        listener.progress(raw.finished(folder), planned)


def _check_endpoint_again(request: Request, folder: Path, kept: int, doubted: bool) -> None:
    """Errors from an endpoint that broke must not be cached as the environment's."""
    doubt, unspoiled = probe(request), raw.unspoiled(folder)
    if not doubt or unspoiled == raw.finished(folder):
        return
    if not doubted:
        raise EnvlintError(doubt)
    # It failed the probe before the run too, so only the new rollouts can tell if it works.
    if unspoiled == kept:
        raise EnvlintError(f"every rollout of this attempt failed, and {doubt}")


def _what_is_left(folder: Path) -> str:
    if not (finished := raw.finished(folder)):
        return f"No cache was written; the log is {folder / raw.LOG}"
    return (
        f"No cache was written: {finished} of {raw.planned(folder) or 'the'} rollouts finished. "
        f"The same command resumes from them; they and the log are in {folder}"
    )
