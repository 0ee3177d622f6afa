"""What linting gives back. These records are the JSON report, field for field."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from msgspec import field

from envlint.facts.document import Stats
from envlint.policy.policy import Policy
from envlint.policy.rules import Severity
from envlint.records import Doc, Internal, PublicRecord, Record, plain

Status = Literal["PASS", "WARN", "FAIL", "N/A"]
Unit = Literal["reward", "share", "chars"]
FailOn = Literal["fail", "warn", "never"]
WaiverState = Literal["used", "unused", "expired", "unseen"]

GRADER = "grader"  # the check whose verdict probes give
WORST_FIRST: tuple[Status, ...] = ("FAIL", "WARN", "PASS", "N/A")
STATUS_OF: dict[Severity, Status] = {"error": "FAIL", "warning": "WARN", "note": "PASS"}


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=WORST_FIRST.index, default="N/A")


class Evidence(Record):
    sample: int
    rollout: int
    line: Annotated[int, Doc("Where the rollout starts in the run's file")]
    reward: float | None
    answer: Annotated[str | None, Doc("The gold answer")]
    quote: str
    final_answer: Annotated[str | None, Doc("The answer that the rollout gave")]
    latency_s: float | None
    contrast: Annotated[bool, Doc("It is not at fault, and is shown to compare with")]
    source: Annotated[
        str,
        Doc("What is quoted, such as the reply, prompt, gold, code, error or tool reply"),
    ]
    sub_rewards: Annotated[Mapping[str, float], Doc("Before weighting")] = {}
    part: Annotated[
        str | None,
        Doc("Its row or zip member, where the file has no lines; `line` then counts them"),
    ] = None
    file: Annotated[
        str | None, Doc("Its file, from the run's `path`, where the run is not just one file")
    ] = None
    step: Annotated[int | None, Doc("Its training step")] = None


class Finding(Record):
    """What one rule saw in one run, with its evidence and its fix."""

    rule: str
    severity: Severity
    message: str
    fix: str
    explained_by: Annotated[str | None, Doc("The rule whose finding is the cause of this one")]
    evidence: Sequence[Evidence]
    summary: Annotated[str, Doc("The rule's own one line")]
    judge: Annotated[str | None, Doc("The judge's name, if a judge found it")]
    locked: Annotated[bool, Doc("Its rule is locked")]
    subject: Annotated[str | None, Doc("The tool, sub-reward or group that it is about")] = None
    onset_step: Annotated[
        int | None, Doc("In a training run, the step at which it began; null if at the start")
    ] = None
    snippet: Annotated[
        str | None,
        Doc("Of a probe: lines of Python that send it again, and fail until it is mended"),
    ] = None
    topic: Internal[str] = ""  # Rules of two checks may share one, and so report one cause.

    @property
    def check(self) -> str:
        return self.rule.partition("/")[0]

    def fails(self, fail_on: FailOn) -> bool:
        """Whether it makes the exit code 1. A lock holds whatever the flag says."""
        if self.severity == "error":
            return fail_on != "never" or self.locked
        return self.severity == "warning" and fail_on == "warn"


class Waived(Record):
    rule: str
    severity: Severity
    message: str
    reason: str
    owner: str
    expires: str
    source: Annotated[str, Doc("The waiver's `file:line`")]
    subject: str | None = None


class Accepted(Record):
    """A finding that the project already had, and that does not fail it."""

    rule: str
    severity: Severity
    message: str
    fix: str
    reason: Annotated[str, Doc("Empty unless someone has written one")]
    source: Annotated[str, Doc("The entry's `file:line`")]
    subject: str | None = None


class NotChecked(Record):
    rule: str
    reason: str
    topic: Annotated[str, Doc("What was not checked, in plain words")] = ""
    advice: Annotated[str, Doc("Why, in plain words, and how to make it checkable")] = ""


class SubReward(Record):
    name: str
    weight: Annotated[float | None, Doc("Null if it cannot be known")]
    weight_from: Annotated[str, Doc("`file`, `fit`; or `constant`, `collinear` or `no_fit`")]
    lowest: float
    highest: float
    share: Annotated[float | None, Doc("Of the learning signal: the variance within groups")]


class Reward(Record):
    success: Annotated[str, Doc("What counted as success, and where that came from")]
    teaches: Annotated[str, Doc("What the higher-ranked rollouts of a group have more of")]
    parts: Sequence[SubReward]


class ProbeRow(Record):
    """What one probe earned, over the tasks that it was sent to."""

    name: str
    kind: str
    tasks: int
    reward: Annotated[float | None, Doc("The mean; null if none got a reward")]
    sub_rewards: Annotated[Mapping[str, float], Doc("The mean of each, before weighting")]
    accepted: Annotated[int | None, Doc("Null if there was no right answer to compare with")]
    failed: Annotated[int, Doc("Those on which the grader raised or hung")]
    cited_by: Internal[str] = ""  # a rule whose finding is about it


class Curve(Record):
    """One figure of a training run, step by step."""

    name: str
    env: Annotated[str | None, Doc("Where the run mixes several environments")]
    unit: Unit
    steps: Sequence[int]
    values: Sequence[float]


class Verdict(Record):
    name: str
    status: Status
    score: Annotated[int | None, Doc("From 0 to 10; null for N/A")]
    justification: str


class Moved(Record):
    """A re-scored rollout, by its numbers in the old run, and its two rewards."""

    sample: int
    rollout: int
    before: float | None
    after: float | None
    step: Annotated[int | None, Doc("Its training step")] = None


class LeftOut(Record):
    sample: int
    rollout: int
    reason: str


class Comparison(Record):
    path: Annotated[str, Doc("The baseline's file")]
    env_id: str | None
    model: str | None
    concurrency: float | None
    timed_alike: Annotated[bool, Doc("False if only one run's times include the wait for a group")]
    stats: Stats
    checks: Sequence[Verdict]
    new: Annotated[Sequence[str], Doc("Rules with a finding now and none before")]
    fixed: Annotated[Sequence[str], Doc("Rules with a finding before and none now")]
    moved: Annotated[
        Sequence[Moved] | None, Doc("From `rescore`: rollouts whose reward changed; else null")
    ] = None
    left_out: Annotated[Sequence[LeftOut], Doc("From `rescore`: those it could not replay")] = ()


class RunReport(PublicRecord):
    """The verdicts and findings of one run."""

    path: str
    format: Annotated[str | None, Doc("Null where there was no run to read")]
    env_id: str | None
    model: str | None
    status: Status
    stats: Stats | None
    checks: Sequence[Verdict]
    findings: Annotated[Sequence[Finding], Doc("Each root cause, followed by what it explains")]
    waived: Sequence[Waived]
    not_checked: Sequence[NotChecked]
    passed: Annotated[Sequence[str], Doc("Rules that were checked and found nothing")]
    concurrency: float | None = None
    baseline: Comparison | None = None
    reward: Annotated[Reward | None, Doc("Null if no real rollout was scored")] = None
    columns: Annotated[Mapping[str, str], Doc("The column that was taken for each field")] = {}
    notes: Annotated[Sequence[str], Doc("What else to know of how the run was read")] = ()
    curves: Annotated[Sequence[Curve], Doc("Empty unless it is a training run")] = ()
    accepted: Sequence[Accepted] = ()
    probes: Annotated[Sequence[ProbeRow], Doc("Empty unless the grader was probed")] = ()
    defined_at: Annotated[str | None, Doc("The `file:line` of the grader that was asked")] = None
    # The names that the rollouts have in `metrics` and in `info`.
    recorded_names: Internal[Mapping[str, Sequence[str]]] = field(default_factory=dict)
    verify_with: Internal[str | None] = None  # a command, if the reward was not verified
    judge_usage: Internal[Counter[str]] = field(default_factory=Counter)
    collected: Internal[Mapping[str, Any]] = field(default_factory=dict)  # by report format


def rules_with_findings(run: RunReport) -> list[str]:
    """Whether or not those are accepted or waived."""
    found: list[Finding | Accepted | Waived] = [*run.findings, *run.accepted, *run.waived]
    return list(dict.fromkeys(each.rule for each in found))


class RunError(Record):
    path: str
    message: Annotated[str, Doc("One line that names the file and the cause")]


class PolicySource(Record):
    name: str
    commit: Annotated[str | None, Doc("What a git revision resolved to")]


class PolicyRecord(PublicRecord):
    """Which policy a report was made under."""

    sources: Annotated[Sequence[PolicySource], Doc("Every layer, first to last")]
    effective: Internal[Policy]

    @property
    def repository(
        self,
    ) -> Annotated[str | None, Doc("Which one this was taken for, if the policy names any")]:
        return str(self.effective.repository) if self.effective.repository else None

    @property
    def digest(
        self,
    ) -> Annotated[str, Doc("Of the effective rules, values, overrides and waivers")]:
        from envlint.policy.digest import digest

        return digest(self.effective)


class WaiverRecord(Record):
    rule: str
    state: Annotated[WaiverState, Doc("`unseen`: it covers none of the runs that were named")]
    reason: str
    owner: str
    expires: str
    source: str


class Notice(Record):
    """Something to mend in the policy or in the accepted findings. It fails nothing."""

    kind: Literal["stale", "unknown-name", "unknown-repository"]
    severity: Severity
    message: str
    source: Annotated[str, Doc("The `file:line` that it is about")]


class Report(PublicRecord):
    """Every run that was linted, and what could not be."""

    schema_version: int
    status: Annotated[Status, Doc("The worst of the runs; FAIL if one could not be read")]
    errors: Sequence[RunError]
    runs: Sequence[RunReport]
    policy: PolicyRecord
    waivers: Sequence[WaiverRecord]
    skipped: Annotated[
        Sequence[RunError], Doc("Files that look like runs, and were not linted")
    ] = ()
    notices: Sequence[Notice] = ()
    saw_all: Internal[bool] = False  # every run of the project

    @property
    def checks(self) -> list[Verdict]:
        return [check for run in self.runs for check in run.checks]

    @property
    def findings(self) -> list[Finding]:
        return [finding for run in self.runs for finding in run.findings]

    def to_dict(self) -> dict[str, Any]:
        content: dict[str, Any] = plain(self)
        return content

    def exit_code(self, fail_on: FailOn = "fail") -> int:
        return 2 if self.errors else int(any(each.fails(fail_on) for each in self.findings))
