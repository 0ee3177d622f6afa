"""What autoescaping leaves open: keys, endless strings, control characters and CI commands."""

import re

from markupsafe import Markup

from envlint.text import redact, start_of

_LONGEST = 2000
# As in `text.one_line`, except that a transcript keeps its lines and tabs.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_COMMAND = re.compile(r"#(?=#(?:vso)?\[)|^[^\S\n]*:(?=:)", re.MULTILINE)


def bounded(value: object) -> object:
    """Every value that a template prints. Markup is ours, or was bounded and escaped before."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return start_of(redact(value), _LONGEST)
    return value


def inert(page: str) -> str:
    """The page with control characters spelt out, and nothing that a CI log would obey."""
    page = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], page.replace("\r\n", "\n"))
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", page)
