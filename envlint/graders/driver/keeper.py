"""Do the job in a worker, and stay behind to end all that it started and remove its scratch folder.

The keeper is a process, and not a thread, since a grader can hold the interpreter or kill it.
"""

import ctypes
import json
import os
import resource
import shutil
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from .job import Job, describe_error
from .scratch import Scratch

_PR_SET_CHILD_SUBREAPER = 36
_ENDINGS = (signal.SIGTERM, signal.SIGHUP, signal.SIGALRM)


def main() -> None:
    job = Job(**json.loads(sys.stdin.readline()))
    _fork_worker(job)
    # A process that a shell started in the background ignores SIGINT, and so do its children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        import_module(f".{job.module}", __package__).run(job, Scratch(Path(job.scratch_dir)))
        return
    except SystemExit as stop:
        if not isinstance(stop.code, str):
            raise
        cause = stop.code
    except Exception as error:
        traceback.print_exc()
        cause = f"{job.name if job.socket else 'vf-eval'} failed with {describe_error(error)}"
    sys.exit("\nenvlint: stopped: " + " ".join(cause.split()))


def _fork_worker(job: Job) -> None:
    """Returns only in the worker, which has a process group of its own."""
    if sys.platform == "linux":
        # An orphan becomes a child of this process, whichever session it has moved to.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    if worker := os.fork():
        _keep(worker, job)
    os.setpgid(0, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # A prompt for input must fail, not hang.


def _keep(worker: int, job: Job) -> NoReturn:
    for ending in _ENDINGS:
        signal.signal(ending, lambda *_: _signal(worker, signal.SIGKILL))
    threading.Thread(target=_stop_when_closed, args=(worker, job.grace_s), daemon=True).start()
    while (ended := os.wait())[0] != worker:
        pass
    _signal(-worker, signal.SIGKILL)
    # Each one that dies hands its own children over.
    while killed := [each for each in _children() if _signal(each, signal.SIGKILL)]:
        for each in killed:
            os.waitpid(each, 0)
    shutil.rmtree(job.scratch_dir, ignore_errors=True)  # envlint may no longer be there to do it.
    _end_like(os.waitstatus_to_exitcode(ended[1]))


def _stop_when_closed(worker: int, grace_s: float) -> None:
    """Standard input closes when envlint ends the run or dies."""
    signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS)  # They must wake the main thread.
    os.read(0, 1)
    _signal(worker, signal.SIGINT)
    signal.setitimer(signal.ITIMER_REAL, grace_s)


def _children() -> Iterator[int]:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            _, parent, *_ = (process / "stat").read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid():
                yield int(process.name)


def _signal(process: int, number: int) -> bool:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(process, number)
        return True
    return False


def _end_like(code: int) -> NoReturn:
    if code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # SIGKILL has no handler to take away.
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)
