"""The folder of one run: what vf-eval saved, and what it logged."""

import json
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from envlint.audit.request import GenerationRequest
from envlint.graders.process import log_lines, log_matches, stated_cause
from envlint.paths import replacing
from envlint.readers.registry import open_run
from envlint.readers.values import MALFORMED, Json, dig, error_text, mapping, number
from envlint.safe_text import start_of

LOG = "vf-eval.log"
SOURCE_DIGEST = "source.sha256"
_FAILED_ROWS = "failed-rollouts.txt"
_V1_RESULTS = "run/traces.jsonl"
_RESULTS_FILES = ("evals/*/*/results.jsonl", _V1_RESULTS)
_REWARD_ERROR = re.compile(r"Error calling (?:group )?reward function (.*)")
# The client's errors for no connection, a refused key or model, no quota, a 429 and a 5xx.
_ENDPOINT_FAILURE = re.compile(
    r"ModelError -> (APIConnection|APITimeout|APIStatus|Authentication|PermissionDenied|NotFound"
    r"|RateLimit|InternalServer|Overloaded|ServiceUnavailable)Error"
)
# The driver prints these lines, except that v1's vf-eval logs the planned size itself.
_PLAN = re.compile(r"\brunning (\d+)x(\d+) rollouts")
_TASK = re.compile(r"\[task (\S+)\] Error calling ")
_NOTE = re.compile(r"^envlint: note: (.*)")


def results_file(folder: Path) -> Path | None:
    return next((path for pattern in _RESULTS_FILES for path in folder.glob(pattern)), None)


def is_v1(folder: Path) -> bool:
    return (folder / _V1_RESULTS).exists()


def count_finished(folder: Path) -> int:
    return sum(line.endswith("\n") for line in _row_lines(folder))


def has_errors(folder: Path) -> bool:
    return any(_has_error(row) for _, row in _rows(folder))


def refusal_of_every_rollout(folder: Path) -> str:
    """The first rollout's error if the endpoint gave no reply to any of them, or else nothing."""
    if not (path := results_file(folder)) or not all(_was_refused(row) for _, row in _rows(folder)):
        return ""
    with open_run(str(path)) as reader:
        return next((each.error_message or each.error or "" for each in reader), "")


def discard_if_all_failed(folder: Path) -> bool:
    """Or a resumed run would keep those failures that it takes for the environment's own."""
    all_failed = all(_has_error(row) for _, row in _rows(folder))
    if all_failed and (path := results_file(folder)):
        path.replace(folder / _FAILED_ROWS)
    return all_failed


def ran_past_cap(folder: Path, cap: float) -> bool:
    """Whether the endpoint counted more tokens in some reply than it was told to allow."""
    # The count may include the token that ends the reply.
    return any(
        tokens > allowed + 1 for _, row in _rows(folder) for tokens, allowed in _lengths(row, cap)
    )


def count_reusable(folder: Path) -> int:
    """How many finished rollouts need not be run again."""
    return sum(not _needs_rerun(row) for _, row in _rows(folder))


def saved_source_digest(folder: Path) -> str | None:
    """The digest of the environment's code when the run began."""
    return (folder / SOURCE_DIGEST).read_text() if (folder / SOURCE_DIGEST).exists() else None


def planned_rollouts(folder: Path) -> int | None:
    """Known once the environment has loaded: a dataset may be smaller than was asked for."""
    return next((int(each[1]) * int(each[2]) for each in log_matches(folder / LOG, _PLAN)), None)


def notes(folder: Path) -> list[str]:
    return list(dict.fromkeys(each[1] for each in log_matches(folder / LOG, _NOTE)))


def reward_errors(folder: Path) -> list[str]:
    return [error_text(each[1]) or "" for each in log_matches(folder / LOG, _REWARD_ERROR)]


def cause_of_failure(folder: Path, code: int) -> str:
    """The cause that the driver gave, or else the log's last line."""
    if cause := stated_cause(folder / LOG):
        return cause
    if code < 0:
        return f"vf-eval was killed by signal {-code}"
    last = deque(filter(None, map(str.strip, log_lines(folder / LOG))), maxlen=1)
    return start_of(": ".join([f"vf-eval exited with code {code}", *last]), 600)


def metadata(rows: Path) -> Json:
    """A legacy run's summary. Empty for v1, or if vf-eval was killed while writing it."""
    try:
        return mapping(json.loads(rows.with_name("metadata.json").read_bytes()))
    except (FileNotFoundError, *MALFORMED):
        return {}


def prepare_resume(folder: Path, rollouts: int) -> Path | None:
    """Drop the rows that must be run again. Returns the run to resume, if any are left."""
    if not (path := results_file(folder)):
        return None
    kept = [(line, row) for line, row in _rows(folder) if not _needs_rerun(row)]
    if path.name == "results.jsonl":
        if not metadata(path):
            return None
        # A task's rollouts are scored together, so it is kept whole or not at all.
        sizes = Counter(str(row.get("example_id")) for _, row in kept)
        complete = {task for task, size in sizes.items() if size >= rollouts}
        kept = [(line, row) for line, row in kept if str(row.get("example_id")) in complete]
        _keep_reward_errors_of(complete, folder)
    with replacing(path) as file:
        file.writelines(line for line, _ in kept)
    return path.parent if kept else None


def _keep_reward_errors_of(tasks: set[str], folder: Path) -> None:
    with replacing(folder / LOG) as file:
        for line in log_lines(folder / LOG):
            if not (found := _TASK.search(line)) or found[1] in tasks:
                file.write(line)


def redact_api_key(folder: Path, request: GenerationRequest) -> None:
    """Endpoints echo a key in their errors, and vf-eval saves those as they are."""
    for path in list(folder.rglob("*")):
        if path.is_file() and not path.is_symlink():
            text = path.read_bytes().decode(errors="surrogateescape")
            if (clean := request.redact_key(text)) != text:
                with replacing(path) as file:
                    file.write(clean)


def _row_lines(folder: Path) -> Iterator[str]:
    if path := results_file(folder):
        with path.open(encoding="utf-8", errors="replace", newline="\n") as file:
            yield from file


def _rows(folder: Path) -> Iterator[tuple[str, Json]]:
    """Each line and its parsed row, without any line that was only partly written."""
    for line in _row_lines(folder):
        with suppress(*MALFORMED):
            if line.endswith("\n"):
                yield line, mapping(json.loads(line))


def _lengths(row: Json, cap: float) -> Iterator[tuple[float, float]]:
    """Each reply's tokens and its cap. A legacy row has only a sum, which gives their mean."""
    for call in (each for trace in row.get("traces") or () for each in trace.get("calls") or ()):
        if own_cap := number(dig(call, "sampling", "max_tokens")):
            yield number(dig(call, "usage", "completion_tokens")) or 0, own_cap
    roles = [dig(each, "role") for each in row.get("completion") or ()]
    if turns := roles.count("assistant"):
        yield (number(dig(row, "token_usage", "output_tokens")) or 0) / turns, cap


def _has_error(row: Json) -> bool:
    return bool(row.get("error")) or row.get("ok") is False


def _was_refused(row: Json) -> bool:
    """Whether the rollout's first request ended in an error of the model's client."""
    if traces := row.get("traces"):
        return all(
            each.get("stop_condition") == "provider_error" and not each.get("nodes")
            for each in traces
        )
    chain = str(mapping(row.get("error")).get("error_chain_str"))
    return chain.startswith("ModelError -> ") and not row.get("completion")


def _needs_rerun(row: Json) -> bool:
    """Whether a resumed run must replace this rollout.

    A legacy run replaces only the endpoint's failures, because an error of the environment's own
    is a result. v1 marks every errored rollout `ok: false`, and its vf-eval runs them all again.
    """
    chain = str(mapping(row.get("error")).get("error_chain_str"))
    return row.get("ok") is False or bool(_ENDPOINT_FAILURE.match(chain))
