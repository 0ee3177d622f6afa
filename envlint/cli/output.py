"""Standard output, where results go. A result that is lost is an error."""

import os
import sys

from envlint.errors import EnvlintError, cause_of
from envlint.policy.policy import Policy
from envlint.reports.formats import Context

_WIDEST = 120


def emit(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        raise EnvlintError(f"cannot write to standard output: {cause_of(error)}") from None


def for_stdout(policy: Policy) -> Context:
    if not sys.stdout.isatty():
        return Context(policy)
    from shutil import get_terminal_size

    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Context(policy, colour=colour, width=min(get_terminal_size().columns, _WIDEST))
