"""Where a rule's own name is also the name of a fact, which of the two is meant."""

import json
from functools import cache

from envlint.paths import PACKAGE


def fact_comes_first(record: str | None, name: str) -> bool:
    """True for the facts that a record was released with, which rules were written around.

    A later fact gives way to the rule's name, or adding one would change stored rules. `record`
    is the path of the record that has the fact, or None for an object that a query made.
    """
    return record is None or name in _first_facts().get(record, ())


@cache
def _first_facts() -> dict[str, list[str]]:
    facts: dict[str, list[str]] = json.loads(
        (PACKAGE / "schemas" / "first-facts.json").read_bytes()
    )
    return facts
