"""A run beside its baseline: which findings are new, and which are fixed."""

from envlint.engine.outline import Outline, outline_of
from envlint.engine.results import Comparison, RunReport, rules_with_findings
from envlint.facts import document
from envlint.facts.baseline import Summary, compare, summarise
from envlint.facts.document import Document, Measured, RunInfo
from envlint.facts.settings import Measure
from envlint.record import Record


class Baseline(Record):
    summary: Summary
    report: RunReport
    outline: Outline

    def facts_beside(self, later: Document, measure: Measure) -> document.Baseline:
        return compare(self.summary, later, measure)

    def compared_with(self, now: RunReport, info: RunInfo) -> Comparison:
        old = self.report
        found_before = rules_with_findings(old)
        still_open = {*rules_with_findings(now), *(each.rule for each in now.not_checked)}
        # A run in which everything failed shows no fault but that one, and has fixed none.
        all_failed = now.stats is not None and now.stats["errors"] == now.stats["rollouts"]
        judged = {each.name for each in now.checks if each.status != "N/A" and not all_failed}
        return Comparison(
            path=old.path,
            env_id=old.env_id,
            model=old.model,
            concurrency=old.concurrency,
            timed_alike=self.summary.run["includes_group_wait"] == info["includes_group_wait"],
            stats=self.summary.stats,
            checks=old.checks,
            new=list(dict.fromkeys(f.rule for f in now.findings if f.rule not in found_before)),
            fixed=[
                rule
                for rule in found_before
                if rule not in still_open and rule.partition("/")[0] in judged
            ],
        )


def as_baseline(run: Measured, report: RunReport) -> Baseline:
    return Baseline(summarise(run.document), report, outline_of(run))
