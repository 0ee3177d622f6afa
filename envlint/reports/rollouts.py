"""One JSON line a rollout, with the rules that cite it, for filtering a data set."""

from collections.abc import Sequence
from typing import Any

from envlint.engine.outcomes import Outcome
from envlint.engine.results import Finding, Report
from envlint.facts.document import Document
from envlint.policy.rules import RANK
from envlint.reports.formats import Context
from envlint.safe_text import to_json


def collect(
    _: int, document: Document, outcomes: Sequence[Outcome], __: object
) -> list[dict[str, Any]]:
    citing: dict[int, list[Finding]] = {}
    for outcome in outcomes:
        for rollout in outcome.rollouts:
            if outcome.finding:
                citing.setdefault(rollout.index, []).append(outcome.finding)
    rows = []
    for rollout in document["rollouts"]:
        transcript = rollout.transcript(needs_line=True)
        findings = citing.get(rollout.index, [])
        rows.append(
            {
                "line": transcript.line,
                "part": transcript.part,
                "file": transcript.file,
                "id": transcript.id,
                "task_id": rollout.task_id,
                "step": rollout.step,
                "seat": rollout.seat,
                "sample": rollout.sample,
                "rollout": rollout.rollout,
                "reward": rollout.reward,
                "advantage": rollout.advantage,
                "paid": rollout.paid,
                "rules": sorted({each.rule for each in findings}),
                "severity": max((f.severity for f in findings), key=RANK.__getitem__, default=None),
            }
        )
    return rows


def render(report: Report, _: Context) -> str:
    return "".join(
        to_json({"path": run.path} | row, indent=None)
        for run in report.runs
        for row in run.collected.get("rollouts", ())
    )
