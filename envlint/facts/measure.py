"""Stream a run once and build the document that rules see."""

from collections.abc import Mapping
from typing import NamedTuple, cast

from envlint.errors import EnvlintError, Location
from envlint.facts.answer_formats import compare_formats, mark_enforced_format
from envlint.facts.document import Document, RunInfo, Stats, Timing, UnreadableLine
from envlint.facts.golds import Gold
from envlint.facts.groups import compare_within, mark_shared_prompts
from envlint.facts.markers import request_in
from envlint.facts.pay import mark_paid
from envlint.facts.prompts import measure_sample
from envlint.facts.rollouts import measure_rollout
from envlint.facts.rows import Rollout, Sample
from envlint.facts.statistics import mean, timing_of
from envlint.facts.tools import ToolLog
from envlint.runs.records import Header, Message, Reader, Transcript

_ENVIRONMENT_TURNS_READ = 3


class _Task(NamedTuple):
    sample: Sample
    gold: Gold | None


def measure(reader: Reader, path: str) -> Document:
    """The reader must stay open while the document is in use: text is fetched through it."""
    tasks: dict[int | str, _Task] = {}
    numbers: set[int] = set()
    rollouts = []
    mentioned: set[str] = set()
    tools = ToolLog()
    for row in reader:
        if (task := tasks.get(row.task)) is None:
            task = tasks[row.task] = _new_task(row, numbers)
            mentioned.update(*(request_in(m.text).mentioned for m in row.prompt))
        rollout = measure_rollout(reader, row, *task)
        if row.has_turns:
            tools.add(rollout, row.messages)
        if rollout.tool_replies:
            mentioned.update(*(request_in(m.text).mentioned for m in _environment_turns(row)))
        task.sample._rollouts.append(rollout)
        rollouts.append(rollout)

    header = reader.header()
    if not rollouts:
        raise _no_rollouts(header, path)
    scored = [each for each in rollouts if each.reward is not None and each.error is None]
    pay = mark_paid(scored)
    samples = [task.sample for task in tasks.values()]
    for sample in samples:
        compare_within(sample, (pay["highest"] or 0) - min(pay["lowest"] or 0, 0))
    mark_shared_prompts(samples)
    mark_enforced_format(samples, scored, mentioned)
    row_timing = timing_of([each.latency_s for each in rollouts if each.latency_s is not None])
    return Document(
        run=_run_info(header, rollouts),
        stats=_stats(header, rollouts, len(samples), _timing(header.timing, row_timing)),
        row_timing=row_timing,
        pay=pay,
        formats=compare_formats(scored, mentioned),
        tools=tools.summary(),
        baseline=None,
        samples=samples,
        rollouts=rollouts,
    )


def _new_task(first: Transcript, numbers: set[int]) -> _Task:
    number = first.task if isinstance(first.task, int) else len(numbers)
    while number in numbers:
        number += len(numbers)
    numbers.add(number)
    return _Task(*measure_sample(number, first))


def _environment_turns(row: Transcript) -> list[Message]:
    return [m for m in row.messages if m.role in ("user", "system")][:_ENVIRONMENT_TURNS_READ]


def _no_rollouts(header: Header, path: str) -> EnvlintError:
    if header.unreadable:
        line, cause = header.unreadable[0]
        return EnvlintError(f"no line can be read as a rollout: {cause}", Location(path, line))
    return EnvlintError("the run has no rollouts", Location(path))


def _timing(block: Mapping[str, float] | None, of_rows: Timing | None) -> Timing | None:
    """A cache's own figures, with any that it lacks taken from the rows."""
    figures = {**(of_rows or {}), **(block or {})}
    if figures.keys() != Timing.__annotations__.keys():
        return None
    return cast(Timing, figures | {"calls": int(cast(float, figures["calls"]))})


def _run_info(header: Header, rollouts: list[Rollout]) -> RunInfo:
    distinct_metrics = {id(each.metrics): each.metrics for each in rollouts}.values()
    return RunInfo(
        format=header.format,
        env_id=header.env_id,
        model=header.model,
        dummy=header.dummy,
        concurrency=header.concurrency,
        max_tokens=header.max_tokens,
        temperature=header.temperature,
        planned_rollouts=header.planned_rollouts,
        includes_group_wait=header.includes_group_wait,
        metrics=sorted({name for each in distinct_metrics for name in each}),
        reward_errors=None if header.reward_errors is None else list(header.reward_errors),
        unreadable_lines=[UnreadableLine(line=n, cause=cause) for n, cause in header.unreadable],
    )


def _stats(header: Header, rollouts: list[Rollout], tasks: int, timing: Timing | None) -> Stats:
    errors = len([each for each in rollouts if each.error]) if header.records_errors else None
    flags = [each.truncated for each in rollouts if each.truncated is not None]
    truncated = sum(flags) if flags else None
    rewards = [each.reward for each in rollouts if each.reward is not None]

    def share(count: int | None) -> float | None:
        return None if count is None else round(count / len(rollouts), 6)

    return Stats(
        rollouts=len(rollouts),
        samples=tasks,
        errors=errors,
        error_frac=share(errors),
        truncated=truncated,
        truncated_frac=share(truncated),
        mean_reward=round(mean(rewards), 6) if rewards else None,
        tail_ratio=round(timing["p90_s"] / timing["p50_s"], 2)
        if timing and timing["p50_s"] > 0
        else None,
        timing=timing,
    )
