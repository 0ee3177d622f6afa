import gc
import json
import os
import signal
from contextlib import ExitStack
from functools import cache
from itertools import count
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from envlint.cli.main import run
from tests.support import write
from tests.tools import python_with
from tests.warm_python import warm

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_FOLDER_NUMBERS = count()


def pytest_configure():
    gc.set_threshold(150_000)
    # In the background or under nohup these are ignored, which children would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True, scope="module")
def _frozen_heap():
    """Or each full collection, of which `watch` asks for many, would walk all that tests keep."""
    gc.collect()
    gc.freeze()


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def run(self):
        (only,) = self.json["runs"]
        return only


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Nested, since pytest and the driver would each list thousands of folders side by side."""
    name = f"{next(_FOLDER_NUMBERS):05}"
    folder = tmp_path_factory.getbasetemp() / f"tests{name[:3]}" / f"test{name[3:]}" / "work"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Each test starts in an empty folder, with its own cache and none of the user's settings."""
    for name in list(os.environ):
        if name.startswith(("ENVLINT_", "OPENAI_", "GITHUB_", "CI_")) or name == "NO_COLOR":
            monkeypatch.delenv(name)
    (cache_folder := tmp_path.with_name("cache")).mkdir()
    monkeypatch.setenv("ENVLINT_CACHE_DIR", str(cache_folder))
    monkeypatch.setenv("PIP_COMPILE", "0")  # Few of the modules that pip installs are imported.
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""

    def invoke(*arguments):
        code = run([str(each) for each in arguments])
        return Result(code, *capsys.readouterr())

    return invoke


@pytest.fixture
def facts(cli):
    """What a query selects from a run, given as a path or as its rows."""

    def select(run, query, *flags):
        path = write("results.jsonl", run) if isinstance(run, list) else run
        result = cli("facts", path, "--query", query, *flags)
        assert result.code == 0, result.err
        return result.json

    return select


@pytest.fixture(scope="session")
def warm_verifiers(tmp_path_factory):
    """Gives the warm Python of a release of verifiers."""
    with ExitStack() as stack:

        @cache
        def of(release):
            python = python_with(f"verifiers=={release}")
            return stack.enter_context(warm(python, tmp_path_factory.mktemp("warm")))

        yield of


@pytest.fixture
def verifiers_python(request, release, warm_verifiers):
    """A Python with this release of verifiers. It is a warm one, unless the test is marked cold."""
    if request.node.get_closest_marker("cold"):
        return python_with(f"verifiers=={release}")
    return warm_verifiers(release)
