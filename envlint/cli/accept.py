from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from envlint.cli.linting import lint_into_report, prepare
from envlint.cli.options import (
    LintOptions,
    baseline_option,
    input_options,
    judge_options,
    parallel_options,
    policy_options,
)
from envlint.cli.output import emit
from envlint.engine.results import RunReport
from envlint.engine.waivers import entries_for, stale_entries
from envlint.errors import EnvlintError, print_notice
from envlint.paths import replacing
from envlint.policy.accepted import AcceptedFile, Entry, Key, as_yaml
from envlint.policy.rules import RANK
from envlint.reports import phrases
from envlint.safe_text import one_line, plural


@click.command("accept")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--prune", is_flag=True, help="Only remove or lower the stale entries; add none.")
@policy_options
@input_options
@baseline_option
@judge_options
@parallel_options
def command(
    paths: tuple[str, ...], prune: bool, jobs: int | None, cluster: str | None, **flags: Any
) -> int:
    """Record today's findings, so that only new or worse ones fail.

    They go in .envlint-accepted.yaml, beside the policy. If the whole project is linted, stale
    entries are dropped too. A locked rule cannot be accepted.
    """
    options = LintOptions(**flags)
    job = prepare(options)
    report = lint_into_report(job, paths, options, jobs, cluster)
    for error in (*report.skipped, *report.errors):
        print_notice(error.message)
    for notice in report.notices:
        if notice.kind != "stale":
            print_notice(notice.message)
    if report.errors:
        raise EnvlintError("nothing was accepted, since not every run could be linted")
    if options.judge_dry_run:
        return 0
    file = job.policy.accepted
    assert file is not None
    entries = dict(file.entries)
    # A run that was not linted may still need an entry.
    if prune or report.saw_all:
        for entry, milder in stale_entries(job.policy, file, report.runs, report.saw_all):
            del entries[entry.key]
            entries |= {entry.key: milder} if milder else {}
    if not prune:
        entries |= _additions(file, report.runs)
    _save(file, entries)
    return 0 if prune else _say_what_is_left(report.runs)


def _additions(file: AcceptedFile, runs: Sequence[RunReport]) -> dict[Key, Entry]:
    additions = {}
    for key, found in entries_for(file, runs).items():
        old = file.entries.get(key)
        if old is None or RANK[found.severity] > RANK[old.severity]:
            additions[key] = old._replace(severity=found.severity) if old else found
    return additions


def _save(file: AcceptedFile, entries: Mapping[Key, Entry]) -> None:
    if entries != file.entries:
        with replacing(Path(file.name)) as target:
            target.write(as_yaml(entries.values()))
    for key in sorted({*file.entries, *entries}):
        old, new = file.entries.get(key), entries.get(key)
        if old and old != new:
            emit(one_line(f"- {old.label}") + "\n")
        if new and new != old:
            emit(one_line(f"+ {new.label}") + "\n")
    state = "has" if entries != file.entries else "is unchanged, with"
    holds = f"{one_line(file.name)} {state} {plural(len(entries), 'entry')}.\n"
    emit(holds if entries or file.entries else "There is nothing to accept.\n")


def _say_what_is_left(runs: Sequence[RunReport]) -> int:
    left = [(run, f) for run in runs for f in run.findings if f.locked and f.severity != "note"]
    for run, finding in left:
        print_notice(
            f"{run.path}: the {finding.severity} {phrases.label(finding)} cannot be accepted, "
            "since the rule is locked; fix it, or ask the lock's owner for a waiver"
        )
    nameless = [r for r in runs if not r.env_id and any(f.severity != "note" for f in r.findings)]
    for run in nameless[:1]:
        print_notice(
            f"{run.path} names no environment, so its entries go by its path, and do not hold for "
            "a rerun into another folder; name a column that does, with the field `env`"
        )
    return int(any(finding.fails("fail") for _, finding in left))
