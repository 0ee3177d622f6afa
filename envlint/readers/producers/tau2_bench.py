"""tau2-bench: `data/simulations/RUN/results.json`, perhaps with `simulations/`.

Its user is simulated too, so a task goes by its id alone. The fixed greeting and the user's own
tool calls are left out. A voice run has no text. Checked against the source of a2c0247.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from envlint.errors import EnvlintError
from envlint.readers import chats, values
from envlint.readers.containers.json_values import opening_members
from envlint.readers.containers.table import Position
from envlint.readers.files import STDIN, as_saved, beside, open_bytes, version_of
from envlint.readers.layout import SIMULATIONS_INDEX, path_of
from envlint.readers.rows import RowReader
from envlint.readers.transcript import Header, Message, Stop, Transcript
from envlint.readers.values import Json, dig, mapping, number, sequence, text

_STOPS: dict[str, Stop] = {
    "user_stop": "completed",
    "agent_stop": "completed",
    "max_steps": "turn_limit",
    "timeout": "time_limit",
    "context_window_exceeded": "context_limit",
}
# The other endings are the agent's own doing, and earn 0.
_FAILURES = ("infrastructure_error", "unexpected_error", "user_error")


def recognises(row: Json) -> bool:
    has_ended = "task_id" in row and "termination_reason" in row
    return has_ended and ("start_time" in row or "reward_info" in row)


class Tau2Reader(RowReader):
    @cached_property
    def results(self) -> Json:
        """What the run says besides its simulations, which may each have a file."""
        if self.table.top or self.path == STDIN:
            return dict(self.table.top)
        with suppress(EnvlintError):
            path = as_saved(path_of(beside(self.path, ""), f"../{SIMULATIONS_INDEX}"))
            return _index(path, version_of(path))
        return {}

    @cached_property
    def tasks(self) -> dict[str, Json]:
        return {
            text(dig(each, "id")): mapping(each) for each in sequence(self.results.get("tasks"))
        }

    def transcripts(self, row: Json, position: Position) -> list[Transcript]:
        if "task_id" not in row:
            raise ValueError("the simulation has no task_id")
        saved = list(_seen_by_agent(row))
        chat = [_message(each) for each in saved]
        # Every simulation opens with one greeting, which no model wrote.
        greets = [each.role for each in chat[:2]] == ["assistant", "user"] and not chat[0].calls
        first = chats.first_reply(chat, start=int(greets))
        policy = text(row.get("policy") or dig(self.results, "info", "environment_info", "policy"))
        reason = values.name(row.get("termination_reason"))
        failure = (dig(row, "info", "error_type") or reason) if reason in _FAILURES else None
        error, error_message = values.error(failure, dig(row, "info", "error"))
        tokens = (
            dig(each, "usage", "completion_tokens")
            for each in saved[first:]
            if each.get("role") == "assistant"
        )
        task = self.tasks.get(text(row["task_id"]), {})
        transcript = Transcript(
            locator=position,
            line=position.line,
            id=text(row.get("id")) or None,
            task_id=values.task_id(row["task_id"]),
            task_key=text(row["task_id"]),
            prompt=[Message("system", policy)] * bool(policy) + chat[greets:first],
            info={key: value for key, value in task.items() if key != "id"},
            messages=chat[first:],
            has_text=row.get("messages") is not None,  # A voice run saves ticks instead.
            reward=number(dig(row, "reward_info", "reward")),
            unscored=not row.get("reward_info"),
            metrics=values.metrics(mapping(dig(row, "reward_info", "reward_breakdown"))),
            error=error,
            error_message=error_message,
            stop="error" if error else _STOPS.get(reason or ""),
            stop_reason=reason,
            output_tokens=values.known_sum(tokens),
            latency_s=values.real_time(number(row.get("duration")), errored=error is not None),
        )
        return [transcript]

    def own_header(self) -> Header:
        info = mapping(self.results.get("info"))
        return Header(
            format="tau2-bench",
            records_errors=True,
            env_id=values.name(dig(info, "environment_info", "domain_name")),
            model=values.name(dig(info, "agent_info", "llm")),
            max_tokens=number(dig(info, "agent_info", "llm_args", "max_tokens")),
            temperature=number(dig(info, "agent_info", "llm_args", "temperature")),
            planned_per_task=number(info.get("num_trials")),
            planned_rollouts=values.planned(len(self.tasks), info.get("num_trials"))
            if self.table.top
            else None,
        )


@lru_cache(maxsize=4)
def _index(path: str, _version: str | None) -> Json:
    with open_bytes(path) as file:
        return opening_members(file, path)


def _seen_by_agent(row: Json) -> Iterator[Json]:
    """The user has tools of its own."""
    for saved in map(mapping, sequence(row.get("messages"))):
        for each in map(mapping, sequence(saved.get("tool_messages")) or [saved]):
            is_users_call = each.get("role") == "user" and each.get("tool_calls")
            if not is_users_call and each.get("requestor") != "user":
                yield each


def _message(saved: Json) -> Message:
    message = chats.message(saved)
    if message.role != "tool":
        return message
    is_unmarked = saved.get("error") is True and not message.text.lower().startswith("error")
    return message._replace(
        text=f"Error: {message.text}" if is_unmarked else message.text,
        answers=text(saved.get("id")),
    )
