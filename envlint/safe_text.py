"""Text for people to read: shortened, with no control characters, CI commands or keys.

What a cut leaves of a key could no longer be told for one, so keys are hidden as the text is cut.
"""

import json

from envlint.patterns import pattern
from envlint.redaction import redact, redact_field

# Controls, bidirectional overrides and lone surrogates can all change what a reader sees.
_UNPRINTABLE = pattern(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_ODD_SPACES = pattern(r"(?m)^ +| {2,}| $")
_VISIBLE = str.maketrans("\n\t\r", "↵⇥␍")
_END_CHARS = 45


def escape_unprintable(text: str) -> str:
    """Text with every unprintable character as its escape. Newlines and tabs stay."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """Text that no terminal or CI log can take for a command, and that shows no key."""
    return _without_commands(" ".join(redact(text).split()))


def safe_lines(text: str) -> str:
    """The same, for text that keeps its lines and their indentation."""
    return "\n".join(map(_without_commands, redact(text).split("\n")))


def visible(text: str) -> str:
    """One line, in which white space that would otherwise be lost can be seen."""
    spaces = _ODD_SPACES.sub(lambda found: "␣" * len(found[0]), redact(text))
    return one_line(spaces.translate(_VISIBLE))


def verbatim(text: str) -> str:
    """A reply for a message, with its white space. The answer is most often at its end."""
    if len(text) > 2 * _END_CHARS:
        text = start_of(text, _END_CHARS // 2) + end_of(text, 3 * _END_CHARS // 2)[1:]
    return visible(text)


def _without_commands(line: str) -> str:
    line = escape_unprintable(line).replace("##[", "## [").replace("##vso[", "## vso[")
    return line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line


def to_json(value: object, indent: int | None = 2) -> str:
    """Strict JSON in ASCII, with no key, and nothing that a CI log would take for a command."""
    return to_exact_json(_redacted(value), indent)


def to_exact_json(value: object, indent: int | None = 2, ascii_only: bool = True) -> str:
    """The same, for data that must come back as it is, even where it looks like a key."""
    text = json.dumps(value, indent=indent, allow_nan=False, ensure_ascii=ascii_only)
    return text.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b") + "\n"


def _redacted(value: object, name: object = "") -> object:
    if isinstance(value, str):
        return redact_field(str(name), value)
    if isinstance(value, dict):
        return {_redacted(key): _redacted(each, key) for key, each in value.items()}
    return [_redacted(each, name) for each in value] if isinstance(value, list | tuple) else value


def start_of(text: str, size: int) -> str:
    return text if len(text) <= size else redact(text, 0, size - 1)[: size - 1].rstrip() + "…"


def end_of(text: str, size: int) -> str:
    return text if len(text) <= size else "…" + redact(text, 1 - size)[1 - size :].lstrip()


def ends_of(text: str, size: int) -> str:
    """The start and the end of a long text."""
    if len(text) <= size:
        return text
    start, end = redact(text, 0, size // 2), redact(text, -size // 2)
    return f"{start}\n[… {len(text) - size:,} characters left out …]\n{end}"


def number(value: float, figures: int = 4) -> str:
    """Rounded to a few figures, but a large number in full: 2,390 and not 2.39e+03."""
    rounded = f"{value:.{figures}g}"
    return f"{value:,.0f}" if 1000 <= abs(float(rounded)) < 1e12 else rounded


def seconds(value: float) -> str:
    if value >= 7200:
        return f"{value / 3600:,.1f} h"
    return f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f} s"


def plural(count: float, noun: str, nouns: str = "") -> str:
    return f"{count:,.0f} {noun if count == 1 else nouns or _plural_of(noun)}"


def _plural_of(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")
