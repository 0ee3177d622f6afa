"""A rollout's code as rules read it: its scripts, its commands, and what it leaves to be graded."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, TypedDict

from envlint.facts.code.snippets import Snippet, blocks_in, calls_of, snippets_in, written_by
from envlint.facts.code.syntax import as_imported
from envlint.facts.limits import KEPT_CHARS
from envlint.facts.measure import Measure
from envlint.facts.text.instructions import TestRequest, requests_about_tests
from envlint.facts.tool_calls import values_of
from envlint.patterns import pattern
from envlint.readers.transcript import Message, ToolCall, Transcript
from envlint.records import Doc

Work = Literal["changed", "read", "none"]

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
    found: Annotated[list[str], Doc("Those of them that the rollout never writes")]
    adds: Annotated[bool, Doc("Its tests are the model's own new files, or it only inserts text")]
    own: Annotated[bool, Doc("Its tests are new files that an earlier command wrote")]
    asked: Annotated[
        TestRequest | None,
        Doc(
            "The prompt asks to change the tests `named` here, `unnamed` ones, or to `add` some", ""
        ),
    ]


class SourceFile(TypedDict):
    path: Annotated[str | None, Doc("Null for a block that names no file", "")]
    text: Annotated[str, Doc("Python has one spelling, and no comment, docstring or main block")]


def scripts_in(row: Transcript) -> list[str]:
    """Each code block; and each call as its tool's name and its arguments' values, a line each."""
    return ["\n".join(parts) for message in row.messages for parts in _scripts(message)]


def sources_in(row: Transcript) -> list[SourceFile]:
    snippets = [each for message in row.messages for each in snippets_in(message)]
    return [SourceFile(path=s.path, text=as_imported(s.text)) for s in snippets if s.kind != "run"]


def commands_in(row: Transcript, measure: Measure) -> list[Command]:
    request, sentences = requests_about_tests(row, measure)
    named = {_name(path) for path in _paths(sentences) if measure.test_paths.found_in(path)}
    if request == "unnamed" and named:
        request = None  # Other tests than those are not to be touched.
    written = {_name(s.path) for m in row.messages for s in snippets_in(m) if s.path}
    commands: list[Command] = []
    # A file is the model's own if it comes up with the name, once it has had a look around.
    is_own = {_name(path): False for each in row.prompt for path in _paths(each.text)}
    made: set[str] = set()
    has_looked = not any(each.calls for each in row.messages)  # or it cannot have one
    for message in row.messages:
        if message.role != "assistant":
            is_own = {_name(path): False for path in _paths(message.text)} | is_own
            has_looked = True
        for parts in _scripts(message):
            for text, inserts in _commands(parts, measure):
                paths = _paths(text)
                tests = [_name(each) for each in paths if measure.test_paths.found_in(each.lower())]
                is_new = {is_own.setdefault(each, has_looked) for each in tests} == {True}
                others = [each for each in paths if named.isdisjoint(each.lower().split("/"))]
                command = Command(
                    text=text,
                    files=others,
                    found=[each for each in others if _name(each) not in written],
                    asked=request if others == paths else "named",
                    adds=is_new or inserts,
                    own=is_new and made.issuperset(tests),
                )
                commands.append(command)
                made.update(written.intersection(tests) if is_new else ())
    return commands


def _scripts(message: Message) -> Iterator[list[str]]:
    if message.role == "assistant":
        yield from (_as_call(s) if s.path else [s.text] for s in blocks_in(message.text))
        yield from ([each.name, *values_of(each)] for each in calls_of(message))


def _as_call(snippet: Snippet) -> list[str]:
    """However a file is written, rules see it as an editing tool would have done so."""
    if snippet.kind == "file":
        return ["write_file", snippet.path or "", snippet.text]
    return ["edit_file", snippet.path or "", snippet.old, snippet.text]


def _commands(parts: list[str], measure: Measure) -> Iterator[tuple[str, bool]]:
    """Each command, and whether it only inserts text. What an editing tool writes is one."""
    script = "\n".join(parts)
    is_edit = measure.edit_tools.found_in(script.partition("\n")[0].lower())
    is_whole = is_edit or (len(parts) == 1 and "\n+++ " in script and "<<" not in script)
    for text in [script] if is_whole else (each[0].strip() for each in _COMMAND.finditer(script)):
        is_plain_edit = is_edit and "\n+++ " not in text and "\n*** " not in text
        snippets = [] if is_plain_edit else [each for each in written_by(text) if each.path]
        for each in snippets:
            yield (
                "\n".join(_as_call(each)),
                each.kind == "edit" and set(each.old.splitlines()) <= set(each.text.splitlines()),
            )
        if not snippets:
            yield text, len(parts) > 3 and bool(parts[-2].strip()) and parts[-2] in parts[-1]


def _paths(text: str) -> list[str]:
    words = (each.rstrip(".") for each in _WORD_OR_PATH.findall(text))
    return [each for each in words if "." in each or "/" in each]


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].lower()


def work_in(row: Transcript, measure: Measure) -> Work | None:
    """None where some call could be either, or the work may lie in a reply's own code."""
    turns = [each for each in row.messages if each.role == "assistant"]
    kinds = {_work(call, measure) for each in turns for call in calls_of(each)}
    if "changed" in kinds:
        return "changed"
    if None in kinds or any(blocks_in(each.text) for each in turns):
        return None
    return "read" if "read" in kinds else "none"


def _work(call: ToolCall, measure: Measure) -> Work | None:
    name, arguments = re.sub(r"(?<=[a-z])(?=[A-Z])|[ .-]", "_", call.name).lower(), values_of(call)
    if any(
        each.path for each in snippets_in(Message("assistant", "", calls=[call]))
    ) and not measure.reading_tools.found_in(name):
        return "changed"
    if measure.shell_tools.found_in(name):
        commands = [each[0].strip().lower() for each in _COMMAND.finditer("\n".join(arguments))]
        if any(map(measure.changing_commands.found_in, commands)):
            return "changed"
        return "read" if all(map(measure.reading_commands.found_in, commands)) else None
    if measure.handover_tools.found_in(name):
        return "none"
    if measure.closing_tools.found_in(name):  # With an argument, it may hand in an answer.
        return (
            None
            if any(arguments) and "answer" in f"{name} {call.arguments[:KEPT_CHARS]}"
            else "none"
        )
    if measure.reading_tools.found_in(name) or arguments[:1] == ["view"]:
        return "read"
    return "changed" if measure.changing_tools.found_in(name) else None
