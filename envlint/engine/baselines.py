"""Find the runs that `--baseline` names, and what each is a run of."""

import os
from collections.abc import Sequence

from envlint.engine.lint import Job, measured, read_baseline
from envlint.engine.pairing import Baselines, Identity, identity_of
from envlint.errors import EnvlintError, Location
from envlint.runs.files import STDIN, beside
from envlint.runs.find import search


def with_baseline(job: Job, path: str, runs: Sequence[str]) -> Job:
    """`runs` are those that will be compared with it, as far as they are known."""
    found = search(path, job.policy.input)
    earlier = list(found.runs or found.look_alikes)
    if not earlier:
        raise EnvlintError("the baseline holds no run", Location(path))
    if len(earlier) == 1 and (len(runs) <= 1 or path == STDIN):
        return job._replace(baseline=_only_run(job, path, earlier[0], runs))
    known, failures = [], []
    for run in earlier:
        try:
            known.append(_identify(job, run))
        except EnvlintError as error:  # The change that mends this run must be able to pass.
            failures.append(error)
    if not known:
        raise failures[0]
    return job._replace(baseline=Baselines(known, [str(each) for each in failures]))


def _only_run(job: Job, named: str, run: str, runs: Sequence[str]) -> Baselines:
    held, identity = read_baseline(job, run, runs[0] if runs else run)
    is_named = os.path.normpath(named) in map(os.path.normpath, (run, beside(run, "")))
    return Baselines([identity], held=held, is_chosen=is_named and len(runs) <= 1)


def _identify(job: Job, run: str) -> Identity:
    with measured(run, job.policy.measure(run), job.policy.input) as document:
        return identity_of(run, document)
