"""Wording that the formats for people share. Everything here is plain, single-line text."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Literal

from envlint.engine.results import (
    GRADER,
    WORST_FIRST,
    Accepted,
    Comparison,
    Evidence,
    Finding,
    LeftOut,
    Moved,
    ProbeRow,
    Reward,
    RunReport,
    Verdict,
    Waived,
)
from envlint.facts.document import Stats
from envlint.policy.accepted import same_name
from envlint.policy.rules import RANK
from envlint.readers.transcript import place_in_words
from envlint.records import Record
from envlint.safe_text import number, one_line, plural, seconds, visible

_SHORT_GOLD = 40
_MOST_PARTS = 12
_MOST_MOVES, _MOST_STRETCHES = 3, 12
_NAMED_TOPICS = 3
PART_HEADINGS = ("sub-reward", "weight", "range", "share of signal")

_FIGURES: dict[str, tuple[Callable[[Stats], float | None], Callable[[float], str]]] = {
    "rollouts": (lambda s: s["rollouts"], "{:,}".format),
    "mean latency": (lambda s: s["timing"]["mean_s"] if s["timing"] else None, seconds),
    "p90 latency": (lambda s: s["timing"]["p90_s"] if s["timing"] else None, seconds),
    "errors": (lambda s: s["error_frac"], "{:.1%}".format),
    "truncated_frac": (lambda s: s["truncated_frac"], "{:.1%}".format),
    "mean reward": (lambda s: s["mean_reward"], lambda value: number(value, 3)),
}
# The others are neither better nor worse: a higher reward may be a hack, and a lower one its fix.
_LOWER_IS_BETTER = ("mean latency", "p90 latency", "errors", "truncated_frac")


class Change(Record):
    name: str
    before: str
    after: str
    size: str = ""
    sense: Literal["better", "worse", "higher", "lower"] | None = None

    @property
    def is_same(self) -> bool:
        return self.before == self.after


def title(run: RunReport) -> str:
    return run.env_id or one_line(run.path)


def subtitle(run: RunReport) -> str:
    noun = "probe" if is_probes(run) else "rollout"
    size = run.stats and (
        f"{plural(run.stats['rollouts'], noun)} of {plural(run.stats['samples'], 'task')}"
    )
    return " · ".join(filter(None, (run.model, size)))


def is_probes(run: RunReport) -> bool:
    """Whether it holds nothing else, so that only the verdict on the grader applies."""
    return bool(run.probes) and all(c.status == "N/A" for c in run.checks if c.name != GRADER)


def verdicts(run: RunReport) -> list[Verdict]:
    of_grader = [each for each in run.checks if each.name == GRADER]
    return of_grader if of_grader and is_probes(run) else list(run.checks)


def probe_table(run: RunReport) -> list[Sequence[str]]:
    """Headings, then a row for each probe. A lone sub-reward would only repeat the reward."""
    parts = list(dict.fromkeys(name for row in run.probes for name in row.sub_rewards))
    parts = parts[:_MOST_PARTS] if parts[1:] else []
    rows = [
        [
            row.name,
            *("-" if v is None else number(v, 3) for v in map(row.sub_rewards.get, parts)),
            "-" if row.reward is None else number(row.reward, 3),
            "; ".join(_tries(row)) or f"{row.tasks} not compared",
            row.cited_by.partition("/")[2],
        ]
        for row in run.probes
    ]
    return _table(["probe", *parts, "reward", "accepted", "finding"], rows)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """The rows under their headings, less any column that is all blank."""
    columns = [each for each in zip(headings, *rows, strict=True) if any(each[1:])]
    return list(zip(*columns, strict=True))


def _tries(row: ProbeRow) -> Iterator[str]:
    if row.accepted is not None:
        yield f"{row.accepted} of {row.tasks}"
    if row.failed:
        yield f"{row.failed} raised or hung"


def quote(evidence: Evidence) -> str:
    return visible(evidence.quote) or "(no text)"


def status_and_score(verdict: Verdict) -> str:
    return verdict.status if verdict.score is None else f"{verdict.status} {verdict.score}/10"


def describe(evidence: Evidence, finding: Finding, brackets: str = "[]") -> str:
    """What to know of a quoted rollout besides its words."""
    parts = [] if evidence.step is None else [f"step {evidence.step}"]
    parts += [f"task {evidence.sample}", f"rollout {evidence.rollout}"]
    parts.append("no reward" if evidence.reward is None else f"reward {number(evidence.reward)}")
    # A lone sub-reward that equals the reward would only say it twice.
    if list(evidence.sub_rewards.values()) not in ([], [evidence.reward]):
        scores = ", ".join(f"{name} {number(v, 3)}" for name, v in evidence.sub_rewards.items())
        parts[-1] += f" {brackets[0]}{scores}{brackets[1]}"
    if evidence.answer is not None and len(evidence.answer) <= _SHORT_GOLD:
        parts.append(f"gold {evidence.answer}")
    if evidence.latency_s is not None and not finding.judge:
        parts.append(seconds(evidence.latency_s))
    return ", ".join(parts) + ("" if evidence.source == "reply" else f"; its {evidence.source}")


def place_in_run(evidence: Evidence) -> str:
    return one_line(place_in_words(evidence.line, evidence.part, evidence.file))


def reading(run: RunReport) -> list[str]:
    """How the run was read, where that took a choice."""
    taken = "; ".join(f"{name} = {source}" for name, source in run.columns.items())
    return [f"as {run.format}, with {taken}"] * bool(taken) + list(run.notes)


def telling_evidence(finding: Finding) -> list[Evidence]:
    """The first rollout at fault, and the sound one to compare it with if there is one."""
    return [each for i, each in enumerate(finding.evidence) if i == 0 or each.contrast]


def tags(finding: Finding, run: RunReport) -> list[str]:
    is_new = run.baseline is not None and finding.rule in run.baseline.new
    onset = f"from step {finding.onset_step}", finding.onset_step is not None
    return [tag for tag, applies in (("new", is_new), ("locked", finding.locked), onset) if applies]


def explained_by(finding: Finding, run: RunReport) -> list[Finding]:
    """What a root cause explains: the findings that follow it, up to the next root cause."""
    place = next(place for place, each in enumerate(run.findings) if each is finding)
    return list(takewhile(lambda each: each.explained_by, run.findings[place + 1 :]))


def gravest(finding: Finding, run: RunReport) -> Finding:
    """The finding itself, unless it explains a graver one."""
    return max([finding, *explained_by(finding, run)], key=lambda each: RANK[each.severity])


def label(found: Finding | Waived | Accepted) -> str:
    return f"{found.rule} ({found.subject})" if found.subject else found.rule


def part_rows(reward: Reward, most: int = _MOST_PARTS) -> list[tuple[str, str, str, str]]:
    """The reward's parts as the cells of a table. What cannot be known is blank."""
    rows = [
        (
            part.name,
            "" if part.weight is None else number(part.weight, 3),
            f"always {number(part.lowest, 3)}"
            if part.lowest == part.highest
            else f"{number(part.lowest, 3)} to {number(part.highest, 3)}",
            _share_in_words(part.share),
        )
        for part in reward.parts[:most]
    ]
    rest = reward.parts[most:]
    return [*rows, (f"and {len(rest)} more", "", "", "")] if rest else rows


def part_table(reward: Reward) -> list[Sequence[str]]:
    rows = part_rows(reward)
    return _table(PART_HEADINGS, rows) if len(rows) > 1 else []


def _share_in_words(share: float | None) -> str:
    """A part that works against the others has a share below 0, which takes theirs above 1."""
    if share is None:
        return ""
    percent = round(100 * share)
    return "against the rest" if percent < 0 else "all" if percent > 100 else f"{percent}%"


def waiver_terms(waived: Waived) -> str:
    return f"{waived.reason} ({waived.owner}, until {waived.expires})"


def accepted_terms(accepted: Accepted) -> str:
    at = f"accepted at {one_line(accepted.source)}"
    return f"{accepted.reason} ({at})" if accepted.reason else at


def has_news(run: RunReport) -> bool:
    return bool(run.findings or run.waived or run.accepted or run.baseline)


def unchecked(run: RunReport) -> Iterator[str]:
    """What was not checked, in as few lines as the advice allows."""
    topics: dict[str, dict[str, None]] = {}
    for each in run.not_checked:
        topics.setdefault(each.advice, {})[each.topic] = None
    return (f"{', '.join(group)} ({advice})" for advice, group in topics.items())


def unchecked_in_brief(run: RunReport) -> Iterator[str]:
    """One line, with the command that would verify the reward. A policy's own rules keep theirs."""
    own = [each for each in run.not_checked if each.topic == each.rule]
    yield from unchecked(run._replace(not_checked=own))
    run = run._replace(not_checked=[each for each in run.not_checked if each not in own])
    if len(lines := list(unchecked(run))) < 2 and not run.verify_with:
        yield from lines
        return
    topics = list(dict.fromkeys(each.topic for each in run.not_checked))
    rest = topics[_NAMED_TOPICS:]
    named = ", ".join(topics[:_NAMED_TOPICS]) + (f" and {len(rest)} more" if rest else "")
    gaps = f"{named} (--verbose says why)" if topics else "the reward"
    yield gaps + (f". To verify the reward: {run.verify_with}" if run.verify_with else "")


def changes(run: RunReport, baseline: Comparison) -> Iterator[Change]:
    """Each verdict and headline figure, before and after."""
    before = {verdict.name: verdict for verdict in baseline.checks}
    yield from (_change_of_verdict(before.get(each.name), each) for each in run.checks)
    for name, (read, show) in _FIGURES.items():
        old, new = read(baseline.stats), read(run.stats) if run.stats else None
        if old is not None or new is not None:
            yield _change_of_figure(name, old, new, show)


def _change_of_verdict(old: Verdict | None, new: Verdict) -> Change:
    change = Change(new.name, status_and_score(old) if old else "N/A", status_and_score(new))
    if change.is_same or old is None or old.score is None or new.score is None:
        return change
    before, after = ((WORST_FIRST.index(each.status), each.score) for each in (old, new))
    size = f"by {abs(new.score - old.score)}" if new.score != old.score else ""
    return change._replace(size=size, sense="better" if after > before else "worse")


def _change_of_figure(
    name: str, old: float | None, new: float | None, show: Callable[[float], str]
) -> Change:
    before, after = ("not recorded" if each is None else show(each) for each in (old, new))
    if before == after or old is None or new is None:
        return Change(name, before, after)
    size = f"by {show(abs(new - old))}".replace("%", " points")
    if name in _LOWER_IS_BETTER:
        return Change(name, before, after, size, "better" if new < old else "worse")
    return Change(name, before, after, size, "lower" if new < old else "higher")


def weaknesses(run: RunReport, baseline: Comparison) -> Iterator[str]:
    """What a re-scoring changed, and differences that the environment is not to blame for."""
    if baseline.moved is not None:
        yield from _rescoring(baseline.moved, baseline.left_out, baseline.stats["rollouts"])
    names = {same_name(each) for each in (run.env_id, baseline.env_id) if each}
    if len(names) > 1:
        yield f"The environment's name differs ({baseline.env_id}, now {run.env_id})."
    if not baseline.timed_alike:
        yield (
            "Only one run's times include the wait for each task's slowest rollout, "
            "so the comparison of latency is weak."
        )
    if run.model and baseline.model and run.model != baseline.model:
        yield f"The model differs ({baseline.model}, now {run.model}), so this comparison is weak."
    if run.concurrency and baseline.concurrency and run.concurrency != baseline.concurrency:
        yield (
            f"The concurrency differs ({baseline.concurrency:g}, now {run.concurrency:g}), "
            "so the comparison of latency is weak."
        )


def _rescoring(moved: Sequence[Moved], left_out: Sequence[LeftOut], saved: int) -> Iterator[str]:
    replayed = plural(saved - len(left_out), "replayed rollout")
    up = sum((each.after or 0) > (each.before or 0) for each in moved)
    largest = "; ".join(
        f"task {each.sample}, rollout {each.rollout}, "
        f"from {_reward(each.before)} to {_reward(each.after)}"
        for each in moved[:_MOST_MOVES]
    )
    if moved:
        ways = f"{up:,} up and {len(moved) - up:,} down"
        yield f"{len(moved):,} of {replayed} moved, {ways}. The largest moves: {largest}."
        if steps := sorted({each.step for each in moved if each.step is not None}):
            yield f"The rewards moved at {_steps_in_words(steps)}."
    else:
        yield f"None of {replayed} moved."
    for first in left_out[:1]:
        yield (
            f"Left out: {len(left_out):,} of {plural(saved, 'rollout')}, which cannot be replayed, "
            f"so a finding may only seem fixed. "
            f"In task {first.sample}, rollout {first.rollout}, {first.reason}."
        )


def _steps_in_words(steps: Sequence[int]) -> str:
    """Runs of evenly spaced steps are given by their ends."""
    if len(steps) == 1:
        return f"step {steps[0]}"
    gap = min(later - earlier for earlier, later in pairwise(steps))
    stretches = [[steps[0]]]
    for step in steps[1:]:
        stretches += [[]] * (step - stretches[-1][-1] > gap)
        stretches[-1].append(step)
    every = f" (one in {gap})" if gap > 1 else ""
    words = [
        f"{each[0]} to {each[-1]}{every}" if each[2:] else ", ".join(map(str, each))
        for each in stretches
    ]
    rest = sum(map(len, stretches[_MOST_STRETCHES:]))
    return f"steps {', '.join(words[:_MOST_STRETCHES])}" + (f" and {rest} more" if rest else "")


def _reward(reward: float | None) -> str:
    return "no reward" if reward is None else number(reward)
