"""Find the cache that answers a request, and tell when one does not."""

import os
import re
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from envlint.errors import EnvlintError, Location
from envlint.generate.request import Request, digest
from envlint.paths import cache_dir
from envlint.runs.cache import CacheReader
from envlint.runs.registry import open_run
from envlint.runs.values import Json

_CUSTOMARY_NAME = "envaudit_rollouts.json"
_SUFFIX = ".rollouts.json"
_OTHER_VARIANT = "was made with other environment arguments or vf-eval flags"
_POSIX_TEMP = "/tmp"  # rlenv-audit's skills write here, whatever TMPDIR says.


class Cache(NamedTuple):
    path: Path
    top: Json  # everything but its samples


def read_cache(path: Path) -> Cache | None:
    """None if there is nothing there yet. An empty file, as mktemp leaves, is nothing."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    with open_run(str(path)) as reader:
        if not isinstance(reader, CacheReader):
            message = "these are raw results, not a cache; `envlint check` lints them"
            raise EnvlintError(message, Location(str(path)))
        deque(reader, maxlen=0)
        return Cache(path, reader.top | {"dummy": reader.header().dummy})


def mismatch(cache: Cache, request: Request) -> str | None:
    """Why a cache cannot stand for what was asked, if it cannot."""
    env, model, ours = (cache.top.get(key) for key in ("env_id", "model", "envlint"))
    if not _same_env(str(env or ""), request.env):
        return f"was made for the environment '{env or 'unnamed'}', not '{request.env}'"
    if request.can_generate and cache.top["dummy"] != request.dummy:
        if request.dummy:
            return "holds real rollouts, and --dummy was given"
        return "holds dummy rollouts, and an endpoint was given"
    if request.model and model != request.model:
        return f"was made with the model '{model or 'unnamed'}', not '{request.model}'"
    variant = ours.get("variant") if isinstance(ours, dict) else None
    if variant != request.variant and (request.variant or request.can_generate):
        return _OTHER_VARIANT
    return None


def default_path(request: Request) -> Path | None:
    """Where the cache is or will be, unless the user names it. None if there can be none."""
    if not request.can_generate:
        found = best_default(request)
        return found.path if found else None
    if customary := _fitting(_customary_paths(), request):
        return customary[0].path
    model = request.model or "dummy"
    return _home(request) / f"{_slug(model)}-{digest(model, request.dummy)}{_SUFFIX}"


def best_default(request: Request) -> Cache | None:
    """Of the default caches that fit, a real one before a dummy, and then the customary one."""
    customary = _fitting(_customary_paths(), request)
    if real := [each for each in customary if not each.top["dummy"]]:
        return real[0]
    own = _fitting(sorted(_home(request).glob(f"*{_SUFFIX}")), request)
    if len(real := [each for each in own if not each.top["dummy"]]) > 1:
        models = ", ".join(str(each.top.get("model")) for each in real)
        raise EnvlintError(f"'{request.env}' has caches of {models}; choose one with --model")
    return next(iter(real + customary + own), None)


def raw_home(cache: Path) -> Path:
    """Hidden, so that `envlint check` finds neither the run twice nor an unfinished one."""
    return cache.with_name(f".{cache.name}.raw")


def why_none(request: Request, named: Path | None) -> str:
    """What was sought, and what is there instead."""
    if named:
        sought, others = f"at {named}", []
        unfinished = list(raw_home(named.resolve()).glob("unfinished-*"))
    else:
        home = _home(request)
        model = f" with the model '{request.model}'" if request.model else ""
        sought = f"of '{request.env}'{model} in {home} or the temp folder"
        variants = f"{_slug(_canonical(request.env))}-{'[0-9a-f]' * len(digest())}"
        others = [*_customary_paths(), *sorted(home.parent.glob(f"{variants}/*{_SUFFIX}"))]
        unfinished = sorted(home.glob(".*.raw/unfinished-*"))
    found = [
        f"{each.path} {mismatch(each, request) or _OTHER_VARIANT}" for each in _readable(others)
    ]
    found += [f"{each} is an unfinished run, which needs its endpoint" for each in unfinished]
    return "; ".join([f"there is no cache {sought}, and no --endpoint to make one", *found])


def _home(request: Request) -> Path:
    name = _canonical(request.env)
    return cache_dir("rollouts") / f"{_slug(name)}-{digest(name, request.variant)}"


def _customary_paths() -> list[Path]:
    folders = dict.fromkeys([tempfile.gettempdir(), _POSIX_TEMP])
    # Anyone can write to a temp folder, so only a file of the user's own is trusted.
    return [path for each in folders if _is_own_file(path := Path(each, _CUSTOMARY_NAME))]


def _fitting(paths: Iterable[Path], request: Request) -> list[Cache]:
    return [each for each in _readable(paths) if not mismatch(each, request)]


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
