"""Run the tests in a rule's file, each on a whole run that is completed from its `given`."""

import io
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from string import Template
from typing import Any

from envlint.engine.documents import measure_run
from envlint.engine.evidence import as_rollouts
from envlint.engine.judging import judged
from envlint.engine.outcomes import Outcome, evaluate
from envlint.engine.rules import record_earlier_findings
from envlint.engine.verdicts import explains, why_unverified
from envlint.errors import EnvlintError, Location, Mistake, unknown
from envlint.facts import baseline
from envlint.facts.document import Document
from envlint.facts.measure import Measure
from envlint.facts.pipeline import build_document
from envlint.facts.probe import Grader
from envlint.facts.rows import Rollout
from envlint.judge.packets import brief
from envlint.judge.protocol import ReviewRequest, from_function
from envlint.judge.review import Session
from envlint.language.expressions import show
from envlint.language.queries import Names, compiled
from envlint.language.scope import Facts, Scope
from envlint.language.yaml_files import Map
from envlint.policy.catalogue import built_in, declared_tests
from envlint.policy.declarations import check_measure, default_measure, fold_measure
from envlint.policy.rules import Rule, param_values, reads_any
from envlint.policy.settings import fold
from envlint.policy.wording import compile_rows
from envlint.readers.producers.cache import CacheReader
from envlint.readers.transcript import PHASES, Header, InMemoryReader, Phases, Transcript
from envlint.readers.values import Json
from envlint.records import Record, fields_of, plain

_TASKS, _ROLLOUTS, _TASKS_A_STEP = 20, 160, 2
_MOST_ROLLOUTS = 100_000
_SYSTEM = "Solve the problem. Put the final number inside \\boxed{}."
_OF_THE_TEST = ("repeat", "sample", "prompt", "gold", "answer", "task_id", "step", "seat")
# Keys that are written into the file. Any other fact is set after measuring.
_IN_THE_FILE = (
    *("text", "messages", "reward", "metrics", "error", "error_message", "truncated"),
    *("stop_reason", "output_tokens", "latency_s", "info", "weights", "probe", *PHASES),
)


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
    facts, name = Facts(document), test.rule.check
    ask = (
        partial(judged, _scripted(source, facts))
        if "judge" in source or "answers" in source
        else None
    )
    if name in built_in().checks and reads_any(test.rule, "unverified"):
        document["unverified"][name] = why_unverified(built_in().checks[name], [], facts)
    earlier = (each for each in built_in().rules if each.id in test.rule.after)
    record_earlier_findings(facts, [o for each in earlier for o in evaluate(fold(each), facts)])
    return facts, evaluate(configured, facts, ask)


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


def _scripted(test: Map, facts: Facts) -> Session:
    names, queries = Names(), test.get("answers", {})
    chosen = {
        (each.sample, each.rollout): key.removeprefix("answered_")
        for key in queries
        for each in Scope(facts, names, {}).select(compiled(queries, key, compile_rows, names))
    }

    def judge(request: ReviewRequest) -> dict[str, object]:
        answers = [
            {"id": each["id"], "quote": each["prompt"], "reason": "As scripted."}
            | {"answer": chosen.get((each["sample"], each["rollout"]), "unsure")}
            for each in request["samples"]
        ]
        verdict = {"verdict": test.get("judge"), "quotes": [answers[0]["quote"]]}
        return {"answers": answers, "reason": "As scripted.", **verdict}

    return Session(from_function(judge), brief(facts.document, [], []), Counter())


def document_from(given: Mapping[str, Any], name: str, measure: Measure) -> Document:
    if "steps" in given:
        return _training_run(given, name, measure)
    kinds = given.get("rollouts") or [{"repeat": _ROLLOUTS}]
    _check(kinds, {*fields_of(Rollout), *_OF_THE_TEST, *_IN_THE_FILE} - {"calls"})
    dealt = _dealt(kinds, given.get("tasks", _TASKS))
    document = build_document(_reader(dealt, given, name), name, measure)
    in_order = (spec for group in dealt.values() for spec in group)
    for rollout, spec in zip(document["rollouts"], in_order, strict=True):
        for key in spec.keys() - {*_OF_THE_TEST, *_IN_THE_FILE}:
            setattr(rollout, key, plain(spec[key]))
    _overlay(document["run"], given.get("run", {}))
    _overlay(document["stats"], given.get("stats", {}))
    if "grader" in given:
        document["grader"] = plain(dict.fromkeys(fields_of(Grader)))
        _overlay(document["grader"], given["grader"])
    return document


def _training_run(given: Mapping[str, Any], name: str, measure: Measure) -> Document:
    """Each stretch of `steps` has the same rollouts at every step, of tasks that are new."""
    tasks = given.get("tasks", _TASKS_A_STEP)
    steps = [each for each in given["steps"] for _ in range(each.get("repeat", 1))]
    rows: list[Transcript] = []
    for step, stretch in enumerate(steps):
        for key in sorted(stretch.keys() & {"rollouts", "evaluation"}):
            _check(stretch[key], {*_OF_THE_TEST, *_IN_THE_FILE} - {"step"})
            dealt = {step * tasks + n: each for n, each in _dealt(stretch[key], tasks).items()}
            changes: Json = {"step": step, "evaluation": key == "evaluation"}
            rows += [each._replace(**changes) for each in _reader(dealt, given, name)]
        if len(rows) > _MOST_ROLLOUTS:
            raise EnvlintError(f"a test's limit is {_MOST_ROLLOUTS:,} rollouts", stretch.where)
    reader = InMemoryReader(rows, Header(format="cache", records_errors=True))
    return measure_run(reader, name, [measure])[measure].document


def _dealt(kinds: Sequence[Json], tasks: int) -> dict[int, list[Json]]:
    dealt: dict[int, list[Json]] = {}
    for turn, spec in enumerate(kind for kind in kinds for _ in range(kind.get("repeat", 1))):
        dealt.setdefault(spec.get("sample", turn % tasks), []).append(spec)
    return dealt


def _reader(dealt: Mapping[int, list[Json]], given: Mapping[str, Any], name: str) -> CacheReader:
    samples = [_sample(task, group, given) for task, group in dealt.items()]
    cache = {"env_id": "example", "model": "example", "samples": samples}
    return CacheReader(io.BytesIO(json.dumps(cache).encode()), name)


def _check(kinds: list[Map], known: set[str]) -> None:
    for kind in kinds:
        if (key := min(kind.keys() - known, default=None)) is not None:
            hint = "; write calls under `messages`" if key == "calls" else ""
            raise EnvlintError(unknown("field", key, known) + hint, kind.at(key))
    if sum(kind.get("repeat", 1) for kind in kinds) > _MOST_ROLLOUTS:
        raise EnvlintError(f"a test's limit is {_MOST_ROLLOUTS:,} rollouts", kinds[0].where)


def _sample(task: int, specs: list[Json], given: Mapping[str, Any]) -> Json:
    first, unrecorded = specs[0], given.get("unrecorded", ())
    names = {"task": task, "gold": 100 + task}
    gold = _filled(first.get("gold", first.get("answer", "$gold")), names)
    question = _filled(first.get("prompt", "What is 100 + $task?"), names)
    rows = [_rollout(spec, task, place, gold) for place, spec in enumerate(specs)]
    return {
        "index": task,
        **{key: _filled(first[key], names) for key in ("task_id", "step", "seat") if key in first},
        "prompt": [
            {"role": "system", "content": given.get("system", _SYSTEM)},
            {"role": "user", "content": question},
        ],
        "answer": "" if "gold" in unrecorded else gold,
        "rollouts": [{k: v for k, v in row.items() if k not in unrecorded} for row in rows],
    }


def _rollout(spec: Json, task: int, place: int, gold: Any) -> Json:
    """A healthy rollout is right half the time, and paid exactly when it is."""
    stopped = bool(spec.get("error") or spec.get("truncated"))
    reward = spec.get("reward", 0.0 if stopped else float((task + place) % 2))
    is_right = isinstance(reward, int | float) and reward > 0.5
    working = f"Attempt {place}. Adding the two numbers gives"
    answer = f" \\boxed{{{'$gold' if is_right else '$wrong'}}}."
    healthy = {
        "text": "" if spec.get("error") else working if stopped else working + answer,
        "reward": reward,
        "error": None,
        "truncated": False,
        "stop_reason": "has_error" if spec.get("error") else "max_turns_reached",
        "output_tokens": 100,
        "latency_s": 1.0,
    }
    names = {"task": task, "rollout": place, "gold": gold, "wrong": 900 + place}
    row: Json = _filled(healthy | {k: spec[k] for k in _IN_THE_FILE if k in spec}, names)
    phases = Phases(0.0, row["latency_s"], row["latency_s"], 0.0, 0.0)._asdict()
    row["phases"] = {key: row.pop(key, value) for key, value in phases.items()}
    row.setdefault("messages", [{"role": "assistant", "content": row["text"]}])
    return row


def _filled(value: Any, names: Mapping[str, object]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, names) for each in value]
    return Template(value).safe_substitute(names) if isinstance(value, str) else value


def _overlay(facts: Any, changes: Any) -> None:
    for key, value in changes.items():
        if key not in facts:
            raise EnvlintError(unknown("field", key, facts), changes.at(key))
        if isinstance(value, dict) and isinstance(facts[key], dict):
            _overlay(facts[key], value)
        else:
            facts[key] = plain(value)
