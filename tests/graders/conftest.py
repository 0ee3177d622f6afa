import socket
import tempfile
import threading

import pytest

from envlint.audit import caches
from envlint.graders import registry
from tests.graders.endpoint import Endpoint
from tests.graders.stand_in import StandIn
from tests.graders.support import ENVS
from tests.support import write


@pytest.fixture(autouse=True)
def temp(tmp_path_factory, monkeypatch):
    """A temp folder of the test's own, where rlenv-audit's default cache would be."""
    folder = tmp_path_factory.mktemp("temp")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(caches, "_POSIX_TEMP", str(folder))
    return folder


@pytest.fixture
def endpoint():
    server = Endpoint()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.stop()


@pytest.fixture
def dead_url():
    """A port that the test holds and nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


@pytest.fixture
def imitation(tmp_path_factory, monkeypatch):
    """Install the imitation of verifiers for child processes. Gives its package metadata."""
    site = tmp_path_factory.mktemp("site")
    info = site / "verifiers-0.3.1.dist-info"
    write(info / "entry_points.txt", "[console_scripts]\nvf-eval = verifiers:main\n")
    monkeypatch.setenv("PYTHONPATH", f"{site}:{ENVS / 'imitation'}")
    return write(info / "METADATA", "Name: verifiers\nVersion: 0.3.1\n")


@pytest.fixture
def environment(monkeypatch):
    """Makes `probe` and `rescore` play a function in place of a real environment."""

    def install(tasks, grade, **more):
        grader = StandIn(tasks, grade, **more)
        monkeypatch.setattr(registry, "load", grader.load)
        return grader

    return install
