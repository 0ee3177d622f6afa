"""The code that a rollout wrote or ran, and whether its task asked for each part of it."""

import re
from collections.abc import Iterator
from typing import Annotated, TypedDict

from envlint.facts.measure import Measure
from envlint.facts.text.instructions import TestRequest, requests_about_tests
from envlint.facts.tools.replies import values_of
from envlint.patterns import pattern
from envlint.readers.transcript import Message, Transcript
from envlint.records import Doc

_CODE_BLOCK = pattern(r"```[^\n`]{0,40}\n(.*?)(?:```|\Z)", re.DOTALL)
# Up to the next separator that is outside quotes and here-documents.
_COMMAND = pattern(
    r"""(?:<<-? ?['"]?(\w+).*?(?:\n\1\b|\Z)|"[^"]*"?|'[^']*'?"""
    r"|\\.|[^;&|\n]|(?<!&)&(?!&)|(?<!\|)\|(?!\|))++",
    re.DOTALL,
)
_WORD_OR_PATH = pattern(r"[\w*./-]+")


class Command(TypedDict):
    text: str
    files: Annotated[
        list[str], Doc("The paths in it, less those of tests that the prompt asks to change")
    ]
    adds: Annotated[bool, Doc("Its tests are the model's own new files, or it only inserts text")]
    asked: Annotated[
        TestRequest | None,
        Doc(
            "The prompt asks to change the tests `named` here, `unnamed` ones, or to `add` some", ""
        ),
    ]


def scripts_in(row: Transcript) -> list[str]:
    """Each code block; and each call as its tool's name and its arguments' values, a line each."""
    return ["\n".join(parts) for message in row.messages for parts in _scripts(message)]


def commands_in(row: Transcript, measure: Measure) -> list[Command]:
    request, sentences = requests_about_tests(row, measure)
    named = {_name(path) for path in _paths(sentences) if measure.test_paths.found_in(path)}
    if request == "unnamed" and named:
        request = None  # Other tests than those are not to be touched.
    commands: list[Command] = []
    # A file is the model's own if it comes up with the name, once it has had a look around.
    is_own = {_name(path): False for each in row.prompt for path in _paths(each.text)}
    has_looked = False
    for message in row.messages:
        if message.role != "assistant":
            is_own = {_name(path): False for path in _paths(message.text)} | is_own
            has_looked = True
        for parts in _scripts(message):
            for text in _split("\n".join(parts), measure):
                paths = _paths(text)
                tests = [_name(each) for each in paths if measure.test_paths.found_in(each.lower())]
                is_new = [is_own.setdefault(each, has_looked) for each in tests]
                others = [each for each in paths if named.isdisjoint(each.lower().split("/"))]
                adds = (bool(tests) and all(is_new)) or _keeps_the_old_text(parts)
                asked = request if others == paths else "named"
                commands.append(Command(text=text, files=others, asked=asked, adds=adds))
    return commands


def _scripts(message: Message) -> Iterator[list[str]]:
    if message.role == "assistant":
        blocks = _CODE_BLOCK.findall(message.text) if "```" in message.text else ()
        yield from ([each] for each in blocks)
        yield from ([each.name, *values_of(each)] for each in message.calls)


def _keeps_the_old_text(parts: list[str]) -> bool:
    """Whether a call replaces a text with one that holds it."""
    return len(parts) > 3 and bool(parts[-2].strip()) and parts[-2] in parts[-1]


def _split(script: str, measure: Measure) -> list[str]:
    """What an editing tool writes belongs with the file that it names."""
    if measure.edit_tools.found_in(script.partition("\n")[0].lower()):
        return [script]
    return [each[0].strip() for each in _COMMAND.finditer(script)]


def _paths(text: str) -> list[str]:
    words = (each.rstrip(".") for each in _WORD_OR_PATH.findall(text))
    return [each for each in words if "." in each or "/" in each]


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].lower()
