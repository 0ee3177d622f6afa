"""The vf-eval flags that the user wrote after `--`."""

import re
import sys

from .job import Job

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


def refuse_reserved_flags(job: Job) -> None:
    for flag in _flag_names(job):
        if reserved := _as_reserved(flag):
            sys.exit(
                f"envlint sets vf-eval's {reserved} itself; use envlint's own flags, before the --"
            )


def is_set_by_user(job: Job, setting: str) -> bool:
    """Whether a flag names this dotted setting, or one nested inside it."""
    return any(f"{flag}.".startswith(f"{flag_for(setting)}.") for flag in _flag_names(job))


def flag_for(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def _flag_names(job: Job) -> list[str]:
    flags = [word for word in job.user_flags if word.startswith("-")]
    return [flag.partition("=")[0].replace("_", "-") for flag in flags]


def _as_reserved(flag: str) -> str | None:
    """The reserved flag that vf-eval would read this one as, since it accepts abbreviations."""
    if short := _RESERVED_SHORT.match(flag):
        return f"-{short[1]}"
    if not flag.strip("-"):
        return None
    return next((each for each in _RESERVED if each.startswith(flag)), None)
