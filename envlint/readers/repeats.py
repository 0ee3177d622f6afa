"""Count each step of a training run once, though its files may hold it several times."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from statistics import median

from envlint.readers.steps import Index, Span, StepKey, Stretch
from envlint.records import Record


class Steps(Record):
    spans: dict[StepKey, dict[str, Span]]  # by step, and then by file
    notes: Sequence[str]  # on what is left out


class _Block(Record):
    """Rollouts of one step that were written together."""

    step: int
    place: int  # of the first
    rollouts: int


def steps_in(indexes: Mapping[str, Index]) -> Steps:
    spans: dict[StepKey, dict[str, Span]] = {}
    superseded: list[Stretch] = []
    is_doubtful = False
    for file, index in indexes.items():
        series: dict[tuple[str, str | None], list[Stretch]] = {}
        for each in index.stretches:
            series.setdefault((each.key.env, each.seat), []).append(each)
        old: set[Stretch] = set()
        # prime-rl interleaves its steps, so their order proves nothing.
        for stretches in series.values() if index.header.format != "traces" else ():
            blocks = list(_blocks(stretches))
            resumes = list(_resumes(blocks))
            old.update(each for each in stretches if any(_is_redone(each, r) for r in resumes))
            is_doubtful |= not resumes and _starts_over(blocks)
        superseded += old
        for each in (each for each in index.stretches if each not in old):
            own = spans.setdefault(each.key, {})
            own[file] = own[file].joined(each.span) if file in own else each.span
    again = list(_saved_again(spans))
    notes = [
        *([_resumed(superseded)] if superseded else []),
        *([_STARTS_OVER] if is_doubtful else []),
        *([_SAVED_AGAIN.format(len(again))] if again else []),
    ]
    return Steps({key: each for key, each in spans.items() if key not in again}, notes)


_STARTS_OVER = (
    "A file goes through its steps more than once, and is read as the shares of several ranks. "
    "If the run was started over, cut the first attempt out of it."
)
_SAVED_AGAIN = "A batch that was saved again under a later step counts once; steps left out: {}."


def _resumed(superseded: Sequence[Stretch]) -> str:
    steps = [each.key.step or 0 for each in superseded]
    return (
        f"The run was resumed, so {sum(each.span.rollouts for each in superseded)} rollouts from "
        f"an earlier attempt at steps {min(steps)} to {max(steps)} are left out; --map step= "
        "lints all the rows, without their steps."
    )


def _blocks(stretches: Sequence[Stretch]) -> Iterator[_Block]:
    trained = [each for each in stretches if not each.key.evaluation] or stretches
    for step, same in groupby(trained, lambda each: each.key.step):
        spans = [each.span for each in same]
        if step is not None:
            yield _Block(step, spans[0].place, sum(each.rollouts for each in spans))


def _resumes(blocks: Sequence[_Block]) -> Iterator[_Block]:
    """Where the steps go back to one that was whole, write it whole again, and advance.

    Workers that run ahead of each other also go back, but they write a step in pieces.
    """
    times = Counter(each.step for each in blocks)
    whole = median([each.rollouts for each in blocks if times[each.step] == 1] or [0])
    written: dict[int, int] = {}
    for at, (before, block, after) in enumerate(zip(blocks, blocks[1:], blocks[2:], strict=False)):
        written[before.step] = before.rollouts
        if not (whole and block.step < after.step <= before.step):
            continue
        is_whole = min(block.rollouts, written.get(block.step, 0)) > whole * 2 / 3
        # From the very first step, it may be another rank's file that was joined on.
        if is_whole and (block.step > blocks[0].step or _gets_past(blocks[at + 1 :], before.step)):
            yield block


def _gets_past(blocks: Sequence[_Block], step: int) -> bool:
    """By more than the one step that a rank can be ahead of the others."""
    return len({each.step for each in blocks if each.step > step}) > 1


def _starts_over(blocks: Sequence[_Block]) -> bool:
    """Whether the first steps come a second time in their order, well after the first."""
    steps = [each.step for each in blocks]
    at = steps.index(steps[0], 1) if steps[:1] and steps[0] in steps[1:] else 0
    is_in_order = steps[:at] == sorted(set(steps[:at]))
    return at > 2 and is_in_order and steps[at : at + 2] == steps[:2]


def _is_redone(stretch: Stretch, resume: _Block) -> bool:
    return stretch.span.place < resume.place and (stretch.key.step or 0) >= resume.step


def _saved_again(spans: Mapping[StepKey, Mapping[str, Span]]) -> Iterator[StepKey]:
    last = None
    for key in sorted(spans, key=lambda each: (each.step or 0, each.evaluation)):
        batch = next(iter(spans[key].values())).batch
        if batch is not None and batch == last:
            yield key
        last = batch
