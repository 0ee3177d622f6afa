"""Tasks that a data set holds more than once."""

from collections import Counter
from collections.abc import Iterator, Sequence

from envlint.facts.rows import Sample


def duplicates(samples: Sequence[Sample]) -> Iterator[tuple[Sample, Sample]]:
    """Each task that repeats an earlier one, with that one."""
    golds: dict[int | None, set[str | None]] = {}
    for sample in samples:
        golds.setdefault(sample._prompt, set()).add(sample.gold)
    uses = Counter(sample._prompt for sample in samples)
    first: dict[object, Sample] = {}
    for sample in samples:
        is_one_opening = len(golds) == 1 and not sample.gold
        if sample._prompt is None or sample.blank_prompt or is_one_opening:
            continue
        hides_turns = any(each._may_hide_calls for each in sample._rollouts)
        is_agent = hides_turns or any(each.tool_replies for each in sample._rollouts)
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
