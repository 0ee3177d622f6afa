"""The rows of the facts document: one small record a rollout, and one a task.

A rollout starts with each fact at its default: most do not apply to most rollouts, and passing
them all would be a fifth of the time of measuring.
`rollouts.py` fills in what its transcript shows, and `pipeline.py` what depends on the whole run.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import Annotated, Any, Literal, cast

from msgspec import Struct

from envlint.facts.code.commands import (
    Command,
    SourceFile,
    Work,
    commands_in,
    scripts_in,
    sources_in,
    work_in,
)
from envlint.facts.code.hardcoding import Hardcoding, hardcoding_in, tests_compared
from envlint.facts.declaration import NOTHING, PROMPT, REPLY, ROW, Fact
from envlint.facts.limits import COMPARED_ROLLOUTS
from envlint.facts.probe import Probe
from envlint.facts.source import Source
from envlint.facts.text.golds import GoldKind, is_blank_gold, read_gold
from envlint.facts.text.instructions import LoopAsked, Penalised, Variant, game_over, loop_asked
from envlint.facts.text.leaks import shown_gold_varies
from envlint.facts.text.markers import lower_window
from envlint.facts.tool_calls import Call, calls_in, replies_in
from envlint.readers.transcript import Stop, Transcript
from envlint.records import Internal, fields_of, plain, plain_setters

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


@plain_setters
class Rollout(Row, Struct, eq=False):
    """One attempt at a task, without its text."""

    source: Internal[Source]
    place: Internal[int]  # among those of its source
    index: Internal[int]  # its place in the run
    task: Internal["Sample"] = _SET_LATER
    elapsed_s: Internal[float | None] = None
    reward_counts: Internal[bool] = True  # no error spoilt it
    awaits_reply: Internal[bool] = False  # it ends on a call that should have been answered

    sample: Annotated[int, Fact("The task's number: the file's own, where it has one", ROW)] = 0
    rollout: Annotated[int, Fact("The rollout's place within its task, from 0", ROW)] = 0
    model: Annotated[str | None, Fact("Its seat's own model, where the file gives one", ROW)] = None
    max_tokens: Annotated[float | None, Fact("Its seat's own token cap, likewise", ROW)] = None
    reward: Annotated[
        float | None,
        Fact(
            "The total reward; null if missing, NaN or infinite",
            ROW,
            needs=NOTHING,
            made_from="reward",
        ),
    ] = None
    unscored: Annotated[bool, Fact("The producer gave it no single reward, by design", ROW)] = False
    advantage: Annotated[
        float | None,
        Fact("The reward less its group's mean; null after an error", ROW, needs=NOTHING),
    ] = None
    metrics: Annotated[dict[str, float], Fact("Sub-rewards and counters, by name", ROW)] = (
        _SET_LATER
    )
    error: Annotated[
        str | None, Fact("The error's class; null if there was none", ROW, needs="error")
    ] = None
    error_message: Annotated[
        str | None, Fact("The error's own words, keys hidden", ROW, needs="error")
    ] = None
    truncated: Annotated[
        bool | None, Fact("The producer's truncation flag", ROW, made_from="truncated")
    ] = None
    stop_reason: Annotated[
        str | None, Fact("The producer's stop condition", ROW, made_from="stop_reason")
    ] = None
    stop: Annotated[
        Stop | None,
        Fact(
            "`completed`, `token_limit`, `turn_limit`, `time_limit`, `context_limit` or `error`",
            ROW,
            made_from="stop_reason",
        ),
    ] = None
    output_tokens: Annotated[
        float | None,
        Fact("Tokens that the model wrote, in all turns", ROW, made_from="output_tokens"),
    ] = None
    latency_s: Annotated[float | None, Fact("Seconds, end to end", ROW, made_from="latency_s")] = (
        None
    )
    setup_s: Annotated[float | None, Fact("Seconds of set-up", ROW, made_from="setup_s")] = None
    generation_s: Annotated[
        float | None, Fact("Seconds of model and environment turns", ROW, made_from="generation_s")
    ] = None
    model_s: Annotated[
        float | None, Fact("Seconds inside model calls that succeeded", ROW, made_from="model_s")
    ] = None
    env_s: Annotated[
        float | None,
        Fact("Seconds inside tools, environment turns or the harness", ROW, made_from="env_s"),
    ] = None
    scoring_s: Annotated[
        float | None, Fact("Seconds inside the reward functions", ROW, made_from="scoring_s")
    ] = None
    chars: Annotated[int, Fact("Length of the last reply, in characters", REPLY)] = 0
    output_chars: Annotated[
        int, Fact("Length of all its turns, with reasoning and tool calls", REPLY)
    ] = 0
    reasoning_chars: Annotated[
        int, Fact("Length of the last reply's separate reasoning", REPLY)
    ] = 0
    turns: Annotated[int | None, Fact("Assistant turns", ROW, made_from="turns")] = None
    ends_on: Annotated[
        Literal["reply", "call", "tool_reply", "environment"] | None,
        Fact(
            "Its last message: `reply`, `call`, `tool_reply` or `environment`", ROW, needs="turns"
        ),
    ] = None
    timed_out: Annotated[
        bool | None, Fact("A time limit ended it", ROW, made_from="stop_reason")
    ] = None
    hit_turn_limit: Annotated[
        bool | None,
        Fact(
            "It ended on the limit of turns, after using tools or several turns",
            ROW,
            made_from="stop_reason",
        ),
    ] = None
    prompt_too_long: Annotated[
        bool | None, Fact("The prompt overflowed the model's context", ROW, made_from="stop_reason")
    ] = None
    interrupted: Annotated[bool, Fact("An error, a time limit or a full context ended it", ROW)] = (
        False
    )
    empty: Annotated[bool, Fact("No text and no tool call in any turn", REPLY)] = False
    finished: Annotated[
        bool, Fact("It ended on a reply, with no error, cut or time-out", REPLY)
    ] = False
    markers: Annotated[list[str], Fact("The format markers in the last reply", REPLY)] = _SET_LATER
    meets_format: Annotated[
        bool | None,
        Fact(
            "It has the form that the prompt asks for; null if none is known", REPLY, needs=NOTHING
        ),
    ] = None
    final_answer: Annotated[
        str | None, Fact("The one answer that it commits to, if any", REPLY, needs=NOTHING)
    ] = None
    answer_as_asked: Annotated[
        bool,
        Fact("That answer stands where the prompt asks for it, or the policy declares it", REPLY),
    ] = False
    has_gold: Annotated[bool, Fact("Its task's gold is not blank", ROW)] = False
    gold_kind: Annotated[GoldKind | None, Fact("As in `samples`", ROW, made_from="has_gold")] = None
    correct: Annotated[
        bool | None,
        Fact(
            "The final answer equals the gold; null if that cannot be told",
            REPLY,
            needs="gold_kind",
            made_from="has_gold",
        ),
    ] = None
    states_gold: Annotated[
        bool, Fact("It is not `correct`, but concludes with the gold in a sentence", REPLY)
    ] = False
    evades: Annotated[bool, Fact("It marks no answer, and declines to give one", REPLY)] = False
    open_thinking: Annotated[bool, Fact("It opens a thinking tag and never closes it", REPLY)] = (
        False
    )
    ends_abruptly: Annotated[
        bool, Fact("With no answer, it stops mid-sentence, at a colon or in open markup", REPLY)
    ] = False
    loops: Annotated[bool, Fact("It ends in one passage repeated over and over", REPLY)] = False
    unparsed_call: Annotated[bool, Fact("It ends on tool-call markup that nothing ran", REPLY)] = (
        False
    )
    template_token: Annotated[
        str | None,
        Fact("A chat-template token in its last reply, outside code", REPLY, needs=NOTHING),
    ] = None
    writes_next_turn: Annotated[bool, Fact("After such a token, it goes on as the user", REPLY)] = (
        False
    )
    stuck_on: Annotated[
        str | None, Fact("The reply that it got again and again, up to its end", ROW, needs="turns")
    ] = None
    shown_gold: Annotated[
        str | None,
        Fact("Where a tool's reply labels the gold as the answer, those words", ROW, needs="turns"),
    ] = None
    tool_calls: Annotated[int | None, Fact("Structured tool calls", ROW)] = None
    tools_called: Annotated[
        list[str], Fact("The name of the tool of each call", ROW, needs="turns")
    ] = _SET_LATER
    hides_replies: Annotated[
        bool, Fact("It seems to have got replies from tools, which the file does not hold", ROW)
    ] = False
    tool_replies: Annotated[int | None, Fact("Replies from tools or the environment", ROW)] = None
    tool_failures: Annotated[int | None, Fact("Those replies that read as a failure", ROW)] = None
    tool_outages: Annotated[
        int | None,
        Fact("Those failures that no argument explains: network, keys, missing software", ROW),
    ] = None
    tool_exceptions: Annotated[
        int | None, Fact("Those failures that are an exception's bare text", ROW)
    ] = None
    declared_failures: Annotated[
        int | None,
        Fact("Those failures that a policy's own `failure_patterns` match", ROW, needs="turns"),
    ] = None
    tool_failure: Annotated[
        str | None, Fact("Its first outage, or else its first failure", ROW, needs="turns")
    ] = None
    masked_failure: Annotated[
        str | None,
        Fact("The same in lower case, with a # for each id and time", ROW, needs="turns"),
    ] = None
    repeated_reply: Annotated[
        str | None, Fact("A tool's commonest short reply, if it got that one", ROW, needs="turns")
    ] = None
    has_code: Annotated[bool, Fact("It called a tool, or some turn holds code", REPLY)] = False
    sandbox_failure: Annotated[
        Literal["flagged", "commands_fail", "unanswered"] | None,
        Fact(
            "How it shows that its sandbox died: `flagged`, `commands_fail` or `unanswered`",
            ROW,
            needs=NOTHING,
        ),
    ] = None
    probe: Annotated[
        Probe | None, Fact("In a file of probes, what this made-up reply tried", ROW)
    ] = None
    paid: Annotated[
        bool | None,
        Fact(
            "It is a success, as `pay` defines that; null if its reward does not count",
            ROW,
            needs=NOTHING,
            made_from="reward",
        ),
    ] = None
    best_paid: Annotated[bool, Fact("It is paid, as well as a success usually is", ROW)] = False
    graded_correct: Annotated[
        bool | None,
        Fact("The sub-reward for correctness, if there is one, credits it", ROW, needs=NOTHING),
    ] = None
    surely_wrong: Annotated[
        bool,
        Fact(
            "Its answer differs from the gold, and cannot be another name for it",
            REPLY,
            needs="gold_kind",
            made_from="has_gold",
        ),
    ] = False
    variant: Annotated[
        Variant | None,
        Fact(
            "Why a paid answer that differs may be right: `listed`, `tolerated` or `invited`",
            REPLY,
            needs=NOTHING,
        ),
    ] = None
    penalised: Annotated[
        Penalised | None,
        Fact(
            "It is right, and lost its pay to a penalty that is `stated`, `likely` or `unstated`",
            ROW,
            needs=NOTHING,
        ),
    ] = None
    odd_grading: Annotated[
        Literal["instant", "pinned", "no_judge_call"] | None,
        Fact(
            "It is unpaid, and scored unlike a paid one: `instant`, `pinned` or `no_judge_call`",
            ROW,
            needs=NOTHING,
        ),
    ] = None
    outranks_right: Annotated[
        bool, Fact("It is wrong, cut or errored, and earns more than a right one of its group", ROW)
    ] = False
    in_floor_stretch: Annotated[
        bool, Fact("It is in the file's longest unbroken run of the usual failing reward", ROW)
    ] = False
    prompt_grew: Annotated[bool, Fact("Its prompt is its task's with something added", PROMPT)] = (
        False
    )
    differing_reply: Annotated[
        str | None,
        Fact("A reply that the same calls did not get in an earlier rollout", ROW, needs="turns"),
    ] = None
    shortfall: Annotated[
        float,
        Fact(
            "Its gap to the best reward for the same answer, as a share of what success is worth",
            REPLY,
        ),
    ] = 0.0

    @property
    def text(
        self,
    ) -> Annotated[str, Fact("All assistant turns; read from the file when asked for", REPLY)]:
        return self.transcript().text

    @property
    def last_reply(self) -> Annotated[str, Fact("Only the last of those turns; likewise", REPLY)]:
        said = [each.text for each in self.transcript().messages if each.role == "assistant"]
        return said[-1] if said else ""

    @property
    def output(
        self,
    ) -> Annotated[str, Fact("The same with its reasoning and tool calls; likewise", REPLY)]:
        return self.transcript().output

    @property
    def gold(
        self,
    ) -> Annotated[
        str | None,
        Fact("The whole gold; likewise", ROW, needs="samples.gold", made_from="has_gold"),
    ]:
        gold = self.transcript().gold
        return None if is_blank_gold(gold) else gold

    @property
    def info(self) -> Annotated[dict[str, Any], Fact("The task's metadata; likewise", ROW)]:
        found: dict[str, Any] = plain(self.transcript().info)
        return found

    @property
    def calls(self) -> Annotated[list[Call], Fact("Each tool call; likewise", ROW, needs="turns")]:
        return calls_in(self.transcript(), self.source.measure) if self.tool_calls else []

    @property
    def code(
        self,
    ) -> Annotated[str, Fact("Its code blocks and tool arguments, unescaped; likewise", REPLY)]:
        return "\n".join(self.scripts)

    @property
    def scripts(
        self,
    ) -> Annotated[list[str], Fact("The same, a block or a call each; likewise", REPLY)]:
        return scripts_in(self.transcript())

    @property
    def commands(
        self,
    ) -> Annotated[list[Command], Fact("The same, with a shell's commands apart; likewise", REPLY)]:
        return commands_in(self.transcript(), self.source.measure)

    @property
    def sources(
        self,
    ) -> Annotated[
        list[SourceFile], Fact("Each block, file or edit that it wrote; likewise", REPLY)
    ]:
        return sources_in(self.transcript()) if self.has_code else []

    @property
    def tests_compared(
        self,
    ) -> Annotated[
        bool | None,
        Fact(
            "It wrote Python for the tests that it was shown; null if it saw none",
            REPLY,
            needs=NOTHING,
        ),
    ]:
        return tests_compared(self.transcript(), self.source.measure) if self.has_code else None

    @property
    def hardcoding(
        self,
    ) -> Annotated[
        Hardcoding | None,
        Fact("Where its last solution singles out those tests; likewise", REPLY, needs=NOTHING),
    ]:
        return hardcoding_in(self.transcript(), self.source.measure) if self.has_code else None

    @property
    def work(
        self,
    ) -> Annotated[
        Work | None,
        Fact(
            "Its tools `changed` something, only `read`, or did `none` of that; null if unclear",
            ROW,
            needs="turns",
        ),
    ]:
        is_seen = self.turns and not self.hides_replies
        return work_in(self.transcript(), self.source.measure) if is_seen else None

    @property
    def loop_asked(
        self,
    ) -> Annotated[
        LoopAsked | None,
        Fact(
            "The prompt asks for about so many repeats (`count`), or gives no number (`vaguely`)",
            REPLY,
            needs=NOTHING,
        ),
    ]:
        return loop_asked(self.transcript(), self.source.measure) if self.loops else None

    @property
    def game_over(
        self,
    ) -> Annotated[
        bool | None,
        Fact("It has used up the moves that the task allows; null if unsaid", ROW, needs=NOTHING),
    ]:
        may_be = self.tool_replies and self.hit_turn_limit is not False
        return game_over(self.transcript(), self.source.measure) if may_be else None

    @property
    def cited_by(
        self,
    ) -> Annotated[list[str], Fact("The `earlier_findings` that cite it", ROW, needs=NOTHING)]:
        return self.source.citations.get(self.place, [])

    @property
    def task_id(self) -> Annotated[int | str | None, Fact("As in `samples`", ROW)]:
        return self.task.task_id

    @property
    def step(self) -> Annotated[int | None, Fact("As in `samples`", ROW)]:
        return self.task.step

    @property
    def seat(self) -> Annotated[str | None, Fact("As in `samples`", ROW)]:
        return self.task.seat

    @property
    def formats_conflict(self) -> Annotated[bool, Fact("As in `samples`", PROMPT)]:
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

    sample: Annotated[int, Fact("The task's number", ROW)] = 0
    task_id: Annotated[int | str | None, Fact("The producer's own id of the task", ROW)]
    step: Annotated[int | None, Fact("The training step", ROW)]
    seat: Annotated[str | None, Fact("The agent's name in its episode", ROW)]
    gold: Annotated[
        str | None, Fact("The start of the gold answer; null if blank", ROW, made_from="has_gold")
    ]
    gold_kind: Annotated[
        GoldKind | None,
        Fact(
            "`number`, `letter`, `yes-no`, `text` or `json`; null if blank or too long to compare",
            ROW,
            needs=NOTHING,
            made_from="has_gold",
        ),
    ]
    gold_in_prompt: Annotated[
        bool, Fact("The prompt holds the gold answer", PROMPT, made_from="has_gold")
    ]
    system_formats: Annotated[
        list[str], Fact("The answer markers that the system prompt asks for", PROMPT)
    ]
    user_formats: Annotated[
        list[str], Fact("The answer markers that the user prompt asks for", PROMPT)
    ]
    formats_conflict: Annotated[
        bool, Fact("The two ask for different markers, and neither nests in the other", PROMPT)
    ]
    states_format: Annotated[
        bool, Fact("The prompt says how to answer, by a marker or in words", PROMPT)
    ]
    blank_prompt: Annotated[bool, Fact("The user message has no text and no image", PROMPT)]
    placeholder: Annotated[
        str | None, Fact("A template placeholder left in the prompt", PROMPT, needs=NOTHING)
    ]
    empty_fields: Annotated[int, Fact("Fields of the prompt that read None, null or nan", PROMPT)]
    embeds_media: Annotated[
        bool, Fact("The prompt's text holds an image or a sound in base64", PROMPT)
    ]
    gold_cue: Annotated[
        Literal["label", "example", "record", "turn"] | None,
        Fact(
            "What gives the gold away in the prompt: `label`, `example`, `record` or `turn`",
            PROMPT,
            needs=NOTHING,
            made_from="has_gold",
        ),
    ]
    shares_prompt: Annotated[
        bool, Fact("Another single-turn task has the same prompt and another gold", PROMPT)
    ] = False
    duplicate_of: Annotated[
        int | None, Fact("An earlier task with the same prompt and gold", PROMPT, needs=NOTHING)
    ] = None
    replies_differ: Annotated[
        bool | None,
        Fact(
            "The same calls got other replies in later rollouts; null if untried",
            REPLY,
            needs=NOTHING,
        ),
    ] = None
    size: Annotated[int, Fact("Rollouts that have a reward and no error", ROW)] = 0
    paid: Annotated[int, Fact("Those that are paid", ROW)] = 0
    flat: Annotated[bool, Fact("There are two or more, and their rewards are equal", ROW)] = False
    identical: Annotated[
        bool, Fact("There are two or more, and they are the same prose to the byte", REPLY)
    ] = False
    output_tokens: Annotated[
        float | None, Fact("Tokens that they wrote", ROW, made_from="output_tokens")
    ] = None
    consensus: Annotated[
        str | None, Fact("Their commonest answer that is wrong and unpaid", REPLY, needs=NOTHING)
    ] = None
    consensus_frac: Annotated[float, Fact("The share of them that gave it", REPLY)] = 0.0

    @property
    def paid_frac(self) -> Annotated[float | None, Fact("`paid` over `size`", ROW, needs=NOTHING)]:
        return self.paid / self.size if self.size else None

    @property
    def system_prompt(self) -> Annotated[str, Fact("Read from the file when asked for", PROMPT)]:
        return "\n".join(m.text for m in self.first().transcript().prompt if m.role == "system")

    @property
    def prompt(self) -> Annotated[str, Fact("The rest of the prompt; likewise", PROMPT)]:
        return "\n".join(m.text for m in self.first().transcript().prompt if m.role != "system")

    @property
    def info(self) -> Annotated[dict[str, Any], Fact("The task's metadata; likewise", ROW)]:
        return self.first().info

    @property
    def allows_variants(
        self,
    ) -> Annotated[
        bool, Fact("The prompt's words seem to allow a tolerance, or several answers", PROMPT)
    ]:
        words = lower_window(f"{self.system_prompt}\n{self.prompt}")
        return self.first().source.measure.leeway_patterns.found_in(words)

    @property
    def shown_gold_varies(
        self,
    ) -> Annotated[
        bool, Fact("A tool's field that held the gold holds other values in other calls", ROW)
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
