"""Run the driver in the environment's Python, and leave nothing of it running."""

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
from tempfile import TemporaryDirectory, gettempdir, mkdtemp
from typing import IO

from envlint.errors import EnvlintError, Location, cause_of
from envlint.generate.driver.job import Job
from envlint.generate.request import KEY_VARIABLE, GenerationRequest, digest
from envlint.generate.run_folder import LOG
from envlint.redaction import redact
from envlint.signals import treating_signals_as_ctrl_c

DRIVER = Path(__file__).parent / "driver" / "__main__.py"
TICK_S = 0.5
_GRACE_S = 20  # for vf-eval to shut its tool servers and containers down


def run_driver(
    request: GenerationRequest, folder: Path, resume: Path | None, tick: Callable[[], None]
) -> int:
    """Returns the exit code. `tick` is called while it runs, and may raise to end it."""
    with (
        scratch_folder(folder) as scratch,
        running_driver(request, job_for(request, folder, scratch, resume)) as child,
    ):
        while not _wait_for_exit(child, TICK_S):
            tick()
    return child.returncode


@contextmanager
def scratch_folder(log_folder: Path) -> Iterator[Path]:
    """The same for each run of a command, or `datasets` would cache a local file anew each time."""
    scratch = Path(gettempdir(), f"envlint-{digest(str(log_folder.absolute()))}")
    with treating_signals_as_ctrl_c():
        try:
            scratch.mkdir(mode=0o700)
        except FileExistsError:
            scratch = Path(mkdtemp(prefix="envlint-"))
        try:
            yield scratch.resolve()
        finally:  # The driver has removed it, unless it is read-only, which this class gets past.
            with suppress(OSError), TemporaryDirectory() as doomed:
                scratch.rename(Path(doomed, "scratch"))


@contextmanager
def running_driver(request: GenerationRequest, job: Job) -> Iterator[subprocess.Popen[bytes]]:
    with Path(job.output_dir, LOG).open("ab", buffering=0) as log:
        child = _start(request, [job.channel["socket"]] if job.channel else [])
        assert child.stdin and child.stdout
        copier = threading.Thread(
            target=_copy_to_log, args=(child.stdout, log, request), daemon=True
        )
        try:
            copier.start()
            with suppress(BrokenPipeError):  # The driver has already exited; its log says why.
                child.stdin.write(json.dumps(asdict(job)).encode() + b"\n")
                child.stdin.flush()
            yield child
        finally:
            _stop(child, job.grace_s)
            # On macOS, a child that left the process group can hold the pipe open forever.
            copier.join(5)


def source_digest(request: GenerationRequest) -> str:
    """A hash of the environment's code. Empty if the driver cannot find the code, or fails."""
    command = [request.python, str(DRIVER), request.env]
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(
            command,
            env=_variables(request),
            input=b"",
            capture_output=True,
            timeout=60,
            check=False,
        )
        return done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    return ""


def job_for(request: GenerationRequest, folder: Path, scratch: Path, resume: Path | None) -> Job:
    return Job(
        env=request.env,
        env_args=request.env_args,
        endpoint=request.endpoint,
        key_variable=KEY_VARIABLE,
        model=request.model,
        samples=request.samples,
        rollouts=request.rollouts,
        max_tokens=request.max_tokens,
        cap_name=request.cap_name,
        temperature=request.temperature,
        max_concurrent=request.max_concurrent,
        user_flags=request.vf_eval_flags,
        allow_remote=request.allow_remote,
        output_dir=str(folder.absolute()),
        scratch_dir=str(scratch),
        resume_dir=str(resume.absolute()) if resume else None,
        grace_s=_GRACE_S,
    )


def _variables(request: GenerationRequest) -> dict[str, str]:
    # v1 harnesses need uv, which may be installed beside either Python.
    bin_dirs = (str(Path(each).absolute().parent) for each in (request.python, sys.executable))
    variables = {
        KEY_VARIABLE: request.api_key or "EMPTY",
        "PATH": os.pathsep.join([os.environ.get("PATH", os.defpath), *bin_dirs]),
        "PYTHONUNBUFFERED": "1",
        "NO_COLOR": "1",
        "VF_LOG_LEVEL": "INFO",  # A reward function's exceptions appear only in the log.
    }
    if request.import_from:
        folders = (request.import_from, os.environ.get("PYTHONPATH"))
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    return os.environ | variables


def _start(request: GenerationRequest, shared_files: list[int]) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            [request.python, str(DRIVER)],
            env=_variables(request),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            pass_fds=shared_files,
        )
    except OSError as error:
        raise EnvlintError(f"cannot be run: {cause_of(error)}", Location(request.python)) from None


def _copy_to_log(output: IO[bytes], log: IO[bytes], request: GenerationRequest) -> None:
    with output:
        for line in output:
            # Keep reading even if the log cannot be written, or the child would block.
            with suppress(OSError, ValueError):
                log.write(redact(request.redact_key(line.decode(errors="replace"))).encode())


def _wait_for_exit(child: subprocess.Popen[bytes], wait_s: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(wait_s)
    return child.returncode is not None


def _stop(child: subprocess.Popen[bytes], grace_s: float) -> None:
    """The driver stops when its stdin closes, which also happens if envlint is killed.

    SIGTERM makes it kill the environment at once. It is never killed itself, since it cleans up.
    """
    assert child.stdin
    try:
        with suppress(BrokenPipeError):
            child.stdin.close()
        _wait_for_exit(child, grace_s)
    finally:
        if child.poll() is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGTERM)
        child.wait()
