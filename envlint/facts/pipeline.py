"""Stream a run once and build the document that rules see."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from envlint.errors import EnvlintError, Location, unknown
from envlint.facts.document import Document, Pay, RewardPart
from envlint.facts.limits import DISTINCT_VALUES, ENVIRONMENT_TURNS
from envlint.facts.measure import Measure
from envlint.facts.rewards import groups
from envlint.facts.rewards.grading import (
    compare_formats,
    floor_stretch,
    missing_enforced_format,
    odd_gradings,
    penalised_rollouts,
    surely_wrong,
)
from envlint.facts.rewards.probes import measure_probes
from envlint.facts.rewards.ranking import among_equals, outranking_right, rank_traits, ranked_pairs
from envlint.facts.rewards.sub_rewards import correctness_in, reward_parts
from envlint.facts.rewards.success import (
    credit_level,
    define_success,
    describe_pay,
    worth_of_success,
)
from envlint.facts.rollouts import blank_rollouts, measure_rollouts, record_replies
from envlint.facts.rows import Rollout, Sample
from envlint.facts.source import FILES_OWN_GOLD, Source, as_declared
from envlint.facts.stats import row_timing, run_info, run_stats
from envlint.facts.tasks import (
    TaskKey,
    duplicates,
    grown_rollouts,
    join_variants,
    number_tasks,
    sharing_a_prompt,
    task_fields,
    task_key,
)
from envlint.facts.text.instructions import variant
from envlint.facts.text.prompts import Task, markers_mentioned, measure_task
from envlint.facts.tools.replies import replies_in
from envlint.facts.tools.usage import ToolLog
from envlint.readers.transcript import Header, Reader
from envlint.records import Record


class Streamed(Record):
    """Only the facts that need no comparison of the tasks, and no definition of success."""

    rollouts: list[Rollout]
    samples: list[Sample]
    tools: ToolLog
    mentioned: set[str]  # the answer markers that any message to the model refers to
    info_keys: set[str]
    weights: Mapping[str, float] | None


def build_document(reader: Reader, path: str, measure: Measure) -> Document:
    """The reader must stay open while the document is in use: text is fetched through it."""
    run = stream(Source(reader, path, measure))
    return document_of(run, reader.header(), path, measure)


def document_of(run: Streamed, header: Header, path: str, measure: Measure) -> Document:
    rollouts, samples = run.rollouts, run.samples
    if not rollouts:
        raise _no_rollouts(header, path)
    for rollout in (rollouts[0], rollouts[-1]):
        rollout.transcript()  # It fails if the file was cut or rewritten on the way.
    check_declared_gold(samples, run.info_keys, measure)

    scored = groups.scored_in(rollouts)
    compared = groups.compared_groups(samples)
    parts = reward_parts(scored, compared, run.weights, measure)
    success = define_success(scored, parts, measure) if scored else None
    paid, unpaid = success.split(scored) if success else ([], [])
    check_declared_answer(paid, measure)
    pay = describe_pay(success, paid, unpaid)
    _record_success(paid, unpaid, pay, parts, measure)
    for rollout in surely_wrong(samples, scored):
        if rollout.paid:
            rollout.variant = variant(rollout.transcript(), rollout.final_answer or "", measure)
        rollout.surely_wrong = rollout.variant is None
    for rollout, how in penalised_rollouts(scored, parts, pay, measure):
        rollout.penalised = how
    for rollout in floor_stretch(scored):
        rollout.in_floor_stretch = True
    for rollout, sign in odd_gradings(paid, unpaid, measure):
        rollout.odd_grading = sign
    worth = worth_of_success(pay)
    _record_groups(samples, worth, measure)
    _record_data_set(samples)
    if run.tools.usage:
        _record_leftovers(samples, measure)

    replies = [[each for each in side if each.finished] for side in (paid, unpaid)]
    for rollout in missing_enforced_format(replies[0], replies[1], run.mentioned, measure):
        rollout.meets_format = False
    tools = run.tools.summarise(set(paid) if run.tools.usage else (), measure)
    for summary in tools:
        for rollout in summary.got_repeated_reply:
            rollout.repeated_reply = summary.tool["repeated_reply"]

    timing, pairs = row_timing(rollouts), ranked_pairs(compared)
    return Document(
        run=run_info(header, rollouts, timing, sorted(run.info_keys), measure),
        stats=run_stats(header, rollouts, len(samples), timing),
        row_timing=timing,
        pay=pay,
        rewards=parts,
        ranking=rank_traits(pairs, parts, worth),
        ranking_among_equals=rank_traits(among_equals(pairs, parts), parts, worth),
        formats=compare_formats(replies[0], replies[1], run.mentioned),
        tools=[each.tool for each in tools],
        grader=measure_probes(samples, measure),
        baseline=None,
        steps=[],
        evaluations=[],
        correctness_from=None,
        behaviours=[],
        samples=samples,
        rollouts=rollouts,
    )


def stream(source: Source) -> Streamed:
    measure, blanks = source.measure, blank_rollouts(source)
    tasks: dict[TaskKey, Task] = {}
    rollouts: list[Rollout] = []
    tools, mentioned, info_keys = ToolLog(), set[str](), set[str]()
    weights: dict[str, float] | None = None
    latest = None
    for rows in source.batches():
        batch = []
        for saved in rows:
            rollout, row = next(blanks), as_declared(saved, measure)
            # A task's rollouts usually come together, and comparing is quicker than hashing.
            if (posed := (task_fields(saved), row.gold)) != latest:
                latest, key = posed, task_key(saved, row.gold)
                if key not in tasks:
                    tasks[key] = measure_task(row, measure)
                    mentioned.update(markers_mentioned(row.prompt, measure))
                task = tasks[key]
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
    samples = _form_tasks({key: task.sample for key, task in tasks.items()}, measure)
    return Streamed(rollouts, samples, tools, mentioned, info_keys, weights)


def _form_tasks(variants: Mapping[TaskKey, Sample], measure: Measure) -> list[Sample]:
    samples = []
    for sample, *others in join_variants(variants):
        if others:
            for rollout in grown_rollouts(sample, others):
                rollout.prompt_grew = True
            sample.rollouts += [each for other in others for each in other.rollouts]
            sample.rollouts.sort(key=lambda each: each.index)
        samples.append(sample)
    samples.sort(key=lambda each: each.first().index)
    for sample, number in zip(samples, number_tasks([s.task_id for s in samples]), strict=True):
        sample.sample = number
        for place, rollout in enumerate(sample.rollouts):
            rollout.task, rollout.sample, rollout.rollout = sample, number, place
    # Rollouts waited for those that the producer ran with them, whatever their prompts.
    batches: dict[object, list[Rollout]] = {}
    for sample in samples:
        key = sample.sample if sample.task_id is None else (sample.step, sample.task_id)
        batches.setdefault(key, []).extend(sample.rollouts)
    for batch in batches.values():
        for rollout, seconds in list(groups.own_times(batch, measure)):
            rollout.latency_s = seconds
    return samples


def _record_success(
    paid: Sequence[Rollout],
    unpaid: Sequence[Rollout],
    pay: Pay,
    parts: Sequence[RewardPart],
    measure: Measure,
) -> None:
    near_top = (pay["usual_success"] or 0) - measure.near_top * worth_of_success(pay)
    for rollout in paid:
        rollout.paid, rollout.best_paid = True, (rollout.reward or 0) >= near_top
    for rollout in unpaid:
        rollout.paid = False
    if part := correctness_in(parts):
        name, level = part["name"], credit_level(part, measure)
        for rollout in (*paid, *unpaid):
            if name in rollout.metrics:
                rollout.graded_correct = rollout.metrics[name] >= level


def _record_groups(samples: Sequence[Sample], worth: float, measure: Measure) -> None:
    for sample in samples:
        scored = groups.scored_in(sample.rollouts)
        if not scored:
            continue
        rewards = [each.reward or 0.0 for each in scored]
        unpaid = [each for each in scored if not each.paid]
        tokens = [each.output_tokens for each in scored if each.output_tokens is not None]
        sample.size, sample.paid = len(scored), len(scored) - len(unpaid)
        sample.output_tokens = sum(tokens) if tokens else None
        is_flat = min(rewards) == max(rewards)
        centre = rewards[0] if is_flat else fmean(rewards)
        advantages = {each: each - centre for each in rewards}  # Equal rewards share one number.
        for rollout, reward in zip(scored, rewards, strict=True):
            rollout.advantage = advantages[reward]
        if len(scored) > 1:
            sample.flat = is_flat
            sample.identical = groups.is_identical_prose(scored, measure)
            sample.consensus, sample.consensus_frac = groups.consensus_of(unpaid, len(scored))
        if not is_flat:
            for rollout, shortfall in groups.shortfalls(scored, worth):
                rollout.shortfall = shortfall
        for rollout in outranking_right(sample.rollouts):
            rollout.outranks_right = True


def _record_data_set(samples: Sequence[Sample]) -> None:
    for sample in sharing_a_prompt(samples):
        sample.shares_prompt = True
    for sample, original in duplicates(samples):
        sample.duplicate_of = original.sample


def _record_leftovers(samples: Sequence[Sample], measure: Measure) -> None:
    from envlint.facts.tools.state import differing_replies

    for sample, replies in differing_replies(samples, measure):
        sample.replies_differ = bool(replies)
        for rollout, reply in replies.items():
            rollout.differing_reply = reply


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


def check_declared_gold(samples: Sequence[Sample], info_keys: set[str], measure: Measure) -> None:
    if measure.gold != FILES_OWN_GOLD and not any(each.gold for each in samples):
        root, _, rest = measure.gold.partition(".")
        key = rest.partition(".")[0]
        is_misspelt = root == "info" and key not in info_keys
        hint = f" ({unknown('key', key, info_keys)})" if is_misspelt else ""
        message = f"measure.gold: no task of this run has {measure.gold}{hint}"
        raise EnvlintError(message, measure.where["gold"])


def check_declared_answer(paid: Sequence[Rollout], measure: Measure) -> None:
    """Where nothing is paid, it may be the model that never gave an answer in that form."""
    if measure.answer is not None and paid and all(each.final_answer is None for each in paid):
        message = "measure.answer: the pattern matches none of this run's paid replies"
        raise EnvlintError(message, measure.where["answer"])
