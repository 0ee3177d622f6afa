"""The rows of the facts document: one small record a rollout, and one a task.

They have slots, since a run can hold millions, and they are filled in two passes, since some facts
depend on the whole run. Nothing changes them once `measure` returns.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Annotated, Any, Literal, cast

from envlint.record_schema import Doc, fields_of, plain
from envlint.runs.records import Position, Reader, Transcript

GoldKind = Literal["number", "letter", "yes-no", "text", "json"]


class Row:
    """Gives a record the two methods through which JMESPath reads an object."""

    __slots__ = ()

    def get(self, name: str) -> Any:
        return getattr(self, name) if name in fields_of(cast(Any, type(self))) else None

    def values(self) -> list[Any]:
        return list(plain(self).values())


@dataclass(slots=True, eq=False, repr=False)
class Rollout(Row):
    _reader: Reader
    _position: Position
    _fingerprint: int  # of what the model said; only comparable within one process

    sample: Annotated[int, Doc("The task's number: the file's own, where it has one")]
    rollout: Annotated[int, Doc("The rollout's place within its task, from 0")]
    reward: Annotated[float | None, Doc("The total reward; null if missing, NaN or infinite", "")]
    metrics: Annotated[dict[str, float], Doc("Sub-rewards and counters, by name")]
    error: Annotated[str | None, Doc("The error's class; null if there was none", "error")]
    error_message: Annotated[str | None, Doc("The error's own words, keys hidden", "error")]
    truncated: Annotated[bool | None, Doc("The producer's truncation flag")]
    stop_reason: Annotated[str | None, Doc("The producer's stop condition")]
    output_tokens: Annotated[float | None, Doc("Tokens that the model wrote, in all turns")]
    latency_s: Annotated[float | None, Doc("Seconds, end to end")]
    setup_s: Annotated[float | None, Doc("Seconds of set-up")]
    generation_s: Annotated[float | None, Doc("Seconds of model and environment turns")]
    model_s: Annotated[float | None, Doc("Seconds inside model calls that succeeded")]
    env_s: Annotated[float | None, Doc("Seconds inside tools, environment turns or the harness")]
    scoring_s: Annotated[float | None, Doc("Seconds inside the reward functions")]
    chars: Annotated[int, Doc("Length of the last reply, in characters")]
    turns: Annotated[int | None, Doc("Assistant turns")]
    timed_out: Annotated[bool | None, Doc("A time limit ended it")]
    hit_turn_limit: Annotated[
        bool | None, Doc("It ended on the limit of turns, after using tools or several turns")
    ]
    prompt_too_long: Annotated[bool | None, Doc("The prompt overflowed the model's context")]
    interrupted: Annotated[bool, Doc("An error, a time limit or a full context ended it")]
    empty: Annotated[bool, Doc("No text and no tool call in any turn")]
    finished: Annotated[bool, Doc("It ended on a reply, with no error, cut or time-out")]
    markers: Annotated[list[str], Doc("The format markers in the last reply")]
    meets_format: Annotated[
        bool | None, Doc("It has the form that the prompt asks for; null if none is known", "")
    ]
    final_answer: Annotated[str | None, Doc("The one answer that it commits to, if any", "")]
    has_gold: Annotated[bool, Doc("Its task's gold is not blank")]
    gold_kind: Annotated[GoldKind | None, Doc("As in `samples`")]
    correct: Annotated[
        bool | None,
        Doc("The final answer equals the gold; null if that cannot be told", "gold_kind"),
    ]
    states_gold: Annotated[
        bool, Doc("It is not `correct`, but concludes with the gold in a sentence")
    ]
    evades: Annotated[
        bool, Doc("It marks no answer, and declines or never writes the numeric gold")
    ]
    open_thinking: Annotated[bool, Doc("It opens a thinking tag and never closes it")]
    ends_abruptly: Annotated[
        bool, Doc("With no answer, it stops mid-sentence, at a colon or in open markup")
    ]
    loops: Annotated[bool, Doc("It ends in one passage repeated over and over")]
    unparsed_call: Annotated[bool, Doc("It ends on tool-call markup that nothing ran")]
    tool_calls: Annotated[int | None, Doc("Structured tool calls")] = None
    tool_replies: Annotated[int | None, Doc("Replies from tools or the environment")] = None
    tool_failures: Annotated[int | None, Doc("Those replies that read as a failure")] = None
    tool_outages: Annotated[
        int | None, Doc("Those failures that no argument explains: network, keys, missing software")
    ] = None
    tool_failure: Annotated[
        str | None, Doc("Its first outage, or else its first failure", "turns")
    ] = None
    repeated_reply: Annotated[
        str | None, Doc("A tool's commonest short reply, if it got that one", "turns")
    ] = None
    paid: Annotated[bool | None, Doc("It earned more than a wrong answer does in this run", "")] = (
        None
    )
    best_paid: Annotated[bool, Doc("It is paid, at or near the run's top reward")] = False
    shortfall: Annotated[
        float,
        Doc("Its gap to the best reward for the same answer, as a share of the reward range"),
    ] = 0.0

    @property
    def text(self) -> Annotated[str, Doc("All assistant turns; read from the file when asked for")]:
        return self.transcript().text

    def transcript(self) -> Transcript:
        return self._reader.fetch(self._position)


@dataclass(slots=True, eq=False, repr=False)
class Sample(Row):
    _rollouts: list[Rollout]
    _prompt: int | None  # a hash; None where the text may not be all of it
    _digest: int  # of the prompt and gold; the same in every process, to pair tasks across runs

    sample: Annotated[int, Doc("The task's number")]
    gold: Annotated[str | None, Doc("The start of the gold answer; null if blank")]
    gold_kind: Annotated[
        GoldKind | None,
        Doc(
            "`number`, `letter`, `yes-no`, `text` or `json`; null if blank or too long to compare",
            "",
        ),
    ]
    gold_in_prompt: Annotated[bool, Doc("The prompt holds the gold answer")]
    system_formats: Annotated[list[str], Doc("The answer markers that the system prompt asks for")]
    user_formats: Annotated[list[str], Doc("The answer markers that the user prompt asks for")]
    formats_conflict: Annotated[
        bool, Doc("The two ask for different markers, and neither nests in the other")
    ]
    states_format: Annotated[bool, Doc("The prompt says how to answer, by a marker or in words")]
    blank_prompt: Annotated[bool, Doc("The user message has no text and no image")]
    placeholder: Annotated[str | None, Doc("A template placeholder left in the prompt", "")]
    allows_variants: Annotated[
        bool, Doc("The prompt's words allow a tolerance, or any of several answers")
    ]
    shares_prompt: Annotated[
        bool, Doc("Another single-turn task has the same prompt and another gold")
    ] = False
    size: Annotated[int, Doc("Rollouts that have a reward and no error")] = 0
    paid: Annotated[int, Doc("Those that are paid")] = 0
    flat: Annotated[bool, Doc("There are two or more, and their rewards are equal")] = False
    identical: Annotated[
        bool, Doc("There are two or more, and they are the same prose to the byte")
    ] = False
    output_tokens: Annotated[float | None, Doc("Tokens that they wrote")] = None
    consensus: Annotated[str | None, Doc("Their commonest answer that is wrong and unpaid", "")] = (
        None
    )
    consensus_frac: Annotated[float, Doc("The share of them that gave it")] = 0.0

    @property
    def system_prompt(self) -> Annotated[str, Doc("Read from the file when asked for")]:
        return "\n".join(m.text for m in self.first().transcript().prompt if m.role == "system")

    @property
    def prompt(self) -> Annotated[str, Doc("The rest of the prompt; likewise")]:
        return "\n".join(m.text for m in self.first().transcript().prompt if m.role != "system")

    def first(self) -> Rollout:
        return self._rollouts[0]


def one_per_task(rollouts: Iterable[Rollout], most: int) -> list[Rollout]:
    """The first rollout of each of the first few tasks."""
    chosen: dict[int, Rollout] = {}
    for rollout in rollouts:
        chosen.setdefault(rollout.sample, rollout)
        if len(chosen) == most:
            break
    return list(chosen.values())


def in_turn(groups: Iterable[Sequence[Rollout]]) -> Iterator[Rollout]:
    """The first of each group, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*groups)))
