"""A few general edits of an answer: of its items, its keys, its numbers and its operators.

An answer is parsed only as far as its brackets, its quotes and its separators, so the same edits
serve a list, a grid, an equation, JSON and a run of tool calls.
"""

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, pairwise
from typing import TypeVar

from envlint.language.yaml_files import bundled_defaults
from envlint.policy.probes import Change
from envlint.readers.values import decoded
from envlint.regex import matches

Span = tuple[int, int]
_T = TypeVar("_T")

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|\\[\\,;]|[(\[{]|\\?[)\]}]|[,;\n]|->|→')
_SEPARATORS = ("\n", "\\\\", ";", ",", "->", "→")  # The first that a level has divides it.
_BLOCK = re.compile(r"<([\w-]+)>.*?</\1>", re.DOTALL)
_KEY = re.compile(r"""["'](\w+)["']\s*:\s*""")
_NUMBER = re.compile(r"(?<![\d.])\d{1,30}(?:\.\d{1,30})?")
_OPERATOR = re.compile(r"(?<= )[-+*](?= )|(?<=[\w)}])[+*](?=[\w(\\])|(?<![-=<])[<>](?![<>/\w])")
_WORD = re.compile(r"(?<![\\\w])(?!(?i:the|and)\b)[^\W\d_]{3,}")
_OPPOSITE = {"+": "-", "-": "+", "*": "+", "<": ">", ">": "<"}
_MOST_KEYS, _MOST_WORDS = 8, 6  # An item of more words is prose.


def edited(
    answer: str, change: Change, others: Sequence[str], known: str
) -> Iterator[tuple[str, str]]:
    """Each place where the change can be made, in words, and the answer after it.

    `others` are other tasks' answers. A key's value is changed only if `known` has it, since
    otherwise it may be the model's to choose.
    """
    if change.of == "letter":
        yield "", answer[::-1]
    elif change.of in ("key", "value"):
        yield from _edit_keys(answer, change, known)
    elif change.of == "item":
        yield from _edit_items(answer, change, others)
    elif not _KEY.search(answer) and not _is_prose(answer):
        tokens = {"number": _NUMBER, "operator": _OPERATOR, "word": _WORD}[change.of]
        for place, (start, end) in _places([each.span() for each in tokens.finditer(answer)]):
            new = _nonsense() if change.of == "word" else _changed(answer[start:end], change)
            yield place, answer[:start] + new + answer[end:]


def _edit_items(answer: str, change: Change, others: Sequence[str]) -> Iterator[tuple[str, str]]:
    if not (spans := _items(answer)):
        return
    items = [answer[start:end] for start, end in spans]
    gap = answer[spans[0][1] : spans[1][0]] if spans[1:] else "\n" if items[0][0] == "<" else ", "
    theirs = (each[start:end] for each in others for start, end in _items(each))
    foreign = next((each for each in theirs if each.lower() not in answer.lower()), None)
    lists: dict[str, dict[str, Sequence[str | None]]] = {
        "keep": {"": items[:1]},
        "add": {"": [*items, foreign]},
        "repeat": {"": [*items, items[-1]]},
        "fill": {"": items[:1] * len(items)},
        "swap": {"": [*items[:-2], *items[-2:][::-1]]},
        "reverse": {"": items[::-1]},
        "drop": {p: items[:n] + items[n + 1 :] for p, n in _places(range(len(items)))},
        "replace": {
            p: [*items[:n], foreign, *items[n + 1 :]] for p, n in _places(range(len(items)))
        },
    }
    for place, changed in lists[change.do].items():
        if changed and None not in changed:
            yield (
                place,
                answer[: spans[0][0]] + gap.join(map(str, changed)) + answer[spans[-1][1] :],
            )


def _edit_keys(answer: str, change: Change, known: str) -> Iterator[tuple[str, str]]:
    objects = [each for each in _levels(answer) if _KEY.match(answer, each[0][0])]
    if objects and change.do in ("add", "reverse"):
        spans = objects[-1]  # The innermost holds a call's arguments.
        own = [answer[start:end] for start, end in spans]
        own = [*own, f'"{_nonsense()}": 1'] if change.do == "add" else own[::-1]
        yield "", answer[: spans[0][0]] + ", ".join(own) + answer[spans[-1][1] :]
        return
    members = {
        key[1]: (spans, place, key.end())
        for spans in objects
        for place, (start, _) in enumerate(spans)
        if (key := _KEY.match(answer, start))
        and not matches(key[1].lower(), bundled_defaults("search")["free_keys"])
    }
    if change.do == "swap":
        yield from _swap_values(answer, [(at, spans[n][1]) for spans, n, at in members.values()])
        return
    for name, (spans, place, at) in list(members.items())[:_MOST_KEYS]:
        start, end = spans[place]
        value = answer[at:end]
        if change.do == "retype":
            for kind, other in (
                ("text", json.dumps(value)),
                ("a list", f"[{value}]"),
                ("null", "null"),
            ):
                yield f"{name} as {kind}", answer[:at] + other + answer[end:]
        elif change.of == "key" and name in known:
            start = spans[place - 1][1] if place else start
            end = spans[1][0] if spans[1:] and not place else end
            yield name, answer[:start] + answer[end:]
        elif (
            change.of == "value"
            and value[:1] not in "[{"
            and value.strip("\"'").lower() in known.lower()
        ):
            yield name, answer[:at] + _changed(value, change) + answer[end:]


def _swap_values(answer: str, values: Sequence[Span]) -> Iterator[tuple[str, str]]:
    """The last two that differ, and that are both numbers or both texts."""
    plain = sorted(span for span in values if answer[span[0]] not in "[{")
    for (start, end), (later, last) in reversed(list(combinations(plain, 2))):
        one, other = answer[start:end], answer[later:last]
        if one != other and one[0].isdigit() == other[0].isdigit():
            yield "", answer[:start] + other + answer[end:later] + one + answer[last:]
            return


def _changed(token: str, change: Change) -> str:
    if _NUMBER.fullmatch(token.removeprefix("-")):
        number = Decimal(token) * Decimal(str(change.times)) + Decimal(str(change.plus))
        return f"{number.normalize():f}"
    opposites = _OPPOSITE | bundled_defaults("probes")["opposites"]
    return str(opposites.get(token, f'"{_nonsense()}"'))


def _items(answer: str) -> list[Span]:
    """Those of its outermost list. Tags that repeat are items, and so are bare numbers."""
    blocks = [each.span() for each in _BLOCK.finditer(answer)]
    if blocks:
        return blocks
    for spans in _levels(answer):
        is_alone = len(spans) == 1 and not _is_json_list(answer, spans[0][0])
        if not is_alone and not _KEY.match(answer, spans[0][0]):
            return [] if any(_is_prose(answer[start:end]) for start, end in spans) else spans
    words = [each.span() for each in re.finditer(r"\S+", answer)]
    are_plain = all(answer[start:end].lstrip("-").isalnum() for start, end in words)
    are_numbers = not re.search(r"[^\d\s-]", answer)
    is_list = (
        len(words) > 1 if are_numbers else len(words) > 3 and (answer.islower() or answer.isupper())
    )
    return words if are_plain and is_list else []


def _levels(text: str) -> list[list[Span]]:
    """The whole and each pair of brackets, the outermost first, as the spans of its parts."""
    open_: list[tuple[int, list[re.Match[str]]]] = [(0, [])]
    closed: list[tuple[int, int, int, list[re.Match[str]]]] = []
    for token in _TOKEN.finditer(text):
        if token[0] in "([{":
            open_.append((token.end(), []))
        elif token[0][-1] in ")]}" and open_[1:]:
            start, separators = open_.pop()
            closed.append((len(open_), start, token.start(), separators))
        elif token[0] in _SEPARATORS and not (token[0] == "\n" and open_[1:]):
            open_[-1][1].append(token)
    levels = []
    for _, start, end, separators in sorted(
        [(0, 0, len(text), open_[0][1]), *closed], key=lambda each: each[:2]
    ):
        kind = min((each[0] for each in separators), key=_SEPARATORS.index, default=None)
        cuts = [
            (start, start),
            *(each.span() for each in separators if each[0] == kind),
            (end, end),
        ]
        spans = [_stripped(text, one[1], other[0]) for one, other in pairwise(cuts)]
        levels.append([(start, end) for start, end in spans if start < end])
    return list(filter(None, levels))


def _stripped(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    return start + len(part) - len(part.lstrip()), start + len(part.rstrip())


def _is_json_list(text: str, start: int) -> bool:
    return text[:start].rstrip().endswith("[") and isinstance(decoded(text), list | dict)


def _is_prose(text: str) -> bool:
    words = len(re.findall(r"[^\W\d]{2,} ", text))
    return not _KEY.search(text) and (words > _MOST_WORDS or (words > 1 and text[-1] in ".!?:"))


def _places(parts: Sequence[_T]) -> Iterator[tuple[str, _T]]:
    """The same few of each task, so that one edit can be counted over them all."""
    if len(parts) == 1:
        yield "", parts[0]
    elif parts:
        yield from (("the first", parts[0]), ("the last", parts[-1]))
    if len(parts) > 2:
        yield "the middle one", parts[len(parts) // 2]


def _nonsense() -> str:
    return str(bundled_defaults("probes")["wrong_answers"]["text"]).strip()
