"""The file of accepted findings: those that a project has today, and that do not fail it."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from envlint.errors import Location
from envlint.language.yaml_files import parse_scalar, read_yaml, validated
from envlint.policy.rules import RANK, Severity
from envlint.records import Record

FILE_NAME = ".envlint-accepted.yaml"

_HEADING = """\
# Findings that stay in envlint's reports, and do not fail. A new or more severe one does.
# `envlint accept` writes this file. It keeps an entry's `reason`, and no comment.
version: 1
accepted:"""


class Key(Record, order=True):
    """What stays the same when an environment is run again."""

    environment: str
    rule: str
    subject: str


class Entry(Record):
    environment: str
    rule: str
    subject: str
    severity: Severity
    reason: str = ""
    where: Location | None = None

    @property
    def key(self) -> Key:
        return key_of(self.environment, self.rule, self.subject)

    @property
    def label(self) -> str:
        subject = f" ({self.subject})" if self.subject else ""
        return f"{self.severity} {self.rule}{subject} in {self.environment}"


class AcceptedFile(Record):
    name: str  # its path from the working folder
    folder: Path
    entries: Mapping[Key, Entry]


def same_name(environment: str) -> str:
    """verifiers takes my_env and my-env for one environment."""
    return environment.strip().lower().replace("_", "-")


def key_of(environment: str, rule: str, subject: str | None) -> Key:
    return Key(same_name(environment), rule, subject or "")


def read_accepted(name: str) -> AcceptedFile:
    path = Path(name)
    content = read_yaml(path, name) if path.exists() else None
    listed = validated(content, "accepted", name).get("accepted", ()) if content else ()
    entries = [
        Entry(
            each["environment"].strip(),
            each["rule"].strip().lower(),
            str(each.get("subject", "")),
            each["severity"],
            each.get("reason", "").strip(),
            each.where,
        )
        for each in listed
    ]
    return AcceptedFile(name, path.parent.resolve(), most_severe(entries))


def most_severe(entries: Iterable[Entry]) -> dict[Key, Entry]:
    """One entry for each key. A merge of two branches may well leave two."""
    return {each.key: each for each in sorted(entries, key=lambda each: RANK[each.severity])}


def as_yaml(entries: Iterable[Entry]) -> str:
    """Sorted, and a line each, so that a change is easy to review and to merge."""
    lines = [_HEADING]
    for entry in sorted(entries, key=lambda each: each.key):
        values = entry._replace(where=None)._asdict()
        pairs = (f"{name}: {_scalar(value)}" for name, value in values.items() if value)
        lines.append(f"  - {{{', '.join(pairs)}}}")
    return "\n".join(lines) + "\n"


def _scalar(text: str) -> str:
    if re.fullmatch(r"[A-Za-z][\w./-]*", text, re.ASCII) and parse_scalar(text) == text:
        return text
    return "'" + " ".join(text.splitlines()).replace("'", "''") + "'"
