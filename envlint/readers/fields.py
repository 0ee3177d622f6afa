"""The fields of a rollout, and the mappings that say which columns hold them (see formats/)."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from math import fsum, isnan
from typing import Any

from envlint.paths import BUNDLED
from envlint.patterns import pattern
from envlint.precompiled import precompiled
from envlint.readers import chats, values
from envlint.readers.chats import ChatTemplate, unflattened
from envlint.readers.transcript import Message
from envlint.readers.values import Json, finish_kind, was_cut
from envlint.records import Record
from envlint.regex import last_group, matches

_TERM = pattern(r"\s*(?:(-?(?:\d+\.?\d*|\.\d+))\s*\*)?(.*)", re.DOTALL)
_INDEX = pattern(r"-?\d{1,9}")
_ABSENT = object()  # There is no such key, which may be a slip.
_CUT_SHORT = object()  # Something on the way there is null or empty, which says nothing of the key.


# As NumPy and PyTorch print one, which is not JSON.
_LIST = pattern(r"\s*\[+([^\[\]]*)\]+\s*")
# These take every source that they are given.
MERGED = ("metrics", "info")

ANY_TABLE = "table"


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """A column's name without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", name).casefold()


def look_up(row: Json, source: str) -> Any:
    if source in row:
        return row[source]
    if (terms := _terms(source)) == ((1, source),):
        found = _at(row, source)
        return None if found is _ABSENT or found is _CUT_SHORT else found
    # A part with no value did not apply to this rollout.
    parts = [(weight, values.score(look_up(row, path))) for weight, path in terms]
    known = [weight * part for weight, part in parts if part is not None]
    return fsum(known) if known else None


def is_in(rows: Iterable[Json], source: str) -> bool:
    """Whether each place that a source names is in some row."""
    wanted = {path for _, path in _terms(source)}
    for row in rows:
        wanted = {path for path in wanted if _at(row, path) in (_ABSENT, _CUT_SHORT)}
        if source in row or not wanted:
            return True
    return False


def is_cut_short(row: Json, source: str) -> bool:
    return any(_at(row, path) is _CUT_SHORT for _, path in _terms(source))


def columns_in(source: str) -> list[str]:
    return [source, *(path for _, path in _terms(source))]


def as_sum(weights: Mapping[str, float]) -> str:
    return " + ".join(name if w == 1 else f"{w:g}*{name}" for name, w in weights.items())


def _at(value: Any, path: str) -> Any:
    """A key may itself hold dots, as it does in a table of flattened objects."""
    if not (value := values.decoded(value)):
        return _CUT_SHORT
    for end in (len(path), *(at for at, each in enumerate(path) if each == ".")):
        member = _member(value, path[:end])
        if member is not _ABSENT:
            return _at(member, path[end + 1 :]) if end < len(path) else member
    return _ABSENT


def _member(value: Any, name: str) -> Any:
    if isinstance(value, list) and _INDEX.fullmatch(name):
        return value[int(name)] if -len(value) <= int(name) < len(value) else _ABSENT
    if not isinstance(value, dict):
        return _ABSENT
    if name in value:
        return value[name]
    return next((each for key, each in value.items() if folded(key) == folded(name)), _ABSENT)


@lru_cache(maxsize=256)
def _terms(source: str) -> tuple[tuple[float, str], ...]:
    terms = filter(None, map(_TERM.fullmatch, source.split("+")))
    return tuple((float(each[1] or 1), each[2].strip()) for each in terms)


def _reward(value: Any) -> float | None:
    """A list has a reward for each token or turn."""
    found = values.decoded(value)
    if (
        isinstance(found, str)
        and "[" in found
        and (printed := _LIST.fullmatch(values.unwrapped(found)))
    ):
        found = printed[1].replace(",\n", " ").replace(", ", " ").split()
    if not isinstance(found, list):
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
    "rank": ("rank", lambda value: values.text(value) or None),
    "id": ("id", lambda value: values.text(value) or None),
    "output_tokens": ("output_tokens", values.count),
    "latency_s": ("latency_s", lambda value: values.duration(value) or None),
    "model": ("model", values.name),
    "env": ("env", values.name),
    "split": ("evaluation", values.is_evaluation),
}
NAMES = (
    *("prompt", "system", "completion", "messages"),
    *_PLAIN,
    *("truncated", "stop_reason", "error"),
    *MERGED,
)


class Fields(Record):
    """An empty list of sources says that a field is not recorded."""

    sources: Mapping[str, Sequence[str]] = {}
    extract: Mapping[str, str] = {}  # patterns with one group, by field
    templates: Sequence[ChatTemplate] = ()
    examples: int = 0  # the messages that open every conversation, whose replies are the prompt's
    splits_late: bool = False  # the prompt may hold the start of the rollout
    notes: Sequence[str] = ()  # on how the sources were chosen

    def in_words(self) -> dict[str, str]:
        return {name: ", ".join(self.sources[name]) for name in NAMES if self.sources.get(name)}

    def read(self, row: Json) -> Json:
        """The mapped fields of a row, by their names in a Transcript."""
        if not self.sources:
            return {}
        cells = {name: self._cell(row, name) for name in self.sources}
        found = {
            _PLAIN[name][0]: self._plain(name, cells[name]) for name in cells if name in _PLAIN
        }
        if "reward" in cells:  # What the format knew was of its own reward.
            found |= {"weights": None, "unscored": not self.sources["reward"]}
        if "metrics" in cells:
            found |= {"weights": None, "metrics": values.metrics(cells["metrics"], values.score)}
        if "info" in cells:
            found["info"] = cells["info"]
        if "error" in cells:
            found["error"], found["error_message"] = values.error(cells["error"])
        return found | self._chat(cells) | _ending(cells)

    def _plain(self, name: str, cell: Any) -> Any:
        try:
            return _PLAIN[name][1](cell)
        except ValueError as error:
            source, found = self.sources[name][0], values.decoded(cell)
            member = f"{source}.KEY" if isinstance(found, dict) else "COLUMN"
            raise ValueError(
                f"{error}, in the column {source} (--map {name}={member} chooses another)"
            ) from None

    def _cell(self, row: Json, name: str) -> Any:
        sources = self.sources[name]
        if name in MERGED:
            return _merged(row, sources)
        value = look_up(row, sources[0]) if sources else None
        if type(value) is float and isnan(value):  # as pandas has an empty cell of any kind
            return None
        if name in self.extract and value is not None:
            return last_group(values.text(value), self.extract[name])
        return value

    def _chat(self, cells: Json) -> Json:
        found: Json = {}
        template = None
        if self.splits_late and (
            parts := chats.split_anew(cells.get("prompt"), cells.get("completion"), self.templates)
        ):
            cells = cells | {"prompt": parts[0], "completion": parts[1]}
        if "messages" in cells:
            whole, _ = unflattened(chats.messages(cells["messages"], "assistant"), self.templates)
            whole = chats.with_opening_split(whole, self.templates)
            first = chats.first_reply(whole, self.examples)
            if "completion" in cells and whole and whole[-1].role != "assistant":
                first = len(whole)  # Its replies are examples, or the turns before this one.
            found = {"prompt": whole[:first], "messages": whole[first:]}
        if "prompt" in cells and not found.get("prompt"):
            prompt = chats.messages(cells["prompt"], "text")
            found["prompt"], template = unflattened(prompt, self.templates)
        if system := values.text(cells.get("system")):
            asked = (
                m._replace(role="user") if m.role == "text" else m for m in found.get("prompt", ())
            )
            found["prompt"] = [Message("system", system), *asked]
        if "completion" in cells:
            reply = chats.messages(_as_reply(cells["completion"]), "assistant")
            found["messages"] = template.turns_of(reply) if template else reply
            found["has_text"] = bool(self.sources["completion"])
        return found


NO_FIELDS = Fields()


def _as_reply(cell: Any) -> Any:
    """As in a CSV, a reply that is null is empty, and one that is a number is its digits."""
    if isinstance(cell, dict | str) and "choices" in cell:
        message = look_up({"response": cell}, "response.choices.0.message")
        if isinstance(message, dict):  # The endpoint's whole response was saved.
            return {"role": "assistant"} | message
    return cell if isinstance(cell, list | dict) else values.text(cell)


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


class ColumnMapping(Record):
    """`schemas/mapping.json` describes each key."""

    name: str
    recognise: Sequence[str] = ()
    unless: Sequence[str] = ()
    own_file: str | None = None
    fields: Mapping[str, Sequence[str]] = {}
    unambiguous: Sequence[str] = ()
    doubtful_golds: Sequence[str] = ()
    doubtful_seconds: Mapping[str, float] = {}
    totals: Sequence[str] = ()
    extract: Mapping[str, str] = {}
    reward_parts_after: str | None = None
    advantage: str = "advantage"
    logs_extras: bool = True
    added_rewards: Mapping[str, str] = {}
    parallel_lists: bool = False
    turns_share: Sequence[str] | None = None
    splits_late: bool = False
    stop_reasons: Mapping[str, Mapping[str, str]] = {}
    ignore: Sequence[str] = ()
    skip_rows: Mapping[str, str] = {}
    last_row_of_id: bool = False
    evaluation_has: str | None = None
    templates: Sequence[ChatTemplate] = ()

    def fits(self, rows: Sequence[Json], path: str) -> bool:
        names = set(map(folded, {name for row in rows for name in row}))
        if not names >= set(map(folded, self.recognise)):
            return False
        cells = (values.decoded(look_up(rows[0], each)) for each in self.recognise)
        if self.parallel_lists and not all(isinstance(each, list) for each in cells):
            return False
        return names.isdisjoint(map(folded, self.unless)) or (
            self.own_file is not None and matches(path, rf"(?i)(?:^|[/\\])(?:{self.own_file})$")
        )


def mapping_from(name: str, content: Mapping[str, Any]) -> ColumnMapping:
    """What the content leaves out is as for any table."""
    base = ColumnMapping(name) if name == ANY_TABLE else bundled_mapping(ANY_TABLE)
    own = {key: value for key, value in content.items() if key in ColumnMapping.__struct_fields__}
    fields = {k: [v] if isinstance(v, str) else list(v) for k, v in own.pop("fields", {}).items()}
    templates = [ChatTemplate(**each) for each in own.pop("templates", ())]
    return base._replace(
        name=name,
        fields=fields,
        templates=[*templates, *base.templates],
        ignore=[*own.pop("ignore", ()), *base.ignore],
        **{"unambiguous": (), "doubtful_seconds": {}, **own},
    )


@cache
def bundled_names() -> list[str]:
    """The one for any table comes last, as it fits all."""
    names = (path.stem for path in (BUNDLED / "formats").glob("*.yaml"))
    return sorted(names, key=lambda name: (name == ANY_TABLE, name))


def fitting_mapping(rows: Sequence[Json], path: str) -> str:
    return next(name for name in bundled_names() if bundled_mapping(name).fits(rows, path))


def has_usual_names(columns: Iterable[str], *fields: str) -> bool:
    """Whether each of these fields has a column that any table would be read by."""
    usual, names = bundled_mapping(ANY_TABLE).fields, set(map(folded, columns))
    return not any(names.isdisjoint(map(folded, usual[field])) for field in fields)


@precompiled
def bundled_mapping(name: str) -> ColumnMapping:
    import yaml

    # envlint's own tests hold these to the schema.
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return mapping_from(
        name, yaml.load((BUNDLED / "formats" / f"{name}.yaml").read_bytes(), loader)
    )
