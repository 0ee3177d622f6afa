"""The folder of one run: what vf-eval saved, and what it logged."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from envlint.atomic_write import replacing
from envlint.formatting import start_of
from envlint.generate.request import Request
from envlint.runs.values import MALFORMED, Json, error_text, mapping

LOG = "vf-eval.log"
SOURCE = "source.sha256"
_ROWS = ("evals/*/*/results.jsonl", "run/traces.jsonl")
_REWARD_ERROR = re.compile(r"Error calling (?:group )?reward function (.*)")
# The client's errors for no connection, a refused key or model, no quota, a 429 and a 5xx.
_ENDPOINT_FAILURE = re.compile(
    r"ModelError -> (APIConnection|APITimeout|APIStatus|Authentication|PermissionDenied|NotFound"
    r"|RateLimit|InternalServer|Overloaded|ServiceUnavailable)Error"
)
# driver.py logs these; for v1, vf-eval logs the plan itself.
_PLAN = re.compile(r"\brunning (\d+)x(\d+) rollouts")
_TASK = re.compile(r"\[task (\S+)\] Error calling ")
_RELEASE = re.compile(r"^envlint: verifiers (\S+)")
_NOTE = re.compile(r"^envlint: note: (.*)")
_CAUSE = re.compile(r"^envlint: stopped: (.*)")


def rows_file(folder: Path) -> Path | None:
    return next((path for pattern in _ROWS for path in folder.glob(pattern)), None)


def finished(folder: Path) -> int:
    return sum(line.endswith("\n") for line in _row_lines(folder))


def has_errors(folder: Path) -> bool:
    return any(row.get("error") or _is_spoiled(row) for _, row in _rows(folder))


def unspoiled(folder: Path) -> int:
    return sum(not _is_spoiled(row) for _, row in _rows(folder))


def source(folder: Path) -> str | None:
    """The digest of the environment's code when the run began."""
    return (folder / SOURCE).read_text() if (folder / SOURCE).exists() else None


def planned(folder: Path) -> int | None:
    """Known once the environment has loaded: a dataset may be smaller than was asked for."""
    return next((int(each[1]) * int(each[2]) for each in _logged(folder, _PLAN)), None)


def release(folder: Path) -> str | None:
    return next((each[1] for each in _logged(folder, _RELEASE)), None)


def notes(folder: Path) -> list[str]:
    return list(dict.fromkeys(each[1] for each in _logged(folder, _NOTE)))


def reward_errors(folder: Path) -> list[str]:
    return [error_text(each[1]) or "" for each in _logged(folder, _REWARD_ERROR)]


def cause_of_failure(folder: Path, code: int) -> str:
    """The last attempt's own words, or else the end of its log."""
    cause = last = None
    for line in _log_lines(folder):
        if _RELEASE.match(line):
            cause = None
        elif found := _CAUSE.match(line):
            cause = found[1]
        last = line.strip() or last
    ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
    return start_of(cause or f"vf-eval {ending}" + (f": {last}" if last and code > 0 else ""), 600)


def metadata(rows: Path) -> Json:
    """A legacy run's summary. Empty for v1, or if a kill tore it."""
    try:
        return mapping(json.loads(rows.with_name("metadata.json").read_bytes()))
    except (FileNotFoundError, *MALFORMED):
        return {}


def prepare_resume(folder: Path, rollouts: int) -> Path | None:
    """Drop the rows that must be run again. Gives the run to resume, if any are left."""
    if not (path := rows_file(folder)):
        return None
    kept = [(line, row) for line, row in _rows(folder) if not _is_spoiled(row)]
    if path.name == "results.jsonl":
        if not metadata(path):
            return None
        # A task's rollouts are scored together, so it is kept whole or not at all.
        sizes = Counter(str(row.get("example_id")) for _, row in kept)
        whole = {task for task, size in sizes.items() if size >= rollouts}
        kept = [(line, row) for line, row in kept if str(row.get("example_id")) in whole]
        _keep_reward_errors_of(whole, folder)
    with replacing(path) as file:
        file.writelines(line for line, _ in kept)
    return path.parent if kept else None


def _keep_reward_errors_of(tasks: set[str], folder: Path) -> None:
    with replacing(folder / LOG) as file:
        for line in _log_lines(folder):
            if not (found := _TASK.search(line)) or found[1] in tasks:
                file.write(line)


def remove_key(folder: Path, request: Request) -> None:
    """Endpoints echo a key in their errors, and vf-eval saves those as they are."""
    for path in list(folder.rglob("*")):
        if path.is_file() and not path.is_symlink():
            text = path.read_bytes().decode(errors="surrogateescape")
            if (clean := request.without_key(text)) != text:
                with replacing(path) as file:
                    file.write(clean)


def _row_lines(folder: Path) -> Iterator[str]:
    if path := rows_file(folder):
        with path.open(encoding="utf-8", errors="replace", newline="\n") as file:
            yield from file


def _rows(folder: Path) -> Iterator[tuple[str, Json]]:
    """Each line that a kill did not tear, and what it holds."""
    for line in _row_lines(folder):
        with suppress(*MALFORMED):
            if line.endswith("\n"):
                yield line, mapping(json.loads(line))


def _is_spoiled(row: Json) -> bool:
    """The environment's own errors are results, but v1 runs every errored rollout again."""
    chain = str(mapping(row.get("error")).get("error_chain_str"))
    return row.get("ok") is False or bool(_ENDPOINT_FAILURE.match(chain))


def _logged(folder: Path, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    return filter(None, map(pattern.search, _log_lines(folder)))


def _log_lines(folder: Path) -> Iterator[str]:
    with (folder / LOG).open(encoding="utf-8", errors="replace") as file:
        yield from file
