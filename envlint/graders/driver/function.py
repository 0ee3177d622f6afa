"""Load the terms of a reward, call each as its trainer would, and read what it gives back."""

import inspect
import pickle
import sys
import traceback
from base64 import b64decode
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from math import isfinite, nan
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .conventions import SIGNATURES, Convention, Unfit, convention_of, is_swift
from .job import Job, Json, describe_error
from .scratch import Scratch
from .serve import serve
from .source import defined_at, frames_in, import_source

_SCORE_KEYS = ("score", "reward", "rewards")


@dataclass(frozen=True)
class Term:
    name: str
    function: Any
    convention: Convention
    place: tuple[str, int] | None


class Misshapen(Exception):
    """A result that is not one number for each reply."""


def run(job: Job, scratch: Scratch) -> None:
    scratch.enter()
    terms = [_load(scratch.own_path(module), name, job) for module, name in job.settings["terms"]]
    description = {
        "defined_at": terms[0].place,
        "terms": [
            {"name": t.name, "needs": t.convention.needs, "by_column": t.convention.by_column}
            for t in terms
        ],
    }
    serve(job, scratch, description, lambda r: {"scored": [_answer(terms, g) for g in r["groups"]]})


def _load(module: str, name: str, job: Job) -> Term:
    """A class or a factory is called first, with the user's arguments."""
    pickled = job.settings["pickled"]
    function = named = pickle.loads(b64decode(pickled)) if pickled else _named(module, name, job)
    options, words = dict(job.env_args), job.settings["parameters"]
    place = defined_at(named)
    where = _in_words(place) if place else module
    try:
        if inspect.isclass(function) or not convention_of(function, options, words):
            function = _built(function, options)
            options = options if function is named else {}
        convention = convention_of(function, options, words) if callable(function) else None
    except (Unfit, ValueError) as error:  # A function written in C may have no signature.
        sys.exit(f"{where}: {name} cannot be called: {error}. These can: {SIGNATURES}")
    if convention is None:
        parameters = ", ".join(inspect.signature(named).parameters)
        sys.exit(
            f"{where}: {name}({parameters}) fits no trainer's signature. These do: {SIGNATURES}. "
            "A class or a function that makes one takes its arguments from --env-args"
        )
    return Term(name, function, convention, place)


def _in_words(place: tuple[str, int]) -> str:
    """By its name alone, since its folder may be the scratch copy."""
    return f"{Path(place[0]).name}:{place[1]}"


def _named(module: str, name: str, job: Job) -> Any:
    loaded = import_source(module, job.scratch_dir)
    found: Any = loaded
    registered = getattr(loaded, "orms", {})  # ms-swift's plugins name their classes there.
    for part in name.split("."):
        if (found := getattr(found, part, None)) is None and name not in registered:
            own = [
                k for k, v in vars(loaded).items() if _is_own_callable(v, loaded) and k[0] != "_"
            ]
            if close := get_close_matches(name, names := [*own, *registered], n=1):
                sys.exit(f"{module}: it defines no '{name}'; did you mean {close[0]}?")
            sys.exit(
                f"{module}: it defines no '{name}'; it has {', '.join(names[:20]) or 'no function'}"
            )
    if not callable(found := found or registered.get(name, found)):
        sys.exit(f"{module}: '{name}' is a {type(found).__name__}, and not a function")
    return found


def _is_own_callable(value: Any, module: Any) -> bool:
    return callable(value) and getattr(value, "__module__", "").startswith(module.__name__)


def _built(maker: Any, options: Json) -> Any:
    """Or the maker itself, if it cannot be called with those."""
    signature = inspect.signature(maker)
    if is_swift(maker) and "args" in signature.parameters:
        return maker(args=SimpleNamespace(**options))
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    given = {k: v for k, v in options.items() if takes_any or k in signature.parameters}
    try:
        signature.bind(**given)
    except TypeError:
        return None if inspect.isclass(maker) else maker
    return maker(**given)


def _answer(terms: Sequence[Term], request: Json) -> Json:
    answer: Json = {"place": request["place"], "terms": [], "raised": []}
    for term in terms:
        try:
            answer["terms"].append(_scores(term, request["rollouts"], request["is_first"]))
        except Misshapen as error:
            where = f"{_in_words(term.place)}: " if term.place else ""
            return answer | {"raised": [f"{where}{term.name} {error}"], "is_misshapen": True}
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            traceback.print_exc()
            frames = frames_in(error, term.place[0])[-1:] if term.place else []
            at = "".join(f" ({Path(each.filename).name}:{each.lineno})" for each in frames)
            hint = "; --grader-memory gives it more" if isinstance(error, MemoryError) else ""
            return answer | {"raised": [describe_error(error).removesuffix(": ") + at + hint]}
    return answer


def _scores(term: Term, rollouts: list[Json], is_first: bool) -> list[Json]:
    """No trainer sends a batch of one, so a reply that cannot be scored alone is sent twice over.

    So is the first, or a function that always gives one number would seem to be right.
    """
    if not term.convention.takes_batch:
        return [_read(_call(term, each), term) for each in rollouts]
    if len(rollouts) > 1:
        return _batch(term, rollouts)
    twice = _batch(term, rollouts * 2) if is_first else None
    with suppress(Exception):
        alone = _batch(term, rollouts)
        if isfinite(alone[0]["score"] or 0):
            return alone
    return (twice or _batch(term, rollouts * 2))[:1]


def _batch(term: Term, rollouts: list[Json]) -> list[Json]:
    result = _call(term, rollouts)
    result = result.tolist() if hasattr(result, "tolist") else result
    if isinstance(result, str | dict) or not isinstance(result, Iterable):
        raise Misshapen(f"must return a list of one reward a reply, and returned {_shown(result)}")
    if len(results := list(result)) != len(rollouts):
        raise Misshapen(f"returned a list of length {len(results)} for {len(rollouts)} replies")
    return [_read(each, term) for each in results]


def _call(term: Term, given: Any) -> Any:
    # A copy, since it may change them. `deepcopy` would take longer than most graders do.
    by_position, by_keyword = term.convention.arguments(pickle.loads(pickle.dumps(given)))
    result = term.function(*by_position, **by_keyword)
    return _event_loop().run_until_complete(result) if inspect.isawaitable(result) else result


@cache
def _event_loop() -> Any:
    """One for all calls, since a client may be bound to it."""
    return import_module("asyncio").new_event_loop()


def _read(result: Any, term: Term) -> Json:
    """Its score, and the other numbers that a dictionary holds."""
    extras: Json = {}
    if type(result).__name__ == "Score":
        result = import_module("inspect_ai.scorer").value_to_float()(result.value)
    if isinstance(result, tuple) and result:  # a score, and what explains it
        result = result[0]
    if isinstance(result, dict):
        key = next((each for each in _SCORE_KEYS if each in result), None)
        if key is None and len(result) != 1:
            raise Misshapen(f"returned a dictionary with no 'score': {_shown(result)}")
        extras = {str(name): _number(value) for name, value in result.items()}
        del extras[str(key := key or next(iter(result)))]
        result = result[key]
        result = result[0] if isinstance(result, list) and len(result) == 1 else result
    if result is None:
        return {"score": None if term.convention.may_skip else nan, "extras": {}}
    if (score := _number(result)) is None:
        raise Misshapen(f"must return a number for a reply, and returned {_shown(result)}")
    return {"score": score, "extras": {k: v for k, v in extras.items() if v is not None}}


def _number(value: Any) -> float | None:
    """A tensor of one element is one too."""
    with suppress(TypeError, ValueError, RuntimeError, OverflowError):
        value = value.item() if hasattr(value, "item") else value
        return None if isinstance(value, str | bytes) else float(value)
    return None


def _shown(value: Any) -> str:
    return f"the {type(value).__name__} {value!r:.60}" if value is not None else "None"
