"""The trajectories that Harbor's agents write, in its Agent Trajectory Interchange Format."""

from collections.abc import Iterator, Sequence

from envlint.runs import chats
from envlint.runs.records import Message, ToolCall
from envlint.runs.values import Json, dig, mapping, sequence, text


def chat_of(trajectories: Sequence[Json]) -> tuple[list[Message], list[Message]]:
    """The prompt and the rest, of one rollout's trajectories in their order."""
    steps = [mapping(step) for each in trajectories for step in sequence(each.get("steps"))]
    chat = [m for step in steps if not step.get("is_copied_context") for m in _messages(step)]
    # An agent may warm up before it is given the task.
    asked = next((i for i, each in enumerate(chat) if each.role == "user"), 0)
    first = next((i for i in range(asked, len(chat)) if chat[i].role == "assistant"), len(chat))
    return [each for each in chat[:first] if each.role in ("system", "user")], chat[first:]


def _messages(step: Json) -> Iterator[Message]:
    role = "assistant" if step.get("source") == "agent" else step.get("source")
    calls = [
        ToolCall(*(text(call.get(key)) for key in ("tool_call_id", "function_name", "arguments")))
        for call in map(mapping, sequence(step.get("tool_calls")))
    ]
    message = chats.message({"role": role, "content": step.get("message")})
    yield message._replace(reasoning=text(step.get("reasoning_content")), calls=calls)
    for result in map(mapping, sequence(dig(step, "observation", "results"))):
        if calls or result.get("content") is not None:  # Else it only points to a sub-agent.
            reply = chats.message({"content": result.get("content")})
            yield reply._replace(
                role="tool" if calls else "user", answers=text(result.get("source_call_id"))
            )
