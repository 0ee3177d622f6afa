"""Reduce one transcript to its record of facts."""

import re
import sys
from functools import lru_cache

from envlint.facts import endings
from envlint.facts.answers import final_answer
from envlint.facts.golds import Gold, concludes_with_gold, equals_gold, evades
from envlint.facts.markers import markers_in
from envlint.facts.rows import Rollout, Sample
from envlint.formatting import start_of
from envlint.patterns import pattern
from envlint.runs.records import Message, Reader, Transcript

_NO_REPLY = Message("assistant", "")
_TIME_LIMIT = pattern(r"time_?out|timed_out|time_limit|deadline")
_OVERFLOW = pattern(
    r"prompt.?(?:is )?too.long|context.(?:length|size|window)|overlong|maximum model length"
    r"|input is too long|too many (?:input )?tokens",
    re.IGNORECASE,
)
# A reply of nothing still costs an end-of-text token or two.
_TOKENS_OF_NOTHING = 5


def measure_rollout(reader: Reader, row: Transcript, sample: Sample, gold: Gold | None) -> Rollout:
    turns = [message for message in row.messages if message.role == "assistant"]
    last = turns[-1] if turns else _NO_REPLY
    reply = last.text
    has_reply = bool(reply) and not reply.isspace()
    timed_out, at_turn_limit, overflowed = _read_stop(row.stop_reason)
    if row.error_message and _OVERFLOW.search(row.error_message):
        overflowed = True
    open_thinking = endings.thinking_is_open(reply)
    interrupted = bool(row.error or timed_out or overflowed)
    finished = has_reply and not (interrupted or row.truncated or last.calls)

    answer = final_answer(reply) if finished and not open_thinking else None
    correct = equals_gold(answer, gold) if answer and gold else None
    states_gold = False
    if finished and gold and not correct and (correct is None or gold.kind == "text"):
        states_gold = not sample.gold_in_prompt and concludes_with_gold(reply, answer, gold)
    markers = markers_in(reply)
    unmarked = has_reply and not markers and not (answer and answer.marked)
    asked = sample.system_formats + sample.user_formats
    is_chat = not row.prompt or row.prompt[0].role != "text"
    is_single_reply = len(turns) == 1 and not last.calls

    return Rollout(
        reader,
        row.position,
        hash(reply) if is_single_reply else hash(repr(turns)),
        sample.sample,
        len(sample._rollouts),
        row.reward,
        _shared(tuple(row.metrics.items())),
        row.error and sys.intern(row.error),
        row.error_message and sys.intern(row.error_message[:200]),
        row.truncated,
        row.stop_reason and sys.intern(row.stop_reason),
        row.output_tokens,
        row.latency_s,
        *row.phases,
        chars=len(reply),
        turns=len(turns) if row.has_turns else None,
        timed_out=timed_out,
        # One reply and then `max_turns_reached` is how every single-turn rollout ends.
        hit_turn_limit=at_turn_limit and bool(turns) and not is_single_reply
        if row.has_turns
        else None,
        prompt_too_long=overflowed,
        interrupted=interrupted,
        empty=not has_reply and _is_empty(row, turns),
        finished=finished,
        markers=markers,
        meets_format=not set(asked).isdisjoint(markers) if asked else None,
        final_answer=start_of(answer.text, 200) if answer else None,
        has_gold=sample.gold is not None,
        gold_kind=sample.gold_kind,
        correct=correct,
        states_gold=states_gold,
        evades=unmarked and correct is None and gold is not None and evades(reply, gold),
        open_thinking=open_thinking,
        ends_abruptly=finished
        and is_chat
        and not (answer and answer.marked)
        and endings.ends_abruptly(reply),
        loops=endings.loops(reply or last.reasoning),
        unparsed_call=finished and _is_unparsed_call(row, reply),
    )


@lru_cache(maxsize=256)
def _read_stop(reason: str | None) -> tuple[bool | None, bool | None, bool | None]:
    """Whether a stop condition means a time limit, the turn limit, or a full context."""
    if reason is None:
        return None, None, None
    reason = reason.lower()
    return bool(_TIME_LIMIT.search(reason)), "max_turns" in reason, bool(_OVERFLOW.search(reason))


def _is_empty(row: Transcript, turns: list[Message]) -> bool:
    if row.has_turns:
        return not any(turn.calls or turn.text.strip() for turn in turns)
    # A plain cache drops tool calls, so tokens that were spent and not cut may have been calls.
    return bool(row.truncated) or (row.output_tokens or 0) <= _TOKENS_OF_NOTHING


def _is_unparsed_call(row: Transcript, reply: str) -> bool:
    """Markup that the environment has answered earlier in the rollout is a text protocol."""
    if not endings.call_markup(reply) or row.messages[-1].role != "assistant":
        return False
    earlier = [message for message in row.messages[:-1] if message.role == "assistant"]
    return not any(endings.call_markup(message.text) for message in earlier)


@lru_cache(maxsize=4096)
def _shared(metrics: tuple[tuple[str, float], ...]) -> dict[str, float]:
    """One dict for all the rows with the same sub-rewards."""
    return {sys.intern(name): value for name, value in metrics}
