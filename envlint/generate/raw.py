"""The folder of one run: what vf-eval saved, and what it logged."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from envlint.generate.request import Request
from envlint.home import replacing
from envlint.runs.values import MALFORMED, Json, error_text, mapping
from envlint.text import start_of

LOG = "vf-eval.log"
_ROWS = ("evals/*/*/results.jsonl", "run/traces.jsonl")
_REWARD_ERROR = re.compile(r"Error calling (?:group )?reward function (.*)")
# driver.py logs these; for v1, vf-eval logs the plan itself.
_PLAN = re.compile(r"\brunning (\d+)x(\d+) rollouts")
_RELEASE = re.compile(r"^envlint: verifiers (\S+)")
_NOTE = re.compile(r"^envlint: note: (.*)")
_CAUSE = re.compile(r"^envlint: stopped: (.*)")


def rows_file(folder: Path) -> Path | None:
    return next((path for pattern in _ROWS for path in folder.glob(pattern)), None)


def finished(folder: Path) -> int:
    return sum(line.endswith("\n") for line in _row_lines(folder))


def has_errors(folder: Path) -> bool:
    return not all(map(_succeeded, _row_lines(folder)))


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


def prepare_resume(folder: Path) -> Path | None:
    """Keep the rows that finished without an error. Gives the run to resume, if there are any.

    v1 does this itself. The legacy API would keep the rows that a dead endpoint spoiled.
    """
    if not (rows := rows_file(folder)):
        return None
    if rows.name == "results.jsonl" and not metadata(rows):
        return None
    kept = list(filter(_succeeded, _row_lines(folder)))
    with replacing(rows) as file:
        file.writelines(kept)
    return rows.parent if kept else None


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


def _succeeded(line: str) -> bool:
    try:
        row = mapping(json.loads(line))
    except MALFORMED:
        return False
    return line.endswith("\n") and not row.get("error") and row.get("ok") is not False


def _logged(folder: Path, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    return filter(None, map(pattern.search, _log_lines(folder)))


def _log_lines(folder: Path) -> Iterator[str]:
    with (folder / LOG).open(encoding="utf-8", errors="replace") as file:
        yield from file
