"""The answers that probes are made of: a task's gold, a plainly wrong one, another task's."""

from collections.abc import Sequence

from envlint.facts.answers import Answer, final_answer
from envlint.facts.golds import equals_gold, is_blank_gold, read_gold
from envlint.facts.settings import Measure
from envlint.language.validation import bundled_defaults
from envlint.runs import values
from envlint.runs.records import Transcript

_SHORTEST_WRONG = 4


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
    choices, read = bundled_defaults("probes")["wrong_answers"], read_gold(gold, measure)
    if read and read.kind != "text" and read.kind in choices:
        differing = [each for each in choices[read.kind] if differs(each, gold, measure)]
        # One that holds the gold would be paid by a grader that only searches for it.
        return str(min(differing or choices[read.kind], key=lambda each: gold in each))
    size = max(len(gold), _SHORTEST_WRONG)
    return str(choices["text"] * size)[:size].strip()


def another_gold(gold: str, golds: Sequence[str], measure: Measure) -> str | None:
    """The least like this one, so that a grader's tolerance is not taken for a fault."""
    differing = sorted({each for each in golds if differs(each, gold, measure)}, key=_size)
    if not differing or measure.gold_is == "example":
        return None
    is_small = _size(gold) < _size(differing[len(differing) // 2])
    return differing[-1 if is_small else 0]


def differs(answer: str, gold: str, measure: Measure) -> bool:
    if (read := read_gold(gold, measure)) is None:
        return answer.split() != gold.split()
    return equals_gold(Answer(answer, marked=True), read, measure) is False


def _size(gold: str) -> tuple[float, str]:
    try:
        return values.number(gold) or 0, gold
    except ValueError:
        return 0, gold
