"""What is said of a run as a whole: its settings, and its headline figures."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import cast

from envlint.facts.document import RunInfo, Stats, Timing, UnreadableLine
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout
from envlint.facts.statistics import timing_of
from envlint.readers.transcript import Header


def row_timing(rollouts: Sequence[Rollout]) -> Timing | None:
    return timing_of([each.latency_s for each in rollouts if each.latency_s is not None])


def run_info(
    header: Header,
    rollouts: Sequence[Rollout],
    of_rows: Timing | None,
    info_keys: list[str],
    measure: Measure,
) -> RunInfo:
    distinct_metrics = {id(each.metrics): each.metrics for each in rollouts}.values()
    return RunInfo(
        format=header.format,
        env_id=header.env_id,
        model=header.model,
        dummy=header.dummy,
        probes=rollouts[0].probe is not None,
        rescored=header.rescored,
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
        metrics=sorted({name for each in distinct_metrics for name in each}),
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
