"""Tasks that a data set holds more than once, with the same gold or another."""

from collections import Counter
from collections.abc import Iterator, Sequence

from envlint.facts.rows import Sample


def duplicates(samples: Sequence[Sample]) -> Iterator[tuple[Sample, Sample]]:
    """Each task that repeats an earlier one, with that one."""
    golds = _golds_by_prompt(samples)
    uses = Counter(sample._prompt for sample in samples)
    wordings = Counter(sample._wording for sample in samples)
    first: dict[object, Sample] = {}
    for sample in (each for each in samples if wordings[each._wording] > 1):
        is_one_opening = len(golds) == 1 and not sample.gold
        if sample._prompt is None or sample.blank_prompt or is_one_opening:
            continue
        hides_turns = any(each.hides_replies for each in sample._rollouts)
        is_agent = _is_agent(sample)
        is_game = any(
            (each.tool_replies or 0) > (each.tool_calls or 0) for each in sample._rollouts
        )
        golds_differ = len(golds[sample._prompt]) > 1
        is_opening = golds_differ or hides_turns or uses[sample._prompt] > len(samples) / 2
        # What tells such tasks apart is hidden: an opening is shared, and a secret is drawn.
        has_secret = is_game or (is_agent and is_opening and not sample._info)
        if has_secret and (golds_differ or not sample.gold):
            continue
        hidden = sample._info if is_agent or not sample.gold else None
        key = (sample._wording, sample.step, sample.seat, hidden)
        if first.setdefault(key, sample) is not sample:
            yield sample, first[key]


def sharing_a_prompt(samples: Sequence[Sample]) -> list[Sample]:
    """In a game the environment's turns tell tasks apart, so only single replies count."""
    golds = _golds_by_prompt(samples)
    return [
        sample
        for sample in samples
        if sample._prompt is not None and len(golds[sample._prompt]) > 1 and not _is_agent(sample)
    ]


def _golds_by_prompt(samples: Sequence[Sample]) -> dict[int | None, set[str | None]]:
    golds: dict[int | None, set[str | None]] = {}
    for sample in samples:
        golds.setdefault(sample._prompt, set()).add(sample.gold)
    return golds


def _is_agent(sample: Sample) -> bool:
    return any(each.tool_replies or each.hides_replies for each in sample._rollouts)
