"""A training run at a glance: its main figures, step by step."""

from collections.abc import Iterator, Sequence

from envlint.engine.results import Curve, Unit
from envlint.facts.document import Document, Measured
from envlint.facts.training.steps import Point, Step
from envlint.redaction import redact
from envlint.safe_text import one_line, start_of


def curves_of(measured: Measured) -> list[Curve]:
    return [
        curve._replace(env=shown_name(name) or None)
        for name, document in (measured.environments or {"": measured.document}).items()
        for curve in _curves(document)
        if curve.steps
    ]


def _curves(document: Document) -> Iterator[Curve]:
    steps = document["steps"]
    yield _curve("reward", "reward", steps, "reward")
    yield _curve("correctness", "share", steps, "correctness")
    for part in document["rewards"]:
        yield _curve(shown_name(part["name"]), "reward", part["steps"], "value")
    yield _curve("length", "chars", steps, "chars")
    yield _curve("flat groups", "share", steps, "flat_frac")
    for env in dict.fromkeys(each.env for each in document["evaluations"]):
        own = [each for each in document["evaluations"] if each.env == env]
        name = f"evaluation on {shown_name(env)}" if env else "evaluation"
        yield _curve(name, "reward", own, "reward")


def _curve(name: str, unit: Unit, rows: Sequence[Step | Point], field: str) -> Curve:
    known = [each for each in rows if each.get(field) is not None]
    values = [round(each.get(field), 6) for each in known]
    return Curve(name, None, unit, [each.step for each in known], values)


def shown_name(name: str) -> str:
    """The HTML report finds a curve's onsets by this, at the start of a finding's subject."""
    return one_line(start_of(redact(name), 80))
