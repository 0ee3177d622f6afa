"""Hide keys in text: this process's own, and any that a label or a provider's prefix gives away.

Ordinary words, names in code and the ids of tasks and calls are left alone.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile

from envlint.patterns import pattern

REDACTED = "[redacted]"
_SHORTEST_SECRET = 8  # Anything shorter is a placeholder, such as EMPTY.
_SHORTEST_RANDOM = 16  # With less, a key cannot be told from a word or an abbreviation.
_LONGEST_WORD = 20
_PIECE = _SHORTEST_RANDOM // 2

# The names of variables. What the first kind holds is always a secret; the second may be a setting.
_SECRET_NAME = pattern(r"(?i)API_?KEY|SECRET|PASS(?:WORD|WD|PHRASE)|^AUTHORIZATION$")
_KEY_NAME = pattern(r"(?i)(?:TOKEN|(?:^|_)(?:KEY|PAT|PASS|AUTH|CREDENTIAL))S?(?:_|$)")
_NAME_OF_A_PLACE = pattern(r"(?i)_(?:FILE|PATH|DIR|NAME|VAR|ENV|URL|URI|SOCK|TYPE|PREFIX|MODEL)$")
_WORD_OR_NUMBER = pattern(r"[A-Za-z][a-z]{0,11}|[A-Z]{1,12}|[\d.]{1,15}")
_SETTING = pattern(r"[a-z_. -]{1,19}|<.*>|(?:~|\.{0,2})(?:/[\w.-]+)+")

_PREFIXES = (
    *("sk-", "csk-", "sk_live_", "sk_test_", "pit_", "hf_", "gsk_", "xai-", "AIza", "nvapi-"),
    *("pplx-", "r8_", "fw_", "tgp_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-"),
)
# It starts a word, or a line of a string that is shown with its escapes.
_PREFIXED = pattern(rf"(?:\b|(?<=\\[nt]))(?:{'|'.join(_PREFIXES)})([\w*-]{{16,}})", re.ASCII)
# Always a secret: a password in a URL, the signature of a signed one, a JWT and a private key.
_BY_FORM = {
    "://": pattern(
        r"(://)[^/\s:@]{0,200}:(?!\d{1,5}[?\"',\\])"  # That would be a port, and the URL's end.
        r"[^/\s@]{1,200}(?:@[^/\s@?\"',]{1,200}){0,3}(?=@)"
    ),
    "=": pattern(
        r"(?i)((?:[?&;~]|\\u0026)"
        r"(?:[\w-]{0,20}(?:signature|credential|security-token|accesskeyid)|sig|hmac)=)"
        r"(?!%5B)[\w%.~+/=*-]{8,}"
    ),
    "eyJ": pattern(r"()(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+"),
    "PRIVATE KEY": pattern(r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[\w\s+/=\\]{16,}"),
}
# Each service has its own name for what signs a URL, so any random user or parameter is hidden,
# except for a parameter that says that it identifies something.
_IN_A_URL = pattern(
    r"(?i)(://(?=[\w.~-]{16,200}@)|[?&;](?![\w-]{0,30}(?:id|ref|revision|sha)=)[\w-]{1,30}=)"
    r"([\w%.~+*-]{16,}={0,2})",
    re.ASCII,
)
_LABEL = pattern(r"(?:key|token|secret|password|passwd|authorization|bearer)\b")
# A bare "key" or "token" is as often a dictionary's or a tokenizer's.
_SURE_LABEL = pattern(
    r"(?:(?:api|access|secret|private|subscription)[ _-]?key|secret|passw(?:or)?d|authorization"
    r"|bearer|(?:[?&]|(?:api|access|auth|refresh|session)[ _-]?)token)$"
)
_VALUE = r"\\?[\"'`]?(?:(?i:bearer|basic|token) )?([\w.~+/*%!@#$^-]{8,}={0,2})"
# As in `key="…"`, `"key": "…"` and `key provided: …`; then as in `the key is …` and `--key …`.
_ASSIGNED = pattern(rf"(?: [A-Za-z]{{1,10}}){{0,2}}\\?[\"'\]]{{0,2}} {{0,2}}[:=] {{0,2}}{_VALUE}")
_MENTIONED = pattern(rf"(?: is| was)? {_VALUE}")
_NAME_IN_CODE = pattern(r"\$?_*[A-Za-z]+\d{0,3}(?:[._]+[A-Za-z]+\d{0,3})+|(?:/[\w.-]+)+")
_UUID = pattern(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_LONG_WITH_DIGITS = pattern(r"[A-Za-z\d]{13}\d{3}|\d{3}[A-Za-z\d]{13}")
_STRETCH = pattern(r"[A-Za-z\d]{12,}")
_UNPRONOUNCEABLE = pattern(r"(?i)[^aeiouy\d]{6}")
_WORD_OR_DIGITS = pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def redact(text: str) -> str:
    """Text with each key in it replaced. Providers echo keys in errors, and tools print them."""
    if len(text) < _SHORTEST_SECRET:
        return text
    if secrets := environment_secrets():
        text = _hide_parts(hide(text, secrets), secrets)
    for sign, form in _BY_FORM.items():
        if sign in text:
            text = form.sub(rf"\1{REDACTED}", text)
    if "://" in text:
        text = _IN_A_URL.sub(_hide_if_random, text)
    if len(text) > _SHORTEST_RANDOM and any(map(text.__contains__, _PREFIXES)):
        text = _PREFIXED.sub(lambda found: REDACTED if _is_random(found[1]) else found[0], text)
    return _hide_labelled(text)


def hide(text: str, secrets: Iterable[str]) -> str:
    """Replace exactly these values, and so leave JSON or any other data whole."""
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            for spelling in _spellings(secret):
                text = text.replace(spelling, REDACTED)
    return text


def secrets_in(*settings: object) -> tuple[str, ...]:
    """The values whose names say that they are secret, longest first, as one may hold another."""
    found = {value for name, value in _named_values(settings) if _is_secret(name, value)}
    return tuple(sorted(found, key=lambda each: (-len(each), each)))


def settings_in_flags(words: Sequence[str]) -> Iterator[object]:
    """What a command line sets, as `--name value`, `--name=value`, `Header: value` or JSON."""
    for before, word in zip(["", *words], words, strict=False):
        name, value = word.partition("=")[::2] if word.startswith("--") else (before, word)
        header, _, content = value.partition(":")
        if name.startswith("-"):
            yield {name: value}
            with suppress(ValueError, RecursionError):
                yield json.loads(value)
            if header.replace("-", "").isalpha():
                yield {header: content}


def environment_secrets() -> tuple[str, ...]:
    # A program may set a key between two calls. Reading os.environ decodes every entry, which
    # takes longer than all the rest of `redact`, so a change is noticed in the encoded ones.
    encoded = getattr(os.environ, "_data", os.environ)
    return _environment_secrets((*encoded, *encoded.values()))


@lru_cache(maxsize=1)
def _environment_secrets(_state: object) -> tuple[str, ...]:
    return secrets_in(os.environ)


def _named_values(settings: object) -> Iterator[tuple[str, str]]:
    """The text at any depth, under its own name as a variable would spell it."""
    pending = [("", settings)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, Mapping):
            pending += value.items()
        elif isinstance(value, list | tuple):
            pending += [(name, each) for each in value]
        elif isinstance(value, str):
            yield re.sub(r"[-.]", "_", name), value.strip().removeprefix("Bearer ")


def _is_secret(name: str, value: str) -> bool:
    if len(value) < _SHORTEST_SECRET or not (_SECRET_NAME.search(name) or _KEY_NAME.search(name)):
        return False
    if _NAME_OF_A_PLACE.search(name) or _WORD_OR_NUMBER.fullmatch(value):
        return False
    is_a_column = name.upper().endswith(("KEY", "KEYS")) and _NAME_IN_CODE.fullmatch(value)
    is_a_setting = is_a_column or _SETTING.fullmatch(value)
    return bool(_SECRET_NAME.search(name)) or not is_a_setting or _is_random(value)


@lru_cache(maxsize=256)
def _spellings(secret: str) -> tuple[str, ...]:
    from urllib.parse import quote

    in_json = json.dumps(secret)[1:-1]
    return tuple(dict.fromkeys([json.dumps(in_json)[1:-1], in_json, secret, quote(secret, "")]))


def _hide_parts(text: str, secrets: tuple[str, ...]) -> str:
    """An error message or a quote may have cut a key short."""
    for secret, at, piece in _pieces(secrets):
        found = text.find(piece)
        while found >= 0:
            before = _shared_length(text[max(found - at, 0) : found][::-1], secret[:at][::-1])
            start = found - before
            end = found + _shared_length(text[found : found + len(secret)], secret[at:])
            if end - start >= _SHORTEST_RANDOM and _is_random(text[start:end]):
                text, found = text[:start] + REDACTED + text[end:], start
            found = text.find(piece, found + 1)
    return text


@lru_cache(maxsize=1)
def _pieces(secrets: tuple[str, ...]) -> list[tuple[str, int, str]]:
    """Any part of a secret that is long enough to hide holds one of these whole."""
    return [
        (secret, at, piece)
        for secret in secrets
        if len(secret) <= 256 and _is_random(secret)
        for at in range(0, len(secret) - _PIECE + 1, _PIECE)
        if len(set(piece := secret[at : at + _PIECE])) > 2
    ]


def _shared_length(one: str, other: str) -> int:
    pairs = zip(one, other, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _hide_if_random(found: re.Match[str]) -> str:
    from urllib.parse import unquote

    return found[1] + REDACTED if _is_random(unquote(found[2])) else found[0]


def _hide_labelled(text: str) -> str:
    kept, place = [], 0
    for start, end in _labelled_values(text):
        kept.append(text[place:start])
        place = end
    return REDACTED.join([*kept, text[place:]])


def _labelled_values(text: str) -> Iterator[tuple[int, int]]:
    # Searching this is faster than ignoring case, and each character keeps its place in it.
    lowered = text.encode("ascii", "replace").lower().decode()
    place = 0
    while label := _LABEL.search(lowered, place):
        place = label.end()
        # The window keeps the time linear in a text that is nothing but labels.
        assigned = _ASSIGNED.match(text, place, place + 256)
        if not (found := assigned or _MENTIONED.match(text, place, place + 256)):
            continue
        if _is_key(found[1].rstrip(".!"), lowered[max(place - 20, 0) : place], bool(assigned)):
            whole = found.re.match(text, place) or found
            place = whole.start(1) + len(whole[1].rstrip(".!"))
            yield whole.start(1), place


def _is_key(value: str, label: str, is_assigned: bool) -> bool:
    """The surer the label, the less the value has to look like a key."""
    if _is_random(value) or _UUID.fullmatch(value):
        return True
    if not is_assigned and not label.endswith("bearer"):
        return False
    if _LONG_WITH_DIGITS.search(value) and not value.isdigit():
        return True
    is_prose = value.replace("-", "").isalpha() and len(value) <= _LONGEST_WORD
    is_ordinary = is_prose or value.isdigit() or _NAME_IN_CODE.fullmatch(value)
    return bool(_SURE_LABEL.search(label)) and not is_ordinary


def _is_random(value: str) -> bool:
    """Whether a long stretch of it does not read as words, or its middle is masked."""
    return len(value) >= _SHORTEST_RANDOM and (
        "****" in value.strip("*") or not all(map(_is_readable, _STRETCH.findall(value)))
    )


def _is_readable(stretch: str) -> bool:
    """As `AutoModelForCausalLM` or `gpt4omini2024` is, and a random run of characters is not."""
    if stretch.isdigit():
        return True
    parts = _WORD_OR_DIGITS.findall(stretch)
    return (
        max(map(len, parts)) <= _LONGEST_WORD
        and len(stretch) >= 3.2 * len(parts)
        and sum(map(str.isdigit, parts)) <= 2
        and not _UNPRONOUNCEABLE.search(stretch)
    )
