"""Read a YAML file. PyYAML is slow to import, and a run with no policy of its own needs none."""

from pathlib import Path
from typing import Any

from envlint.decoding import decode
from envlint.errors import EnvlintError, Location, cause_of

MAX_BYTES = 4 << 20


def read_yaml(path: Path, name: str) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise EnvlintError(cause_of(error), Location(name)) from None
    if len(data) > MAX_BYTES:
        raise EnvlintError(f"larger than the limit of {MAX_BYTES >> 20} MB", Location(name))
    return parse_yaml(decode(data), name)


def parse_yaml(text: str, name: str) -> Any:
    """The file's one document; None if it is empty."""
    from envlint.language.yaml_parser import parse

    return parse(text, name)
