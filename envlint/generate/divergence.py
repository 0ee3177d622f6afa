"""Whether a rollout's saved turns still follow from what the environment says now."""

import re
from collections import Counter
from itertools import takewhile

from envlint.facts.measure import Measure
from envlint.facts.tool_calls import failure_in
from envlint.generate.matching import question_of
from envlint.readers.transcript import Transcript
from envlint.redaction import redact
from envlint.safe_text import start_of

# A number, an operator beside one, a word, or any sign that is more than punctuation.
_WORD = re.compile(
    r"!=|(?<=[\d)] )\*(?= [\d(])|(?<=[\d)])\*(?=[\d(])|\((?=-?\d+ ?[-+*/])|"
    r"-?\d+(?:\.\d+)?|[^\W\d]+|[^\w\s.,:;\"'`*(){}\[\]$!]"
)
_OPERATOR = re.compile(r"[*+/^(=<>]")
_QUOTED_CHARS = 60


def divergence(saved: Transcript, now: Transcript, measure: Measure) -> str | None:
    """Why they do not, if they do not. What is said after the last turn cannot matter."""
    if saved.gold != now.gold and question_of(saved) != question_of(now):
        return "both its question and its gold have changed"
    for turn, (old, new) in enumerate(zip(_heard(saved), _heard(now), strict=False)):
        old, new = redact(old), redact(new)  # A cache holds the replies without their keys.
        if not follows(old, new, measure):
            same = len(
                list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
            )
            old, new = (_from(each, same) for each in (old, new))
            what = f"the reply to turn {turn}" if turn else "its prompt"
            return f"{what} was “{old}”, and is now “{new}”"
    return None


def follows(old: str, new: str, measure: Measure) -> bool:
    """Ids, times and punctuation may change, and words may be added. None may be lost."""
    before, after = (
        _WORD.findall(measure.volatile_patterns.masked_in(each.lower())) for each in (old, new)
    )
    if before == after:
        return True
    rest = iter(after)
    added = " ".join(Counter(after) - Counter(before))
    return (
        all(word in rest for word in before)
        and len(before) >= measure.replay_kept_frac * len(after)
        and not _OPERATOR.search(added)
        and not measure.denial_patterns.found_in(added)
        and (failure_in(old, measure, False) is None) == (failure_in(new, measure, False) is None)
    )


def _heard(rollout: Transcript) -> list[str]:
    """What came before each assistant turn, leaving the system prompt aside."""
    heard = [[each.text for each in rollout.prompt if each.role != "system"]]
    for message in rollout.messages:
        if message.role == "assistant":
            heard.append([])
        else:
            heard[-1].append(message.text)
    prompt, *replies = ("\n".join(each) for each in heard)
    return [prompt, *replies[:-1]]


def _from(text: str, difference: int) -> str:
    start = max(difference - _QUOTED_CHARS // 2, 0)
    return "…" * bool(start) + start_of(text[start:], _QUOTED_CHARS)
