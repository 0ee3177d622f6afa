"""envlint as a user installs it, outside the checkout, and beside the real rlenv-audit."""

import json
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

from tests.graders.conftest import endpoint as endpoint
from tests.graders.endpoint import MODEL
from tests.graders.support import ENVS
from tests.support import ENVLINT, EXAMPLES, HEALTHY, TRUNCATED, write
from tests.tools import python_3_12, python_with, snapshot

pytestmark = pytest.mark.slow


def run(*command, check=True):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=check)


def dependencies_mb(venv):
    """The sizes of the files that each package's RECORD lists."""
    found = distributions(path=list(map(str, venv.glob("lib/*/site-packages"))))
    needed = [each for each in found if each.name not in ("pip", "setuptools", "rl-envlint")]
    return sum(file.size or 0 for each in needed for file in each.files) / 1e6


@pytest.fixture(scope="module")
def newer_python(tmp_path_factory):
    """envlint on Python 3.12 or later, from a wheel that this Python built."""
    project, venv = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("venv")
    snapshot(project)
    uv = [sys.executable, "-m", "uv"]
    run(*uv, "build", "--wheel", "--python", sys.executable, project)
    run(*uv, "venv", "--python", python_3_12(), venv)
    run(*uv, "pip", "install", "--python", venv, *project.glob("dist/*.whl"))
    assert list(venv.glob("lib/*/site-packages/envlint/bundled/compiled/*"))
    return venv / "bin" / "envlint"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(tmp_path_factory, source, endpoint):
    project, venv = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("venv")
    snapshot(project)
    requirement = f"git+{project.as_uri()}"
    if source == "wheel":  # built from the sdist, so that both are proven
        run(sys.executable, "-m", "build", project)
        (requirement,) = project.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin" / "pip", "install", "--no-compile", requirement)
    assert dependencies_mb(venv) <= 20
    envlint = venv / "bin" / "envlint"

    assert "FAIL  rollout_quality" in run(envlint, "demo").stdout
    assert (
        run(envlint, "check", TRUNCATED, "--policy", "envlint:strict", check=False).returncode == 1
    )
    assert (
        run(envlint, "check", HEALTHY, "--format", "html")
        .stdout.lower()
        .startswith("<!doctype html>")
    )
    run(envlint, "init", "--rule", "cost/long")
    assert run(envlint, "test").stdout == "3 passed, 0 failed\n"
    assert (
        "`cluster` extra"
        in run(envlint, "check", HEALTHY, "--cluster", "unused", check=False).stderr
    )
    assert list(venv.glob("lib/*/site-packages/envlint/py.typed"))

    endpoint.refuse = lambda _: (402, "Out of credit")
    judge = ["--judge-endpoint", endpoint.url, "--judge-model", MODEL, "--format", "json"]
    assert "Out of credit" in run(envlint, "check", HEALTHY, *judge).stdout
    audit = run(envlint, "audit", "sums", "--endpoint", endpoint.url, check=False)
    assert "Out of credit" in audit.stderr

    python = python_with("verifiers==0.3.1")
    probe = run(envlint, "probe", ENVS / "legacy" / "graded.py", "--python", python, "-n", 8)
    assert "PASS  grader" in probe.stdout
    watch = run(envlint, "watch", EXAMPLES / "6-hacked-training", "--interval", 0.1, check=False)
    assert watch.returncode == 1
    assert "training/reward-gap" in watch.stdout


@pytest.mark.parametrize("policy", ["envlint:recommended", "envlint:strict"])
def test_rules_compiled_by_one_python_give_the_checkout_s_report_on_another(newer_python, policy):
    arguments = ["check", EXAMPLES, "--policy", policy, "--format", "json", "--fail-on", "never"]
    assert run(newer_python, *arguments).stdout == run(*ENVLINT, *arguments).stdout


def test_pip_and_uv_install_the_same_verifiers(tmp_path):
    snapshot(tmp_path)
    pip = [sys.executable, "-m", "pip", "install", "--dry-run", "--ignore-installed", "--quiet"]
    chosen = json.loads(run(*pip, "--report", "-", f"{tmp_path}[verifiers]").stdout)["install"]
    versions = {each["metadata"]["name"]: each["metadata"]["version"] for each in chosen}
    uv = [sys.executable, "-m", "uv", "pip", "compile", "--python", sys.executable]
    pins = run(*uv, "--extra", "verifiers", tmp_path / "pyproject.toml").stdout
    assert f"verifiers=={versions['verifiers']}" in pins.split()


def test_rlenv_audit_renders_a_run_of_the_json_report(cli):
    path = write("run.json", json.dumps(cli("check", TRUNCATED, "--format", "json").run))
    scorecard = Path(python_with("rlenv-audit==0.5.2")).with_name("rlenv-audit")
    card = json.loads(run(scorecard, "scorecard", path, "--json", check=False).stdout)
    assert (card["env_id"], card["grade"]) == ("sums", "FAIL")
    assert "rollout_quality" in run(scorecard, "scorecard", path, check=False).stdout
