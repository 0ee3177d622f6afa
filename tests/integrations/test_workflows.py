"""The files that users copy, held to the schemas and the linter of the systems that run them."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT, cache, cut, write
from tests.tools import conda_program, git

CI = ROOT / "examples" / "ci"
WORKFLOWS = sorted(CI.glob("github*.yml"))


@pytest.mark.parametrize(
    ("schema", "files"),
    [
        ("github-actions", [ROOT / "action.yml"]),
        ("github-workflows", WORKFLOWS),
        ("gitlab-ci", [CI / "gitlab.yml"]),
    ],
)
def test_the_schema_accepts_it(schema, files):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}"]
    done = subprocess.run([*command, *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda path: path.name)
def test_actionlint_accepts_it(workflow):
    # Only for a local action does actionlint also check the names of inputs and outputs.
    git(".", "init", "--quiet")
    write("action.yml", (ROOT / "action.yml").read_text())
    write(".github/workflows/published.yml", workflow.read_text())
    write(
        ".github/workflows/local.yml", workflow.read_text().replace("YOUR-ORG/envlint@main", "./")
    )
    done = subprocess.run([conda_program("actionlint")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_required_check_leaves_the_choice_of_files_to_the_locks():
    job = yaml.safe_load((CI / "github-required.yml").read_text())["jobs"]["envlint"]
    assert job["steps"][-1]["with"].keys() == {"enforce"}


def test_the_gitlab_job_writes_the_reports_that_it_declares(cli):
    job = yaml.safe_load((CI / "gitlab.yml").read_text())["envlint"]
    write("rollouts.json", cache(cut(4)))
    program, *arguments = shlex.split(job["script"][-1])
    assert (program, cli(*arguments).code) == ("envlint", 1)
    reports = {kind: Path(file).read_text() for kind, file in job["artifacts"]["reports"].items()}
    assert json.loads(reports["codequality"])[0]["severity"] == "critical"
    assert "<failure " in reports["junit"]
