"""Make and save the two kinds of run that need no model: probes, and a re-scored run."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from envlint.errors import EnvlintError, Location
from envlint.facts.document import Document
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout
from envlint.generate import run_folder
from envlint.generate.cache_format import FORMAT_VERSION, cached_sample
from envlint.generate.caches import read_cache, run_folders_dir
from envlint.generate.player import Player, open_player
from envlint.generate.probing import probe_grader
from envlint.generate.process import source_digest
from envlint.generate.request import GenerationRequest, Listener
from envlint.generate.rescoring import Replay, replay
from envlint.paths import file_error, replacing
from envlint.policy.probes import ProbeSpec
from envlint.readers.transcript import NO_PHASES, Transcript
from envlint.readers.values import Json
from envlint.safe_text import plural, to_exact_json

PROBE, RESCORE = "probe", "rescore"  # as a cache's `engine`


def save_probes(
    request: GenerationRequest,
    specs: Sequence[ProbeSpec],
    saved: Sequence[Rollout],
    measure: Measure,
    path: Path,
    listener: Listener,
) -> None:
    with _loaded(request, PROBE, path, listener) as (player, cache):
        tasks: dict[int, list[Transcript]] = {}
        for each in probe_grader(player, specs, saved, measure, listener):
            # Without the random id, the same grader gives the same file.
            tasks.setdefault(int(each.task_id or 0), []).append(each._replace(id=None, model=None))
    _write(path, cache | {"model": None, "dummy": True}, tasks)


def save_rescored(
    request: GenerationRequest,
    saved: Document,
    saved_path: str,
    measure: Measure,
    path: Path,
    listener: Listener,
) -> Replay:
    run, size = saved["run"], len(saved["rollouts"])
    with _loaded(request, RESCORE, path, listener) as (player, cache):
        replayed = replay(player, saved["samples"], measure, listener)
        logs_errors = player.description.get("format") != "traces"
    tasks: dict[int, list[Transcript]] = {}
    for old, now, _ in replayed.rollouts:
        if now:
            tasks.setdefault(old.sample, []).append(now)
    if not tasks:
        reason = replayed.rollouts[0].reason
        message = f"no rollout can be replayed in {request.env}; of the first, {reason}"
        raise EnvlintError(message, Location(saved_path))
    left_out = size - sum(map(len, tasks.values()))
    cache["envlint"]["rescored"] = {"from": saved_path, "left_out": left_out}
    kept = {key: run.get(key) for key in ("model", "max_tokens", "temperature", "dropped")}
    added = {
        "dummy": False,
        "planned_rollouts": (run["planned_rollouts"] or size) - left_out,
        "reward_errors": replayed.reward_errors if logs_errors else None,
    }
    _write(path, cache | kept | added, tasks)
    listener.notify(f"wrote {path}, with {plural(size - left_out, 'rollout')} of {size}")
    return replayed


@contextmanager
def _loaded(
    request: GenerationRequest, engine: str, path: Path, listener: Listener
) -> Iterator[tuple[Player, Json]]:
    """The environment, and the top of the cache that will be saved at `path`."""
    if os.name != "posix":
        raise EnvlintError("running an environment needs Linux or macOS; on Windows, use WSL")
    _refuse_to_overwrite(path, engine)
    listener.notify(f"loading {request.env}")
    own = {"version": FORMAT_VERSION, "variant": request.variant}
    own["source"] = source_digest(request) or None
    folder = run_folders_dir(path.absolute())
    try:
        with open_player(request, folder) as player:
            yield player, {"env_id": request.env, "engine": engine, "timing": {}, "envlint": own}
    except OSError as error:
        raise file_error(error, path) from None
    own["verifiers"] = run_folder.verifiers_version(folder)


def _refuse_to_overwrite(path: Path, engine: str) -> None:
    """Anything but an earlier result of the same command may be all that is left of a real run."""
    with suppress(EnvlintError, OSError):
        if (cache := read_cache(path)) is None or cache.header.get("engine") == engine:
            return
    message = f"`envlint {engine}` did not write this file, and will not replace it; name another"
    raise EnvlintError(message, Location(str(path)))


def _write(path: Path, top: Json, tasks: Mapping[int, Sequence[Transcript]]) -> None:
    """The time that a scripted rollout took says nothing of a model's, so none is saved."""
    samples = [
        cached_sample(task, [each._replace(latency_s=None, phases=NO_PHASES) for each in rollouts])
        for task, rollouts in tasks.items()
    ]
    with replacing(path) as file:
        file.write(to_exact_json(top | {"n_samples": len(samples), "samples": samples}))
