"""The labelled runs, where they are at hand. They are not part of the project."""

import json
from pathlib import Path

import pytest

import envlint
from envlint.reports import text
from envlint.reports.formats import Context
from tests.support import SHARED, blemishes_in, needs_shared

TARGETS = ("edges", "authored", "reported", "public")


def labelled():
    targets = [SHARED / "targets" / name / "index.json" for name in TARGETS]
    for index in [*sorted(SHARED.glob("rollouts/*/index.json")), *filter(Path.exists, targets)]:
        for case in json.loads(index.read_text(encoding="utf-8")):
            if "refused" not in case and "training" not in case["status"]:
                yield pytest.param(index.parent / case["path"], case, id=case["name"])


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize(("path", "case"), list(labelled()))
def test_statuses_are_right_and_faults_are_named(path, case):
    report = envlint.lint(path)
    fired = {each.rule for each in report.findings}
    warned = {each.rule for each in report.findings if each.severity != "note"}
    assert [
        c.name for c in report.checks if c.status not in case["status"].get(c.name, [c.status])
    ] == []
    assert [fault for fault, rules in case["faults"].items() if fired.isdisjoint(rules)] == []
    assert warned.isdisjoint(case.get("forbid", ()))
    assert blemishes_in(text.render(report, Context(report.policy.effective))) == []
