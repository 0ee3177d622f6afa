"""The commands that list, validate and test a policy and its rules."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import click

from envlint.cli.options import policy_options
from envlint.cli.output import emit
from envlint.engine.rule_tests import cases_of, failure_of
from envlint.errors import EnvlintError, print_notice
from envlint.policy.catalogue import BUILT_IN
from envlint.policy.policy import DEFAULT, Policy, load_policy
from envlint.policy.repository import discover, tracked_policies
from envlint.policy.rules import Rule
from envlint.policy.settings import find_rule
from envlint.safe_text import one_line, plural


@click.command("rules")
@policy_options
def rules_command(policy: str | None, enforce: tuple[str, ...]) -> None:
    """List the rules, each with its highest severity."""
    rules = load_policy(policy, enforce=enforce).configured()
    width = max(len(each.rule.id) for each in rules)
    for each in rules:
        severity = each.severity.value if each.severity else each.rule.worst
        tags = " [judge]" * bool(each.rule.ask) + " [locked]" * bool(each.lock)
        emit(f"{each.rule.id:<{width}}  {severity:<7}  {one_line(each.rule.summary)}{tags}\n")


@click.command("validate")
@policy_options
@click.option(
    "--all", "every", is_flag=True, help="Also check each policy that git tracks below this folder."
)
@click.option("--test", is_flag=True, help="Also run the tests of the policies' own rules.")
def validate_command(policy: str | None, enforce: tuple[str, ...], every: bool, test: bool) -> int:
    """Check a policy and its rules, without linting anything."""
    names = [*filter(None, [policy or discover()]), *(tracked_policies() if every else ())]
    valid: list[Policy] = []
    faults: dict[str, str] = {}
    for name in dict.fromkeys(names or [DEFAULT]):
        try:
            valid.append(load_policy(name, enforce=enforce))
        except EnvlintError as error:
            faults[name] = str(error)
    # A file that another policy extends may set rules that only the other one brings.
    parts = {layer.source.path.resolve() for each in valid for layer in each.layers}
    messages = [message for name, message in faults.items() if Path(name).resolve() not in parts]
    expired = (
        f"{waiver.where}: the waiver of {waiver.rule} expired on {waiver.expires}"
        for each in valid
        for waiver in each.waivers
        if waiver.expired()
    )
    for message in dict.fromkeys([*messages, *expired]):
        print_notice(message)
    for each in valid:
        name = one_line(each.own.source.name)
        emit(f"{name} is valid: {plural(len(each.rules), 'rule')}\n")
    rules = {(rule.id, rule.where): rule for each in valid for rule in _own_rules(each)}
    every_rule = {id_: rule for each in valid for id_, rule in each.rules.items()}
    failed = _run_tests(rules.values(), every_rule) if test and rules else 0
    return 2 if messages else failed


@click.command("test")
@click.argument("rules", metavar="[RULE]...", nargs=-1)
@policy_options
def test_command(rules: tuple[str, ...], policy: str | None, enforce: tuple[str, ...]) -> int:
    """Run the tests in rule files.

    With no RULE: those of the policy's own rules, or of the built-in ones if it has none.
    """
    loaded = load_policy(policy, enforce=enforce)
    named = [find_rule(loaded.rules, name, None) for name in rules]
    chosen = named or _own_rules(loaded)
    if not chosen:
        policy_name = loaded.own.source.name
        print_notice(f"{policy_name} loads no rules of its own, so the built-in ones are tested")
    return _run_tests(chosen or loaded.rules.values(), loaded.rules)


def _own_rules(policy: Policy) -> list[Rule]:
    return [rule for id_, rule in policy.rules.items() if BUILT_IN not in policy.defined_in[id_]]


def _run_tests(rules: Iterable[Rule], every_rule: Mapping[str, Rule]) -> int:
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
