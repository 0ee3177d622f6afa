"""Follow a run while it is being written."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial

from envlint.engine.curves import curves_of
from envlint.engine.documents import open_file_of
from envlint.engine.history import History
from envlint.engine.lint import Job, lint_measured, lint_reader, lint_run, measures_of, opened
from envlint.engine.results import Curve, RunReport
from envlint.errors import EnvlintError
from envlint.readers.files import version_of
from envlint.readers.joined import name_within, ready_to_fetch
from envlint.readers.transcript import ChangedWhileRead
from envlint.records import Record

_PATIENCE_S = 30  # A run that is unreadable and unchanged for this long is not half written.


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
        names = {name_within(self.path, file) if file != self.path else "": file for file in files}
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
        has_rollouts = any(each.spans for each in history.indexes.values())
        is_whole = has_rollouts and not history.unfinished()
        if not history.summaries and not is_whole:
            return Snapshot(None, [])
        with ExitStack() as stack:
            try:
                reader = ready_to_fetch(stack.enter_context(opened(located, job.policy.input)))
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
        with opened(located, self.job.policy.input) as reader:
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
