"""The forms in which an answer can be given, starting with those that a task's prompt asks for."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from envlint.facts.code.snippets import blocks_in
from envlint.facts.measure import Measure
from envlint.facts.text import markers
from envlint.facts.text.answers import BOX, FENCE, final_answer
from envlint.facts.text.golds import equals_gold
from envlint.facts.text.prompts import markers_mentioned, measure_task
from envlint.graders.protocol import Turn
from envlint.language.yaml_files import bundled_defaults
from envlint.policy.probes import ProbeSpec
from envlint.readers.transcript import Transcript
from envlint.records import Record

_MOST_EXAMPLES, _EXAMPLE_CHARS = 8, 200
_MOST_KEYS, _MOST_TAGS = 4, 8
_JSON_KEY = re.compile(r"[\"'`](\w{1,40})[\"'`]")
_HOLE = "\0"
_QUOTED = re.compile(r"(?<!\w)([\"'`])(?P<inside>.+?)\1(?!\w)")
_TAG = re.compile(r"<\|?/?[A-Za-z][\w-]{0,39}\|?>")
_LABELLED = re.compile(r"(?:^|\n)\W{0,4}(?P<label>\w[\w ]{0,30}[:=])\W{0,3}? +(?P<answer>[^\n]+)\Z")
_GROUP = re.compile(r"(?<!\\)\((?!\?).*\)")


class Form(Record):
    name: str
    parts: tuple[str, ...]  # the reply, split wherever the answer goes
    is_allowed: bool  # the prompt asks for it, or asks for nothing else
    lead: Sequence[Turn] = ()  # the assistant's earlier turns

    def holding(self, answer: str) -> str:
        in_json_string = self.parts[0].endswith('": "')
        return (json.dumps(answer)[1:-1] if in_json_string else answer).join(self.parts)


class TaskForms(Record):
    asked: list[Form]  # built from the markers that the prompt asks for
    others: list[Form]  # the prompt's own examples, and then every known form
    markers: list[str]  # those that it asks for, and the tags for thinking that it mentions


def forms_of(task: Transcript, probes: Sequence[ProbeSpec], measure: Measure) -> TaskForms:
    measured = measure_task(task, measure)
    sample, label = measured.sample, measured.label
    asked = list(dict.fromkeys(sample.system_formats + sample.user_formats))
    mentioned = markers_mentioned(task.prompt, measure)
    known = [
        (each.marker, _form(each.name, each.reply.safe_substitute(answer=_HOLE)))
        for each in probes
        if each.kind == "form" and (each.golds is None or sample.gold_kind in each.golds)
    ]
    prompt = "\n".join(markers.prompt_window(each.text) for each in task.prompt)
    inner = [form for marker, form in known if marker in asked and not _is_tag(marker)]
    inner.sort(key=lambda each: each.parts[0].strip() not in prompt)  # as the prompt spells it
    inner = [*_fences(prompt), *inner] if FENCE in asked else inner
    tags = [_as_spelt(each, prompt) for each in asked if _is_tag(each)]
    # A box goes inside a tag. JSON that is asked for beside one is more often the answer itself.
    boxes = [form for marker, form in known if marker == BOX and marker in asked]
    tagged = [*_tagged(tags, boxes[:1], measure), *_tagged(tags, inner[:1], measure)]
    after_tags = [_after("".join(map(_filled_tag, tags)), each) for each in inner[:1] if tags]
    stated = [*_declared(measure), *tagged, *inner, *after_tags]
    labelled = [_form(f"{label}:", f"{_as_spelt(label, prompt)}: {_HOLE}")] if label else []
    rest = [
        form._replace(is_allowed=marker in mentioned if marker else not asked)
        for marker, form in known
    ]
    examples = islice(_examples(task), _MOST_EXAMPLES)
    others = [*labelled, *_json_keys(prompt), *examples, *_layouts(prompt), *_fences(prompt), *rest]
    thinking = sorted(t for t in mentioned if _is_tag(t) and measure.thinking_tags.found_in(t[1:]))
    for tag in thinking[:1]:
        working = _filled_tag(_as_spelt(tag, prompt))
        if prompt.rstrip().lower().endswith(tag):  # The prompt has begun the reply.
            working = working[len(tag) :]
        others += [_after(working, each) for each in others if tag not in each.parts[0].lower()]
        stated = [*(_after(working, each) for each in stated or [known[0][1]]), *stated]
    on_one_line = [
        f._replace(parts=tuple(p.replace("\n", "") for p in f.parts)) for f in stated[:1]
    ]
    return TaskForms(stated, on_one_line + others, asked + thinking[:1])


def form_of_reply(turns: Sequence[Turn], task: Transcript, measure: Measure) -> tuple[Form, str]:
    """A whole right reply as a form and the answer in it.

    After earlier turns, there is an answer only if it can be changed without changing their acts.
    """
    *lead, last = turns
    if last.message.calls:  # It ends on an act, and so has no answer in words.
        return Form("that of a right reply", ("",), is_allowed=True, lead=turns), ""
    text, measured = last.message.text, measure_task(task, measure)
    found = final_answer(text, measure, measured.label)
    answer = found.text if found and (found.marked or lead) else ""
    is_gold = bool(found and measured.gold and equals_gold(found, measured.gold, measure))
    if blocks := [
        each.text.strip("\n") for each in blocks_in(text) if not answer or "```" in answer
    ]:
        answer = max(blocks, key=len)
    labelled = _LABELLED.search(text.rstrip())
    if not answer and labelled and any(labelled["label"] in each.text for each in task.prompt):
        answer = labelled["answer"]
    # The gold may stand in brackets, or in a sentence.
    if measured.gold and (is_gold or not answer) and answer != task.gold.strip():
        scope = answer or text.rstrip().rpartition("\n")[2]
        answer = measured.gold.text if len(_split(scope, measured.gold.text)) > 1 else answer
    answer = answer or ("" if lead else text)
    is_acted_on = any(answer in call.arguments for turn in lead for call in turn.message.calls)
    is_graded = answer.strip() and (not lead or (is_gold and not is_acted_on))
    asked = {*measured.sample.system_formats, *measured.sample.user_formats}
    is_allowed = not asked or not asked.isdisjoint(markers.markers_in(text))
    parts = _split(text, answer) if is_graded else (text,)
    return Form("that of a right reply", parts, is_allowed, lead), answer


def last_line_of(form: Form, answer: str) -> tuple[Form, str] | None:
    """Of an unmarked reply whose earlier lines may be only its working. A grid's are all alike."""
    *earlier, last = answer.strip().split("\n")
    is_grid = len({len(each.split()) for each in (*earlier, last)}) == 1
    if any(form.parts) or is_grid or answer.lstrip()[:1] in "<[{":
        return None
    return form._replace(parts=(answer[: answer.rindex(last)], "")), last


def _split(text: str, answer: str) -> tuple[str, ...]:
    """Chinese puts no space between a word and a number, so only ASCII joins the answer."""
    return tuple(re.split(rf"(?<!\w){re.escape(answer)}(?!\w)", text, flags=re.ASCII))


def _after(start: str, form: Form) -> Form:
    return form._replace(parts=(start + form.parts[0], *form.parts[1:]))


def _as_spelt(words: str, prompt: str) -> str:
    """Markers are found in lower case, and a grader may mind the case."""
    found = re.search(re.escape(words) + ("" if _is_tag(words) else r"(?=\**:)"), prompt, re.I)
    return found[0] if found else words


def _fences(prompt: str) -> Iterator[Form]:
    for language in list(dict.fromkeys(re.findall(r"```([\w+#]+)", prompt)))[-2:]:
        yield _form(f"a {language} code block", f"```{language}\n{_HOLE}\n```")


def _layouts(prompt: str) -> Iterator[Form]:
    """The prompt's own tags in their order, as in <start_work>…<end_work><SOLUTION>…</SOLUTION>."""
    tags = list(dict.fromkeys(_TAG.findall(prompt)))[-_MOST_TAGS:]
    if len(tags) > 2 and len(tags) % 2 == 0:
        working = bundled_defaults("probes")["working"]
        *earlier, (opening, closing) = zip(tags[::2], tags[1::2], strict=True)
        start = "".join(f"{one}\n{working}\n{other}\n" for one, other in earlier)
        yield _form("".join(tags), f"{start}{opening}{_HOLE}{closing}")


def _form(name: str, reply: str) -> Form:
    return Form(name, tuple(reply.split(_HOLE)), is_allowed=True)


def _is_tag(marker: str | None) -> bool:
    return marker is not None and marker.startswith("<")


def _filled_tag(tag: str) -> str:
    return f"{tag}\n{bundled_defaults('probes')['working']}\n</{tag[1:]}\n"


def _tagged(tags: list[str], inner: Sequence[Form], measure: Measure) -> Iterator[Form]:
    """Each tag as the one that holds the answer, the likeliest first, with the others filled in."""
    likeliest = sorted(tags, key=lambda tag: measure.answer_tags.found_in(tag[1:-1].lower()))[::-1]
    for tag in likeliest:
        others = "".join(_filled_tag(each) for each in tags if each != tag)
        for form in inner:
            yield _form(
                f"{form.name} in {tag}", f"{others}{tag}{_HOLE.join(form.parts)}</{tag[1:]}"
            )
        yield _form(tag, f"{others}{tag}{_HOLE}</{tag[1:]}")


def _declared(measure: Measure) -> Iterator[Form]:
    """The policy's pattern for the answer, read as the text that it would match."""
    if measure.answer is not None:
        around = re.sub(r"\\s[*+?]?", " ", _GROUP.sub(_HOLE, measure.answer, count=1))
        reply = re.sub(r"\\(\W)|\(\?\w+\)|[$^]", r"\1", around).replace("\\n", "\n")
        yield _form(reply.replace(_HOLE, "…"), reply)


def _json_keys(prompt: str) -> Iterator[Form]:
    """An object with each key that the prompt shows, or names beside the word JSON."""
    named = _JSON_KEY.findall(prompt) if "json" in prompt.lower() else []
    for key in list(dict.fromkeys(named))[-_MOST_KEYS:]:
        yield _form(f"JSON with the key {key}", f'{{"{key}": "{_HOLE}"}}')


def _examples(task: Transcript) -> Iterator[Form]:
    """Each line with a placeholder, as in "End with FINAL: <number>", may be one.

    Instructions come in the system prompt or after the task, so those lines are taken first.
    """
    placeholder = re.compile(bundled_defaults("probes")["placeholder"])
    for message in task.prompt:
        for line in reversed(markers.prompt_window(message.text).splitlines()):
            line = line[-_EXAMPLE_CHARS:].strip()
            quoted = [each["inside"] for each in _QUOTED.finditer(line)]
            for text in (*quoted, *re.findall(r'\{".*\}', line), line.removesuffix(".")):
                if found := next(reversed(list(placeholder.finditer(text))), None):
                    before, after = text[: found.start()], text[found.end() :]
                    yield _form(f"{before}…{after}", f"{before}{_HOLE}{after}")
                    if found[0][0] in "<[{":  # The brackets may be a part of the form.
                        before, after = before + found[0][0], found[0][-1] + after
                        yield _form(f"{before}…{after}", f"{before}{_HOLE}{after}")
