"""Lint one run: measure it, run the rules and the judge, apply the policy, form the verdicts."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from envlint.engine.outcomes import JudgeSession, Outcome, evaluate
from envlint.engine.results import (
    STATUS_OF,
    Comparison,
    Finding,
    NotChecked,
    RunReport,
    Verdict,
    Waived,
    worst,
)
from envlint.engine.verdicts import arrange, form_verdict, not_applicable
from envlint.engine.waivers import hold_to_lock, waive
from envlint.errors import EnvlintError, Location, cause_of
from envlint.facts import baseline
from envlint.facts.document import Document, RunInfo
from envlint.facts.measure import measure
from envlint.judge.protocol import Judge
from envlint.judge.sampling import choose
from envlint.language.scope import Facts
from envlint.policy.catalogue import DEFAULT_CHECK, built_in
from envlint.policy.policy import Policy
from envlint.policy.settings import Configured
from envlint.runs.files import STDIN, is_url
from envlint.runs.registry import open_run
from envlint.safe_text import one_line


class Baseline(NamedTuple):
    summary: baseline.Summary
    report: RunReport


class Job(NamedTuple):
    """All that a run is linted with. A worker gets a copy."""

    policy: Policy
    checks: frozenset[str] = frozenset()  # empty for all
    baseline: Baseline | None = None
    judge: Judge | None = None
    folder: str = ""  # what paths are relative to, for a worker that has its own
    runs_on_page: int = 0  # how many runs share an HTML report; 0 if none is wanted

    def locate(self, path: str) -> str:
        return path if path == STDIN or is_url(path) else os.path.join(self.folder, path)  # noqa: PTH118


@contextmanager
def measured(path: str) -> Iterator[Document]:
    try:
        with open_run(path) as reader:
            yield measure(reader, path)
    except OSError as error:
        raise EnvlintError(cause_of(error), Location(path)) from None


def lint_run(job: Job, path: str) -> RunReport:
    with measured(job.locate(path)) as document:
        if job.baseline:
            document["baseline"] = baseline.compare(job.baseline.summary, document)
        report = _lint(job, path, _rules(job, job.locate(path)), Facts(document))
    return replace(
        report, baseline=job.baseline and _compare(job.baseline, report, document["run"])
    )


def read_baseline(job: Job, path: str, compared_with: str) -> Baseline:
    """Lint the earlier run under the later one's rules, so that only the run differs."""
    job = job._replace(judge=None, runs_on_page=0)
    rules = [each._replace(lock=None) for each in _rules(job, compared_with)]
    with measured(path) as document:
        return Baseline(baseline.summarise(document), _lint(job, path, rules, Facts(document)))


def without_run(job: Job, env_id: str, model: str | None) -> RunReport:
    """The report on an environment that has no rollouts, and no way to make any."""
    rules = _rules(job, None)
    fallback = built_in().checks[DEFAULT_CHECK].without_run
    reasons = {
        each.rule.check: job.policy.checks[each.rule.check].without_run or fallback
        for each in rules
    }

    def run(rule: Configured) -> Outcome:
        return _unchecked(rule, reasons[rule.rule.check])

    outcomes, waived = _apply_locks_and_waivers([run(each) for each in rules], run)
    verdicts = [Verdict(name, "N/A", None, reason) for name, reason in reasons.items()]
    report = _report(env_id, verdicts, outcomes, arrange(outcomes), waived)
    return replace(report, env_id=env_id, model=model)


def _rules(job: Job, path: str | None) -> list[Configured]:
    """The rules of the chosen checks. A check with a locked rule cannot be left out."""
    rules = job.policy.configured(path)
    wanted = job.checks | {each.rule.check for each in rules if each.lock}
    return [each for each in rules if not job.checks or each.rule.check in wanted]


def _lint(job: Job, path: str, rules: list[Configured], facts: Facts) -> RunReport:
    checks = {each.rule.check: job.policy.checks[each.rule.check] for each in rules}
    inapplicable = {name: not_applicable(check, facts) for name, check in checks.items()}
    spent: Counter[str] = Counter()
    session = None

    def run(rule: Configured) -> Outcome:
        reason = inapplicable[rule.rule.check]
        return _unchecked(rule, reason) if reason else evaluate(rule, facts, session)

    outcomes = [run(each) for each in rules if not each.rule.ask]
    if job.judge:
        flagged = [rollout for each in outcomes for rollout in each.rollouts[:1]]
        session = JudgeSession(job.judge, choose(facts.document, flagged), spent)
    outcomes += [run(each) for each in rules if each.rule.ask]
    outcomes, waived = _apply_locks_and_waivers(outcomes, run)

    findings = arrange(outcomes)
    verdicts = [
        Verdict(name, "N/A", None, reason)
        if (reason := inapplicable[name])
        else form_verdict(
            name,
            check,
            [each for each in outcomes if each.configured.rule.check == name],
            [each for each in findings if each.check == name],
            facts,
        )
        for name, check in checks.items()
    ]
    info = facts.document["run"]
    detail = None
    if job.runs_on_page:
        from envlint.engine.detail import collect

        cited = [(each.sample, each.rollout) for finding in findings for each in finding.evidence]
        about = {each.id: each.rollouts for each in outcomes if each.rollouts}
        detail = collect(facts.document, rules, cited, about, job.runs_on_page)
    return replace(
        _report(path, verdicts, outcomes, findings, waived),
        format=info["format"],
        env_id=info["env_id"] and one_line(info["env_id"]),
        model=info["model"] and one_line(info["model"]),
        stats=facts.document["stats"],
        concurrency=info["concurrency"],
        _spent=spent,
        _detail=detail,
    )


def _unchecked(rule: Configured, reason: str) -> Outcome:
    """An N/A verdict already says that nothing was checked; only a lock must hear it again."""
    if rule.lock and not rule.ignored:
        return Outcome(rule, "not_checked", reason=f"its check is N/A ({reason})")
    return Outcome(rule, "skipped")


def _apply_locks_and_waivers(
    outcomes: Sequence[Outcome], run: Callable[[Configured], Outcome]
) -> tuple[list[Outcome], list[Waived]]:
    pairs = [waive(hold_to_lock(each), run) for each in outcomes]
    return [left for left, _ in pairs], [excused for _, excused in pairs if excused]


def _report(
    path: str,
    verdicts: list[Verdict],
    outcomes: list[Outcome],
    findings: list[Finding],
    waived: list[Waived],
) -> RunReport:
    # A broken lock fails the run even where its check is N/A.
    statuses = [each.status for each in verdicts] + [STATUS_OF[each.severity] for each in findings]
    return RunReport(
        path=path,
        format=None,
        env_id=None,
        model=None,
        status=worst(statuses),
        stats=None,
        checks=verdicts,
        findings=findings,
        waived=waived,
        not_checked=[
            NotChecked(o.id, one_line(o.reason or "")) for o in outcomes if o.state == "not_checked"
        ],
        passed=[each.id for each in outcomes if each.state == "pass"],
    )


def _compare(before: Baseline, now: RunReport, info: RunInfo) -> Comparison:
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
        new=[each.rule for each in now.findings if each.rule not in found_before],
        fixed=[f.rule for f in old.findings if f.rule not in still_open and f.check in judged],
    )
