"""Run a rule on each environment of a training run apart, since their rewards mean other things."""

from dataclasses import replace

from envlint.engine.curves import shown_name
from envlint.engine.outcomes import JudgeSession, Outcome, evaluate
from envlint.language.scope import Facts
from envlint.policy.rules import reads_any
from envlint.policy.settings import Configured


def evaluate_apart(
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
    return outcome._replace(finding=replace(outcome.finding, subject=subject or None), env=env)
