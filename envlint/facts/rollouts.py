"""Reduce one transcript to its record of facts."""

import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, TypeVar

from envlint.facts.code.snippets import may_hold_code
from envlint.facts.limits import CLOSING_CHARS, KEPT_CHARS
from envlint.facts.measure import Measure
from envlint.facts.probe import labelled
from envlint.facts.rows import Rollout, Sample
from envlint.facts.sandbox import record_sandbox
from envlint.facts.text import answers
from envlint.facts.text.answers import JSON, LABEL, Answer, final_answer, thinking_is_open
from envlint.facts.text.golds import concludes_with_gold, copies_gold, equals_gold
from envlint.facts.text.leaks import shown_gold
from envlint.facts.text.markers import markers_in, shared_list
from envlint.facts.text.prompts import Task
from envlint.facts.tool_calls import Reply, stuck_on, tool_name
from envlint.readers.transcript import NO_PHASES, Message, Stop, Transcript
from envlint.safe_text import start_of

_Value = TypeVar("_Value")
_SHARED_VALUES = 8192


class _Shared(dict[_Value, _Value]):
    """Gives one object for all the rows with the same value, to save memory."""

    def __missing__(self, value: _Value) -> _Value:
        if len(self) >= _SHARED_VALUES:
            self.clear()
        self[value] = value
        return value


_FLOATS, _COUNTS, _TEXTS = _Shared[float](), _Shared[int](), _Shared[str]()
_NO_REPLY = Message("assistant", "")
_NO_METRICS: dict[str, float] = {}
_NO_TOOLS: list[str] = []


def measure_rollouts(batch: Sequence[tuple[Rollout, Transcript, Task]], measure: Measure) -> None:
    """Each step reads what those before it have recorded.

    It is done for the whole batch in turn, since a processor runs a short loop a fifth faster.
    """
    said = []
    for rollout, row, task in batch:
        turns = [message for message in row.messages if message.role == "assistant"]
        last = turns[-1] if turns else _NO_REPLY
        _copy_figures(rollout, row, task.sample, measure)
        _record_turns(rollout, row, turns, last, measure)
        _record_stop(rollout, row, turns, last, measure)
        said.append((rollout, row, task, turns, last))
    for rollout, _, _, _, last in said:
        rollout.markers = markers_in(last.text)
    for rollout, row, task, _, last in said:
        _record_answer(rollout, row, last.text, task, measure)
    for rollout, row, _, turns, last in said:
        _record_flaws(rollout, row, turns, last, measure)
        if rollout.has_code or row.metrics or row.info:
            record_sandbox(rollout, row, measure)


def _copy_figures(rollout: Rollout, row: Transcript, sample: Sample, measure: Measure) -> None:
    rollout.model, rollout.max_tokens = row.model, row.max_tokens and _FLOATS[row.max_tokens]
    rollout.reward = None if row.reward is None else _FLOATS[row.reward + 0.0]  # Never -0.0.
    rollout.unscored = row.unscored
    rollout.metrics = _shared_metrics(tuple(row.metrics.items())) if row.metrics else _NO_METRICS
    rollout.output_tokens = row.output_tokens and _FLOATS[row.output_tokens]
    rollout.latency_s = row.latency_s
    if row.elapsed_s and row.elapsed_s - (row.latency_s or 0) > measure.unexplained_s:
        rollout.elapsed_s = row.elapsed_s
    rollout.has_gold, rollout.gold_kind = sample.gold is not None, sample.gold_kind
    if (phases := row.phases) is not NO_PHASES:
        rollout.setup_s, rollout.generation_s = phases.setup_s, phases.generation_s
        # Equal times share one object.
        rollout.model_s = (
            phases.generation_s if phases.model_s == phases.generation_s else phases.model_s
        )
        rollout.env_s = phases.env_s
        rollout.scoring_s = phases.scoring_s and _FLOATS[phases.scoring_s]
    if row.probe:
        rollout.probe = labelled(row.probe)


def _record_turns(
    rollout: Rollout, row: Transcript, turns: list[Message], last: Message, measure: Measure
) -> None:
    rollout.chars, rollout.reasoning_chars = _COUNTS[len(last.text)], len(last.reasoning)
    is_cut_down = False
    if len(turns) == 1 and not last.calls:  # Most rollouts.
        if row.metrics and len(row.messages) == 1:
            is_cut_down = _counts_more_turns(tuple(row.metrics.items()), measure)
        rollout.hides_replies = row.may_hide_calls or is_cut_down
        rollout.tools_called, rollout.has_code = _NO_TOOLS, may_hold_code(last.text)
        rollout.output_chars = (
            rollout.chars + len(last.reasoning) if last.reasoning else rollout.chars
        )
    else:
        calls = [call for turn in turns for call in turn.calls]
        rollout.tools_called = shared_list(tuple(map(tool_name, calls)))
        rollout.has_code = bool(calls) or any(may_hold_code(each.text) for each in turns)
        rollout.output_chars = sum([len(each.text) + len(each.reasoning) for each in turns])
        rollout.output_chars += sum([len(each.arguments) for each in calls])
        rollout.hides_replies = len(turns) == len(row.messages) > 1 and bool(turns[0].calls)
    if row.has_turns and row.has_text and not is_cut_down:
        rollout.turns, rollout.tool_calls = len(turns), len(rollout.tools_called)
        rollout.ends_on = _last_kind(row.messages[-1]) if row.messages else None
        rollout.tool_replies = rollout.tool_failures = rollout.declared_failures = 0
        rollout.tool_outages = rollout.tool_exceptions = 0


def _record_stop(
    rollout: Rollout, row: Transcript, turns: list[Message], last: Message, measure: Measure
) -> None:
    rollout.truncated, rollout.stop_reason = row.truncated, row.stop_reason
    rollout.stop = stop = row.stop or _own_stop(
        row.stop_reason, len(turns) == 1 and not last.calls, measure
    )
    overflowed = stop == "context_limit"
    if row.error is not None:
        rollout.error, rollout.reward_counts = sys.intern(row.error), row.scored_despite_error
    if row.error_message is not None:
        rollout.error_message = sys.intern(row.error_message[:KEPT_CHARS])
        overflowed = overflowed or measure.overflow_patterns.found_in(row.error_message.lower())
    if row.stop_reason is not None:
        rollout.timed_out, rollout.prompt_too_long = stop == "time_limit", overflowed
        if rollout.turns is not None:
            rollout.hit_turn_limit = stop == "turn_limit" and bool(turns)
    elif overflowed:
        rollout.prompt_too_long = True
    rollout.interrupted = bool(row.error) or stop == "time_limit" or overflowed
    if last.text and not last.text.isspace():
        rollout.finished = not (rollout.interrupted or row.truncated or last.calls)
    else:
        rollout.empty = row.has_text and _is_empty(row, turns, measure)


def _record_answer(
    rollout: Rollout, row: Transcript, reply: str, task: Task, measure: Measure
) -> None:
    markers = rollout.markers
    rollout.open_thinking = is_open = thinking_is_open(reply, measure)
    answer = None
    if rollout.finished and (not is_open or answers.ends_on_answer_markup(reply)):
        answer = final_answer(reply, measure, task.label)
        _record_grade(rollout, row, reply, answer, task, measure)
    if answer:
        rollout.final_answer = _TEXTS[start_of(answer.text, KEPT_CHARS)]
        rollout.answer_as_asked = measure.answer is not None or _is_as_asked(answer, task)
        if answer.marker and answer.marker not in markers and len(reply) > CLOSING_CHARS:
            # A long text after the answer hides its marker from `markers_in`.
            is_named = answer.marker != task.label and answer.marker != LABEL
            rollout.markers = markers = (
                shared_list((*markers, answer.marker)) if is_named else markers
            )
    elif rollout.correct:  # The whole reply is a copy of the gold.
        rollout.answer_as_asked = task.sample.states_format
    is_marked = answer is not None and answer.marked
    rollout.meets_format = _meets_format(task.sample, markers, is_marked, is_open, measure)
    if not is_marked:
        is_chat = not row.prompt or row.prompt[0].role != "text"
        rollout.ends_abruptly = (
            rollout.finished and is_chat and answers.ends_abruptly(reply, measure)
        )
        if rollout.gold_kind in ("number", "letter") and rollout.correct is None and not markers:
            rollout.evades = _declines(reply, measure)


def _is_as_asked(answer: Answer, task: Task) -> bool:
    if asked := task.sample.system_formats + task.sample.user_formats:
        return (answer.marker or JSON) in asked and (answer.marked or answer.text[0] in "{[")
    if task.label:
        return answer.marker == task.label
    return task.sample.states_format and answer.marker in (None, LABEL)


def _record_grade(
    rollout: Rollout,
    row: Transcript,
    reply: str,
    answer: Answer | None,
    task: Task,
    measure: Measure,
) -> None:
    if (gold := task.gold) is None:
        is_long = rollout.has_gold and measure.gold_is != "input"
        rollout.correct = (is_long and copies_gold(reply, answer, row.gold, measure)) or None
        return
    correct = equals_gold(answer, gold, measure) if answer else None
    may_state_gold = correct is None or (not correct and gold.kind == "text")
    if may_state_gold and not task.sample.gold_in_prompt:
        rollout.states_gold = concludes_with_gold(reply, answer, gold, measure)
    # An answer that differs from a mere example is not known to be wrong.
    rollout.correct = correct if measure.gold_is == "answer" else correct or None


def _record_flaws(
    rollout: Rollout, row: Transcript, turns: list[Message], last: Message, measure: Measure
) -> None:
    reply = last.text
    rollout.loops = answers.looping_passage(reply or last.reasoning, measure) is not None
    if rollout.finished and answers.has_call_markup(reply, measure):
        # Markup that the environment has answered earlier in the rollout is a text protocol.
        is_protocol = any(answers.has_call_markup(turn.text, measure) for turn in turns[:-1])
        rollout.unparsed_call = row.messages[-1].role == "assistant" and not is_protocol
    if (token := answers.template_token(reply, row.prompt, measure)) is not None:
        rollout.template_token = token
        rollout.writes_next_turn = answers.writes_next_turn(reply, measure)


def record_replies(
    rollout: Rollout, row: Transcript, replies: Sequence[Reply], task: Task, measure: Measure
) -> None:
    """What its tools and its environment said."""
    failures = [each.failure for each in replies if each.failure]
    outages = [each for each in failures if each.cause == "outage"]
    rollout.stuck_on = stuck_on(replies, measure)
    if task.gold:
        rollout.shown_gold = shown_gold(_before_last_turn(row, replies), task.gold, measure)
    if failures:
        first = (outages or failures)[0]
        rollout.tool_failure, rollout.masked_failure = first.words, first.masked
    if rollout.turns is not None:
        rollout.tool_replies, rollout.tool_failures = len(replies), len(failures)
        rollout.tool_outages = len(outages)
        rollout.tool_exceptions = sum(each.cause == "exception" for each in failures)
        rollout.declared_failures = sum(each.declared for each in failures)


def _meets_format(
    sample: Sample,
    markers: list[str],
    is_marked: bool,
    open_thinking: bool,
    measure: Measure,
) -> bool | None:
    if measure.answer is not None:
        return is_marked
    if open_thinking:
        return False
    for marker in markers:
        if marker in sample.system_formats or marker in sample.user_formats:
            return True
    return False if sample.system_formats or sample.user_formats else None


@lru_cache(maxsize=256)
def _own_stop(reason: str | None, is_single_reply: bool, measure: Measure) -> Stop | None:
    """The kind of a stop reason that the environment made up."""
    if reason is None:
        return None
    if measure.time_limit_patterns.found_in(reason.lower()):
        return "time_limit"
    if measure.overflow_patterns.found_in(reason.lower()):
        return "context_limit"
    is_limit = measure.turn_limit_patterns.found_in(reason.lower()) and not is_single_reply
    return "turn_limit" if is_limit else "completed"


def _last_kind(last: Message) -> Literal["reply", "call", "tool_reply", "environment"]:
    if last.role == "assistant":
        return "call" if last.calls else "reply"
    return "tool_reply" if last.role == "tool" else "environment"


def _before_last_turn(row: Transcript, replies: Sequence[Reply]) -> Sequence[Reply]:
    """An environment may well reveal the gold once the model has had its last turn."""
    return replies if row.messages[-1].role == "assistant" else replies[:-1]


def _declines(reply: str, measure: Measure) -> bool:
    is_short = len(reply) <= measure.short_answer_chars
    return is_short and measure.refusal_patterns.found_in(reply.lower())


def _is_empty(row: Transcript, turns: list[Message], measure: Measure) -> bool:
    if row.has_turns:
        return not any(turn.calls or turn.text.strip() for turn in turns)
    # The file drops tool calls, so tokens that were spent and not cut may have been calls.
    return bool(row.truncated) or (row.output_tokens or 0) <= measure.empty_tokens


@lru_cache(maxsize=4096)
def _counts_more_turns(metrics: tuple[tuple[str, float], ...], measure: Measure) -> bool:
    """Whether the counters of a rollout that is saved as one reply show that it had more."""
    return any(
        # Some producers count the prompt as a turn.
        value > 2
        if measure.turn_counters.found_in(name.lower())
        else value > 0 and measure.call_counters.found_in(name.lower())
        for name, value in metrics
    )


@lru_cache(maxsize=4096)
def _shared_metrics(metrics: tuple[tuple[str, float], ...]) -> dict[str, float]:
    """One for all the rows with the same values, to save memory."""
    return {sys.intern(name): value for name, value in metrics}
