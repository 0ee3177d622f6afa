"""One rule's outcomes in one run, before any waiver: with its gaps said, and held to its locks."""

from collections.abc import Sequence

from envlint.engine.environments import evaluate_apart
from envlint.engine.gaps import with_gaps
from envlint.engine.locks import hold_to_lock, renumbered, strictest
from envlint.engine.outcomes import JudgeSession, Outcome
from envlint.language.scope import Facts
from envlint.policy.rules import reads_any
from envlint.policy.settings import Configured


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
    outcomes = with_gaps(evaluate_apart(rule, facts, session), rule, facts)
    return [hold_to_lock(each) for each in outcomes]
