"""Lint one run: measure it, run the rules and the judge, apply the policy, form the verdicts."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

from envlint.engine.documents import ParallelMap, in_this_process, measure_run
from envlint.engine.outcomes import Outcome
from envlint.engine.results import Finding, NotChecked, RunReport, Verdict, Waived, worst
from envlint.engine.rules import is_read_without_steps, stepless_document, unchecked
from envlint.engine.schedule import Views, run_rules
from envlint.engine.summaries import advice_for, curves_of, describe_probes, describe_reward
from envlint.engine.verdicts import (
    applicable_checks,
    form_verdict,
    not_applicable,
    order_by_cause,
    verdict_without_checking,
)
from envlint.engine.waivers import apply_waivers
from envlint.errors import EnvlintError, Location, cause_of
from envlint.facts.document import Document, Measured
from envlint.facts.measure import Measure
from envlint.facts.probe import Grader
from envlint.judge.protocol import Judge
from envlint.language.scope import Facts
from envlint.policy.catalogue import DEFAULT_CHECK, built_in
from envlint.policy.policy import Policy
from envlint.policy.settings import Configured, is_held
from envlint.policy.wording import report_settings
from envlint.readers.files import STDIN, is_url
from envlint.readers.registry import Inputs, as_found
from envlint.readers.runs import open_whole_run, partners_among
from envlint.readers.transcript import Reader
from envlint.records import Record
from envlint.safe_text import one_line

if TYPE_CHECKING:
    from envlint.engine.baseline import Baseline, Baselines, Identity


# What a report format gathers of a run while its file is still open.
Collector: TypeAlias = "Callable[[Document, Sequence[Outcome], Baseline | None], Any]"


class Job(Record):
    """All that a run is linted with. A worker gets a copy."""

    policy: Policy
    checks: frozenset[str] = frozenset()  # empty for all
    baseline: Baselines | None = None
    judge: Judge | None = None
    folder: str = ""  # what paths are relative to, for a worker that has its own
    collectors: Mapping[str, Collector] = {}
    grader: Grader | None = None  # what probes of the run's environment showed
    partners: Mapping[str, Sequence[str]] = {}  # by run, the others that are read with it
    probing: bool = False  # the command sent probes, so a lock cannot ask it for real rollouts
    parallel_map: ParallelMap = in_this_process  # shares out the steps of a training run

    def locate(self, path: str) -> str:
        return path if path == STDIN or is_url(path) else os.path.join(self.folder, path)  # noqa: PTH118

    def open(self, path: str) -> AbstractContextManager[Reader]:
        partners = [self.locate(each) for each in self.partners.get(path, ())]
        return opened(self.locate(path), self.policy.input, partners)

    def pairing(self, runs: Sequence[str]) -> Job:
        """A run is not read as a part of another whose locks differ, since those would apply."""

        def locks(run: str) -> list[Configured]:
            return list(filter(is_held, self.policy.configured(run)))

        found = partners_among(runs, self.policy.input)
        alike = {run: [p for p in found[run] if locks(p) == locks(run)] for run in found}
        return self._replace(partners=alike)


@contextmanager
def opened(path: str, inputs: Inputs, partners: Sequence[str] = ()) -> Iterator[Reader]:
    try:
        with open_whole_run(path, inputs, partners) as reader:
            yield reader
    except OSError as error:
        raise EnvlintError(cause_of(error), Location(path)) from None


@contextmanager
def measured(
    path: str, measure: Measure, inputs: Inputs, partners: Sequence[str] = ()
) -> Iterator[Document]:
    with opened(path, inputs, partners) as reader:
        yield measure_run(reader, path, [measure], inputs)[measure].document


def lint_run(job: Job, path: str) -> RunReport:
    with job.open(path) as reader:
        return lint_reader(job, path, reader)


def lint_cache(job: Job, path: str, place: str) -> RunReport:
    """Lint a cache that envlint has just written, as the policy would if it lay at `place`."""
    with opened(path, as_found) as reader:
        return lint_reader(job, place, reader)._replace(path=path)


def lint_reader(job: Job, path: str, reader: Reader) -> RunReport:
    measures, inputs = measures_of(job, path), job.policy.input
    run = measure_run(reader, job.locate(path), measures, inputs, job.parallel_map)
    return lint_measured(job, path, run, reader)


def measures_of(job: Job, path: str) -> list[Measure]:
    """The policy's own first. A lock's owner did not choose that, so its own is applied as well."""
    located = job.locate(path)
    trusted = (layers for each in _rules(job, located) if each.lock for layers in each.lock_trusts)
    return list(dict.fromkeys(job.policy.measure(located, each) for each in (None, *trusted)))


def lint_measured(
    job: Job, path: str, run: Mapping[Measure, Measured], reader: Reader
) -> RunReport:
    """`run` is measured under each of `measures_of`, from `reader`."""
    located = job.locate(path)
    rules, measure = _rules(job, located), job.policy.measure(located)
    facts = {used: Facts(each.document, each.environments) for used, each in run.items()}
    has_steps = any(each.step is not None for each in run[measure].document["samples"])
    checks = job.policy.checks
    twice = [r for r in rules if has_steps and is_read_without_steps(r, checks[r.rule.check])]
    stepless = {used: Facts(stepless_document(reader, located, used)) for used in run if twice}
    earlier, why_unrelated = _paired_baseline(job, located, run[measure].document, measure)
    related = None if why_unrelated else earlier
    for used, each in (*facts.items(), *stepless.items()):
        each.document["baseline"] = related.facts_beside(each.document, used) if related else None
        each.document["grader"] = each.document["grader"] or job.grader
    locked = {
        each.rule.id: [job.policy.measure(located, layers) for layers in each.lock_trusts]
        for each in rules
        if each.lock
    }
    others = {id_: [m for m in each if m is not measure] for id_, each in locked.items()}
    also = {id_: [facts[m] for m in each] for id_, each in others.items()}
    without_steps = {r.rule.id: [stepless[m] for m in (measure, *others[r.rule.id])] for r in twice}
    views = Views(located, facts[measure], also, without_steps, why_unrelated)
    report = _lint(job, path, rules, views, earlier)
    compared = earlier.compared_with(report, run[measure].document["run"]) if earlier else None
    return report._replace(baseline=compared, curves=curves_of(run[measure]))


def _paired_baseline(
    job: Job, path: str, document: Document, measure: Measure
) -> tuple[Baseline | None, str | None]:
    """As `pair` gives, with the earlier run read."""
    if job.baseline is None:
        return None, None
    from envlint.engine.baseline import identity_of, pair

    earlier, why_unrelated = pair(job.baseline, identity_of(path, document), measure.paired_frac)
    if earlier is None:
        return None, why_unrelated
    return job.baseline.held or read_baseline(job, earlier.path, path)[0], why_unrelated


def read_baseline(job: Job, path: str, compared_with: str) -> tuple[Baseline, Identity]:
    """Lint the earlier run under the later one's rules, so that only the run differs."""
    from envlint.engine.baseline import as_baseline, identity_of

    job = job._replace(judge=None, collectors={})
    rules = [each._replace(lock=None) for each in _rules(job, compared_with)]
    measure, inputs = job.policy.measure(compared_with), job.policy.input
    with opened(job.locate(path), inputs) as reader:
        run = measure_run(reader, job.locate(path), [measure], inputs)[measure]
        views = Views(job.locate(path), Facts(run.document, run.environments))
        report = _lint(job, path, rules, views)
        return as_baseline(run, report), identity_of(path, run.document)


def report_without_run(job: Job, env_id: str, model: str | None) -> RunReport:
    """The report on an environment that has no rollouts, and no way to make any."""
    rules = [each for each in _rules(job, None) if not job.policy.checks[each.rule.check].when]
    reasons = {each.rule.check: _why_no_run(job, each.rule.check) for each in rules}

    def run(rule: Configured) -> list[Outcome]:
        return [unchecked(rule, reasons[rule.rule.check])]

    outcomes, waived = apply_waivers([each for rule in rules for each in run(rule)], run)
    findings = order_by_cause(outcomes)
    verdicts = [verdict_without_checking(*each, findings) for each in reasons.items()]
    verdicts += _inapplicable_verdicts(job, reasons)
    report = _report(env_id, verdicts, outcomes, findings, waived)
    return report._replace(env_id=env_id, model=model)


def _why_no_run(job: Job, check: str) -> str:
    return job.policy.checks[check].without_run or built_in().checks[DEFAULT_CHECK].without_run


def _inapplicable_verdicts(job: Job, shown: Collection[str]) -> list[Verdict]:
    """A check that `--check` names is N/A, and not left out, where its `when` does not hold."""
    return [
        Verdict(name, "N/A", None, _why_no_run(job, name))
        for name in sorted(job.checks.difference(shown))
    ]


def _rules(job: Job, path: str | None) -> list[Configured]:
    """The rules of the chosen checks. A check with a locked rule cannot be left out."""
    rules = job.policy.configured(path)
    if job.probing:
        checks = job.policy.checks
        rules = [r if checks[r.rule.check].when else r._replace(lock=None) for r in rules]
    wanted = job.checks | {each.rule.check for each in rules if each.lock}
    return [each for each in rules if not job.checks or each.rule.check in wanted]


def _lint(
    job: Job, path: str, rules: list[Configured], views: Views, baseline: Baseline | None = None
) -> RunReport:
    facts, info = views.facts, views.facts.document["run"]
    checks, rules = applicable_checks(job.policy.checks, rules, facts)
    inapplicable = {name: not_applicable(check, facts) for name, check in checks.items()}
    results = run_rules(rules, views, checks, inapplicable, job.policy, job.judge)
    outcomes = results.outcomes
    findings = order_by_cause(outcomes)
    verdicts = [
        verdict_without_checking(name, reason, findings)
        if (reason := inapplicable[name])
        else form_verdict(
            name,
            check,
            [each for each in outcomes if each.configured.rule.check == name],
            [each for each in findings if each.check == name],
            facts,
        )
        for name, check in checks.items()
    ] + _inapplicable_verdicts(job, checks)
    return _report(path, verdicts, outcomes, findings, results.waived)._replace(
        format=info["format"],
        env_id=info["env_id"] and one_line(info["env_id"]),
        model=info["model"] and one_line(info["model"]),
        stats=facts.document["stats"],
        concurrency=info["concurrency"],
        reward=describe_reward(facts),
        probes=describe_probes(
            facts.document, {r: each.id for each in outcomes if each.finding for r in each.rollouts}
        ),
        defined_at=info["defined_at"] and one_line(info["defined_at"]),
        columns={name: one_line(source) for name, source in info["columns"].items()},
        notes=list(map(one_line, info["notes"])),
        accepted=results.accepted,
        recorded_names={"metrics": info["metrics"], "info": info["info_keys"]},
        verify_with=None if job.judge else _how_to_verify(path, inapplicable, outcomes, facts),
        judge_usage=results.spent,
        collected={
            name: each(facts.document, outcomes, baseline) for name, each in job.collectors.items()
        },
    )


def _how_to_verify(
    path: str, inapplicable: Mapping[str, str | None], outcomes: Sequence[Outcome], facts: Facts
) -> str | None:
    for name, command in report_settings()["verify_with"].items():
        states = {each.state for each in outcomes if each.configured.rule.check == name}
        is_open = facts.document["unverified"].get(name) and not inapplicable[name]
        if is_open and states.isdisjoint(("error", "warning")):  # Those come first.
            return one_line(command.format(run=shlex.quote(path)))
    return None


def _report(
    path: str,
    verdicts: list[Verdict],
    outcomes: list[Outcome],
    findings: list[Finding],
    waived: list[Waived],
) -> RunReport:
    return RunReport(
        path=path,
        format=None,
        env_id=None,
        model=None,
        status=worst(each.status for each in verdicts),
        stats=None,
        checks=verdicts,
        findings=findings,
        waived=waived,
        not_checked=[_not_checked(each) for each in outcomes if each.state == "not_checked"],
        passed=[each.id for each in outcomes if each.state == "pass"],
    )


def _not_checked(outcome: Outcome) -> NotChecked:
    reason, advice = one_line(outcome.reason or ""), advice_for(outcome.missing)
    if outcome.configured.lock:  # It forbids the other ways of reading and measuring a run.
        advice = None
    topic = outcome.configured.rule.source.get("topic", outcome.id)
    return NotChecked(outcome.id, reason, one_line(topic), one_line(advice or reason))
