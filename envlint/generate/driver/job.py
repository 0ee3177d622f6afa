"""What envlint asks the driver to run. It is sent as one line of JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

SESSION_HEADER = "X-Session-ID"  # tells one rollout's requests from another's


class Channel(TypedDict):
    """How scripted rollouts are asked for, and where their replies come from."""

    socket: int  # a file descriptor
    model_url: str
    spread: bool  # take `samples` tasks from all over the data set, and not all of them in order


@dataclass(frozen=True, kw_only=True)
class Job:
    env: str
    env_args: Mapping[str, Any]
    endpoint: str | None
    key_variable: str  # the name of the environment variable that holds the API key
    model: str | None
    samples: int
    rollouts: int
    max_tokens: int | None  # None keeps the environment's own cap, and 0 removes it
    cap_name: str | None  # what the endpoint calls the cap; None leaves that to vf-eval
    temperature: float | None
    max_concurrent: int
    user_flags: Sequence[str]  # the words after `--`, which are passed on to vf-eval
    allow_remote: bool
    output_dir: str
    scratch_dir: str  # empty; the environment runs in a copy of the working folder, below it
    resume_dir: str | None
    grace_s: float  # how long vf-eval may take to clean up after it is told to stop
    channel: Channel | None = None  # given, the driver plays rollouts and vf-eval is not run
