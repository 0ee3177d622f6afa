"""The answers that probes are made of: a task's gold, a plainly wrong one, another task's."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from envlint.facts.answers import Answer, final_answer
from envlint.facts.golds import equals_gold, is_blank_gold, read_gold
from envlint.facts.limits import KEPT_CHARS
from envlint.facts.settings import Measure
from envlint.language.validation import bundled_defaults
from envlint.runs import values
from envlint.runs.records import Transcript

_SHORTEST_WRONG = 4
_MOST_RIVALS = 40


def readings_of_gold(task: Transcript, measure: Measure) -> list[str]:
    """What a right answer may be, the likeliest first. Empty if the task has no gold."""
    stored = (task.info.get(key) for key in bundled_defaults("probes")["gold_keys"])
    golds = (task.gold, *map(values.text, stored))
    gold = next((each.strip() for each in golds if not is_blank_gold(each)), None)
    if gold is None or measure.gold_is == "input":
        return []
    is_worked = "####" in gold or "\\boxed" in gold
    result = final_answer(gold, measure) if is_worked else None
    # A gold may list the answers that are accepted, or hold the answer among other fields.
    decoded = values.decoded(gold)
    if isinstance(decoded, dict):
        decoded = [
            decoded[key] for key in bundled_defaults("probes")["gold_keys"] if key in decoded
        ]
    inside = [values.text(each) for each in decoded[:1]] if isinstance(decoded, list) else []
    return list(filter(None, [result.text if result and result.marked else "", gold, *inside]))


def wrong_answer(gold: str, measure: Measure) -> str:
    """One that looks like an answer to the task, as far as that can be told from its gold."""
    defaults, read = bundled_defaults("probes"), read_gold(gold, measure)
    if opposite := str(defaults["opposites"].get(gold.lower(), "")):
        return (
            opposite.upper() if gold.isupper() else opposite.title() if gold.istitle() else opposite
        )
    if read and read.kind in ("number", "letter"):
        choices: list[str] = defaults["wrong_answers"][read.kind]
        # One that holds the gold would be paid by a grader that only searches for it.
        return min(choices, key=lambda each: (not differs(each, gold, measure), gold in each))
    size = max(len(gold), _SHORTEST_WRONG)
    return str(defaults["wrong_answers"]["text"] * size)[:size].strip()


def other_golds(gold: str, golds: Sequence[str], measure: Measure) -> list[str]:
    """Those that are surely wrong here, the best first.

    That is a number far from the gold, or a text unlike it and as long, so that neither a tolerance
    nor credit for the share of an answer that is right is taken for a fault.
    """
    if measure.gold_is == "example":
        return []

    def nearness(other: str) -> tuple[float, float, int, str]:
        alike = SequenceMatcher(None, other[:KEPT_CHARS], gold[:KEPT_CHARS]).ratio()
        distance = abs(_value(other) - _value(gold))
        return -distance, round(alike, 1), abs(len(other) - len(gold)), other

    return sorted(
        {each for each in golds[:_MOST_RIVALS] if differs(each, gold, measure)}, key=nearness
    )


def differs(answer: str, gold: str, measure: Measure) -> bool:
    if (read := read_gold(gold, measure)) is None:
        return answer.split() != gold.split()
    return equals_gold(Answer(answer, marked=True), read, measure) is False


def _value(gold: str) -> float:
    try:
        return values.number(gold) or 0
    except ValueError:
        return 0
