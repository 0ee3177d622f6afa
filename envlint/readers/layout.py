"""What a file's path tells: the run that it is a part of, its step, and if it is an evaluation."""

import os
import posixpath
import re
from pathlib import Path

from envlint.patterns import pattern
from envlint.readers.files import is_url, without_suffix
from envlint.records import Record

RESULT_FILE = "result.json"  # of a trial or a job of Harbor
SIMULATIONS_INDEX = "results.json"  # of a run of tau2-bench

_STEP = r"[_=-]?(?<!\d)(?P<step>\d{1,7})"
_TABLE = r"\.(jsonl|ndjson|parquet|csv|tsv|xlsx)"
_RANK = r"(rank|worker|proc|gpu|node|shard|part)[_=-]?\d+"
_EVAL = r"eval|evaluation|val|valid|validation|test"
_TAIL = rf"([_.-]({_RANK}|of[_-]\d+|train|{_EVAL}))*"
_STEP_WORD = r"(global[_-]?)?(step|iter|iteration)"
_INSIDE = rf"/(({_RANK}|train|{_EVAL}|all|effective)/)*[^/]+"
_ROLLOUTS = "rollouts?|completions|generations|trajectories"

_AS_STEPS = "with the number in a path as the step"
_AS_RANKS = "each as one rank's share"
# Each matches the part of a path that lies below the folder of a run with several files.
# Where such files could as well be several runs, it has what is assumed of them.
_LAYOUTS = {
    pattern(rf"(?:^|(?<=/))(?:rank[_=-]?\d+/)?(?:{layout})$", re.IGNORECASE): assumed
    for layout, assumed in {
        r"(?<=stream/)\d+\.jsonl": "",  # prime-rl's chunks, which hold every step
        rf"(eval-)?rollout/{_STEP}/\d+\.jsonl": "",  # AReaL's files are groups.
        rf"({_RANK}/)?{_STEP_WORD}{_STEP}(_evals)?{_INSIDE}": "",
        rf"({_RANK}/)?(checkpoint|ckpt){_STEP}{_INSIDE}": _AS_STEPS,
        rf"({_RANK}/)?([\w-]+[_-])?{_STEP_WORD}{_STEP}{_TAIL}(_rollout_summaries|[_-]({_ROLLOUTS}))?"
        rf"(\.json|{_TABLE})": "",
        rf"(\w+_)?completions{_STEP}(\.json|\.parquet)": "",
        rf"([\w-]+[_-])?({_ROLLOUTS}){_TAIL}{_STEP}{_TAIL}{_TABLE}": _AS_STEPS,
        rf"(?![_=-]){_STEP}{_TAIL}{_TABLE}": "",
        rf"([\w-]+[_.-])?rank[_=-]?\d+(_of_\d+)?([_.-][a-z_]+|/[^/]+)?{_TABLE}": _AS_RANKS,
        rf"([\w-]+[_-])?({_ROLLOUTS})[_.-]{_RANK}{_TAIL}{_TABLE}": _AS_RANKS,
        r"[^/]+_\d+_[0-9a-f]+\.table\.json": "",  # W&B's number is not the step.
        r"data-\d+-of-\d+\.arrow": "",  # as `datasets` saves a table
    }.items()
}
# Most paths have no such number, and the layouts take 5 ms to compile.
_NUMBERED = pattern(r"(?i)(step|iter|iteration|checkpoint|ckpt|rank)[_=-]?\d|\d[^/]*$")
_NAMES_EVALUATION = pattern(rf"(^|[/_.-])({_EVAL})s?\d*([/_.-]|$)", re.IGNORECASE)
_NAMES_TRAINING = pattern(r"(^|[/_.-])(train|training|rollouts?)([/_.-]|$)", re.IGNORECASE)
# A project may be called anything, so a folder is held to a stricter pattern than a file is.
_EVALUATION_FOLDER = pattern(
    rf"(?i)(eval|evaluation|val|valid|validation)s?([_-].*)?|.*[_-]({_EVAL})s?([_-](data|dumps?))?"
)


class Place(Record):
    below: str = ""  # the path from its run's folder; empty for a file that is a run by itself
    step: int | None = None
    evaluation: bool = False  # if its rollouts have steps
    training: bool = False  # its folder is named as that of the rollouts that are trained on
    assumed: str = ""


def place_of(path: str) -> Place:
    whole = path if is_url(path) else Path(os.path.abspath(path)).as_posix()  # noqa: PTH100
    name = whole.rpartition("/")[2]
    for layout, assumed in _LAYOUTS.items() if _NUMBERED.search(whole) else ():
        if found := layout.search(without_suffix(whole)):
            below, step = whole[found.start() :], found.groupdict().get("step")
            folder = whole[: found.start()].rstrip("/").rpartition("/")[2]
            is_evaluation = bool(
                _NAMES_EVALUATION.search(below)
                or (step and "/" not in below and _EVALUATION_FOLDER.fullmatch(folder))
            )
            is_training = not is_evaluation and bool(_NAMES_TRAINING.search(folder))
            return Place(below, int(step) if step else None, is_evaluation, is_training, assumed)
    return Place(evaluation=bool(_NAMES_EVALUATION.search(name)))


def without_split(name: str) -> str:
    """What `math_train` and `math_val` have in common."""
    return "".join(
        word
        for word in re.split(r"[_.-]", name.lower())
        if not (_NAMES_EVALUATION.match(word) or _NAMES_TRAINING.match(word))
    )


def name_within(folder: str, file: str) -> str:
    return posixpath.relpath(file.replace(os.sep, "/"), folder.replace(os.sep, "/"))


def path_of(run: str, name: str) -> str:
    """The reverse of `name_within`. A name may lead out of the run, even if that is a file."""
    scheme, separator, path = run.rpartition("://")
    return scheme + separator + posixpath.normpath(posixpath.join(path, name)) if name else run


def is_result_file(path: str) -> bool:
    return without_suffix(path.replace("\\", "/").rpartition("/")[2]) == RESULT_FILE


def in_order(path: str) -> list[tuple[int, str]]:
    """A key that sorts step_9 before step_10."""
    return [(len(each) * each.isdecimal(), each) for each in re.split(r"0*(\d+)", path)]
