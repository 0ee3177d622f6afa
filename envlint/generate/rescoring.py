"""Replay a saved run's assistant turns through the environment as it is now."""

from collections.abc import Iterator, Sequence
from math import isclose
from typing import NamedTuple

from envlint.engine.results import LeftOut, Moved
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout, Sample
from envlint.generate.divergence import divergence
from envlint.generate.matching import is_unchanged, match_tasks
from envlint.generate.player import Play, Played, Player
from envlint.generate.request import Listener
from envlint.generate.scripted_endpoint import Turn
from envlint.readers.transcript import Transcript
from envlint.safe_text import one_line

_MOST_TASKS = 20_000  # that are searched for a prompt, since a taskset can be endless
_ROUNDING = 1e-6  # A table may hold a reward as a 32-bit number.
_CUT_OFF = ("error", "time_limit", "context_limit")


class Replayed(NamedTuple):
    saved: Rollout
    now: Transcript | None  # None if it is left out
    reason: str = ""  # why it is left out


class Replay(NamedTuple):
    rollouts: list[Replayed]  # in the saved run's order
    reward_errors: list[str]

    def moved(self) -> list[Moved]:
        """Those whose reward has changed, the largest change first."""
        moves = [
            Moved(old.sample, old.rollout, old.reward, now.reward)
            for old, now, _ in self.rollouts
            if now and not _is_same(old.reward, now.reward)
        ]
        return sorted(moves, key=lambda each: -abs((each.after or 0) - (each.before or 0)))

    def changed_tasks(self) -> tuple[int, int]:
        """How many of the replayed tasks have another prompt now, and how many another gold."""
        pairs = {old.sample: (old, now) for old, now, _ in self.rollouts if now}
        tasks = [(old.transcript(), now) for old, now in pairs.values()]
        prompts = [[[m.text for m in each.prompt] for each in pair] for pair in tasks]
        return sum(a != b for a, b in prompts), sum(old.gold != now.gold for old, now in tasks)

    def left_out(self) -> list[LeftOut]:
        return [
            LeftOut(old.sample, old.rollout, one_line(reason))
            for old, now, reason in self.rollouts
            if now is None
        ]


def replay(
    player: Player, samples: Sequence[Sample], measure: Measure, listener: Listener
) -> Replay:
    results: list[Replayed] = []
    groups: list[tuple[int, list[Rollout]]] = []
    for sample, task in zip(samples, _find_tasks(player, samples), strict=True):
        whole = [each for each in sample.rollouts if not each.hides_replies]
        lost = [each for each in sample.rollouts if each.hides_replies]
        results += [Replayed(each, None, "the file does not keep its turns") for each in lost]
        if task is None:
            results += [Replayed(each, None, "no task has its prompt now") for each in whole]
        elif whole:
            parts = [whole] if player.plays_groups else [[each] for each in whole]
            groups += [(task, each) for each in parts]

    errors: list[str] = []
    while groups:
        plays = (Play(task, [_script(r.transcript()) for r in group]) for task, group in groups)
        alone: list[tuple[int, list[Rollout]]] = []
        for place, played in player.play(plays):
            task, group = groups[place]
            if not any(played.rollouts) and len(group) > 1:  # One of them may have sunk the rest.
                alone += [(task, [each]) for each in group]
                continue
            results += _outcomes(group, played, measure)
            errors += played.raised if any(played.rollouts) else ()
            listener.progress(len(results), sum(len(each.rollouts) for each in samples))
        groups = alone
    return Replay(sorted(results, key=lambda each: each.saved.index), sorted(errors))


def _is_same(before: float | None, after: float | None) -> bool:
    if before is None or after is None:
        return before == after
    return isclose(before, after, rel_tol=_ROUNDING, abs_tol=_ROUNDING)


def _find_tasks(player: Player, samples: Sequence[Sample]) -> list[int | None]:
    saved = [each.first().transcript() for each in samples]
    most = max(_MOST_TASKS, *(each.sample + 1 for each in samples))
    size = len(saved)
    while True:
        tasks = player.tasks(size)
        places = match_tasks(saved, tasks)
        # Tasks can share a prompt, so a match with another gold may not be the last word.
        pairs = zip(saved, places, strict=True)
        are_found = all(n is not None and is_unchanged(old, tasks[n]) for old, n in pairs)
        if are_found or len(tasks) < size or size >= most:
            break
        size = min(8 * size, most)
    # A prompt may be made only when its rollout starts. The replay shows if it is the same one.
    by_id = {task.task_id: place for place, task in reversed(list(enumerate(tasks)))}
    return [by_id.get(s.task_id) if n is None else n for s, n in zip(saved, places, strict=True)]


def _script(saved: Transcript) -> list[Turn]:
    """A reward may read the tokens that were used, so the saved count is shared among the turns."""
    turns = [each for each in saved.messages if each.role == "assistant"]
    tokens, odd = divmod(int(saved.output_tokens or 0), len(turns) or 1)
    is_cut = saved.stop == "token_limit" or (bool(saved.truncated) and saved.stop is None)
    last = [Turn(each, is_cut, tokens + odd) for each in turns[-1:]]
    return [Turn(each, tokens=tokens) for each in turns[:-1]] + last


def _outcomes(group: Sequence[Rollout], played: Played, measure: Measure) -> Iterator[Replayed]:
    for place, (rollout, now) in enumerate(zip(group, played.rollouts, strict=True)):
        saved = rollout.transcript()
        if now is None:
            cause = played.raised[0] if played.raised else "it hung, and was cut off"
            error = "Hang" if played.hung else "EnvironmentError"
            failed = saved._replace(reward=None, metrics={}, error=error, error_message=cause)
            yield Replayed(rollout, failed)
        elif reason := divergence(saved, now, measure):
            yield Replayed(rollout, None, reason)
        elif place not in played.ran_out:
            yield Replayed(rollout, _with_saved_settings(now, saved))
        elif saved.error or saved.stop in _CUT_OFF:
            yield Replayed(rollout, _cut_off_as_before(_with_saved_settings(now, saved), saved))
        else:
            yield Replayed(rollout, None, "the environment goes on after its last saved turn")


def _with_saved_settings(now: Transcript, saved: Transcript) -> Transcript:
    """What only the real model's run could record."""
    return now._replace(
        id=saved.id,
        task_id=saved.task_id,
        task_key=saved.task_key,
        step=saved.step,
        model=saved.model,
        max_tokens=saved.max_tokens,
        truncated=now.truncated or (None if saved.truncated is None else False),
        output_tokens=None if saved.output_tokens is None else now.output_tokens,
    )


def _cut_off_as_before(now: Transcript, saved: Transcript) -> Transcript:
    """The endpoint or a limit ended it, and no change to the environment's code undoes that."""
    return now._replace(
        reward=None if saved.reward is None else now.reward,
        error=saved.error,
        error_message=saved.error_message,
        truncated=saved.truncated,
        stop_reason=saved.stop_reason,
        output_tokens=saved.output_tokens,
    )
