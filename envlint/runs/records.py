"""What every reader gives, whatever the format. None always means "not recorded"."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol


class Position(NamedTuple):
    """Where a rollout is: the JSON value that holds it, and its place among that value's."""

    offset: int
    size: int
    line: int
    place: int = 0


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str


class Message(NamedTuple):
    role: str  # "text" in a completion-style environment, which has no chat roles
    text: str
    reasoning: str = ""
    calls: Sequence[ToolCall] = ()
    answers: str = ""  # the id of the call that a tool message replies to
    has_media: bool = False

    @property
    def with_calls(self) -> str:
        """The text, then each tool call as it would be written in code."""
        calls = (f"{call.name}({call.arguments})" for call in self.calls)
        return "\n".join(filter(None, (self.text, *calls)))


class Phases(NamedTuple):
    """Seconds. Generation spans the model's time and the environment's."""

    setup_s: float | None = None
    generation_s: float | None = None
    model_s: float | None = None
    env_s: float | None = None
    scoring_s: float | None = None


class Transcript(NamedTuple):
    """One rollout with all its text. It lives only until its facts are measured."""

    position: Position
    task: int | str
    prompt: Sequence[Message]
    gold: str
    messages: Sequence[Message]
    has_turns: bool  # false where the file joins all assistant turns into one text
    reward: float | None
    metrics: Mapping[str, float]
    error: str | None
    error_message: str | None
    truncated: bool | None
    stop_reason: str | None
    output_tokens: float | None
    latency_s: float | None
    phases: Phases

    @property
    def text(self) -> str:
        """All assistant turns, joined by newlines."""
        return "\n".join(m.text for m in self.messages if m.role == "assistant" and m.text)


class Unreadable(NamedTuple):
    line: int
    cause: str


class Header(NamedTuple):
    """What a file says of the run as a whole."""

    format: str
    records_errors: bool
    env_id: str | None = None
    model: str | None = None
    dummy: bool = False
    concurrency: float | None = None
    max_tokens: float | None = None
    temperature: float | None = None
    planned_rollouts: float | None = None
    timing: Mapping[str, float] | None = None
    includes_group_wait: bool = False
    reward_errors: Sequence[str] | None = None
    unreadable: Sequence[Unreadable] = ()


class Reader(Protocol):
    def __iter__(self) -> Iterator[Transcript]:
        """Stream the rollouts, once."""

    def header(self) -> Header:
        """Complete only after the rollouts, since a file's keys may come in any order."""

    def fetch(self, position: Position) -> Transcript:
        """Read one rollout again. Its position then has the rollout's own line."""
