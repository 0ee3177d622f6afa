"""Find the cache that matches a request, and explain why another does not."""

import os
import re
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from envlint.errors import EnvlintError, Location
from envlint.generate.request import GenerationRequest, digest
from envlint.paths import cache_dir
from envlint.readers.producers.cache import CacheReader
from envlint.readers.registry import open_run
from envlint.readers.values import Json, dig

_RLENV_AUDIT_NAME = "envaudit_rollouts.json"
_SUFFIX = ".rollouts.json"
_OTHER_VARIANT = "was made with other environment arguments or vf-eval flags"
_POSIX_TEMP = "/tmp"  # rlenv-audit's skills write here, whatever TMPDIR says.


class Cache(NamedTuple):
    path: Path
    header: Json  # every top-level key except `samples`


def read_cache(path: Path) -> Cache | None:
    """None if the file is missing or empty. mktemp leaves an empty one."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    with open_run(str(path)) as reader:
        if not isinstance(reader, CacheReader):
            message = "these are raw results, not a cache; `envlint check` lints them"
            raise EnvlintError(message, Location(str(path)))
        deque(reader, maxlen=0)  # Read to the end, since keys may follow the samples.
        return Cache(path, reader.top | {"dummy": reader.header().dummy})


def mismatch_reason(cache: Cache, request: GenerationRequest) -> str | None:
    """Why the cache cannot be used for this request, or None if it can."""
    env, model, envlint_keys = (cache.header.get(key) for key in ("env_id", "model", "envlint"))
    if not _same_env(str(env or ""), request.env):
        return f"was made for the environment '{env or 'unnamed'}', not '{request.env}'"
    if request.can_generate and cache.header["dummy"] != request.dummy:
        if request.dummy:
            return "holds real rollouts, and --dummy was given"
        return "holds dummy rollouts, and an endpoint was given"
    if request.model and model != request.model:
        return f"was made with the model '{model or 'unnamed'}', not '{request.model}'"
    variant = envlint_keys.get("variant") if isinstance(envlint_keys, dict) else None
    if variant != request.variant and (request.variant or request.can_generate):
        return _OTHER_VARIANT
    return None


def is_stale(cache: Cache, request: GenerationRequest) -> bool:
    """Whether the environment's code is known to have changed since the cache was made."""
    if not (then := dig(cache.header, "envlint", "source")):
        return False
    from envlint.generate.process import source_digest

    return source_digest(request) not in ("", then)


def scripted_path(request: GenerationRequest, kind: str, *identity: str) -> Path:
    """The default file for probes or a re-scored run, apart from the caches that `audit` finds."""
    name = _canonical(request.env)
    return cache_dir(kind) / f"{_slug(name)}-{digest(name, request.variant, *identity)}{_SUFFIX}"


def default_path(request: GenerationRequest) -> Path | None:
    """Where the cache is or will be, unless the user names it. None if there can be none."""
    if not request.can_generate:
        found = find_default_cache(request)
        return found.path if found else None
    if rlenv_audit := _matching(_rlenv_audit_paths(), request):
        return rlenv_audit[0].path
    model = request.model or "dummy"
    return _default_dir(request) / f"{_slug(model)}-{digest(model, request.dummy)}{_SUFFIX}"


def find_default_cache(request: GenerationRequest) -> Cache | None:
    """The matching default cache. Real beats dummy, and then rlenv-audit's beats envlint's."""
    rlenv_audit = _matching(_rlenv_audit_paths(), request)
    if real := _without_dummies(rlenv_audit):
        return real[0]
    own = _matching(sorted(_default_dir(request).glob(f"*{_SUFFIX}")), request)
    real = _without_dummies(own)
    if len(real) > 1:
        models = ", ".join(str(each.header.get("model")) for each in real)
        raise EnvlintError(f"'{request.env}' has caches of {models}; choose one with --model")
    return next(iter(real + rlenv_audit + own), None)


def run_folders_dir(cache: Path) -> Path:
    """Where the folders of a cache's finished and unfinished runs are kept.

    It is hidden so that `envlint check` does not lint a run twice, or lint an unfinished one.
    """
    return cache.with_name(f".{cache.name}.raw")


def explain_missing_cache(request: GenerationRequest, named: Path | None) -> str:
    """Say where envlint looked for a cache, and what it found instead."""
    if named:
        searched, others = f"at {named}", []
        unfinished = list(run_folders_dir(named.resolve()).glob("unfinished-*"))
    else:
        folder = _default_dir(request)
        model = f" with the model '{request.model}'" if request.model else ""
        searched = f"of '{request.env}'{model} in {folder} or the temp folder"
        variants = f"{_slug(_canonical(request.env))}-{'[0-9a-f]' * len(digest())}"
        others = [*_rlenv_audit_paths(), *sorted(folder.parent.glob(f"{variants}/*{_SUFFIX}"))]
        unfinished = sorted(folder.glob(".*.raw/unfinished-*"))
    found = [
        f"{each.path} {mismatch_reason(each, request) or _OTHER_VARIANT}"
        for each in _readable(others)
    ]
    found += [f"{each} is an unfinished run, which needs its endpoint" for each in unfinished]
    return "; ".join([f"there is no cache {searched}, and no --endpoint to make one", *found])


def _default_dir(request: GenerationRequest) -> Path:
    name = _canonical(request.env)
    return cache_dir("rollouts") / f"{_slug(name)}-{digest(name, request.variant)}"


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
    one, other = _canonical(one), _canonical(other)
    return one == other or one.rpartition("/")[2] == other or other.rpartition("/")[2] == one


def _canonical(env: str) -> str:
    return env.lower().replace("_", "-")


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name, flags=re.ASCII).strip("-")[:60]
