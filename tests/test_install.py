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
def project(tmp_path_factory):
    snapshot(folder := tmp_path_factory.mktemp("project"))
    return folder


@pytest.fixture(scope="module")
def wheel(project, tmp_path_factory):
    """Built from the sdist, so that both are proven."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder, project)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def newer_python(wheel, tmp_path_factory):
    """envlint on Python 3.12 or later, from a wheel that this Python built."""
    venv, uv = tmp_path_factory.mktemp("venv"), [sys.executable, "-m", "uv"]
    run(*uv, "venv", "--python", python_3_12(), venv)
    run(*uv, "pip", "install", "--python", venv, wheel)
    assert list(venv.glob("lib/*/site-packages/envlint/bundled/compiled/*"))
    return venv / "bin" / "envlint"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(
    tmp_path_factory, project, wheel, source, endpoint, warm_verifiers
):
    venv = tmp_path_factory.mktemp("venv")
    requirement = wheel if source == "wheel" else f"git+{project.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv, "install", "--no-compile", requirement)
    assert dependencies_mb(venv) <= 20
    envlint = venv / "bin" / "envlint"

    assert "FAIL  grader" in run(envlint, "probe", "envlint:example", check=False).stdout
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

    python = warm_verifiers("0.3.1")
    probe = run(envlint, "probe", ENVS / "legacy" / "graded.py", "--python", python, "-n", 8)
    assert "PASS  grader" in probe.stdout
    watch = run(envlint, "watch", EXAMPLES / "6-hacked-training", "--interval", 0.1, check=False)
    assert watch.returncode == 1
    assert "training/reward-gap" in watch.stdout


@pytest.mark.parametrize("policy", ["envlint:recommended", "envlint:strict"])
def test_rules_compiled_by_one_python_give_the_checkout_s_report_on_another(newer_python, policy):
    arguments = ["check", EXAMPLES, "--policy", policy, "--format", "json", "--fail-on", "never"]
    assert run(newer_python, *arguments).stdout == run(*ENVLINT, *arguments).stdout


def test_pip_and_uv_install_the_same_verifiers(project, wheel):
    pip = [sys.executable, "-m", "pip", "install", "--dry-run", "--ignore-installed", "--quiet"]
    chosen = json.loads(run(*pip, "--report", "-", f"{wheel}[verifiers]").stdout)["install"]
    versions = {each["metadata"]["name"]: each["metadata"]["version"] for each in chosen}
    uv = [sys.executable, "-m", "uv", "pip", "compile", "--python", sys.executable]
    pins = run(*uv, "--extra", "verifiers", project / "pyproject.toml").stdout
    assert f"verifiers=={versions['verifiers']}" in pins.split()


def test_rlenv_audit_renders_a_run_of_the_json_report(cli):
    path = write("run.json", json.dumps(cli("check", TRUNCATED, "--format", "json").run))
    scorecard = Path(python_with("rlenv-audit==0.5.2")).with_name("rlenv-audit")
    card = json.loads(run(scorecard, "scorecard", path, "--json", check=False).stdout)
    assert (card["env_id"], card["grade"]) == ("sums", "FAIL")
    assert "rollout_quality" in run(scorecard, "scorecard", path, check=False).stdout
