import json
import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from envlint.cli.main import run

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
        if name.startswith(("ENVLINT_", "OPENAI_", "GITHUB_")) or name == "NO_COLOR":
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
