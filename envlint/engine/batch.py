"""Select runs and lint them into one report. One unreadable file does not stop the others."""

import gc
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from envlint.engine.documents import pool_when_needed
from envlint.engine.lint import Job, lint_run, measured, read_baseline
from envlint.engine.results import (
    PolicyRecord,
    PolicySource,
    Report,
    RunError,
    RunReport,
    worst,
)
from envlint.engine.waivers import notices, waiver_records
from envlint.errors import EnvlintError, Location
from envlint.policy.globs import Globs
from envlint.policy.layers import Layer
from envlint.policy.policy import Policy
from envlint.policy.settings import is_held
from envlint.readers.files import STDIN, beside, is_url
from envlint.readers.layout import place_of
from envlint.readers.runs import partners_among, without_partners
from envlint.readers.search import (
    files_of,
    find_runs,
    runs_with,
    search,
    without_repeats,
)
from envlint.records import Record
from envlint.safe_text import one_line

SCHEMA_VERSION = 1
_WORTH_A_POOL_BYTES = 4 << 20
_NOTHING_HERE = "no runs found: no file here holds rollouts in a form that envlint knows"

Result = RunReport | RunError


class Selection(Record):
    runs: list[str]
    errors: list[RunError]  # the paths that name no run
    skipped: list[RunError]  # the files that look like runs, and are not linted
    is_whole: bool = False  # these are all the runs of the project


def select_runs(policy: Policy, paths: Sequence[str]) -> Selection:
    if not paths:
        return _default_runs(policy)
    runs: list[str] = []
    errors: list[RunError] = []
    skipped: dict[str, str] = {}
    for path in paths:
        try:
            found = search(path, policy.input)
        except EnvlintError as error:
            errors.append(_failure(path, error))
        else:
            # Whoever names a folder with nothing else in it means the look-alikes.
            runs += found.runs or found.look_alikes
            errors += [] if found.runs or found.look_alikes else [_lost(path, _NOTHING_HERE)]
            skipped |= found.look_alikes
    return _selection(runs, errors, skipped)


def select_changed(policy: Policy, files: Sequence[str]) -> Selection:
    found = runs_with(files, policy.input)
    return _selection(found.runs, [], found.look_alikes)


def _default_runs(policy: Policy) -> Selection:
    if policy.files:
        found, skipped = policy.files.search(policy.input)
    else:
        below = search(".", policy.input)
        found, skipped = list(below.runs), below.look_alikes
    runs, missing = held_to_locks(policy, found)
    if runs or missing:
        errors = [_failure(place, error) for place, error in missing.items()]
        is_whole = bool(policy.files) or policy.own.root.is_relative_to(Path.cwd())
        return _selection(runs, errors, skipped)._replace(runs=runs, is_whole=is_whole)
    if policy.files:
        raise EnvlintError("'files' matches no run", policy.files.where)
    near = "".join(f"; {file}: {why}" for file, why in list(skipped.items())[:1])
    raise EnvlintError(
        f"no runs found below this folder{near or '; name a file, or try `envlint demo`'}"
    )


def _selection(
    runs: Iterable[str], errors: list[RunError], skipped: Mapping[str, str]
) -> Selection:
    runs = without_repeats(runs)
    linted = set(map(os.path.normpath, runs))
    left = [file for file in skipped if os.path.normpath(file) not in linted]
    return Selection(runs, errors, [_lost(file, f"not linted: {skipped[file]}") for file in left])


def held_to_locks(
    policy: Policy, found: Iterable[str]
) -> tuple[list[str], dict[str, EnvlintError]]:
    """The runs to lint, and by place, the runs that a lock requires and that are not there."""
    runs = without_repeats(found)
    chosen = set(map(os.path.realpath, runs))
    missing: dict[str, EnvlintError] = {}
    locks = {s.layer: s.locked.where for s in policy.settings if s.locked and s.locked.value}
    for index, lock in locks.items():
        layer = policy.layers[index]
        scope = _last_files(policy, layer.trusts) or _last_files(policy, layer.enforced_with)
        held = (
            scope.search(policy.input)[0]
            if scope
            else find_runs(os.path.relpath(layer.root), policy.input)
        )
        left_out = [r for r in held if os.path.realpath(r) not in chosen and _is_due(layer, r)]
        if policy.files and (run := next((r for r in left_out if _is_held(policy, r)), None)):
            by = f"{scope.where} holds to the locks" if scope else f"{lock} locks a rule for"
            raise EnvlintError(f"'files' leaves out {run}, which {by}", policy.files.where)
        # Under each of its names, or a link would let a run borrow another folder's waiver.
        runs += [run for run in held if os.path.realpath(run) in chosen]
        if scope:
            empty = scope.without_runs(policy.input)
            places = [each for each in empty if _is_due(layer, each) and _is_held(policy, each)]
            missing |= dict.fromkeys(places, _missing(lock, scope.where))
    return list(dict.fromkeys(runs)), missing


def _last_files(policy: Policy, indices: Iterable[int]) -> Globs | None:
    layers = [policy.layers[index] for index in sorted(indices, reverse=True)]
    return next(filter(None, (each.globs(each.content) for each in layers)), None)


def _is_due(layer: Layer, place: str) -> bool:
    """A folder with a policy of its own does not answer for the runs of the others."""
    is_elsewhere = is_url(place) or os.path.relpath(place).startswith(os.pardir + os.sep)
    return not (layer.is_outer and is_elsewhere)


def _is_held(policy: Policy, path: str) -> bool:
    return any(map(is_held, policy.configured(path)))


def _missing(lock: Location, files: Location) -> EnvlintError:
    message = f"no run here, so the rule locked at {lock} cannot be checked; commit one"
    return EnvlintError(f"{message}, or ask the lock's owner to waive this path", files)


def lint_runs(
    job: Job, runs: Sequence[str], jobs: int | None = None, cluster: str | None = None
) -> Iterator[Result]:
    job = job.pairing(runs)
    runs = without_partners(runs, job.partners)
    # A judge and standard input belong to this process.
    is_local = job.judge is not None or STDIN in runs
    if cluster and is_local:
        raise EnvlintError("--cluster cannot be used with a judge or with standard input")
    if is_local or not (cluster or _wants_pool(runs, jobs, job.policy)):
        # A lone run ends the process, so its garbage is not worth collecting.
        yield from [_lint_one(job, runs[0])] if len(runs) == 1 else _lint_batch(job, runs)
        return
    job = job._replace(folder=str(Path.cwd()))
    if len(runs) == 1 and not cluster:
        with pool_when_needed(jobs) as parallel_map:
            yield _lint_one(job._replace(parallel_map=parallel_map), runs[0])
        return
    from envlint.engine import workers

    # These are linted here, and it is their steps that are shared out.
    by_step = {run for run in runs if len(runs) == 1 or _is_saved_by_step(run, job.policy)}
    size = jobs if by_step else min(jobs or workers.usable_cores(), len(runs))
    with workers.start(size, cluster) as (pool, count):
        whole = [run for run in runs if run not in by_step]
        results = workers.distribute(pool, count, partial(_lint_batch, job), whole, _lost)
        sharing = job._replace(parallel_map=partial(workers.parallel_map, pool, count))
        for run in runs:
            yield from _lint_batch(sharing, [run]) if run in by_step else [next(results)]


def build_report(
    policy: Policy,
    results: Iterable[Result],
    skipped: Sequence[RunError] = (),
    *,
    saw_all: bool = False,
) -> Report:
    """`saw_all` says that the whole project was linted, so that no waiver can be for other runs."""
    results = list(results)
    runs = [each for each in results if isinstance(each, RunReport)]
    errors = [each for each in results if isinstance(each, RunError)]
    sources = dict.fromkeys(
        PolicySource(each.source.name, each.source.commit) for each in policy.layers
    )
    saw_all = saw_all and not errors
    return Report(
        SCHEMA_VERSION,
        "FAIL" if errors else worst(each.status for each in runs),
        errors,
        runs,
        PolicyRecord(list(sources), policy),
        waiver_records(policy, runs, saw_all),
        skipped,
        notices(policy, runs, saw_all),
        saw_all,
    )


def _wants_pool(runs: Sequence[str], jobs: int | None, policy: Policy) -> bool:
    if jobs is not None or not runs:
        return bool(runs) and jobs != 1
    files = (file for run in runs for file in files_of(run, policy.input))
    sizes = (Path(file).stat().st_size for file in files if os.path.isfile(file))  # noqa: PTH113
    return any(map(is_url, runs)) or sum(sizes) > _WORTH_A_POOL_BYTES


def _is_saved_by_step(run: str, policy: Policy) -> bool:
    return any(place_of(file).below for file in files_of(run, policy.input)[1:2])


def _lint_batch(job: Job, paths: Sequence[str]) -> Iterator[Result]:
    for path in paths:
        yield _lint_one(job, path)
        gc.collect(0)  # The run's rollouts and tasks refer to each other.


def _lint_one(job: Job, path: str) -> Result:
    try:
        return lint_run(job, path)
    except EnvlintError as error:
        if job.folder and error.where and not Path(path).is_absolute():
            file = error.where.file.removeprefix(job.folder.rstrip(os.sep) + os.sep)
            return _failure(path, EnvlintError(error.message, error.where._replace(file=file)))
        return _failure(path, error)


def _failure(path: str, error: EnvlintError) -> RunError:
    names_the_run = error.where is not None and error.where.file == path
    return RunError(path, one_line(str(error) if names_the_run else f"{path}: {error}"))


def _lost(path: str, cause: str) -> RunError:
    return _failure(path, EnvlintError(cause))


def with_baseline(job: Job, path: str, runs: Sequence[str]) -> Job:
    """`runs` are those that will be compared with it, as far as they are known."""
    from envlint.engine.baseline import Baselines, identity_of

    found = search(path, job.policy.input)
    partners = partners_among(list(found.runs), job.policy.input)
    earlier = without_partners(found.runs or found.look_alikes, partners)
    if not earlier:
        raise EnvlintError("the baseline holds no run", Location(path))
    if len(earlier) == 1 and (len(runs) <= 1 or path == STDIN):
        run = earlier[0]
        held, identity = read_baseline(job, run, runs[0] if runs else run)
        is_named = os.path.normpath(path) in map(os.path.normpath, (run, beside(run, "")))
        only = Baselines([identity], held=held, is_chosen=is_named and len(runs) <= 1)
        return job._replace(baseline=only)
    known, failures = [], []
    for run in earlier:
        try:
            with measured(run, job.policy.measure(run), job.policy.input) as document:
                known.append(identity_of(run, document))
        except EnvlintError as error:  # The change that mends this run must be able to pass.
            failures.append(error)
    if not known:
        raise failures[0]
    return job._replace(baseline=Baselines(known, [str(each) for each in failures]))
