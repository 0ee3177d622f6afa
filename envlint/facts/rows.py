"""The rows of the facts document: one small record a rollout, and one a task.

A rollout starts with each fact at its default: most do not apply to most rollouts, and passing
them all would be a fifth of the time of measuring.
`rollouts.py` fills in what its transcript shows, and `build.py` what depends on the whole run.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import Annotated, Any, Literal, cast

from msgspec import Struct

from envlint.facts.limits import COMPARED_ROLLOUTS
from envlint.facts.probe import Probe
from envlint.facts.source import Source
from envlint.facts.text.golds import GoldKind, is_blank_gold, read_gold
from envlint.facts.text.instructions import LoopAsked, Penalised, Variant
from envlint.facts.text.leaks import shown_gold_varies
from envlint.facts.text.markers import lower_window
from envlint.facts.tools.commands import Command, commands_in, scripts_in
from envlint.facts.tools.replies import Call, calls_in, replies_in
from envlint.readers.transcript import Stop, Transcript
from envlint.records import Doc, Internal, fields_of, plain

# Measuring always replaces it. An empty list or dict would be made anew for each rollout.
_SET_LATER: Any = None


class Row:
    """Gives a record the two methods through which JMESPath reads an object."""

    __slots__ = ()

    def get(self, name: str) -> Any:
        return getattr(self, name) if name in fields_of(cast(Any, type(self))) else None

    def values(self) -> list[Any]:
        return list(plain(self).values())

    def __repr__(self) -> str:
        return object.__repr__(self)  # A row leads to all the others.


class Rollout(Row, Struct, eq=False):
    """One attempt at a task, without its text."""

    source: Internal[Source]
    place: Internal[int]  # among those of its source
    index: Internal[int]  # its place in the run
    task: Internal["Sample"] = _SET_LATER
    elapsed_s: Internal[float | None] = None
    reward_counts: Internal[bool] = True  # no error spoilt it

    sample: Annotated[int, Doc("The task's number: the file's own, where it has one")] = 0
    rollout: Annotated[int, Doc("The rollout's place within its task, from 0")] = 0
    model: Annotated[str | None, Doc("Its seat's own model, where the file gives one")] = None
    max_tokens: Annotated[float | None, Doc("Its seat's own token cap, likewise")] = None
    reward: Annotated[
        float | None, Doc("The total reward; null if missing, NaN or infinite", "")
    ] = None
    unscored: Annotated[bool, Doc("The producer gave it no single reward, by design")] = False
    advantage: Annotated[
        float | None, Doc("The reward less its group's mean; null after an error", "")
    ] = None
    metrics: Annotated[dict[str, float], Doc("Sub-rewards and counters, by name")] = _SET_LATER
    error: Annotated[str | None, Doc("The error's class; null if there was none", "error")] = None
    error_message: Annotated[str | None, Doc("The error's own words, keys hidden", "error")] = None
    truncated: Annotated[bool | None, Doc("The producer's truncation flag")] = None
    stop_reason: Annotated[str | None, Doc("The producer's stop condition")] = None
    stop: Annotated[
        Stop | None,
        Doc("`completed`, `token_limit`, `turn_limit`, `time_limit`, `context_limit` or `error`"),
    ] = None
    output_tokens: Annotated[float | None, Doc("Tokens that the model wrote, in all turns")] = None
    latency_s: Annotated[float | None, Doc("Seconds, end to end")] = None
    setup_s: Annotated[float | None, Doc("Seconds of set-up")] = None
    generation_s: Annotated[float | None, Doc("Seconds of model and environment turns")] = None
    model_s: Annotated[float | None, Doc("Seconds inside model calls that succeeded")] = None
    env_s: Annotated[
        float | None, Doc("Seconds inside tools, environment turns or the harness")
    ] = None
    scoring_s: Annotated[float | None, Doc("Seconds inside the reward functions")] = None
    chars: Annotated[int, Doc("Length of the last reply, in characters")] = 0
    output_chars: Annotated[int, Doc("Length of all its turns, with reasoning and tool calls")] = 0
    reasoning_chars: Annotated[int, Doc("Length of the last reply's separate reasoning")] = 0
    turns: Annotated[int | None, Doc("Assistant turns")] = None
    ends_on: Annotated[
        Literal["reply", "call", "tool_reply", "environment"] | None,
        Doc("Its last message: `reply`, `call`, `tool_reply` or `environment`", "turns"),
    ] = None
    timed_out: Annotated[bool | None, Doc("A time limit ended it")] = None
    hit_turn_limit: Annotated[
        bool | None, Doc("It ended on the limit of turns, after using tools or several turns")
    ] = None
    game_over: Annotated[
        bool | None, Doc("It has used up the moves that the task allows; null if unsaid", "")
    ] = None
    prompt_too_long: Annotated[bool | None, Doc("The prompt overflowed the model's context")] = None
    interrupted: Annotated[bool, Doc("An error, a time limit or a full context ended it")] = False
    empty: Annotated[bool, Doc("No text and no tool call in any turn")] = False
    finished: Annotated[bool, Doc("It ended on a reply, with no error, cut or time-out")] = False
    markers: Annotated[list[str], Doc("The format markers in the last reply")] = _SET_LATER
    meets_format: Annotated[
        bool | None, Doc("It has the form that the prompt asks for; null if none is known", "")
    ] = None
    final_answer: Annotated[str | None, Doc("The one answer that it commits to, if any", "")] = None
    answer_as_asked: Annotated[
        bool, Doc("That answer stands where the prompt asks for it, or the policy declares it")
    ] = False
    has_gold: Annotated[bool, Doc("Its task's gold is not blank")] = False
    gold_kind: Annotated[GoldKind | None, Doc("As in `samples`")] = None
    correct: Annotated[
        bool | None,
        Doc("The final answer equals the gold; null if that cannot be told", "gold_kind"),
    ] = None
    states_gold: Annotated[
        bool, Doc("It is not `correct`, but concludes with the gold in a sentence")
    ] = False
    evades: Annotated[bool, Doc("It marks no answer, and declines to give one")] = False
    open_thinking: Annotated[bool, Doc("It opens a thinking tag and never closes it")] = False
    ends_abruptly: Annotated[
        bool, Doc("With no answer, it stops mid-sentence, at a colon or in open markup")
    ] = False
    loops: Annotated[bool, Doc("It ends in one passage repeated over and over")] = False
    loop_asked: Annotated[
        LoopAsked | None,
        Doc(
            "The prompt asks for about so many repeats (`count`), or gives no number (`vaguely`)",
            "",
        ),
    ] = None
    unparsed_call: Annotated[bool, Doc("It ends on tool-call markup that nothing ran")] = False
    template_token: Annotated[
        str | None, Doc("A chat-template token in its last reply, outside code", "")
    ] = None
    writes_next_turn: Annotated[bool, Doc("After such a token, it goes on as the user")] = False
    stuck_on: Annotated[
        str | None, Doc("The reply that it got again and again, up to its end", "turns")
    ] = None
    shown_gold: Annotated[
        str | None, Doc("Where a tool's reply labels the gold as the answer, those words", "turns")
    ] = None
    tool_calls: Annotated[int | None, Doc("Structured tool calls")] = None
    tools_called: Annotated[list[str], Doc("The name of the tool of each call", "turns")] = (
        _SET_LATER
    )
    hides_replies: Annotated[
        bool, Doc("It seems to have got replies from tools, which the file does not hold")
    ] = False
    tool_replies: Annotated[int | None, Doc("Replies from tools or the environment")] = None
    tool_failures: Annotated[int | None, Doc("Those replies that read as a failure")] = None
    tool_outages: Annotated[
        int | None, Doc("Those failures that no argument explains: network, keys, missing software")
    ] = None
    tool_exceptions: Annotated[
        int | None, Doc("Those failures that are an exception's bare text")
    ] = None
    declared_failures: Annotated[
        int | None, Doc("Those failures that a policy's own `failure_patterns` match", "turns")
    ] = None
    tool_failure: Annotated[
        str | None, Doc("Its first outage, or else its first failure", "turns")
    ] = None
    masked_failure: Annotated[
        str | None, Doc("The same in lower case, with a # for each id and time", "turns")
    ] = None
    repeated_reply: Annotated[
        str | None, Doc("A tool's commonest short reply, if it got that one", "turns")
    ] = None
    probe: Annotated[Probe | None, Doc("In a file of probes, what this made-up reply tried")] = None
    paid: Annotated[bool | None, Doc("It is a success, as `pay` defines that", "")] = None
    best_paid: Annotated[bool, Doc("It is paid, as well as a success usually is")] = False
    graded_correct: Annotated[
        bool | None, Doc("The sub-reward for correctness, if there is one, credits it", "")
    ] = None
    surely_wrong: Annotated[
        bool,
        Doc("Its answer differs from the gold, and cannot be another name for it", "gold_kind"),
    ] = False
    variant: Annotated[
        Variant | None,
        Doc("Why a paid answer that differs may be right: `listed`, `tolerated` or `invited`", ""),
    ] = None
    penalised: Annotated[
        Penalised | None,
        Doc(
            "It is right, and lost its pay to a penalty that is `stated`, `likely` or `unstated`",
            "",
        ),
    ] = None
    odd_grading: Annotated[
        Literal["instant", "pinned", "no_judge_call"] | None,
        Doc(
            "It is unpaid, and scored unlike a paid one: `instant`, `pinned` or `no_judge_call`", ""
        ),
    ] = None
    outranks_right: Annotated[
        bool, Doc("It is wrong, cut or errored, and earns more than a right one of its group")
    ] = False
    in_floor_stretch: Annotated[
        bool, Doc("It is in the file's longest unbroken run of the usual failing reward")
    ] = False
    prompt_grew: Annotated[bool, Doc("Its prompt is its task's with something added")] = False
    differing_reply: Annotated[
        str | None, Doc("A reply that the same calls did not get in an earlier rollout", "turns")
    ] = None
    shortfall: Annotated[
        float,
        Doc("Its gap to the best reward for the same answer, as a share of what success is worth"),
    ] = 0.0

    @property
    def text(self) -> Annotated[str, Doc("All assistant turns; read from the file when asked for")]:
        return self.transcript().text

    @property
    def last_reply(self) -> Annotated[str, Doc("Only the last of those turns; likewise")]:
        said = [each.text for each in self.transcript().messages if each.role == "assistant"]
        return said[-1] if said else ""

    @property
    def output(self) -> Annotated[str, Doc("The same with its reasoning and tool calls; likewise")]:
        return self.transcript().output

    @property
    def gold(self) -> Annotated[str | None, Doc("The whole gold; likewise", "samples.gold")]:
        gold = self.transcript().gold
        return None if is_blank_gold(gold) else gold

    @property
    def info(self) -> Annotated[dict[str, Any], Doc("The task's metadata; likewise")]:
        found: dict[str, Any] = plain(self.transcript().info)
        return found

    @property
    def calls(self) -> Annotated[list[Call], Doc("Each tool call; likewise", "turns")]:
        return calls_in(self.transcript(), self.source.measure) if self.tool_calls else []

    @property
    def code(
        self,
    ) -> Annotated[str, Doc("Its code blocks and tool arguments, unescaped; likewise")]:
        return "\n".join(self.scripts)

    @property
    def scripts(self) -> Annotated[list[str], Doc("The same, a block or a call each; likewise")]:
        return scripts_in(self.transcript())

    @property
    def commands(
        self,
    ) -> Annotated[list[Command], Doc("The same, with a shell's commands apart; likewise")]:
        return commands_in(self.transcript(), self.source.measure)

    @property
    def task_id(self) -> Annotated[int | str | None, Doc("As in `samples`")]:
        return self.task.task_id

    @property
    def step(self) -> Annotated[int | None, Doc("As in `samples`")]:
        return self.task.step

    @property
    def seat(self) -> Annotated[str | None, Doc("As in `samples`")]:
        return self.task.seat

    @property
    def formats_conflict(self) -> Annotated[bool, Doc("As in `samples`")]:
        return self.task.formats_conflict

    def fingerprint(self) -> int:
        """Of what the model said."""
        return self.source.fingerprints[self.place]

    def transcript(self, needs_line: bool = False) -> Transcript:
        # A table's column of replies may have come to light only after this row was measured.
        must_match = self.output_chars > 0
        return self.source.fetch(self.place, must_match, needs_line)


class Sample(Row, Struct, kw_only=True, eq=False):
    """One task, and its group of rollouts."""

    rollouts: Internal[list[Rollout]]
    prompt_hash: Internal[int | None]  # a hash; None where the text may not be all of it
    wording_hash: Internal[int]  # a hash of the prompt and gold, whatever their white space
    info_hash: Internal[int | None]  # a hash
    digest: Internal[int]  # of the prompt and gold; it pairs tasks across runs

    sample: Annotated[int, Doc("The task's number")] = 0
    task_id: Annotated[int | str | None, Doc("The producer's own id of the task")]
    step: Annotated[int | None, Doc("The training step")]
    seat: Annotated[str | None, Doc("The agent's name in its episode")]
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
    empty_fields: Annotated[int, Doc("Fields of the prompt that read None, null or nan")]
    embeds_media: Annotated[bool, Doc("The prompt's text holds an image or a sound in base64")]
    gold_cue: Annotated[
        Literal["label", "example", "record", "turn"] | None,
        Doc("What gives the gold away in the prompt: `label`, `example`, `record` or `turn`", ""),
    ]
    shares_prompt: Annotated[
        bool, Doc("Another single-turn task has the same prompt and another gold")
    ] = False
    duplicate_of: Annotated[
        int | None, Doc("An earlier task with the same prompt and gold", "")
    ] = None
    replies_differ: Annotated[
        bool | None, Doc("The same calls got other replies in later rollouts; null if untried", "")
    ] = None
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
    def paid_frac(self) -> Annotated[float | None, Doc("`paid` over `size`", "")]:
        return self.paid / self.size if self.size else None

    @property
    def system_prompt(self) -> Annotated[str, Doc("Read from the file when asked for")]:
        return "\n".join(m.text for m in self.first().transcript().prompt if m.role == "system")

    @property
    def prompt(self) -> Annotated[str, Doc("The rest of the prompt; likewise")]:
        return "\n".join(m.text for m in self.first().transcript().prompt if m.role != "system")

    @property
    def info(self) -> Annotated[dict[str, Any], Doc("The task's metadata; likewise")]:
        return self.first().info

    @property
    def allows_variants(
        self,
    ) -> Annotated[bool, Doc("The prompt's words seem to allow a tolerance, or several answers")]:
        words = lower_window(f"{self.system_prompt}\n{self.prompt}")
        return self.first().source.measure.leeway_patterns.found_in(words)

    @property
    def shown_gold_varies(
        self,
    ) -> Annotated[
        bool, Doc("A tool's field that held the gold holds other values in other calls")
    ]:
        if not any(each.shown_gold for each in self.rollouts):
            return False
        measure = self.first().source.measure
        rows = [each.transcript() for each in self.rollouts[:COMPARED_ROLLOUTS]]
        replies = [reply for row in rows for reply in replies_in(row, measure)]
        gold = read_gold(rows[0].gold, measure)
        return gold is not None and shown_gold_varies(replies, gold, measure)

    def first(self) -> Rollout:
        return self.rollouts[0]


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
