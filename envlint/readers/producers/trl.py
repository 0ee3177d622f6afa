"""TRL saves each reward function's score and no total, so the total is formed, and then checked."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from envlint.errors import EnvlintError
from envlint.least_squares import fit
from envlint.readers import values
from envlint.readers.columns import Columns
from envlint.readers.containers.table import Table
from envlint.readers.fields import as_sum, look_up
from envlint.readers.files import read_sidecar
from envlint.readers.layout import in_order
from envlint.readers.mapped import MappedReader
from envlint.readers.transcript import Header
from envlint.readers.values import MALFORMED, Json, mapping, sequence

_STATE = "trainer_state.json"
_ROUNDING = 1e-4  # of 32-bit numbers, summed


class SummedReader(MappedReader):
    def __init__(self, table: Table, path: str, columns: Columns) -> None:
        self.parts = columns.fields.sources["metrics"]
        logged = _logged_weights(path, self.parts)
        self.is_logged = logged is not None
        reward = as_sum(logged or dict.fromkeys(self.parts, 1.0))
        mapped = {**columns.mapped, "reward": [reward], "metrics": self.parts}
        super().__init__(table, path, Columns(columns.rows, columns.mapping, mapped))
        self.is_contradicted = _contradicts(columns.rows, reward)

    def own_header(self) -> Header:
        flag = f"--map reward='0.5*{' + '.join(self.parts)}'"
        if self.is_contradicted:
            note = (
                "The saved advantages rank some groups otherwise than this reward does, so what is "
                f"said of the reward may be wrong; give the true weights, as in {flag}"
            )
        elif self.is_logged:
            note = f"The file has no total reward; the weights are those that fit {_STATE}."
        else:
            note = "The file has no total reward, so the scores are summed, as TRL does by default."
        has_news = self.is_contradicted or len(self.parts) > 1
        return super().own_header()._replace(notes=[note] if has_news else [])


def _contradicts(rows: Sequence[Json], reward: str) -> bool:
    """Whether two rollouts of a group stand in one order by the reward, and not by advantage."""

    def order(first: Json, second: Json, source: str) -> float:
        amounts = [values.score(look_up(row, source)) for row in (first, second)]
        return 0.0 if amounts[0] is None or amounts[1] is None else amounts[0] - amounts[1]

    pairs = [pair for pair in pairwise(rows) if pair[0].get("prompt") == pair[1].get("prompt")]
    with suppress(*MALFORMED):
        gaps = [(order(*pair, reward), order(*pair, "advantage")) for pair in pairs]
        differing = [(ours, saved) for ours, saved in gaps if abs(ours) > _ROUNDING]
        # One pair may span two groups, where the same task was drawn twice running.
        return sum(ours * saved <= 0 for ours, saved in differing) > 1
    return False


def _logged_weights(path: str, parts: Sequence[str]) -> dict[str, float] | None:
    """The trainer's state has the mean of the total and of each part, at each step."""
    output = Path(path).absolute().parent.parent
    with suppress(OSError, EnvlintError, *MALFORMED):  # The rows can be linted without it.
        saved = (
            [output / _STATE]
            if (output / _STATE).exists()
            else output.glob(f"checkpoint-*/{_STATE}")
        )
        if state := max(map(str, saved), key=in_order, default=None):
            return _fitted(state, Path(state).stat().st_mtime_ns, tuple(parts))
    return None


@lru_cache(maxsize=8)
def _fitted(state: str, _modified: int, parts: tuple[str, ...]) -> dict[str, float] | None:
    history = sequence(mapping(json.loads(read_sidecar(state) or "{}")).get("log_history"))
    steps = [step for each in history if "reward" in (step := values.metrics(mapping(each)))]
    # A column that has no mean there is one that a reward function only logged.
    means: Mapping[str, list[float]] = {
        name: [step.get(f"rewards/{name}/mean", 0.0) for step in steps]
        for name in parts
        if any(f"rewards/{name}/mean" in step for step in steps)
    }
    totals = [step["reward"] for step in steps]
    if not means:
        return None
    summed = map(sum, zip(*means.values(), strict=True))
    if all(
        abs(ours - total) <= _ROUNDING * max(abs(total), 1)
        for ours, total in zip(summed, totals, strict=True)
    ):
        return dict.fromkeys(means, 1.0)
    found = fit(means, totals, [1] * len(steps))
    if found.error > _ROUNDING or len(steps) < len(means) + 2 or any(found.repeats.values()):
        return None
    return {name: round(found.weights.get(name, 1.0), 4) for name in means}
