"""A run beside its baseline: which findings are new, and which are fixed."""

from typing import NamedTuple

from envlint.engine.outline import Outline
from envlint.engine.results import Comparison, RunReport
from envlint.facts.baseline import Summary
from envlint.facts.document import RunInfo


class Baseline(NamedTuple):
    summary: Summary
    report: RunReport
    outline: Outline


def compare_reports(before: Baseline, now: RunReport, info: RunInfo) -> Comparison:
    old = before.report
    found_before = [each.rule for each in old.findings]
    still_open = (
        {f.rule for f in now.findings}
        | {n.rule for n in now.not_checked}
        | {w.rule for w in now.waived}
    )
    # A run in which everything failed shows no fault but that one, and has fixed none.
    all_failed = now.stats is not None and now.stats["errors"] == now.stats["rollouts"]
    judged = {each.name for each in now.checks if each.status != "N/A" and not all_failed}
    return Comparison(
        path=old.path,
        env_id=old.env_id,
        model=old.model,
        concurrency=old.concurrency,
        timed_alike=before.summary.run["includes_group_wait"] == info["includes_group_wait"],
        stats=before.summary.stats,
        checks=old.checks,
        new=list(dict.fromkeys(f.rule for f in now.findings if f.rule not in found_before)),
        fixed=list(
            dict.fromkeys(
                f.rule for f in old.findings if f.rule not in still_open and f.check in judged
            )
        ),
    )
