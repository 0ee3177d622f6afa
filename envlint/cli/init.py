import re
from pathlib import Path

import click

from envlint.atomic_write import replacing
from envlint.cli.output import emit
from envlint.cli.schema import schema_text
from envlint.errors import EnvlintError, Location
from envlint.language.strict_yaml import read_yaml
from envlint.language.validation import validated
from envlint.paths import PACKAGE
from envlint.policy.find import FILE_NAMES
from envlint.policy.policy import load_policy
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
        content = validated(read_yaml(policy, str(policy)), "policy", str(policy)) if policy else {}
        folders = content.get("rule_dirs") or ["rules"]
        _write(Path(folders[0], f"{rule}.yaml"), "rule")
        if policy and not content.get("rule_dirs"):
            _add_rule_dirs(policy, rule)
    if not policy:
        _write(Path(FILE_NAMES[0]), "policy", uncomment="rule_dirs:" if rule else "")


def _add_rule_dirs(policy: Path, rule: str) -> None:
    """One line is added or uncommented, and the rest of the file stays byte for byte."""
    before = policy.read_bytes()
    newline = b"\r\n" if b"\r\n" in before else b"\n"
    line = _LOADS_RULES.encode()
    after, found = re.subn(rb"(?m)^# " + re.escape(line), line, before, count=1)
    if not found:
        after = before.removesuffix(newline) + newline + line + newline
    try:
        policy.write_bytes(after)
        load_policy(policy)
    except (EnvlintError, OSError) as error:
        if policy.read_bytes() != before:
            policy.write_bytes(before)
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
            with replacing(target) as file:
                file.write(text)
            emit(f"wrote {target}\n")
