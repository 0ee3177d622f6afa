"""The one error that users are meant to see, and help with wording it."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from envlint.records import Record
from envlint.safe_text import one_line


class Location(Record):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class EnvlintError(Exception):
    """Bad input, policy or usage: shown as one line, with exit code 2."""

    def __init__(self, message: str, where: Location | None = None) -> None:
        super().__init__(message, where)
        self.message = message
        self.where = where

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


class Mistake(Exception):
    """A fault in a query, an expression or a pattern, before it is tied to a file and a line."""


@contextmanager
def mistakes_at(where: Location | None) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise EnvlintError(str(mistake), where) from None


def print_notice(message: str) -> None:
    """Say something on stderr. If that is gone, the exit code must still tell the result."""
    with suppress(OSError):
        print(f"envlint: {one_line(message)}", file=sys.stderr)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name does not exist, and offer the nearest one that does."""
    import difflib

    names = sorted(known)
    whole_word = [each for each in names if each.endswith(f"/{name}")]
    nearest = whole_word or difflib.get_close_matches(name.lower(), names, n=1)
    if nearest:
        return f"unknown {kind} '{name}'; did you mean '{nearest[0]}'?"
    return f"unknown {kind} '{name}'; " + (
        f"choose from {', '.join(names)}" if names else "there are none here"
    )


def cause_of(error: Exception) -> str:
    """An operating-system error in its own words, without the number and the path."""
    words = getattr(error, "strerror", None)
    if not (words and isinstance(words, str)):  # It is any subclass's second argument.
        words = str(error) or type(error).__name__
    return words[:1].lower() + words[1:]
