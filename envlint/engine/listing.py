"""Which checks a run has, and with which of their rules."""

from collections.abc import Iterator, Mapping, Sequence

from envlint.errors import EnvlintError, Mistake
from envlint.language.scope import Facts, Scope
from envlint.policy.catalogue import DEFAULT_CHECK, built_in
from envlint.policy.checks import Check, Listing
from envlint.policy.rules import Rule, reads_any
from envlint.policy.settings import Configured


def listed(
    checks: Mapping[str, Check], rules: Sequence[Configured], facts: Facts
) -> Iterator[tuple[str, Check, list[Configured]]]:
    """Those that every run has come first."""
    names = dict.fromkeys(each.rule.check for each in rules)
    for name in sorted(names, key=lambda name: checks[name].when is not None):
        check, own = checks[name], [each for each in rules if each.rule.check == name]
        if check.when is None or _holds(check, check.when, facts):
            yield name, check, own
        elif for_any_run := [each for each in own if _is_for_any_run(each.rule, check.when)]:
            yield name, built_in().checks[DEFAULT_CHECK], for_any_run


def _holds(check: Check, when: Listing, facts: Facts) -> bool:
    try:
        return Scope(facts, when.names, {"outcomes": []}).surely_holds(when.condition)
    except Mistake as mistake:
        raise EnvlintError(str(mistake), check.source.where) from None


def _is_for_any_run(rule: Rule, when: Listing) -> bool:
    """A user's check may have had its name before a built-in one did, and must go on running."""
    if not when.own_facts or any(rule is each for each in built_in().rules):
        return False
    return not reads_any(rule, *when.own_facts)
