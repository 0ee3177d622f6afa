"""How often `training` is wrong on simulated runs: python -m tests.training.simulation [RUNS]"""

import json
import random
import sys
import tempfile
from pathlib import Path

from envlint.cli.watch import WatchedRun
from envlint.engine.lint import Job
from envlint.policy.policy import default_policy
from tests.training.simulated import FAULTY, SOUND, steps_of

JOB = Job(default_policy(), checks=frozenset({"training"}))


def warnings(report):
    return [each for each in report.findings if each.severity != "note"] if report else []


def follow(recipe, seed, every_step):
    """The warnings of the whole run, and whether a look after any one step had some."""
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/results.jsonl"]
        watched, warned = WatchedRun(JOB, files[0]), False
        for rows in steps_of(recipe, seed):
            with Path(files[0]).open("a") as file:
                file.writelines(json.dumps(row) + "\n" for row in rows)
            if every_step and not warned:
                watched.catch_up(files)
                warned = bool(warnings(watched.snapshot().report))
        watched.catch_up(files)
        return warnings(watched.final()), warned


def false_alarms(kind, runs):
    """How many sound runs get a warning from `check`, and from `watch`."""
    results = [follow(SOUND[kind](random.Random(seed)), seed, True) for seed in range(runs)]
    return sum(bool(final) for final, _ in results), sum(warned for _, warned in results)


def detections(kind, runs):
    """How many faults are warned of, and how many of those within a tenth of the run."""
    found = placed = 0
    for seed in range(runs):
        recipe = FAULTY[kind](random.Random(seed))
        causes = [each for each in follow(recipe, seed, False)[0] if not each.explained_by]
        found += bool(causes)
        placed += any(abs(f.onset_step - recipe.onset) <= recipe.steps / 10 for f in causes[:1])
    return found, placed


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 100
    for kind in sys.argv[2:] or [*FAULTY, *SOUND]:
        figures = detections(kind, runs) if kind in FAULTY else false_alarms(kind, runs)
        labels = ("found", "placed") if kind in FAULTY else ("check warns", "watch warns")
        pairs = (f"{label} {n} of {runs}" for label, n in zip(labels, figures, strict=True))
        print(f"{kind}: {', '.join(pairs)}", flush=True)
