"""Which repository this is, for the waivers and overrides that name one."""

import os
import re
from fnmatch import fnmatchcase

from envlint.errors import EnvlintError
from envlint.language.yaml_values import Map
from envlint.policy.find import git_root

# A job's own variables come first, since no commit can change them.
_HOST_AND_NAME = (("GITHUB_SERVER_URL", "GITHUB_REPOSITORY"), ("CI_SERVER_URL", "CI_PROJECT_PATH"))
VARIABLE = "ENVLINT_REPOSITORY"


def this_repository() -> str | None:
    """As HOST/OWNER/NAME, or OWNER/NAME where the host is not known."""
    for host, name in _HOST_AND_NAME:
        if os.environ.get(name):
            return _tidy(f"{os.environ.get(host, '')}/{os.environ[name]}")
    return _tidy(os.environ.get(VARIABLE) or _origin()) or None


def is_for(entry: Map, repository: str | None) -> bool:
    """Whether a waiver or an override applies in this repository."""
    if "repository" not in entry:
        return True
    wanted = [_tidy(each) for each in entry["repository"]]
    if not all("/" in each for each in wanted):
        message = "write a repository as OWNER/NAME, such as acme/maths, or as its URL"
        raise EnvlintError(message, entry.at("repository"))
    return repository is not None and any(_is_same(repository, each) for each in wanted)


def _is_same(repository: str, wanted: str) -> bool:
    (host, name), (wanted_host, wanted_name) = _split(repository), _split(wanted)
    return fnmatchcase(name, wanted_name) and (host == wanted_host or not (host and wanted_host))


def _split(repository: str) -> tuple[str, str]:
    first, _, rest = repository.partition("/")
    return (first, rest) if "." in first and "/" in rest else ("", repository)


def _tidy(written: str) -> str:
    """The same words for each of a repository's addresses, without any credentials."""
    text = re.sub(r"^([\w+]+://)?([^/]*@)?", "", written.strip().lower())
    text = re.sub(r"^([^/:]+):(\d+/)?", r"\1/", text)
    return text.strip("/").removesuffix(".git")


def _origin() -> str:
    import subprocess

    if (root := git_root()) is None:
        return ""
    command = ["git", "config", "--get", "remote.origin.url"]
    try:
        return os.fsdecode(subprocess.run(command, cwd=root, capture_output=True).stdout)
    except OSError:
        return ""
