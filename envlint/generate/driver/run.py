"""Read the job, and run it in a worker process."""

import asyncio
import json
import re
import signal
import sys
import traceback
from importlib import metadata
from pathlib import Path

from .causes import describe_error
from .job import Job
from .keeper import fork_worker
from .legacy import prepare_legacy_run
from .play import serve
from .play_legacy import playable_legacy_env
from .play_v1 import playable_v1_env
from .scratch import Scratch
from .user_flags import refuse_reserved_flags
from .v1 import before_each_episode, prepare_v1_run

_OLDEST_VERIFIERS = (0, 1, 14)


def main() -> None:
    job = Job(**json.loads(sys.stdin.readline()))
    fork_worker(job)
    # A process that a shell started in the background ignores SIGINT, and so do its children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return _run(job)
    except SystemExit as stop:
        if not isinstance(stop.code, str):
            raise
        cause = stop.code
    except Exception as error:
        traceback.print_exc()
        cause = f"{job.env if job.channel else 'vf-eval'} failed with {describe_error(error)}"
    sys.exit("\nenvlint: stopped: " + " ".join(cause.split()))


def _run(job: Job) -> None:
    verifiers = _installed_verifiers()
    refuse_reserved_flags(job)
    (command,) = verifiers.entry_points.select(name="vf-eval")
    is_v1 = command.module.startswith("verifiers.v1")
    scratch = Scratch(Path(job.scratch_dir))
    scratch.enter()
    if job.channel:
        # asyncio would replace the default handler with one that cannot interrupt a hung grader.
        signal.signal(signal.SIGINT, lambda *given: signal.default_int_handler(*given))
        load = playable_v1_env if is_v1 else playable_legacy_env
        asyncio.run(serve(job.channel, load(job, job.channel), scratch))
        return
    arguments = prepare_v1_run(job) if is_v1 else prepare_legacy_run(job)
    if is_v1:
        before_each_episode(scratch.drop_links)
    else:
        scratch.drop_links()
    sys.argv = ["vf-eval", *arguments]
    command.load()()


def _installed_verifiers() -> metadata.Distribution:
    try:
        verifiers = metadata.distribution("verifiers")
    except metadata.PackageNotFoundError:
        sys.exit(
            f"verifiers is not installed for {sys.executable}; install envlint with its extra "
            "(`pip install '.[verifiers]'` in its folder), or point --python at the venv that "
            "holds the environment"
        )
    print(f"envlint: verifiers {verifiers.version}")
    if tuple(map(int, re.findall(r"\d+", verifiers.version)[:3])) < _OLDEST_VERIFIERS:
        sys.exit(f"verifiers {verifiers.version} is too old to drive; install 0.1.14 or later")
    return verifiers
