"""Find the runs in a folder, a tree or a remote store, and the files that make each one."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from envlint.errors import EnvlintError, Location
from envlint.patterns import pattern
from envlint.runs.candidates import Kind, Verdict, examine, is_candidate
from envlint.runs.compression import without_suffix
from envlint.runs.files import beside, exists, is_url
from envlint.runs.layout import in_order, place_of
from envlint.runs.producers.harbor import RESULT_FILE, is_job_result
from envlint.runs.registry import Inputs, as_found
from envlint.runs.walk import files_below, is_folder, within

# prime-rl's notes on its traces, and those that are not finished.
_NOT_ROLLOUTS = pattern(r"(^|/)traces/(annotations|live)/")
_EXAMINED_PER_SERIES = 3


class Found(NamedTuple):
    runs: dict[str, list[str]]  # the files of each, in order
    look_alikes: dict[str, str]  # files that are not linted, and why not


def search(path: str, inputs: Inputs = as_found) -> Found:
    """What lies below a folder. Any other path is taken to be a run itself."""
    if is_job_result(path):
        path = beside(path, "").rstrip("/")
    if not is_folder(path):
        return Found({path: [path]}, {})
    files, unlisted = files_below(path)
    found = _gather(path, files, inputs)
    # Opening these fails in turn, so a folder that cannot be listed is reported, not passed over.
    return found._replace(runs=dict(sorted((found.runs | {f: [f] for f in unlisted}).items())))


def find_runs(path: str, inputs: Inputs = as_found) -> list[str]:
    return list(search(path, inputs).runs)


def find_one_run(path: str, inputs: Inputs = as_found) -> str:
    runs, look_alikes = search(path, inputs)
    found = list(runs or look_alikes)
    if len(found) != 1:
        raise EnvlintError(f"one run is needed here, and this holds {len(found)}", Location(path))
    return found[0]


def files_of(run: str, inputs: Inputs = as_found) -> list[str]:
    """A run's files in order: the run itself, unless it is a folder."""
    return search(run, inputs).runs.get(within(run, ""), []) if is_folder(run) else [run]


def runs_with(files: Iterable[str], inputs: Inputs = as_found) -> Found:
    """The whole runs that some local files belong to, as a search would find them."""
    found = Found({}, {})
    searched: dict[str, Found] = {}
    for file in files:
        job = _job_above(file)
        verdict = (
            examine(file, inputs(file)) if not job and is_candidate(file) else Verdict(Kind.OTHER)
        )
        depth = len(Path(place_of(file).below).parts) if verdict.kind == Kind.RUN else 0
        if verdict.kind == Kind.LOOK_ALIKE:
            found.look_alikes[file] = verdict.why_not
        elif folder := job or (depth and os.path.normpath(Path(file, *[".."] * depth))):
            if folder not in searched:
                searched[folder] = search(folder, inputs)
            runs = searched[folder].runs
            found.runs.update({r: runs[r] for r in runs if r in (folder, os.path.normpath(file))})
        elif verdict.kind != Kind.OTHER:
            found.runs[file] = [file]
    return found


def _job_above(file: str) -> str | None:
    """The Harbor job that has this as its result, a trial's, or a trial's trajectory."""
    is_part = Path(file).name == RESULT_FILE or Path(file).parent.name == "agent"
    folders = Path(file).parents[:5] if is_part else ()
    return next((str(each) for each in folders if is_job_result(str(each / RESULT_FILE))), None)


def without_repeats(paths: Iterable[str]) -> list[str]:
    """Each file once, under its first spelling."""
    first: dict[str, str] = {}
    for path in paths:
        first.setdefault(path if is_url(path) else os.path.realpath(path), path)
    return list(first.values())


def _gather(top: str, files: Sequence[str], inputs: Inputs) -> Found:
    runs: dict[str, list[str]] = {}
    look_alikes = {}
    for series in _series(top, files):
        verdict = _examine_series([within(top, each) for each in series], inputs)
        if verdict.kind == Kind.LOOK_ALIKE:
            rest = f" (and so for {len(series) - 1} more like it)" if series[1:] else ""
            look_alikes[within(top, series[0])] = verdict.why_not + rest
        elif verdict.kind != Kind.OTHER:
            for file in series:
                runs.setdefault(_run_of(top, file, verdict.kind), []).append(within(top, file))
    ordered = {run: sorted(parts, key=in_order) for run, parts in runs.items()}
    # One step is simply a file.
    named = {
        parts[0] if len(parts) == 1 and not parts[0].endswith(RESULT_FILE) else run: parts
        for run, parts in ordered.items()
    }
    return Found(named, look_alikes)


def _series(top: str, files: Sequence[str]) -> Iterable[list[str]]:
    """The files that may be runs, with those together that differ only in their step."""
    series: dict[str, dict[str, str]] = {}
    for file in sorted(filter(is_candidate, files), key=in_order):
        path = within(top, file)
        if _NOT_ROLLOUTS.search(file) or _repeats_others(path):
            continue
        below = place_of(path).below
        pattern_ = re.sub(r"\d+(_[0-9a-f]+(?=\.table))?", "#", without_suffix(below))
        key = f"{file.removesuffix(below) if file.endswith(below) else ''}|{pattern_}"
        # A step that is being compressed is there in both forms.
        series.setdefault(key if below else file, {}).setdefault(without_suffix(file), file)
    return (list(each.values()) for each in series.values())


def _repeats_others(path: str) -> bool:
    """prime-rl saves every trace in `all`, and those that it trains on again in `effective`."""
    folder, name = os.path.split(path)
    return folder.endswith("effective") and exists(beside(folder, f"all/{name}"))


def _examine_series(files: Sequence[str], inputs: Inputs) -> Verdict:
    def verdicts() -> Iterator[Verdict]:
        for file in files[:_EXAMINED_PER_SERIES]:
            yield (verdict := examine(file, inputs(file)))
            if verdict.kind not in (Kind.LOOK_ALIKE, Kind.OTHER):
                return

    return min(verdicts(), key=lambda each: each.kind.value)


def _run_of(top: str, file: str, kind: Kind) -> str:
    """A run's folder is never above the one that is searched."""
    names = file.split("/")
    if kind == Kind.TRIAL and names[-1] == RESULT_FILE and not is_job_result(within(top, file)):
        depth = 2
    else:
        below = place_of(within(top, file)).below if kind == Kind.RUN else ""
        depth = len(below.split("/")) if below else 0
    return within(top, "/".join(names[: max(len(names) - depth, 0)]))
