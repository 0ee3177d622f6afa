import click

from envlint.cli.options import policy_options
from envlint.cli.output import emit, tell
from envlint.policy.policy import load_policy
from envlint.text import one_line, plural


@click.command("validate")
@policy_options
def command(policy: str | None, enforce: tuple[str, ...]) -> None:
    """Check a policy and its rules, without linting anything."""
    loaded = load_policy(policy, enforce=enforce)
    for waiver in loaded.waivers:
        if waiver.expired():
            tell(f"{waiver.where}: the waiver of {waiver.rule} expired on {waiver.expires}")
    name = one_line(loaded.layers[-1].source.name)
    emit(f"{name} is valid: {plural(len(loaded.rules), 'rule')}\n")
