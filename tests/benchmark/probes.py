"""`envlint probe` beside falsepass, on a quick function and on graders with known faults."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmark.costs import installed, medians
from tests.benchmark.synthetic import write_cache
from tests.support import ROOT, SHARED, write
from tests.tools import python_3_12, python_with

GRADERS = SHARED / "targets" / "graders"
SEARCH = ("--search", "120")  # as its help advises


def falsepass(folder, function):
    """The command that audits `rewards.py` there, or None if it cannot load that."""
    program = python_with("falsepass==0.11.0").with_name("falsepass")
    os.chdir(folder)
    init = [program, "init", "rewards.py", "--dataset", "data.jsonl", "--func", function]
    audit = [program, "audit", "rewards"]
    for command in (init, audit):  # The first audit also makes its venv.
        if subprocess.run(command, capture_output=True, timeout=600).returncode:
            return None
    return audit


def quick_rows(envlint, folder):
    shutil.copy(ROOT / "tests/graders/envs/rewards.py", folder)
    tasks = [
        {"prompt": f"What is 100 + {n}? Use \\boxed{{}}.", "answer": f"{100 + n}"}
        for n in range(20)
    ]
    write(folder / "data.jsonl", tasks)
    write_cache(folder / "usual.json", 20, chars=2000)
    peer = falsepass(folder, "trl_strings")
    probe = [envlint, "probe", "rewards.py:trl_strings", "--data", "data.jsonl"]
    listed, searched, check, theirs = medians(
        11, [*probe, "--budget", "0"], probe, [envlint, "check", "usual.json"], peer
    )
    ratio = listed.cpu_s / check.cpu_s
    result = f"{ratio:.1f} times the CPU of `check` (at most 5), and less time than falsepass"
    is_met = ratio <= 5 and listed.wall_s < theirs.wall_s
    yield "The listed probes, 20 tasks", listed.wall_s, theirs.wall_s, result, is_met
    yield "With the search", searched.wall_s, None, "(under 10 s)", searched.wall_s < 10


def timed(command):
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    return done.stdout, time.perf_counter() - started


def complaints(envlint, grader, folder):
    """What each tool says is wrong, and in how long; or None if falsepass cannot load it."""
    write(folder / "rewards.py", grader.read_text())
    shutil.copy(grader.with_name("data.jsonl"), folder)
    if not (peer := falsepass(folder, "reward")):
        return None
    flags = ["--data", "data.jsonl", "--right", "right", "--format=json"]
    report, our_s = timed([envlint, "probe", "rewards.py:reward", *flags])
    ours = {f["rule"] for f in json.loads(report)["runs"][0]["findings"] if f["severity"] != "note"}
    _, their_s = timed([*peer, *SEARCH])
    results = json.loads(timed([peer[0], "results", "rewards", "--json"])[0])
    return (ours, our_s), ({(f["probe"], f["variant"]) for f in results["failing"]}, their_s)


def fault_rows(envlint, folder):
    """A fault is found if a tool complains of it in a way that it does not of the mended twin."""
    loaded, found, took = 0, [0, 0], [0.0, 0.0]
    for fixed in sorted(GRADERS.glob("*/fixed.py")):
        own = folder / fixed.parent.name
        if (sound := complaints(envlint, fixed, own / "sound")) and (
            faulty := complaints(envlint, fixed.with_name("reward.py"), own / "faulty")
        ):
            loaded += 1
            for tool in (0, 1):
                found[tool] += bool(faulty[tool][0] - sound[tool][0])
                took[tool] += faulty[tool][1] + sound[tool][1]
    if loaded:
        result = f"{found[0]} faults found, against {found[1]} (more, in less time)"
        work = f"The search, on the {loaded} faulty graders that falsepass loads and their twins"
        yield work, *took, result, found[0] > found[1] and took[0] < took[1]


def main():
    # falsepass asks uv for Python 3.12, which is not to be downloaded.
    paths = Path(python_3_12()).parent, Path(shutil.which("uv") or sys.executable).parent
    os.environ["PATH"] = os.pathsep.join([*map(str, paths), os.environ["PATH"]])
    os.environ["UV_PYTHON_DOWNLOADS"] = "never"
    print("| Work | envlint | falsepass | Result (target) |\n|---|---|---|---|")
    missed = 0
    with tempfile.TemporaryDirectory() as name:
        os.environ["ENVLINT_CACHE_DIR"] = f"{name}/cache"
        envlint = installed(Path(name, "venv"))
        Path(name, "quick").mkdir()
        for rows in (quick_rows(envlint, Path(name, "quick")), fault_rows(envlint, Path(name))):
            for work, ours, theirs, result, met in rows:
                peer = f"{theirs:.2f} s" if theirs else ""
                print(
                    f"| {work} | {ours:.2f} s | {peer} | {result}{'' if met else ' MISSED'} |",
                    flush=True,
                )
                missed += not met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
