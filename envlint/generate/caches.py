"""Find the cache that answers a request, and tell when one does not."""

import os
import re
import tempfile
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from envlint.errors import EnvlintError, Location
from envlint.generate.request import Request, digest
from envlint.home import cache_dir
from envlint.runs.cache import CacheReader
from envlint.runs.detect import open_run
from envlint.runs.values import Json

_CUSTOMARY_NAME = "envaudit_rollouts.json"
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
        return "was made with other environment arguments or vf-eval flags"
    return None


def default_path(request: Request) -> Path | None:
    """Where the cache is or will be, unless the user names it. None if there can be none."""
    for folder in (tempfile.gettempdir(), _POSIX_TEMP):
        path = Path(folder, _CUSTOMARY_NAME)
        # Anyone can write to a temp folder, so only a file of the user's own is trusted.
        if _is_own_file(path) and _fitting(path, request):
            return path
    name = _canonical(request.env)
    home = cache_dir("rollouts") / f"{_slug(name)}-{digest(name, request.variant)}"
    if request.can_generate:
        model = request.model or "dummy"
        return home / f"{_slug(model)}-{digest(model, request.dummy)}.rollouts.json"
    found = [c for path in sorted(home.glob("*.rollouts.json")) if (c := _fitting(path, request))]
    found = [each for each in found if not each.top["dummy"]] or found[:1]
    if len(found) > 1:
        models = ", ".join(str(each.top.get("model")) for each in found)
        raise EnvlintError(f"'{request.env}' has caches of {models}; choose one with --model")
    return found[0].path if found else None


def _fitting(path: Path, request: Request) -> Cache | None:
    with suppress(EnvlintError):
        cache = read_cache(path)
        if cache and not mismatch(cache, request):
            return cache
    return None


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
