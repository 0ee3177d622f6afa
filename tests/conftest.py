import json
import os
from contextlib import ExitStack
from functools import cache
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


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Each test starts in an empty folder, with its own cache and none of the user's settings."""
    for name in list(os.environ):
        if name.startswith(("ENVLINT_", "OPENAI_", "GITHUB_", "CI_")) or name == "NO_COLOR":
            monkeypatch.delenv(name)
    monkeypatch.setenv("ENVLINT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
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
def _warm_pythons(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda python: stack.enter_context(warm(python, tmp_path_factory.mktemp("py"))))


@pytest.fixture
def verifiers_python(request, release, _warm_pythons):
    """A Python with this release of verifiers. It is a warm one, unless the test is marked cold."""
    python = python_with(f"verifiers=={release}")
    return python if request.node.get_closest_marker("cold") else _warm_pythons(python)
