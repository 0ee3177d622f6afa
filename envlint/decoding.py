"""Turn a file's bytes into text, and notice what git left in place of its content."""

import codecs

CONFLICT_MARKER = "<<<<<<< "
CONFLICT = "the file has merge-conflict markers; resolve the conflict first"


def encoding_of(head: bytes) -> str:
    """The encoding of a JSON or YAML file, from its mark or the zeros around its first letter."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    zeros = tuple(byte == 0 for byte in head[:4])
    if zeros == (False, True, False, True):
        return "utf-16-le"
    return "utf-16-be" if zeros == (True, False, True, False) else "utf-8-sig"


def decode(data: bytes) -> str:
    """UTF-8, or else the Windows code page that editors fall back to."""
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def git_leftover(text: str) -> tuple[int, str] | None:
    """The line and the cause, if git left something other than the content in a file."""
    if text.startswith("version https://git-lfs"):
        return 1, "this is a Git LFS pointer; `git lfs pull` fetches the file"
    if (at := f"\n{text}".find(f"\n{CONFLICT_MARKER}")) >= 0:
        return text.count("\n", 0, at) + 1, CONFLICT
    return None
