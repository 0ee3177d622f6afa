"""The fields of a rollout that can be mapped, and how each is read from its source in a row."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import fsum
from typing import Any

from envlint.regex import last_group
from envlint.runs import values
from envlint.runs.flat_chat import ChatTemplate, unflattened
from envlint.runs.records import Message
from envlint.runs.stops import finish_kind, was_cut
from envlint.runs.values import Json

_TERM = re.compile(r"\s*(?:([-+]?[\d.]+)\s*\*)?\s*(.*?)\s*", re.DOTALL)


def _reward(value: Any) -> float | None:
    """A list has a reward for each token or turn."""
    if not isinstance(found := values.decoded(value), list):
        return values.score(value)
    parts = [values.score(each) for each in found]
    return None if None in parts or not parts else fsum(filter(None, parts))


# Each field that stands alone: the name of its place in a Transcript, and how it is read.
_PLAIN: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "reward": ("reward", _reward),
    "gold": ("gold", values.gold),
    "task": ("task_id", values.task_id),
    "group": ("task_key", lambda value: values.text(value) or None),
    "step": ("step", values.step),
    "id": ("id", lambda value: values.text(value) or None),
    "output_tokens": ("output_tokens", values.number),
    "latency_s": ("latency_s", values.number),
    "model": ("model", values.name),
    "env": ("env", values.name),
    "split": ("evaluation", values.is_evaluation),
}
# These take every source that they are given.
MERGED = ("metrics", "info")
NAMES = (
    *("prompt", "system", "completion", "messages"),
    *_PLAIN,
    *("truncated", "stop_reason", "error"),
    *MERGED,
)


@dataclass(frozen=True)
class Fields:
    """A source is a column, a path into one such as `a.b.0`, or a sum such as `a + 0.5*b`."""

    sources: Mapping[str, Sequence[str]] = field(default_factory=dict)
    extract: Mapping[str, str] = field(default_factory=dict)  # patterns with one group, by field
    templates: Sequence[ChatTemplate] = ()

    def in_words(self) -> dict[str, str]:
        return {name: ", ".join(self.sources[name]) for name in NAMES if self.sources.get(name)}

    def read(self, row: Json) -> Json:
        """The mapped fields of a row, by their names in a Transcript."""
        if not self.sources:
            return {}
        cells = {name: self._cell(row, name) for name in self.sources}
        found = {_PLAIN[name][0]: _PLAIN[name][1](cells[name]) for name in cells if name in _PLAIN}
        if "reward" in cells:  # What the format knew was of its own reward.
            found |= {"weights": None, "unscored": not self.sources["reward"]}
        if "metrics" in cells:
            found |= {"weights": None, "metrics": values.metrics(cells["metrics"], values.score)}
        if "info" in cells:
            found["info"] = cells["info"]
        if "error" in cells:
            found["error"], found["error_message"] = values.error(cells["error"])
        return found | self._chat(cells) | _ending(cells)

    def _cell(self, row: Json, name: str) -> Any:
        sources = self.sources[name]
        if name in MERGED:
            return _merged(row, sources)
        value = look_up(row, sources[0]) if sources else None
        if name in self.extract and value is not None:
            return last_group(values.text(value), self.extract[name])
        return value

    def _chat(self, cells: Json) -> Json:
        found: Json = {}
        template = None
        if "messages" in cells:
            whole, _ = unflattened(values.messages(cells["messages"], "assistant"), self.templates)
            first = next((i for i, m in enumerate(whole) if m.role == "assistant"), len(whole))
            found = {"prompt": whole[:first], "messages": whole[first:], "has_text": bool(whole)}
        if "prompt" in cells and not found.get("prompt"):
            prompt = values.messages(cells["prompt"], "text")
            found["prompt"], template = unflattened(prompt, self.templates)
        if system := values.text(cells.get("system")):
            asked = (
                m._replace(role="user") if m.role == "text" else m for m in found.get("prompt", ())
            )
            found["prompt"] = [Message("system", system), *asked]
        if "completion" in cells:
            reply = values.messages(_as_reply(cells["completion"]), "assistant")
            found["messages"] = template.turns_of(reply) if template else reply
            found["has_text"] = bool(self.sources["completion"])
        return found


NO_FIELDS = Fields()


def _as_reply(cell: Any) -> Any:
    """As in a CSV, a reply that is null is empty, and one that is a number is its digits."""
    return cell if isinstance(cell, list | dict) else values.text(cell)


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """A column's name without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", name).casefold()


def look_up(row: Json, source: str) -> Any:
    if source in row:
        return row[source]
    terms = _terms(source)
    if terms == ((1, source),) or _at(row, source) is not _ABSENT:
        return None if (found := _at(row, source)) is _ABSENT else found
    # A part with no value did not apply to this rollout.
    parts = [(weight, values.score(look_up(row, path))) for weight, path in terms]
    known = [weight * part for weight, part in parts if part is not None]
    return fsum(known) if known else None


def is_in(rows: Iterable[Json], source: str) -> bool:
    """Whether each place that a source names is in some row."""
    paths = [path for _, path in _terms(source)]
    found = [[_at(row, path) is not _ABSENT for path in (source, *paths)] for row in rows]
    whole, *parts = map(any, zip(*found, strict=True)) if found else (False, False)
    return whole or all(parts)


_ABSENT = object()


def _at(value: Any, path: str) -> Any:
    """A key may itself hold dots, as it does in a table of flattened objects."""
    value = values.decoded(value)
    if isinstance(value, list):
        value = {str(index): each for index, each in enumerate(value)} | {
            "-1": (value or [None])[-1]
        }
    if not isinstance(value, dict):
        return _ABSENT
    ends = [len(path), *(at for at, each in enumerate(path) if each == ".")]
    for end in ends:
        head, rest = path[:end], path[end + 1 :]
        key = head if head in value else next((k for k in value if folded(k) == folded(head)), None)
        if key is not None:
            return _at(value[key], rest) if rest else value[key]
    return _ABSENT


@lru_cache(maxsize=256)
def _terms(source: str) -> tuple[tuple[float, str], ...]:
    terms = [found for each in source.split("+") if (found := _TERM.fullmatch(each))]
    try:
        return tuple((float(each[1] or 1), each[2]) for each in terms)
    except ValueError:
        return ((1, source),)


def _merged(row: Json, sources: Sequence[str]) -> Json:
    """An object gives its members, and any other value goes by its source's name."""
    merged: Json = {}
    for source in sources:
        if isinstance(value := values.decoded(look_up(row, source)), dict):
            merged |= value
        elif value is not None:
            merged[source] = value
    return merged


def _ending(cells: Json) -> Json:
    if "truncated" not in cells and "stop_reason" not in cells:
        return {}
    reason, flag = values.name(cells.get("stop_reason")), values.flag(cells.get("truncated"))
    truncated = was_cut(reason) if flag is None else flag
    return {"truncated": truncated, "stop_reason": reason, "stop": finish_kind(reason, truncated)}
