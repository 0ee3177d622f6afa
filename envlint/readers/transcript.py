"""What every reader gives, whatever the format. None always means not recorded."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Literal, Protocol, Self
from zlib import adler32, crc32

from msgspec import Struct, structs

from envlint.errors import EnvlintError, Location
from envlint.records import Record, plain_setters


def checksum(text: str) -> int:
    """63 bits that, unlike those of `hash`, are the same in every process."""
    data = text.encode(errors="surrogatepass")
    return crc32(data) << 31 ^ adler32(data)


# What ended a rollout, in the same words for every producer.
Stop = Literal["completed", "token_limit", "turn_limit", "time_limit", "context_limit", "error"]


def place_in_words(line: int, part: str | None, file: str | None) -> str:
    """Where a rollout is within its run."""
    if file is None:
        return part or f"line {line}"
    return f"{file}, {part}" if part else f"{file}:{line}"


class ToolCall(Record):
    id: str
    name: str
    arguments: str


class Message(Record):
    role: str  # "text" in a completion-style environment, which has no chat roles
    text: str
    reasoning: str = ""
    calls: Sequence[ToolCall] = ()
    answers: str = ""  # the id of the call that a tool message replies to
    media: int = 0  # a checksum of its images and audio, or 0 if it has none

    @property
    def has_media(self) -> bool:
        return self.media != 0

    @property
    def with_calls(self) -> str:
        """The text, then each tool call as it would be written in code."""
        if not self.calls:
            return self.text
        calls = (f"{call.name}({call.arguments})" for call in self.calls)
        return "\n".join(filter(None, (self.text, *calls)))


def take_answered(waiting: list[ToolCall], reply: Message) -> ToolCall:
    """Remove the call that a tool's reply answers: that with its id, or else the earliest."""
    call = next((each for each in waiting if each.id == reply.answers), waiting[0])
    waiting.remove(call)
    return call


# A tool call and its reply. The environment's own turns have no call, and a call may have no reply.
Exchange = tuple[ToolCall | None, str | None]


class Phases(Record):
    """Seconds. Generation spans the model's time and the environment's."""

    setup_s: float | None = None
    generation_s: float | None = None
    model_s: float | None = None
    env_s: float | None = None
    scoring_s: float | None = None


NO_PHASES = Phases()
PHASES = Phases.__struct_fields__


class ProbeLabel(Record):
    """What a made-up reply was sent to find out. facts/probe.py describes the fields."""

    name: str
    kind: str
    form: str | None = None
    asked: bool = False
    invited: bool = False
    has_tools: bool = False
    raised: str | None = None
    hung: bool = False
    searched: bool = False
    open: bool = False
    rung: int | None = None
    shrunk: bool = False
    snippet: str | None = None  # lines of Python that send it again


@plain_setters
class Transcript(Struct, kw_only=True, eq=False, gc=False):
    """One rollout with all its text. It lives only until its facts are measured.

    Only readers change one, as they pass it on.
    """

    locator: Hashable  # means something only to the reader that made it
    line: int  # where to send a person who wants to read it
    part: str | None = None  # its row or zip member, where a line would not lead there
    file: str | None = None  # from the run's path, where the run is not just one file

    id: str | None = None  # the producer's own id of the rollout
    task_id: int | str | None = None
    task_key: str | None = None  # the producer's own digest of the task, trusted over the prompt
    seat: str | None = None  # the agent's name, where an episode has several
    step: int | None = None
    rank: str | None = None  # the process that wrote it, where several share a log
    batch: str | None = None  # a checksum of its batch, where the trainer may save that again
    env: str | None = None
    evaluation: bool = False  # it was made to measure a training run, and not trained on
    prompt: Sequence[Message] = ()
    gold: str = ""
    info: Mapping[str, Any] = {}
    tools: object = None  # those that it was offered, as they were saved

    messages: Sequence[Message] = ()
    has_text: bool = True  # false where the file does not hold what the model wrote
    has_turns: bool = True  # false where the file joins all assistant turns into one text
    may_hide_calls: bool = False  # the file drops tool calls, and this rollout may have made some
    model: str | None = None
    max_tokens: float | None = None

    reward: float | None = None
    unscored: bool = False  # it has no reward by design, and not by a fault of the grader
    scored_despite_error: bool = False  # the producer says that its reward counts all the same
    metrics: Mapping[str, float] = {}  # sub-rewards and counters
    weights: Mapping[str, float] | None = None  # of the sub-rewards; other metrics are counters

    error: str | None = None
    error_message: str | None = None
    truncated: bool | None = None
    stop: Stop | None = None  # None also for a stop reason that only the environment knows
    stop_reason: str | None = None  # in the producer's own words
    output_tokens: float | None = None

    latency_s: float | None = None
    elapsed_s: float | None = None  # a recorded total that may include waiting for the group
    phases: Phases = NO_PHASES

    probe: ProbeLabel | None = None

    def _replace(self, **changes: Any) -> Self:
        return structs.replace(self, **changes)

    @property
    def text(self) -> str:
        """All assistant turns, joined by newlines."""
        return "\n".join(m.text for m in self.messages if m.role == "assistant" and m.text)

    @property
    def output(self) -> str:
        """The same, with the reasoning and the tool calls."""
        turns = (each for each in self.messages if each.role == "assistant")
        return "\n".join(
            filter(None, (part for m in turns for part in (m.reasoning, m.with_calls)))
        )

    def said(self) -> str:
        """All that the model wrote, less the ids of calls."""
        return "\0".join([each.with_calls for each in self.messages if each.role == "assistant"])

    def exchanges(self) -> Iterator[Exchange]:
        waiting: list[ToolCall] = []
        for message in self.messages:
            if message.role == "assistant":
                yield from ((call, None) for call in waiting)
                waiting = list(message.calls)
            elif message.role == "tool" and waiting:
                call = take_answered(waiting, message)
                yield call, message.text
            else:
                yield None, message.text
        yield from ((call, None) for call in waiting)


class Unreadable(Record):
    line: int
    cause: str
    part: str | None = None
    file: str | None = None

    @property
    def place(self) -> str:
        return place_in_words(self.line, self.part, self.file)


class Header(Record, kw_only=True):
    """What a file says of the run as a whole."""

    format: str
    records_errors: bool
    env_id: str | None = None
    model: str | None = None
    dummy: bool = False
    rescored: bool = False
    search: str | None = None  # how the search of its grader ended
    defined_at: str | None = None  # the `file:line` of the grader that was probed
    concurrency: float | None = None
    max_tokens: float | None = None
    temperature: float | None = None
    planned_rollouts: float | None = None
    planned_per_task: float | None = None
    rollouts_per_episode: float = 1
    dropped: int = 0  # rollouts that the producer left out of its own results
    timing: Mapping[str, float] | None = None
    includes_group_wait: bool = False
    reward_errors: Sequence[str] | None = None
    unreadable: Sequence[Unreadable] = ()
    columns: Mapping[str, str] = {}  # the source of each mapped field
    notes: Sequence[str] = ()  # what else its owner should know of how it was read
    steps_from: Literal["rows", "path"] | None = None
    basis: Hashable = None  # what the run's other files said of how to read this one


class ChangedWhileRead(EnvlintError):
    @classmethod
    def of(cls, file: str = "", run: str = "") -> Self:
        """`file` is a name within the run, if that has several."""
        message = f"{file or 'the file'} changed while it was being read; lint it again"
        return cls(message, Location(run) if run else None)


class CutOff(ChangedWhileRead):
    """The file ends inside its last row, as one does that is still being written."""


class Reader(Protocol):
    def __iter__(self) -> Iterator[Transcript]:
        """Stream the rollouts from the start. Nothing may be fetched until the stream ends."""

    def header(self) -> Header:
        """Complete only after the rollouts, since a file's keys may come in any order."""

    def fetch(self, locator: Any) -> Transcript:
        """Read one rollout again. Raises ValueError or LookupError if it is no longer there.

        A reader may also have `skim`, which is quicker because its `line` need only be near.
        """


_NO_HEADER = Header(format="held", records_errors=False)


class InMemoryReader:
    def __init__(self, rows: Sequence[Transcript], header: Header = _NO_HEADER) -> None:
        self.rows = rows
        self._header = header

    def __iter__(self) -> Iterator[Transcript]:
        for place, row in enumerate(self.rows):
            row.locator = place  # Its old one led to a file that is no longer open.
            yield row

    def header(self) -> Header:
        return self._header

    def fetch(self, locator: int) -> Transcript:
        return self.rows[locator]
