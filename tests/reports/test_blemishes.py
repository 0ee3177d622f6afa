"""The text report of every labelled run reads well, and a sound one is short."""

import json

import pytest

from envlint.readers.search import find_runs
from tests.support import ROOT, SHARED, blemishes_in, cache, write
from tests.test_accuracy import labelled

RUNS = [run for each in ("envlint/examples", "tests/data") for run in find_runs(str(ROOT / each))]
# test_accuracy.py reads the reports of these as it scores them.
SCORED = {each.values[0] for each in labelled()}
LABELLED = [
    pytest.param(str(index.parent / each["path"]), marks=pytest.mark.slow)
    for index in sorted(SHARED.glob("*/*/index.json"))
    for each in json.loads(index.read_text(encoding="utf-8"))
    if "path" in each and index.parent / each["path"] not in SCORED
]


@pytest.mark.parametrize("run", RUNS + LABELLED, ids=lambda run: run.removeprefix(str(ROOT.parent)))
def test_a_report_has_no_blemish(cli, run):
    assert blemishes_in(cli("check", run).out) == []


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


def test_two_findings_about_one_rollout_quote_it_once(cli):
    failed = {"error": "ValueError: no such move", "reward": 0}
    out = cli("check", write("run.json", cache(lambda task, n: {} if n else failed))).out
    assert "latency/error-rate" in out and "rollout_quality/errors" in out
    assert (out.count("│ ValueError: no such move"), out.count(", quoted above")) == (1, 1)
