"""Run the installed vf-eval with the flags that suit its release, or play scripted rollouts."""

import asyncio
import re
import signal
import sys
from importlib import metadata

from .job import Job
from .legacy import playable_legacy_env, prepare_legacy_run
from .play import serve
from .scratch import Scratch
from .v1 import before_each_episode, playable_v1_env, prepare_v1_run

_OLDEST_VERIFIERS = (0, 1, 14)
# envlint sets these itself: they decide what the cache records about the run, or where it is saved.
_RESERVED = (
    "--model",
    "--api-base-url",
    "--api-key-var",
    "--num-examples",
    "--rollouts-per-example",
    "--env-args",
    "--num-rollouts",
    "--group-size",
    "--max-concurrent",
    "--output-dir",
    "--resume",
    "--clean",
    "--dry-run",
    "--select.limit",
    "--select.n",
    "--client.base-url",
    "--client.api-key-var",
    "--run.dir",
    "--env.taskset.id",
)
# A short flag may follow switches and have its value attached, as in -vr4.
_RESERVED_SHORT = re.compile(r"-[vNsiHfdA]*([mbknrcoaR])")


def run(job: Job, scratch: Scratch) -> None:
    verifiers = _installed_verifiers()
    if reserved := next(filter(None, map(_as_reserved, job.flag_names)), None):
        sys.exit(
            f"envlint sets vf-eval's {reserved} itself; use envlint's own flags, before the --"
        )
    (command,) = verifiers.entry_points.select(name="vf-eval")
    is_v1 = command.module.startswith("verifiers.v1")
    scratch.enter()
    if job.socket:
        # asyncio would replace the default handler with one that cannot interrupt a hung grader.
        signal.signal(signal.SIGINT, lambda *given: signal.default_int_handler(*given))
        load = playable_v1_env if is_v1 else playable_legacy_env
        asyncio.run(serve(job, load(job), scratch))
        return
    arguments = prepare_v1_run(job) if is_v1 else prepare_legacy_run(job)
    if is_v1:
        before_each_episode(scratch.drop_links)
    else:
        scratch.drop_links()
    sys.argv = ["vf-eval", *arguments]
    command.load()()


def _installed_verifiers() -> metadata.Distribution:
    try:
        verifiers = metadata.distribution("verifiers")
    except metadata.PackageNotFoundError:
        sys.exit(
            f"verifiers is not installed for {sys.executable}; install envlint with its extra "
            "(`pip install '.[verifiers]'` in its folder), or point --python at the venv that "
            "holds the environment"
        )
    print(f"envlint: verifiers {verifiers.version}")
    if tuple(map(int, re.findall(r"\d+", verifiers.version)[:3])) < _OLDEST_VERIFIERS:
        sys.exit(f"verifiers {verifiers.version} is too old to drive; install 0.1.14 or later")
    return verifiers


def _as_reserved(flag: str) -> str | None:
    """The reserved flag that vf-eval would read this one as, since it accepts abbreviations."""
    if short := _RESERVED_SHORT.match(flag):
        return f"-{short[1]}"
    if not flag.strip("-"):
        return None
    return next((each for each in _RESERVED if each.startswith(flag)), None)
