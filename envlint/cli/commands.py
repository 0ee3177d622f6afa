"""The command group. A command's module is imported only when it is run."""

import io
import sys
from importlib import import_module

import click

from envlint.safe_text import safe_lines
from envlint.version import __version__

_COMMANDS = {
    "check": "check:check_command",
    "probe": "probe:command",
    "audit": "audit:audit_command",
    "rescore": "rescore:command",
    "watch": "watch:command",
    "accept": "accept:command",
    "rollouts": "audit:rollouts_command",
    "demo": "check:demo_command",
    "rules": "policies:rules_command",
    "explain": "policies:explain_command",
    "facts": "facts:command",
    "skill": "init:skill_command",
    "init": "init:init_command",
    "validate": "policies:validate_command",
    "test": "policies:test_command",
    "schema": "init:schema_command",
}
NAMES = tuple(_COMMANDS)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name.lower() not in _COMMANDS:
            return None
        module, function = _COMMANDS[cmd_name.lower()].split(":")
        command: click.Command = getattr(import_module(f"envlint.cli.{module}"), function)
        return command


@click.group("envlint", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="envlint %(version)s")
def _envlint() -> None:
    """Lint a reinforcement-learning environment before, during or after training.

    Exit codes: 0 fine, 1 findings, 2 bad input, policy or usage, 3 a bug, 130 interrupted.
    """


def invoke(arguments: list[str]) -> int:
    try:
        with _envlint.make_context("envlint", arguments) as context:
            return _envlint.invoke(context) or 0
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show(shown := io.StringIO())
        sys.stderr.write(safe_lines(shown.getvalue()))  # It quotes the arguments.
        return click.UsageError.exit_code
