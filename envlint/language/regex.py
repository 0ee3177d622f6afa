"""Users' regular expressions run on RE2, whose time is linear whatever the pattern."""

from functools import lru_cache
from typing import Any

from envlint.language.types import Mistake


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


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")  # RE2 refuses lone surrogates.
