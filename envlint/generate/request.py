"""What to generate, and with what."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# The v1 runtime hides variables with API_KEY in their name from the programs that it starts.
KEY_VARIABLE = "ENVLINT_API_KEY"
# Shorter keys are placeholders such as EMPTY, and hiding those would garble ordinary text.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Request:
    env: str
    python: str
    endpoint: str | None = None
    api_key: str = field(default="", repr=False)
    model: str | None = None
    samples: int = 20
    rollouts: int = 8
    max_tokens: int | None = None  # None keeps the environment's own cap, and 0 removes it
    temperature: float | None = None
    max_concurrent: int = 8
    env_args: Mapping[str, Any] = field(default_factory=dict)
    extra: tuple[str, ...] = ()
    dummy: bool = False
    refresh: bool = False
    probe: bool = True
    allow_remote: bool = False

    @property
    def can_generate(self) -> bool:
        return self.dummy or self.endpoint is not None

    @property
    def variant(self) -> str | None:
        """Stands for the arguments that shape the environment, which may hold secrets."""
        return digest(self.env_args, self.extra) if self.env_args or self.extra else None

    def without_key(self, text: str) -> str:
        if len(self.api_key) < _SHORTEST_SECRET:
            return text
        in_json = json.dumps(self.api_key)[1:-1]
        return text.replace(in_json, "[redacted]").replace(self.api_key, "[redacted]")


class Listener(NamedTuple):
    """How generation talks to the user."""

    notify: Callable[[str], None]
    progress: Callable[[int, int], None]  # rollouts finished, and planned


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
