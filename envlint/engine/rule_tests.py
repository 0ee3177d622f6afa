"""Run the tests that a rule's file holds. `envlint test` and envlint's own suite share this."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from envlint.engine.example_runs import document_from
from envlint.engine.outcomes import JudgeSession, Outcome, evaluate
from envlint.errors import EnvlintError, Location
from envlint.facts import baseline
from envlint.facts.document import Document
from envlint.judge.protocol import from_function
from envlint.judge.sampling import choose
from envlint.language.scope import Facts
from envlint.language.strict_yaml import Map
from envlint.policy.catalogue import declared_tests
from envlint.policy.rules import Rule, param_values
from envlint.policy.settings import fold


class RuleTest(NamedTuple):
    rule: Rule
    source: Map

    @property
    def name(self) -> str:
        return str(self.source.get("name", f"expects {self.source['expect']}"))

    @property
    def where(self) -> Location:
        return self.source.where


def cases_of(rule: Rule) -> Iterator[RuleTest]:
    return (RuleTest(rule, source) for source in declared_tests(rule))


def failure_of(test: RuleTest) -> str | None:
    """What went wrong, if anything. A test runs at the rule's defaults, whatever a policy sets."""
    try:
        outcome = _run(test)
    except EnvlintError as error:
        raise EnvlintError(f"in the test '{test.name}': {error}", test.where) from None
    said = outcome.finding.message if outcome.finding else outcome.reason or ""
    if outcome.state != test.source["expect"]:
        return f"expected {test.source['expect']}, got {outcome.state}" + (said and f": {said}")
    if (words := test.source.get("says", "")) not in said:
        return f"expected the message to say '{words}', got: {said}"
    return None


def _run(test: RuleTest) -> Outcome:
    document = document_from(test.source.get("given", {}), "given")
    if "baseline" in test.source:
        before = baseline.summarise(document_from(test.source["baseline"], "baseline"))
        document["baseline"] = baseline.compare(before, document)
    configured = fold(test.rule).with_params(param_values(test.rule, test.source))
    session = _scripted(test.source["judge"], document) if "judge" in test.source else None
    return evaluate(configured, Facts(document), session)


def _scripted(verdict: str, document: Document) -> JudgeSession:
    selection = choose(document, [])
    answer = {
        "verdict": verdict,
        "reason": "As scripted.",
        "quotes": [selection.shown[0]["prompt"]],
    }
    return JudgeSession(from_function(lambda _: answer), selection, Counter())
