"""Use the cache that matches a request, explain why another does not, or generate one."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from envlint.audit.request import GenerationRequest
from envlint.errors import EnvlintError, Location
from envlint.graders.caches import SUFFIX, Cache, canonical, read_cache, run_folders_dir, slug
from envlint.graders.process import source_digest
from envlint.graders.protocol import digest
from envlint.paths import cache_dir, file_error
from envlint.progress import Listener
from envlint.readers.values import dig

_RLENV_AUDIT_NAME = "envaudit_rollouts.json"
_OTHER_VARIANT = "was made with other environment arguments or vf-eval flags"
_POSIX_TEMP = "/tmp"  # rlenv-audit's skills write here, whatever TMPDIR says.


def mismatch_reason(cache: Cache, request: GenerationRequest) -> str | None:
    """Why the cache cannot be used for this request, or None if it can."""
    env, model = cache.header.get("env_id"), cache.header.get("model")
    if not _same_env(str(env or ""), request.name):
        return f"was made for the environment '{env or 'unnamed'}', not '{request.name}'"
    if request.can_generate and cache.header["dummy"] != request.dummy:
        if request.dummy:
            return "holds real rollouts, and --dummy was given"
        return "holds dummy rollouts, and an endpoint was given"
    if request.model and model != request.model:
        return f"was made with the model '{model or 'unnamed'}', not '{request.model}'"
    variant = dig(cache.header, "envlint", "variant")
    if variant != request.variant and (request.variant or request.can_generate):
        return _OTHER_VARIANT
    return None


def is_stale(cache: Cache, request: GenerationRequest) -> bool:
    """Whether the environment's code is known to have changed since the cache was made."""
    if not (then := dig(cache.header, "envlint", "source")):
        return False
    return source_digest(request) not in ("", then)


def default_path(request: GenerationRequest) -> Path | None:
    """Where the cache is or will be, unless the user names it. None if there can be none."""
    if not request.can_generate:
        found = find_default_cache(request)
        return found.path if found else None
    if rlenv_audit := _matching(_rlenv_audit_paths(), request):
        return rlenv_audit[0].path
    model = request.model or "dummy"
    return _default_dir(request) / f"{slug(model)}-{digest(model, request.dummy)}{SUFFIX}"


def find_default_cache(request: GenerationRequest) -> Cache | None:
    """The matching default cache. Real beats dummy, and then rlenv-audit's beats envlint's."""
    rlenv_audit = _matching(_rlenv_audit_paths(), request)
    if real := _without_dummies(rlenv_audit):
        return real[0]
    own = _matching(sorted(_default_dir(request).glob(f"*{SUFFIX}")), request)
    real = _without_dummies(own)
    if len(real) > 1:
        models = ", ".join(str(each.header.get("model")) for each in real)
        raise EnvlintError(f"'{request.name}' has caches of {models}; choose one with --model")
    return next(iter(real + rlenv_audit + own), None)


def explain_missing_cache(request: GenerationRequest, named: Path | None) -> str:
    """Say where envlint looked for a cache, and what it found instead."""
    if named:
        searched, others = f"at {named}", []
        unfinished = list(run_folders_dir(named.resolve()).glob("unfinished-*"))
    else:
        folder = _default_dir(request)
        model = f" with the model '{request.model}'" if request.model else ""
        searched = f"of '{request.name}'{model} in {folder} or the temp folder"
        variants = f"{slug(canonical(request.name))}-{'[0-9a-f]' * len(digest())}"
        others = [*_rlenv_audit_paths(), *sorted(folder.parent.glob(f"{variants}/*{SUFFIX}"))]
        unfinished = sorted(folder.glob(".*.raw/unfinished-*"))
    found = [
        f"{each.path} {mismatch_reason(each, request) or _OTHER_VARIANT}"
        for each in _readable(others)
    ]
    found += [f"{each} is an unfinished run, which needs its endpoint" for each in unfinished]
    return "; ".join([f"there is no cache {searched}, and no --endpoint to make one", *found])


def _default_dir(request: GenerationRequest) -> Path:
    name = canonical(request.name)
    return cache_dir("rollouts") / f"{slug(name)}-{digest(name, request.variant)}"


def _rlenv_audit_paths() -> list[Path]:
    folders = dict.fromkeys([tempfile.gettempdir(), _POSIX_TEMP])
    # Anyone can write to a temp folder, so only a file of the user's own is trusted.
    return [path for each in folders if _is_own_file(path := Path(each, _RLENV_AUDIT_NAME))]


def _matching(paths: Iterable[Path], request: GenerationRequest) -> list[Cache]:
    return [each for each in _readable(paths) if not mismatch_reason(each, request)]


def _without_dummies(caches: Iterable[Cache]) -> list[Cache]:
    return [each for each in caches if not each.header["dummy"]]


def _readable(paths: Iterable[Path]) -> Iterator[Cache]:
    for path in paths:
        with suppress(EnvlintError, OSError):
            if cache := read_cache(path):
                yield cache


def _is_own_file(path: Path) -> bool:
    return path.is_file() and (os.name != "posix" or path.lstat().st_uid == os.getuid())


def _same_env(one: str, other: str) -> bool:
    """A Hub name may leave out its owner, but two owners' environments are never the same."""
    one, other = canonical(one), canonical(other)
    return one == other or one.rpartition("/")[2] == other or other.rpartition("/")[2] == one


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
    from envlint.audit.endpoint_check import first_model

    try:
        return request._replace(model=first_model(request))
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
    return request._replace(model=model if isinstance(model, str) else None)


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
    from envlint.audit.generation import generate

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


def _locked(path: Path, listener: Listener) -> AbstractContextManager[object]:
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        listener.notify(f"waiting for another envlint that is generating {path}")
        return lock.acquire()
