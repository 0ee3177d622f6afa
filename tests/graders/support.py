"""What the generation tests share."""

import json
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from envlint import lint
from tests.support import ENVLINT

ENVS = Path(__file__).parent / "envs"
CACHE = Path("rollouts.json")
_PATIENCE_S = 300  # Only a test that has already failed waits this long.


def saved(path=CACHE):
    return json.loads(Path(path).read_text())


def rollouts_in(cache):
    return [each for sample in cache["samples"] for each in sample["rollouts"]]


def saved_rows():
    """How many raw rows there are below the working folder."""
    return sum(path.read_text().count("\n") for path in Path().rglob("*.jsonl"))


def files_with(text):
    files = filter(Path.is_file, Path().rglob("*"))
    return [path for path in files if text.encode() in path.read_bytes()]


def findings_of(path):
    """All that linting says, less where in the file it saw it."""
    (run,) = lint(path).to_dict()["runs"]
    for finding in run["findings"]:
        for evidence in finding["evidence"]:
            del evidence["line"]
    return run["stats"], {each["rule"]: each for each in run["findings"]}


@contextmanager
def started(*arguments):
    """envlint as a process of its own."""
    command = [*ENVLINT, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as it:
        try:
            yield it
        finally:
            it.kill()


def wait_until(condition):
    deadline = time.monotonic() + _PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def descendants(pid):
    return [child.pid for child in psutil.Process(pid).children(recursive=True)]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def as_if_hosted(url):
    """The same local server, by a spelling that the guard does not take for this machine."""
    return url.replace("//127.0.0.1:", "//127.1:")
