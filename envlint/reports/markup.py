"""Untrusted text in Markdown.

A backslash does not stop GitHub from making a mention or a link of a word. A code span does.
"""

import re
from collections.abc import Iterable, Sequence

from envlint.safe_text import one_line

_WORD = re.compile(r"([(\"']*)(\S+?)([)\"'.,;:]{0,3})(?!\S)")
_ACTIVE = re.compile(
    r"[\\`*\[\]<>&|~$@#^{}]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore, except inside a word
    r"|:\S|www\.|gh-\d|[!%][\w\"]",  # addresses, emoji, and references to issues
    re.IGNORECASE,
)


def code(text: str) -> str:
    text = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text or ' '}{padding}{fence}"


def prose(text: str) -> str:
    """A sentence, with any word that could act set as code. It must not start a line."""

    def calm(word: re.Match[str]) -> str:
        return word[1] + code(word[2]) + word[3] if _ACTIVE.search(word[2]) else word[0]

    return _WORD.sub(calm, one_line(text))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # A bar ends a cell even inside a code span.
    cells = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(
        f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *cells)
    )
