"""Memory and CPU for a long training run: python -m tests.benchmark.training"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmark.costs import cost
from tests.support import ENVLINT, write
from tests.training.simulated import Recipe, ramp, steps_of


def write_run(folder, steps):
    recipe = Recipe(steps=steps, groups=64, size=8, skill=ramp(0, 1, 0.2, 0.8))
    for step, rows in enumerate(steps_of(recipe)):
        write(folder / f"step_{step}" / "results.jsonl", rows)


def main():
    costs = {}
    for steps in (100, 312, 1000):
        with tempfile.TemporaryDirectory() as folder:
            # Elsewhere, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_run, Path(folder), steps).result()
            costs[steps] = each = cost([*ENVLINT, "check", folder, "--jobs", "1"])
        print(f"{steps:,} steps of 512: {each.cpu_s:.1f} s, {each.peak_mb:.0f} MB", flush=True)
    ratio = costs[1000].cpu_s / costs[100].cpu_s
    print(f"Ten times the steps: {ratio:.1f} times the CPU (at most 11)")
    print(f"160,000 rollouts: {costs[312].peak_mb:.0f} MB (at most 220)")
    return int(ratio > 11 or costs[312].peak_mb > 220)


if __name__ == "__main__":
    sys.exit(main())
