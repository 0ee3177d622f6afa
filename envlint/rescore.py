"""Replay a saved run's assistant turns through the grader as it is now."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import isclose
from operator import eq
from pathlib import Path

from envlint.engine.results import LeftOut, Moved
from envlint.errors import EnvlintError, Location
from envlint.facts.document import Document
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout, Sample
from envlint.facts.tool_calls import failure_in
from envlint.graders.caches import loaded_for, write_scored
from envlint.graders.matching import find_tasks, prompt_texts, question_of, with_tasks_of
from envlint.graders.protocol import Grader, Limits, Scores, Script, Target, turns_of
from envlint.progress import Listener
from envlint.readers.transcript import Transcript
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import one_line, plural, start_of

_ROUNDING = 1e-6  # A table may hold a reward as a 32-bit number.
_CUT_OFF = ("error", "time_limit", "context_limit")
# A number, an operator beside one, a word, or any sign that is more than punctuation.
_WORD = re.compile(
    r"!=|(?<=[\d)] )\*(?= [\d(])|(?<=[\d)])\*(?=[\d(])|\((?=-?\d+ ?[-+*/])|"
    r"-?\d+(?:\.\d+)?|[^\W\d]+|[^\w\s.,:;\"'`*(){}\[\]$!]"
)
_OPERATOR = re.compile(r"[*+/^(=<>]")
_QUOTED_CHARS = 60


class Replayed(Record):
    saved: Rollout
    now: Transcript | None  # None if it is left out
    reason: str = ""  # why it is left out


class Replay(Record):
    rollouts: list[Replayed]  # in the saved run's order
    reward_errors: list[str]

    def moved(self) -> list[Moved]:
        """Those whose reward has changed, the largest change first."""
        moves = [
            Moved(old.sample, old.rollout, old.reward, now.reward, old.step)
            for old, now in self.kept()
            if not _is_same(old.reward, now.reward)
        ]
        return sorted(moves, key=lambda each: -abs((each.after or 0) - (each.before or 0)))

    def notes_on_changed_tasks(self) -> Iterator[str]:
        pairs = {old.sample: (old, now) for old, now in self.kept()}
        tasks = [(old.transcript(), now) for old, now in pairs.values()]
        if prompts := sum(prompt_texts(old) != prompt_texts(now) for old, now in tasks):
            yield f"The prompt of {plural(prompts, 'task')} has changed since the replies."
        if golds := sum(old.gold != now.gold for old, now in tasks if old.gold):
            yield f"The gold of {plural(golds, 'task')} has changed."

    def kept(self) -> list[tuple[Rollout, Transcript]]:
        return [(each.saved, each.now) for each in self.rollouts if each.now]

    def left_out(self) -> list[LeftOut]:
        return [
            LeftOut(each.saved.sample, each.saved.rollout, one_line(each.reason))
            for each in self.rollouts
            if each.now is None
        ]


def save_rescored(
    target: Target,
    saved: Document,
    saved_path: str,
    measure: Measure,
    path: Path,
    listener: Listener,
) -> Replay:
    run, size = saved["run"], len(saved["rollouts"])
    target = with_tasks_of(saved, saved_path, target)
    with loaded_for(target, "rescore", path, listener) as (grader, cache):
        replayed = _replay(grader, saved["samples"], measure, listener)
    tasks: dict[int, list[Transcript]] = {}
    for old, now in replayed.kept():
        tasks.setdefault(old.sample, []).append(now)
    if not tasks:
        reason = replayed.rollouts[0].reason
        message = f"no rollout can be replayed in {target.name}; of the first, {reason}"
        raise EnvlintError(message, Location(saved_path))
    left_out = size - sum(map(len, tasks.values()))
    cache["envlint"]["rescored"] = {"from": saved_path, "left_out": left_out}
    kept = {key: run.get(key) for key in ("model", "max_tokens", "temperature", "dropped")}
    added = {
        "dummy": False,
        "planned_rollouts": (run["planned_rollouts"] or size) - left_out,
        "reward_errors": replayed.reward_errors if grader.traits.swallows_errors else None,
    }
    write_scored(path, cache | kept | added, tasks)
    listener.notify(f"wrote {path}, with {plural(size - left_out, 'rollout')} of {size}")
    return replayed


def _replay(
    grader: Grader, samples: Sequence[Sample], measure: Measure, listener: Listener
) -> Replay:
    results: list[Replayed] = []
    groups: list[tuple[int, list[Rollout]]] = []
    for sample, task in zip(samples, _find_tasks(grader, samples), strict=True):
        whole = [each for each in sample.rollouts if not each.hides_replies]
        lost = [each for each in sample.rollouts if each.hides_replies]
        results += [Replayed(each, None, "the file does not keep its turns") for each in lost]
        if task is None:
            results += [Replayed(each, None, "no task has its prompt now") for each in whole]
        elif whole:
            parts = [whole] if grader.traits.scores_groups else [[each] for each in whole]
            groups += [(task, each) for each in parts]

    listener.begin("replaying")
    errors: list[str] = []
    total = sum(len(each.rollouts) for each in samples)
    while groups:
        scripted = ([_script(task, r.transcript()) for r in group] for task, group in groups)
        alone: list[tuple[int, list[Rollout]]] = []
        for place, scores in grader.score(scripted, lambda _: True, Limits()):
            task, group = groups[place]
            if not any(scores.rollouts) and len(group) > 1:  # One of them may have sunk the rest.
                alone += [(task, [each]) for each in group]
                continue
            results += _outcomes(group, scores, measure)
            errors += scores.raised if any(scores.rollouts) else ()
            listener.progress(len(results), total)
        groups = alone
    return Replay(sorted(results, key=lambda each: each.saved.index), sorted(errors))


def _is_same(before: float | None, after: float | None) -> bool:
    if before is None or after is None:
        return before == after
    return isclose(before, after, rel_tol=_ROUNDING, abs_tol=_ROUNDING)


def _find_tasks(grader: Grader, samples: Sequence[Sample]) -> list[int | None]:
    saved = [each.first().transcript() for each in samples]
    tasks, places = find_tasks(grader, saved)
    # A prompt may be made only when its rollout starts. The replay shows if it is the same one.
    by_id = {task.task_id: place for place, task in reversed(list(enumerate(tasks)))}
    return [by_id.get(s.task_id) if n is None else n for s, n in zip(saved, places, strict=True)]


def _script(task: int, saved: Transcript) -> Script:
    """A reward may read the tokens that were used, so the saved count is shared among the turns."""
    turns = turns_of(saved.messages)
    tokens, odd = divmod(int(saved.output_tokens or 0), len(turns) or 1)
    is_cut = saved.stop == "token_limit" or (bool(saved.truncated) and saved.stop is None)
    last = [each._replace(is_cut=is_cut, tokens=tokens + odd) for each in turns[-1:]]
    return Script(task, [each._replace(tokens=tokens) for each in turns[:-1]] + last, saved.step)


def _outcomes(group: Sequence[Rollout], scores: Scores, measure: Measure) -> Iterator[Replayed]:
    for place, (rollout, now) in enumerate(zip(group, scores.rollouts, strict=True)):
        saved = rollout.transcript()
        if now is None:
            cause = scores.raised[0] if scores.raised else "it hung, and was cut off"
            error = "Hang" if scores.hung else "EnvironmentError"
            failed = saved._replace(reward=None, metrics={}, error=error, error_message=cause)
            yield Replayed(rollout, failed)
        elif reason := divergence(saved, now, measure):
            yield Replayed(rollout, None, reason)
        elif place not in scores.ran_out:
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
        env=saved.env,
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


def divergence(saved: Transcript, now: Transcript, measure: Measure) -> str | None:
    """Why the saved turns no longer follow from what the environment says, if they do not."""
    if saved.gold != now.gold and question_of(saved) != question_of(now):
        return "both its question and its gold have changed"
    for turn, (old, new) in enumerate(zip(_heard(saved), _heard(now), strict=False)):
        old, new = redact(old), redact(new)  # A cache holds the replies without their keys.
        if not follows(old, new, measure):
            same = sum(takewhile(bool, map(eq, old, new)))  # characters, before the first change
            old, new = (_from(each, same) for each in (old, new))
            what = f"the reply to turn {turn}" if turn else "its prompt"
            return f"{what} was “{old}”, and is now “{new}”"
    return None


def follows(old: str, new: str, measure: Measure) -> bool:
    """Ids, times and punctuation may change, and words may be added. None may be lost."""
    before, after = (
        _WORD.findall(measure.volatile_patterns.masked_in(each.lower())) for each in (old, new)
    )
    if before == after:
        return True
    rest = iter(after)
    added = " ".join(Counter(after) - Counter(before))
    return (
        all(word in rest for word in before)
        and len(before) >= measure.replay_kept_frac * len(after)
        and not _OPERATOR.search(added)
        and not measure.denial_patterns.found_in(added)
        and (failure_in(old, measure, False) is None) == (failure_in(new, measure, False) is None)
    )


def _heard(rollout: Transcript) -> list[str]:
    """What came before each assistant turn, leaving the system prompt aside."""
    heard = [[each.text for each in rollout.prompt if each.role != "system"]]
    for message in rollout.messages:
        if message.role == "assistant":
            heard.append([])
        else:
            heard[-1].append(message.text)
    prompt, *replies = ("\n".join(each) for each in heard)
    return [prompt, *replies[:-1]]


def _from(text: str, difference: int) -> str:
    start = max(difference - _QUOTED_CHARS // 2, 0)
    return "…" * bool(start) + start_of(text[start:], _QUOTED_CHARS)
