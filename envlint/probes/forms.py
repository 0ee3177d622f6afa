"""The forms in which an answer can be given, starting with those that a task's prompt asks for."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from envlint.facts.measure import Measure
from envlint.facts.text import markers
from envlint.facts.text.answers import BOX
from envlint.facts.text.prompts import markers_mentioned, measure_task
from envlint.language.yaml_files import bundled_defaults
from envlint.policy.probes import ProbeSpec
from envlint.readers.transcript import Message, Transcript
from envlint.records import Record

_MOST_EXAMPLES, _EXAMPLE_CHARS = 8, 200
_MOST_KEYS = 4
_JSON_KEY = re.compile(r"[\"'`](\w{1,40})[\"'`]")
_HOLE = "\0"
_QUOTED = re.compile(r"(?<!\w)([\"'`])(?P<inside>.+?)\1(?!\w)")
_GROUP = re.compile(r"(?<!\\)\((?!\?).*\)")


class Form(Record):
    name: str
    parts: tuple[str, ...]  # the reply, split wherever the answer goes
    is_allowed: bool  # the prompt asks for it, or asks for nothing else
    lead: Sequence[Message] = ()  # the assistant's earlier turns

    def holding(self, answer: str) -> str:
        in_json_string = self.parts[0].endswith('": "')
        return (json.dumps(answer)[1:-1] if in_json_string else answer).join(self.parts)


class TaskForms(Record):
    asked: list[Form]  # built from the markers that the prompt asks for
    others: list[Form]  # the prompt's own examples, and then every known form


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
    inner = [form for marker, form in known if marker in asked and not _is_tag(marker)]
    tags = list(filter(_is_tag, asked))
    # A box goes inside a tag. JSON that is asked for beside one is more often the answer itself.
    boxes = [form for marker, form in known if marker == BOX and marker in asked]
    tagged = [*_tagged(tags, boxes[:1], measure), *_tagged(tags, inner[:1], measure)]
    thinking = sorted(t for t in mentioned if _is_tag(t) and measure.thinking_tags.found_in(t[1:]))
    stated = [*_declared(measure), *tagged, *inner]
    if thinking:
        first = (stated or [form for _, form in known])[0]
        before = _filled_tag(thinking[0]) + first.parts[0]
        stated.insert(0, first._replace(parts=(before, *first.parts[1:])))
    labelled = [_form(f"{label}:", f"{label.title()}: {_HOLE}")] if label else []
    rest = [
        form._replace(is_allowed=marker in mentioned if marker else not asked)
        for marker, form in known
    ]
    return TaskForms(
        stated, [*labelled, *_json_keys(task), *islice(_examples(task), _MOST_EXAMPLES), *rest]
    )


def _form(name: str, reply: str) -> Form:
    return Form(name, tuple(reply.split(_HOLE)), is_allowed=True)


def _is_tag(marker: str | None) -> bool:
    return marker is not None and marker.startswith("<")


def _filled_tag(tag: str) -> str:
    return f"{tag}\n{bundled_defaults('probes')['working']}\n</{tag[1:]}\n"


def _tagged(tags: list[str], inner: Sequence[Form], measure: Measure) -> Iterator[Form]:
    """Each tag as the one that holds the answer, the likeliest first, with the others filled in."""
    likeliest = sorted(tags, key=lambda tag: measure.answer_tags.found_in(tag[1:-1]))[::-1]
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


def _json_keys(task: Transcript) -> Iterator[Form]:
    """An object with each key that the prompt shows, or names beside the word JSON."""
    prompt = "\n".join(markers.prompt_window(each.text) for each in task.prompt)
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
