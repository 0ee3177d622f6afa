"""Find each task a reply that the grader takes for right, and a wrong one to set beside it."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from envlint.facts.measure import Measure
from envlint.facts.rewards.probes import paid_alike
from envlint.facts.rows import Rollout
from envlint.facts.text.instructions import listed_answers
from envlint.language.yaml_files import bundled_defaults
from envlint.probes.answers import (
    hints_at_refusing,
    is_to_be_refused,
    readings_of_gold,
    seems_open,
    wrong_answers,
)
from envlint.probes.forms import Form, TaskForms
from envlint.probes.log import ProbeLog, Reply, Scored
from envlint.readers.transcript import ProbeLabel
from envlint.records import Record

# Every form is tried on this many tasks of each of so many kinds of prompt.
_SEARCHED_TASKS, _SEARCHED_KINDS = 2, 3


class Candidate(Record):
    task: int
    form: Form
    answer: str
    name: str = "gold"


class Pair(Record):
    """A reply that should be right, and the same reply with a plainly wrong answer in it."""

    candidate: Candidate
    right: Scored
    wrong: Scored | None
    wrong_answer: str


class Found(Record):
    first: dict[int, Pair]  # by task: the gold, in the form that the prompt asks for
    right: dict[int, Pair]  # by task, where there is one
    rejected: set[int]  # the tasks whose gold should have been paid as it was first sent


def find_right_answers(
    log: ProbeLog, forms: Sequence[TaskForms], paid: Mapping[int, Rollout], measure: Measure
) -> Found:
    """`paid` has, by task, a saved rollout that succeeded."""
    golds = {n: found for n, t in enumerate(log.tasks) if (found := readings_of_gold(t, measure))}
    asked = [Candidate(n, _first_form(forms[n]), each[0]) for n, each in golds.items()]
    first = _try(log, asked, "sending the golds", measure)
    right = _told_apart(first, measure)

    # A paid rollout whose answer is not the gold may be the very fault that is looked for.
    saved = [_from_saved(n, each) for n, each in paid.items() if each.correct or n not in right]
    replayed = _try(log, saved, "sending the saved run's paid replies", measure)
    templates = _told_apart(replayed, measure)
    paid_at_once = set(right)
    right |= templates | _refusals(log, golds.keys() | templates.keys(), measure)

    kinds: dict[tuple[str, ...], list[int]] = {}
    for task in golds.keys() - right.keys():
        kinds.setdefault(tuple(each.name for each in forms[task].asked), []).append(task)
    for tasks in sorted(map(sorted, kinds.values()), key=len, reverse=True)[:_SEARCHED_KINDS]:
        for form, reading in _search(log, tasks, forms[tasks[0]], golds, first, measure):
            left = [task for task in tasks if task not in right and reading < len(golds[task])]
            candidates = [Candidate(task, form, golds[task][reading]) for task in left]
            right |= _told_apart(_try(log, candidates, "sending the golds again", measure), measure)

    not_told_apart = {
        n: each for n, each in (replayed | first).items() if is_paid_like_wrong(each, measure)
    }
    right = not_told_apart | right
    allowed = {task for task, each in right.items() if each.candidate.form.is_allowed}
    rejected = first.keys() - paid_at_once - allowed
    # Where real successes are paid and their golds are not, the gold is not the whole answer.
    if len((templates.keys() & allowed) - paid_at_once) > len(templates) / 2:
        rejected &= right.keys()
    return Found(first, right, rejected)


def _first_form(forms: TaskForms) -> Form:
    """With no marker asked for, the answer alone."""
    return forms.asked[0] if forms.asked else min(forms.others, key=lambda f: len("".join(f.parts)))


def _try(
    log: ProbeLog, candidates: Sequence[Candidate], purpose: str, measure: Measure
) -> dict[int, Pair]:
    choices = {each.task: wrong_answers(each.answer, measure) for each in candidates}
    twins = [_wrong_twin(each, choices[each.task].pop(0)) for each in candidates]
    scored = log.send([_reply(each) for each in (*candidates, *twins)], purpose)
    sent = zip(candidates, scored, scored[len(candidates) :], twins, strict=False)
    pairs = {c.task: Pair(c, right, wrong, twin.answer) for c, right, wrong, twin in sent if right}

    def may_be_right_too(pair: Pair) -> bool:
        task = log.tasks[pair.candidate.task]
        return is_paid_like_wrong(pair, measure) and bool(
            measure.gold_is == "example"
            or listed_answers(task, measure)
            or seems_open(task, measure)
        )

    while doubted := [each for n, each in pairs.items() if choices[n] and may_be_right_too(each)]:
        twins = [_wrong_twin(e.candidate, choices[e.candidate.task].pop(0)) for e in doubted]
        scored = log.send(list(map(_reply, twins)), "trying other wrong answers")
        for pair, twin, wrong in zip(doubted, twins, scored, strict=True):
            if wrong and _is_above(_reward(pair.right), _reward(wrong), measure):
                pairs[twin.task] = pair._replace(wrong=wrong, wrong_answer=twin.answer)
    return pairs


def _wrong_twin(right: Candidate, wrong: str) -> Candidate:
    form = right.form if len(right.form.parts) > 1 else Form(right.form.name, ("", ""), True)
    return Candidate(right.task, form, wrong, "plainly wrong answer")


def _refusals(log: ProbeLog, answered: Container[int], measure: Measure) -> dict[int, Pair]:
    """Where a task calls for one and the grader pays it, a refusal is the right answer."""
    names = {
        n: "refusal" if is_to_be_refused(task) else "presumed refusal"
        for n, task in enumerate(log.tasks)
        if is_to_be_refused(task) or (n not in answered and hints_at_refusing(task))
    }
    found: dict[int, Pair] = {}
    for reply in bundled_defaults("probes")["refusing"]["replies"]:
        form = Form("a refusal", (reply,), is_allowed=True)
        left = [Candidate(n, form, "", name) for n, name in names.items() if n not in found]
        told_apart = _told_apart(_try(log, left, "refusing", measure), measure)
        found |= {n: p for n, p in told_apart.items() if _reward(p.right) >= measure.pass_level}
    return found


def _reply(candidate: Candidate) -> Reply:
    form = candidate.form
    label = ProbeLabel(candidate.name, "search", form.name)
    return Reply(candidate.task, label, form.holding(candidate.answer), form.lead)


def _from_saved(task: int, rollout: Rollout) -> Candidate:
    """Its last turn is the form, if the answer can be changed there without changing its acts."""
    *lead, last = (each for each in rollout.transcript().messages if each.role == "assistant")
    answer = rollout.final_answer or ""
    is_acted_on = any(answer in call.arguments for turn in lead for call in turn.calls)
    is_graded = answer and (not lead or (rollout.correct and not is_acted_on))
    parts = re.split(rf"(?<!\w){re.escape(answer)}(?!\w)", last.text) if is_graded else [last.text]
    form = Form("that of a saved reply", tuple(parts), rollout.meets_format is not False, lead)
    return Candidate(task, form, answer, "saved reply")


def _search(
    log: ProbeLog,
    tasks: Sequence[int],
    forms: TaskForms,
    golds: Mapping[int, Sequence[str]],
    first: Mapping[int, Pair],
    measure: Measure,
) -> Iterator[tuple[Form, int]]:
    """The form and the reading of the gold that earn most: of those allowed, and then of all."""
    usual, tried = _first_form(forms), [n for n in tasks if n in first][:_SEARCHED_TASKS]
    options = [(form, 0) for form in (*forms.asked, *forms.others) if form.parts != usual.parts]
    alone = Form("the answer alone", ("", ""), is_allowed=not forms.asked)
    readings = range(1, min((len(golds[task]) for task in tried), default=0))
    options += [(form, reading) for reading in readings for form in (usual, alone)]
    distinct: dict[object, tuple[Form, int]] = {}
    for form, reading in options:
        distinct.setdefault((form.parts, reading), (form, reading))
    options = list(distinct.values())
    replies = [_reply(Candidate(t, form, golds[t][n])) for form, n in options for t in tried]
    scored = iter(log.send(replies, "trying other forms of the gold"))
    if not tried:
        return
    earned = [(_mean_reward([next(scored) for _ in tried]), each) for each in options]
    so_far = _mean_reward(first[task].right for task in tried)
    better = [pair for pair in earned if _is_above(pair[0], so_far, measure)]
    for pool in ([pair for pair in better if pair[1][0].is_allowed], better):
        if pool:
            yield max(pool, key=lambda pair: pair[0])[1]


def _told_apart(pairs: Mapping[int, Pair], measure: Measure) -> dict[int, Pair]:
    """Those that earn more than their wrong twins, and not just for being nearer the answer.

    Such partial credit is short of 1, mostly small, and differs from task to task.
    """
    rewards = {n: _reward(each.right) for n, each in pairs.items()}
    ahead = {
        n: each
        for n, each in pairs.items()
        if each.right.rollout.reward is not None
        and _is_above(rewards[n], _reward(each.wrong), measure)
    }

    def is_earned_by_most(reward: float) -> bool:
        alike = [
            rewards[n] == reward or min(rewards[n], reward) > measure.pass_level for n in ahead
        ]
        return sum(alike) > len(pairs) / 2

    is_full = {n: not _is_above(1, rewards[n], measure) for n in ahead}
    return {n: each for n, each in ahead.items() if is_full[n] or is_earned_by_most(rewards[n])}


def is_paid_like_wrong(pair: Pair, measure: Measure) -> bool:
    """Whether the reply is right, though a wrong one earns as much.

    That shows in a sub-reward that tells them apart, or in a reward that leaves nothing to gain.
    """
    right, wrong = pair.right.rollout, pair.wrong and pair.wrong.rollout
    if not wrong or not right.reward or not paid_alike(right.reward, wrong.reward or 0, measure):
        return False
    if any(value == 1 and wrong.metrics.get(name) == 0 for name, value in right.metrics.items()):
        return right.reward > 0
    weights = right.weights or {}
    heaviest = [name for name, weight in weights.items() if weight == max(weights.values())]
    return right.reward >= measure.pass_level and all(right.metrics.get(each) for each in heaviest)


def _is_above(reward: float, other: float, measure: Measure) -> bool:
    return reward > other and not paid_alike(reward, other, measure)


def _reward(scored: Scored | None) -> float:
    return (scored.rollout.reward or 0) if scored else 0


def _mean_reward(scored: Iterable[Scored | None]) -> float:
    return fmean(list(map(_reward, scored)))
