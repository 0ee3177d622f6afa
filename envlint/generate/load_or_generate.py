"""Use the cache if there is one, or else generate it once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from envlint.errors import EnvlintError, Location
from envlint.generate.caches import (
    Cache,
    default_path,
    find_default_cache,
    mismatch_reason,
    read_cache,
)
from envlint.generate.request import GenerationRequest, Listener
from envlint.paths import file_error


def load_or_generate(
    request: GenerationRequest, named: Path | None, listener: Listener
) -> Cache | None:
    """None if there is no cache, and no way to make one."""
    if request.refresh and not request.can_generate:
        raise EnvlintError("--refresh needs an endpoint: give --endpoint or set OPENAI_BASE_URL")
    try:
        request = _with_model(request, named, listener)
        path = named or default_path(request)
        return _load_or_generate_at(request, path, listener) if path else None
    except OSError as error:
        raise file_error(error, named) from None


def _with_model(
    request: GenerationRequest, named: Path | None, listener: Listener
) -> GenerationRequest:
    if request.model or request.dummy or not request.endpoint:
        return request
    from envlint.generate.endpoint_check import first_model

    try:
        return replace(request, model=first_model(request))
    except EnvlintError as error:
        if request.refresh:
            raise
        endpoint_error = error
    # The endpoint is down, but the user named no model, so an existing cache can supply one.
    try:
        cache = read_cache(named) if named else find_default_cache(request)
    except EnvlintError as error:
        raise EnvlintError(f"{endpoint_error}; {error}") from None
    if not cache:
        raise endpoint_error
    listener.notify(f"taking the cache's model, because {endpoint_error}")
    model = cache.header.get("model")
    return replace(request, model=model if isinstance(model, str) else None)


def _load_or_generate_at(
    request: GenerationRequest, path: Path, listener: Listener
) -> Cache | None:
    if path.exists() and not path.is_file():
        raise EnvlintError("a cache must be an ordinary file", Location(str(path)))
    before = _file_stamp(path)
    if not request.refresh and (cache := _load_matching(request, path, listener)):
        return cache
    if not request.can_generate:
        return None
    if os.name != "posix":
        raise EnvlintError("generating needs Linux or macOS; on Windows, use WSL")
    from envlint.generate.generation import generate

    with _locked(path.resolve(), listener):
        # Another envlint may have written the cache while this one waited for the lock.
        if _file_stamp(path) != before and (cache := _load_matching(request, path, listener)):
            return cache
        generate(request, path.resolve(), listener)
        return read_cache(path)


def _load_matching(request: GenerationRequest, path: Path, listener: Listener) -> Cache | None:
    advice = "name another file, or replace this one with --refresh"
    try:
        cache = read_cache(path)
    except EnvlintError as error:
        raise EnvlintError(f"{error.message}; {advice}", error.where) from None
    if not cache:
        return None
    if reason := mismatch_reason(cache, request):
        raise EnvlintError(f"this cache {reason}; {advice}", Location(str(path)))
    size = " by ".join(str(cache.header.get(key, "?")) for key in ("n_samples", "k"))
    kind = (
        "dummy rollouts" if cache.header["dummy"] else f"rollouts with {cache.header.get('model')}"
    )
    listener.notify(f"using {path} as it is ({size} {kind}); --refresh generates it again")
    return cache


def _file_stamp(path: Path) -> tuple[int, int] | None:
    """Changes when the file is replaced."""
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
