"""Which repository this is, for the waivers and overrides that name one."""

import os
from fnmatch import fnmatchcase
from typing import NamedTuple

from envlint.errors import EnvlintError
from envlint.language.yaml_values import Map
from envlint.patterns import pattern
from envlint.policy.find import git_root

VARIABLE = "ENVLINT_REPOSITORY"

# A job's own variables come first, since no commit can change them.
_HOST_AND_NAME = (("GITHUB_SERVER_URL", "GITHUB_REPOSITORY"), ("CI_SERVER_URL", "CI_PROJECT_PATH"))
_URL = pattern(r"[\w+]+://(?:[^/]*@)?(?P<host>[^/:]*)(?::\d+)?/?(?P<name>.*)")
_SSH = pattern(r"(?:[^/:]*@)?(?P<host>[^/:]+):(?P<name>.*)")


class Repository(NamedTuple):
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
        return all(map(fnmatchcase, repository, wanted))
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
