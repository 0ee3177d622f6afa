"""Run driver.py in the environment's Python, and leave nothing of it running."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO

from envlint.errors import EnvlintError, Location, cause_of
from envlint.generate.raw import LOG
from envlint.generate.request import KEY_VARIABLE, Request
from envlint.safe_text import redact

DRIVER = Path(__file__).with_name("driver.py")
_TICK_S = 0.5
_GRACE_S = 20  # for vf-eval to shut its tool servers and containers down


def run_driver(
    request: Request, folder: Path, resume: Path | None, tick: Callable[[], None]
) -> int:
    """Gives the exit code. `tick` is called while it runs, and may raise to end it."""
    job = asdict(request) | {
        "folder": str(folder),
        "resume": resume and str(resume),
        "key_variable": KEY_VARIABLE,
        "grace_s": _GRACE_S,
    }
    del job["api_key"]
    with (folder / LOG).open("ab", buffering=0) as log, _signals_interrupt():
        child = _start(request)
        assert child.stdin and child.stdout
        copier = threading.Thread(target=_copy, args=(child.stdout, log, request), daemon=True)
        try:
            copier.start()
            with suppress(BrokenPipeError):  # Then it has ended, and its log says why.
                child.stdin.write(json.dumps(job).encode() + b"\n")
                child.stdin.flush()
            while not _has_ended(child, _TICK_S):
                tick()
        finally:
            _stop(child)
            copier.join(5)  # A program that left the group may hold the pipe open for good.
    return child.returncode


def source_digest(request: Request) -> str:
    """Stands for the environment's code. If the driver cannot run, the run itself says why."""
    command = [request.python, str(DRIVER), request.env]
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(command, input=b"", capture_output=True, timeout=60, check=False)
        return done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    return ""


def _start(request: Request) -> subprocess.Popen[bytes]:
    # v1 harnesses need uv, which may be installed beside either Python.
    beside = (str(Path(each).absolute().parent) for each in (request.python, sys.executable))
    variables = {
        KEY_VARIABLE: request.api_key or "EMPTY",
        "PATH": os.pathsep.join([os.environ.get("PATH", os.defpath), *beside]),
        "PYTHONUNBUFFERED": "1",
        "NO_COLOR": "1",
        "VF_LOG_LEVEL": "INFO",  # Only the log tells of a reward function's exceptions.
    }
    try:
        return subprocess.Popen(
            [request.python, str(DRIVER)],
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise EnvlintError(f"cannot be run: {cause_of(error)}", Location(request.python)) from None


def _copy(output: IO[bytes], log: IO[bytes], request: Request) -> None:
    with output:
        for line in output:
            # Keep reading even if the log cannot be written, or the child would block.
            with suppress(OSError, ValueError):
                log.write(redact(request.without_key(line.decode(errors="replace"))).encode())


def _has_ended(child: subprocess.Popen[bytes], wait_s: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(wait_s)
    return child.returncode is not None


def _stop(child: subprocess.Popen[bytes]) -> None:
    """The end of its input tells the driver to stop, so it also stops if envlint is killed."""
    assert child.stdin
    try:
        with suppress(BrokenPipeError):
            child.stdin.close()
        _has_ended(child, _GRACE_S)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


@contextmanager
def _signals_interrupt() -> Iterator[None]:
    """A cancelled CI job or a closed terminal gets the same clean-up as Ctrl-C."""
    on_main = threading.current_thread() is threading.main_thread()
    endings = (signal.SIGTERM, signal.SIGHUP) if on_main else ()
    taken = [each for each in endings if signal.getsignal(each) is signal.SIG_DFL]
    for each in taken:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
