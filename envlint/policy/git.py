"""Fetch one revision of a repository into the cache, where it stays usable offline."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from envlint.atomic_write import replacing
from envlint.errors import EnvlintError, cause_of, print_notice
from envlint.paths import cache_dir
from envlint.safe_text import one_line, redact

_TIMEOUT_S = 60
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_REVISION = re.compile(r"\w[\w./+-]*")
# Inside a hook these point at the user's own repository, which git would then change.
_REPOSITORY_VARIABLES = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY)")


class _Refused(Exception):
    """git failed, in these words."""


def checkout(url: str, revision: str, shown_url: str) -> Path:
    """The folder of that revision's files, named for its commit."""
    if url.startswith("-") or not _REVISION.fullmatch(revision):
        raise EnvlintError(f"'{shown_url}@{revision}' is not a git URL and a revision")
    store = cache_dir("policies") / _digest(url)
    if _COMMIT.fullmatch(revision) and (store / revision).is_dir():
        return store / revision
    last_seen = store / f"{_digest(revision)}.ref"
    try:
        store.mkdir(parents=True, exist_ok=True)
        commit = _fetch(url, revision, store)
    except (_Refused, OSError) as error:
        cause = one_line(redact(cause_of(error).replace(url, shown_url)))
        commit = last_seen.read_text() if last_seen.is_file() else "none"
        if not (store / commit).is_dir():
            raise EnvlintError(f"cannot fetch {shown_url}@{revision}: {cause}") from None
        print_notice(f"cannot reach {shown_url}; using {revision} as cached, at {commit[:12]}")
    except LookupError:
        raise EnvlintError(f"{shown_url} has no revision '{revision}'") from None
    else:
        with replacing(last_seen) as file:
            file.write(commit)
    return store / commit


def _fetch(url: str, revision: str, store: Path) -> str:
    with tempfile.TemporaryDirectory(dir=store) as scratch:
        tree = Path(scratch, "tree")
        tree.mkdir()
        _git(tree, "init", "--quiet", "--template=")
        wanted = "FETCH_HEAD"
        try:
            _git(tree, "fetch", "--quiet", "--depth=1", "--", url, revision)
        except _Refused as refusal:
            if not re.search("couldn't find remote ref|not our ref|unadvertised", str(refusal)):
                raise
            # A server hands out no commit by a short name, so look through its history.
            _git(tree, "fetch", "--quiet", "--tags", "--", url, "+refs/heads/*:refs/remotes/all/*")
            wanted = revision
        try:
            commit = _git(tree, "rev-parse", "--verify", f"{wanted}^{{commit}}")
        except _Refused:
            raise LookupError from None
        if not (store / commit).is_dir():
            _git(tree, "-c", "core.symlinks=false", "checkout", "--quiet", "--detach", commit)
            shutil.rmtree(tree / ".git")
            try:
                tree.rename(store / commit)
            except OSError:
                if not (store / commit).is_dir():  # Otherwise another envlint got there first.
                    raise
    return commit


def _git(folder: Path, *arguments: str) -> str:
    environment = {k: v for k, v in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(k)}
    # Other transports, such as ext::, run a command that the URL names.
    environment |= {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
    environment |= {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    try:
        done = subprocess.run(
            ["git", "-c", f"core.hooksPath={os.devnull}", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise _Refused(f"no answer in {_TIMEOUT_S} s") from None
    except FileNotFoundError:
        raise _Refused("git is not installed") from None
    if done.returncode:
        raise _Refused(done.stderr.strip().partition("\n")[0].removeprefix("fatal: "))
    return done.stdout.strip()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
