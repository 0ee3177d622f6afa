"""The files that envlint knows and does not read, each with what to do instead."""

import re
from collections.abc import Collection

from envlint.errors import EnvlintError
from envlint.readers.values import Json, decoded, text

NOT_A_RUN = (
    "not a run: it is neither a table of rollouts nor the log of a producer that envlint knows"
)
_DOCS = "docs/reference/inputs.md"
_PICKLE = (
    "it is a pickle, which can run code when it is loaded, so envlint never opens one; if you "
    f"trust it, write its samples as JSONL yourself ({_DOCS} has a script for slime)"
)
_ARCHIVE = "it is a {} archive; unpack it, and lint the folder"
_SPREADSHEET = "it is a spreadsheet that is not in the .xlsx format; save it as that, or as CSV"
COLUMNAR = (b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")  # parquet, and Arrow's file and stream
ZIP = b"PK\x03\x04"

_BY_START = {
    rb"(?s).{257}ustar[\x00 ]": _ARCHIVE.format("tar"),
    rb"7z\xbc\xaf": _ARCHIVE.format("7z"),
    rb"Rar!\x1a": _ARCHIVE.format("RAR"),
    rb"\x04\x22\x4d\x18": "it is compressed with LZ4; unpack it",
    rb"\x80[\x02-\x05]": _PICKLE,
    rb"\xd0\xcf\x11\xe0": _SPREADSHEET,
    rb"SQLite format 3": "it is an SQLite database; export the table of rollouts as CSV",
    rb"- trajectories:": "it is YAML, as the first releases of ART saved; write one rollout a line",
    rb":W&B": "it is W&B's own log; its tables are in the run's files/media/table folder",
}
_BY_MEMBER = {
    r"(.*/)?data\.pkl": _PICKLE,
    r"xl/workbook\.bin|content\.xml": _SPREADSHEET,
    r"samples/.*_epoch_\d+/sample\.json": "it is an Inspect log in the chunked form, which is "
    "internal to Inspect; lint the log that it was converted from",
}
_BY_KEYS = {
    (
        "doc_id",
        "resps",
        "filtered_resps",
    ): "these are samples of lm-evaluation-harness, which has a "
    "line for each filter, and no replies at all for a multiple-choice task; for a task that "
    f"generates, keep one filter's lines and map them ({_DOCS} has the command)",
    ("tokens", "masks", "scores"): "these are groups of Atropos, with a list for each field; write "
    f"one rollout a line ({_DOCS} has the command)",
    ("trajectories",): "these are groups of trajectories, as older releases of ART saved them; "
    f"write one rollout a line ({_DOCS} has the command)",
    ("step", "input_1", "output_1", "score_1"): "this is verl's W&B table of a few validation "
    "samples; set trainer.validation_data_dir, and lint that folder",
    ("_ng_failure_class",): "these are the failures of a NeMo Gym run; lint the rollouts file "
    "beside it, which reads them too",
}
_BINARY_BATCH = (
    "it is a binary training batch of prime-rl, with tokens and no text; lint the JSONL that "
    "prime-rl saves beside it from 0.6"
)
_BY_INDEX = 'it is a table keyed by its index, as pandas saves one; use to_json(orient="records")'
_REPLY_KEYS = ("completion", "response", "output", "generation")
_ATIF = "it is an ATIF trajectory, which has no reward; lint the folder of its Harbor trial or job"


class Refused(EnvlintError):
    """The file holds rollouts, or may, in a form that is not read."""


class NotARun(EnvlintError):
    """The file is sound, and holds something else."""


class Unmapped(EnvlintError):
    """The rows are readable, but it takes a `--map` to know what they mean."""

    def __init__(self, message: str, is_near: bool = True) -> None:
        super().__init__(message)
        self.is_near = is_near  # enough of the columns are known for the rows to look like rollouts


def is_binary(head: bytes) -> bool:
    return head.startswith((*COLUMNAR, ZIP)) or any(re.match(p, head) for p in _BY_START)


def refuse_by_start(head: bytes, path: str) -> None:
    if cause := next((c for start, c in _BY_START.items() if re.match(start, head)), None):
        raise Refused(cause)
    if path.lower().endswith((".pkl", ".pickle")):  # The oldest protocols have no signature.
        raise Refused(_PICKLE)
    if path.lower().endswith("rollouts.bin"):
        raise Refused(_BINARY_BATCH)


def refuse_by_members(names: Collection[str], is_inspect: bool) -> None:
    for member, cause in _BY_MEMBER.items():
        if any(re.fullmatch(member, name) for name in names):
            raise Refused(cause)
    if not is_inspect:
        raise Refused(_ARCHIVE.format("zip"))


def refuse_by_keys(row: Json) -> None:
    if cause := next((c for keys, c in _BY_KEYS.items() if row.keys() >= set(keys)), None):
        raise Refused(cause)
    cells = [each for each in row.values() if isinstance(each, dict)]
    if len(cells) == len(row) > 1 and ("0" in row or all("0" in each for each in cells)):
        raise Refused(_BY_INDEX)
    replies = (row[key] for key in row if key.lower().removesuffix("s") in _REPLY_KEYS)
    if any(isinstance(r, list) and len(r) > 1 and _is_plain_text(r[0]) for r in replies):
        raise Refused("a row holds a list of replies; write one rollout a row")
    if text(row.get("schema_version")).startswith("ATIF-"):
        raise NotARun(_ATIF)
    if row.keys() >= {"path", "paid", "rules", "severity"}:
        raise NotARun("not a run: it is envlint's own report on one")
    if "responses_create_params" in row:
        raise NotARun("these are the inputs of a NeMo Gym run; lint the rollouts file beside it")


def _is_plain_text(value: object) -> bool:
    """A message may itself have been saved as text."""
    return isinstance(decoded(value), str)
