"""What a run shows of its grader: the forms that it pays, its penalties and its outages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nlargest
from itertools import groupby
from math import inf
from operator import attrgetter
from statistics import mode
from typing import Literal

from envlint.facts.document import Format, Pay, RewardPart
from envlint.facts.limits import COMPARED_NAMES, SEPARATED_ROLLOUTS
from envlint.facts.measure import Measure
from envlint.facts.rewards.groups import is_right
from envlint.facts.rows import Rollout, Sample
from envlint.facts.statistics import evenly_spaced, percentile
from envlint.facts.text.instructions import Penalised, penalised, variant

Sign = Literal["instant", "pinned", "no_judge_call"]


def record_wrong_answers(
    samples: Sequence[Sample], scored: Sequence[Rollout], measure: Measure
) -> None:
    """A text that differs from the gold may be another name for it, unless the run shows not."""
    wrong = [each for each in scored if each.correct is False and each.gold_kind != "json"]
    texts = [each for each in wrong if each.gold_kind == "text"]
    golds = {_plain(each.gold) for each in samples} if texts else set()
    rejected = {(each.sample, _plain(each.final_answer)) for each in texts if not each.paid}

    def is_wrong(rollout: Rollout) -> bool:
        answer, gold = _plain(rollout.final_answer), _plain(rollout.task.gold)
        is_related = answer in gold or gold in answer
        return not is_related and (answer in golds or (rollout.sample, answer) in rejected)

    for each in wrong:
        if each.gold_kind != "text" or is_wrong(each):
            if each.paid:
                each.variant = variant(each.transcript(), each.final_answer or "", measure)
            each.surely_wrong = each.variant is None


def record_penalties(
    scored: Sequence[Rollout], parts: Sequence[RewardPart], pay: Pay, measure: Measure
) -> None:
    """Mark each right answer that earns no more than a failure, if a penalty accounts for that."""
    usual = max(each for each in (pay["above"], pay["usual_failure"], -inf) if each is not None)
    levels: dict[int, float] = {}  # by task, where a wrong answer earns more than is usual
    for each in scored:
        if (each.reward or 0.0) > usual and is_right(each) is False and not each.best_paid:
            levels[each.sample] = max(levels.get(each.sample, usual), each.reward or 0.0)
    right = [each for each in scored if is_right(each)]
    low = [each for each in right if (each.reward or 0.0) <= levels.get(each.sample, usual)]
    if not low:
        return
    spared = nlargest(min(len(right) - len(low), SEPARATED_ROLLOUTS), right, attrgetter("reward"))
    best = spared[0].metrics if spared else {}
    weights = {p["name"]: p["weight"] or 1 for p in parts if _may_be_penalty(p, measure)}

    @cache
    def is_enforced() -> bool:
        """A limit that most paid replies ignore is not what the others lost by."""
        over = [each for each in spared if penalised(each.transcript(), None, measure) == "stated"]
        return 2 * len(over) <= len(spared)

    def account_for(rollout: Rollout) -> Penalised | None:
        own = rollout.metrics
        costs = {
            name: abs((own.get(name, 0) - best.get(name, 0)) * w) for name, w in weights.items()
        }
        penalty = max(costs, key=costs.__getitem__, default=None)
        unpenalised = (rollout.reward or 0.0) + costs[penalty] if penalty else -inf
        if unpenalised > levels.get(rollout.sample, usual):
            return penalised(rollout.transcript(), penalty, measure)
        found = penalised(rollout.transcript(), None, measure)
        return found if found and is_enforced() else None

    # Each is read again from the file, and most runs have no such penalty.
    if any(map(account_for, evenly_spaced(low, SEPARATED_ROLLOUTS))):
        for rollout in low:
            rollout.penalised = account_for(rollout)


def _may_be_penalty(part: RewardPart, measure: Measure) -> bool:
    weight, name = part["weight"], part["name"].lower()
    if part["role"] or weight == 0:
        return False
    is_named = measure.length_names.found_in(name) or measure.conduct_names.found_in(name)
    # With no known weight, a metric may only count the words.
    is_score = weight is not None or part["highest"] <= 1
    return part["lowest"] < 0 or (weight or 0) < 0 or (is_named and is_score)


def record_outages(paid: Sequence[Rollout], scored: Sequence[Rollout], measure: Measure) -> None:
    """The signs of a grader that failed, and scored that as a wrong answer."""
    if not (unpaid := [each for each in scored if not each.paid]):
        return
    floor = mode([each.reward for each in unpaid])
    runs = groupby(scored, key=attrgetter("reward"))
    for rollout in max([list(run) for reward, run in runs if reward == floor], key=len):
        rollout.in_floor_stretch = True
    for rollout, sign in _odd_gradings(paid, unpaid, measure):
        rollout.odd_grading = sign


def _odd_gradings(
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


def record_formats(
    scored: Sequence[Rollout], mentioned: set[str], measure: Measure
) -> list[Format]:
    """The forms that are paid. `mentioned` has the markers that any prompt refers to."""
    paid = [each for each in scored if each.finished and each.paid]
    unpaid = [each for each in scored if each.finished and not each.paid]
    for rollout in _missing_enforced_format(paid, unpaid, mentioned, measure):
        rollout.meets_format = False
    right = [each for each in unpaid if each.correct or each.states_gold]
    used = Counter([marker for each in paid for marker in each.markers])
    return [
        Format(
            marker=marker,
            mentioned=marker in mentioned,
            paid_with=used[marker],
            paid_frac=used[marker] / len(paid),
            paid_tasks=len({each.sample for each in paid if marker in each.markers}),
            right_unpaid_without=len([each for each in right if marker not in each.markers]),
        )
        for marker in sorted(used, key=lambda each: (-used[each], each))[:COMPARED_NAMES]
    ]


def _missing_enforced_format(
    paid: Sequence[Rollout], unpaid: Sequence[Rollout], mentioned: set[str], measure: Measure
) -> Iterator[Rollout]:
    """An unpaid reply also misses a stated format where it departs from every paid one."""
    if not paid:
        return
    forms = list(map(set, {tuple(each.markers) for each in paid}))
    required, unused = set.intersection(*forms) & mentioned, mentioned.difference(*forms)
    must_be_bare = all(_is_bare(each, measure) for each in paid)
    for each in unpaid:
        task = each.task
        if task.states_format or required:
            asked = task.system_formats + task.user_formats
            is_wordy = must_be_bare and not asked and not _is_bare(each, measure)
            is_forbidden = unused and any(m in unused and m not in asked for m in each.markers)
            if is_wordy or is_forbidden or not required.issubset(each.markers):
                yield each


def _is_bare(rollout: Rollout, measure: Measure) -> bool:
    answer = rollout.final_answer
    return (
        answer is not None
        and answer.count(" ") < measure.bare_words
        and rollout.chars <= len(answer) + measure.bare_extra_chars
    )
