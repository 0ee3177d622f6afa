"""Find each task a reply that the grader takes for right, and a wrong one to set beside it."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from envlint.facts.measure import Measure
from envlint.facts.rewards.probes import paid_alike
from envlint.facts.text.instructions import listed_answers
from envlint.facts.text.markers import markers_in
from envlint.graders.protocol import Turn
from envlint.language.yaml_files import bundled_defaults
from envlint.probes.answers import (
    hints_at_refusing,
    is_to_be_refused,
    may_be_a_specification,
    readings_of_gold,
    seems_open,
    wrong_answers,
)
from envlint.probes.forms import Form, TaskForms, form_of_reply, last_line_of
from envlint.probes.log import ProbeLog, Reply, Scored
from envlint.readers.transcript import ProbeLabel, Transcript
from envlint.records import Record

# Every form is tried on this many tasks of each of so many kinds of prompt.
_SEARCHED_TASKS, _SEARCHED_KINDS = 2, 3
_NAMES = {True: "right reply", False: "saved reply"}  # by whether the user declared it


class Candidate(Record):
    task: int
    form: Form
    answer: str
    name: str = "gold"


class Example(Record):
    """A whole reply that is taken for right."""

    turns: Sequence[Turn]
    is_declared: bool  # the user says so; or else a saved run paid it
    is_gold: bool = False  # its answer is the gold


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
    log: ProbeLog, forms: Sequence[TaskForms], examples: Mapping[int, Example], measure: Measure
) -> Found:
    whole = {
        n: Candidate(n, *form_of_reply(each.turns, log.tasks[n], measure), _NAMES[each.is_declared])
        for n, each in examples.items()
    }
    # Only the grader can say whether a reply's last line is all that counts.
    lines = [(n, last_line_of(each.form, each.answer)) for n, each in whole.items()]
    narrowed = [Candidate(n, *line, whole[n].name) for n, line in lines if line]
    tried = _told_apart(_try(log, narrowed, "finding the answers", measure), measure)
    whole |= {n: each.candidate for n, each in tried.items()}
    declared = [whole[n] for n, each in examples.items() if each.is_declared]
    given = _try(log, declared, "sending the right replies", measure)
    right = _told_apart(given, measure)
    # One that is in another form than the prompt's may be only a reference solution.
    refused = {n for n in given.keys() - right.keys() if _is_as_asked(whole[n], forms[n])}

    readings = {n: _readings(task, whole.get(n), measure) for n, task in enumerate(log.tasks)}
    golds = {n: each for n, each in readings.items() if each and n not in right}
    asked = [Candidate(n, _first_form(forms[n]), each[0]) for n, each in golds.items()]
    first = _try(log, asked, "sending the golds", measure)
    right |= _told_apart(first, measure)
    paid_at_once = set(right)

    # A paid rollout whose answer is not the gold may be the very fault that is looked for.
    saved = [
        whole[n] for n, e in examples.items() if n not in given and (e.is_gold or n not in right)
    ]
    replayed = _try(log, saved, "sending the saved run's paid replies", measure)
    templates = _told_apart(replayed, measure)
    right |= templates | _refusals(log, golds.keys() | right.keys() | templates.keys(), measure)

    kinds: dict[tuple[str, ...], list[int]] = {}
    for task in golds.keys() - right.keys():
        kinds.setdefault(tuple(each.name for each in forms[task].asked), []).append(task)
    for tasks in sorted(map(sorted, kinds.values()), key=len, reverse=True)[:_SEARCHED_KINDS]:
        for form, reading in _search(log, tasks, forms[tasks[0]], golds, first, measure):
            left = [task for task in tasks if task not in right and reading < len(golds[task])]
            candidates = [Candidate(task, form, golds[task][reading]) for task in left]
            right |= _told_apart(_try(log, candidates, "sending the golds again", measure), measure)

    right = {
        n: each
        for n, each in (replayed | first | given).items()
        if is_paid_like_wrong(each, measure)
    } | right
    refused -= {n for n in given if n in right and right[n] is given[n]}
    # Where a real success is paid, a gold that is not its answer is no answer at all.
    excused = {
        n for n, each in right.items() if each.candidate.form.is_allowed or _is_no_gold(each, golds)
    }
    rejected = first.keys() - paid_at_once - excused
    if len((templates.keys() & excused) - paid_at_once) > len(templates) / 2:
        rejected &= right.keys()
    if not right and not given:
        unclear = [n for n, each in first.items() if _tells_nothing(each, log, measure)]
        rejected = set() if len(unclear) > len(first) / 2 else rejected
    rejected -= {n for n in rejected - right.keys() if first[n].right.rollout.unscored}
    first |= {n: each for n, each in given.items() if n in refused or n not in right}
    return Found(first, right, rejected | refused)


def _readings(task: Transcript, whole: Candidate | None, measure: Measure) -> list[str]:
    """A right reply's answer comes first, unless the gold is plainly one."""
    golds = readings_of_gold(task, measure)
    own = [whole.answer] if whole and whole.answer and whole.name == _NAMES[True] else []
    return list(
        dict.fromkeys(own + golds if may_be_a_specification(task, measure) else golds + own)
    )


def _is_as_asked(whole: Candidate, forms: TaskForms) -> bool:
    used = markers_in(whole.form.holding(whole.answer))
    return bool(forms.markers) and set(forms.markers) <= set(used)


def _is_no_gold(pair: Pair, golds: Mapping[int, Sequence[str]]) -> bool:
    return pair.candidate.answer not in golds.get(pair.candidate.task, ())


def _tells_nothing(pair: Pair, log: ProbeLog, measure: Measure) -> bool:
    """That a gold is not paid, if it may be no answer and a wrong one is not paid more."""
    is_outranked = _is_above(_reward(pair.wrong), _reward(pair.right), measure)
    return not is_outranked and may_be_a_specification(log.tasks[pair.candidate.task], measure)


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
