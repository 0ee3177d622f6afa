"""Use the cache if there is one, or else generate it once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from envlint.errors import EnvlintError, Location, cause_of
from envlint.generate.caches import Cache, best_default, default_path, mismatch, read_cache
from envlint.generate.request import Listener, Request


def obtain(request: Request, named: Path | None, listener: Listener) -> Cache | None:
    """None if there is no cache, and no way to make one."""
    if request.refresh and not request.can_generate:
        raise EnvlintError("--refresh needs an endpoint: give --endpoint or set OPENAI_BASE_URL")
    try:
        request = _with_model(request, named, listener)
        path = named or default_path(request)
        return _obtain_at(request, path, listener) if path else None
    except OSError as error:
        where = error.filename or named
        raise EnvlintError(cause_of(error), Location(str(where)) if where else None) from None


def _with_model(request: Request, named: Path | None, listener: Listener) -> Request:
    if request.model or request.dummy or not request.endpoint:
        return request
    from envlint.generate.probe import first_model

    try:
        return replace(request, model=first_model(request))
    except EnvlintError as error:
        if request.refresh:
            raise
        down = error
    # The user named no model, and reading a cache needs no endpoint.
    try:
        cache = read_cache(named) if named else best_default(request)
    except EnvlintError as error:
        raise EnvlintError(f"{down}; {error}") from None
    if not cache:
        raise down
    listener.notify(f"taking the cache's model, because {down}")
    model = cache.top.get("model")
    return replace(request, model=model if isinstance(model, str) else None)


def _obtain_at(request: Request, path: Path, listener: Listener) -> Cache | None:
    if path.exists() and not path.is_file():
        raise EnvlintError("a cache must be an ordinary file", Location(str(path)))
    before = _version_of(path)
    if not request.refresh and (cache := _reuse(request, path, listener)):
        return cache
    if not request.can_generate:
        return None
    if os.name != "posix":
        raise EnvlintError("generating needs Linux or macOS; on Windows, use WSL")
    from envlint.generate.generation import generate

    with _locked(path.resolve(), listener):
        if _version_of(path) != before and (cache := _reuse(request, path, listener)):
            return cache
        generate(request, path.resolve(), listener)
        return read_cache(path)


def _reuse(request: Request, path: Path, listener: Listener) -> Cache | None:
    way_out = "name another file, or replace this one with --refresh"
    try:
        cache = read_cache(path)
    except EnvlintError as error:
        raise EnvlintError(f"{error.message}; {way_out}", error.where) from None
    if not cache:
        return None
    if reason := mismatch(cache, request):
        raise EnvlintError(f"this cache {reason}; {way_out}", Location(str(path)))
    size = " by ".join(str(cache.top.get(key, "?")) for key in ("n_samples", "k"))
    kind = "dummy rollouts" if cache.top["dummy"] else f"rollouts with {cache.top.get('model')}"
    listener.notify(f"using {path} as it is ({size} {kind}); --refresh generates it again")
    return cache


def _version_of(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None


@contextmanager
def _locked(path: Path, listener: Listener) -> Iterator[None]:
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        listener.notify(f"waiting for another envlint that is generating {path}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
