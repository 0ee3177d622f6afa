import click

from envlint.cli.options import policy_options
from envlint.cli.output import emit
from envlint.policy.policy import load_policy
from envlint.safe_text import one_line


@click.command("rules")
@policy_options
def command(policy: str | None, enforce: tuple[str, ...]) -> None:
    """List the rules, each with its highest severity."""
    rules = load_policy(policy, enforce=enforce).configured()
    width = max(len(each.rule.id) for each in rules)
    for each in rules:
        severity = each.severity.value if each.severity else each.rule.worst
        tags = " [judge]" * bool(each.rule.ask) + " [locked]" * bool(each.lock)
        emit(f"{each.rule.id:<{width}}  {severity:<7}  {one_line(each.rule.summary)}{tags}\n")
