import re
from pathlib import Path

import click

from envlint.cli.output import emit
from envlint.cli.schema import schema_text
from envlint.errors import EnvlintError, Location
from envlint.language.validation import read_yaml, validated
from envlint.paths import PACKAGE, replacing
from envlint.policy.catalogue import built_in
from envlint.policy.policy import load_policy
from envlint.policy.repository import FILE_NAMES
from envlint.policy.rules import check_id

_TEMPLATES = PACKAGE / "templates"
_SCHEMAS = Path(".envlint")
_LOADS_RULES = "rule_dirs: [./rules]"


@click.command("init")
@click.option(
    "--rule",
    metavar="CHECK/NAME",
    help="Also write a rule with tests, and make the policy load it.",
)
def command(rule: str | None) -> None:
    """Write a commented .envlint.yaml here. Nothing is overwritten."""
    policy = next(filter(Path.exists, map(Path, FILE_NAMES)), None)
    if policy and not rule:
        raise EnvlintError("it already exists, and was left as it is", Location(str(policy)))
    if rule:
        check_id(rule, Location("--rule"))
        if any(each.id == rule for each in built_in().rules):
            raise EnvlintError(
                f"{rule} is built in, and the template would replace it; choose another id"
            )
        content = validated(read_yaml(policy, str(policy)), "policy", str(policy)) if policy else {}
        folders = content.get("rule_dirs") or ["rules"]
        _write(Path(folders[0], f"{rule}.yaml"), "rule")
        if policy and not content.get("rule_dirs"):
            _add_rule_dirs(policy, rule)
    if not policy:
        _write(Path(FILE_NAMES[0]), "policy", uncomment="rule_dirs:" if rule else "")


def _add_rule_dirs(policy: Path, rule: str) -> None:
    """One line is added or uncommented, and the rest of the file stays as it is."""
    try:
        before = policy.read_bytes().decode()
        newline = "\r\n" if "\r\n" in before else "\n"
        after, found = re.subn(f"(?m)^# {re.escape(_LOADS_RULES)}", _LOADS_RULES, before, count=1)
        added = f"{before.removesuffix(newline)}{newline}{_LOADS_RULES}{newline}"
        _replace(policy, after if found else added)
        try:
            load_policy(policy)
        except EnvlintError:
            _replace(policy, before)
            raise
    except (EnvlintError, UnicodeDecodeError) as error:
        message = f"{rule} will not run until this file has `{_LOADS_RULES}`, which fails: {error}"
        raise EnvlintError(message, Location(str(policy))) from None
    emit(f"added to {policy}:  {_LOADS_RULES}\n")


def _write(path: Path, kind: str, uncomment: str = "") -> None:
    if path.exists() or path.is_symlink():
        raise EnvlintError("it already exists, and was left as it is", Location(str(path)))
    content = (_TEMPLATES / f"{kind}.yaml").read_text(encoding="utf-8")
    files = {
        path: content.replace(f"# {uncomment}", uncomment) if uncomment else content,
        # Editors cannot read a schema out of an installed package, so they get a copy.
        _SCHEMAS / f"{kind}.schema.json": schema_text(kind),
    }
    for target, text in files.items():
        if not target.exists():
            _replace(target, text)
            emit(f"wrote {target}\n")


def _replace(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)
