"""Hide credentials in text: this process's own, and any that its form or its place gives away.

The words and the forms are in keys.toml. Ordinary words, names in code and ids are left alone.
"""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from envlint.patterns import pattern

Span = tuple[int, int]

REDACTED = "[redacted]"
_SHORTEST_SECRET = 8  # Anything shorter is a placeholder, such as EMPTY.
_SHORTEST_RANDOM = 16  # With less, a key cannot be told from a word or an abbreviation.
_NEAR = 60
_LONGEST_LABEL = 300
_BEFORE_A_CUT, _AFTER_A_CUT = 4000, 200  # A private key's label is far from its end.

_DATA = tomllib.loads(Path(__file__).with_name("keys.toml").read_text(encoding="utf-8"))


def _either(words: str) -> str:
    return "(?:" + "|".join(re.split(r"(?<!\\)\s+", words.strip())) + ")"


def _expanded(source: str) -> str:
    return re.sub(r"(?<!P)<(\w+)>", lambda name: _expanded(_PARTS[name[1]]), source)


def _compiled(source: str) -> re.Pattern[str]:
    return pattern(_expanded(source), re.ASCII | re.VERBOSE)


_PARTS = {name: _either(words) for name, words in _DATA["words"].items()} | _DATA["shapes"]
_SHAPE = {name: _compiled(source) for name, source in _DATA["shapes"].items()}
_FORMS = [([cue], _compiled(form)) for cue, form in _DATA["forms"].items()] + [
    (names.split("|"), _compiled(rf"\b(?:{names})<arguments>{_either(flags)}<argument>"))
    for names, flags in _DATA["flags"].items()
]
_ESCAPE = pattern(r"\\{1,8}(?:[nrt]|u0026)")


def redact(text: str, start: int = 0, end: int | None = None, *, known: str = "") -> str:
    """`text[start:end]` with each key replaced, even one that the cut splits or leaves unlabelled.

    A value that is also in `known` stays.
    """
    if len(text) < _SHORTEST_SECRET:
        return text[start:end]
    start, end, _ = slice(start, end).indices(len(text))
    offset = max(start - _BEFORE_A_CUT, 0)
    kept: list[str] = []
    place = start
    find = _keys_in_label if len(text) <= _LONGEST_LABEL else _keys_in
    for span in find(text[offset : end + _AFTER_A_CUT], environment_secrets()):
        first, last = span[0] + offset, span[1] + offset
        if last > place and first < end and text[first:last] not in known:
            if first > place or not kept:
                kept += [text[place:first], REDACTED]
            place = last
    return "".join([*kept, text[place:end]])


def redact_part(part: str, whole: str) -> str:
    """What was taken out of a text may have left its label behind, as an answer leaves its tag."""
    start = whole.rfind(part) if part else -1
    return redact(part) if start < 0 else redact(whole, start, start + len(part))


def redact_field(name: str, text: str) -> str:
    """Some keys are known only by the name of the field that holds them."""
    if not _has("label", name.lower()):
        return redact(text)
    return redact(f"{name}: `{text}`", len(name) + 3, -1)


def is_secret_field(name: str, text: str) -> bool:
    return _has("sure_label", name.lower()) and redact_field(name, text) == REDACTED


def _keys_in(text: str, secrets: tuple[str, ...]) -> list[Span]:
    return sorted(_keys(text, secrets))


_keys_in_label = lru_cache(maxsize=1024)(_keys_in)  # A report says most short texts many times.


def _keys(text: str, secrets: Sequence[str]) -> Iterator[Span]:
    for spelling in (each for secret in secrets for each in _spellings(secret) if each in text):
        yield from (found.span() for found in re.finditer(re.escape(spelling), text))
    # In both of these, each character keeps its place.
    text = _ESCAPE.sub(_unescaped, text) if "\\" in text else text
    lowered = text.encode("ascii", "replace").lower().decode()
    for cues, form in _FORMS:
        if any(map(lowered.__contains__, cues)):
            yield from (
                f.span("key") for f in form.finditer(text) if not _is("no_secret", f["key"])
            )
    for found in _SHAPE["variable"].finditer(text if "=" in text else ""):
        name, value = found.groups()
        if _is_secret(name, value) and not (_is("no_secret", value) or _SHAPE["call"].match(value)):
            yield found.span(2)
    yield from _labelled(text, lowered)
    yield from _random(text, lowered, secrets)


def _unescaped(found: re.Match[str]) -> str:
    return ("&" if found[0].endswith("u0026") else "\n") * len(found[0])


def _is(shape: str, text: str) -> bool:
    return _SHAPE[shape].fullmatch(text) is not None


def _has(shape: str, text: str) -> bool:
    return _SHAPE[shape].search(text) is not None


def _labelled(text: str, lowered: str) -> Iterator[Span]:
    place = 0
    while label := _SHAPE["label"].search(lowered, place):
        place = label.end()
        # The window keeps the time linear in a text that is nothing but labels.
        found = _SHAPE["after_a_label"].match(text, place, place + 400)
        if found and _is_key(found, lowered[max(place - 40, 0) : place]):
            place = found.end() if found["quote"] else len(found[0].rstrip(".:")) + place
            yield found.start("key"), place


def _is_key(found: re.Match[str], label: str) -> bool:
    """The surer the label and the plainer the assignment, the less a value must look like a key."""
    value, sign, following = found["key"].rstrip(".:"), found["sign"], found.end()
    # A command line or a connection string sets a value so, and code only within a call.
    is_literal = found["quote"] or (
        sign == "=" and not found.string.startswith((",", ")"), following)
    )
    is_name = _is("name_in_code", value) and (not is_literal or _is("reference", value))
    if _is("no_secret", value) or (not found["quote"] and (is_name or _SHAPE["call"].match(value))):
        return False
    is_mixed, is_password = _is("letters_and_digits", value), "pass" in label[-10:]
    if not _has("sure_label", label):
        return bool(sign) and is_mixed and _has("long_with_digits", value)
    if found["words"] or label.endswith("bearer"):
        return not (_is("word", value) or value.isdigit())
    if sign or label.split()[-1].strip("\\\"'[").startswith("--"):
        is_prose = (
            sign and _is("word", value) and _SHAPE["more_words"].match(found.string, following)
        )
        return bool(is_literal or not is_prose) and (is_password or not value.isdigit())
    return is_mixed or (is_password and found.start("quote") == found.pos + 1)


def _random(text: str, lowered: str, secrets: Sequence[str]) -> Iterator[Span]:
    """A random value is as often an id or a hash, so something else must say that it is a key."""
    for found in _SHAPE["long"].finditer(text):
        value, (start, end) = found[0], found.span()
        candidates = _SHAPE["prefixed"].finditer(value)
        if prefixed := next((each for each in candidates if _is_random(each[1])), None):
            yield start + prefixed.start(), start + prefixed.end()
        elif _is_random(value) and not text.startswith("(", end):
            before = lowered[max(start - _NEAR, 0) : start]
            line = before + " " + lowered[end : end + _NEAR].partition("\n")[0]
            leads = (before, re.split("(?<=[_-])", value.lower())[0])
            is_id = any(_has("before_an_id", each) for each in leads)
            is_cut = any(value[:16] in each or value[-16:] in each for each in secrets)
            if is_cut or (not is_id and (_has("before_a_key", before) or _has("nearby", line))):
                yield start, end


def _is_random(value: str) -> bool:
    """Whether most of it does not read as words, or its middle is masked."""
    if _is("uuid", value) or "****" in value.strip("*"):
        return len(value) >= _SHORTEST_RANDOM
    unreadable = sum(
        len(each) for each in _SHAPE["stretch"].findall(value) if not _is_readable(each)
    )
    return len(value) >= _SHORTEST_RANDOM and unreadable >= max(0.4 * len(value), 12)


def _is_readable(stretch: str) -> bool:
    """As `AutoModelForCausalLM` or `gpt4omini2024` is, and a random run of characters is not."""
    parts = _SHAPE["part"].findall(stretch)
    return stretch.isdigit() or (
        max(map(len, parts)) <= 20
        and len(stretch) >= 3.2 * len(parts)
        and sum(each.isdigit() or len(each) <= 2 for each in parts) <= 2
        and not _has("unpronounceable", stretch)
    )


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
    if len(value) < _SHORTEST_SECRET or not (_has("secret_name", name) or _has("key_name", name)):
        return False
    if _has("place_name", name) or _is("placeholder", value):
        return False
    is_a_column = name.upper().endswith(("KEY", "KEYS")) and _is("name_in_code", value)
    is_a_setting = is_a_column or _is("setting", value)
    return _has("secret_name", name) or not is_a_setting or _is_random(value)


@lru_cache(maxsize=256)
def _spellings(secret: str) -> tuple[str, ...]:
    from urllib.parse import quote

    in_json = json.dumps(secret)[1:-1]
    return tuple(dict.fromkeys([json.dumps(in_json)[1:-1], in_json, secret, quote(secret, "")]))
