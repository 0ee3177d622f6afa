"""How a reply ends: cut short, in a loop, still thinking, or on a call that nothing ran."""

from envlint.facts.answers import WINDOW
from envlint.patterns import pattern

_LOOP_PROBE = 40
_LOOP_CHARS = 300
_LOOP_REPEATS = 3

_OPEN_TAG = pattern(r"<(answer|solution|response|output|final_answer|code)>")
_MID_SENTENCE = pattern(
    r"(?:[^\W\d]+[,;]? ){3}\S{0,30}(?:[^\W\d_]|,)$"
    r"|[\u3040-\u9fff\uff0c\u3001]$|\w ?[(=+\\]$| [-*/]$"
)
_FULL_STOP = pattern(r"\.\s|\u3002")
_LIST_ITEM = pattern(r"\s*(?:[-+*•|#>]|\d+[.)])")
_WORD = pattern(r"[^\W\d_]{2,20}")
_CALL_MARKUP = pattern(
    r"<(?:tool_call|tool_use|function_calls?|function=|invoke name|\|python_tag\||\|tool.call)"
    r"|\[TOOL_CALLS\]|to=functions\.|\{\s*\"name\":\s*\"[\w.-]+\",\s*\"(?:arguments|parameters)\":"
)


def thinking_is_open(reply: str) -> bool:
    return "<think" in reply[:100] and "</think" not in reply


def ends_abruptly(reply: str) -> bool:
    tail = reply[-WINDOW:].rstrip()
    if thinking_is_open(reply) or tail.endswith(":") or reply.count("```") % 2:
        return True
    if "<" in tail and any(f"</{name}>" not in tail for name in _OPEN_TAG.findall(tail)):
        return True
    if (box := tail.rfind("\\boxed{")) >= 0:
        return tail.count("{", box) > tail.count("}", box)
    # Lists and one-line replies often go without a full stop; a paragraph of prose does not.
    line = tail.rpartition("\n")[2]
    is_prose = (
        len(tail.encode(errors="replace")) > 150
        and bool(_FULL_STOP.search(tail))
        and not _LIST_ITEM.match(line)
    )
    return is_prose and bool(_MID_SENTENCE.search(line[-80:]))


def loops(reply: str) -> bool:
    """Whether the end is one passage of words, repeated exactly. Grids and rulers are not."""
    if len(reply) < _LOOP_CHARS:
        return False
    previous = reply.rfind(reply[-_LOOP_PROBE:], -WINDOW // _LOOP_REPEATS, -1)
    if previous < 0:
        return False
    period = len(reply) - _LOOP_PROBE - previous
    span = reply[-max(_LOOP_CHARS, _LOOP_REPEATS * period) :]
    if len(span) < _LOOP_REPEATS * period or span[period:] != span[:-period]:
        return False
    words = _WORD.findall(span[-_LOOP_CHARS:])
    is_wordy = sum(map(len, words)) > _LOOP_CHARS / 3 and any(len(set(w)) > 1 for w in words)
    return is_wordy and (" " in span or not span.isascii())


def call_markup(text: str) -> str | None:
    """The tool-call markup near the end of a text, if any."""
    tail = text[-WINDOW:]
    suspect = "<" in tail or ("[" in tail and "[TOOL" in tail) or ('"' in tail and '"name"' in tail)
    found = _CALL_MARKUP.search(tail) if suspect else None
    return found[0] if found else None
