"""One rule's outcomes in one run: for each environment, held to its locks, with its gaps said."""

from collections.abc import Iterator, Sequence

from envlint.engine.curves import shown_name
from envlint.engine.locks import hold_to_lock, renumbered, strictest
from envlint.engine.outcomes import JudgeSession, Outcome, evaluate
from envlint.language.scope import Facts
from envlint.policy.rules import facts_read, reads_any
from envlint.policy.settings import Configured
from envlint.policy.wording import report_settings
from envlint.safe_text import plural


def outcomes_of(
    rule: Configured, facts: Facts, others: Sequence[Facts], session: JudgeSession | None
) -> list[Outcome]:
    """`others` are the run as the owners of the rule's locks would have it measured.

    It is also read with their params, since a tighter one can steer a run into a milder case.
    """
    if rule.rule.ask:
        return _reading(rule, facts, session)
    rollouts, readings = facts.document["rollouts"], []
    for version in (rule, *(rule._replace(params=each) for each in rule.lock_params)):
        readings.append(_reading(version, facts))
        for other in others:
            own = other.document["rollouts"]
            readings.append([renumbered(each, own, rollouts) for each in _reading(version, other)])
    return strictest(readings)


def unchecked(rule: Configured, reason: str) -> Outcome:
    """An N/A verdict already says that nothing was checked; only a lock must hear it again."""
    if rule.lock and not rule.ignored:
        return hold_to_lock(Outcome(rule, "not_checked", reason=f"its check is N/A ({reason})"))
    return Outcome(rule, "skipped")


def uncompared(outcome: Outcome, reason: str) -> Outcome:
    """Even under a lock this fails nothing, or no environment could ever be added."""
    rule = outcome.configured
    if outcome.state == "skipped" and not rule.ignored and reads_any(rule.rule, "baseline"):
        return Outcome(rule, "not_checked", reason=reason)
    return outcome


def _reading(rule: Configured, facts: Facts, session: JudgeSession | None = None) -> list[Outcome]:
    outcomes = with_gaps(evaluate_by_environment(rule, facts, session), rule, facts)
    return [hold_to_lock(each) for each in outcomes]


def evaluate_by_environment(
    rule: Configured, facts: Facts, session: JudgeSession | None = None
) -> list[Outcome]:
    """As for `for_each`: every finding, and one outcome if any environment was not checked."""
    # A judge and a baseline each see the run as a whole.
    if not facts.environments or rule.rule.ask or reads_any(rule.rule, "baseline"):
        return evaluate(rule, facts, session)
    outcomes = [
        _about(name, outcome)
        for name, own in facts.environments.items()
        for outcome in evaluate(rule, own)
    ]
    unchecked = [each for each in outcomes if each.state == "not_checked"]
    passed = [each for each in outcomes if each.state == "pass"]
    return [each for each in outcomes if each.finding] + unchecked[:1] or (passed or outcomes)[:1]


def _about(env: str, outcome: Outcome) -> Outcome:
    if outcome.finding is None:
        return outcome
    subject = ": ".join(filter(None, (shown_name(env), outcome.subject)))
    return outcome._replace(finding=outcome.finding._replace(subject=subject or None), env=env)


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
