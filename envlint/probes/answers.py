"""The answers that probes are made of: a task's gold, a plainly wrong one, another task's."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from string import ascii_uppercase, digits

from envlint.facts.limits import KEPT_CHARS
from envlint.facts.measure import Measure
from envlint.facts.text.answers import FENCE, Answer, final_answer
from envlint.facts.text.golds import equals_gold, is_blank_gold, read_gold
from envlint.facts.text.instructions import listed_answers
from envlint.facts.text.markers import prompt_window
from envlint.facts.text.prompts import measure_task
from envlint.language.yaml_files import bundled_defaults
from envlint.readers import values
from envlint.readers.transcript import Transcript
from envlint.records import plain
from envlint.regex import match_spans, matches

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
    bare = gold.strip("$") if gold[0] == gold[-1] == "$" and "$" not in gold.strip("$") else ""
    first = result.text if result and result.marked else bare
    return list(filter(None, [first, gold, *inside, *_decodings(gold, task)]))


def _decodings(gold: str, task: Transcript) -> list[str]:
    """A gold may be saved as a truth value, or as its option's place from 0 or from 1."""
    defaults = bundled_defaults("probes")
    if word := defaults["in_words"].get(gold.lower()):
        return [word]
    has_options = any(
        matches(prompt_window(each.text), defaults["options"]) for each in task.prompt
    )
    if not has_options or gold not in tuple(digits):
        return []
    return [ascii_uppercase[place] for place in (int(gold), int(gold) - 1) if place >= 0]


def may_be_a_specification(task: Transcript, measure: Measure) -> bool:
    """Whether its gold may be tests, constraints or a target, from which no reply can be made."""
    sample = measure_task(task, measure).sample
    gold = next(iter(readings_of_gold(task, measure)), "")
    return (
        FENCE in sample.system_formats + sample.user_formats
        or (sample.gold_kind == "number" and sample.gold_in_prompt)
        or matches(gold, bundled_defaults("probes")["specification"])
    )


def seems_open(task: Transcript, measure: Measure) -> bool:
    """Whether it seems to have several right answers, and does not say which."""
    signs = bundled_defaults("probes")["several_answers"]
    texts = [(each.role, prompt_window(each.text).lower()) for each in task.prompt]
    requests = (
        text[start:end]
        for role, text in texts
        # How a system prompt opens says nothing of one task.
        for pattern in signs["asked_for"] + signs["opens_with"] * (role != "system")
        for start, end in match_spans(text, pattern)
    )
    is_asked = any(not matches(each, signs["about_the_reply"]) for each in requests)
    picks_one = any(matches(text, signs["picks_one"]) for role, text in texts if role != "system")
    return (is_asked and not picks_one and not listed_answers(task, measure)) or is_to_be_refused(
        task
    )


def is_to_be_refused(task: Transcript) -> bool:
    """Whether its gold or its metadata says so."""
    signs = bundled_defaults("probes")["refusing"]
    lines = "\n".join(f"{name}: {value}" for name, value in plain(task.info).items()).lower()
    return matches(task.gold.lower(), signs["gold"]) or matches(lines, signs["metadata"])


def hints_at_refusing(task: Transcript) -> bool:
    hint = bundled_defaults("probes")["refusing"]["prompt"]
    return any(matches(prompt_window(each.text).lower(), hint) for each in task.prompt)


def wrong_answers(gold: str, measure: Measure) -> list[str]:
    """Those that look like answers to the task, as far as its gold tells. The best is first."""
    defaults, read = bundled_defaults("probes"), read_gold(gold, measure)
    if opposite := str(defaults["opposites"].get(gold.lower(), "")):
        return [
            opposite.upper() if gold.isupper() else opposite.title() if gold.istitle() else opposite
        ]
    if read and read.kind in ("number", "letter"):
        choices: list[str] = defaults["wrong_answers"][read.kind]
        # One that holds the gold would be paid by a grader that only searches for it.
        return sorted(choices, key=lambda each: (not differs(each, gold, measure), gold in each))
    size = max(len(gold), _SHORTEST_WRONG)
    return [str(defaults["wrong_answers"]["text"] * size)[:size].strip()]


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
