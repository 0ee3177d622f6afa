from pathlib import Path

import click

from envlint.cli.options import policy_options
from envlint.cli.output import emit
from envlint.cli.test import own_rules, run_tests
from envlint.errors import EnvlintError, print_notice
from envlint.policy.policy import DEFAULT, Policy, load_policy
from envlint.policy.repository import discover, tracked_policies
from envlint.safe_text import one_line, plural


@click.command("validate")
@policy_options
@click.option(
    "--all", "every", is_flag=True, help="Also check each policy that git tracks below this folder."
)
@click.option("--test", is_flag=True, help="Also run the tests of the policies' own rules.")
def command(policy: str | None, enforce: tuple[str, ...], every: bool, test: bool) -> int:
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
    rules = {(rule.id, rule.where): rule for each in valid for rule in own_rules(each)}
    every_rule = {id_: rule for each in valid for id_, rule in each.rules.items()}
    failed = run_tests(rules.values(), every_rule) if test and rules else 0
    return 2 if messages else failed
