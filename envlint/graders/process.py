"""Run the driver in the grader's Python, read its log, and leave nothing of it running."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir, mkdtemp
from typing import IO, Any

from envlint.errors import EnvlintError, Location, cause_of
from envlint.graders.driver.job import HOSTED_JUDGE, KEY_VARIABLE, Job
from envlint.graders.protocol import Target, digest
from envlint.redaction import redact
from envlint.safe_text import start_of
from envlint.signals import treating_signals_as_ctrl_c

DRIVER = Path(__file__).parent / "driver" / "__main__.py"
TICK_S = 0.5
_VERSION = re.compile(r"^envlint: verifiers (\S+)")
_CAUSE = re.compile(r"^envlint: stopped: (.*)")


@contextmanager
def running_driver(
    target: Target, log_file: Path, grace_s: float, **settings: Any
) -> Iterator[tuple[subprocess.Popen[bytes], Job]]:
    """`settings` are those of the job that the target lacks."""
    folder = log_file.parent
    with _scratch_folder(folder) as scratch, log_file.open("ab", buffering=0) as log:
        job = Job(
            module=target.kind,
            name=target.name,
            env_args=target.env_args,
            user_flags=target.vf_eval_flags,
            allow_remote=target.allow_remote,
            endpoint=target.endpoint or settings.get("model_url"),
            max_concurrent=target.max_concurrent,
            memory_gb=target.memory_gb,
            output_dir=str(folder.absolute()),
            scratch_dir=str(scratch),
            grace_s=grace_s,
            **settings,
        )
        child = _start(target, [job.socket] if job.socket else [])
        assert child.stdin and child.stdout
        copier = threading.Thread(
            target=_copy_to_log, args=(child.stdout, log, target), daemon=True
        )
        try:
            copier.start()
            with suppress(BrokenPipeError):  # The driver has already exited; its log says why.
                child.stdin.write(json.dumps(asdict(job)).encode() + b"\n")
                child.stdin.flush()
            yield child, job
        finally:
            _stop(child, grace_s)
            # On macOS, a child that left the process group can hold the pipe open forever.
            copier.join(5)


def source_digest(target: Target) -> str:
    """A hash of the environment's code. Empty if the driver cannot find the code, or fails."""
    command = [target.python, str(DRIVER), target.name]
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(
            command,
            env=_variables(target),
            input=b"",
            capture_output=True,
            timeout=60,
            check=False,
        )
        return done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    return ""


def verifiers_version(log: Path) -> str | None:
    return next((each[1] for each in log_matches(log, _VERSION)), None)


def has_hosted_judge(log: Path) -> bool:
    return any(each.startswith(HOSTED_JUDGE) for each in log_lines(log))


def stated_cause(log: Path) -> str | None:
    """Why the driver stopped in the latest attempt, if it said."""
    cause = None
    for line in log_lines(log):
        if _VERSION.match(line):
            cause = None
        elif found := _CAUSE.match(line):
            cause = start_of(found[1], 600)
    return cause


def log_matches(log: Path, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    return filter(None, map(pattern.search, log_lines(log)))


def log_lines(log: Path) -> Iterator[str]:
    with log.open(encoding="utf-8", errors="replace") as file:
        yield from file


@contextmanager
def _scratch_folder(log_folder: Path) -> Iterator[Path]:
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


def _variables(target: Target) -> dict[str, str]:
    # v1 harnesses need uv, which may be installed beside either Python.
    bin_dirs = (str(Path(each).absolute().parent) for each in (target.python, sys.executable))
    variables = {
        KEY_VARIABLE: target.api_key or "EMPTY",
        "PATH": os.pathsep.join([os.environ.get("PATH", os.defpath), *bin_dirs]),
        "PYTHONUNBUFFERED": "1",
        "NO_COLOR": "1",
        "VF_LOG_LEVEL": "INFO",  # A reward function's exceptions appear only in the log.
    }
    if target.import_from:
        folders = (target.import_from, os.environ.get("PYTHONPATH"))
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    return os.environ | variables


def _start(target: Target, shared_files: list[int]) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            [target.python, str(DRIVER)],
            env=_variables(target),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            pass_fds=shared_files,
        )
    except OSError as error:
        raise EnvlintError(f"cannot be run: {cause_of(error)}", Location(target.python)) from None


def _copy_to_log(output: IO[bytes], log: IO[bytes], target: Target) -> None:
    with output:
        for line in output:
            # Keep reading even if the log cannot be written, or the child would block.
            with suppress(OSError, ValueError):
                log.write(redact(target.redact_key(line.decode(errors="replace"))).encode())


def _stop(child: subprocess.Popen[bytes], grace_s: float) -> None:
    """The driver stops when its stdin closes, which also happens if envlint is killed.

    SIGTERM makes it kill the environment at once. It is never killed itself, since it cleans up.
    """
    assert child.stdin
    # A wait with a timeout polls, and so is up to 50 ms late.
    grace = threading.Timer(grace_s, _terminate, [child])
    try:
        with suppress(BrokenPipeError):
            child.stdin.close()
        grace.start()
        child.wait()
    finally:
        grace.cancel()
        _terminate(child)
        child.wait()


def _terminate(child: subprocess.Popen[bytes]) -> None:
    if child.poll() is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGTERM)
