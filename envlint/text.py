"""Turning bytes into text, and untrusted text into something safe to show."""

import codecs
import json

from envlint.patterns import pattern

CONFLICT = "the file has merge-conflict markers; resolve the conflict first"

# Controls, bidirectional overrides and lone surrogates can all change what a reader sees.
_UNPRINTABLE = pattern(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_SECRET = pattern(
    r"\b(?:sk-|pit_|hf_|gsk_|xai-|AIza)[\w*-]{16,}|(?<=Bearer )[\w.~+/=-]{12,}"
    r"|(?<=://)[^/\s:@]{1,200}:[^/\s@]{1,200}(?=@)"
)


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
    if (at := f"\n{text}".find("\n<<<<<<< ")) >= 0:
        return text.count("\n", 0, at) + 1, CONFLICT
    return None


def spelt_out(text: str) -> str:
    """Text with every unprintable character as its escape. Newlines and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """Text that no terminal or CI log can take for a command."""
    line = spelt_out(" ".join(text.split())).replace("##[", "## [").replace("##vso[", "## vso[")
    return ": " + line[1:] if line.startswith("::") else line


def redact(text: str) -> str:
    """Hide what looks like an API key: providers echo them in error messages."""
    return _SECRET.sub("[redacted]", text)


def start_of(text: str, size: int) -> str:
    return text if len(text) <= size else text[: size - 1].rstrip() + "…"


def end_of(text: str, size: int) -> str:
    return text if len(text) <= size else "…" + text[1 - size :].lstrip()


def ends_of(text: str, size: int) -> str:
    """The start and the end of a long text."""
    if len(text) <= size:
        return text
    return (
        f"{text[: size // 2]}\n[… {len(text) - size:,} characters left out …]\n{text[-size // 2 :]}"
    )


def to_json(value: object, indent: int | None = 2) -> str:
    """Strict JSON in ASCII, with nothing that a CI log would take for a command."""
    text = json.dumps(value, indent=indent, allow_nan=False)
    return text.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b") + "\n"


def seconds(value: float) -> str:
    if value >= 7200:
        return f"{value / 3600:,.1f} h"
    return f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f} s"


def plural(count: float, noun: str, nouns: str = "") -> str:
    return f"{count:,.0f} {noun if count == 1 else nouns or noun + 's'}"
