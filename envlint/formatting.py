"""Shorten text, and write times and counts for people to read.

What a cut leaves of a key could no longer be told for one, so keys are hidden as the text is cut.
"""

from envlint.redaction import redact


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
