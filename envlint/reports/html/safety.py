"""What autoescaping leaves open: keys, endless strings, control characters and CI commands."""

import re

from markupsafe import Markup

from envlint.redaction import redact
from envlint.safe_text import escape_unprintable, start_of

_LONGEST = 2000
_COMMAND = re.compile(r"#(?=#(?:vso)?\[)|^[^\S\n]*:(?=:)", re.MULTILINE)


def bounded(value: object) -> object:
    """Every value that a template prints. Markup is ours, or was bounded and escaped before."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return start_of(redact(value), _LONGEST)
    return value


def inert(page: str) -> str:
    """The page with control characters spelt out, and nothing that a CI log would obey."""
    page = escape_unprintable(page.replace("\r\n", "\n"))
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", page)
