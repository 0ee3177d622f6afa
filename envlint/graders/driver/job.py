"""What envlint asks the driver to run, and how the driver says why it stopped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

SESSION_HEADER = "X-Session-ID"  # tells one rollout's requests from another's
# The v1 runtime hides variables with API_KEY in their name from the programs that it starts.
KEY_VARIABLE = "ENVLINT_API_KEY"
HOSTED_JUDGE = "envlint: it may ask a judge at the user's own endpoint"  # a line of the log
_CAP_NAMES = ("max_tokens", "max_completion_tokens")

Json = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Job:
    """It is sent as one line of JSON."""

    module: str  # of the driver, whose `run(job, scratch)` does the job
    name: str  # of the grader or the environment
    env_args: Mapping[str, Any] = field(default_factory=dict)
    user_flags: Sequence[str] = ()  # the words after `--`, which are passed on to vf-eval
    allow_remote: bool = False
    endpoint: str | None = None
    max_concurrent: int = 1
    memory_gb: float  # that it may take, beyond what it has once it is loaded
    output_dir: str
    scratch_dir: str  # empty; the grader runs in a copy of the working folder, below it
    grace_s: float  # how long it may take to clean up after it is told to stop

    socket: int | None = None  # given, the driver answers requests on this file descriptor
    settings: Json = field(default_factory=dict)  # whatever else its module needs
    model_url: str | None = None  # where scripted replies come from

    model: str = "scripted"
    samples: int = 1
    rollouts: int = 1
    max_tokens: int | None = None  # None keeps the environment's own cap, and 0 removes it
    cap_name: str | None = None  # what the endpoint calls the cap; None leaves that to vf-eval
    temperature: float | None = None
    resume_dir: str | None = None

    @property
    def flag_names(self) -> list[str]:
        flags = [word for word in self.user_flags if word.startswith("-")]
        return [flag.partition("=")[0].replace("_", "-") for flag in flags]

    def is_set_by_user(self, setting: str) -> bool:
        """Whether a flag names this dotted setting, or one nested inside it."""
        return any(f"{flag}.".startswith(f"{flag_for(setting)}.") for flag in self.flag_names)

    def with_cap_renamed(self, body: Json) -> Json:
        """A request, with its token cap under the name that the endpoint took in envlint's check.

        vf-eval has no setting for it. Up to verifiers 0.3.1 it sends max_completion_tokens, which
        Ollama ignores and Mistral refuses. From 0.4 it sends max_tokens, which OpenAI's reasoning
        models refuse. Another model, such as a judge, was not checked and is left alone.
        """
        caps = [body[name] for name in _CAP_NAMES if isinstance(body.get(name), int)]
        if not caps or not self.cap_name or body.get("model") != self.model:
            return body
        rest = {key: value for key, value in body.items() if key not in _CAP_NAMES}
        return {**rest, self.cap_name: caps[0]}


def spread_over(size: int, most: int) -> list[int]:
    """Places among so many tasks, since a data set may join several with graders of their own."""
    count = min(size, most)
    return [place * size // count for place in range(count)]


def names_a_file(module: str) -> bool:
    return module.endswith(".py") or "/" in module


def flag_for(setting: str) -> str:
    return "--" + setting.replace("_", "-")


class Refusal(SystemExit):
    """Raised from within a rollout, where any other exit is the environment's own."""


def root_cause(error: BaseException) -> BaseException:
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain[-1]


def describe_error(error: BaseException) -> str:
    """The root cause matters because verifiers calls a missing dependency a missing environment."""
    if isinstance(error, SystemExit):
        code = error.code or 0
        how = f"code {code}" if isinstance(code, int) else repr(code)
        return f"the grader's process exited with {how}"
    text = f"{type(error).__name__}: {error}"
    root = root_cause(error)
    return text if str(root) in text else f"{text} (caused by {describe_error(root)})"
