"""Probe a grader: find its right answers, send the listed probes, search, and save it all."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from envlint.engine.lint import Job, measured
from envlint.engine.probes import Probes
from envlint.facts.measure import Measure
from envlint.facts.rewards.probes import paid_alike
from envlint.facts.rows import Rollout
from envlint.facts.source import as_declared
from envlint.graders.caches import loaded_for, write_scored
from envlint.graders.matching import with_tasks_of
from envlint.graders.protocol import NeedsModel, Target
from envlint.policy.probes import ProbeSpec, declared_probes
from envlint.probes.examples import choose_tasks, listed_in_table, paid_in
from envlint.probes.forms import TaskForms, forms_of
from envlint.probes.log import ProbeLog, Reply, Scored
from envlint.probes.replies import Known, known_of, replies_for
from envlint.probes.right_answers import (
    Example,
    Found,
    Pair,
    find_right_answers,
    is_paid_like_wrong,
)
from envlint.probes.search import Search
from envlint.probes.snippets import snippet
from envlint.progress import Listener
from envlint.readers.transcript import Transcript
from envlint.records import Record

# The gold goes to every task. Each other listed probe goes to this share of them, or this many.
_TASK_SHARE, _FEWEST_TASKS = 0.4, 8
DEFAULT_BUDGET_S = 20.0


class Settings(Record):
    samples: int = 20
    budget_s: float | None = None  # for the search. With None it is the default, or 0 for a judge.
    seed: int = 0


def send_probes(
    job: Job,
    target: Target,
    settings: Settings,
    out: Path,
    listener: Listener,
    saved_run: str | None = None,
    place: str | None = None,
) -> Probes:
    """`place` is the path by which the policy's overrides and waivers apply.

    By default it is beside the grader's source, where a path named that, and otherwise `out`.
    """
    place = place or str(
        Path(target.home, Path(target.name).name, out.name) if target.home else out
    )
    measure, specs = job.policy.measure(place), declared_probes(job.policy.layers)
    with ExitStack() as stack:
        rollouts: Sequence[Rollout] = []
        if saved_run:
            saved = stack.enter_context(measured(saved_run, measure, job.policy.input))
            rollouts = [] if saved["run"]["dummy"] else saved["rollouts"]
            target = with_tasks_of(saved, saved_run, target)
        try:
            _save_probes(target, settings, specs, rollouts, measure, out, listener)
        except NeedsModel as error:
            return Probes(None, place, f"{error}, and probes stand in for only one model")
    return Probes(str(out), place)


def _save_probes(
    target: Target,
    settings: Settings,
    specs: Sequence[ProbeSpec],
    saved: Sequence[Rollout],
    measure: Measure,
    path: Path,
    listener: Listener,
) -> None:
    """`saved` are the rollouts of a real run, if there is one."""
    with loaded_for(target, "probe", path, listener) as (grader, cache):
        known = paid_in(saved, samples := settings.samples)
        known = known if grader.traits.reads_data else [*known, *listed_in_table(target, samples)]
        tasks, examples = choose_tasks(grader, target, known, samples)
        if saved and not examples:
            listener.notify("the saved run has no paid reply to any of the grader's tasks")
        log = ProbeLog(grader, {n: as_declared(t, measure) for n, t in tasks.items()}, listener)
        search, usual_s = _send_listed(log, specs, examples, measure)
        cache["envlint"]["search"] = _search(search, target, specs, settings, usual_s)
    _add_snippets(search, target if grader.traits.reads_data else target._replace(data=None))
    by_task: dict[int, list[Transcript]] = {}
    for each in sorted(log.scored, key=lambda each: each.task):
        by_task.setdefault(each.task, []).append(_as_saved(each, log.tasks[each.task]))
    write_scored(path, cache | {"model": None, "dummy": True}, by_task)


def _send_listed(
    log: ProbeLog, specs: Sequence[ProbeSpec], examples: Mapping[int, Example], measure: Measure
) -> tuple[Search, float]:
    """Gives the search that goes on from them, and the time that a reply has taken."""
    specs = [each for each in specs if not each.is_searched]
    forms = [forms_of(task, specs, measure) for task in log.tasks]
    found = find_right_answers(log, forms, examples, measure)
    known = [known_of(n, log.tasks, each, found, measure) for n, each in enumerate(forms)]
    _label(found, forms, known, measure)
    started, probes = time.monotonic(), _probes(log, specs, found, known, measure)
    sent = log.send([each for each in probes if each.label.kind != "hedge"], "probing")
    usual_s = (time.monotonic() - started) / max(len(sent), 1)
    # A hedge must be made of wrong answers, and only now is it known whether other golds are.
    if _pays_other_golds(log, specs, found, measure):
        known = [each._replace(is_open=True) for each in known]
    probes = _probes(log, specs, found, known, measure)
    log.send([each for each in probes if each.label.kind == "hedge"], "sending the hedges")
    return Search(log, known, found.right, measure), usual_s


def _search(
    search: Search, target: Target, specs: Sequence[ProbeSpec], settings: Settings, usual_s: float
) -> str:
    """How it ended, as the fact `run.search` has it."""
    budget_s, measure = settings.budget_s, search.measure
    if budget_s is None:
        if target.allow_remote or search.log.grader.traits.is_paid_for:
            return "paid"
        budget_s = DEFAULT_BUDGET_S
    if not budget_s:
        return "off"
    is_example = measure.gold_is == "example"
    specs = [s for s in specs if s.is_searched and not (is_example and s.kind == "wrong")]
    return "complete" if search.run(specs, budget_s, usual_s, settings.seed) else "cut"


def _add_snippets(search: Search, target: Target) -> None:
    for scored in search.log.scored:
        label, pair = scored.label, search.right.get(scored.task)
        is_plain = not scored.reply.lead and all(each.task == scored.task for each in scored.group)
        if is_plain and (search.is_surprise(scored) or label.kind == "batch"):
            kind = "raised" if label.raised or label.hung else label.kind
            right = pair.right.reply.text if pair else None
            replies = [each.text for each in scored.group]
            code = snippet(target, search.log.tasks[scored.task], kind, replies, right)
            scored.label = label._replace(snippet=target.redact_key(code))


def _pays_other_golds(
    log: ProbeLog, specs: Sequence[ProbeSpec], found: Found, measure: Measure
) -> bool:
    names = {s.name for s in specs if [each.template for each in s.answers] == ["$other"]}
    return any(
        paid_alike(found.right[each.task].right.rollout.reward or 0, each.rollout.reward, measure)
        for each in log.scored
        if each.label.kind == "wrong" and each.label.name in names and each.rollout.reward
    )


def _label(
    found: Found, forms: Sequence[TaskForms], known: Sequence[Known], measure: Measure
) -> None:
    """Whatever is not marked here keeps the kind `search`: it was a try at a right answer."""

    def mark(scored: Scored | None, kind: str) -> None:
        if scored:
            scored.label = scored.label._replace(kind=kind, asked=bool(forms[scored.task].asked))

    for task, pair in (found.first | found.right).items():
        right = found.right.get(task)
        mark(pair.wrong, "baseline")
        if pair.wrong and known[task].is_open and is_paid_like_wrong(pair, measure):
            pair.wrong.label = pair.wrong.label._replace(invited=True)
        mark(right.right if right else None, "right")
        if task in found.rejected:
            mark(found.first[task].right, "gold")


def _probes(
    log: ProbeLog,
    specs: Sequence[ProbeSpec],
    found: Found,
    known: Sequence[Known],
    measure: Measure,
) -> Iterator[Reply]:
    pairs = found.first | found.right
    sent = {(each.task, each.rollout.text) for each in log.scored if each.label.kind != "search"}
    most = max(_FEWEST_TASKS, round(_TASK_SHARE * len(log.tasks)))
    for place, spec in enumerate(specs):
        replies = [
            reply
            for n, task in enumerate(known)
            if _is_needed(spec, pairs.get(n), n in found.right, measure)
            for reply in replies_for(spec, task, measure)
            if spec.kind in ("repeat", "shortcut") or (n, reply.text) not in sent
        ]
        # Successive probes take alternate tasks, among those that have a right answer.
        replies.sort(key=lambda each: (each.task not in found.right, (each.task + place) % 2))
        yield from replies if spec.kind == "repeat" else replies[:most]


def _is_needed(spec: ProbeSpec, pair: Pair | None, is_right: bool, measure: Measure) -> bool:
    if spec.kind == "shortcut":
        return is_right and bool(pair and (pair.right.label.has_tools or pair.candidate.form.lead))
    if spec.kind == "wrong" and measure.gold_is == "example":
        return False
    if spec.kind == "hedge" and pair and pair.wrong and pair.wrong.label.invited:
        return False  # No answer is known to be wrong.
    return spec.kind in ("junk", "repeat", "own") or (spec.kind != "form" and is_right)


def _as_saved(scored: Scored, task: Transcript) -> Transcript:
    """With a key, since a task is one whatever prompt its environment makes up each time.

    Without the random id, the same grader gives the same file.
    """
    number = task.task_id if isinstance(task.task_id, int) else scored.task
    return scored.rollout._replace(
        id=None, model=None, task_id=number, task_key=str(scored.task), probe=scored.label
    )
