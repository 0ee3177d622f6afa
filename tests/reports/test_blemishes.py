"""The text report of every labelled run reads well, and a sound one is short."""

import json
import re

import pytest

from envlint.readers.search import find_runs
from tests.support import ROOT, SHARED, cache, write

RUNS = [run for each in ("envlint/examples", "tests/data") for run in find_runs(str(ROOT / each))]
LABELLED = [
    pytest.param(str(index.parent / each["path"]), marks=pytest.mark.slow)
    for index in sorted(SHARED.glob("*/*/index.json"))
    for each in json.loads(index.read_text(encoding="utf-8"))
    if "path" in each
]
BLEMISH = re.compile(
    r"  unknown\b|only 0 of|\b1 \w+ answer differ\b"
    r"|too little to work out|(?<!read )\bNone\b(?! of)|(?<![\d.])(?:-\d+|(?!100)\d{3})%"
)


@pytest.mark.parametrize("run", RUNS + LABELLED, ids=lambda run: run.removeprefix(str(ROOT.parent)))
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


def test_a_note_is_quoted_only_behind_the_flag(cli):
    run = write(
        "run.json",
        cache(lambda task, n: {"reward": 0, "text": f"\\boxed{{{n}}}"} if task < 10 else {}),
    )
    short, long = cli("check", run).out, cli("check", run, "--verbose").out
    assert [("  note " in each, "fix:" in each) for each in (short, long)] == [
        (True, False),
        (True, True),
    ]
