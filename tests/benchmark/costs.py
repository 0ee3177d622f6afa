"""What a whole process costs."""

import os
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

from tests.tools import TOOLS


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float


def cost(command):
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command} exited with {process.returncode}")
    return Cost(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024
    )


def medians(repeats, *commands):
    """Interleaved, so that a change in the machine's load falls on each command alike."""
    rounds = [[cost(command) for command in commands] for _ in range(repeats)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def installed(folder):
    """envlint as a user has it: from a wheel, with its bytecode compiled."""
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    install = [
        "pip",
        "install",
        "--compile-bytecode",
        "--refresh-package",
        "rl-envlint",
        "--python",
        folder,
    ]
    subprocess.run([*uv, *install, TOOLS.parent], check=True)
    return folder / "bin" / "envlint"
