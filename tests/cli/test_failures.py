"""Many runs at once, and what a closed pipe, a full disk, Ctrl-C or a dead worker leave behind."""

import multiprocessing
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.graders.support import wait_until
from tests.support import ENVLINT, EXAMPLES, HEALTHY, cache, write


def envlint(*arguments, **options):
    return subprocess.run([*ENVLINT, *arguments], stderr=subprocess.PIPE, text=True, **options)


def test_a_pool_gives_the_report_of_one_process():
    write("runs/empty/results.jsonl", "")
    write("runs/torn/results.jsonl", (EXAMPLES / "2-truncated" / "results.jsonl").read_bytes())
    write("runs/torn/metadata.json", "{")
    write(
        ".envlint.yaml",
        "overrides: [{files: [runs], rules: {latency/slow-mean: {params: {warn_s: 0}}}}]",
    )
    write("runs/ok/rollouts.json", HEALTHY.read_bytes())
    arguments = ["check", "runs", EXAMPLES, "--format", "json", "--baseline", HEALTHY, "--jobs"]
    one, two = (envlint(*arguments, jobs, stdout=subprocess.PIPE) for jobs in "12")
    assert (two.returncode, two.stdout, two.stderr) == (2, one.stdout, one.stderr)
    assert "over the limit of 0.00 s" in two.stdout


def test_a_closed_pipe_is_not_a_pass():
    reader, writer = os.pipe()
    os.close(reader)
    done = envlint("check", HEALTHY, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (
        2,
        "envlint: cannot write to standard output: broken pipe\n",
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_stdout_is_not_a_pass():
    with Path("/dev/full").open("w") as full:
        done = envlint("check", HEALTHY, stdout=full)
    assert (done.returncode, "no space left" in done.stderr) == (2, True)


def test_a_report_that_does_not_fit_leaves_the_old_one():
    old = write("report.json", "old")
    done = envlint(
        *("check", HEALTHY, "--report", "json=report.json"),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, "report.json: cannot be written" in done.stderr) == (2, True)
    assert (list(Path().iterdir()), old.read_text()) == ([old], "old")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("script", "code"),
    [
        ('ulimit -f 20; "$@" check run.json --format html > cut.html', 2),
        ('"$@" check run.json >&-', 2),
        ('"$@" check gone.json 2> /dev/full', 2),
        ('"$@" check - <&-', 2),
        ('"$@" --help > /dev/full', 2),
        (f'"$@" check run.json {"a" * 300}', 2),
        ('"$@" check run.json ./copy.json 2>&-', 0),
    ],
    ids=range(7),
)
def test_a_stream_that_fails(script, code, unbuffered):
    write("run.json", write("copy.json", HEALTHY.read_bytes()).read_bytes())
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        ["sh", "-c", script, "sh", *ENVLINT], capture_output=True, env=environment
    )
    assert (done.returncode, b"Traceback" in done.stderr) == (code, False)


def test_a_report_to_dev_stdout_adds_to_a_log():
    log = write("log.txt", "earlier\n")
    with log.open("a") as file:
        envlint("check", HEALTHY, "--report", "verdicts=/dev/stdout", stdout=file)
    assert log.read_text().startswith('earlier\n{"name": "latency"')
    assert "PASS  latency" in log.read_text()


@pytest.fixture
def stalled():
    """A pool whose first worker waits on a pipe, and that pipe's other end."""
    os.mkfifo("stalls.json")
    command = [
        *ENVLINT,
        "check",
        "stalls.json",
        HEALTHY,
        "--jobs",
        "2",
        "--report",
        "json=report.json",
    ]
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(
            command,
            stdout=pipe,
            stderr=pipe,
            text=True,
            start_new_session=True,
        ) as process,
        Path("stalls.json").open("w"),  # This returns once a worker has opened it.
    ):
        yield process
        process.kill()


def test_ctrl_c_ends_the_workers_and_writes_nothing(stalled):
    os.killpg(stalled.pid, signal.SIGINT)
    assert stalled.communicate(timeout=60) == ("", "envlint: interrupted\n")
    assert (stalled.returncode, Path("report.json").exists()) == (130, False)


def test_workers_end_with_a_parent_that_is_killed(stalled):
    stalled.kill()
    out, errors = stalled.communicate(timeout=60)  # They hold these pipes while they live.
    if multiprocessing.get_all_start_methods()[0] != "fork":  # Python then reports its clean-up.
        errors = re.sub(r".*leaked semaphore objects.*\n  warnings\.warn\(.*\n", "", errors)
    assert (out, errors) == ("", "")


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux's /proc")
def test_a_dead_worker_is_an_error(stalled):
    def is_reading(child):
        files = Path(f"/proc/{child.pid}/fd").iterdir()
        return any(each.resolve().name == "stalls.json" for each in files)

    children = psutil.Process(stalled.pid).children(recursive=True)
    wait_until(lambda: any(map(is_reading, children)))
    next(filter(is_reading, children)).kill()
    _, errors = stalled.communicate(timeout=60)
    assert (stalled.returncode, "stalls.json: its worker process died" in errors) == (2, True)
    assert '"status": "FAIL"' in Path("report.json").read_text()


def test_ctrl_c_ends_a_pool_that_has_batches_waiting():
    for name in ("a.json", "b.json"):
        os.mkfifo(name)
    command = [*ENVLINT, "check", "a.json", "b.json", write("c.json", cache()), "--jobs", "2"]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
        Path("a.json").open("w"),
        Path("b.json").open("w"),
    ):
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(timeout=30) == 130
        finally:
            process.kill()
