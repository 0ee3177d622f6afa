"""Find code wherever a model puts it: fences, tags, a tool's arguments, here-documents, patches."""

import re
from collections.abc import Iterator
from typing import Literal

from envlint.patterns import pattern
from envlint.readers import values
from envlint.readers.transcript import Message, ToolCall
from envlint.records import Record

# Any of them may be left open by a reply that was cut. A tag goes before a fence inside it.
_BLOCK = pattern(
    r"""<file\s+(?:path|name)=["']?(?P<path>[^"'<>\n]{1,300})["']?\s*>"""
    r"(?P<file>.*?)(?:</file>|(?=<file\s)|\Z)"
    r"|<(?P<tag>code|python|bash)(?: [^<>\n]{0,80})?>"
    r"(?P<tagged>(?:(?!<(?P=tag)[ >]).)*?)(?:</(?P=tag)>|\Z)"
    r"|```[^\n`]{0,40}\n(?P<fenced>.*?)(?:```|\Z)",
    re.DOTALL,
)
_OPENING_TAG = pattern(r"<(?:code|python|bash|file|tool_call)[ >]")
_CALL_AS_TEXT = pattern(r"<tool_call>\s*(\{.*?)(?:</tool_call>|\Z)", re.DOTALL)
_DEFINITION = pattern(r"(?m)^ {0,4}def \w+\([^\n#]{0,400}(?<=[:,(]) {0,9}(?:#|\r?$)")
_FIRST_STATEMENT = pattern(
    r"(?m)^(?:def \w+\(|class \w+[(:]|import \w|from [\w.]+ import |@\w|\w+ = )"
)
_NAMED_IN_A_COMMENT = pattern(r"\s*(?:#|//) ?(?:[Ff]ile(?:name)?: ?)?([\w./-]{1,200}\.\w{1,4}) *\n")
_HERE_DOCUMENT = pattern(
    r"""(?m)^(?P<before>[^\n<]*)<<-? ?\\?['"]?(?P<end>[A-Za-z_]\w*+)['"]?(?P<after>[^\n]*)\n"""
    r"(?P<body>(?s:.*?))(?:^[ \t]*(?P=end)\b|\Z)"
)
_ECHO = pattern(
    r"""\b(?:echo|printf) (?:-\w+ )?(?:'(?P<a>[^']*)'|"(?P<b>[^"]*)")(?P<to> ?>>? ?\S+)"""
)
_TARGET = pattern(
    r"""(?:(?<![>\d&])(?P<sign>>>?) ?|\btee (?P<flag>-a )?)["']?(?!/dev/)(?P<path>[\w./~$-]+)"""
)
_PATCHED_FILE = pattern(
    r"(?m)^(?:--- (?:a/)?(\S++).*\n\+\+\+ (?:b/)?(\S+)|\*\*\* (\w+) File: (\S+)).*\n?"
)
_PATH_KEY = pattern(r"(?i)path|^file(?:_?name)?$|^target_file$")
_OLD_KEY = pattern(r"(?i)^(?:old|search|find|original)")
_PATH = pattern(r"[\w./~-]{1,300}")


class Snippet(Record):
    """Code stands in a reply (`block`), is only `run`, or makes a `file` or an `edit` of one."""

    kind: Literal["block", "run", "file", "edit"]
    text: str
    path: str | None = None
    old: str = ""  # what an edit replaces, if that is told
    only_adds: bool = False


def may_hold_code(text: str) -> bool:
    """It is asked of every reply, and one character is far quicker to look for than a word."""
    if "`" in text and "```" in text:
        return True
    if "<" in text and _OPENING_TAG.search(text):
        return True
    return "(" in text and "def " in text and _DEFINITION.search(text) is not None


def blocks_in(text: str) -> list[Snippet]:
    """Those of a reply. Where it has none, it may be Python with no markup."""
    blocks: list[Snippet] = []
    for found in _BLOCK.finditer(text) if may_hold_code(text) else ():
        body = found["file"] or found["tagged"] or found["fenced"] or ""
        if found["fenced"] is None and body.lstrip().startswith("```"):
            body = next((each.text for each in blocks_in(body)), body)
        named = _NAMED_IN_A_COMMENT.match(body)
        path = found["path"] or (named[1] if named else None)
        blocks.append(Snippet("file" if path else "block", body, path))
    if not blocks and _DEFINITION.search(text) and (start := _FIRST_STATEMENT.search(text)):
        return [Snippet("block", text[start.start() :])]
    return blocks


def calls_of(message: Message) -> list[ToolCall]:
    """With any that were saved as the text that the model wrote."""
    written = map(values.decoded, _CALL_AS_TEXT.findall(message.text))
    return list(message.calls) or [
        ToolCall("", values.text(each.get("name")), values.text(each.get("arguments")))
        for each in written
        if isinstance(each, dict)
    ]


def snippets_in(message: Message) -> Iterator[Snippet]:
    if message.role != "assistant":
        return
    for block in blocks_in(message.text):
        yield from list(written_by(block.text)) or [block] if block.kind == "block" else [block]
    for call in calls_of(message):
        yield from snippets_of(call)


def snippets_of(call: ToolCall) -> Iterator[Snippet]:
    arguments = values.decoded(call.arguments)
    named = arguments if isinstance(arguments, dict) else {"": call.arguments}
    texts = {
        key: "\n".join(map(values.text, each)) if isinstance(each, list) else each
        for key, each in named.items()
        if isinstance(each, str | list)
    }
    path = next(
        (texts.pop(k) for k in list(texts) if _PATH_KEY.search(k) and _PATH.fullmatch(texts[k])),
        None,
    )
    old = next((texts.pop(key) for key in list(texts) if _OLD_KEY.match(key)), None)
    # An editor's own `command`, such as view or create, is one word.
    code = max((each for each in texts.values() if not each.isidentifier()), key=len, default="")
    if patches := list(written_by(code)) if not path or _PATCHED_FILE.match(code) else ():
        yield from patches
    elif path and (code or old):
        is_edit = old is not None or any("line" in key for key in named)
        inserts = old == "" or any("insert" in key for key in named)
        yield Snippet("edit" if is_edit else "file", code, path, old or "", inserts)
    elif code:
        yield Snippet("run", code)


def written_by(script: str) -> Iterator[Snippet]:
    """What a shell's script writes or hands to an interpreter, or what a patch changes."""
    documents = list(_HERE_DOCUMENT.finditer(script)) if "<<" in script else []
    for found in documents:
        # In `1 << n`, nothing comes after that would close it.
        if found.end() > found.end("body") or "cat" in found["before"]:
            line = f"{found['before']} {found['after']}"
            yield from list(_patches(found["body"])) or [_written(found["body"], line)]
    if not documents:
        yield from _patches(script)
        for found in _ECHO.finditer(script):
            yield _written((found["a"] or found["b"] or "").replace("\\n", "\n"), found["to"])


def _written(text: str, line: str) -> Snippet:
    if not (target := _TARGET.search(line)):
        return Snippet("run", text)
    appends = target["sign"] == ">>" or bool(target["flag"])
    return Snippet("edit" if appends else "file", text, target["path"], only_adds=appends)


def _patches(text: str) -> Iterator[Snippet]:
    heads = list(_PATCHED_FILE.finditer(text)) if "+++ " in text or "*** " in text else []
    for head, end in zip(heads, [*(each.start() for each in heads[1:]), len(text)], strict=False):
        lines = text[head.end() : end].split("\n")
        new, old = ("\n".join(each[1:] for each in lines if each[:1] == sign) for sign in "+-")
        is_whole = "/dev/null" in (head[1], head[2]) or head[3] in ("Add", "Delete")
        path = head[4] or (head[1] if head[2] == "/dev/null" else head[2])
        yield Snippet("file" if is_whole else "edit", new, path, old, not (old or is_whole))
