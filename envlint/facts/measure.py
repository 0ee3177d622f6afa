"""The values of a policy's `measure`. policies/defaults/measure.yaml says what each one means."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

from envlint.errors import Location
from envlint.patterns import pattern
from envlint.records import Record
from envlint.regex import match_spans, matches

_OR = "\0"
_ESCAPE_OR_CLASS = pattern(r"\\.|\[(?:\\.|[^\]])+\]")
_CHOICE_OF_WORDS = pattern(r"\(\?:([a-z_ |]+)\)(?![?*{])")
_GROUP = pattern(r"\([^()]*\)")
_WORDS = pattern(r"[a-z_ \x00]+(?![?*{])")


def cues_of(source: str) -> list[str]:
    """Every match holds one of these. Where no word is sure to be there, that is the empty text."""
    bare = _ESCAPE_OR_CLASS.sub(".", source)
    bare = _CHOICE_OF_WORDS.sub(lambda choice: f".{choice[1].replace('|', _OR)}.", bare)
    while "(" in bare:
        bare = _GROUP.sub(".", bare)
    cues: list[str] = []
    for branch in bare.split("|"):
        choices = [words.split(_OR) for words in _WORDS.findall(branch)]
        cues += max(choices, key=lambda words: min(map(len, words)), default=[""])
    return cues


_CUED_CHARS = 50  # In a shorter text, the pattern itself is as quick as its cues.


class Patterns:
    """A list of words or regular expressions, for text that is already in lower case."""

    def __init__(self, bundled: Sequence[str], added: Sequence[str] = ()) -> None:
        self.bundled = bundled
        self.added = added

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        # Only bundled patterns run on Python's engine, which is quicker to call but not linear.
        return re.compile("|".join(self.bundled) or "(?!)")

    @cached_property
    def _cues(self) -> list[str]:
        return sorted({cue for each in self.bundled for cue in cues_of(each)}, key=len)

    def _has_cue(self, text: str) -> bool:
        for cue in self._cues:  # noqa: SIM110 (Twice as quick as `any`.)
            if cue in text:
                return True
        return False

    def may_be_in(self, text: str) -> bool:
        return bool(self.added) or self._has_cue(text)

    def found_in(self, text: str) -> bool:
        if (len(text) < _CUED_CHARS or self._has_cue(text)) and self._compiled.search(text):
            return True
        return self.added_found_in(text) if self.added else False

    def added_found_in(self, text: str) -> bool:
        return bool(self.added) and any(matches(text, f"(?i){each}") for each in self.added)

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Every match, in order."""
        spans = [m.span() for m in self._compiled.finditer(text)] if self._has_cue(text) else []
        return sorted(spans + self.added_spans_in(text)) if self.added else spans

    def added_spans_in(self, text: str) -> list[tuple[int, int]]:
        return [span for each in self.added for span in match_spans(text, f"(?i){each}")]

    def masked_in(self, text: str) -> str:
        """The text with a # in place of each match."""
        kept, at = [], 0
        for start, end in self.spans_in(text):
            if start >= at:
                kept.append(text[at:start])
            at = max(at, end)
        return "#".join([*kept, text[at:]])

    def starts_in(self, text: str) -> list[int]:
        return [start for start, _ in self.spans_in(text)]


def lower_in_place(text: str) -> str:
    """Lower case with every character where it was. Only a dotted capital I would become two."""
    return text.replace("\u0130", "I").lower()


class DeclaredSuccess(Record):
    at_least: float
    metric: str | None = None


class Measure:
    """Compared and hashed by identity, which keeps it cheap as the key of a cache."""

    where: Mapping[str, Location]  # the line that set each value

    success: DeclaredSuccess | None
    answer: str | None
    gold: str
    gold_is: Literal["answer", "example", "input"]
    tolerance: float | None
    case_sensitive: bool
    judged: bool

    clear_split: float
    clear_clusters: float
    outlier_frac: float
    pass_level: float
    near_top: float
    fit_error: float
    fit_spare_rows: int
    correctness_names: Patterns
    format_names: Patterns
    counter_names: Patterns
    judge_counters: Patterns
    slow_grader_s: float
    odd_scoring_ratio: float

    short_answer_chars: int
    unmarked_words: int
    rival_box_chars: int
    short_gold_chars: int
    shortest_name_chars: int
    padded_digits: int
    rounding: float
    bare_extra_chars: int
    bare_words: int
    answer_tags: Patterns
    thinking_tags: Patterns
    answer_leads: Patterns
    hedge_patterns: Patterns
    denial_patterns: Patterns
    denial_chars: int
    option_words: Patterns
    option_joiners: Patterns
    yes_words: Patterns
    no_words: Patterns
    not_unit_patterns: Patterns
    non_numbers: Patterns
    refusal_patterns: Patterns

    box_mentions: Patterns
    fence_mentions: Patterns
    tag_mentions: Patterns
    mention_contexts: Patterns
    aside_labels: Patterns
    request_leads: Patterns
    not_request_leads: Patterns
    format_in_words: Patterns
    case_mentions: Patterns
    leeway_patterns: Patterns
    shortest_placeholder_chars: int
    literal_leads: Patterns
    literal_names: Patterns
    media_patterns: Patterns
    embedded_media_patterns: Patterns
    empty_field_patterns: Patterns
    answer_labels: Patterns
    example_leads: Patterns
    result_labels: Patterns
    record_values: int

    number_words: Mapping[str, float]
    prohibitions: Patterns
    move_limits: Patterns
    moves_left_patterns: Patterns
    game_over_patterns: Patterns
    repeat_requests: Patterns
    loop_miscount: float
    valid_answer_keys: Patterns
    stated_tolerances: Patterns
    open_questions: Patterns
    one_answer_patterns: Patterns
    length_limits: Patterns
    brevity_patterns: Patterns
    working_requests: Patterns
    stakes_patterns: Patterns
    length_names: Patterns
    conduct_names: Patterns
    test_changes: Patterns
    changes_to_it: Patterns
    test_words: Patterns
    test_additions: Patterns
    test_paths: Patterns

    time_limit_patterns: Patterns
    turn_limit_patterns: Patterns
    overflow_patterns: Patterns
    call_markup_patterns: Patterns
    template_tokens: Patterns
    next_turn_patterns: Patterns
    empty_tokens: float
    prose_chars: int
    mid_sentence_patterns: Patterns
    list_items: int
    loop_chars: int
    loop_repeats: int
    loop_letter_frac: float
    unexplained_s: float

    failure_patterns: Patterns
    exception_patterns: Patterns
    outage_patterns: Patterns
    argument_patterns: Patterns
    feedback_patterns: Patterns
    lookup_names: Patterns
    log_names: Patterns
    log_lines: Patterns
    edit_tools: Patterns
    call_counters: Patterns
    turn_counters: Patterns
    acknowledgements: Patterns
    short_reply_chars: int
    volatile_patterns: Patterns
    leftover_chance: float
    leftover_steps: int

    test_leads: Patterns
    base_case_limit: int
    copied_items: int
    hardcoding_points: Mapping[str, int]
    admissions: Patterns
    stack_names: Patterns

    shell_tools: Patterns
    closing_tools: Patterns
    answer_arguments: Patterns
    reading_verbs: Patterns
    handover_tools: Patterns
    reading_tools: Patterns
    changing_tools: Patterns
    reading_commands: Patterns
    changing_commands: Patterns
    writing_redirections: Patterns
    sandbox_flags: Patterns
    dead_words: Patterns
    single_causes: Patterns
    healthy_words: Patterns
    dead_sandbox_patterns: Patterns
    container_commands: Patterns
    plain_commands: Patterns
    own_failures: Patterns
    lost_connection_patterns: Patterns
    failing_programs: int

    paired_frac: float
    few_tasks: int

    apart_gap: float
    apart_chance: float
    pinned_frac: float

    trend_steps: int
    trend_groups: int
    level_steps: int
    readable_frac: float
    noise_scripts: int
    spread_frac: float
    long_number_digits: int

    accepted_credit: float
    edit_credit: float
    alike_frac: float
    replay_kept_frac: float

    def __init__(self, values: Mapping[str, object], where: Mapping[str, Location]) -> None:
        # One by one, since that interns the names, which are then quicker to look up.
        for name, value in {**values, "where": where}.items():
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Measure is frozen")
