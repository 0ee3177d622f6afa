"""Stream a run once and build the document that rules see."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import cast

from envlint.errors import EnvlintError, Location, unknown
from envlint.facts.document import Document, RunInfo, Stats, Timing, UnreadableLine
from envlint.facts.limits import DISTINCT_VALUES, ENVIRONMENT_TURNS
from envlint.facts.measure import Measure
from envlint.facts.rewards import grading
from envlint.facts.rewards.groups import (
    among_equals,
    compared_groups,
    rank_traits,
    ranked_pairs,
    record_groups,
    scored_in,
)
from envlint.facts.rewards.probes import measure_probes
from envlint.facts.rewards.sub_rewards import reward_parts
from envlint.facts.rewards.success import record_success, worth_of_success
from envlint.facts.rollouts import measure_rollouts, record_replies
from envlint.facts.rows import Rollout, Sample
from envlint.facts.sandbox import record_unanswered
from envlint.facts.source import FILES_OWN_GOLD, Source, as_declared
from envlint.facts.statistics import timing_of
from envlint.facts.tasks import (
    TaskKey,
    form_tasks,
    record_duplicates,
    task_key,
)
from envlint.facts.text.prompts import Task, markers_mentioned, measure_task
from envlint.facts.tool_calls import replies_in
from envlint.facts.tool_usage import ToolLog, record_leftover_state
from envlint.readers.transcript import Header, Reader
from envlint.records import Record


class StreamedRun(Record):
    """Only the facts that need no comparison of the tasks, and no definition of success."""

    rollouts: list[Rollout]
    samples: list[Sample]
    tools: ToolLog
    mentioned: set[str]  # the answer markers that any message to the model refers to
    info_keys: set[str]
    weights: Mapping[str, float] | None


def build_document(
    reader: Reader, path: str, measure: Measure, fingerprint_of: Callable[[str], int] = hash
) -> Document:
    """The reader must stay open while the document is in use: text is fetched through it."""
    run = stream(Source(reader, path, measure, fingerprint_of))
    return document_of(run, reader.header(), path, measure)


def document_of(run: StreamedRun, header: Header, path: str, measure: Measure) -> Document:
    """Every step after `stream`, in order. Each reads what those before it have recorded."""
    rollouts, samples = run.rollouts, run.samples
    if not rollouts:
        raise _no_rollouts(header, path)
    for rollout in (rollouts[0], rollouts[-1]):
        rollout.transcript()  # It fails if the file was cut or rewritten on the way.
    _check_declared_gold(samples, run.info_keys, measure)

    # Whose reward counts, what it is made of, and who succeeded.
    if run.tools.usage:
        record_unanswered(rollouts)
    scored, compared = scored_in(rollouts), compared_groups(samples)
    parts = reward_parts(scored, compared, run.weights, measure)
    pay = record_success(scored, parts, measure)
    paid, worth = [each for each in scored if each.paid], worth_of_success(pay)
    _check_declared_answer(paid, measure)

    # How the grader treated each rollout, and each against its group.
    grading.record_wrong_answers(samples, scored, measure)
    grading.record_penalties(scored, parts, pay, measure)
    grading.record_outages(paid, scored, measure)
    record_groups(samples, worth, measure)
    formats = grading.record_formats(scored, run.mentioned, measure)

    # The data set and the tools.
    record_duplicates(samples)
    if run.tools.usage:
        record_leftover_state(samples, measure)

    timing, pairs = row_timing(rollouts), ranked_pairs(compared)
    return Document(
        run=run_info(header, rollouts, timing, sorted(run.info_keys), measure),
        stats=run_stats(header, rollouts, len(samples), timing),
        row_timing=timing,
        pay=pay,
        rewards=parts,
        ranking=rank_traits(pairs, parts, worth),
        ranking_among_equals=rank_traits(among_equals(pairs, parts), parts, worth),
        formats=formats,
        tools=run.tools.summarise(measure),
        grader=measure_probes(samples, measure),
        # The engine adds these: facts/baseline.py, and facts/training/ for a run with steps.
        unverified={},
        earlier_findings=[],
        baseline=None,
        steps=[],
        evaluations=[],
        correctness_from=None,
        behaviours=[],
        samples=samples,
        rollouts=rollouts,
    )


def stream(source: Source) -> StreamedRun:
    measure = source.measure
    tasks: dict[TaskKey, Task] = {}
    rollouts: list[Rollout] = []
    tools, mentioned, info_keys = ToolLog(), set[str](), set[str]()
    weights: dict[str, float] | None = None
    blank = _blank_rollouts(source)
    for rows in source.batches():
        batch = []
        for saved in rows:
            row = as_declared(saved, measure)
            if (task := tasks.get(key := task_key(saved, row.gold))) is None:
                task = tasks[key] = measure_task(row, measure)
                mentioned.update(markers_mentioned(row.prompt, measure))
            rollout = next(blank)
            batch.append((rollout, row, task))
            rollouts.append(rollout)
            task.sample.rollouts.append(rollout)
        measure_rollouts(batch, measure)
        for rollout, row, task in batch:
            if replies := replies_in(row, measure):
                record_replies(rollout, row, replies, task, measure)
                tools.add(rollout, replies)
                turns = [m for m in row.messages if m.role in ("user", "system")]
                mentioned.update(markers_mentioned(turns[:ENVIRONMENT_TURNS], measure))
            if row.info and len(info_keys) < DISTINCT_VALUES:
                info_keys.update(name for name, value in row.info.items() if value is not None)
            if row.weights is not None:
                weights = {**row.weights, **(weights or {})}
    variants = {key: task.sample for key, task in tasks.items()}
    tasks.clear()  # This is the peak of a large run's memory.
    samples = form_tasks(variants, measure)
    return StreamedRun(rollouts, samples, tools, mentioned, info_keys, weights)


def _blank_rollouts(source: Source) -> Iterator[Rollout]:
    """Made many at a time, they lie side by side in memory, and a rule walks them twice as fast."""
    made = 0
    while True:
        size = min(made + 64, 4096)
        yield from [Rollout(source, at, at) for at in range(made, made + size)]
        made += size


def _no_rollouts(header: Header, path: str) -> EnvlintError:
    if header.unreadable:
        row = header.unreadable[0]
        if row.part or row.file:
            return EnvlintError(f"no rollout can be read: {row.place}: {row.cause}", Location(path))
        message = f"no line can be read as a rollout: {row.cause}"
        return EnvlintError(message, Location(path, row.line))
    dropped = f"; its producer dropped all {header.dropped}" if header.dropped else ""
    return EnvlintError(
        ". ".join([f"the run has no rollouts{dropped}", *header.notes[:1]]), Location(path)
    )


def _check_declared_gold(samples: Sequence[Sample], info_keys: set[str], measure: Measure) -> None:
    if measure.gold != FILES_OWN_GOLD and not any(each.gold for each in samples):
        root, _, rest = measure.gold.partition(".")
        key = rest.partition(".")[0]
        is_misspelt = root == "info" and key not in info_keys
        hint = f" ({unknown('key', key, info_keys)})" if is_misspelt else ""
        message = f"measure.gold: no task of this run has {measure.gold}{hint}"
        raise EnvlintError(message, measure.where["gold"])


def _check_declared_answer(paid: Sequence[Rollout], measure: Measure) -> None:
    """Where nothing is paid, it may be the model that never gave an answer in that form."""
    if measure.answer is not None and paid and all(each.final_answer is None for each in paid):
        message = "measure.answer: the pattern matches none of this run's paid replies"
        raise EnvlintError(message, measure.where["answer"])


def row_timing(rollouts: Sequence[Rollout]) -> Timing | None:
    return timing_of([each.latency_s for each in rollouts if each.latency_s is not None])


def run_info(
    header: Header,
    rollouts: Sequence[Rollout],
    of_rows: Timing | None,
    info_keys: list[str],
    measure: Measure,
) -> RunInfo:
    return RunInfo(
        format=header.format,
        env_id=header.env_id,
        model=header.model,
        dummy=header.dummy,
        probes=all(each.probe for each in rollouts),
        rescored=header.rescored,
        search=header.search,
        defined_at=header.defined_at,
        has_prompts=any(each.task.prompt_hash is not None for each in rollouts)
        or bool(rollouts[0].transcript().prompt),
        has_replies=any(map(_has_reply, rollouts)),
        concurrency=header.concurrency,
        max_tokens=header.max_tokens,
        temperature=header.temperature,
        planned_rollouts=header.planned_rollouts,
        planned_per_task=header.planned_per_task,
        dropped=header.dropped,
        judged=measure.judged,
        gold_is=measure.gold_is,
        includes_group_wait=header.includes_group_wait,
        saved_timing=_timing(header.timing, of_rows) if header.timing else None,
        metrics=sorted({name for each in rollouts for name in each.metrics}),
        info_keys=info_keys,
        reward_errors=None if header.reward_errors is None else list(header.reward_errors),
        unreadable_lines=[
            UnreadableLine(line=each.line, cause=each.cause, place=each.place)
            for each in header.unreadable
        ],
        columns=dict(header.columns),
        notes=list(header.notes),
    )


def _has_reply(rollout: Rollout) -> bool:
    """A reply that was saved is either something, or known to be empty."""
    return bool(rollout.output_chars) or rollout.empty or rollout.turns is not None


def run_stats(
    header: Header, rollouts: Sequence[Rollout], tasks: int, of_rows: Timing | None
) -> Stats:
    failed = len([each for each in rollouts if each.error])
    # Some producers write the key only where there was an error.
    errors = failed if failed or header.records_errors else None
    flags = [each.truncated for each in rollouts if each.truncated is not None]
    truncated = sum(flags) if flags else None
    rewards = [each.reward for each in rollouts if each.reward is not None]
    timing = _timing(header.timing, of_rows)
    if timing and not (of_rows["calls"] if of_rows else 0) <= timing["calls"] <= len(rollouts):
        timing = of_rows  # Rollouts were removed or added since the block was written.

    def share(count: int | None) -> float | None:
        return None if count is None else round(count / len(rollouts), 6)

    return Stats(
        rollouts=len(rollouts),
        samples=tasks,
        errors=errors,
        error_frac=share(errors),
        truncated=truncated,
        truncated_frac=share(truncated),
        mean_reward=round(fmean(rewards), 6) if rewards else None,
        tail_ratio=round(timing["p90_s"] / timing["p50_s"], 2)
        if timing and timing["p50_s"] > 0
        else None,
        timing=timing,
    )


def _timing(block: Mapping[str, float] | None, of_rows: Timing | None) -> Timing | None:
    """The file's own figures, with any that it lacks taken from the rows."""
    figures = {**(of_rows or {}), **(block or {})}
    if figures.keys() != Timing.__annotations__.keys():
        return None
    return cast(Timing, figures | {"calls": int(cast(float, figures["calls"]))})
