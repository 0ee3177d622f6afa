"""Other forms of each fault, and sound look-alikes, written from the rules' descriptions."""

import re
from pathlib import Path

import pytest

from tests.forms import FORMS
from tests.support import write

# Code that meets the grader's time limit may loop by its own fault, so this stops at a note.
ONLY_NOTED = {"sandbox_hangs_at_random"}


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.name)
def test_a_fault_is_named_and_a_look_alike_passes(cli, form):
    write("results.jsonl", form.rows())
    run = cli("check", "--format", "json", "--report", "text=report.txt").run
    report = Path("report.txt").read_text(encoding="utf-8")
    assert re.search(form.says or "", report, re.IGNORECASE)
    assert (run["checks"][1]["status"] != "PASS") == (form.faulty and form.name not in ONLY_NOTED)
    assert not form.faulty or form.rule in [each["rule"] for each in run["findings"]]
