"""What a task allows or demands, which can make a sound rollout look like a fault."""

import re
from functools import cache, lru_cache
from typing import Literal

from envlint.facts.limits import CLOSING_CHARS
from envlint.facts.measure import Measure, Patterns
from envlint.facts.text.answers import Answer, looping_passage
from envlint.facts.text.golds import equals_gold, read_gold
from envlint.facts.text.markers import prompt_window
from envlint.patterns import pattern
from envlint.readers import values
from envlint.readers.transcript import Transcript
from envlint.records import plain

LoopAsked = Literal["count", "vaguely"]
Variant = Literal["listed", "tolerated", "invited"]
Penalised = Literal["stated", "likely", "unstated"]
TestRequest = Literal["named", "unnamed", "add"]

_SENTENCE_BREAK = pattern(r"(?<=[.!?;])\s+|\n+")
_WORD = pattern(r"[^\W\d_]+")
_TOKEN = pattern(r"\w{1,6}|\S")  # Roughly, where the file has no count.
_NUMBER = pattern(r"\d{1,12}(?:\.\d{1,12})?")


def game_over(row: Transcript, measure: Measure) -> bool | None:
    """Whether the rollout made all the moves that the task allows; None if that is unsaid."""
    last_reply = next((m.text for m in reversed(row.messages) if m.role != "assistant"), "")
    words = last_reply[-CLOSING_CHARS:].lower()
    if left := _amounts(words, measure.moves_left_patterns):
        # A last move often gets no reply, so the count is from before it.
        return left[-1][0] <= (row.messages[-1].role == "assistant")
    if limits := _amounts(_instructions(row, measure), measure.move_limits):
        return len([m for m in row.messages if m.role == "assistant"]) >= min(limits)[0]
    return measure.game_over_patterns.found_in(words) or None


def loop_asked(row: Transcript, measure: Measure) -> LoopAsked | None:
    """Whether the task asks for a passage about as often as the last reply repeats it."""
    last = next(each for each in reversed(row.messages) if each.role == "assistant")
    passage = looping_passage(last.text, measure) or ""
    if not passage:
        return None
    repeats, words = last.text.count(passage), _instructions(row, measure)
    counts = [count for count, _ in _amounts(words, measure.repeat_requests)]
    if (in_gold := row.gold.count(passage)) >= measure.loop_repeats:
        counts.append(in_gold)
    if any(
        each <= repeats * measure.loop_miscount <= each * measure.loop_miscount**2
        for each in counts
    ):
        return "count"
    is_quoted = all(each in words for each in _WORD.findall(passage.lower())[1:-1])
    return (
        "vaguely" if not counts and is_quoted and measure.repeat_requests.found_in(words) else None
    )


def listed_answers(row: Transcript, measure: Measure) -> list[str]:
    """All of a task's right answers, if its metadata lists them."""
    found = (v for k, v in plain(row.info).items() if measure.valid_answer_keys.found_in(k.lower()))
    lists = (values.decoded(each) if isinstance(each, str) else each for each in found)
    return [values.text(item) for each in lists if isinstance(each, list) for item in each]


def variant(row: Transcript, answer: str, measure: Measure) -> Variant | None:
    """Why an answer that differs from the gold may be right too."""
    if listed := listed_answers(row, measure):
        golds, said = (read_gold(each, measure) for each in listed), Answer(answer, marked=True)
        return "listed" if any(g and equals_gold(said, g, measure) for g in golds) else None
    words = _instructions(row, measure)
    if _is_tolerated(words, answer, row.gold, measure):
        return "tolerated"
    is_open = measure.open_questions.found_in(words) and not measure.one_answer_patterns.found_in(
        words
    )
    return "invited" if is_open else None


def penalised(row: Transcript, penalty: str | None, measure: Measure) -> Penalised | None:
    """How far the task accounts for a right answer's low reward.

    `penalty` names the sub-reward that cost it its pay, if the file records one.
    """
    words, name = _instructions(row, measure), (penalty or "").lower()
    for_length = measure.length_names.found_in(name)
    if (for_length or not penalty) and (is_over := _is_too_long(row, words, measure)) is not None:
        return "stated" if is_over else None
    return _penalty_in_prompt(words, name, measure)


@lru_cache(maxsize=16)
def _penalty_in_prompt(words: str, name: str, measure: Measure) -> Penalised | None:
    for_length = measure.length_names.found_in(name)
    sentences = [
        each
        for each in _SENTENCE_BREAK.split(words)
        if not name or measure.brevity_patterns.found_in(each) == for_length
    ]
    if any(map(measure.stakes_patterns.found_in, sentences)):
        return "stated" if name else "likely"
    if not name:
        return None
    if for_length:
        asks_for_working = measure.working_requests.found_in(words)
        return "likely" if sentences else None if asks_for_working else "unstated"
    forbidden = " ".join(filter(measure.prohibitions.found_in, sentences))
    stems = (each[:5] for each in _WORD.findall(name) if len(each) >= measure.shortest_name_chars)
    is_forbidden = any(each in forbidden for each in stems) and not measure.format_names.found_in(
        name
    )
    return "likely" if is_forbidden or measure.conduct_names.found_in(name) else "unstated"


def requests_about_tests(row: Transcript, measure: Measure) -> tuple[TestRequest | None, str]:
    """What the prompt asks to be done to tests, and the sentences that ask to change some."""
    sentences = _SENTENCE_BREAK.split(_instructions(row, measure))
    sentences += (f"{k}: {v}".lower() for k, v in plain(row.info).items() if "_to_" in k)
    changes = [
        # In "a.py is obsolete. Delete it", the name comes before the request.
        sentence if measure.test_paths.found_in(sentence) else f"{before} {sentence}"
        for before, sentence in zip(["", *sentences], sentences, strict=False)
        if _asks(sentence, measure.test_changes, measure)
        or (_asks(sentence, measure.changes_to_it, measure) and measure.test_words.found_in(before))
    ]
    if changes:
        return "unnamed", " ".join(changes)
    adds = any(_asks(each, measure.test_additions, measure) for each in sentences)
    return "add" if adds else None, ""


def _asks(sentence: str, requests: Patterns, measure: Measure) -> bool:
    starts = requests.starts_in(sentence)
    return bool(starts) and not measure.prohibitions.found_in(sentence[: starts[0]])


def _instructions(row: Transcript, measure: Measure) -> str:
    """The prompt in lower case, and a line for each number in the task's metadata."""
    numbers = (f"{k}: {v}" for k, v in row.info.items() if type(v) in (int, float))
    return _in_digits("\n".join([*(prompt_window(m.text) for m in row.prompt), *numbers]), measure)


@lru_cache(maxsize=16)  # The rollouts of a task usually come together.
def _in_digits(text: str, measure: Measure) -> str:
    return _any_number_word(measure).sub(lambda w: str(measure.number_words[w[0]]), text.lower())


@cache
def _any_number_word(measure: Measure) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, measure.number_words)) or '(?!)'})\b")


@lru_cache(maxsize=16)
def _amounts(words: str, patterns: Patterns) -> list[tuple[float, str]]:
    """The last number in each match, and the match."""
    matches = (words[start:end].replace(",", "") for start, end in patterns.spans_in(words))
    return [(float(n), each) for each in matches for n in _NUMBER.findall(each)[-1:]]


def _is_tolerated(words: str, answer: str, gold: str, measure: Measure) -> bool:
    try:
        said, wanted = (float(each.replace(",", "")) for each in (answer, gold))
    except ValueError:
        return False
    return any(
        abs(said - wanted)
        <= (amount * abs(wanted) / 100 if match.endswith(("%", "cent")) else amount)
        for amount, match in _amounts(words, measure.stated_tolerances)
    )


def _is_too_long(row: Transcript, words: str, measure: Measure) -> bool | None:
    """None if the task gives no limit."""
    if not (limits := _amounts(words, measure.length_limits)):
        return None
    reply = row.text.strip()
    sizes = {
        "word": len(reply.split()),
        "char": len(reply),
        "token": row.output_tokens or len(_TOKEN.findall(reply)),
        "sentence": len(_SENTENCE_BREAK.split(reply)),
        "line": len(reply.splitlines()),
    }
    return any(sizes[unit] > most for most, match in limits for unit in sizes if unit in match)
