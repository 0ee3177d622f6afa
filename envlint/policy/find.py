"""Find policy files: those above a folder, or all that a repository holds."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from envlint.decoding import encoding_of
from envlint.errors import EnvlintError
from envlint.language.validation import load_schema
from envlint.patterns import pattern

FILE_NAMES = (".envlint.yaml", ".envlint.yml")

_TOP_KEY = pattern(r"^[\"']?([\w-]+)[\"']?:", re.MULTILINE)
# Other linters' files have `extends` and `rules` too, but none of these.
_ONLY_OURS = pattern(
    r"^version: *1\s|^(rule_dirs|define|waivers|measure):|envlint:\w"
    r"|/[\w-]+[\"']?:[\s{]*(params|severity|locked):",
    re.MULTILINE,
)


def discover() -> str | None:
    return next(policies_above(Path.cwd()), None)


def policies_above(start: Path) -> Iterator[str]:
    """The policy of this folder and of each above it, nearest first."""
    for folder in folders_up(start):
        found = [os.path.relpath(folder / name) for name in FILE_NAMES if (folder / name).exists()]
        if len(found) > 1:
            raise EnvlintError(f"both {' and '.join(found)} exist; keep one")
        yield from found


def folders_up(start: Path) -> Iterator[Path]:
    """As far as the git root, if there is one."""
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return


def git_root() -> Path | None:
    *_, top = folders_up(Path.cwd())
    return top if (top / ".git").exists() else None


def tracked_policies() -> list[str]:
    import subprocess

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
    from difflib import get_close_matches

    # What cannot be read cannot be ruled out, and loading it will say why.
    if path.name in FILE_NAMES or not os.access(path, os.R_OK):
        return True
    data = path.read_bytes()
    text = data.decode(encoding_of(data), "replace")
    if not _ONLY_OURS.search(text):
        return False
    keys, known = _TOP_KEY.findall(text), list(load_schema("policy")["properties"])
    return sum(bool(get_close_matches(key, known, cutoff=0.8)) for key in keys) > len(keys) / 2
