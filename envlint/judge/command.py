"""A judge that is a program: one JSON request on its stdin, one JSON answer on its stdout."""

import hashlib
import json
import os
import shlex
import shutil
import signal
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path

from envlint.errors import EnvlintError, cause_of
from envlint.judge.protocol import Judge, NoAnswer, ReviewRequest, count_call
from envlint.readers.files import decode
from envlint.signals import treating_signals_as_ctrl_c

_IS_WINDOWS = os.name == "nt"


def from_command(command: str, timeout_s: float, max_calls: int) -> Judge:
    try:
        words = split_command(command, _IS_WINDOWS)
    except ValueError as error:
        raise EnvlintError(f"--judge-command: {cause_of(error)}") from None
    if not words or not (program := shutil.which(words[0])):
        raise EnvlintError(f"--judge-command: no program named '{''.join(words[:1])}' can be run")
    files = [Path(word) for word in (program, *words[1:]) if os.path.isfile(word)]  # noqa: PTH113
    # An edited script is another judge. Its arguments may hold a key, so only a digest is kept.
    stamps = [(each.stat().st_size, each.stat().st_mtime_ns) for each in files]
    identity = hashlib.sha256(repr((words, stamps)).encode()).hexdigest()
    name = words[2] if words[1:2] == ["-m"] and words[2:] else files[:2][-1].name

    def send(request: ReviewRequest, spent: Counter[str]) -> str:
        count_call(spent, max_calls)
        # In a session of its own, the command would outlive an envlint that a signal ended.
        with treating_signals_as_ctrl_c():
            return _run([program, *words[1:]], json.dumps(request), timeout_s)

    return Judge(name, identity, send)


def split_command(command: str, is_windows: bool) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if is_windows:  # There a path holds backslashes, and may hold an apostrophe.
        lexer.escape = ""
        lexer.quotes = "\"'" if " '" in f" {command}" else '"'
    return list(lexer)


def _run(words: list[str], request: str, timeout_s: float) -> str:
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            words, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise NoAnswer(f"it could not be started: {cause_of(error)}") from None
    with process:
        try:
            output, errors = process.communicate(f"{request}\n".encode(), timeout_s)
        except subprocess.TimeoutExpired:
            raise NoAnswer(f"it timed out after {timeout_s:g} s") from None
        finally:
            if process.returncode is None:
                _end(process)
    if process.returncode:
        last_words = decode(errors).strip().rpartition("\n")[2]
        raise NoAnswer(f"it exited with code {process.returncode}: {last_words}".rstrip(": "))
    return decode(output)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End it with any children: a shell script's would otherwise hold its pipes open."""
    with suppress(OSError, AttributeError):  # Windows has no process groups.
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
