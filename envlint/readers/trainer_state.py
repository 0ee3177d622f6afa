"""What a trainer's own logs, such as `trainer_state.json`, say of its reward and evaluations."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from envlint.errors import EnvlintError
from envlint.least_squares import fit
from envlint.readers import values
from envlint.readers.advantages import ROUNDING, Weights
from envlint.readers.files import read_json, read_sidecar, version_of
from envlint.readers.layout import in_order
from envlint.readers.values import MALFORMED, Json, mapping, sequence
from envlint.records import Record

STATE = "trainer_state.json"
_SWIFT_LOG = "logging.jsonl"  # It has the same entries, and is kept up to date.

_Log = Mapping[str, float]


class TrainerState(Record):
    weights: Weights | None = None
    evaluated: Mapping[int, int | None] = {}  # by step, on how many tasks if that is known


def state_near(path: str, parts: Sequence[str]) -> TrainerState:
    """It lies in the run's folder or in its checkpoints. The rows can be linted without it."""
    with suppress(OSError, EnvlintError, *MALFORMED):
        if (log := Path(path).with_name(_SWIFT_LOG)).exists():
            return _read(str(log), version_of(str(log)), tuple(parts))
        for folder in Path(path).absolute().parents[:2]:
            saved = [*folder.glob(STATE), *folder.glob(f"checkpoint-*/{STATE}")]
            if state := max(map(str, saved), key=_latest_last, default=None):
                return _read(state, version_of(state), tuple(parts))
    return TrainerState()


def _latest_last(state: str) -> tuple[bool, list[tuple[int, str]]]:
    return not Path(state).parent.name.startswith("checkpoint-"), in_order(state)


@lru_cache(maxsize=8)
def _read(state: str, _version: str | None, parts: tuple[str, ...]) -> TrainerState:
    logs = [values.metrics(each) for each in _history(state)]
    evaluated = {
        int(each["step"]): round(
            each.get("eval_runtime", 0) * each.get("eval_samples_per_second", 0)
        )
        or None
        for each in logs
        if "eval_reward" in each and "step" in each
    }
    return TrainerState(_weights([each for each in logs if "reward" in each], parts), evaluated)


def _history(path: str) -> Iterator[Json]:
    if not path.endswith(_SWIFT_LOG):
        yield from map(mapping, sequence(read_json(path).get("log_history")))
        return
    for line in (read_sidecar(path) or "").split("\n"):
        if isinstance(log := values.decoded(line), dict):
            yield {"step": values.text(log.get("global_step/max_steps")).partition("/")[0]} | log


def _weights(logs: Sequence[_Log], parts: Sequence[str]) -> Weights | None:
    """Each log has the mean of the total and of each part. A column with none was only logged."""
    means = {
        name: [each.get(f"rewards/{name}/mean", 0.0) for each in logs]
        for name in parts
        if any(f"rewards/{name}/mean" in each for each in logs)
    }
    totals = [each["reward"] for each in logs]
    if not means:
        return None
    summed = map(sum, zip(*means.values(), strict=True))
    if all(
        abs(ours - total) <= ROUNDING * max(abs(total), 1)
        for ours, total in zip(summed, totals, strict=True)
    ):
        return dict.fromkeys(means, 1.0)
    found = fit(means, totals, [1] * len(logs))
    if found.error > ROUNDING or len(logs) < len(means) + 2 or any(found.repeats.values()):
        return None
    return {name: round(found.weights.get(name, 1.0), 4) for name in means}
