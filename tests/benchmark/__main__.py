"""Measure CPU time and peak memory beside conftest, and print the table: make bench"""

import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmark.costs import installed, medians
from tests.benchmark.synthetic import (
    write_cache,
    write_jsonl,
    write_long_numbers,
    write_unclosed_tags,
)
from tests.tools import conda_program

HERE = Path(__file__).parent


def rows(folder):
    """Each row of the table: the work, what was measured, and whether it meets its target."""
    envlint = [installed(folder / "venv"), "check"]
    conftest = [conda_program("conftest"), "test", "--policy", HERE / "thresholds.rego"]
    shapes = {
        "usual": (20, 2000),
        "large": (2000, 2000),
        "wordy": (2000, 20_000),
        "huge": (20_000, 2000),
    }
    files = {name: folder / f"{name}.json" for name in shapes}
    # Elsewhere, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor() as pool:
        written = [
            pool.submit(write_cache, files[name], n, chars=c) for name, (n, c) in shapes.items()
        ]
        for each in [*written, pool.submit(write_jsonl, folder / "huge.jsonl", 20_000)]:
            each.result()

    ours, peer = medians(41, [*envlint, files["usual"]], [*conftest, files["usual"]])
    ratio = ours.cpu_s / peer.cpu_s
    yield "160 rollouts", ours, peer, f"{ratio:.1f} times conftest's CPU (at most 3)", ratio <= 3

    large, peer, wordy = medians(
        5, [*envlint, files["large"]], [*conftest, files["large"]], [*envlint, files["wordy"]]
    )
    ratio = peer.cpu_s / large.cpu_s
    yield "16,000 rollouts", large, peer, f"{ratio:.1f} times faster (at least 3)", ratio >= 3

    huge, lines, peer = medians(
        3, [*envlint, files["huge"]], [*envlint, folder / "huge.jsonl"], [*conftest, files["huge"]]
    )
    for name, ours, least in (("cache", huge, 4), ("JSONL", lines, 3)):
        ratio = peer.cpu_s / ours.cpu_s
        result = f"{ratio:.1f} times faster (at least {least}, in 220 MB)"
        is_met = ratio >= least and ours.peak_mb <= 220
        yield f"160,000 rollouts, {name}", ours, peer, result, is_met

    for name, ours in (("rollouts", huge), ("text", wordy)):
        ratio = ours.cpu_s / large.cpu_s
        yield (
            f"Ten times the {name} of 16,000",
            ours,
            None,
            f"{ratio:.1f} times the CPU (at most 11)",
            ratio <= 11,
        )

    yield from awkward_rows(folder, envlint)
    yield from policy_rows(folder, envlint, files["usual"])

    for run in range(1000):
        (folder / "tree" / str(run)).mkdir(parents=True)
        shutil.copy(files["usual"], folder / "tree" / str(run) / "rollouts.json")
    one, two = medians(3, *([*envlint, folder / "tree", "--jobs", jobs] for jobs in "12"))
    yield "1,000 runs, `--jobs 1`", one, None, f"{one.cpu_s:.0f} ms of CPU a run", True
    ratio = one.wall_s / two.wall_s
    yield (
        "1,000 runs, `--jobs 2`",
        two,
        None,
        f"{ratio:.2f} times faster by the clock (at least 1.6)",
        ratio >= 1.6,
    )


def awkward_rows(folder, envlint):
    """Shapes of data at which a careless reader or pattern takes quadratic time."""
    few, many, tags, numbers = (folder / name for name in ("few", "many", "tags", "numbers"))
    with ProcessPoolExecutor() as pool:
        written = [
            pool.submit(write_cache, few, 50, each=30),
            pool.submit(write_cache, many, 50, each=300),
            pool.submit(write_unclosed_tags, tags, 1000),
            pool.submit(write_long_numbers, numbers, 1000),
        ]
        for each in written:
            each.result()

    policy = ["--policy", HERE / "sorted-text.yaml"]
    small, ours = medians(3, [*envlint, few, *policy], [*envlint, many, *policy])
    ratio = ours.cpu_s / small.cpu_s
    result = f"{ratio:.1f} times the CPU of 30 a task (at most 11)"
    yield "A sorted text rule, 50 tasks of 300 rollouts", ours, None, result, ratio <= 11

    works = ("1,000 prompts of 50 kB of unclosed tags", "1,000 answers of 580 digits")
    for work, ours in zip(works, medians(3, [*envlint, tags], [*envlint, numbers]), strict=True):
        yield work, ours, None, f"{ours.cpu_s:.1f} ms a rollout (under 5)", ours.cpu_s < 5


def policy_rows(folder, envlint, run):
    """An organisation's policy, with a lock and an exception for each of many paths."""
    rule = "rollout_quality/truncation"
    exceptions = {
        "waivers": f"rule: {rule}, reason: R, owner: O, expires: 2099-01-01",
        "overrides": f"rules: {{{rule}: {{params: {{warn_frac: 0.2}}}}}}",
    }

    def command(key, entries, runs):
        project = folder / f"{key}-{entries}-{runs}"
        lines = ["files: [envs]", f"rules: {{{rule}: {{locked: true}}}}", f"{key}:"]
        lines += [f"  - {{files: ['envs/e{n}/**'], {exceptions[key]}}}" for n in range(entries)]
        for n in range(runs):
            (project / f"envs/e{n}").mkdir(parents=True)
            shutil.copy(run, project / f"envs/e{n}/rollouts.json")
        (policy := project / ".envlint.yaml").write_text("\n".join(lines))
        return [*envlint, "--policy", policy, "--jobs", "1"]

    for work, than, commands in (
        ("One lock and 1,000 path waivers", 100, [command("waivers", n, 1) for n in (100, 1000)]),
        ("One lock and 1,000 overrides", 100, [command("overrides", n, 1) for n in (100, 1000)]),
        ("500 runs with a waiver each", 50, [command("waivers", n, n) for n in (50, 500)]),
    ):
        small, ours = medians(3, *commands)
        ratio = ours.cpu_s / small.cpu_s
        yield work, ours, None, f"{ratio:.1f} times the CPU of {than} (at most 11)", ratio <= 11


def main():
    def cell(figures):
        return f"{figures.cpu_s:.2f} s, {figures.peak_mb:,.0f} MB" if figures else ""

    print("| Work | envlint | conftest | Result (target) |\n|---|---|---|---|")
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        for work, ours, peer, result, met in rows(Path(folder)):
            print(
                f"| {work} | {cell(ours)} | {cell(peer)} | {result}{'' if met else ' MISSED'} |",
                flush=True,
            )
            missed += not met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
