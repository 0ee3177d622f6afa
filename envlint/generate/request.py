"""The settings of one generation run."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from envlint.redaction import environment_secrets, hide, secrets_in, settings_in_flags

# The v1 runtime hides variables with API_KEY in their name from the programs that it starts.
KEY_VARIABLE = "ENVLINT_API_KEY"
DEFAULT_GRADER_TIMEOUT_S = 30.0


@dataclass(frozen=True, kw_only=True)
class GenerationRequest:
    env: str
    python: str
    import_from: str | None = None  # the folder that holds its module, if a path named it
    endpoint: str | None = None
    api_key: str = field(default="", repr=False)
    model: str | None = None
    samples: int = 20
    rollouts: int = 8
    max_tokens: int | None = None  # None keeps the environment's own cap, and 0 removes it
    cap_name: str | None = None  # what the endpoint calls the cap, once that has been checked
    temperature: float | None = None
    max_concurrent: int = 8
    env_args: Mapping[str, Any] = field(default_factory=dict)
    vf_eval_flags: tuple[str, ...] = ()
    dummy: bool = False
    refresh: bool = False
    check_endpoint: bool = True
    allow_remote: bool = False
    grader_timeout_s: float = DEFAULT_GRADER_TIMEOUT_S  # only for scripted rollouts

    @property
    def can_generate(self) -> bool:
        return self.dummy or self.endpoint is not None

    @property
    def variant(self) -> str | None:
        """A hash of the arguments that configure the environment, which may hold secrets."""
        if not self.env_args and not self.vf_eval_flags:
            return None
        return digest(self.env_args, self.vf_eval_flags)

    @property
    def resume_key(self) -> str:
        """A hash of all that must be the same for one request to resume the run of another."""
        settings = asdict(replace(self, api_key="", check_endpoint=True, allow_remote=False))
        del settings["import_from"], settings["grader_timeout_s"], settings["cap_name"]
        # The hash names folders on disk, so these two keys cannot follow the fields' names.
        settings["probe"] = settings.pop("check_endpoint")
        settings["extra"] = settings.pop("vf_eval_flags")
        return digest(settings)

    def redact_key(self, text: str) -> str:
        """Hide the endpoint's key, and each other secret that the environment was given."""
        flags = settings_in_flags(self.vf_eval_flags)
        given = secrets_in({KEY_VARIABLE: self.api_key}, self.env_args, *flags)
        return hide(text, (*given, *environment_secrets()))


class Listener(NamedTuple):
    """Callbacks that show notices and progress to the user."""

    notify: Callable[[str], None]
    progress: Callable[[int, int], None]  # takes the numbers of finished and planned rollouts


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
