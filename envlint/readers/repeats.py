"""Count each step of a training run once, though its files may hold it several times."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from statistics import median

from envlint.readers.layout import is_of_a_rank
from envlint.readers.steps import Index, Span, StepKey, Stretch
from envlint.records import Record

_WHOLE = 2 / 3  # of the usual step. Two workers' shares of one are nearer a half each.

_STARTS_OVER = (
    "A file goes through its steps more than once, and is read as the shares of several ranks. "
    "If the run was started over, cut the first attempt out of it."
)
_RESUMED = (
    "The steps go back, as when a run is resumed, so {} rollouts from an earlier attempt at steps "
    "{} to {} are left out. If another rank or seed wrote them, add --map rank=COLUMN."
)
_SAVED_AGAIN = "A batch that was saved again under a later step counts once; steps left out: {}."

_Log = Sequence[tuple[str, Stretch]]  # in the order of writing, each with its file
StepSpans = dict[StepKey, dict[str, Span]]  # by step, and then by file


class _Visit(Record):
    """A log's stay at one step."""

    step: int
    start: int  # in the log
    rollouts: int


def counted_once(indexes: Mapping[str, Index]) -> tuple[StepSpans, list[str]]:
    """Where each step lies, and notes on what is left out."""
    files = {f: [(f, each) for each in index.stretches] for f, index in indexes.items()}
    # prime-rl interleaves its steps, so their order proves nothing.
    ordered = [f for f, index in indexes.items() if files[f] and index.header.format != "traces"]
    logs = [log for file in ordered for log in _by_writer(files[file])]
    old = {each for log in logs for each in _superseded(log, may_start_over=True)}
    is_doubtful = not old and any(map(_starts_over, logs))
    # A later attempt may have a file of its own.
    parts = [file for file in ordered if not is_of_a_rank(file)]
    parts.sort(key=lambda file: files[file][0][1].key.step or 0)
    for log in _by_writer([each for file in parts for each in files[file] if each not in old]):
        old.update(_superseded(log, may_start_over=False))
    spans: StepSpans = {}
    for file, each in (each for log in files.values() for each in log if each not in old):
        own = spans.setdefault(each.key, {})
        own[file] = own[file].joined(each.span) if file in own else each.span
    again, steps = set(_saved_again(spans)), [each.key.step or 0 for _, each in old]
    lost = sum(each.span.rollouts for _, each in old)
    notes = [
        _RESUMED.format(lost, min(steps), max(steps)) if old else "",
        _STARTS_OVER if is_doubtful else "",
        _SAVED_AGAIN.format(len(again)) if again else "",
    ]
    return {key: spans[key] for key in spans if key not in again}, list(filter(None, notes))


def _by_writer(log: _Log) -> list[_Log]:
    logs: dict[Hashable, list[tuple[str, Stretch]]] = {}
    for file, each in log:
        logs.setdefault((each.key.env, each.writer), []).append((file, each))
    return list(logs.values())


def _visits(log: _Log) -> list[_Visit]:
    numbered = [(at, each) for at, (_, each) in enumerate(log) if each.key.step is not None]
    trained = [each for each in numbered if not each[1].key.evaluation] or numbered
    stays = (list(same) for _, same in groupby(trained, lambda each: each[1].key.step))
    return [
        _Visit(stay[0][1].key.step or 0, stay[0][0], sum(each.span.rollouts for _, each in stay))
        for stay in stays
    ]


def _superseded(log: _Log, may_start_over: bool) -> Iterator[tuple[str, Stretch]]:
    for resume in _resumes(_visits(log), may_start_over):
        yield from (each for each in log[: resume.start] if (each[1].key.step or 0) >= resume.step)


def _resumes(visits: Sequence[_Visit], may_start_over: bool) -> Iterator[_Visit]:
    """Where the steps go back to one that was whole, write it whole again, and advance.

    Workers that run ahead of each other also go back, but they write a step in pieces.
    """
    times = Counter(each.step for each in visits)
    usual = median([each.rollouts for each in visits if times[each.step] == 1] or [0])
    if not usual or (times[visits[0].step] > 1 and not (may_start_over and _is_restart(visits))):
        return
    written: dict[int, int] = {}
    for before, visit, after in zip(visits, visits[1:], visits[2:], strict=False):
        written[before.step] = before.rollouts
        is_whole = min(visit.rollouts, written.get(visit.step, 0)) > _WHOLE * usual
        if is_whole and visit.step < after.step <= before.step:
            yield visit


def _is_restart(visits: Sequence[_Visit]) -> bool:
    """Ranks repeat the first step too, but they take turns, or end within a step of each other."""
    turns = [before.step for before, later in pairwise(visits) if later.step < before.step]
    return len(turns) == 1 and len({each.step for each in visits if each.step > turns[0]}) > 1


def _starts_over(log: _Log) -> bool:
    """Whether three steps or more come in order, and then the first two of them again."""
    steps = [each.step for each in _visits(log)]
    at = steps.index(steps[0], 1) if steps[:1] and steps[0] in steps[1:] else 0
    return at > 2 and steps[:at] == sorted(steps[:at]) and steps[at : at + 2] == steps[:2]


def _saved_again(spans: StepSpans) -> Iterator[StepKey]:
    last = None
    for key in sorted(spans, key=lambda each: (each.step or 0, each.evaluation)):
        batch = next(iter(spans[key].values())).batch
        if batch is not None and batch == last:
            yield key
        last = batch
