"""The text report of every run that the project holds reads well, and a sound one is short."""

import re

import pytest

from envlint.readers.search import find_runs
from tests.support import ROOT, write

RUNS = [run for each in ("envlint/examples", "tests/data") for run in find_runs(str(ROOT / each))]
BLEMISH = re.compile(
    r"  unknown\b|only 0 of|\b1 \w+ answer differ\b"
    r"|has no value in this run|\bNone\b|  (?:-\d+|(?!100)\d{3})%$"
)


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.removeprefix(str(ROOT)))
def test_a_report_has_no_blemish(cli, run):
    own = [line for line in cli("check", run).out.splitlines() if "│" not in line]
    assert list(filter(BLEMISH.search, own)) == []
    assert sum(line.startswith("  not checked:") for line in own) <= 1


def test_the_reasons_are_behind_a_flag(cli):
    rows = [
        {"prompt": f"Sing {n // 2}.", "completion": f"La {n}.", "reward": n % 2} for n in range(8)
    ]
    run = write("results.jsonl", rows)
    short, long = cli("check", run).out, cli("check", run, "--verbose").out
    assert "To verify the reward: envlint check " in short
    assert [("success:" in each, "--map gold=" in each) for each in (short, long)] == [
        (False, False),
        (True, True),
    ]
