"""Users' regular expressions run on RE2, whose time is linear whatever the pattern."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from envlint.errors import Mistake


@lru_cache(maxsize=256)
def compile_regex(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(_bytes(pattern), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        hint = "RE2 has no look-around or back-references"
        raise Mistake(f"invalid regular expression: {cause} ({hint})") from None


def matches(text: str | None, pattern: str) -> bool:
    return text is not None and compile_regex(pattern).search(_bytes(text)) is not None


def match_spans(text: str, pattern: str) -> Iterator[tuple[int, int]]:
    """Where each match starts and ends, in characters."""
    data = _bytes(text)
    byte = end = 0
    for found in compile_regex(pattern).finditer(data):
        start = end + len(data[byte : found.start()].decode(errors="replace"))
        byte, end = found.end(), start + len(found.group().decode(errors="replace"))
        yield start, end


def last_group(text: str, pattern: str) -> str | None:
    """The first group of the last match."""
    groups = [found.group(1) for found in compile_regex(pattern).finditer(_bytes(text))]
    return (groups[-1] or b"").decode(errors="replace") if groups else None


def replaced(text: str, pattern: str, replacement: str) -> str:
    changed: bytes = compile_regex(pattern).sub(_bytes(replacement), _bytes(text))
    return changed.decode(errors="replace")


def check_replacement(pattern: str, replacement: str) -> None:
    compile_regex(pattern)
    try:
        replaced("", f"(?:{pattern})?", replacement)
    except (IndexError, ValueError):
        raise Mistake(f"'{replacement}' names a group that '{pattern}' does not have") from None


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")  # RE2 refuses lone surrogates.
