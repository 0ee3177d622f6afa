"""The driver runs in the environment's Python, beside the environment's own modules."""

import ast
import hashlib
import subprocess
import sys

import pytest

from envlint.graders.process import DRIVER
from tests.graders.support import ENVS
from tests.support import write

FILES = sorted(DRIVER.parent.glob("*.py"))
MODULES = [file.stem for file in FILES if not file.stem.startswith("_")]


def imports_outside_the_package(file):
    for node in ast.walk(ast.parse(file.read_text(), feature_version=(3, 10))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level != 1:
            yield "." * node.level + (node.module or "")


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_it_imports_nothing_of_envlints(file):
    packages = {name.partition(".")[0] for name in imports_outside_the_package(file)}
    assert packages - sys.stdlib_module_names == set()


def test_it_runs_where_importing_envlint_fails(cli, endpoint, imitation):
    write(imitation.parent.parent / "envlint.py", "raise ImportError('not installed here')")
    result = cli("rollouts", "sums", "-k", 1, "--endpoint", endpoint.url)
    assert result.code == 0, result.err


@pytest.mark.parametrize("name", ["driver", *MODULES])
def test_an_environment_may_have_the_name_of_a_driver_module(name):
    source = write(f"{name}.py", "raise SystemExit('imported')").read_bytes()
    printed = subprocess.check_output([sys.executable, DRIVER, name], text=True)
    assert printed.strip() == hashlib.sha256(source).hexdigest()


def test_the_environments_modules_and_the_drivers_do_not_hide_each_other(cli, endpoint, imitation):
    site = imitation.parent.parent
    names = ["driver", *MODULES]
    for name in names:
        write(site / f"{name}.py", "OWNER = 'environment'")
    imports = "".join(f"from {name} import OWNER\n" for name in names)
    write(site / "verifiers.py", (ENVS / "imitation" / "verifiers.py").read_text() + imports)
    result = cli("rollouts", "sums", "-k", 1, "--endpoint", endpoint.url)
    assert result.code == 0, result.err
