"""What a file's path tells: the run that it is a part of, its step, and if it is an evaluation."""

import os
import posixpath
import re
from pathlib import Path

from envlint.patterns import pattern
from envlint.readers.files import is_url, name_of, without_suffix
from envlint.records import Record

RESULT_FILE = "result.json"  # of a trial or a job of Harbor
SIMULATIONS_INDEX = "results.json"  # of a run of tau2-bench

_STEP = r"[_=-]?(?<!\d)(?P<step>\d{1,7})"
_TABLE = r"\.(jsonl|ndjson|parquet|csv|tsv|xlsx)"
_RANK = r"(rank|worker|proc|gpu|node|shard|part)[_=-]?\d+"
_EVAL = r"eval|evaluation|val|valid|validation|test"
_LEAD = r"([\w.=-]+[_.-])?"
_TAIL = rf"([_.-]({_RANK}|of[_-]\d+|train|{_EVAL}))*"
_STEP_WORD = r"(global[_-]?)?(step|iter|iteration)"
_INSIDE = rf"/(({_RANK}|train|{_EVAL}|all|effective)/)*[^/]+"
_ROLLOUTS = "rollouts?|completions|generations|trajectories"

# Each matches the part of a path that lies below the folder of a run with several files.
# It is marked if such files could as well be several runs.
_LAYOUTS = {
    pattern(rf"(?:^|(?<=/))(?:rank[_=-]?\d+/)?(?:{layout})$", re.IGNORECASE): is_doubtful
    for layout, is_doubtful in {
        r"(?<=stream/)\d+\.jsonl": False,  # prime-rl's chunks, which hold every step
        rf"(eval-)?rollout/{_STEP}/\d+\.jsonl": False,  # AReaL's files are groups.
        rf"({_RANK}/)?{_STEP_WORD}{_STEP}(_evals)?{_INSIDE}": False,
        rf"({_RANK}/)?(checkpoint|ckpt){_STEP}{_INSIDE}": True,
        rf"({_RANK}/)?{_LEAD}{_STEP_WORD}{_STEP}([_.-][^/]*)?"
        rf"(\.json|{_TABLE})": False,
        rf"(\w+_)?completions{_STEP}(\.json|\.parquet)": False,
        rf"{_LEAD}({_ROLLOUTS}){_TAIL}{_STEP}{_TAIL}{_TABLE}": True,
        rf"(?![_=-]){_STEP}{_TAIL}{_TABLE}": False,
        rf"{_LEAD}rank[_=-]?\d+(_of_\d+)?([_.-][a-z_]+|/[^/]+)?{_TABLE}": True,
        rf"{_LEAD}({_ROLLOUTS})[_.-]{_RANK}{_TAIL}{_TABLE}": True,
        r"[^/]+_\d+_[0-9a-f]+\.table\.json": False,  # W&B's number is not the step.
        r"data-\d+-of-\d+\.arrow": False,  # as `datasets` saves a table
    }.items()
}
# Most paths have no such number, and the layouts take 5 ms to compile.
_NUMBERED = pattern(r"(?i)(step|iter|iteration|checkpoint|ckpt|rank)[_=-]?\d|\d[^/]*$")
# Besides the step, what differs between the files of one run. Any other number names another run.
_OF_A_PART = pattern(rf"(?i)(?:{_RANK}|epoch[_=-]?\d+|\d{{6,}}|\d+_[0-9a-f]+(?=\.table)|\d+-of-)")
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
    is_doubtful: bool = False
    series: str = ""  # `below`, in a form that all the files of its kind in one run share


def place_of(path: str) -> Place:
    whole = path if is_url(path) else Path(os.path.abspath(path)).as_posix()  # noqa: PTH100
    name = whole.rpartition("/")[2]
    for layout, is_doubtful in _LAYOUTS.items() if _NUMBERED.search(whole) else ():
        if found := layout.search(without_suffix(whole)):
            below, step = whole[found.start() :], found.groupdict().get("step")
            folder = whole[: found.start()].rstrip("/").rpartition("/")[2]
            is_evaluation = bool(
                _NAMES_EVALUATION.search(below)
                or (step and "/" not in below and _EVALUATION_FOLDER.fullmatch(folder))
            )
            is_training = not is_evaluation and bool(_NAMES_TRAINING.search(folder))
            number = int(step) if step else None
            return Place(below, number, is_evaluation, is_training, is_doubtful, _series(found))
    return Place(evaluation=bool(_NAMES_EVALUATION.search(name)))


def _series(found: re.Match[str]) -> str:
    if "/" in found[0] or found[0].partition(".")[0].isdecimal():
        return re.sub(r"\d+", "#", found[0])
    start, end = found.span("step") if "step" in found.groupdict() else (found.end(),) * 2
    return _OF_A_PART.sub("#", f"{found.string[found.start() : start]}#{found.string[end:]}")


def is_of_a_rank(name: str) -> bool:
    return re.search(_RANK, name, re.IGNORECASE) is not None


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
    return name_of(path) == RESULT_FILE


def in_order(path: str) -> list[tuple[int, str]]:
    """A key that sorts step_9 before step_10."""
    return [(len(each) * each.isdecimal(), each) for each in re.split(r"0*(\d+)", path)]
