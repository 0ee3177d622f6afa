"""Whether a file that nobody named is a run: by its name if that settles it, or by its start."""

import re
from contextlib import ExitStack
from enum import Enum, auto
from pathlib import Path

from envlint.errors import EnvlintError
from envlint.patterns import pattern
from envlint.readers.containers.registry import open_table
from envlint.readers.files import SAMPLED_BYTES, is_url, open_bytes, without_suffix
from envlint.readers.layout import place_of
from envlint.readers.refusals import NotARun, Refused, Unmapped
from envlint.readers.registry import AS_FOUND, CACHE, Input, identify, reader_of
from envlint.records import Record


def _names(source: str) -> re.Pattern[str]:
    return pattern(source, re.IGNORECASE)


_ALWAYS_A_RUN = _names(r"results\.jsonl|traces\.jsonl|rollouts\.json")
_USUAL = _names(r".*rollouts.*\.(jsonl?|ndjson|parquet|csv|tsv)|stream\.jsonl|.*\.eval")
_DATA = _names(r".*\.(jsonl?|ndjson|parquet|csv|tsv)")
_SUGGESTIVE = _names(r"(result|trace|rollout|completion|trajector|sample)[^/]*(/[^/]*)?$")
_PACKED = _names(r".*\.(zip|tar|tgz|7z|pt|pkl|bin|xlsx|ods|feather|arrow|jsonl?\W.*|eval\W.*)")
_COPY = _names(r" \(\d+\)\.| copy\b|[_.-](copy|backup|bak|old|orig|filtered)\.")
_SIDE_FILES = _names(
    r"(metadata|config|lock|trainer_state|trajectory.*)\.json|aggregated_results\.jsonl|.*\.tmp"
    r"|.*_(materialized_inputs|failures|aggregate_metrics|reward_profiling)\.jsonl?"
)
# Anyone may keep data in these formats, so that their content alone does not make a run.
_COMMON_FORMATS = (CACHE, "results", "traces", "table")
NOT_NAMED_AS_ONE = "it looks like a run, but is not named as one; name it to lint it"


class FileKind(Enum):
    RUN = auto()  # or a part of one, if its path says so
    LOG = auto()  # always a run by itself
    LOOK_ALIKE = auto()  # not linted, but worth a mention
    OTHER = auto()


class Classification(Record):
    kind: FileKind
    why_not: str = ""
    format: str | None = None


def is_candidate(path: str) -> bool:
    name = _name(path)
    is_packed = _PACKED.fullmatch(name) and _SUGGESTIVE.search(path.replace("\\", "/"))
    is_data = _DATA.fullmatch(name) or _USUAL.fullmatch(name) or is_packed
    return bool(is_data) and not _SIDE_FILES.fullmatch(name) and not name.startswith("._")


def classify(path: str, how: Input) -> Classification:
    name = _name(path)
    if not is_url(path) and Path(path).is_fifo():  # Opening it would wait for a writer.
        return Classification(FileKind.LOOK_ALIKE, "it is a named pipe; name it to lint it")
    if _ALWAYS_A_RUN.fullmatch(name):
        return Classification(FileKind.RUN)
    is_usual = bool(_USUAL.fullmatch(name))
    is_step = place_of(path).below != ""
    if is_step and _COPY.search(name):
        return Classification(
            FileKind.LOOK_ALIKE, "it is named as a copy of another file; name it to lint it"
        )
    is_expected = is_usual or is_step or how != AS_FOUND
    try:
        format_ = _format(path, how, whole=is_usual)
    except NotARun:
        return Classification(FileKind.OTHER)
    except Unmapped as error:
        # Settings are kept in .json files, under any name and beside any run.
        is_table = not name.lower().endswith(".json")
        if is_table and is_usual and how != AS_FOUND:
            return Classification(FileKind.RUN)  # Linting it will report the fault.
        is_near = error.is_near or (is_table and (is_usual or how != AS_FOUND))
        return Classification(FileKind.LOOK_ALIKE if is_near else FileKind.OTHER, error.message)
    except Refused as error:
        return Classification(FileKind.LOOK_ALIKE, error.message)
    except EnvlintError as error:  # Linting it will report the fault.
        if is_usual or (is_expected and name.lower().endswith((".parquet", ".csv", ".tsv"))):
            return Classification(FileKind.RUN)
        is_suggestive = is_expected or _SUGGESTIVE.match(name)
        return Classification(
            FileKind.LOOK_ALIKE if is_suggestive else FileKind.OTHER, error.message
        )
    if format_ in _COMMON_FORMATS and not (is_expected and _DATA.fullmatch(name)):
        return Classification(FileKind.LOOK_ALIKE, NOT_NAMED_AS_ONE)
    return Classification(FileKind.LOG if format_ == "inspect" else FileKind.RUN, format=format_)


def _name(path: str) -> str:
    return without_suffix(path.replace("\\", "/").rpartition("/")[2])


def _format(path: str, how: Input, whole: bool) -> str:
    with open_bytes(path, None if whole else SAMPLED_BYTES) as file, ExitStack() as stack:
        table = open_table(file, path, stack)
        chosen, rows = identify(table, path, how)
        if chosen != CACHE:
            reader_of(table, path, how._replace(format=chosen), rows)
        return chosen if isinstance(chosen, str) else chosen.name
