"""Run the tests that a rule's file holds. `envlint test` and envlint's own suite share this."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from envlint.engine.causes import explains
from envlint.engine.evidence import as_rollouts
from envlint.engine.example_runs import document_from
from envlint.engine.outcomes import JudgeSession, Outcome, evaluate
from envlint.errors import EnvlintError, Location, Mistake
from envlint.facts import baseline
from envlint.facts.document import Document
from envlint.judge.protocol import from_function
from envlint.judge.sampling import choose
from envlint.language.queries import Names, compiled
from envlint.language.scope import Facts, Scope
from envlint.language.templates import show
from envlint.language.yaml_values import Map
from envlint.policy.catalogue import declared_tests
from envlint.policy.measure import check_measure, default_measure, fold_measure
from envlint.policy.rules import Rule, param_values
from envlint.policy.settings import fold
from envlint.policy.wording import compile_rows
from envlint.record import Record


class RuleTest(Record):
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


def failure_of(test: RuleTest, rules: Mapping[str, Rule]) -> str | None:
    """What went wrong, if anything. A test runs at the defaults, whatever a policy sets."""
    try:
        facts, outcomes = run_test(test)
        return next(_failures(test.source, facts, outcomes, rules), None)
    except (EnvlintError, Mistake) as error:
        raise EnvlintError(f"in the test '{test.name}': {error}", test.where) from None


def run_test(test: RuleTest) -> tuple[Facts, list[Outcome]]:
    source, measure = test.source, default_measure()
    if "measure" in source:
        check_measure(source["measure"])
        measure = fold_measure([source["measure"]])
    document = document_from(source.get("given", {}), "given", measure)
    if "baseline" in source:
        before = baseline.summarise(document_from(source["baseline"], "baseline", measure))
        document["baseline"] = baseline.compare(before, document, measure)
    configured = fold(test.rule).with_params(param_values(test.rule, source))
    session = _scripted(source["judge"], document) if "judge" in source else None
    facts = Facts(document)
    return facts, evaluate(configured, facts, session)


def _failures(
    expected: Map, facts: Facts, outcomes: Sequence[Outcome], rules: Mapping[str, Rule]
) -> Iterator[str]:
    outcome, finding = outcomes[0], outcomes[0].finding
    said = finding.message if finding else outcome.reason or ""
    if outcome.state != expected["expect"]:
        yield f"expected {expected['expect']}, got {outcome.state}" + (said and f": {said}")
    texts = {
        "says": ("message", said),
        "advises": ("fix", finding.fix if finding else ""),
        "quotes": ("quote", finding.evidence[0].quote if finding and finding.evidence else ""),
    }
    for key, (part, text) in texts.items():
        if expected.get(key, "") not in text:
            yield f"expected the {part} to say '{expected[key]}', got: {text}"
    for key, rollouts in (("evidence", outcome.rollouts), ("contrast", outcome.contrast)):
        if key in expected:
            names = Names()
            query = compiled(expected, key, compile_rows, names)
            wanted = set(as_rollouts(Scope(facts, names, {}).select(query)))
            if wanted != set(rollouts):
                yield (
                    f"expected the {key} to be the {len(wanted)} rollouts of {expected[key]}, "
                    f"got {len(wanted.intersection(rollouts))} of them "
                    f"and {len(set(rollouts) - wanted)} others"
                )
    onset = finding and finding.onset_step
    if expected.get("onset", onset) != onset:
        yield f"expected the onset to be step {expected['onset']}, got {onset}"
    if "subjects" in expected:
        subjects = [each.subject for each in outcomes if each.finding]
        if Counter(subjects) != Counter(show(each, "") for each in expected["subjects"]):
            yield f"expected the subjects {list(expected['subjects'])}, got {subjects}"
    if "explains" in expected:
        others = [each for rule in rules.values() for each in evaluate(fold(rule), facts)]
        explained = sorted({each.id for each in others if explains(outcome, each)})
        if explained != sorted(each.lower() for each in expected["explains"]):
            yield f"expected it to explain {sorted(expected['explains'])}, got {explained}"


def _scripted(verdict: str, document: Document) -> JudgeSession:
    selection = choose(document, [])
    quotes = [selection.shown[0]["prompt"]]
    answer = {"verdict": verdict, "reason": "As scripted.", "quotes": quotes}
    return JudgeSession(from_function(lambda _: answer), selection, Counter())
