"""What a file's path tells: the run that it is a part of, its step, and if it is an evaluation."""

import os
import re
from pathlib import Path

from envlint.patterns import pattern
from envlint.readers.files import is_url, without_suffix
from envlint.records import Record

RESULT_FILE = "result.json"  # of a trial or a job of Harbor

_STEP = r"(?P<step>\d{1,7})"
_TABLE = r"\.(jsonl|parquet|csv|tsv)"
# Each matches the part of a path that lies below the folder of a run with several files.
_LAYOUTS = [
    pattern(rf"(?:^|(?<=/))(?:{each})$", re.IGNORECASE)
    for each in (
        r"(?<=stream/)\d+\.jsonl",  # prime-rl's chunks, which hold every step
        rf"(global_)?(step|iteration)[_-]?{_STEP}(_evals)?/((train|eval)/(all|effective)/)?[^/]+",
        rf"{_STEP}{_TABLE}",
        rf"(\w+_)?(completions|step|iteration)[_-]?{_STEP}(_rollout_summaries)?(\.json|{_TABLE})",
        r"[^/]+_\d+_[0-9a-f]+\.table\.json",  # W&B's number is not the step.
    )
]
_EVALUATION = pattern(r"(^|/|\d_)(eval|val|validation)s?[_/]", re.IGNORECASE)


class Place(Record):
    below: str = ""  # the path from its run's folder; empty for a file that is a run by itself
    step: int | None = None
    evaluation: bool = False


def place_of(path: str) -> Place:
    whole = path if is_url(path) else Path(os.path.abspath(path)).as_posix()  # noqa: PTH100
    found = next(filter(None, (each.search(without_suffix(whole)) for each in _LAYOUTS)), None)
    if found is None:
        return Place()
    below, step = whole[found.start() :], found.groupdict().get("step")
    folder = whole[: found.start()].rstrip("/").rpartition("/")[2]
    is_evaluation = _EVALUATION.search(below if "/" in below else f"{folder}/{below}")
    return Place(below, int(step) if step else None, bool(step and is_evaluation))


def is_result_file(path: str) -> bool:
    return without_suffix(path.replace("\\", "/").rpartition("/")[2]) == RESULT_FILE


def in_order(path: str) -> list[tuple[int, str]]:
    """A key that sorts step_9 before step_10."""
    return [(len(each) * each.isdecimal(), each) for each in re.split(r"0*(\d+)", path)]
