"""Find the runs in a folder, a tree or a remote store, and open all the files of one."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from math import inf
from pathlib import Path, PurePosixPath

from envlint.errors import EnvlintError
from envlint.patterns import pattern
from envlint.readers.files import (
    STDIN,
    as_saved,
    beside,
    exists,
    filesystem,
    is_url,
    name_of,
    read_json,
    reading,
    within,
    without_suffix,
)
from envlint.readers.layout import (
    RESULT_FILE,
    SIMULATIONS_INDEX,
    in_order,
    is_result_file,
    place_of,
)
from envlint.readers.registry import (
    NOT_NAMED_AS_ONE,
    Classification,
    FileKind,
    Inputs,
    as_found,
    classify,
    is_candidate,
    open_run,
)
from envlint.readers.transcript import Transcript
from envlint.readers.values import MALFORMED
from envlint.records import Record

_NEVER_SEARCHED = frozenset({"node_modules", "site-packages", "__pycache__"})
_OF_A_VENV = frozenset({"bin", "include", "lib", "lib64", "share", "Include", "Lib", "Scripts"})
_NAMES_A_FILE = pattern(
    r"(?i)\.(jsonl?|ndjson|parquet|csv|tsv|xlsx|arrow|eval|gz|zstd?|bz2|xz)(\?|$)"
)
_ROTATED = pattern(r"[.-]\d[\d_-]*(\.(gz|zstd?|bz2|xz))?")
_SIMULATION = pattern(r"(.*/)?simulations/[^/]+\.json")

# prime-rl's notes on its traces, and those that are not finished; and the files of `--judge-dir`.
_NOT_ROLLOUTS = pattern(r"(^|/)traces/(annotations|live)/|\.[0-9a-f]{12}\.(request|answer)\.json$")


class FoundRuns(Record):
    runs: dict[str, list[str]]  # the files of each, in order
    look_alikes: dict[str, str]  # files that are not linted, and why not


def search(path: str, inputs: Inputs = as_found) -> FoundRuns:
    """What lies below a folder. Any other path is taken to be a run itself."""
    if _is_job_result(path) or _is_index_of_simulations(path, inputs):
        path = within(beside(path, ""), "")
    if not is_folder(path):
        return FoundRuns({path: _with_rotated(path, inputs)}, {})
    files, unlisted = files_below(path)
    found = _gather(path, files, inputs)
    # Opening these fails in turn, so a folder that cannot be listed is reported, not passed over.
    return found._replace(runs=dict(sorted((found.runs | {f: [f] for f in unlisted}).items())))


def find_runs(path: str, inputs: Inputs = as_found) -> list[str]:
    return list(search(path, inputs).runs)


def files_of(run: str, inputs: Inputs = as_found) -> list[str]:
    """A run's files in order."""
    if is_folder(run):
        return search(run, inputs).runs.get(within(run, ""), [])
    return _with_rotated(run, inputs)


def runs_with(files: Iterable[str], inputs: Inputs = as_found, any_name: bool = True) -> FoundRuns:
    """The whole runs that some local files belong to. Without `any_name`, as a search finds."""
    searched, is_job = cache(partial(search, inputs=inputs)), cache(_is_job_result)
    runs: dict[str, list[str]] = {}
    look_alikes: dict[str, str] = {}
    for file in map(Path, files):
        job = next((str(each) for each in file.parents if is_job(str(each / RESULT_FILE))), None)
        if job:
            found = searched(job)
        elif below := Path(place_of(str(file)).below).parts:
            found = searched(os.path.normpath(file.joinpath(*[".."] * len(below))))
        elif file.parent.name == "simulations":
            found = searched(os.path.normpath(file.parent.parent))
        else:
            found = _gather(str(file.parent), [file.name], inputs)
        name = os.path.normpath(file)
        runs |= {run: parts for run, parts in found.runs.items() if run == job or name in parts}
        if any_name and found.look_alikes.get(name) == NOT_NAMED_AS_ONE:
            runs[name] = [name]
        elif name in found.look_alikes:
            look_alikes[name] = found.look_alikes[name]
    return FoundRuns(runs, look_alikes)


def without_repeats(paths: Iterable[str]) -> list[str]:
    """Each file once, under its first spelling."""
    first: dict[str, str] = {}
    for path in paths:
        first.setdefault(path if is_url(path) else os.path.realpath(path), path)
    return list(first.values())


def _gather(top: str, files: Sequence[str], inputs: Inputs) -> FoundRuns:
    """`files` are paths from `top`."""
    trials = _trials(top, files, inputs)
    # Whatever else lies in a trial's folder is the agent's work.
    others = [
        file for file in files if not trials or trials.isdisjoint(PurePosixPath(file).parents)
    ]
    simulations = _simulations(top, others, inputs)
    taken = {each for parts in simulations.values() for each in parts}
    runs, look_alikes = _by_series(top, [file for file in others if file not in taken], inputs)
    for run in [run for run, parts in runs.items() if parts[0].endswith(".arrow")]:
        folder = within(beside(runs[run][0], ""), "")
        if shards := _shards_in(folder):  # An earlier save may have left others behind.
            del runs[run]
            runs[folder] = shards
    for run in [run for run, parts in runs.items() if parts == [run]]:
        runs[run] = _with_rotated(run, inputs)
        for file in runs[run]:
            look_alikes.pop(file, None)
    for folder, parts in simulations.items():
        runs[within(top, folder)] = [within(top, each) for each in parts]
    for trial in trials:
        job = within(top, "/".join(trial.parent.parts))
        runs.setdefault(job, []).append(as_saved(within(top, str(trial / RESULT_FILE))))
    return FoundRuns(
        {r: parts if r in parts else sorted(parts, key=in_order) for r, parts in runs.items()},
        dict(sorted(look_alikes.items())),
    )


def _by_series(
    top: str, files: Sequence[str], inputs: Inputs
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The runs that the files make by their names and content, and the look-alikes."""
    runs: dict[str, list[str]] = {}
    look_alikes = {}
    named: dict[str, str] = {}  # by run, the first file of the series that trains it
    for series in sorted(_series(top, files), key=len, reverse=True):
        paths = [within(top, each) for each in series]
        verdict, place = _classify_series(paths, inputs), place_of(paths[0])
        is_trained_on = place.below and "/" not in place.below and not place.evaluation
        if verdict.kind == FileKind.RUN and is_trained_on:
            first = named.setdefault(_run_of(top, series[0], verdict.kind), series[0])
            if first != series[0]:  # Such as qwen_step_1.jsonl beside llama_step_1.jsonl.
                why = f"it is not named like {first}, so it may be another run; lint it by itself"
                verdict = Classification(FileKind.LOOK_ALIKE, why)
        if verdict.kind == FileKind.LOOK_ALIKE:
            rest = f" (and so for {len(series) - 1} more like it)" if series[1:] else ""
            look_alikes[paths[0]] = verdict.why_not + rest
        elif verdict.kind != FileKind.OTHER:
            for file in series:
                runs.setdefault(_run_of(top, file, verdict.kind), []).append(within(top, file))
    # One step is simply a file.
    return {run if parts[1:] else parts[0]: parts for run, parts in runs.items()}, look_alikes


def _trials(top: str, files: Sequence[str], inputs: Inputs) -> set[PurePosixPath]:
    """The folders of Harbor's trials. Within a job, even one whose result is broken is a trial."""
    results = {PurePosixPath(f).parent: within(top, f) for f in files if is_result_file(f)}
    jobs, trials = set(), set()
    for folder, path in sorted(results.items()):
        if folder.parent not in jobs and _is_job_result(path):
            jobs.add(folder)
        elif folder.parent in jobs or classify(path, inputs(path)).format == "harbor":
            trials.add(folder)
    return trials


def _is_job_result(path: str) -> bool:
    """Whether a file is a job's own result, which only counts the trials beside it."""
    if is_result_file(path):
        with suppress(EnvlintError, *MALFORMED):
            job = read_json(as_saved(path))
            return "n_total_trials" in job and "stats" in job
    return False


def _shards_in(folder: str) -> list[str]:
    """Those that `datasets` lists for the table that it saved there."""
    with suppress(EnvlintError, LookupError, TypeError, *MALFORMED):
        state = read_json(within(folder, "state.json"))
        names = (PurePosixPath(each["filename"]).name for each in state["_data_files"])
        return [within(folder, each) for each in names]
    return []


def _simulations(top: str, files: Sequence[str], inputs: Inputs) -> dict[str, list[str]]:
    """By folder, the files of each run of tau2-bench that has one for each simulation."""
    found: dict[str, list[str]] = {}
    for file in files:
        if is_one := _SIMULATION.fullmatch(without_suffix(file)):
            found.setdefault(is_one[1] or "", []).append(file)
    return {
        folder: parts
        for folder, parts in found.items()
        if f"{folder}{SIMULATIONS_INDEX}" in map(without_suffix, files)
        and _classify_series([within(top, each) for each in parts], inputs).format == "tau2-bench"
    }


def _is_index_of_simulations(path: str, inputs: Inputs) -> bool:
    folder = beside(path, "")
    if name_of(path) != SIMULATIONS_INDEX or not exists(beside(path, "simulations")):
        return False
    return "" in _simulations(folder, files_below(folder)[0], inputs)


def _with_rotated(file: str, inputs: Inputs) -> list[str]:
    """A log, after the files that hold its earlier steps, such as `rollouts.jsonl.1`."""
    folder, name = os.path.split(file)
    try:
        names = [each for each in os.listdir(folder or ".") if each.startswith(name)]  # noqa: PTH208
    except (OSError, ValueError):
        return [file]
    rotated = [file + end for each in names if _ROTATED.fullmatch(end := each[len(name) :])]
    if not rotated or not Path(file).is_file():
        return [file]
    steps = {each: first_of(each, inputs) for each in (file, *rotated)}
    starts = {each: row.step for each, row in steps.items() if row and row.step is not None}
    # A second download is named alike, and begins at the same step.
    earlier = [each for each in starts if starts[each] < starts.get(file, inf)]
    is_stepless = steps[file] is not None and file not in starts
    return [file] if is_stepless else [*sorted(earlier, key=starts.__getitem__), file]


def first_of(file: str, inputs: Inputs) -> Transcript | None:
    """A file's first rollout, if it can be read."""
    with suppress(EnvlintError, OSError), open_run(file, inputs(file)) as reader:
        return next(iter(reader), None)
    return None


def _series(top: str, files: Sequence[str]) -> Iterable[list[str]]:
    """The files that may be runs, with those together that differ only in their step."""
    series: dict[str, dict[str, str]] = {}
    for file in sorted(filter(is_candidate, files), key=in_order):
        path = within(top, file)
        if _NOT_ROLLOUTS.search(file) or _repeats_others(path):
            continue
        below, alike = (place := place_of(path)).below, place.series
        key = f"{file.removesuffix(below) if file.endswith(below) else ''}|{alike}"
        # A step that is being compressed is there in both forms.
        series.setdefault(key if below else file, {}).setdefault(without_suffix(file), file)
    return (list(each.values()) for each in series.values())


def _repeats_others(path: str) -> bool:
    """prime-rl saves every trace in `all`, and those that it trains on again in `effective`."""
    folder, name = os.path.split(path)
    whole = beside(folder, f"all/{without_suffix(name)}")
    return folder.endswith("effective") and exists(as_saved(whole))


def _classify_series(files: Sequence[str], inputs: Inputs) -> Classification:
    verdicts = []
    # The first steps may be empty, and the last may be half written.
    for file in dict.fromkeys([*files[:2], files[len(files) // 2], files[-1]]):
        if (verdict := classify(file, inputs(file))).kind in (FileKind.RUN, FileKind.LOG):
            return verdict
        verdicts.append(verdict)
    return next((each for each in verdicts if each.kind == FileKind.LOOK_ALIKE), verdicts[0])


def _run_of(top: str, file: str, kind: FileKind) -> str:
    """A run's folder is never above the one that is searched."""
    below = place_of(within(top, file)).below if kind == FileKind.RUN else ""
    names = file.split("/")
    return within(top, "/".join(names[: -len(below.split("/"))] if below else names))


def is_folder(path: str) -> bool:
    if not is_url(path):
        return path != STDIN and os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises on a bad name)
    # Asking would take the right to list a bucket, or a download of the whole file.
    if _NAMES_A_FILE.search(path):
        return False
    with reading(path):
        store, inside = filesystem(path)
        if path.endswith("/"):
            return bool(store.isdir(inside))
        about = store.info(inside)
        return bool(about["type"] == "directory" or about.get("mimetype") == "text/html")


def is_searched(folder: str) -> bool:
    """Hidden folders and installed packages hold other people's runs. ART hides the user's own."""
    return folder == ".art" or not (folder.startswith(".") or folder in _NEVER_SEARCHED)


def files_below(top: str) -> tuple[list[str], list[str]]:
    """The files, by their paths from `top` with slashes; and the folders that cannot be listed."""
    if is_url(top):
        return _remote(top), []
    found: list[str] = []
    unreadable: list[OSError] = []
    above: dict[str, frozenset[str]] = {}  # the real folders on the way to each; a link can loop
    for folder, folders, files in os.walk(top, onerror=unreadable.append, followlinks=True):
        real, before = os.path.realpath(folder), above.get(str(Path(folder).parent), frozenset())
        if real in before:
            folders.clear()
            continue
        above[str(Path(folder))] = before | {real}
        installed = _OF_A_VENV if "pyvenv.cfg" in files and _is_venv(folder) else ()
        folders[:] = sorted(each for each in folders if is_searched(each) and each not in installed)
        lead = "".join(f"{name}/" for name in Path(folder).relative_to(top).parts)
        found += (lead + file for file in files)
    return found, [error.filename for error in unreadable]


def _is_venv(folder: str) -> bool:
    with suppress(OSError):
        return b"home =" in Path(folder, "pyvenv.cfg").read_bytes()
    return False


def _remote(url: str) -> list[str]:
    with reading(url):
        store, inside = filesystem(url)
        below = [found.removeprefix(inside.rstrip("/")).lstrip("/") for found in store.find(inside)]
    return [each for each in below if all(map(is_searched, each.split("/")[:-1]))]
