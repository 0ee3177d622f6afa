"""Runs on a web server on loopback, and the temporary folder that they are copied to."""

import gzip
import resource
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import ENVLINT, HEALTHY, TRUNCATED, write


@pytest.fixture
def site(tmp_path):
    """Its address, and its requests so far. It forbids what it does not have, as S3 does."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def send_head(self):
            requests.append((self.command, self.path))
            return super().send_head()

        def send_error(self, *_):
            super().send_error(503 if "down/" in self.path else 403)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.mark.parametrize("run", [HEALTHY, TRUNCATED], ids=lambda run: run.name)
@pytest.mark.parametrize("name", ["{}", "{}?version=2/3", "download"])
def test_a_run_is_downloaded_once(cli, site, run, name):
    address, requests = site
    name = name.format(run.name)
    local = cli("check", write(name.partition("?")[0], run.read_bytes()), "--format", "verdicts")
    assert cli("check", f"{address}/{name}", "--format", "verdicts", "--jobs", 1) == local
    assert requests.count(("GET", f"/{name}")) == 1


def test_a_side_file_is_downloaded_once_and_a_failure_is_not_its_absence(cli, site):
    address, requests = site
    for file in TRUNCATED.parent.iterdir():
        write(file.name, file.read_bytes())
    assert cli("check", f"{address}/results.jsonl", "--format", "json", "-j", 1).run["env_id"]
    assert requests.count(("GET", "/metadata.json")) == 1
    result = cli("check", f"{address}/{write('down/results.jsonl', TRUNCATED.read_bytes())}")
    assert (result.code, "status 503" in result.err) == (2, True)


@pytest.mark.parametrize("folder", ["runs", "runs/"])
def test_a_listing_is_searched(cli, site, folder):
    write("runs/a/rollouts.json", HEALTHY.read_bytes())
    result = cli("check", f"{site[0]}/{folder}", "--format", "json", "--jobs", 1)
    assert result.run["path"].endswith("/runs/a/rollouts.json")


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_full_temporary_folder_is_named(site, is_remote):
    run = write("rollouts.json.gz", gzip.compress(HEALTHY.read_bytes(), 0))
    done = subprocess.run(
        [*ENVLINT, "check", f"{site[0]}/{run}" if is_remote else run, "--jobs", "1"],
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1000, 1000)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot write to the temporary folder" in done.stderr
