"""Turn a file's bytes into text, and notice what git left in place of its content."""

import codecs
import io
import re
from collections import Counter
from itertools import islice
from typing import IO

CONFLICT_MARKER = "<<<<<<< "
CONFLICT = "the file has merge-conflict markers; resolve the conflict first"

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_OPENING_BYTES = 256
_BLOCK_BYTES = 16 << 10
_SEARCHED_BLOCKS = 16 << 10
_SAMPLED_BLOCKS = 8


def encoding_of(file: IO[bytes]) -> str:
    """The file is left at its start."""
    sample = _sample(file)
    file.seek(0)
    if not sample:  # There is nothing to decide, and chardet takes 0.1 s to load.
        return "utf-8"
    import chardet

    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """The text of a whole file."""
    return data.decode(encoding_of(io.BytesIO(data)), "replace").removeprefix("\ufeff")


def _sample(file: IO[bytes]) -> bytes:
    """What is not plain ASCII: a mark, an opening with zeros, or the commoner half of the rest.

    Detectors rule UTF-8 out for one bad byte, so they are not shown what is rare.
    """
    if (opening := file.read(_OPENING_BYTES)).startswith(codecs.BOM_UTF8):
        return codecs.BOM_UTF8
    if b"\0" in opening:
        return opening
    file.seek(0)
    blocks = iter(lambda: file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES), b"")
    telling = (each for each in islice(blocks, _SEARCHED_BLOCKS) if not each.isascii())
    found = re.findall(rb"[\x80-\xff][\x80-\xbf]*", b"".join(islice(telling, _SAMPLED_BLOCKS)))
    counts = Counter(found)
    found.sort(key=lambda each: (counts[each], len(each)))
    return b"".join(each + b" " for each in dict.fromkeys(found[len(found) // 2 :]))


def git_leftover(text: str) -> tuple[int, str] | None:
    """The line and the cause, if git left something other than the content in a file."""
    if text.startswith("version https://git-lfs"):
        return 1, "this is a Git LFS pointer; `git lfs pull` fetches the file"
    if (at := f"\n{text}".find(f"\n{CONFLICT_MARKER}")) >= 0:
        return text.count("\n", 0, at) + 1, CONFLICT
    return None
