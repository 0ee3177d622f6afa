from collections.abc import Callable

import click

from envlint.cli.output import emit
from envlint.engine.results import Report
from envlint.facts.document import document_schema
from envlint.language.validation import load_schema
from envlint.records import Schema, schema_of
from envlint.safe_text import to_json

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


def schema_text(name: str) -> str:
    return to_json({"$schema": "http://json-schema.org/draft-07/schema#"} | _SCHEMAS[name]())


@click.command("schema")
@click.argument("name", type=click.Choice(list(_SCHEMAS), case_sensitive=False))
def command(name: str) -> None:
    """Print the JSON Schema of a file format."""
    emit(schema_text(name))
