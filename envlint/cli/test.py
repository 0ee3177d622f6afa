from collections.abc import Iterable, Mapping

import click

from envlint.cli.options import policy_options
from envlint.cli.output import emit
from envlint.engine.rule_tests import cases_of, failure_of
from envlint.errors import print_notice
from envlint.policy.catalogue import BUILT_IN
from envlint.policy.policy import Policy, load_policy
from envlint.policy.rules import Rule
from envlint.policy.settings import find_rule
from envlint.safe_text import one_line


@click.command("test")
@click.argument("rules", metavar="[RULE]...", nargs=-1)
@policy_options
def command(rules: tuple[str, ...], policy: str | None, enforce: tuple[str, ...]) -> int:
    """Run the tests in rule files.

    With no RULE: those of the policy's own rules, or of the built-in ones if it has none.
    """
    loaded = load_policy(policy, enforce=enforce)
    named = [find_rule(loaded.rules, name, None) for name in rules]
    chosen = named or own_rules(loaded)
    if not chosen:
        policy_name = loaded.own.source.name
        print_notice(f"{policy_name} loads no rules of its own, so the built-in ones are tested")
    return run_tests(chosen or loaded.rules.values(), loaded.rules)


def own_rules(policy: Policy) -> list[Rule]:
    return [rule for id_, rule in policy.rules.items() if BUILT_IN not in policy.defined_in[id_]]


def run_tests(rules: Iterable[Rule], every_rule: Mapping[str, Rule]) -> int:
    """`every_rule` is what a test's `explains` can name."""
    passed = failed = 0
    for rule in rules:
        tests = list(cases_of(rule))
        if not tests:
            print_notice(f"{rule.where}: {rule.id} has no tests")
        for test in tests:
            if failure := failure_of(test, every_rule):
                emit(one_line(f"FAIL {test.where}: {rule.id}: {test.name}: {failure}") + "\n")
            failed += bool(failure)
            passed += not failure
    emit(f"{passed} passed, {failed} failed\n")
    return int(failed > 0)
