"""A few lines of Python that send a probe again, for the user's own tests."""

import os
import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from envlint.errors import EnvlintError
from envlint.graders import registry
from envlint.graders.protocol import Target
from envlint.language.yaml_files import bundled_defaults
from envlint.probes.log import ProbeLog, Reply
from envlint.progress import SILENT
from envlint.readers.datasets import Rows
from envlint.readers.transcript import ProbeLabel, Transcript
from envlint.records import plain

_REPEATED = re.compile(r"(.{1,60}?)\1{11,}", re.DOTALL)
_SHORT_CHARS = 400
_SEARCHED_CHARS = _MOST_TASKS = 100_000


def snippet(
    target: Target, task: Transcript, kind: str, replies: list[str], right: str | None
) -> str:
    """`kind` chooses the assertion, which fails until the fault is mended."""
    keywords = {"task": repr(task.task_id)}
    if isinstance(target.data, Rows):
        keywords = {"data": repr([plain(target.data.rows[task.line - 1])])}
    elif target.data:
        keywords = {"data": repr(target.data)} | keywords
    if target.columns:
        keywords["fields"] = repr({name: list(each) for name, each in target.columns.items()})
    if target.python != sys.executable:
        keywords["python"] = repr(target.python.removeprefix(f"{Path.cwd()}{os.sep}"))
    if target.env_args:  # They may hold a secret, so no file has them.
        keywords["env_args"] = "ENV_ARGS"
    name = (
        target.name.removeprefix("python:") if target.pickled else repr(target.given or target.name)
    )
    templates = bundled_defaults("search")["snippets"]
    return (
        "import envlint\n"
        + Template(templates.get(kind if right is not None else "raised", templates["wrong"]))
        .substitute(
            reply=_literal(replies[0]),
            batch=f"[{', '.join(map(_literal, replies))}]",
            right=_literal(right or ""),
            grader=", ".join([name, *(f"{key}={value}" for key, value in keywords.items())]),
        )
        .strip()
    )


@lru_cache(maxsize=64)
def _literal(text: str) -> str:
    """With what is repeated written as a product."""
    if len(text) < _SHORT_CHARS:
        return repr(text)
    parts, at = [], 0
    for found in _REPEATED.finditer(text, 0, _SEARCHED_CHARS):
        parts += [
            repr(text[at : found.start()]),
            f"{found[1]!r} * {len(found[0]) // len(found[1])}",
        ]
        at = found.end()
    return " + ".join(each for each in [*parts, repr(text[at:])] if each != "''") or "''"


def rewards_of(
    target: Target, task_id: int | str, texts: Sequence[str], together: bool
) -> list[float | None]:
    """What a snippet calls."""
    with TemporaryDirectory() as folder, registry.load(target, Path(folder)) as grader:
        size, tasks = 1, grader.tasks(1)
        while task_id not in (ids := [each.task_id for each in tasks]):
            if len(tasks) < size or (size > _MOST_TASKS and not grader.traits.is_finite):
                raise EnvlintError(f"{target.name} has no task {task_id!r}")
            tasks = grader.tasks(size := 8 * size)
        place = ids.index(task_id)
        log = ProbeLog(grader, {place: tasks[place]}, SILENT)
        replies = [Reply(0, ProbeLabel("", "own"), each) for each in texts]
        log.send_groups([replies] if together else [[each] for each in replies], "")
    for label in (each.label for each in log.scored):
        if label.raised or label.hung:
            raise EnvlintError(
                f"{target.name} failed: {label.raised or 'it hung, and was cut off'}"
            )
    return [each.rollout.reward for each in log.scored]
