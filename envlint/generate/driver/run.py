"""Read the job, run it in this process, and stop when envlint does."""

import asyncio
import json
import os
import re
import signal
import sys
import threading
import time
import traceback
from importlib import metadata

from .causes import describe_error
from .job import Job
from .legacy import prepare_legacy_run
from .play import serve
from .play_legacy import playable_legacy_env
from .play_v1 import playable_v1_env
from .user_flags import refuse_reserved_flags
from .v1 import prepare_v1_run

_OLDEST_VERIFIERS = (0, 1, 14)


def main() -> None:
    job = Job(**json.loads(sys.stdin.readline()))
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # A prompt for input must fail, not hang.
    # A process that a shell started in the background ignores SIGINT, and so do its children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_stop_when_closed, args=(pipe, job.grace_s), daemon=True).start()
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
    if job.channel:
        # asyncio would replace the default handler with one that cannot interrupt a hung grader.
        signal.signal(signal.SIGINT, lambda *given: signal.default_int_handler(*given))
        load = playable_v1_env if is_v1 else playable_legacy_env
        asyncio.run(serve(job.channel, load(job, job.channel)))
        return
    arguments = prepare_v1_run(job) if is_v1 else prepare_legacy_run(job)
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


def _stop_when_closed(pipe: int, grace_s: float) -> None:
    """The pipe closes when envlint ends the run or dies. Interrupt vf-eval, and then kill it."""
    os.read(pipe, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    time.sleep(grace_s)
    os.killpg(0, signal.SIGKILL)
