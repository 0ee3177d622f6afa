"""Refuse a `measure` that finds nothing in a run, since the rules would then pass in silence."""

from collections.abc import Sequence

from envlint.errors import EnvlintError, unknown
from envlint.facts.rows import Rollout, Sample
from envlint.facts.settings import Measure
from envlint.facts.source import FILES_OWN_GOLD


def check_declared_gold(samples: Sequence[Sample], info_keys: set[str], measure: Measure) -> None:
    if measure.gold != FILES_OWN_GOLD and not any(each.gold for each in samples):
        root, _, rest = measure.gold.partition(".")
        key = rest.partition(".")[0]
        is_misspelt = root == "info" and key not in info_keys
        hint = f" ({unknown('key', key, info_keys)})" if is_misspelt else ""
        message = f"measure.gold: no task of this run has {measure.gold}{hint}"
        raise EnvlintError(message, measure.where["gold"])


def check_declared_answer(paid: Sequence[Rollout], measure: Measure) -> None:
    """Where nothing is paid, it may be the model that never gave an answer in that form."""
    if measure.answer is not None and paid and all(each.final_answer is None for each in paid):
        message = "measure.answer: the pattern matches none of this run's paid replies"
        raise EnvlintError(message, measure.where["answer"])
