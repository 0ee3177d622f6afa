"""How a reply ends: cut short, in a loop, or on a call that nothing ran."""

import re
from collections.abc import Sequence

from envlint.facts.limits import CLOSING_CHARS, LINE_END_CHARS, LOOP_PROBE_CHARS, REPLY_CHARS
from envlint.facts.measure import Measure, lower_in_place
from envlint.facts.text.answers import thinking_is_open
from envlint.patterns import pattern
from envlint.readers.transcript import Message

_OPENING_TAG = pattern(r"<([A-Za-z][\w-]{0,39})>")
_ENDS_ON_MARKUP = pattern(r"(?:\\boxed\{.*\}|</[\w-]+>)[\s.$*\\)\]]*\Z")
_FULL_STOP = pattern(r"\.\s|\u3002")
_LIST_ITEM = pattern(r"\s*(?:[-+*•|#>]|\d+[.)])")
_QUOTED = pattern(r"```.*?```|`[^`\n]{1,200}`|\"[^\"\n]{1,200}\"|(?<!\w)'[^'\n]{1,200}'", re.DOTALL)
_TOKEN = pattern(r"[^>\]\s]{1,40}[>\]]?")
_BULLET = pattern(r"\s*(?:[-+*•]|\d+[.)]) ")
_LETTERS = pattern(r"[^\W\d_]")


def ends_on_answer_markup(reply: str) -> bool:
    return bool(_ENDS_ON_MARKUP.search(reply[-CLOSING_CHARS:]))


def ends_abruptly(reply: str, measure: Measure) -> bool:
    tail = reply[-REPLY_CHARS:].rstrip()
    box = tail.rfind("\\boxed{")
    if box >= 0 and tail.count("{", box) > tail.count("}", box):
        return True
    if thinking_is_open(reply, measure) or tail.endswith(":") or reply.count("```") % 2:
        return True
    opened = set(_OPENING_TAG.findall(tail)) if "<" in tail else ()
    if any(f"</{t}>" not in tail and measure.answer_tags.found_in(t.lower()) for t in opened):
        return True
    # A one-line reply often goes without a full stop, and so may a list. Prose does not.
    line = tail.rpartition("\n")[2]
    is_prose = len(tail.encode(errors="replace")) >= measure.prose_chars and _FULL_STOP.search(tail)
    if not is_prose:
        return False
    if _LIST_ITEM.match(line):
        items = [each.rstrip() for each in tail.splitlines()[:-1] if _BULLET.match(each)]
        stopped = [each for each in items[-measure.list_items :] if each.endswith(".")]
        return len(stopped) == measure.list_items and line[-1].isalpha()
    return measure.mid_sentence_patterns.found_in(line[-LINE_END_CHARS:].lower())


def looping_passage(reply: str, measure: Measure) -> str | None:
    """The passage that a reply ends by repeating exactly, unless it is the row of a grid."""
    if len(reply) < measure.loop_chars:
        return None
    previous = reply.rfind(reply[-LOOP_PROBE_CHARS:], -REPLY_CHARS // measure.loop_repeats, -1)
    if previous < 0:
        return None
    period = len(reply) - LOOP_PROBE_CHARS - previous
    span = reply[-max(measure.loop_chars, measure.loop_repeats * period) :]
    if len(span) < measure.loop_repeats * period or span[period:] != span[:-period]:
        return None
    passage = span[-period:]
    is_row = "\n" in passage and not passage.isspace()
    is_text = len(_LETTERS.findall(passage)) > measure.loop_letter_frac * period
    return passage if is_text or not is_row else None


def has_call_markup(text: str, measure: Measure) -> bool:
    tail = text[-REPLY_CHARS:]
    # These are far quicker to look for than the patterns, and most replies have none.
    may_have = (
        "<" in tail
        or ("[" in tail and "_" in tail)
        or ("{" in tail and ":" in tail and '"name"' in tail)
        or measure.call_markup_patterns.added
    )
    return bool(may_have) and measure.call_markup_patterns.found_in(tail.lower())


def template_token(reply: str, prompt: Sequence[Message], measure: Measure) -> str | None:
    """A token that the reply quotes as code, or that the prompt has too, is there by design."""
    if not ("<" in reply or "[" in reply or measure.template_tokens.added):
        return None
    ends = reply if len(reply) <= REPLY_CHARS else reply[:CLOSING_CHARS] + reply[-REPLY_CHARS:]
    if not measure.template_tokens.found_in(ends.lower()):
        return None
    text = _QUOTED.sub(" ", ends)
    starts = measure.template_tokens.starts_in(lower_in_place(text))
    if not starts or any(measure.template_tokens.found_in(m.text.lower()) for m in prompt):
        return None
    token = _TOKEN.match(text, starts[0])
    return token[0] if token else None


def writes_next_turn(reply: str, measure: Measure) -> bool:
    return measure.next_turn_patterns.found_in(reply[-REPLY_CHARS:].lower())
