"""The `watch` command: follow runs while they are being written."""

import gc
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click

from envlint.cli.linting import deliver, prepare, ready_for, write_reports
from envlint.cli.options import SECONDS, LintOptions, lint_options, parallel_options
from envlint.cli.output import emit
from envlint.engine.batch import build_report, select_runs
from envlint.engine.documents import open_file_of
from envlint.engine.history import History
from envlint.engine.lint import Job, lint_measured, lint_reader, lint_run, measures_of
from envlint.engine.results import Curve, Report, RunReport
from envlint.engine.summaries import curves_of
from envlint.errors import EnvlintError, print_notice
from envlint.readers.files import STDIN, version_of
from envlint.readers.joined import ready_to_fetch
from envlint.readers.layout import name_within, path_of
from envlint.readers.registry import is_candidate
from envlint.readers.runs import without_partners
from envlint.readers.search import files_below, is_folder, search
from envlint.readers.transcript import ChangedWhileRead
from envlint.records import Record
from envlint.reports import overview, phrases
from envlint.safe_text import one_line

_PATIENCE_S = 30  # A run that is unreadable and unchanged for this long is not half written.


@click.command("watch")
@click.argument("path")
@click.option(
    "--interval",
    metavar="SECONDS",
    type=SECONDS,
    default=5,
    show_default=True,
    help="How long to wait between looks.",
)
@lint_options
@parallel_options
def command(path: str, interval: float, jobs: int | None, cluster: str | None, **flags: Any) -> int:
    """Follow a training run, and exit 1 once it reaches --fail-on.

    PATH is the folder or the file that the trainer writes, and need not exist yet. On Ctrl-C or
    `kill`, envlint prints the final report and exits 130.
    """
    if path == STDIN:
        raise EnvlintError("standard input cannot be watched; name the trainer's file or folder")
    options = LintOptions(**flags)
    job = ready_for([path], prepare(options), options)
    with ExitStack() as stack:
        if cluster or (jobs or 1) > 1:
            from envlint.engine import workers

            pool = stack.enter_context(workers.start(jobs, cluster))
            job = job._replace(
                folder=str(Path.cwd()), parallel_map=partial(workers.parallel_map, *pool)
            )
        # A script's background job ignores Ctrl-C, unless it asks for it.
        for each in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, each, signal.signal(each, signal.default_int_handler))
        watch = Watch(job, path, options)
        try:
            while not (report := watch.failing_report()):
                time.sleep(interval)
        except KeyboardInterrupt:
            watch.catch_up()
            watch.print_news()
            if watch.watched:
                watch.finish(watch.final_report())
            raise
        return watch.finish(report)


class Snapshot(Record):
    report: RunReport | None  # None while there is nothing to judge by
    curves: Sequence[Curve]


class WatchedRun:
    """One run. A file is read again only if it has changed, and then only its new steps."""

    def __init__(self, job: Job, path: str) -> None:
        self.job, self.path = job, path
        opener = partial(open_file_of, job.locate(path), job.policy.input)
        self.history = History(opener, measures_of(job, path), job.parallel_map)
        self.versions: dict[str, str] = {}
        self.changed_at = time.monotonic()

    def catch_up(self, files: Sequence[str]) -> bool:
        """Whether anything was new."""
        names = {name_within(self.path, f) if files != [self.path] else "": f for f in files}
        versions = {name: now for name, file in names.items() if (now := version_of(file))}
        if versions == self.versions:
            failures = [] if self.history.indexes else list(self.history.failures.values())
            if failures and time.monotonic() - self.changed_at > _PATIENCE_S:
                raise failures[0]
            return False
        changed = [name for name in versions if versions[name] != self.versions.get(name)]
        try:
            self.history.read(changed, gone=self.versions.keys() - versions.keys())
        except ChangedWhileRead:
            return False  # It will be read again.
        self.versions = versions
        self.changed_at = time.monotonic()
        return True

    def snapshot(self) -> Snapshot:
        """The run so far. It is blank if the run changed meanwhile, and will be read again."""
        job = self.job._replace(judge=None)  # It is paid by the call, so kept for the final report.
        history, located = self.history, job.locate(self.path)
        has_rollouts = any(each.stretches for each in history.indexes.values())
        is_whole = has_rollouts and not history.unfinished()
        if not history.summaries and not is_whole:
            return Snapshot(None, [])
        with ExitStack() as stack:
            try:
                reader = ready_to_fetch(stack.enter_context(job.open(self.path)))
            except EnvlintError:  # It could be read a moment ago.
                return Snapshot(None, [])
            try:
                run = history.measured(located, reader, is_final=False) if history.summaries else {}
                if self._has_steps():
                    report = lint_measured(job, self.path, run, reader)
                    return Snapshot(report, report.curves)
                curves = next((curves_of(each) for each in run.values()), [])
                return Snapshot(lint_reader(job, self.path, reader) if is_whole else None, curves)
            except ChangedWhileRead:
                return Snapshot(None, [])

    def final(self) -> RunReport:
        if not self._has_steps():
            return lint_run(self.job, self.path)
        located = self.job.locate(self.path)
        self.history.read_latest()
        with self.job.open(self.path) as reader:
            run = self.history.measured(located, ready_to_fetch(reader))
            return lint_measured(self.job, self.path, run, reader)

    def problems(self) -> Iterator[tuple[str, str]]:
        """Each file that cannot be read, or has a whole row that cannot, with the cause."""
        for file, error in self.history.failures.items():
            yield file, error.message
        for file, index in self.history.indexes.items():
            # A last row may be half written, but not two of them.
            rows = index.without_torn_end().unreadable or index.header.unreadable[:-1]
            yield from ((file, f"{row.place}: {row.cause}") for row in rows[:1])

    def is_at_first_step(self) -> bool:
        """One step reads as an ordinary run, which is judged as if no training would follow."""
        return bool(self.history.summaries) and not self._has_steps()

    def _has_steps(self) -> bool:
        return len({key.step for key in self.history.summaries} - {None}) > 1


class Watch:
    """The runs at one path, and what has been said of them."""

    def __init__(self, job: Job, path: str, options: LintOptions) -> None:
        self.job, self.path, self.options = job, path, options
        self.watched: dict[str, WatchedRun] = {}
        self.snapshots: dict[str, Snapshot] = {}  # of the runs that have not changed since
        self.shown_steps: dict[str, set[int]] = {}
        self.noticed: set[str] = set()
        self.statuses: dict[tuple[str, str], str] = {}

    def failing_report(self) -> Report | None:
        """Take in what is new, and give the final report if that is the end."""
        self.catch_up()
        if not self.print_news():
            return None
        report = build_report(
            self.job.policy, [e.report for e in self.snapshots.values() if e.report]
        )
        for failure in write_reports(report, self.job, self.options) if report.runs else ():
            self._notice(f"{failure}; still watching")
        if not any(map(self._must_stop, report.runs)):
            return None
        try:
            final = self.final_report()
        except ChangedWhileRead:
            return None  # It will be read again.
        return final if final.exit_code(self.options.fail_on) else None

    def catch_up(self) -> None:
        found = search(self.path, self.job.policy.input)
        job = self.job.pairing(list(found.runs))
        runs = {
            run: [file for each in (run, *job.partners.get(run, ())) for file in found.runs[each]]
            for run in without_partners(found.runs, job.partners)
        }
        known = {run: self.watched.get(run) or WatchedRun(job, run) for run in runs}
        for run, watched in known.items():
            watched.job = job
            if watched.catch_up(runs[run]):
                self.snapshots.pop(run, None)
        self.shown_steps = {run: each for run, each in self.shown_steps.items() if run in runs}
        self.watched = {run: each for run, each in known.items() if each.versions}
        for run, watched in self.watched.items():
            for file, cause in watched.problems():
                self._notice(f"{path_of(run, file)}: cannot be read yet: {cause}")
        for file, cause in found.look_alikes.items():
            self._notice(f"{file}: not watched: {cause}")
        if not self.watched:
            self._notice(f"waiting for rollouts in {self.path}")
            if not found.look_alikes and (error := self._why_no_run()):
                self._notice(f"not watched: {error}")

    def print_news(self) -> bool:
        """Say what has happened, and whether any run had changed."""
        changed = self.watched.keys() - self.snapshots.keys()
        self.snapshots = {
            r: self.snapshots.get(r) or each.snapshot() for r, each in self.watched.items()
        }
        for run, snapshot in self.snapshots.items():
            report, curves = snapshot.report, snapshot.curves
            if not report and not curves:
                continue
            lead = f"{one_line(run)}: " if len(self.snapshots) > 1 else ""
            history, lines = self.watched[run].history, overview.step_lines(curves)
            # A trainer that restarts from a checkpoint writes the later steps again.
            shown = self.shown_steps[run] = self.shown_steps.get(run, set()) & lines.keys()
            # The latest step may be only partly written, until it has rested or another follows.
            is_open = run in changed or bool(history.unfinished())
            for step in list(lines)[:-1] if is_open else lines:
                if step not in shown:
                    shown.add(step)
                    self._say(lead + lines[step])
            if report:
                self._say_verdicts(lead, report, max(lines, default=None))
        if changed:
            gc.collect()  # A snapshot's rollouts and tasks refer to each other, and would pile up.
        return bool(changed)

    def final_report(self) -> Report:
        skipped = select_runs(self.job.policy, [self.path]).skipped
        return build_report(self.job.policy, map(WatchedRun.final, self.watched.values()), skipped)

    def finish(self, report: Report) -> int:
        self.print_news()  # The latest step has not had its line.
        self._say("")
        return deliver(report, self.job, self.options)

    def _must_stop(self, run: RunReport) -> bool:
        """At the first step only a lock stops a run; but not one that is waiting for more steps."""
        is_first = self.watched[run.path].is_at_first_step()
        checks, begun = self.job.policy.checks, {each.partition("/")[0] for each in run.passed}
        unchecked = {each.rule for each in run.not_checked}
        return any(
            each.fails("never" if is_first else self.options.fail_on)
            and not (each.rule in unchecked and checks[each.check].when and each.check not in begun)
            for each in run.findings
        )

    def _say_verdicts(self, lead: str, report: RunReport, step: int | None) -> None:
        for check in report.checks:
            before = self.statuses.get((lead, check.name))
            if before != check.status:
                self.statuses[lead, check.name] = check.status
                found = (f for f in report.findings if f.check == check.name)
                why = next((f" ({phrases.label(f)}): {f.message}" for f in found), "")
                change = f"{before} → {check.status}" if before else check.status
                when = "" if step is None else f" at step {step}"
                self._say(
                    f"{lead}{check.name} {change}{when}{why if check.status != 'PASS' else ''}"
                )

    def _say(self, line: str) -> None:
        """A format for programs keeps standard output to itself."""
        if self.options.format == "text":
            emit(f"{line}\n")
        elif line:
            click.echo(line, file=sys.stderr)

    def _why_no_run(self) -> EnvlintError | None:
        """A search passes over a table that it knows no column of."""
        files = files_below(self.path)[0] if is_folder(self.path) else []
        tables = sorted(f for f in files if is_candidate(f) and not f.endswith(".json"))
        try:
            for file in tables[:1]:
                with open_file_of(self.path, self.job.policy.input, file):
                    pass
        except EnvlintError as error:
            return error
        return None

    def _notice(self, message: str) -> None:
        if message not in self.noticed:
            self.noticed.add(message)
            print_notice(one_line(message))
