"""A reward function, or a weighted sum of several, on the tasks of a table.

driver/function.py calls each as its trainer would.
"""

import os
import re
import sys
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.machinery import PathFinder
from itertools import pairwise
from math import fsum, isfinite
from pathlib import Path
from typing import Any

from envlint.errors import EnvlintError, Location
from envlint.graders.driver.job import names_a_file
from envlint.graders.protocol import Grader, Group, Scores, Script, Target, Traits
from envlint.graders.worker import Worker
from envlint.language.yaml_files import bundled_defaults
from envlint.readers.columns import listed
from envlint.readers.datasets import Dataset, open_dataset, prompt_of
from envlint.readers.fields import look_up
from envlint.readers.transcript import Message, ToolCall, Transcript, take_answered
from envlint.readers.values import Json, decoded
from envlint.records import Record, plain

_VERL_GOLD = "reward_model.ground_truth"
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?"
_TERM = re.compile(
    rf"\s*(?P<sign>[-+]?)\s*(?P<minus>-?)(?:(?P<before>{_NUMBER})\s*\*\s*)?"
    r"(?:(?P<module>[^:*\s][^:*]*):)?(?P<name>[^\W\d][\w.]*)"
    rf"(?:\s*\*\s*(?P<after>{_NUMBER}))?\s*(?=[-+]|$)"
)


class Term(Record):
    module: str  # a module's name, or a file's path
    name: str
    weight: float


def locate(target: Target, folder: Path) -> Target | None:
    if ":" not in target.name:
        return None
    terms = parse_sum(target.name)
    files = {each.module: folder / each.module for each in terms if names_a_file(each.module)}
    for path in files.values():
        if not path.is_file():
            raise EnvlintError("no such file", Location(str(path)))
    name = target.name
    if folder != Path():
        modules = [f"{files.get(each.module, each.module)}:" for each in terms]
        shown = [each if each != before else "" for before, each in pairwise(["", *modules])]
        words = (f"{t.weight:g}*{m}{t.name}" for t, m in zip(terms, shown, strict=True))
        name = " + ".join(each.removeprefix("1*") for each in words)
    home = next((each.parent for each in files.values()), None)
    return target._replace(
        name=name,
        home=home and str(home.resolve()),
        import_from=None if files else str(folder.resolve()),
    )


def target_for(function: Callable[..., Any]) -> Target:
    """A function that is in memory. One that the worker could not import is pickled whole."""
    import cloudpickle

    inner = getattr(function, "func", function)
    name = re.sub(r"\W", "", getattr(inner, "__name__", type(inner).__name__))
    module = sys.modules.get(getattr(inner, "__module__", ""))
    if module and not PathFinder.find_spec(module.__name__.partition(".")[0]):
        cloudpickle.register_pickle_by_value(module)
    try:
        pickled = b64encode(cloudpickle.dumps(function)).decode()
    except Exception as error:
        message = f"{name} cannot be sent to a process of its own ({error}); define it in a module"
        raise EnvlintError(message) from None
    return Target(
        name=f"python:{name}",
        kind="function",
        python=sys.executable,
        import_from=os.pathsep.join(os.path.realpath(each) for each in sys.path),
        pickled=pickled,
    )


def parse_sum(text: str) -> list[Term]:
    """A term with no file or module of its own takes that of the one before it."""
    terms: list[Term] = []
    at = 0
    while at < len(text):
        found = _TERM.match(text, at)
        if not found or not (found["module"] or terms):
            raise EnvlintError(
                f"'{text}' cannot be read from '{text[at:].strip()}' on; write a function as "
                "rewards.py:accuracy, and a sum as 'rewards.py:accuracy + 0.5*format'"
            )
        sign = (-1) ** (found["sign"] + found["minus"]).count("-")
        weight = sign * float(found["before"] or 1) * float(found["after"] or 1)
        terms.append(Term(found["module"] or terms[-1].module, found["name"], weight))
        at = found.end()
    return terms


@contextmanager
def load(target: Target, log_folder: Path) -> Iterator[Grader]:
    if target.data is None:
        raise EnvlintError(
            f"{target.name} needs tasks: give a table with --data, or a saved run with --replies"
        )
    with (
        open_dataset(target.data) as dataset,
        closing(Function(target, dataset, log_folder)) as function,
    ):
        yield function


class Function(Worker):
    grace_s = 0.5  # It has no servers or containers to shut down.

    def __init__(self, target: Target, dataset: Dataset, log_folder: Path) -> None:
        terms = parse_sum(target.name)
        settings = {
            "terms": [(each.module, each.name) for each in terms],
            "pickled": target.pickled,
            "parameters": plain(bundled_defaults("probes")["parameters"]),
        }
        super().__init__(target, log_folder, settings=settings)
        self.dataset = dataset
        self.weights = dict(zip(_names_of(terms), (each.weight for each in terms), strict=True))
        self.rows: list[Json] = []
        self.listed: list[Transcript] = []
        self.aliases: list[str] = []  # the parameters that get the gold, for want of a column
        self.has_scored = False

    @property
    def traits(self) -> Traits:
        return Traits(mixes_tasks=True, reads_data=True, is_finite=True, header=self.header())

    def tasks(self, most: int, spread: bool = False) -> list[Transcript]:
        self.start()
        needs = {name: each for each in self.description["terms"] for name in each["needs"]}
        self.fields = self.dataset.fields(
            self.target.columns, self.target.right, [*needs, _VERL_GOLD]
        )
        self.aliases = [name for name, term in needs.items() if self._takes_the_gold(name, term)]
        rows = self.dataset.rows(most, spread)
        self.rows = list(rows.values())
        self.listed = self.dataset.tasks(rows, self.fields, self.target.right)
        return self.listed

    def request_for(self, place: int, group: Group) -> Json:
        return {"rollouts": list(map(self._rollout, group)), "is_first": not self.has_scored}

    def scores_in(self, answer: Json, group: Group) -> Scores:
        if answer.get("is_misshapen") and not self.has_scored:  # Later, the reply is the cause.
            raise EnvlintError(self.errors_in(answer)[0])
        if answer["raised"]:
            return Scores([None] * len(group), self.errors_in(answer))
        self.has_scored = True
        return Scores(list(map(self._scored, group, zip(*answer["terms"], strict=True))))

    def _takes_the_gold(self, parameter: str, term: Json) -> bool:
        """A trainer would raise for a missing column, unless the user says where the gold is."""
        if parameter in self.dataset.columns:
            return False
        has_gold = bool(self.fields.sources.get("gold"))
        is_gold = parameter in bundled_defaults("probes")["parameters"]["gold"]
        if has_gold and is_gold and (not term["by_column"] or "gold" in self.target.columns):
            return True
        hint = "; if one of them is the gold, add --map gold=COLUMN" if is_gold else ""
        if not isinstance(self.target.data, str) and not has_gold:
            hint = "; give the data set with --data"
        raise EnvlintError(
            f"{term['name']} needs '{parameter}', and {listed(self.dataset.columns)}{hint}",
            Location(self.dataset.name),
        )

    def _rollout(self, script: Script) -> Json:
        row, task, messages = self.rows[script.task], self.listed[script.task], _said(script)
        prompt, gold = (self._cell(row, field) for field in ("prompt", "gold"))
        # The cell as it is, unless the prompt is made of several, or is a chat saved as text.
        is_text = isinstance(prompt, str) and not isinstance(decoded(prompt), list)
        if not (is_text or isinstance(prompt, list)) or "system" in self.fields.sources:
            prompt = prompt_of(task)
        return {
            "row": row | dict.fromkeys(self.aliases, gold),
            "prompt": prompt,
            "gold": gold,
            "messages": _wire(messages),
            "is_cut": any(each.is_cut for each in script.turns),
            "tokens": sum(each.tokens for each in script.turns),
            "step": script.step or 0,
        }

    def _cell(self, row: Json, field: str) -> object:
        return next((look_up(row, each) for each in self.fields.sources.get(field, ())), None)

    def _scored(self, script: Script, results: tuple[Json, ...]) -> Transcript:
        """A term that gives None does not apply, and is left out of the sum."""
        named = dict(zip(self.weights, results, strict=True))
        scores = {name: each["score"] for name, each in named.items() if each["score"] is not None}
        extras = {
            f"{name}.{key}" if len(named) > 1 else key: value
            for name, each in named.items()
            for key, value in each["extras"].items()
        }
        is_number = bool(scores) and all(map(isfinite, scores.values()))
        is_cut = any(each.is_cut for each in script.turns)
        return self.listed[script.task]._replace(
            messages=_said(script),
            reward=fsum(self.weights[n] * v for n, v in scores.items()) if is_number else None,
            unscored=not scores,
            metrics={name: value for name, value in (extras | scores).items() if isfinite(value)},
            weights=self.weights,
            truncated=is_cut,
            stop_reason="length" if is_cut else None,
            output_tokens=sum(each.tokens for each in script.turns) or None,
        )


def _names_of(terms: list[Term]) -> list[str]:
    names = [each.name for each in terms]
    return [name if names.count(name) == 1 else f"{name}_{n}" for n, name in enumerate(names, 1)]


def _said(script: Script) -> list[Message]:
    """Nothing here answers a turn, so the rollout ends on the first that nothing answered."""
    messages: list[Message] = []
    for turn in script.turns:
        messages += [turn.message, *turn.heard]
        if not turn.heard:
            break
    return messages


def _wire(messages: Sequence[Message]) -> list[Json]:
    """As chat templates take them."""
    wire = []
    waiting: list[ToolCall] = []
    for each in messages:
        optional = {
            "reasoning_content": each.reasoning,
            "tool_calls": list(map(_wire_call, each.calls)),
            "tool_call_id": each.answers,
        }
        waiting = list(each.calls) or waiting
        if each.role == "tool" and waiting:
            optional["name"] = take_answered(waiting, each).name
        wire.append(
            {"role": each.role, "content": each.text} | {k: v for k, v in optional.items() if v}
        )
    return wire


def _wire_call(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": decoded(call.arguments)}
    return {"type": "function", "function": function} | ({"id": call.id} if call.id else {})
