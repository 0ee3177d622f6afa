"""Signs, across a run, of how its grader treated a rollout."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Literal

from envlint.facts.rows import Rollout, Sample
from envlint.facts.settings import Measure
from envlint.facts.statistics import commonest, percentile

Sign = Literal["instant", "pinned", "no_judge_call"]


def surely_wrong(samples: Sequence[Sample], scored: Sequence[Rollout]) -> list[Rollout]:
    """A text that differs from the gold may be another name for it, unless the run shows not."""
    wrong = [each for each in scored if each.correct is False and each.gold_kind != "json"]
    texts = [each for each in wrong if each.gold_kind == "text"]
    golds = {_plain(each.gold) for each in samples} if texts else set()
    rejected = {(each.sample, _plain(each.final_answer)) for each in texts if not each.paid}

    def is_wrong(rollout: Rollout) -> bool:
        answer, gold = _plain(rollout.final_answer), _plain(rollout._task.gold)
        is_related = answer in gold or gold in answer
        return not is_related and (answer in golds or (rollout.sample, answer) in rejected)

    return [each for each in wrong if each.gold_kind != "text" or is_wrong(each)]


def floor_stretch(scored: Sequence[Rollout]) -> list[Rollout]:
    """The longest unbroken run of rollouts that all earn the usual reward of a failure."""
    failures = [each.reward for each in scored if not each.paid]
    if not failures:
        return []
    floor = commonest(failures)
    runs = groupby(scored, key=attrgetter("reward"))
    return max([list(run) for reward, run in runs if reward == floor], key=len)


def odd_gradings(
    paid: Sequence[Rollout], unpaid: Sequence[Rollout], measure: Measure
) -> Iterator[tuple[Rollout, Sign]]:
    """The unpaid rollouts that the grader handled unlike any paid one."""
    times = sorted([each.scoring_s for each in paid if each.scoring_s is not None])
    # A grader that takes no time to speak of has only jitter.
    if times and percentile(times, 0.5) >= measure.slow_grader_s:
        shortest = percentile(times, 0.05) / measure.odd_scoring_ratio
        longest = percentile(times, 0.5) * measure.odd_scoring_ratio
        timed = [(each, each.scoring_s) for each in unpaid if each.scoring_s is not None]
        yield from ((each, "instant") for each, seconds in timed if seconds < shortest)
        if slow := sorted(seconds for _, seconds in timed if seconds > max(longest, times[-1])):
            limit = percentile(slow, 0.5)
            pinned = (
                r for r, seconds in timed if abs(seconds - limit) <= measure.pinned_frac * limit
            )
            yield from ((each, "pinned") for each in pinned)
    names = paid[0].metrics if paid else ()
    for name in (each for each in names if measure.judge_counters.found_in(each.lower())):
        if all(each.metrics.get(name) for each in paid):
            yield from ((each, "no_judge_call") for each in unpaid if not each.metrics.get(name))


def _plain(text: str | None) -> str:
    return (text or "").strip(" .*\"'").casefold()
