from pathlib import Path

import click

from envlint.atomic_write import replacing
from envlint.cli.output import emit
from envlint.cli.schema import schema_text
from envlint.errors import EnvlintError, Location
from envlint.paths import PACKAGE
from envlint.policy.find import FILE_NAMES
from envlint.policy.policy import load_policy
from envlint.policy.rules import check_id

_TEMPLATES = PACKAGE / "templates"
_SCHEMAS = Path(".envlint")


@click.command("init")
@click.option("--rule", metavar="CHECK/NAME", help="Also write a rule with tests, under rules/.")
def command(rule: str | None) -> None:
    """Write a commented .envlint.yaml here. Nothing is overwritten."""
    policy = next(filter(Path.exists, map(Path, FILE_NAMES)), None)
    if policy and not rule:
        raise EnvlintError("it already exists, and was left as it is", Location(str(policy)))
    if rule:
        check_id(rule, Location("--rule"))
        _write(Path("rules", f"{rule}.yaml"), "rule")
    if not policy:
        _write(Path(FILE_NAMES[0]), "policy", uncomment="rule_dirs:" if rule else "")
    elif rule not in load_policy(policy).rules:
        emit(f"To use it, add this line to {policy}:  rule_dirs: [./rules]\n")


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
