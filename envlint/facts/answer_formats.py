"""Compare the forms of paid and unpaid replies, to learn what the reward requires."""

from collections import Counter

from envlint.facts.document import Format
from envlint.facts.rows import Rollout, Sample

_MOST_FORMATS = 20
_PUNCTUATION = 4  # characters around an answer that still leave it bare
_BARE_WORDS = 3


def compare_formats(scored: list[Rollout], mentioned: set[str]) -> list[Format]:
    paid = [each for each in scored if each.paid and each.finished]
    unpaid = [each for each in scored if (each.correct or each.states_gold) and not each.paid]
    used = Counter([marker for each in paid for marker in each.markers])
    formats = []
    for marker, count in used.most_common(_MOST_FORMATS):
        marked = [each for each in paid if marker in each.markers]
        formats.append(
            Format(
                marker=marker,
                mentioned=marker in mentioned,
                paid_with=count,
                paid_frac=count / len(paid),
                paid_tasks=len({each.sample for each in marked}),
                right_unpaid_without=len([each for each in unpaid if marker not in each.markers]),
            )
        )
    return formats


def mark_enforced_format(samples: list[Sample], scored: list[Rollout], mentioned: set[str]) -> None:
    """An unpaid reply also misses a stated format where it departs from every paid one."""
    paid = [each for each in scored if each.paid and each.finished]
    if not paid:
        return
    forms = [set(markers) for markers in {id(each.markers): each.markers for each in paid}.values()]
    required, unused = set.intersection(*forms) & mentioned, mentioned.difference(*forms)
    must_be_bare = all(map(_is_bare, paid))
    for sample in samples:
        asked = sample.system_formats + sample.user_formats
        if not (sample.states_format or required):
            continue
        for each in sample._rollouts:
            if each.finished and each.paid is False and each.meets_format is not False:
                is_wordy = must_be_bare and not asked and not _is_bare(each)
                is_forbidden = bool(unused) and any(
                    m in unused and m not in asked for m in each.markers
                )
                if is_wordy or is_forbidden or not required.issubset(each.markers):
                    each.meets_format = False


def _is_bare(rollout: Rollout) -> bool:
    answer = rollout.final_answer
    return (
        answer is not None
        and answer.count(" ") < _BARE_WORDS
        and rollout.chars <= len(answer) + _PUNCTUATION
    )
