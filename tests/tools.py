"""Real programs for the slow tests and the benchmark, installed once into .tools/."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

TOOLS = Path(__file__).parent.parent / ".tools"
_ONE_VENV = ("verifiers==0.1.14", "rlenv-audit==0.5.2")  # The second pins the first.
# A third of a tool's short run would go to collecting garbage, as it starts and as it ends.
_LESS_GC = "import atexit, gc; gc.set_threshold(100_000); atexit.register(gc.freeze)\n"


def python_with(*requirements, base=sys.executable):
    """The Python of a venv of its own that has these packages."""
    if set(requirements) <= set(_ONE_VENV):
        requirements = _ONE_VENV
    folder = TOOLS / "+".join(requirements).replace("==", "-")
    uv = [sys.executable, "-m", "uv", "--quiet"]
    # Where pip is given a folder of wheels, it may hold PyTorch's small build for CPUs.
    wheels = [f"--find-links={each}" for each in os.environ.get("PIP_FIND_LINKS", "").split()]
    _install_once(
        folder,
        [*uv, "venv", "--python", base, folder],
        [*uv, "pip", "install", "--python", folder, *wheels, *requirements],
    )
    (site,) = folder.glob("lib/*/site-packages")
    with FileLock(f"{folder}.lock"):
        if not (site / "less_gc.pth").exists():
            (site / "less_gc.pth").write_text(_LESS_GC)
    return folder / "bin" / "python"


def inspect_python():
    return python_with("inspect-ai==0.3.298")


def trl_python():
    return python_with("trl==1.20.0", "torch==2.13.0")


def reward_libraries():
    """TRL and verl are there without PyTorch and Ray, which their reward functions do not need."""
    python = python_with("math-verify==0.8.0", "packaging", "transformers")
    folder = TOOLS / "reward-libraries"
    install = [sys.executable, "-m", "uv", "--quiet", "pip", "install", "--no-deps"]
    _install_once(
        folder, [*install, "--python", python, "trl==1.20.0", "verl==0.9.1"], ["mkdir", folder]
    )
    return python


def python_3_12():
    """This Python if it is so new, or else one from conda-forge."""
    return (
        sys.executable if sys.version_info >= (3, 12) else _from_conda("python3.12", "python=3.12")
    )


def conda_program(program, package=None):
    """A program from the PATH, or else from conda-forge."""
    if found := shutil.which(program):
        return Path(found)
    return _from_conda(program, package)


def _from_conda(program, package):
    if not shutil.which("micromamba"):
        raise RuntimeError(f"install {program}, or micromamba so that it can be fetched")
    folder = TOOLS / program
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", folder]
    _install_once(folder, [*create, "--channel", "conda-forge", package or program])
    return folder / "bin" / program


def git(folder, *arguments):
    """Run git as a made-up author, untouched by the user's own configuration."""
    if not shutil.which("git"):
        import pytest

        pytest.skip("git is not installed")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(
        ["git", *author, "-c", "init.defaultBranch=main", *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"GIT_CONFIG_GLOBAL": os.devnull},
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout.strip()


def commit_all(folder):
    """Commit a folder as it stands, making it a repository if need be. Gives the commit."""
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "state")
    return git(folder, "rev-parse", "HEAD")


def snapshot(target):
    """A repository of the project as it stands now, uncommitted changes included."""
    root = TOOLS.parent
    for name in git(root, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (root / name).is_file() and not name.startswith("tests/"):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, target / name)
    return commit_all(target)


def _install_once(folder, *commands):
    TOOLS.mkdir(exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / ".ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            for command in commands:
                subprocess.run(command, check=True)
            (folder / ".ready").touch()


def _install_ahead():
    """A test installs what it needs, but need not wait for what is listed here."""
    for release in ("0.1.14", "0.3.1", "0.4.0"):
        python_with(f"verifiers=={release}")
    inspect_python()
    reward_libraries()
    trl_python()
    python_with("harbor==0.26.0", base=python_3_12())
    conda_program("geckodriver")
    conda_program("actionlint")
    conda_program("weed", "seaweedfs")


if __name__ == "__main__":
    _install_ahead()
