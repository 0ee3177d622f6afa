"""The stop conditions that verifiers writes, as the kinds that every format shares."""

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
# A single-turn environment has a limit of one turn, so this is also how it ends normally.
SINGLE_TURN_STOP = "max_turns_reached"


def stop_kind(reason: str | None, *, truncated: bool | None, single_reply: bool) -> Stop | None:
    kind = _KINDS.get(reason.lower()) if reason else None
    if kind == "turn_limit" and single_reply:
        kind = "completed"
    # No stop condition tells of a reply that was cut at the token cap.
    return "token_limit" if truncated and (kind == "completed" or not reason) else kind
