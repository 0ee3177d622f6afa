"""Open a whole run: all its files, and those of any other run that belongs with it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from envlint.errors import EnvlintError, Location
from envlint.readers.files import STDIN, beside, is_url, reading
from envlint.readers.layout import is_result_file, place_of, without_split
from envlint.readers.registry import Input, Inputs, as_found, identify, open_run, reader_of
from envlint.readers.search import files_of, first_of, search
from envlint.readers.transcript import Reader, Transcript

Partners = Mapping[str, Sequence[str]]  # by run, the others that are read as parts of it


@contextmanager
def open_whole_run(
    path: str, inputs: Inputs = as_found, partners: Sequence[str] = ()
) -> Iterator[Reader]:
    files = [file for run in (path, *partners) for file in files_of(run, inputs)]
    if not files:
        raise EnvlintError("the folder is not itself a run", Location(path))
    if files == [path]:
        with open_run(path, inputs(path)) as reader:
            yield reader
    else:
        from envlint.readers.joined import JoinedReader

        with closing(
            JoinedReader(path, files, lambda file: open_run(file, inputs(file)))
        ) as joined:
            yield joined


@contextmanager
def open_rows(rows: Iterable[Any], name: str, how: Input) -> Iterator[Reader]:
    """Rows that are already in memory. `name` stands for them in errors."""
    from envlint.readers.containers.copied import copy_of

    rows = iter(rows)
    first_row = next(rows, None)
    if not isinstance(first_row, Mapping):
        kind = f"a row must be a dictionary, and the first is a {type(first_row).__name__}"
        raise EnvlintError("there are no rows" if first_row is None else kind, Location(name))
    with copy_of(chain([first_row], rows), name) as table:
        with reading(name):
            chosen, first = identify(table, name, how)
            reader = reader_of(table, "-", chosen, how.fields, first)
        yield reader


def find_one_run(path: str, inputs: Inputs = as_found) -> str:
    return find_one_with_partners(path, inputs)[0]


def find_one_with_partners(path: str, inputs: Inputs) -> tuple[str, Sequence[str]]:
    searched = search(path, inputs)
    partners = partners_among(list(searched.runs), inputs)
    found = without_partners(searched.runs or searched.look_alikes, partners)
    if len(found) != 1:
        raise EnvlintError(f"one run is needed here, and this holds {len(found)}", Location(path))
    return found[0], partners.get(found[0], ())


def without_partners(runs: Iterable[str], partners: Partners) -> list[str]:
    taken = set(chain(*partners.values()))
    return [each for each in runs if each not in taken]


def partners_among(runs: Sequence[str], inputs: Inputs) -> Partners:
    if len(runs) < 2:
        return {}
    # What is not a file or a folder can be read only once.
    saved = (run for run in runs if is_url(run) or (run != STDIN and not Path(run).is_fifo()))
    firsts = {run: files[0] for run in saved if (files := _files_if_any(run, inputs))}
    return _jobs_without_agent(firsts, inputs) | _evaluations(firsts, inputs)


def _files_if_any(run: str, inputs: Inputs) -> list[str]:
    try:
        return files_of(run, inputs)
    except EnvlintError:  # Linting it will report the fault.
        return []


def _jobs_without_agent(firsts: Mapping[str, str], inputs: Inputs) -> dict[str, Sequence[str]]:
    """Harbor's `oracle` job and its `nop` job of one data set, if there is just one of each."""
    jobs: dict[str | None, dict[str, list[str]]] = {}
    for run, file in firsts.items():
        if run != file and is_result_file(file) and (trial := first_of(file, inputs)):
            kind = trial.probe.kind if trial.probe else ""
            jobs.setdefault(trial.env, {}).setdefault(kind, []).append(run)
    pairs = ((each.get("oracle", []), each.get("nop", [])) for each in jobs.values())
    return {oracle[0]: nop for oracle, nop in pairs if len(oracle) == len(nop) == 1}


def _evaluations(firsts: Mapping[str, str], inputs: Inputs) -> dict[str, Sequence[str]]:
    """Evaluations go with the one training run beside them, or else the one that is named alike."""
    neighbours: dict[str, dict[str, str]] = {}  # by folder, the name of each run in it
    for run, file in firsts.items():
        whole = run if is_url(run) else Path(run).resolve().as_posix()
        # A folder with one step's file is known by that file.
        for _ in Path(place_of(file).below).parts if run == file else ():
            whole = beside(whole, "").rstrip("/")
        folder, name = os.path.split(whole.rstrip("/"))
        neighbours.setdefault(folder, {})[run] = name
        if run != file:  # Its evaluations may also lie inside its folder.
            neighbours.setdefault(whole.rstrip("/"), {})[run] = name
    partners: dict[str, Sequence[str]] = {}
    for _, names in sorted(neighbours.items(), reverse=True):  # The nearest first.
        places = [place_of(firsts[run]) for run in names]
        if len(names) < 2 or not any(each.evaluation or each.step is not None for each in places):
            continue
        rows: dict[str, Transcript] = {
            run: row
            for run in names
            if (row := first_of(firsts[run], inputs)) and row.step is not None
        }
        trained = [run for run in rows if not rows[run].evaluation]
        taken = set(chain(*partners.values()))
        for run in (each for each in rows if each not in trained and each not in taken):
            alike = [t for t in trained if without_split(names[t]) == without_split(names[run])]
            if len(chosen := alike or trained) == 1:
                partners[chosen[0]] = [*partners.get(chosen[0], ()), run]
    return partners
