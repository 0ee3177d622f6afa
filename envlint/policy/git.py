"""Fetch one revision of a repository, and keep it in the cache for use offline.

The cache holds git's packs, and never the files themselves. git works out the name of each object
in a pack from its content, so nothing in the cache can pass for a commit that it is not.
"""

import atexit
import errno
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from envlint.errors import EnvlintError, cause_of, print_notice
from envlint.paths import cache_dir, writing_temporary_files
from envlint.redaction import redact
from envlint.safe_text import one_line

_TIMEOUT_S = 60
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_REVISION = re.compile(r"\w[\w./+-]*")
# Inside a hook these point at the user's own repository, which git would then change.
_REPOSITORY_VARIABLES = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY)")


class _Refused(Exception):
    """git failed, in these words."""


def checkout(url: str, revision: str, shown_url: str) -> Path:
    """A folder of that revision's files, named for its commit. It lasts as long as the process."""
    if url.startswith("-") or not _REVISION.fullmatch(revision):
        raise EnvlintError(f"'{shown_url}@{revision}' is not a git URL and a revision")
    store = cache_dir("policies") / _digest(url)
    if _COMMIT.fullmatch(revision) and (tree := _from_cache(store, revision)):
        return tree
    last_seen = store / f"{_digest(revision)}.ref"
    try:
        commit, pack = _fetch(url, revision)
        tree = _unpacked(pack, commit)
    except _Refused as refusal:
        commit = last_seen.read_text(errors="replace") if last_seen.is_file() else ""
        if _COMMIT.fullmatch(revision) or not (tree := _from_cache(store, commit)):
            cause = one_line(redact(cause_of(refusal).replace(url, shown_url)))
            raise EnvlintError(f"cannot fetch {shown_url}@{revision}: {cause}") from None
        print_notice(f"cannot reach {shown_url}; using {revision} as cached, at {commit[:12]}")
    except LookupError:
        raise EnvlintError(f"{shown_url} has no revision '{revision}'") from None
    else:
        _keep({store / f"{commit}.pack": pack, last_seen: commit.encode()}, shown_url)
    return tree


def _fetch(url: str, revision: str) -> tuple[str, bytes]:
    """The commit, and a pack of it."""
    folder = _new_repository()
    wanted = revision if _COMMIT.fullmatch(revision) else "FETCH_HEAD"
    try:
        _git(folder, "fetch", "--quiet", "--depth=1", "--", url, revision)
    except _Refused as refusal:
        if not re.search("couldn't find remote ref|not our ref|unadvertised", str(refusal)):
            raise
        # A server hands out no commit by a short name, so look through its history.
        _git(folder, "fetch", "--quiet", "--tags", "--", url, "+refs/heads/*:refs/remotes/all/*")
        wanted = revision
    try:
        commit = _git(folder, "rev-parse", "--verify", f"{wanted}^{{commit}}").decode().strip()
    except _Refused:
        raise LookupError from None
    objects = _git(folder, "rev-list", "--objects", "--no-walk", commit)
    return commit, _git(folder, "pack-objects", "--quiet", "--stdout", given=objects)


def _from_cache(store: Path, commit: str) -> Path | None:
    with suppress(_Refused, OSError):
        if _COMMIT.fullmatch(commit):
            return _unpacked((store / f"{commit}.pack").read_bytes(), commit)
    return None


def _unpacked(pack: bytes, commit: str) -> Path:
    tree = _scratch() / commit
    if not tree.is_dir():
        folder = _new_repository()
        _git(folder, "index-pack", "--stdin", given=pack)
        _git(folder, "-c", "core.symlinks=false", "read-tree", "--reset", "-u", commit)
        (folder / ".git").rename(f"{folder}.git")
        folder.rename(tree)
    return tree


def _keep(files: dict[Path, bytes], shown_url: str) -> None:
    """A half-written pack does no harm, since it will not unpack."""
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.is_file() or path.read_bytes() != content:
                path.write_bytes(content)
        except OSError as error:
            print_notice(
                f"cannot keep {shown_url} for use offline, since {path.parent} cannot be "
                f"written: {cause_of(error)}; set ENVLINT_CACHE_DIR to a folder that can"
            )
            return


@cache
def _scratch() -> Path:
    with writing_temporary_files():
        folder = tempfile.mkdtemp(prefix="envlint-policies-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _new_repository() -> Path:
    with writing_temporary_files():
        folder = Path(tempfile.mkdtemp(dir=_scratch()))
    _git(folder, "init", "--quiet", "--template=")
    return folder


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    environment = {k: v for k, v in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(k)}
    # Other transports, such as ext::, run a command that the URL names.
    environment |= {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
    environment |= {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    try:
        done = subprocess.run(
            ["git", "-c", f"core.hooksPath={os.devnull}", *arguments],
            cwd=folder,
            env=environment,
            input=given,
            capture_output=True,
            timeout=_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise _Refused(f"no answer in {_TIMEOUT_S} s") from None
    except FileNotFoundError:
        raise _Refused("git is not installed") from None
    said = done.stderr.decode(errors="replace")
    if done.returncode and os.strerror(errno.ENOSPC) in said:
        with writing_temporary_files():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if done.returncode:
        raise _Refused(said.strip().partition("\n")[0].removeprefix("fatal: "))
    return done.stdout


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
