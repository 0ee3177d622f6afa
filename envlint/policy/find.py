"""Find policy files: the nearest one, or all that a repository holds."""

import os
import re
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
    top = git_root()
    for folder in (Path.cwd(), *Path.cwd().parents):
        found = [os.path.relpath(folder / name) for name in FILE_NAMES if (folder / name).exists()]
        if len(found) > 1:
            raise EnvlintError(f"both {' and '.join(found)} exist; keep one")
        if found or folder == top:
            return next(iter(found), None)
    return None


def git_root() -> Path | None:
    return next((f for f in (Path.cwd(), *Path.cwd().parents) if (f / ".git").exists()), None)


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
