"""The stop conditions that producers write, as the kinds that every format shares."""

from functools import lru_cache

from envlint.runs.records import Stop

_KINDS: dict[str, Stop] = {
    "agent_completed": "completed",
    "no_tools_called": "completed",
    "has_final_env_response": "completed",
    "max_turns": "turn_limit",
    "max_turns_reached": "turn_limit",
    "max_output_tokens": "token_limit",
    "max_total_tokens": "token_limit",
    "max_turn_tokens": "token_limit",
    "max_input_tokens": "token_limit",
    "max_total_completion_tokens_reached": "token_limit",
    "agent_timeout": "time_limit",
    "harness_timeout": "time_limit",
    "timeout_reached": "time_limit",
    "context_length": "context_limit",
    "prompt_too_long": "context_limit",
    "error": "error",
    "has_error": "error",
    "provider_error": "error",
}
_CUT = frozenset({"length", "max_tokens", "max_output_tokens", "model_length", "truncated"})
_FINISHED = frozenset(
    {"stop", "eos", "end_turn", "stop_sequence", "tool_calls", "tool_use", "completed"}
)
# A single-turn environment has a limit of one turn, so this is also how it ends normally.
SINGLE_TURN_STOP = "max_turns_reached"


@lru_cache(maxsize=256)
def stop_kind(reason: str | None, truncated: bool | None, single_reply: bool) -> Stop | None:
    kind = _KINDS.get(reason.lower()) if reason else None
    if kind == "turn_limit" and single_reply:
        kind = "completed"
    # No stop condition tells of a reply that was cut at the token cap.
    return "token_limit" if truncated and (kind == "completed" or not reason) else kind


def was_cut(finish_reason: str | None) -> bool | None:
    """Whether a server's reason for ending a reply is the token cap. None if it does not tell."""
    reason = (finish_reason or "").lower()
    return reason in _CUT if reason in _CUT | _FINISHED else None


def finish_kind(reason: str | None, truncated: bool | None) -> Stop | None:
    """The kind of a reason that may be a server's or an environment's."""
    if truncated:
        return "token_limit"
    is_finished = was_cut(reason) is False
    return "completed" if is_finished else stop_kind(reason, truncated=False, single_reply=False)
