"""Make untrusted text safe to show: no control characters, CI commands or keys."""

import json

from envlint.patterns import pattern

# Controls, bidirectional overrides and lone surrogates can all change what a reader sees.
_UNPRINTABLE = pattern(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_SECRET = pattern(
    r"\b(?:sk-|pit_|hf_|gsk_|xai-|AIza)[\w*-]{16,}|(?<=Bearer )[\w.~+/=-]{12,}"
    r"|(?<=://)[^/\s:@]{1,200}:[^/\s@]{1,200}(?=@)"
    # A key with a prefix of any provider's, or any long word with a digit that is called a key.
    r"|\b[a-z]{2,10}_(?:[a-z0-9]{1,8}_)?(?=[a-z0-9]{0,200}[A-Z])(?=[A-Za-z]{0,200}\d)[A-Za-z0-9]{20,}"
    r"|(?P<label>(?i:key|token|secret|password)\b[\w \"']{0,16}[:=] ?[\"']?)"
    r"(?=[A-Za-z_.~+/*-]{0,200}\d)[\w.~+/*-]{16,}"
)


def escape_unprintable(text: str) -> str:
    """Text with every unprintable character as its escape. Newlines and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """Text that no terminal or CI log can take for a command."""
    line = (
        escape_unprintable(" ".join(text.split()))
        .replace("##[", "## [")
        .replace("##vso[", "## vso[")
    )
    return ": " + line[1:] if line.startswith("::") else line


def redact(text: str) -> str:
    """Hide what looks like an API key: providers echo them in error messages."""
    return _SECRET.sub(r"\g<label>[redacted]", text)


def to_json(value: object, indent: int | None = 2) -> str:
    """Strict JSON in ASCII, with nothing that a CI log would take for a command."""
    text = json.dumps(value, indent=indent, allow_nan=False)
    return text.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b") + "\n"
