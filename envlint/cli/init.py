"""The commands that help to write envlint's files: starters, and their JSON Schemas."""

import re
from collections.abc import Callable
from pathlib import Path

import click

from envlint.cli.output import emit
from envlint.engine.results import Report
from envlint.errors import EnvlintError, Location
from envlint.facts.document import document_schema
from envlint.language.yaml_files import load_schema, read_yaml, validated
from envlint.paths import PACKAGE, replacing
from envlint.policy.catalogue import built_in
from envlint.policy.policy import load_policy
from envlint.policy.repository import FILE_NAMES
from envlint.policy.rules import check_id
from envlint.records import Schema, schema_of
from envlint.safe_text import to_json

_TEMPLATES = PACKAGE / "templates"
_SCHEMA_FOLDER = Path(".envlint")
_LOADS_RULES = "rule_dirs: [./rules]"

_SCHEMAS: dict[str, Callable[[], Schema]] = {
    "policy": lambda: load_schema("policy"),
    "rule": lambda: load_schema("rule"),
    "check": lambda: load_schema("check"),
    "shared": lambda: load_schema("shared"),
    "mapping": lambda: load_schema("mapping"),
    "accepted": lambda: load_schema("accepted"),
    "facts": document_schema,
    "report": lambda: schema_of(Report),
}


@click.command("init")
@click.option(
    "--rule",
    metavar="CHECK/NAME",
    help="Also write a rule with tests, and make the policy load it.",
)
def init_command(rule: str | None) -> None:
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
        _write(Path(FILE_NAMES[0]), "policy", loads_rules=bool(rule))


def _add_rule_dirs(policy: Path, rule: str) -> None:
    """One line is added or uncommented, and the rest of the file stays as it is."""
    try:
        before = policy.read_bytes().decode()
        newline = "\r\n" if "\r\n" in before else "\n"
        after, found = re.subn(f"(?m)^# {re.escape(_LOADS_RULES)}", _LOADS_RULES, before, count=1)
        added = f"{before.removesuffix(newline)}{newline}{_LOADS_RULES}{newline}"
        _save(policy, after if found else added)
        try:
            load_policy(policy)
        except EnvlintError:
            _save(policy, before)
            raise
    except (EnvlintError, UnicodeDecodeError) as error:
        message = f"{rule} will not run until this file has `{_LOADS_RULES}`, which fails: {error}"
        raise EnvlintError(message, Location(str(policy))) from None
    emit(f"added to {policy}:  {_LOADS_RULES}\n")


def _write(path: Path, kind: str, loads_rules: bool = False) -> None:
    if path.exists() or path.is_symlink():
        raise EnvlintError("it already exists, and was left as it is", Location(str(path)))
    content = (_TEMPLATES / f"{kind}.yaml").read_text(encoding="utf-8")
    files = {
        path: content.replace(f"# {_LOADS_RULES}", _LOADS_RULES) if loads_rules else content,
        # Editors cannot read a schema out of an installed package, so they get a copy.
        _SCHEMA_FOLDER / f"{kind}.schema.json": schema_text(kind),
    }
    for target, text in files.items():
        if not target.exists():
            _save(target, text)
            emit(f"wrote {target}\n")


def _save(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)


def schema_text(name: str) -> str:
    return to_json({"$schema": "http://json-schema.org/draft-07/schema#"} | _SCHEMAS[name]())


@click.command("schema")
@click.argument("name", type=click.Choice(list(_SCHEMAS), case_sensitive=False))
def schema_command(name: str) -> None:
    """Print the JSON Schema of a file format."""
    emit(schema_text(name))


@click.command("skill")
def skill_command() -> None:
    """Print a SKILL.md that makes a coding agent the judge."""
    emit((Path(__file__).parent / "SKILL.md").read_text(encoding="utf-8"))
