import os
import re
import subprocess
from difflib import get_close_matches
from pathlib import Path

import click

from envlint.cli.options import policy_options
from envlint.cli.output import emit, tell
from envlint.cli.test import own_rules, run_tests
from envlint.errors import EnvlintError
from envlint.language.validation import load_schema
from envlint.policy.policy import DEFAULT, FILE_NAMES, Policy, discover, load_policy
from envlint.text import encoding_of, one_line, plural

_TOP_KEY = re.compile(r"^[\"']?([\w-]+)[\"']?:", re.MULTILINE)
# Other linters' files have `extends` and `rules` too, but none of these.
_ONLY_OURS = re.compile(
    r"^version: *1\s|^(rule_dirs|define|waivers):|envlint:\w"
    r"|/[\w-]+[\"']?:[\s{]*(params|severity|locked):",
    re.MULTILINE,
)


@click.command("validate")
@policy_options
@click.option(
    "--all", "every", is_flag=True, help="Also check each policy that git tracks below this folder."
)
@click.option("--test", is_flag=True, help="Also run the tests of the policies' own rules.")
def command(policy: str | None, enforce: tuple[str, ...], every: bool, test: bool) -> int:
    """Check a policy and its rules, without linting anything."""
    names = [*filter(None, [policy or discover()]), *(_tracked_policies() if every else ())]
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
        tell(message)
    for each in valid:
        name = one_line(each.layers[-1].source.name)
        emit(f"{name} is valid: {plural(len(each.rules), 'rule')}\n")
    rules = {(rule.id, rule.where): rule for each in valid for rule in own_rules(each)}
    failed = run_tests(rules.values()) if test and rules else 0
    return 2 if messages else failed


def _tracked_policies() -> list[str]:
    try:
        listing = subprocess.run(
            ["git", "ls-files", "-z", "--", ":(icase)*.yaml", ":(icase)*.yml"],
            capture_output=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError):
        raise EnvlintError("--all needs git, and must be run in a git repository") from None
    names = os.fsdecode(listing.stdout).split("\0")
    return [name for name in names if Path(name).is_file() and _is_policy(Path(name))]


def _is_policy(path: Path) -> bool:
    """Told from its text, since a policy that does not parse is the one that must be found."""
    # What cannot be read cannot be ruled out, and loading it will say why.
    if path.name in FILE_NAMES or not os.access(path, os.R_OK):
        return True
    data = path.read_bytes()
    text = data.decode(encoding_of(data), "replace")
    if not _ONLY_OURS.search(text):
        return False
    keys, known = _TOP_KEY.findall(text), list(load_schema("policy")["properties"])
    return sum(bool(get_close_matches(key, known, cutoff=0.8)) for key in keys) > len(keys) / 2
