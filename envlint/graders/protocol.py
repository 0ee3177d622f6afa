"""All that `probe` and `rescore` know of a grader."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from envlint.errors import EnvlintError
from envlint.graders.driver.job import KEY_VARIABLE
from envlint.readers.transcript import Message, Transcript
from envlint.records import Record
from envlint.redaction import environment_secrets, hide, secrets_in, settings_in_flags

DEFAULT_TIMEOUT_S = 30.0
MOST_TURNS = 50  # An environment with no turn limit would never end.


class Target(Record, kw_only=True):
    """A grader as the command line names it, with the flags that say how to run it."""

    name: str
    python: str
    kind: str = "verifiers"  # its module, in this package
    import_from: str | None = None  # the folder that holds its code, if a path named it
    env_args: Mapping[str, Any] = {}
    vf_eval_flags: tuple[str, ...] = ()
    allow_remote: bool = False
    max_concurrent: int = 8
    timeout_s: float = DEFAULT_TIMEOUT_S
    endpoint: str | None = None  # the user's own, which the grader may ask too
    api_key: str = ""

    def __repr__(self) -> str:
        return self.name  # and never the key

    @property
    def variant(self) -> str | None:
        """A hash of the arguments that configure the grader, which may hold secrets."""
        if not self.env_args and not self.vf_eval_flags:
            return None
        return digest(self.env_args, self.vf_eval_flags)

    def redact_key(self, text: str) -> str:
        """Hide the endpoint's key, and each other secret that the grader was given."""
        flags = settings_in_flags(self.vf_eval_flags)
        given = secrets_in({KEY_VARIABLE: self.api_key}, self.env_args, *flags)
        return hide(text, (*given, *environment_secrets()))


class Turn(Record):
    message: Message
    is_cut: bool = False
    tokens: int = 0


class Group(Record):
    """Rollouts of one task that are scored together, each given by its assistant turns."""

    task: int  # its place among those that were listed
    scripts: Sequence[Sequence[Turn]]


class Scores(Record):
    # One for each script. None where the grader raised, died or hung before it was scored.
    rollouts: Sequence[Transcript | None]
    raised: Sequence[str] = ()
    hung: bool = False
    has_tools: bool = False
    ran_out: frozenset[int] = frozenset()  # the scripts that were asked for one turn more
    lost: bool = False  # it hung or died, so the grader must be loaded again


class Traits(Record):
    scores_groups: bool = True  # if not, each group must hold one script
    swallows_errors: bool = False  # a reward function that raises scores 0, with no error
    versions: Mapping[str, str | None] = {}  # of its `source` and its framework, for the cache


class Grader(Protocol):
    @property
    def traits(self) -> Traits: ...

    def tasks(self, most: int, spread: bool = False) -> list[Transcript]:
        """Each as a rollout with no turns: the first, or with `spread`, some from all over."""

    def score(
        self, groups: Iterable[Group], is_wanted: Callable[[int], bool]
    ) -> Iterator[tuple[int, Scores]]:
        """Each group's place and its scores, in any order. One that is not wanted may be left."""


class NeedsModel(EnvlintError):
    """Scripted replies cannot stand in for all that this grader asks of a model."""


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
