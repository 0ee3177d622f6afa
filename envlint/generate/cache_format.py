"""Write rollouts as the samples of a cache. readers/producers/cache.py reads them back."""

from collections.abc import Sequence

from envlint.readers.transcript import Message, Transcript
from envlint.readers.values import Json
from envlint.records import plain
from envlint.redaction import redact

FORMAT_VERSION = 1


def cached_sample(index: int, rollouts: Sequence[Transcript]) -> Json:
    first = rollouts[0]
    optional = {"task_key": first.task_key, "seat": first.seat, "step": first.step}
    return {
        "index": index,
        **({} if first.task_id == index else {"task_id": first.task_id}),
        **{key: value for key, value in optional.items() if value is not None},
        "prompt": _prompt(first.prompt),
        "answer": first.gold,
        **({"info": plain(first.info)} if first.info else {}),
        "rollouts": [_rollout(each, first) for each in rollouts],
    }


def _rollout(row: Transcript, first: Transcript) -> Json:
    """`first` is its task's first rollout, whose prompt and metadata the sample holds."""
    optional = {
        "id": row.id,
        "probe": row.probe and row.probe._asdict(),
        "weights": row.weights,
        "model": row.model,
        "max_tokens": row.max_tokens,
        "prompt": _prompt(row.prompt) if row.prompt != first.prompt else None,
        "info": plain(row.info) if plain(row.info) != plain(first.info) else None,
    }
    return {
        "text": row.text,
        "latency_s": row.latency_s,
        "reward": row.reward,
        "error": row.error,
        "truncated": row.truncated,
        "stop_reason": row.stop_reason,
        "output_tokens": row.output_tokens,
        "error_message": row.error_message,
        "metrics": row.metrics,
        "phases": row.phases._asdict(),
        "messages": [cached_message(each) for each in _without_keys(row)],
    } | {key: value for key, value in optional.items() if value is not None}


def _without_keys(row: Transcript) -> list[Message]:
    """The model's own turns stay whole, as the task does: `rescore` replays them.

    So does what they hold in the other turns, or a tool that gives the gold away would pass.
    """
    known = "\n".join([row.gold, row.output, *(each.text for each in row.prompt)])
    return [
        each if each.role == "assistant" else each._replace(text=redact(each.text, known=known))
        for each in row.messages
    ]


def _prompt(messages: Sequence[Message]) -> str | list[Json]:
    if len(messages) == 1 and messages[0].role == "text":
        return messages[0].text
    return [cached_message(each) for each in messages]


def cached_message(message: Message) -> Json:
    # Images and audio stay in vf-eval's results. An empty `media` part marks where they were.
    with_media = [
        {"type": "text", "text": message.text},
        {"type": "media", "checksum": message.media},
    ]
    optional = {
        "reasoning_content": message.reasoning,
        "tool_calls": [call._asdict() for call in message.calls],
        "tool_call_id": message.answers,
    }
    return {
        "role": message.role,
        "content": with_media if message.has_media else message.text,
    } | {key: value for key, value in optional.items() if value}
