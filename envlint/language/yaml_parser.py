"""Load YAML 1.2 from parser events, keeping lines and refusing what would be silently misread."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from envlint.errors import EnvlintError, Location
from envlint.language.yaml_files import Map, Seq, parse_scalar
from envlint.patterns import pattern
from envlint.readers.files import git_leftover

MAX_DEPTH = 64
MAX_VALUES = 100_000  # with every alias written out

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# What "\boxed", "\frac", "\text" or "\answer" become inside double quotes.
_ACCIDENTAL_ESCAPE = pattern(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|\text\b|\right\b")
_PROSE_KEYS = ("message", "summary", "fix", "justification")


def parse(text: str, name: str) -> Any:
    if leftover := git_leftover(text):
        raise EnvlintError(leftover[1], Location(name, leftover[0]))
    try:
        return _Builder(text, name).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except (yaml.YAMLError, UnicodeError):
        message = "not valid YAML: it holds control characters or is not text"
        raise EnvlintError(message, Location(name)) from None


class _Builder:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.lines = re.split(r"\r\n|[\r\n\x85\u2028\u2029]", text) if " #" in text else []
        self.events: Iterator[Any] = yaml.parse(text, _LOADER)
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def document(self) -> Any:
        found = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(self.events), depth=0, key="")
                if found is not None and value is not None:
                    raise self._error("a second document starts here; a file holds one", event)
                found = value if found is None else found
        return found

    def _value(self, event: Any, depth: int, key: str) -> Any:
        before = self.values
        self.values += 1
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self._error("a leading ! starts a YAML tag; put the value in quotes", event)
        if depth > MAX_DEPTH:
            raise self._error(f"nested deeper than the limit of {MAX_DEPTH} levels", event)
        if self.values > MAX_VALUES:
            raise self._error(f"more than the limit of {MAX_VALUES:,} values", event)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, key)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(event, depth + 1)
        else:
            value = self._sequence(event, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.values - before)
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self._error("a leading * names a YAML anchor; put the value in quotes", event)
        value, size = self.anchors[event.anchor]
        self.values += size
        if self.values > MAX_VALUES:
            raise self._error(f"aliases expand past the limit of {MAX_VALUES:,} values", event)
        return value

    def _scalar(self, event: Any, key: str) -> Any:
        text = event.value
        if event.style == '"' and _ACCIDENTAL_ESCAPE.search(text):
            message = "in double quotes a backslash starts an escape; use single quotes"
            raise self._error(message, event)
        if event.style or event.tag:
            return text
        if self.lines and (" " in text or key in _PROSE_KEYS):
            self._check_comment(event, is_prose=key in _PROSE_KEYS)
        return parse_scalar(text)

    def _check_comment(self, event: Any, is_prose: bool) -> None:
        rest = self.lines[event.end_mark.line][event.end_mark.column :]
        if rest.startswith(" #") and (is_prose or rest[2:3].strip()):
            raise self._error(
                "' #' starts a comment and cuts this value short; put the value in quotes, "
                "or two spaces before a real comment",
                event,
            )

    def _mapping(self, start: Any, depth: int) -> Map:
        mapping = Map(self._where(start))
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(
                    "a key must be a word; put a value with brackets in quotes", event
                )
            key = event.value
            if key == "<<":
                raise self._error("YAML 1.2 has no merge key; write the keys out", event)
            if key in mapping:
                message = f"duplicate key '{key}', first set on line {mapping.lines[key]}"
                raise self._error(message, event)
            mapping.lines[key] = self._where(event).line
            mapping[key] = self._value(next(self.events), depth, key)
        return mapping

    def _sequence(self, start: Any, depth: int) -> Seq:
        items = Seq(self._where(start))
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.lines[len(items)] = self._where(event).line
            items.append(self._value(event, depth, ""))
        return items

    def _where(self, event: Any) -> Location:
        return Location(self.name, event.start_mark.line + 1)

    def _error(self, message: str, event: Any) -> EnvlintError:
        return EnvlintError(message, self._where(event))


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> EnvlintError:
    line = error.problem_mark.line if error.problem_mark else 0
    written = "".join(text.split("\n")[line : line + 1])
    if "nesting" in str(error.problem):
        hint = f"there is a limit of {MAX_DEPTH} levels"
    elif "\t" in written:
        hint = "indent with spaces, not tabs"
    elif "\xa0" in "".join(text.split("\n")[: line + 1]):
        hint = "there is a no-break space at or above this line; retype it as a plain space"
    elif written.startswith("```"):
        hint = "remove the Markdown code fence"
    elif "escape" in str(error.problem):
        hint = "in double quotes a backslash starts an escape, so use single quotes"
    else:
        hint = "check the indentation, and quote a value that has ': ' or starts with { [ ` @ or %"
    return EnvlintError(f"not valid YAML: {error.problem}; {hint}", Location(name, line + 1))
