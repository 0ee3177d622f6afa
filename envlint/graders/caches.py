"""Name and write caches of scored rollouts. readers/producers/cache.py reads them back."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from envlint.errors import EnvlintError, Location
from envlint.graders import registry
from envlint.graders.protocol import Grader, Target, digest
from envlint.paths import cache_dir, file_error, replacing
from envlint.progress import Listener
from envlint.readers.producers.cache import CacheReader
from envlint.readers.registry import open_run
from envlint.readers.transcript import NO_PHASES, Message, Transcript
from envlint.readers.values import Json
from envlint.records import Record, plain
from envlint.redaction import redact
from envlint.safe_text import to_exact_json

FORMAT_VERSION = 1
SUFFIX = ".rollouts.json"


class Cache(Record):
    path: Path
    header: Json  # every top-level key except `samples`


def read_cache(path: Path) -> Cache | None:
    """None if the file is missing or empty. mktemp leaves an empty one."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    with open_run(str(path)) as reader:
        if not isinstance(reader, CacheReader):
            message = "these are raw results, not a cache; `envlint check` lints them"
            raise EnvlintError(message, Location(str(path)))
        deque(reader, maxlen=0)  # Read to the end, since keys may follow the samples.
        return Cache(path, reader.top | {"dummy": reader.header().dummy})


def scored_path(target: Target, folder: str, *identity: str) -> Path:
    """The default file for probes or a re-scored run, apart from the caches that `audit` finds."""
    name = canonical(target.name)
    exact = name if target.kind == "verifiers" else target.name  # Only packages vary in spelling.
    own = digest(exact, target.variant, target.home, *identity)
    return cache_dir(folder) / f"{slug(Path(name).name)}-{own}{SUFFIX}"


def run_folders_dir(cache: Path) -> Path:
    """Where the folders of a cache's finished and unfinished runs are kept.

    It is hidden so that `envlint check` does not lint a run twice, or lint an unfinished one.
    """
    return cache.with_name(f".{cache.name}.raw")


def canonical(name: str) -> str:
    return name.lower().replace("_", "-")


def slug(name: str) -> str:
    return re.sub(r"\W+", "-", name, flags=re.ASCII).strip("-")[:60]


@contextmanager
def loaded_for(
    target: Target, engine: str, path: Path, listener: Listener
) -> Iterator[tuple[Grader, Json]]:
    """The grader, and the top of the cache that the command `engine` will save at `path`."""
    _refuse_to_overwrite(path, engine)
    listener.begin(f"loading {target.name}")
    own: Json = {"version": FORMAT_VERSION, "variant": target.variant}
    try:
        with registry.load(target, run_folders_dir(path.absolute())) as grader:
            yield grader, {"env_id": target.name, "engine": engine, "timing": {}, "envlint": own}
            own |= grader.traits.header
    except OSError as error:
        raise file_error(error, path) from None


def _refuse_to_overwrite(path: Path, engine: str) -> None:
    """Anything but an earlier result of the same command may be all that is left of a real run."""
    with suppress(EnvlintError, OSError):
        if (cache := read_cache(path)) is None or cache.header.get("engine") == engine:
            return
    message = f"`envlint {engine}` did not write this file, and will not replace it; name another"
    raise EnvlintError(message, Location(str(path)))


def write_scored(path: Path, top: Json, tasks: Mapping[int, Sequence[Transcript]]) -> None:
    """The time that a scripted rollout took says nothing of a model's, so none is saved."""
    samples = [
        cached_sample(task, [each._replace(latency_s=None, phases=NO_PHASES) for each in rollouts])
        for task, rollouts in tasks.items()
    ]
    # A task to a line, since Python's encoder is five times slower where it indents.
    lines = ",\n".join(to_exact_json(each, indent=None).rstrip() for each in samples)
    start, _, end = to_exact_json(top | {"n_samples": len(samples), "samples": []}).rpartition("[]")
    with replacing(path) as file:
        file.write(f"{start}[\n{lines}\n]{end}")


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
        "probe": row.probe
        and {k: v for k, v in row.probe._asdict().items() if v not in (None, False)},
        "unscored": row.unscored or None,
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
