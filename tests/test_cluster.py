"""A real Dask scheduler and a real S3-compatible server, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support import ENVLINT, EXAMPLES, write
from tests.tools import conda_program

pytestmark = pytest.mark.slow

KEY, READER, SECRET = "envlint-test", "envlint-reader", "envlint-test-secret"
DASK = [sys.executable, "-m", "dask"]
# Without a host, Dask would look for this machine's outward address.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def until(ready):
    for _ in range(1200):
        if result := ready():
            return result
        time.sleep(0.1)
    raise TimeoutError(ready)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def check(*arguments, envlint=ENVLINT):
    done = subprocess.run(
        [*envlint, "check", "--format", "json", *arguments], capture_output=True, text=True
    )
    return done.returncode, done.stdout, done.stderr


def envlint_after(code):
    return [sys.executable, "-c", f"{code}\nimport envlint.__main__"]


@contextmanager
def cluster(folder, scheduler=DASK, size=2):
    """A scheduler's address and its workers, which run in a folder of their own."""
    info = Path(folder, "scheduler.json")
    worker = [*DASK, "worker", "--scheduler-file", info, "--no-nanny", "--nthreads", 1, *LOOPBACK]
    with running(
        *scheduler, "scheduler", "--port", 0, "--scheduler-file", info, *LOOPBACK, cwd=folder
    ):
        address = until(
            lambda: (
                info.exists()
                and info.read_text().endswith("}")
                and json.loads(info.read_text())["address"]
            )
        )
        with ExitStack() as stack:
            workers = [stack.enter_context(running(*worker, cwd=folder)) for _ in range(size)]
            from distributed import Client

            with Client(address) as client:
                until(lambda: len(client.nthreads()) == size)
                yield address, client, workers


@pytest.fixture
def s3(s3_server, monkeypatch):
    """A bucket that holds the example runs."""
    for name, value in s3_server.items():
        monkeypatch.setenv(name, value)
    return "s3://bucket/evals"


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    """Gives the variables that lead to it."""
    import s3fs

    folder = tmp_path_factory.mktemp("s3")
    identity = {
        "name": "test",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    reader = {
        "name": "reader",
        "credentials": [{"accessKey": READER, "secretKey": SECRET}],
        "actions": ["Read"],
    }
    config = write(folder / "s3.json", {"identities": [identity, reader]})
    services = [
        f"{name}.port{kind}"
        for name in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(services, free_ports(len(services)), strict=True))
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    flags = [f"-{name}={port}" for name, port in ports.items()]
    flags += [
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-master.telemetry=false",
        "-s3",
        f"-s3.config={config}",
    ]
    flags += ["-s3.port.iceberg=0", f"-dir={folder}", "-master.volumeSizeLimitMB=16"]
    weed = [conda_program("weed", "seaweedfs"), "server", *flags]
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        for name, value in settings.items():
            patch.setenv(name, value)
        stack.enter_context(running(*weed, cwd=folder, stderr=subprocess.DEVNULL))
        with socket.socket() as probe:
            until(lambda: probe.connect_ex(("127.0.0.1", ports["s3.port"])) == 0)
        store = s3fs.S3FileSystem(endpoint_url=settings["AWS_ENDPOINT_URL"], key=KEY, secret=SECRET)
        store.mkdir("bucket")
        for path in EXAMPLES.glob("*/*"):
            store.pipe(f"bucket/evals/{path.relative_to(EXAMPLES)}", path.read_bytes())
        patch.undo()
        yield settings


def test_a_cluster_that_loses_a_worker_gives_the_local_report(tmp_path_factory):
    for copy in range(40):
        for path in EXAMPLES.glob("[12]*/*"):
            write(f"runs/{copy}/{path.relative_to(EXAMPLES)}", path.read_bytes())
    write("runs/empty/results.jsonl", "")
    write(
        ".envlint.yaml",
        "overrides: [{files: [runs/7], rules: {latency/slow-mean: {params: {warn_s: 0}}}}]",
    )
    with cluster(tmp_path_factory.mktemp("dask")) as (address, client, workers):
        command = [
            *ENVLINT,
            "check",
            "runs",
            "--cluster",
            address,
            "--format",
            "verdicts",
            "--report",
            "json=spread.json",
        ]
        with running(*command, stdout=subprocess.DEVNULL) as process:
            until(lambda: all(client.processing().values()))
            workers[0].kill()
            assert process.wait(timeout=300) == 2
    assert Path("spread.json").read_text() == check("runs")[1]


def test_a_bucket_gives_the_local_report_here_and_on_a_cluster(s3, tmp_path_factory, monkeypatch):
    code, local, _ = check(EXAMPLES)
    expected = (code, local.replace(str(EXAMPLES), s3), "")
    assert check(f"{s3}/") == expected
    with cluster(tmp_path_factory.mktemp("dask")) as (address, _, _):
        assert check(s3, "--cluster", address) == expected
    assert check(f"{s3}/gone.json")[::2] == (
        2,
        f"envlint: {s3}/gone.json: no such file or folder\n",
    )
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    code, _, errors = check(s3)
    assert (code, errors.count("\n")) == (2, 1)


def test_one_object_needs_no_right_to_list(s3, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", READER)
    assert check(f"{s3}/")[0] == 2
    for run in ("1-healthy/rollouts.json", "2-truncated/results.jsonl"):
        code, local, _ = check(EXAMPLES / run)
        assert check(f"{s3}/{run}") == (code, local.replace(str(EXAMPLES), s3), "")


def test_a_scheduler_without_envlint(tmp_path_factory):
    hidden = "import sys; sys.modules['envlint'] = None; from dask.cli import run_cli; run_cli()"
    with cluster(tmp_path_factory.mktemp("dask"), [sys.executable, "-c", hidden]) as (address, *_):
        code, report, errors = check(EXAMPLES, "--cluster", address)
    assert (code, report, errors.count("\n")) == (2, "", 1)
    assert "its scheduler has no envlint; install envlint" in errors


def test_a_scheduler_with_no_workers(tmp_path_factory):
    impatient = envlint_after(
        "from distributed import Client as C; wait = C.wait_for_workers\n"
        "C.wait_for_workers = lambda self, count, timeout: wait(self, count, timeout / 100)"
    )
    with cluster(tmp_path_factory.mktemp("dask"), size=0) as (address, *_):
        result = check(EXAMPLES, "--cluster", address, envlint=impatient)
    message = f"envlint: cannot use the cluster at {address}: no worker joined it in 10 s\n"
    assert result == (2, "", message)


def test_a_scheduler_that_is_not_there():
    impatient = envlint_after("from envlint.engine import workers; workers._CONNECT_TIMEOUT_S = 1")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        code, report, errors = check(
            EXAMPLES, "--cluster", f"tcp://127.0.0.1:{ours.getsockname()[1]}", envlint=impatient
        )
    assert (code, report, "cannot use the cluster" in errors) == (2, "", True)
