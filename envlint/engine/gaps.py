"""A rule that found nothing in a small part of a run has not checked the run."""

from collections.abc import Iterator

from envlint.engine.outcomes import Outcome, evaluate
from envlint.formatting import plural
from envlint.language.scope import Facts
from envlint.policy.report_wording import report_settings
from envlint.policy.rules import facts_read
from envlint.policy.settings import Configured


def with_gaps(outcomes: list[Outcome], rule: Configured, facts: Facts) -> list[Outcome]:
    """A finding stands whatever is missing. Under a lock, what is missing may hide a worse one."""
    could_hide = {"pass", "skipped", "note", "warning"} if rule.lock else {"pass"}
    is_open = not rule.ignored and all(
        each.state in could_hide or (each.state == "not_checked" and not each.missing)
        for each in outcomes
    )
    gap = next(_gaps(rule, facts), None) if is_open else None
    return [*(each for each in outcomes if each.finding), gap] if gap else outcomes


def _gaps(rule: Configured, facts: Facts) -> Iterator[Outcome]:
    if rule.lock and (lines := facts.document["run"]["unreadable_lines"]):
        reason = f"{plural(len(lines), 'row')} could not be read, from {lines[0]['place']}"
        yield Outcome(rule, "not_checked", reason=reason)
    needed = report_settings()["recorded_frac"]["locked" if rule.lock else "usual"]
    sparse = {
        fact: coverage
        for fact in sorted(facts_read(rule.rule))
        if (coverage := facts.coverage(fact)) and coverage.have < needed * coverage.of
    }
    # The rule may well not need them, in this run.
    for outcome in evaluate(rule, facts.without(sparse)) if sparse else ():
        if outcome.missing in sparse:
            few = sparse[outcome.missing]
            reason = f"only {few.have} of {plural(few.of, 'rollout')} record {few.field}"
            yield Outcome(rule, "not_checked", reason=reason)
