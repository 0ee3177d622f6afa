"""The repository that is linted: which one it is, and the policy files that it holds."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from envlint.errors import EnvlintError
from envlint.language.yaml_files import Map, load_schema
from envlint.patterns import pattern
from envlint.readers.files import decode
from envlint.records import Record

FILE_NAMES = (".envlint.yaml", ".envlint.yml")

_TOP_KEY = pattern(r"^[\"']?([\w-]+)[\"']?:", re.MULTILINE)
# Other linters' files have `extends` and `rules` too, but none of these.
_ONLY_OURS = pattern(
    r"^version: *1\s|^(rule_dirs|define|waivers|measure):|envlint:\w"
    r"|/[\w-]+[\"']?:[\s{]*(params|severity|locked):",
    re.MULTILINE,
)


VARIABLE = "ENVLINT_REPOSITORY"

# A job's own variables come first, since no commit can change them.
_HOST_AND_NAME = (("GITHUB_SERVER_URL", "GITHUB_REPOSITORY"), ("CI_SERVER_URL", "CI_PROJECT_PATH"))
_URL = pattern(r"[\w+]+://(?:[^/]*@)?(?P<host>[^/:]*)(?::\d+)?/?(?P<name>.*)")
_SSH = pattern(r"(?:[^/:]*@)?(?P<host>[^/:]+):(?P<name>.*)")


class Repository(Record):
    host: str  # empty where it is not known
    name: str

    def __str__(self) -> str:
        return f"{self.host}/{self.name}".removeprefix("/")


def this_repository() -> Repository | None:
    for host, name in _HOST_AND_NAME:
        if os.environ.get(name):
            return _parse(os.environ[name])._replace(host=_parse(os.environ.get(host, "")).host)
    found = _parse(os.environ.get(VARIABLE) or _origin())
    return found if found.name else None


def is_for(entry: Map, repository: Repository | None) -> bool:
    """Whether a waiver or an override applies in this repository."""
    if "repository" not in entry:
        return True
    wanted = [_parse(each) for each in entry["repository"]]
    if not all("/" in str(each) for each in wanted):
        message = "write a repository as OWNER/NAME, such as acme/maths, or as its URL"
        raise EnvlintError(message, entry.at("repository"))
    return repository is not None and any(_matches(repository, each) for each in wanted)


def _matches(repository: Repository, wanted: Repository) -> bool:
    if wanted.host and repository.host:
        return fnmatchcase(repository.host, wanted.host) and fnmatchcase(
            repository.name, wanted.name
        )
    # With no scheme before it, a host cannot be told from a group.
    return any(fnmatchcase(each, wanted.name) for each in (repository.name, str(repository)))


def _parse(written: str) -> Repository:
    """The same for each of a repository's addresses, and without any credentials."""
    text = written.strip().lower()
    found = _URL.fullmatch(text) or _SSH.fullmatch(text)
    host, name = found.groups() if found else ("", text)
    return Repository(host, name.strip("/").removesuffix(".git"))


def _origin() -> str:
    import subprocess

    if (root := git_root()) is None:
        return ""
    command = ["git", "config", "--get", "remote.origin.url"]
    try:
        return os.fsdecode(subprocess.run(command, cwd=root, capture_output=True).stdout)
    except OSError:
        return ""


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
    text = decode(path.read_bytes())
    if not _ONLY_OURS.search(text):
        return False
    keys, known = _TOP_KEY.findall(text), list(load_schema("policy")["properties"])
    return sum(bool(get_close_matches(key, known, cutoff=0.8)) for key in keys) > len(keys) / 2
