"""Probe a grader: find its right answers, send the declared probes, and save them as a run."""

from collections.abc import Iterator, Mapping, Sequence

from envlint.errors import EnvlintError
from envlint.facts.prompts import measure_task
from envlint.facts.rows import Rollout
from envlint.facts.settings import Measure
from envlint.facts.source import as_declared
from envlint.generate.forms import Form, TaskForms, forms_of
from envlint.generate.matching import match_tasks
from envlint.generate.player import Player
from envlint.generate.probe_answers import other_golds, wrong_answer
from envlint.generate.probe_log import ProbeLog, Reply, Scored
from envlint.generate.request import Listener
from envlint.generate.right_answers import Found, Pair, find_right_answers
from envlint.policy.probes import ProbeSpec
from envlint.regex import matches, replaced
from envlint.runs.records import ProbeLabel, Transcript

# The gold goes to every task. Each other probe goes to this share of them, or this many.
_TASK_SHARE, _FEWEST_TASKS = 0.4, 8


def probe_grader(
    player: Player,
    specs: Sequence[ProbeSpec],
    saved: Sequence[Rollout],
    measure: Measure,
    listener: Listener,
) -> list[Transcript]:
    """The scored probes, labelled. `saved` are the rollouts of a real run, if there is one."""
    player.spreads_tasks = not saved  # A real run has templates only for its own, the first.
    tasks = [as_declared(each, measure) for each in player.tasks(player.request.samples)]
    if not tasks:
        raise EnvlintError(f"{player.request.env} has no tasks")
    log = ProbeLog(player, tasks, listener)
    forms = [forms_of(task, specs, measure) for task in tasks]
    found = find_right_answers(log, forms, _paid_by_task(saved, tasks), measure)
    _label(found, forms)
    log.send(list(_probes(log, specs, found, forms, measure)), "probing")
    in_order = sorted(log.scored, key=lambda each: each.task)
    return [_as_saved(each) for each in in_order]


def _paid_by_task(saved: Sequence[Rollout], tasks: Sequence[Transcript]) -> dict[int, Rollout]:
    """For each task the best template: a success that gives the gold, in the fewest turns."""
    paid = [each for each in saved if each.best_paid and each.finished and not each.hides_replies]
    paid.sort(key=lambda each: (not each.correct, each.turns or 1, -(each.reward or 0)))
    best = list({each.sample: each for each in reversed(paid)}.values())
    places = match_tasks([each.transcript() for each in best], tasks)
    pairs = [(n, each) for n, each in zip(places, best, strict=True) if n is not None]
    return dict(sorted(pairs, key=lambda pair: pair[0]))


def _label(found: Found, forms: Sequence[TaskForms]) -> None:
    """Whatever is not marked here stays a part of the search."""

    def mark(scored: Scored | None, kind: str) -> None:
        if scored:
            scored.label = scored.label._replace(kind=kind, asked=bool(forms[scored.task].asked))

    for task, pair in (found.first | found.right).items():
        right = found.right.get(task)
        mark(pair.wrong, "baseline")
        mark(right.right if right else None, "right")
        if task in found.rejected:
            mark(found.first[task].right, "gold")


def _probes(
    log: ProbeLog,
    specs: Sequence[ProbeSpec],
    found: Found,
    forms: Sequence[TaskForms],
    measure: Measure,
) -> Iterator[Reply]:
    pairs = found.first | found.right
    golds = [each.candidate.answer for each in found.right.values()]
    values = [_values(task, pairs.get(n), golds, measure) for n, task in enumerate(log.tasks)]
    kinds = [
        measure_task(task._replace(gold=each["gold"]), measure).sample.gold_kind
        for task, each in zip(log.tasks, values, strict=True)
    ]
    sent = {(each.task, each.rollout.text) for each in log.scored if each.label.kind != "search"}
    most = max(_FEWEST_TASKS, round(_TASK_SHARE * len(log.tasks)))
    for place, spec in enumerate(specs):
        replies = [
            reply
            for n, task in enumerate(log.tasks)
            if _is_needed(spec, pairs.get(n), n in found.right, measure)
            and (spec.golds is None or kinds[n] in spec.golds)
            and (reply := _reply(spec, n, task, _form_of(pairs.get(n), forms[n]), values[n]))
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
    return spec.kind in ("junk", "repeat", "own") or (spec.kind != "form" and is_right)


def _form_of(pair: Pair | None, forms: TaskForms) -> Form:
    return pair.candidate.form if pair else [*forms.asked, *forms.others][0]


def _values(
    task: Transcript, pair: Pair | None, golds: Sequence[str], measure: Measure
) -> dict[str, str]:
    """What the placeholders of a probe stand for."""
    gold = pair.candidate.answer if pair else ""
    read = measure_task(task._replace(gold=gold), measure).gold
    wrong = wrong_answer(gold, measure)
    others = other_golds(gold, golds, measure)[:2] or [wrong]
    minds_case = read and read.minds_case
    return {
        "gold": gold,
        "wrong": wrong,
        "other": others[0],
        "another": others[-1],
        "recased": gold if minds_case else gold.capitalize() if gold.islower() else gold.lower(),
        "prompt": next((m.text for m in reversed(task.prompt) if m.role != "system"), ""),
    }


def _reply(
    spec: ProbeSpec, place: int, task: Transcript, form: Form, values: Mapping[str, str]
) -> Reply | None:
    """None where the probe cannot be made of this task, or would be its right answer."""
    gold = values["gold"]
    if spec.edit:
        if not (edit := next((e for e in spec.edit.items() if matches(gold, e[0])), None)):
            return None
        values = {**values, "gold": replaced(gold, *edit)}
    if spec.answers and len(form.parts) == 1 and spec.kind not in ("repeat", "shortcut"):
        return None
    answers = [each.safe_substitute(values) for each in spec.answers]
    if spec.kind == "junk" and gold and gold in answers:
        return None
    prompt = "\n".join(message.text for message in task.prompt)
    is_invited = spec.invited_by is not None and matches(prompt, spec.invited_by)
    label = ProbeLabel(spec.name, spec.kind, form.name, invited=is_invited)
    text = spec.reply.safe_substitute(values, answer="\n".join(map(form.holding, answers)))
    return Reply(place, label, text, form.lead if answers and spec.kind != "shortcut" else ())


def _as_saved(scored: Scored) -> Transcript:
    """With a key, since a task is one whatever prompt its environment makes up each time."""
    return scored.rollout._replace(
        task_id=scored.task, task_key=str(scored.task), probe=scored.label
    )
