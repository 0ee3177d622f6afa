"""Compare the forms of paid and unpaid replies, to learn what the reward requires."""

from collections import Counter
from collections.abc import Iterator, Sequence

from envlint.facts.document import Format
from envlint.facts.limits import COMPARED_NAMES
from envlint.facts.rows import Rollout
from envlint.facts.settings import Measure


def compare_formats(
    paid: Sequence[Rollout], unpaid: Sequence[Rollout], mentioned: set[str]
) -> list[Format]:
    """`paid` and `unpaid` are finished replies, and `mentioned` the markers in any prompt."""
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


def missing_enforced_format(
    paid: Sequence[Rollout], unpaid: Sequence[Rollout], mentioned: set[str], measure: Measure
) -> Iterator[Rollout]:
    """An unpaid reply also misses a stated format where it departs from every paid one."""
    if not paid:
        return
    forms = [set(markers) for markers in {id(each.markers): each.markers for each in paid}.values()]
    required, unused = set.intersection(*forms) & mentioned, mentioned.difference(*forms)
    must_be_bare = all(_is_bare(each, measure) for each in paid)
    for each in unpaid:
        task = each._task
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
