"""What the HTML report shows of a run besides its findings: plot data and some transcripts.

It is gathered while the run's file is open, and crosses from a worker, so all of it is bounded.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from math import ceil, floor, fsum, log10
from typing import NamedTuple, TypeVar

from envlint.facts.document import Document, RunInfo
from envlint.facts.rows import Rollout, Sample, in_turn
from envlint.formatting import ends_of, plural, start_of
from envlint.policy.settings import Configured
from envlint.runs.records import Phases, Transcript
from envlint.safe_text import redact

T = TypeVar("T")
Key = tuple[int, int]  # a task's number, and a rollout's place in it

MOST_RUNS = 20  # that a page shows in full; they share its transcripts and characters
_PAGE_TRANSCRIPTS, _PAGE_CHARS = 240, 1_500_000
_TRANSCRIPT_CHARS, _PART_CHARS, _FACT_CHARS = 40_000, 300, 300
_MOST_PARTS, _MOST_METRICS = 80, 12
_GRID_TASKS, _GRID_ROLLOUTS = 40, 16
_LATENCY_BINS, _LENGTH_BINS = 60, 32
_SHORTEST_S, _LONGEST_S = 1e-3, 1e6


class Histogram(NamedTuple):
    low: float
    high: float
    counts: Sequence[int]
    truncated: Sequence[int]  # how many of each count


class Band(NamedTuple):
    seconds: float
    rule: str
    param: str


class Cell(NamedTuple):
    key: Key
    reward: float | None
    truncated: bool
    error: bool


class Part(NamedTuple):
    kind: str  # a role, or reasoning, call or gap
    name: str  # of the tool
    text: str


class Shown(NamedTuple):
    cell: Cell
    rules: Sequence[str]  # whose findings are about it
    line: int
    gold: str
    facts: Mapping[str, float | str | None]
    metrics: Mapping[str, float]
    prompt: Sequence[Part]
    turns: Sequence[Part]
    has_turns: bool


class Detail(NamedTuple):
    run: RunInfo
    rewards: tuple[float, float]  # the ends of the grid's scale
    bands: Sequence[Band]
    latency: Histogram | None  # of log10(seconds)
    phases: Phases  # means
    tokens: Histogram | None
    chars: Histogram
    multi_turn: bool
    grid: Sequence[Sequence[Cell]]  # one sequence a task
    shown: Sequence[Shown]
    affected: Mapping[str, int]  # how many rollouts each rule's finding is about


def collect(
    document: Document,
    rules: Sequence[Configured],
    cited: Sequence[Key],
    about: Mapping[str, Sequence[Rollout]],
    runs_on_page: int,
) -> Detail:
    """`cited` is the findings' evidence, and `about` has all the rollouts of each rule."""
    rollouts, run = document["rollouts"], document["run"]
    cited_tasks = {task for task, _ in cited}
    tasks = [each for each in document["samples"] if each.sample in cited_tasks]
    by_key = {(each.sample, each.rollout): each for task in tasks for each in task._rollouts}
    evidence = [by_key[key] for key in dict.fromkeys(cited)]
    grid = _grid(document["samples"], tasks)
    others = chain(in_turn(grid), _spread(rollouts, _PAGE_TRANSCRIPTS))
    bands = sorted(_bands(rules))
    tokens = [(r.output_tokens, r.truncated) for r in rollouts if r.output_tokens is not None]
    return Detail(
        run,
        _rewards(rollouts),
        bands,
        _latency(rollouts, bands),
        _phases([each for each in rollouts if each.latency_s is not None]),
        _lengths(tokens, run["max_tokens"]) if tokens else None,
        _lengths([(each.chars, each.truncated) for each in rollouts], None),
        any((each.turns or 0) > 1 for each in rollouts),
        [[_cell(each) for each in task] for task in grid],
        list(_transcripts(evidence, about, others, min(runs_on_page, MOST_RUNS))),
        {rule: len(set(each)) for rule, each in about.items()},
    )


def exponent(seconds: float) -> float:
    """A time's place on the latency plot, whose scale is logarithmic."""
    return log10(min(max(seconds, _SHORTEST_S), _LONGEST_S))


def _rewards(rollouts: Sequence[Rollout]) -> tuple[float, float]:
    """It takes in 0, so that a run whose rewards are all high does not look half failed."""
    rewards = [0.0, *(each.reward for each in rollouts if each.reward)]
    return min(rewards), max(rewards) if len(rewards) > 1 else 1


def _bands(rules: Sequence[Configured]) -> Iterator[Band]:
    for each in rules:
        for name, value in each.values().items():
            is_band = each.rule.params[name].plot == "latency" and not each.ignored
            if is_band and isinstance(value, int | float):
                yield Band(value, each.rule.id, name)


def _latency(rollouts: Sequence[Rollout], bands: Sequence[Band]) -> Histogram | None:
    values = [(exponent(r.latency_s), r.truncated) for r in rollouts if r.latency_s is not None]
    if not values:
        return None
    reach = [value for value, _ in values] + [exponent(each.seconds) for each in bands]
    return _histogram(values, floor(min(reach) - 0.1), ceil(max(reach) + 0.1), _LATENCY_BINS)


def _lengths(values: Sequence[tuple[float, bool | None]], cap: float | None) -> Histogram:
    reach = max(cap or 0, *(value for value, _ in values), 1)
    # Bins a whole number wide: with any other width, some would hold more lengths than others.
    width = ceil(reach / _LENGTH_BINS)
    bins = ceil(reach / width)
    return _histogram(values, 0, width * bins, bins)


def _histogram(
    values: Sequence[tuple[float, bool | None]], low: float, high: float, bins: int
) -> Histogram:
    width = (high - low) / bins
    found = Counter((max(min(ceil((v - low) / width), bins) - 1, 0), bool(t)) for v, t in values)
    truncated = [found[each, True] for each in range(bins)]
    return Histogram(low, high, [found[i, False] + n for i, n in enumerate(truncated)], truncated)


def _phases(timed: Sequence[Rollout]) -> Phases:
    columns = ([getattr(each, name) for each in timed] for name in Phases._fields)
    recorded = ([value for value in column if value is not None] for column in columns)
    return Phases(*(fsum(values) / len(timed) if values else None for values in recorded))


def _grid(samples: Sequence[Sample], cited: Sequence[Sample]) -> list[list[Rollout]]:
    """The tasks that findings quote and a spread of the others, by number."""
    chosen = set(cited[:_GRID_TASKS])
    chosen.update(_spread([s for s in samples if s not in chosen], _GRID_TASKS - len(chosen)))
    return [each._rollouts[:_GRID_ROLLOUTS] for each in sorted(chosen, key=lambda s: s.sample)]


def _spread(items: Sequence[T], most: int) -> list[T]:
    count = min(len(items), most)
    return [items[place * len(items) // count] for place in range(count)]


def _cell(rollout: Rollout) -> Cell:
    key = rollout.sample, rollout.rollout
    return Cell(key, rollout.reward, bool(rollout.truncated), rollout.error is not None)


def _transcripts(
    evidence: Sequence[Rollout],
    about: Mapping[str, Sequence[Rollout]],
    others: Iterator[Rollout],
    share: int,
) -> Iterator[Shown]:
    """All the evidence, and then what fits: others of each finding, and a spread."""
    most, room = _PAGE_TRANSCRIPTS // share, _PAGE_CHARS // share
    size = min(room // max(len(evidence), 8), _TRANSCRIPT_CHARS)
    members = {rule: set(each) for rule, each in about.items()}
    # A third of the places is kept for the spread, so that there is something to compare with.
    flagged = islice(in_turn([_spread(each, most) for each in about.values()]), most * 2 // 3)
    for count, rollout in enumerate(dict.fromkeys(chain(evidence, flagged, others))):
        if count >= len(evidence) and (count >= most or room < size):
            return
        shown = _show(rollout, [rule for rule in members if rollout in members[rule]], size)
        room -= sum(len(part.text) + _PART_CHARS // 3 for part in (*shown.prompt, *shown.turns))
        yield shown


def _show(rollout: Rollout, rules: Sequence[str], size: int) -> Shown:
    transcript = rollout.transcript()
    prompt, turns = _parts(transcript)
    prompt, turns = _fit(prompt, turns, size)
    names = ("final_answer", "latency_s", "output_tokens", "stop_reason", "error", "error_message")
    facts = {name: rollout.get(name) for name in (*names, "tool_failure")}
    return Shown(
        _cell(rollout),
        rules,
        transcript.position.line,
        _short(transcript.gold.strip()),
        {name: _short(value) if isinstance(value, str) else value for name, value in facts.items()},
        {_short(name): value for name, value in islice(rollout.metrics.items(), _MOST_METRICS)},
        prompt,
        turns,
        transcript.has_turns,
    )


def _short(text: str) -> str:
    return start_of(redact(text), _FACT_CHARS)


def _parts(transcript: Transcript) -> Iterator[list[Part]]:
    tools: dict[str, str] = {}
    for messages in (transcript.prompt, transcript.messages):
        parts = []
        for each in messages:
            if each.reasoning:
                parts.append(Part("reasoning", "", each.reasoning))
            if each.text or each.has_media or not each.calls:
                text = each.text + "\n[an image or other media, left out]" * each.has_media
                tool = tools.get(each.answers, "") if each.answers else ""
                parts.append(Part(each.role, tool, text))
            parts += [Part("call", call.name, call.arguments) for call in each.calls]
            tools |= {call.id: call.name for call in each.calls}
        yield parts


def _fit(prompt: list[Part], turns: list[Part], size: int) -> tuple[list[Part], list[Part]]:
    """Leave out the middle messages, then the middle of the longest, until `size` is met."""
    most = min(max(size // _PART_CHARS, 8), _MOST_PARTS)
    prompt, turns = _ends(prompt, most // 4), _ends(turns, most - most // 4)
    lengths = sorted(len(part.text) for part in prompt + turns)
    fair = ((size - sum(lengths[:i])) // (len(lengths) - i) for i in range(len(lengths)))
    longest = max(_PART_CHARS // 3, *fair, 0)

    def cut(part: Part) -> Part:
        return Part(_short(part.kind), _short(part.name), ends_of(redact(part.text), longest))

    return list(map(cut, prompt)), list(map(cut, turns))


def _ends(parts: list[Part], most: int) -> list[Part]:
    if len(parts) <= most:
        return parts
    gap = Part("gap", "", f"{plural(len(parts) - most, 'message')} left out")
    return [*parts[: most // 2], gap, *parts[most // 2 - most :]]
