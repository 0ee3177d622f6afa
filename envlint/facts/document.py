"""The document that rules see, whatever the format of the run."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, TypedDict

from envlint.facts.declaration import PROMPT, REPLY, ROW, Fact
from envlint.facts.measure import Measure
from envlint.facts.probe import Grader
from envlint.facts.rows import Rollout, Row, Sample
from envlint.precompiled import precompiled
from envlint.records import Doc, Internal, Record, Schema, schema_of

Role = Literal["correctness", "partial_credit", "format"]
Basis = Literal["declared", "sub_reward", "golds", "clusters", "upper_part", "assumed"]
RankingTrait = Literal[
    "correctness", "sub_reward", "length", "tool_calls", "tool", "marker", "truncation"
]


class Step(Row, Record, kw_only=True):
    """The figures of one training step, for one environment."""

    measure: Internal[Measure]
    samples: Internal[Sequence[Sample]]  # none for an evaluation

    step: int
    env: Annotated[str | None, Doc("The environment's name, where the rollouts give one", "")] = (
        None
    )
    rollouts: int
    groups: Annotated[int, Doc("The tasks that they are attempts at")]
    reward: Annotated[float | None, Doc("The mean, over the rollouts with no error")]
    paid_frac: Annotated[
        float | None, Doc("The share of those that succeed, as `pay` defines it")
    ] = None
    correctness: Annotated[float | None, Doc("From 0 to 1, by what `correctness_from` names", "")]
    unearned_frac: Annotated[float | None, Doc("`paid_frac` less `correctness`", "")] = None
    format_frac: Annotated[
        float | None, Doc("From 0 to 1: the sub-reward for format, or else `meets_format`", "")
    ]
    unanswered_frac: Annotated[
        float | None, Doc("The share that refuses, or ends without an answer of the kind asked for")
    ]
    unanswered_reward: Annotated[float | None, Doc("The mean reward of those", "")]
    metrics: Annotated[dict[str, float], Doc("The mean of each sub-reward and counter")]
    chars: Annotated[float, Doc("The mean of `output_chars`")]
    prompt_chars: Annotated[float, Doc("The mean length of a prompt, without the system prompt")]
    truncated_frac: Annotated[float | None, Doc("Null if the file has no such flag", "")]
    error_frac: float
    broken_frac: Annotated[float, Doc("Errors, and replies that are empty, loop or mix scripts")]
    flat_frac: Annotated[
        float | None, Doc("Of the groups of two or more, those whose rewards are all equal")
    ]
    info: Annotated[dict[str, str], Doc("The commonest value of each short field of the metadata")]


class Point(Row, Record, kw_only=True):
    """One figure at one step."""

    measure: Internal[Measure]

    step: int
    groups: int
    value: float


class Behaviour(TypedDict):
    name: Annotated[str, Doc("Its words, with `<number>` for any number")]
    pattern: Annotated[str, Doc("A regular expression that finds it in a rollout's `output`")]
    example: Annotated[str, Doc("As a late rollout wrote it")]
    paid_frac: Annotated[float, Doc("The share that is paid, of the rollouts that show it")]
    advantage_z: Annotated[
        float, Doc("Groups in which it earns more, against less, in standard errors")
    ]
    steps: Annotated[list[Point], Doc("The share of the rollouts that show it")]


class UnreadableLine(TypedDict):
    line: int
    cause: str
    place: Annotated[str, Doc("The line, row, zip member or file, in words")]


class Timing(TypedDict):
    calls: Annotated[int, Doc("Timed rollouts, errored ones included")]
    mean_s: float
    p50_s: Annotated[float, Doc("`sorted[n // 2]`, not interpolated")]
    p90_s: Annotated[float, Doc("`sorted[int(0.9 * n)]`")]
    max_s: float
    total_s: Annotated[float, Doc("The sum of the latencies, not the elapsed time")]


class RunInfo(TypedDict):
    format: Annotated[str, Doc("The input format's name, such as `results`, `inspect` or `table`")]
    env_id: Annotated[str | None, Doc("The environment's name")]
    model: Annotated[str | None, Doc("The model's name")]
    dummy: Annotated[bool, Doc("The rollouts are fakes, made with no model")]
    probes: Annotated[bool, Doc("They are the made-up replies of `envlint probe`")]
    rescored: Annotated[bool, Doc("They are an earlier run's replies, scored again")]
    search: Annotated[
        str | None,
        Doc("Of probes: `complete`, `cut` by the budget, `off`, or `paid` for a judge", ""),
    ]
    defined_at: Annotated[str | None, Doc("The `file:line` of the grader that was asked", "")]
    has_prompts: Annotated[bool, Doc("The file holds the prompts")]
    has_replies: Annotated[bool, Doc("The file holds what the model wrote")]
    concurrency: Annotated[float | None, Doc("How many rollouts ran at once")]
    max_tokens: Annotated[float | None, Doc("The token cap of one reply")]
    temperature: Annotated[float | None, Doc("The sampling temperature")]
    planned_rollouts: Annotated[float | None, Doc("How many rollouts the run set out to make")]
    planned_per_task: Annotated[float | None, Doc("How many of those each task was to have")]
    dropped: Annotated[int, Doc("Rollouts that the producer marked as not counting; left out")]
    judged: Annotated[bool, Doc("The policy declares that a model gives the rewards")]
    gold_is: Annotated[
        Literal["answer", "example", "input"], Doc("What the policy declares the gold to be")
    ]
    includes_group_wait: Annotated[
        bool, Doc("Latencies include the wait for the task's slowest rollout")
    ]
    saved_timing: Annotated[Timing | None, Doc("A cache's own `timing` block", "")]
    metrics: Annotated[list[str], Doc("The names of the sub-rewards and counters")]
    info_keys: Annotated[list[str], Doc("The keys of the tasks' metadata")]
    reward_errors: Annotated[
        list[str] | None, Doc("Exceptions that reward functions raised, from the producer's log")
    ]
    unreadable_lines: Annotated[list[UnreadableLine], Doc("Lines that were set aside")]
    columns: Annotated[dict[str, str], Doc("The column that was taken for each mapped field")]
    notes: Annotated[list[str], Doc("What else the reader has to say of the file")]


class Stats(TypedDict):
    rollouts: int
    samples: Annotated[int, Doc("Tasks")]
    errors: Annotated[int | None, Doc("Rollouts with an error")]
    error_frac: float | None
    truncated: Annotated[
        int | None, Fact("Rollouts whose truncation flag is true", ROW, made_from="truncated")
    ]
    truncated_frac: Annotated[
        float | None, Fact("`truncated` over all rollouts", ROW, made_from="truncated")
    ]
    mean_reward: Annotated[
        float | None, Fact("Over the rollouts that have a reward", ROW, made_from="reward")
    ]
    tail_ratio: Annotated[float | None, Fact("p90 over p50", ROW, made_from="latency_s")]
    timing: Annotated[
        Timing | None,
        Fact(
            "A cache's own block if it counts these rollouts, or else computed from the rows",
            ROW,
            made_from="latency_s",
        ),
    ]


class Pay(TypedDict):
    lowest: Annotated[float | None, Doc("The lowest reward of a rollout with no error")]
    highest: Annotated[float | None, Doc("The highest")]
    above: Annotated[float | None, Doc("A reward above this is paid")]
    metric: Annotated[
        str | None, Doc("The correctness sub-reward that decides instead, if there is one", "")
    ]
    at_least: Annotated[
        float | None, Doc("The least value that is paid, where it is declared or a metric's", "")
    ]
    basis: Annotated[
        Basis | None,
        Doc("Its source: `declared`, `sub_reward`, `golds`, `clusters`, `upper_part` or `assumed`"),
    ]
    usual_success: Annotated[float | None, Doc("The median reward of the paid rollouts", "")]
    usual_failure: Annotated[float | None, Doc("That of the unpaid ones", "")]


class RewardPart(TypedDict):
    name: str
    weight: Annotated[
        float | None, Doc("Recorded, or recovered by a fit; null if it cannot be known", "")
    ]
    weight_from: Annotated[
        Literal["file", "fit", "constant", "collinear", "no_fit"],
        Doc("`file` or `fit`; or why it is unknown: `constant`, `collinear` or `no_fit`"),
    ]
    lowest: float
    highest: float
    mean: float
    share: Annotated[
        float | None, Doc("Its share of the reward's variance within groups; they add up to 1", "")
    ]
    swing_frac: Annotated[
        float | None, Doc("Its weight times its range, as a share of that of all the parts", "")
    ]
    role: Annotated[Role | None, Doc("`correctness`, `partial_credit` or `format`, if known", "")]
    follows_gold: Annotated[bool, Fact("It is high on right answers, and low on wrong ones", REPLY)]
    steps: Annotated[list[Point], Doc("Its mean at each step of a training run, before weighting")]


class Ranking(TypedDict):
    trait: Annotated[
        RankingTrait,
        Doc(
            "`correctness`, `sub_reward`, `length`, `tool_calls`, `tool`, `marker` or `truncation`"
        ),
    ]
    name: Annotated[str | None, Doc("Of the sub-reward, tool or marker", "")]
    pairs: Annotated[int, Doc("Pairs of one group that differ in their reward and in the trait")]
    tasks: Annotated[int, Doc("Groups that have such a pair")]
    more_frac: Annotated[float, Doc("The share of those pairs whose higher reward has more of it")]
    explains_frac: Annotated[
        float, Doc("The share of the gaps in reward that go with more, less that with less")
    ]
    z: Annotated[float, Doc("Groups that lean to more, against to less, in standard errors")]


class Format(TypedDict):
    marker: Annotated[str, Doc("`\\boxed{}`, a tag, `####`, `Answer:`, `JSON` or `code fence`")]
    mentioned: Annotated[
        bool, Fact("Some system, user or environment message refers to it", PROMPT)
    ]
    paid_with: Annotated[int, Doc("Paid rollouts that have it")]
    paid_frac: Annotated[float, Doc("Their share of all paid rollouts")]
    paid_tasks: Annotated[int, Doc("The tasks that they span")]
    right_unpaid_without: Annotated[int, Doc("Right answers that lack it and are unpaid")]


class Tool(TypedDict):
    name: Annotated[str | None, Doc("Null for the environment's own turns", "")]
    replies: int
    failures: int
    failure_frac: float
    argument_failures: Annotated[int, Doc("Those that the model's own arguments explain")]
    argument_failure_frac: Annotated[float, Doc("Their share of its replies")]
    rollouts: Annotated[int, Doc("Rollouts in which it replied")]
    tasks: Annotated[int, Doc("Tasks in which it replied")]
    paid_frac: Annotated[float, Doc("The share that is paid, of the rollouts that it replied in")]
    first_failure: Annotated[str | None, Doc("The first failure's words", "")]
    reads_logs: Annotated[bool, Doc("By its name or its arguments, errors may be what it shows")]
    distinct_replies: Annotated[int, Doc("Up to 200; failures that differ only by an id are one")]
    repeated_reply: Annotated[str | None, Doc("Its commonest short reply", "")]
    repeated_frac: Annotated[float, Doc("That reply's share of all")]
    repeated_arguments: Annotated[int, Doc("Different arguments that drew it, counted up to 200")]
    repeated_paid_frac: Annotated[float, Doc("The share that is paid, of the rollouts that got it")]
    spared_paid_frac: Annotated[float, Doc("The same of its other rollouts; 0 if there are none")]
    repeated_paid_ratio: Annotated[
        float | None, Doc("The one share over the other; null if none of the others is paid", "")
    ]
    should_vary: Annotated[
        bool, Doc("That reply is a failure, or comes from a tool named for looking things up")
    ]


class Change(TypedDict):
    before: float
    after: float
    z: Annotated[float, Doc("The change in standard errors, taking tasks as the unit of sampling")]


class Changes(TypedDict):
    latency_s: Annotated[
        Change | None,
        Doc("The mean over rollouts with no error; `z` is of the times or their logs"),
    ]
    error_frac: Change | None
    truncated_frac: Change | None
    reward: Annotated[Change | None, Doc("The mean over rollouts with no error")]


class Baseline(Stats):
    run: RunInfo
    change: Annotated[
        Changes, Doc("From the baseline to this run; null where either lacks the figure")
    ]


class EarlierFinding(TypedDict):
    name: Annotated[str, Doc("The rule and any subject, as in a rollout's `cited_by`")]
    rule: str
    severity: str
    summary: str
    steps: Annotated[list[Point], Doc("The share of each step's rollouts that it cites")]


class Document(TypedDict):
    run: RunInfo
    stats: Stats
    row_timing: Annotated[Timing | None, Doc("Timing computed from the rows, even for a cache")]
    pay: Annotated[
        Pay,
        Fact(
            'What success means in this run; a successful rollout is "paid"',
            ROW,
            made_from="reward",
        ),
    ]
    rewards: Annotated[list[RewardPart], Doc("The sub-rewards. Counters are only in `metrics`")]
    ranking: Annotated[
        list[Ranking], Doc("What higher-ranked rollouts have more of, the strongest trait first")
    ]
    ranking_among_equals: Annotated[list[Ranking], Doc("The same, among equally right rollouts")]
    formats: Annotated[list[Format], Fact("The markers that paid replies use", REPLY)]
    tools: Annotated[list[Tool], Fact("What each tool replied", ROW, needs="turns")]
    grader: Annotated[Grader | None, Doc("What probes of the environment showed")]
    unverified: Annotated[
        dict[str, str | None],
        Doc("By check, why its verdict is not verified, or null. Rules that read it run last", ""),
    ]
    earlier_findings: Annotated[
        list[EarlierFinding], Doc("In a training run, those of the rules that a rule comes `after`")
    ]
    baseline: Annotated[Baseline | None, Doc("The `stats` of the run given with `--baseline`")]
    steps: Annotated[list[Step], Doc("Each step of a training run, in order; else empty")]
    evaluations: Annotated[list[Step], Doc("The same of its evaluation rollouts")]
    correctness_from: Annotated[
        str | None, Doc("What `steps[].correctness` goes by: `the gold`, or a sub-reward", "")
    ]
    behaviours: Annotated[
        list[Behaviour], Doc("Phrases that spread during training, and that no prompt holds")
    ]
    samples: list[Sample]
    rollouts: list[Rollout]


class Measured(Record):
    """A run's document; and where it mixes environments, one for each of those by its name."""

    document: Document
    environments: Mapping[str, Document] = {}


@precompiled
def document_schema() -> Schema:
    return schema_of(Document)
