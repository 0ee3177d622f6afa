"""Run the action's steps from action.yml, as GitHub's runner would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from tests.support import ROOT, cache, cut, write
from tests.tools import python_with, snapshot

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
LOCK = "rules: {rollout_quality/truncation: {locked: true}}"


class Ran(NamedTuple):
    code: int
    log: str
    summary: str
    outputs: dict[str, str]


@pytest.fixture
def action(tmp_path_factory):
    def run(inputs=None, *, steps=("lint",), source=ROOT, python=sys.executable):
        temp = tmp_path_factory.mktemp("runner")
        values = {f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()}
        values |= {f"inputs.{name}": value for name, value in (inputs or {}).items()}
        values["steps.python.outputs.python-path"] = str(python)
        values["steps.install.outputs.program"] = str(Path(sys.executable).with_name("envlint"))

        def expand(text):
            return re.sub(r"\$\{\{ (\S+) }}", lambda found: values.get(found[1], ""), text)

        summary = write(temp / "summary", "Earlier text.\n")
        for id_ in steps:
            step, outputs = STEPS[id_], write(temp / id_, "")
            runner = {"RUNNER_TEMP": temp, "GITHUB_ACTION_PATH": source}
            runner |= {"GITHUB_OUTPUT": outputs, "GITHUB_STEP_SUMMARY": summary}
            done = subprocess.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=expand(step.get("working-directory", ".")),
                env=os.environ | runner | {key: expand(v) for key, v in step["env"].items()},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            pairs = (line.split("=", 1) for line in outputs.read_text().splitlines())
            values |= {f"steps.{id_}.outputs.{name}": value for name, value in pairs}
            if done.returncode:
                break
        given = {name: expand(each["value"]) for name, each in ACTION["outputs"].items()}
        return Ran(done.returncode, done.stdout, summary.read_text(), given)

    return run


def test_no_input_is_part_of_a_script():
    assert not [step for step in STEPS.values() if "${{" in step.get("run", "")]


def test_a_healthy_run_passes_and_leaves_the_checkout_clean(action):
    write("rollouts.json", cache())
    ran = action()
    assert (ran.code, ran.outputs["exit-code"]) == (0, "0")
    assert ran.summary.startswith("Earlier text.\n## ✅ envlint: PASS")
    assert [path.name for path in Path().iterdir()] == ["rollouts.json"]


def test_a_broken_run_fails_with_annotations_and_every_report(action):
    Path(".git").mkdir()
    write("envs/rollouts.json", cache(cut(4)))
    ran = action({"working-directory": "envs"})
    assert (ran.code, ran.outputs["exit-code"]) == (1, "1")
    assert "\n::error file=envs/rollouts.json,line=" in ran.log
    assert "envlint: FAIL" in ran.summary
    written = sorted(path.suffix for path in Path(ran.outputs["reports"]).glob("envlint.*"))
    assert written == [".html", ".json", ".md", ".sarif", ".xml"]


def test_inputs_are_only_ever_values(action):
    names = ["two words.json", "$(touch ran); `touch ran`.json", "--version", "*"]
    for name in names:
        write(name, cache())
    ran = action({"paths": "\n\n".join(names) + "\n"})
    assert "4 runs: 4 PASS" in ran.log
    assert not Path("ran").exists()


def test_policy_baseline_and_fail_on_reach_the_command(action):
    write("new/rollouts.json", cache(cut(4)))
    write("old run.json", cache())
    write("my policy.yaml", "version: 1")
    ran = action({"policy": "my policy.yaml", "baseline": "old run.json", "fail-on": "never"})
    assert ran.code == 0
    assert "Since `old run.json`" in ran.summary
    assert "Policy: `my policy.yaml`" in ran.summary


@pytest.mark.parametrize(
    "evasion", ["files: [good/**]", "rules: {rollout_quality/truncation: {severity: ignore}}"]
)
def test_a_team_cannot_get_round_an_enforced_policy(action, tmp_path_factory, evasion):
    organisation = write(tmp_path_factory.mktemp("platform") / "organisation.yaml", LOCK)
    write("good/rollouts.json", cache())
    write("bad/rollouts.json", cache(cut(4)))
    write(".envlint.yaml", evasion)
    assert action().code == 0
    ran = action({"enforce": str(organisation)})
    assert (ran.code, ran.outputs["reports"]) == (2, "")
    assert ".envlint.yaml:1" in ran.log
    assert "organisation.yaml:1" in ran.log
    assert "\n::error title=envlint::" in ran.log
    assert "wrote no report" in ran.summary


def test_a_step_either_probes_or_lints(action):
    ran = action({"probe": "sums", "paths": "outputs"})
    assert ran.code == 2
    assert "not both" in ran.log


@pytest.mark.parametrize(
    ("in_file", "inputs", "seen"),
    [
        ({}, {}, "job none"),
        ({"python": "file", "env-args": {"origin": "file"}}, {}, "file file"),
        (
            {"python": "file", "env-args": {"origin": "file"}},
            {"probe-python": "the input", "probe-args": '{"origin": "the input"}'},
            "the input the input",
        ),
    ],
)
def test_only_an_input_that_is_set_replaces_a_grader_files_value(
    action, monkeypatch, in_file, inputs, seen
):
    for venv in ("job", "file", "the input"):
        script = f'#!/bin/sh\nVENV="{venv}" exec "{sys.executable}" "$@"'
        write(Path(venv, "bin", "python"), script).chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("job/bin").absolute()), prepend=os.pathsep)
    body = "raise ValueError(f\"in {os.environ['VENV']} {origin}\")"
    write("rewards.py", f"import os\ndef reward(completion, answer, origin='none'): {body}")
    write("tasks.jsonl", [{"prompt": "What is 1 + 1?", "answer": "2"}])
    flags = {"target": "rewards.py:reward", "data": "tasks.jsonl", "budget": 0}
    write("sums.grader.yaml", yaml.safe_dump(flags | in_file))
    assert f"ValueError: in {seen}" in action({"probe": "sums.grader.yaml"} | inputs).log


@pytest.mark.slow
def test_it_probes_an_environment(action):
    venv = python_with("verifiers==0.3.1").parent.parent
    env = ROOT / "tests" / "graders" / "envs" / "legacy" / "graded.py"
    ran = action({"probe": str(env), "probe-python": str(venv), "probe-args": '{"grader": "lax"}'})
    assert ran.outputs["exit-code"] == "1", ran.log
    assert "grader/accepts-hedge" in ran.summary
    assert Path(ran.outputs["reports"], "probes.json").is_file()


@pytest.mark.slow
def test_it_installs_itself_and_a_policy_package(action, tmp_path_factory):
    source, package = tmp_path_factory.mktemp("action"), tmp_path_factory.mktemp("package")
    snapshot(source)
    backend = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    write(package / "pyproject.toml", backend + '[project]\nname = "our-policy"\nversion = "1"')
    write(package / "our_policy" / "__init__.py", "")
    write(package / "our_policy" / "base.yaml", LOCK)
    for module in ("venv.py", "pip.py"):
        write(module, "raise SystemExit('code from the checkout ran')")
    write("rollouts.json", cache(cut(4)))
    inputs = {"packages": str(package), "enforce": "our_policy:base.yaml"}
    ran = action(inputs, steps=("install", "lint"), source=source)
    assert ran.outputs["exit-code"] == "1", ran.log
    assert "`rollout_quality/truncation` (locked)" in ran.summary


def python_with_a_library():
    """The bytes of this Python or of the PATH's, its shared library and its standard modules."""
    script = "import os, sys; print(sys.executable, os.__file__, sep='\\n')"
    for python in filter(shutil.which, (sys.executable, "python3")):
        said = subprocess.check_output([python, "-c", script], text=True)
        executable, module = map(Path, said.splitlines())
        program = executable.read_bytes()
        name = re.search(rb"libpython3\.(?:1[1-9]|[2-9]\d)\.so\.1\.0", program)
        if name and (library := module.parents[1] / name[0].decode()).exists():
            return program, library, module.parent
    pytest.skip("no Python here has a shared library of its own")


@pytest.mark.slow
def test_a_python_that_has_been_moved_finds_its_library(action, tmp_path_factory):
    """As setup-python's builds are, in the tool cache of a self-hosted runner."""
    program, library, standard = python_with_a_library()
    # Under another name, the library cannot be found in any of the usual places.
    moved, name = tmp_path_factory.mktemp("toolcache"), library.name.replace("python", "nohtyp")
    python = write(moved / "bin" / "python", program.replace(library.name.encode(), name.encode()))
    python.chmod(0o755)
    (moved / "lib").mkdir()
    shutil.copy(library, moved / "lib" / name)
    (moved / "lib" / standard.name).symlink_to(standard)
    assert subprocess.run([python, "-c", ""], capture_output=True).returncode == 127
    write("rollouts.json", cache())
    snapshot(source := tmp_path_factory.mktemp("action"))
    ran = action(steps=("install", "lint"), source=source, python=python)
    assert (ran.code, "envlint: PASS" in ran.summary) == (0, True), ran.log


def test_no_action_is_of_a_release_that_runs_on_node_20():
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "upload-artifact": 6, "upload-sarif": 4}
    files = [ROOT / "action.yml", ROOT / "docs/run-in-ci.md", *ROOT.glob("examples/ci/github*")]
    used = re.findall(r"uses: \S*/([\w-]+)@v(\d+)", "".join(each.read_text() for each in files))
    assert {name for name, _ in used} == first_on_node_24.keys()
    assert [(name, major) for name, major in used if int(major) < first_on_node_24[name]] == []
