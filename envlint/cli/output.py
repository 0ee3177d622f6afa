"""Results go to stdout and everything else to stderr. A result that is lost is an error."""

import os
import sys

from envlint.errors import EnvlintError, cause_of
from envlint.policy.policy import Policy
from envlint.reports.formats import Context
from envlint.text import one_line

_WIDEST = 120


def emit(text: str) -> None:
    try:
        if sys.stdout is None:
            raise OSError("it is closed")
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        if sys.stdout is not None:  # Python would flush it again on exit, and fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise EnvlintError(f"cannot write to standard output: {cause_of(error)}") from None


def tell(message: str) -> None:
    print(f"envlint: {one_line(message)}", file=sys.stderr)


def for_stdout(policy: Policy) -> Context:
    if sys.stdout is None or not sys.stdout.isatty():
        return Context(policy)
    from shutil import get_terminal_size

    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Context(policy, colour=colour, width=min(get_terminal_size().columns, _WIDEST))
