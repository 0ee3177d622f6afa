"""Probe a grader: find its right answers, send the declared probes, and save them as a run."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from envlint.errors import EnvlintError
from envlint.facts.measure import Measure
from envlint.facts.rewards.probes import paid_alike
from envlint.facts.rows import Rollout
from envlint.facts.source import as_declared
from envlint.facts.text.instructions import listed_answers
from envlint.facts.text.prompts import measure_task
from envlint.graders.caches import loaded_for, write_scored
from envlint.graders.matching import match_tasks
from envlint.graders.protocol import Target
from envlint.policy.probes import ProbeSpec
from envlint.probes.answers import (
    differs,
    other_golds,
    seems_open,
    wrong_answers,
)
from envlint.probes.forms import Form, TaskForms, forms_of
from envlint.probes.log import ProbeLog, Reply, Scored
from envlint.probes.right_answers import Found, Pair, find_right_answers, is_paid_like_wrong
from envlint.progress import Listener
from envlint.readers.transcript import ProbeLabel, Transcript
from envlint.records import Record
from envlint.regex import matches, replaced

# The gold goes to every task. Each other probe goes to this share of them, or this many.
_TASK_SHARE, _FEWEST_TASKS = 0.4, 8


class _Answers(Record):
    """What is known of one task's answers."""

    values: dict[str, str]  # what the placeholders of a probe stand for
    right_too: list[str]
    is_open: bool  # others may be right as well


def save_probes(
    target: Target,
    samples: int,
    specs: Sequence[ProbeSpec],
    saved: Sequence[Rollout],
    measure: Measure,
    path: Path,
    listener: Listener,
) -> None:
    """`saved` are the rollouts of a real run, if there is one."""
    with loaded_for(target, "probe", path, listener) as (grader, cache):
        # A real run has templates only for its own tasks, the first.
        tasks = [as_declared(each, measure) for each in grader.tasks(samples, spread=not saved)]
        if not tasks:
            raise EnvlintError(f"{target.name} has no tasks")
        _send_probes(log := ProbeLog(grader, tasks, listener), specs, saved, measure)
    by_task: dict[int, list[Transcript]] = {}
    for each in sorted(log.scored, key=lambda each: each.task):
        by_task.setdefault(each.task, []).append(_as_saved(each))
    write_scored(path, cache | {"model": None, "dummy": True}, by_task)


def _send_probes(
    log: ProbeLog, specs: Sequence[ProbeSpec], saved: Sequence[Rollout], measure: Measure
) -> None:
    tasks = log.tasks
    forms = [forms_of(task, specs, measure) for task in tasks]
    found = find_right_answers(log, forms, _paid_by_task(saved, tasks), measure)
    answers = [_answers(n, tasks, found, measure) for n in range(len(tasks))]
    _label(found, forms, answers, measure)
    probes = _probes(log, specs, found, forms, answers, measure)
    log.send([each for each in probes if each.label.kind != "hedge"], "probing")
    # A hedge must be made of wrong answers, and only now is it known whether other golds are.
    if _pays_other_golds(log, specs, found, measure):
        answers = [each._replace(is_open=True) for each in answers]
    probes = _probes(log, specs, found, forms, answers, measure)
    log.send([each for each in probes if each.label.kind == "hedge"], "sending the hedges")


def _pays_other_golds(
    log: ProbeLog, specs: Sequence[ProbeSpec], found: Found, measure: Measure
) -> bool:
    names = {s.name for s in specs if [each.template for each in s.answers] == ["$other"]}
    return any(
        paid_alike(found.right[each.task].right.rollout.reward or 0, each.rollout.reward, measure)
        for each in log.scored
        if each.label.kind == "wrong" and each.label.name in names and each.rollout.reward
    )


def _paid_by_task(saved: Sequence[Rollout], tasks: Sequence[Transcript]) -> dict[int, Rollout]:
    """For each task the best template: a success that gives the gold, in the fewest turns."""
    paid = [each for each in saved if each.best_paid and each.finished and not each.hides_replies]
    paid.sort(key=lambda each: (not each.correct, each.turns or 1, -(each.reward or 0)))
    best = list({each.sample: each for each in reversed(paid)}.values())
    places = match_tasks([each.transcript() for each in best], tasks)
    pairs = [(n, each) for n, each in zip(places, best, strict=True) if n is not None]
    return dict(sorted(pairs, key=lambda pair: pair[0]))


def _label(
    found: Found, forms: Sequence[TaskForms], answers: Sequence[_Answers], measure: Measure
) -> None:
    """Whatever is not marked here stays a part of the search."""

    def mark(scored: Scored | None, kind: str) -> None:
        if scored:
            scored.label = scored.label._replace(kind=kind, asked=bool(forms[scored.task].asked))

    for task, pair in (found.first | found.right).items():
        right = found.right.get(task)
        mark(pair.wrong, "baseline")
        if pair.wrong and answers[task].is_open and is_paid_like_wrong(pair, measure):
            pair.wrong.label = pair.wrong.label._replace(invited=True)
        mark(right.right if right else None, "right")
        if task in found.rejected:
            mark(found.first[task].right, "gold")


def _probes(
    log: ProbeLog,
    specs: Sequence[ProbeSpec],
    found: Found,
    forms: Sequence[TaskForms],
    answers: Sequence[_Answers],
    measure: Measure,
) -> Iterator[Reply]:
    pairs = found.first | found.right
    kinds = [
        measure_task(task._replace(gold=each.values["gold"]), measure).sample.gold_kind
        for task, each in zip(log.tasks, answers, strict=True)
    ]
    sent = {(each.task, each.rollout.text) for each in log.scored if each.label.kind != "search"}
    most = max(_FEWEST_TASKS, round(_TASK_SHARE * len(log.tasks)))
    for place, spec in enumerate(specs):
        replies = [
            reply
            for n, task in enumerate(log.tasks)
            if _is_needed(spec, pairs.get(n), n in found.right, measure)
            and (spec.golds is None or kinds[n] in spec.golds)
            and (
                reply := _reply(
                    spec, n, task, _form_of(pairs.get(n), forms[n]), answers[n], measure
                )
            )
            and (spec.kind in ("repeat", "shortcut") or (n, reply.text) not in sent)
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


def _form_of(pair: Pair | None, forms: TaskForms) -> Form:
    return pair.candidate.form if pair else [*forms.asked, *forms.others][0]


def _answers(place: int, tasks: Sequence[Transcript], found: Found, measure: Measure) -> _Answers:
    task, pair = tasks[place], found.right.get(place) or found.first.get(place)
    gold = pair.candidate.answer if pair else ""
    wrong = pair.wrong_answer if pair else wrong_answers(gold, measure)[0]
    golds = {n: each.candidate.answer for n, each in found.right.items() if each.candidate.answer}
    # In a game, tasks can share a prompt and differ in what is hidden.
    is_one_turn = pair and len(pair.right.rollout.messages) == 1 and not pair.right.label.has_tools
    twins = {each for n, each in golds.items() if is_one_turn and tasks[n].prompt == task.prompt}
    listed = listed_answers(task, measure)
    is_open = (
        not listed
        and measure.gold_is != "example"
        and (len(twins) > 1 or seems_open(task, measure))
    )
    right_too = [*listed, *twins]
    others = other_golds(gold, list(golds.values()), measure)
    others = list(islice((e for e in others if _is_none_of(right_too, e, measure)), 2)) or [wrong]
    read = measure_task(task._replace(gold=gold), measure).gold
    minds_case = read and read.minds_case
    values = {
        "gold": gold,
        "wrong": wrong,
        "other": others[0],
        "another": others[-1],
        "recased": gold if minds_case else gold.capitalize() if gold.islower() else gold.lower(),
        "prompt": next((m.text for m in reversed(task.prompt) if m.role != "system"), ""),
    }
    return _Answers(values, right_too, is_open)


def _is_none_of(rights: Sequence[str], answer: str, measure: Measure) -> bool:
    return all(differs(answer, each, measure) for each in rights)


def _reply(
    spec: ProbeSpec, place: int, task: Transcript, form: Form, known: _Answers, measure: Measure
) -> Reply | None:
    """None where the probe cannot be made of this task, or would be a right answer."""
    values, gold = known.values, known.values["gold"]
    if spec.kind == "hedge" and known.is_open:  # Another task's gold may be right here.
        values = values | dict.fromkeys(("other", "another"), values["wrong"])
    if spec.edit:
        if not (edit := next((e for e in spec.edit.items() if matches(gold, e[0])), None)):
            return None
        values = {**values, "gold": replaced(gold, *edit)}
    if spec.answers and len(form.parts) == 1 and spec.kind not in ("repeat", "shortcut"):
        return None
    answers = [each.safe_substitute(values) for each in spec.answers]
    if spec.kind == "junk" and gold and gold in answers:
        return None
    if spec.kind == "wrong" and not all(_is_none_of(known.right_too, e, measure) for e in answers):
        return None
    prompt = "\n".join(message.text for message in task.prompt)
    is_invited = spec.invited_by is not None and matches(prompt, spec.invited_by)
    is_invited |= spec.kind == "wrong" and known.is_open
    label = ProbeLabel(spec.name, spec.kind, form.name, invited=is_invited)
    text = spec.reply.safe_substitute(values, answer="\n".join(map(form.holding, answers)))
    return Reply(place, label, text, form.lead if answers and spec.kind != "shortcut" else ())


def _as_saved(scored: Scored) -> Transcript:
    """With a key, since a task is one whatever prompt its environment makes up each time.

    Without the random id, the same grader gives the same file.
    """
    return scored.rollout._replace(
        id=None, model=None, task_id=scored.task, task_key=str(scored.task), probe=scored.label
    )
