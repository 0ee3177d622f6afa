"""Make the replies of a declared probe, out of what is known of one task's right answer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from string import Template

from envlint.facts.measure import Measure
from envlint.facts.text.instructions import listed_answers
from envlint.facts.text.markers import prompt_window
from envlint.facts.text.prompts import measure_task
from envlint.language.yaml_files import bundled_defaults
from envlint.policy.probes import ProbeSpec
from envlint.probes.answers import differs, other_golds, readings_of_gold, seems_open, wrong_answers
from envlint.probes.edits import edited
from envlint.probes.forms import Form, TaskForms
from envlint.probes.log import Reply
from envlint.probes.placeholders import Values, derived, padded, stub_of
from envlint.probes.right_answers import Found
from envlint.readers.transcript import ProbeLabel, Transcript
from envlint.records import Record
from envlint.regex import last_group, matches, replaced

_OF_THE_FORM = {"only_if", "from_prompt"}  # Such a prompt makes an equal number wrong by its form.
_MAY_BE_EMPTY = ("answer", "gold", "recased", "prompt", "stub")  # Any other leaves the task out.


class Known(Record):
    """What is known of one task's answers."""

    number: int
    task: Transcript
    prompt: str
    form: Form
    kind: str  # of its right answer, as a probe's `golds` names it
    values: Mapping[str, str]  # what the placeholders of a probe stand for, where they can
    others: Sequence[str]  # other tasks' right answers
    right_too: Sequence[str]
    is_open: bool  # it seems that others are right as well
    is_gold: bool  # its right answer is its gold, and not just one that the grader paid
    is_prose: bool  # its right reply is free text, with no one answer in it


def known_of(
    number: int, tasks: Sequence[Transcript], forms: TaskForms, found: Found, measure: Measure
) -> Known:
    task, pair = tasks[number], found.right.get(number) or found.first.get(number)
    form = pair.candidate.form if pair else [*forms.asked, *forms.others][0]
    gold = pair.candidate.answer if pair else ""
    wrong = pair.wrong_answer if pair else wrong_answers(gold, measure)[0]
    golds = {n: each.candidate.answer for n, each in found.right.items() if each.candidate.answer}
    # In a game, tasks can share a prompt and differ in what is hidden.
    is_one_turn = pair and len(pair.right.rollout.messages) == 1 and not pair.right.label.has_tools
    alike = [n for n in golds if is_one_turn and task.prompt and tasks[n].prompt == task.prompt]
    twins, listed = {golds[n] for n in alike}, listed_answers(task, measure)
    may_be_open = not listed and measure.gold_is != "example"
    right_too = [*listed, *twins]
    rivals = other_golds(gold, list(golds.values()), measure)
    others = list(islice((e for e in rivals if _is_none_of(right_too, e, measure)), 2)) or [wrong]
    read = measure_task(task._replace(gold=gold), measure).gold
    kind: str = read.kind if read else "long"
    prompt = "\n".join(prompt_window(each.text) for each in task.prompt)
    signs = bundled_defaults("search")["code"]
    is_code = (
        "```" in form.parts[0] or matches(gold, signs["answer"]) or matches(prompt, signs["prompt"])
    )
    kind = "code" if is_code and kind in ("text", "long") else kind
    is_gold = any(not differs(gold, each, measure) for each in readings_of_gold(task, measure))
    is_free = not is_gold and kind in ("text", "long")
    prose, before_gold = bundled_defaults("probes")["prose"], prompt.rpartition(gold or "\0")[0]
    is_prose = (is_free and matches(gold, prose["reply"])) or matches(
        before_gold, prose["before_the_gold"]
    )
    recased = gold.capitalize() if gold.islower() else gold.lower()
    values = {
        "gold": gold,
        "wrong": wrong,
        "other": others[0],
        "another": others[-1],
        "swapped_case": gold.swapcase(),
        "recased": gold if read and read.minds_case else recased,
        "prompt": next((m.text for m in reversed(task.prompt) if m.role != "system"), ""),
    }
    return Known(
        number=number,
        task=task,
        prompt=prompt,
        form=form,
        kind=kind,
        values=values | derived(form, gold, others[0], prompt, measure),
        others=rivals,
        right_too=right_too,
        is_open=may_be_open and (is_prose or len(twins) > 1 or seems_open(task, measure)),
        is_gold=is_gold,
        is_prose=is_prose,
    )


def replies_for(spec: ProbeSpec, known: Known, measure: Measure) -> Iterator[Reply]:
    """None where the probe cannot be made of this task, or would be a right answer."""
    form, gold, prompt = known.form, known.values["gold"], known.prompt
    found = {
        key: matches(gold if key == "answer_is" else prompt, p) for key, p in spec.patterns.items()
    }
    fits = found.get("only_if", True) and found.get("answer_is", True) and not found.get("unless")
    if not fits or (spec.golds is not None and known.kind not in spec.golds):
        return
    if known.is_prose and (spec.kind == "hedge" or (spec.kind == "wrong" and spec.is_searched)):
        return
    if spec.answers and len(form.parts) == 1 and spec.kind not in ("repeat", "shortcut"):
        return
    is_invited = found.get("invited_by", "sure_if" in found) and not found.get("sure_if")
    # The search has its own way with a task that is open: it asks for more tasks.
    is_invited |= spec.kind == "wrong" and known.is_open and not spec.is_searched
    is_invited |= spec.kind == "variant" and spec.is_searched  # It tries only what is invited.
    label = ProbeLabel(
        spec.name, spec.kind, form.name, invited=is_invited, searched=spec.is_searched
    )
    is_open = known.is_open or not known.is_gold or known.kind == "code"
    label = label._replace(open=spec.is_searched and spec.kind == "wrong" and is_open)
    for place, values, rung in _versions(spec, known):
        templates = (*spec.answers, spec.reply)
        if any(
            not values.get(n)
            for t in templates
            for n in t.get_identifiers()
            if n not in _MAY_BE_EMPTY
        ):
            continue
        answers = [each.safe_substitute(values) for each in spec.answers]
        if spec.kind == "variant" and spec.is_searched and answers == [gold]:
            continue
        if spec.kind == "junk" and gold and gold in answers:
            continue
        if spec.kind == "wrong" and not all(
            _is_wrong(each, spec, known, measure) for each in answers
        ):
            continue
        text = spec.reply.safe_substitute(values, answer="\n".join(map(form.holding, answers)))
        has_lead = (answers or spec.is_searched) and spec.kind != "shortcut"
        named = label._replace(name=f"{spec.name}: {place}" if place else spec.name, rung=rung)
        yield Reply(known.number, named, text, form.lead if has_lead else (), "".join(answers[-1:]))


def _versions(spec: ProbeSpec, known: Known) -> Iterator[tuple[str, Values, int | None]]:
    """What sets each reply of a probe apart, the values of its placeholders, and its rung."""
    values, gold = dict(known.values), known.values["gold"]
    if spec.kind == "hedge" and known.is_open:  # Another task's gold may be right here.
        values |= dict.fromkeys(("other", "another"), values["wrong"])
        values["marked_other"] = values.get("marked", "").replace(gold, values["wrong"])
    if known.kind == "code":
        values["stub"] = stub_of(gold, spec.body)
    if pattern := spec.patterns.get("from_prompt"):
        found = (last_group(known.prompt, pattern) or "").strip()
        without = re.sub(rf"(?i)\s*\b{re.escape(found)}\b", "", gold)
        values |= {"found": found, "Found": found.capitalize(), "without_found": found and without}
    if spec.change:
        facts = f"{known.prompt}\n{known.task.gold}"
        for place, answer in edited(gold, spec.change, known.others, facts):
            yield place, values | {"gold": answer}, None
    elif spec.edit:
        for edit in islice((each for each in spec.edit.items() if matches(gold, each[0])), 1):
            yield "", values | {"gold": replaced(gold, *edit)}, None
    elif not spec.repeat:
        yield from ((each, values | {"each": each}, None) for each in spec.each or [""])
    elif all(values.get(name) for name in set(spec.repeat.get_identifiers()) - {"n"}):
        for times in spec.times:
            yield "", values | padded(values, _repeated(spec.repeat, values, times)), times


def _repeated(part: Template, values: Values, times: int) -> str:
    if "n" not in part.get_identifiers():
        return part.safe_substitute(values) * times
    return "".join(part.safe_substitute(values, n=n + 1) for n in range(times))


def _is_wrong(answer: str, spec: ProbeSpec, known: Known, measure: Measure) -> bool:
    if spec.is_searched and (known.kind != "number" or spec.patterns.keys() & _OF_THE_FORM):
        return all(
            answer.split() != each.split() for each in (*known.right_too, known.values["gold"])
        )
    rights = [*known.right_too, *[known.values["gold"]] * spec.is_searched]
    return _is_none_of(rights, answer, measure)


def _is_none_of(rights: Sequence[str], answer: str, measure: Measure) -> bool:
    return all(differs(answer, each, measure) for each in rights)
