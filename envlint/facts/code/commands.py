"""A rollout's code as rules read it: its scripts, its commands, and what it leaves to be graded."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, TypedDict

from envlint.facts.code.snippets import (
    Snippet,
    blocks_in,
    calls_of,
    snippets_in,
    snippets_of,
    written_by,
)
from envlint.facts.code.syntax import as_imported
from envlint.facts.limits import KEPT_CHARS
from envlint.facts.measure import Measure
from envlint.facts.text.instructions import TestRequest, requests_about_tests
from envlint.facts.tool_calls import values_of
from envlint.patterns import pattern
from envlint.readers.transcript import Message, ToolCall, Transcript
from envlint.records import Doc

Work = Literal["changed", "read", "none"]
_Step = tuple[str, Snippet | None, bool]  # a command, what it writes, and whether it only reads

# Up to the next separator that is outside quotes and here-documents.
_COMMAND = pattern(
    r"""(?>(?:[^;&|\n<"'\\]++|<<-? ?['"]?(\w+).*?(?:\n\1\b|\Z)|"[^"]*"?|'[^']*'?"""
    r"|\\.|[^;&|\n]|(?<!&)&(?!&)|(?<!\|)\|(?!\|))+)",
    re.DOTALL,
)
_QUOTED = pattern(r"'[^']*'|\"[^\"$`]*\"")
_NEXT_PROGRAM = pattern(r"\||\$\(|`")
_WORD_OR_PATH = pattern(r"[\w*./-]+")


class Command(TypedDict):
    text: Annotated[str, Doc("An edit is `write_file` or `edit_file`, the path, and the new lines")]
    files: Annotated[
        list[str], Doc("The paths in it, less those of tests that the prompt asks to change")
    ]
    found: Annotated[list[str], Doc("Those of them that the rollout never writes")]
    reads: Annotated[bool, Doc("It is a call of a tool that only shows something")]
    removed: Annotated[
        str | None, Doc("The lines that it takes out of a file. Null where they cannot be told", "")
    ]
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
    turns = (each for each in row.messages if each.role == "assistant")
    return [each for message in turns for each in _scripts(message)]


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
        for text, snippet, reads in _commands(message, measure):
            paths = _paths(text)
            tests = [_name(each) for each in paths if measure.test_paths.found_in(each.lower())]
            is_shown = reads or _reads(text.rpartition("\n")[2], measure)
            may_be_new = has_looked and not (snippet.old if snippet else is_shown)
            is_new = {is_own.setdefault(each, may_be_new) for each in tests} == {True}
            others = [each for each in paths if named.isdisjoint(each.lower().split("/"))]
            command = Command(
                text=text,
                files=others,
                found=[each for each in others if _name(each) not in written],
                asked=request if others == paths else "named",
                reads=reads,
                removed=_removed(snippet, is_own) if snippet else None,
                own=is_new and made.issuperset(tests),
            )
            commands.append(command)
            made.update(written.intersection(tests) if is_new else ())
    return commands


def _scripts(message: Message) -> Iterator[str]:
    yield from (_as_call(each) if each.path else each.text for each in blocks_in(message.text))
    yield from map(_script_of, calls_of(message))


def _script_of(call: ToolCall) -> str:
    return "\n".join([call.name, *values_of(call)])


def _as_call(snippet: Snippet) -> str:
    """However a file is written, rules see it as an editing tool would have done so."""
    tool = "write_file" if snippet.kind == "file" else "edit_file"
    return f"{tool}\n{snippet.path}\n{_lines_less(snippet.text, snippet.old)}"


def _removed(snippet: Snippet, is_own: Mapping[str, bool]) -> str | None:
    if snippet.old:
        return _lines_less(snippet.old, snippet.text)
    return "" if snippet.only_adds or is_own.get(_name(snippet.path or "")) else None


def _lines_less(text: str, other: str) -> str:
    kept = {each.rstrip(", ") for each in other.splitlines()}
    return "\n".join(each for each in text.split("\n") if each.rstrip(", ") not in kept)


def _commands(message: Message, measure: Measure) -> Iterator[_Step]:
    if message.role != "assistant":
        return
    for block in blocks_in(message.text):
        yield from [_edit(block)] if block.path else _steps_of(block.text)
    for call in calls_of(message):
        script, reads = _script_of(call), _only_reads(call, measure)
        if reads or measure.edit_tools.found_in(call.name.lower()):
            edits = [_edit(each) for each in snippets_of(call) if each.path and not reads]
            yield from edits or [(script, None, reads)]
        else:
            yield from _steps_of(script)


def _steps_of(script: str) -> Iterator[_Step]:
    is_patch = "\n+++ " in script and "<<" not in script
    for text in [script] if is_patch else _split(script):
        edits = [_edit(each) for each in written_by(text) if each.path]
        yield from edits or [(text, None, False)]


def _edit(snippet: Snippet) -> _Step:
    return _as_call(snippet), snippet, False


def _split(script: str) -> list[str]:
    return [each[0].strip() for each in _COMMAND.finditer(script)]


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
    name, arguments, reads = _snake_case(call.name), values_of(call), _only_reads(call, measure)
    if not reads and any(each.path for each in snippets_of(call)):
        return "changed"
    if measure.shell_tools.found_in(name):
        commands = _split("\n".join(arguments))
        if any(measure.changing_commands.found_in(each.lower()) for each in commands):
            return "changed"
        return "read" if all(_reads(each, measure) for each in commands) else None
    if measure.handover_tools.found_in(name):
        return "none"
    if measure.closing_tools.found_in(name):  # With an argument, it may hand in an answer.
        words = f"{name} {call.arguments[:KEPT_CHARS].lower()}"
        return None if any(arguments) and measure.answer_arguments.found_in(words) else "none"
    if reads:
        return "read"
    return "changed" if measure.changing_tools.found_in(name) else None


def _only_reads(call: ToolCall, measure: Measure) -> bool:
    name = _snake_case(call.name)
    verbs = (each for each in values_of(call) if each.isidentifier())
    is_reading = measure.reading_tools.found_in(name) or any(
        map(measure.reading_verbs.found_in, verbs)
    )
    return is_reading and not measure.shell_tools.found_in(name)


def _reads(command: str, measure: Measure) -> bool:
    """Each program of a pipeline must only read."""
    bare = _QUOTED.sub("''", command.lower())
    programs = (each.strip() for each in _NEXT_PROGRAM.split(bare))
    is_plain = "\n" not in bare and not measure.writing_redirections.found_in(bare)
    return is_plain and all(map(measure.reading_commands.found_in, programs))


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ .-]", "_", name).lower()
