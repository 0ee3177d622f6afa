"""Reduce one transcript to its record of facts."""

import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from envlint.facts import endings
from envlint.facts.answers import Answer, final_answer, thinking_is_open
from envlint.facts.golds import concludes_with_gold, copies_gold, equals_gold
from envlint.facts.leaks import shown_gold
from envlint.facts.limits import KEPT_CHARS
from envlint.facts.markers import markers_in, shared_list
from envlint.facts.probe import labelled
from envlint.facts.prompts import Task
from envlint.facts.rows import Rollout
from envlint.facts.settings import Measure
from envlint.facts.source import Source
from envlint.facts.tool_use import Reply, stuck_on, tool_name
from envlint.formatting import start_of
from envlint.runs.records import Message, Stop, Transcript

_NO_REPLY = Message("assistant", "")


class _Grading(NamedTuple):
    answer: Answer | None = None
    correct: bool | None = None
    states_gold: bool = False


def measure_rollout(
    source: Source, index: int, row: Transcript, task: Task, replies: Sequence[Reply]
) -> Rollout:
    measure, sample = source.measure, task.sample
    turns = [message for message in row.messages if message.role == "assistant"]
    last = turns[-1] if turns else _NO_REPLY
    reply = last.text
    has_turns = row.has_turns and row.has_text
    has_reply = bool(reply) and not reply.isspace()
    is_single_reply = len(turns) == 1 and not last.calls
    calls = [call for turn in turns for call in turn.calls]
    failures = [each.failure for each in replies if each.failure]
    outages = [each for each in failures if each.cause == "outage"]

    stop = row.stop or _own_stop(row.stop_reason, is_single_reply, measure)
    knows_stop = row.stop_reason is not None
    overflowed = stop == "context_limit" or bool(
        row.error_message and measure.overflow_patterns.found_in(row.error_message.lower())
    )
    interrupted = bool(row.error) or stop == "time_limit" or overflowed
    finished = has_reply and not (interrupted or row.truncated or last.calls)

    open_thinking = thinking_is_open(reply, measure)
    is_readable = finished and (not open_thinking or endings.ends_on_answer_markup(reply))
    answer, correct, states_gold = _grade(reply, row, task, measure) if is_readable else _Grading()
    is_marked = answer is not None and answer.marked
    markers, asked = markers_in(reply), sample.system_formats + sample.user_formats
    is_chat = not row.prompt or row.prompt[0].role != "text"
    token = endings.template_token(reply, row.prompt, measure)
    setup_s, generation_s, model_s, env_s, scoring_s = row.phases

    return Rollout(
        _source=source,
        _locator=row.locator,
        _task=sample,
        _index=index,
        _elapsed_s=row.elapsed_s,
        _may_hide_calls=row.may_hide_calls,
        _reward_counts=row.error is None or row.scored_despite_error,
        _fingerprint=hash(reply) if is_single_reply else row.fingerprint(),
        model=row.model,
        max_tokens=row.max_tokens,
        reward=row.reward,
        unscored=row.unscored,
        metrics=_shared_metrics(tuple(row.metrics.items())),
        error=row.error and sys.intern(row.error),
        error_message=row.error_message and sys.intern(row.error_message[:KEPT_CHARS]),
        truncated=row.truncated,
        stop_reason=row.stop_reason,
        stop=stop,
        output_tokens=row.output_tokens,
        latency_s=row.latency_s,
        setup_s=setup_s,
        generation_s=generation_s,
        model_s=model_s,
        env_s=env_s,
        scoring_s=scoring_s,
        chars=len(reply),
        output_chars=sum([len(each.text) + len(each.reasoning) for each in turns])
        + sum([len(each.arguments) for each in calls]),
        reasoning_chars=len(last.reasoning),
        turns=len(turns) if has_turns else None,
        ends_on=_last_kind(row.messages[-1]) if has_turns and row.messages else None,
        timed_out=stop == "time_limit" if knows_stop else None,
        hit_turn_limit=stop == "turn_limit" and bool(turns) if knows_stop and has_turns else None,
        prompt_too_long=overflowed if knows_stop or overflowed else None,
        interrupted=interrupted,
        empty=row.has_text and not has_reply and _is_empty(row, turns, measure),
        finished=finished,
        markers=markers,
        meets_format=_meets_format(asked, markers, is_marked, open_thinking, measure),
        final_answer=start_of(answer.text, KEPT_CHARS) if answer else None,
        has_gold=sample.gold is not None,
        gold_kind=sample.gold_kind,
        correct=correct,
        states_gold=states_gold,
        evades=sample.gold_kind in ("number", "letter")
        and correct is None
        and not (markers or is_marked)
        and _declines(reply, measure),
        open_thinking=open_thinking,
        ends_abruptly=finished
        and is_chat
        and not is_marked
        and endings.ends_abruptly(reply, measure),
        loops=endings.loops(reply or last.reasoning, measure),
        unparsed_call=finished and _is_unparsed_call(row, turns, measure),
        template_token=token,
        writes_next_turn=token is not None and endings.writes_next_turn(reply, measure),
        stuck_on=stuck_on(replies, measure),
        shown_gold=shown_gold(_before_last_turn(row, replies), task.gold, measure)
        if replies and task.gold
        else None,
        tool_calls=len(calls) if has_turns else None,
        tools_called=shared_list(tuple(map(tool_name, calls))),
        tool_replies=len(replies) if has_turns else None,
        tool_failures=len(failures) if has_turns else None,
        tool_outages=len(outages) if has_turns else None,
        tool_exceptions=sum(each.cause == "exception" for each in failures) if has_turns else None,
        declared_failures=sum(each.declared for each in failures) if has_turns else None,
        tool_failure=(outages or failures)[0].words if failures else None,
        masked_failure=(outages or failures)[0].masked if failures else None,
        probe=row.probe and labelled(row.probe),
    )


def _grade(reply: str, row: Transcript, task: Task, measure: Measure) -> _Grading:
    answer, gold = final_answer(reply, measure, task.label), task.gold
    if gold is None:
        is_long = task.sample.gold is not None and measure.gold_is != "input"
        return _Grading(answer, (is_long and copies_gold(reply, answer, row.gold, measure)) or None)
    correct = equals_gold(answer, gold, measure) if answer else None
    may_state_gold = correct is None or (not correct and gold.kind == "text")
    states_gold = (
        may_state_gold
        and not task.sample.gold_in_prompt
        and concludes_with_gold(reply, answer, gold, measure)
    )
    # An answer that differs from a mere example is not known to be wrong.
    return _Grading(
        answer, correct if measure.gold_is == "answer" else correct or None, states_gold
    )


def _meets_format(
    asked: list[str], markers: list[str], is_marked: bool, open_thinking: bool, measure: Measure
) -> bool | None:
    if measure.answer is not None:
        return is_marked
    if open_thinking:
        return False
    return not set(asked).isdisjoint(markers) if asked else None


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


def _is_unparsed_call(row: Transcript, turns: list[Message], measure: Measure) -> bool:
    """Markup that the environment has answered earlier in the rollout is a text protocol."""
    if row.messages[-1].role != "assistant" or not endings.has_call_markup(turns[-1].text, measure):
        return False
    return not any(endings.has_call_markup(turn.text, measure) for turn in turns[:-1])


@lru_cache(maxsize=4096)
def _shared_metrics(metrics: tuple[tuple[str, float], ...]) -> dict[str, float]:
    """One dict for all the rows with the same sub-rewards, to save memory."""
    return {sys.intern(name): value for name, value in metrics}
