"""The commands that list, explain, validate and test a policy and its rules."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import click

from envlint.cli.options import policy_options
from envlint.cli.output import emit
from envlint.engine.rule_tests import cases_of, failure_of
from envlint.errors import EnvlintError, print_notice
from envlint.facts.measure import DeclaredSuccess, Measure, Patterns
from envlint.policy.catalogue import BUILT_IN
from envlint.policy.declarations import default_measure
from envlint.policy.policy import DEFAULT, Policy, load_policy
from envlint.policy.repository import discover, tracked_policies
from envlint.policy.rules import Case, Rule, logic_of
from envlint.policy.settings import Configured, find_rule
from envlint.readers.search import find_runs
from envlint.safe_text import one_line, plural


@click.command("rules")
@policy_options
def rules_command(policy: str | None, enforce: tuple[str, ...]) -> None:
    """List the rules, each with its highest severity."""
    rules = load_policy(policy, enforce=enforce).configured()
    width = max(len(each.rule.id) for each in rules)
    for each in rules:
        severity = each.severity.value if each.severity else each.rule.worst
        tags = " [judge]" * bool(each.rule.ask) + " [locked]" * bool(each.lock)
        emit(f"{each.rule.id:<{width}}  {severity:<7}  {one_line(each.rule.summary)}{tags}\n")


@click.command("validate")
@policy_options
@click.option(
    "--all", "every", is_flag=True, help="Also check each policy that git tracks below this folder."
)
@click.option("--test", is_flag=True, help="Also run the tests of the policies' own rules.")
def validate_command(policy: str | None, enforce: tuple[str, ...], every: bool, test: bool) -> int:
    """Check a policy and its rules, without linting anything."""
    names = [*filter(None, [policy or discover()]), *(tracked_policies() if every else ())]
    valid: list[Policy] = []
    faults: dict[str, str] = {}
    for name in dict.fromkeys(names or [DEFAULT]):
        try:
            valid.append(load_policy(name, enforce=enforce))
        except EnvlintError as error:
            faults[name] = str(error)
    # A file that another policy extends may set rules that only the other one brings.
    parts = {layer.source.path.resolve() for each in valid for layer in each.layers}
    messages = [message for name, message in faults.items() if Path(name).resolve() not in parts]
    expired = (
        f"{waiver.where}: the waiver of {waiver.rule} expired on {waiver.expires}"
        for each in valid
        for waiver in each.waivers
        if waiver.expired()
    )
    for message in dict.fromkeys([*messages, *expired]):
        print_notice(message)
    for each in valid:
        name = one_line(each.own.source.name)
        emit(f"{name} is valid: {plural(len(each.rules), 'rule')}\n")
    rules = {(rule.id, rule.where): rule for each in valid for rule in _own_rules(each)}
    every_rule = {id_: rule for each in valid for id_, rule in each.rules.items()}
    failed = _run_tests(rules.values(), every_rule) if test and rules else 0
    return 2 if messages else failed


@click.command("test")
@click.argument("rules", metavar="[RULE]...", nargs=-1)
@policy_options
def test_command(rules: tuple[str, ...], policy: str | None, enforce: tuple[str, ...]) -> int:
    """Run the tests in rule files.

    With no RULE: those of the policy's own rules, or of the built-in ones if it has none.
    """
    loaded = load_policy(policy, enforce=enforce)
    named = [find_rule(loaded.rules, name, None) for name in rules]
    chosen = named or _own_rules(loaded)
    if not chosen:
        policy_name = loaded.own.source.name
        print_notice(f"{policy_name} loads no rules of its own, so the built-in ones are tested")
    return _run_tests(chosen or loaded.rules.values(), loaded.rules)


def _own_rules(policy: Policy) -> list[Rule]:
    return [rule for id_, rule in policy.rules.items() if BUILT_IN not in policy.defined_in[id_]]


def _run_tests(rules: Iterable[Rule], every_rule: Mapping[str, Rule]) -> int:
    """`every_rule` is what a test's `explains` can name."""
    passed = failed = 0
    for rule in rules:
        tests = list(cases_of(rule))
        if not tests:
            print_notice(f"{rule.where}: {rule.id} has no tests")
        for test in tests:
            if failure := failure_of(test, every_rule):
                emit(one_line(f"FAIL {test.where}: {rule.id}: {test.name}: {failure}") + "\n")
            failed += bool(failure)
            passed += not failure
    emit(f"{passed} passed, {failed} failed\n")
    return int(failed > 0)


@click.command("explain")
@click.argument("rule")
@click.argument("path", required=False)
@policy_options
def explain_command(
    rule: str, path: str | None, policy: str | None, enforce: tuple[str, ...]
) -> None:
    """Show a rule, its values, and the line that set each.

    With a PATH, show them as they apply to that run, after overrides and waivers. In place of a
    rule, `measure` shows every value that measuring a run depends on.
    """
    loaded = load_policy(policy, enforce=enforce)
    runs = find_runs(path) if path else []
    run = runs[0] if len(runs) == 1 else path
    if rule.lower() == "measure":
        lines = list(_measure(loaded.measure(run), everything=True))
    else:
        id_ = find_rule(loaded.rules, rule, None).id
        configured = next(each for each in loaded.configured(run) if each.rule.id == id_)
        lines = [*_describe(configured), *_measure(loaded.measure(run), everything=False)]
        lines += [] if path else _scoped(loaded, id_)
    if not path and any(each.files for each in loaded.declarations):
        lines += ["", "Some runs have a `measure` of their own; give a PATH to see it."]
    # Indentation is envlint's own; the rest may come from a stranger's policy.
    emit(
        "".join(" " * (len(line) - len(line.lstrip(" "))) + one_line(line) + "\n" for line in lines)
    )


def _describe(configured: Configured) -> Iterator[str]:
    rule = configured.rule
    yield f"{rule.id}: {rule.summary}"
    yield f"defined at {rule.where}"
    if "help" in rule.source:
        yield from ("", *rule.source["help"].strip().splitlines())
    yield from ("", "Values")
    severity = configured.severity
    yield (
        f"  severity = {severity.value} (set at {severity.where})"
        if severity
        else f"  severity = up to {rule.worst} (set at {rule.where})"
    )
    for name, param in configured.params.items():
        yield f"  {name} = {json.dumps(param.value)} (set at {param.where})"
    if configured.lock:
        yield f"  locked = true (set at {configured.lock})"
    for waiver in configured.waivers:
        state = "expired on" if waiver.expired() else "waived until"
        cap = "".join(f", up to {name} = {each.value}" for name, each in waiver.cap.items())
        yield f"  {state} {waiver.expires} by {waiver.owner}{cap} (at {waiver.where})"
        yield f"    because: {waiver.reason}"
    question = rule.source.get("ask") or rule.source.get("ask_each", "")
    yield from ("", "Question for the judge" if rule.ask else "Cases")
    if rule.for_each:
        yield f"  for each item of {rule.for_each.source}"
    if rule.among:
        yield f"  for each of a sample of {rule.among.source}"
    if rule.when:
        yield f"  only when {rule.when.source}"
    yield from (f"  {line}" for line in question.strip().splitlines())
    for case in rule.cases:
        yield from _case(case)
    words = set(re.findall(r"\w+", repr(logic_of(rule))))
    shared = {name: query for name, query in rule.names.shared_sources().items() if name in words}
    if queries := shared | rule.names.lets:
        yield from ("", "Where")
        yield from (f"  {name} = {query}" for name, query in queries.items())
    if "fix" in rule.source:
        yield from ("", f"Fix: {rule.source['fix']}")
    for kind in ("bad", "good") if "examples" in rule.source else ():
        yield from ("", kind.capitalize())
        yield from (f"  {line}" for line in rule.source["examples"][kind].rstrip().splitlines())


def _case(case: Case) -> list[str]:
    if "means" not in case.source:
        return [f"  {case.severity} if {case.condition.source}"]
    sentence = f"  {case.severity}: {case.source['means']}"
    wrapped = textwrap.wrap(sentence, 100, subsequent_indent="    ", break_on_hyphens=False)
    return [*wrapped, f"    if {case.condition.source}"]


def _measure(measure: Measure, everything: bool) -> Iterator[str]:
    """Every value of `measure`, or only those that the policy sets."""
    defaults = default_measure().where
    shown = {name: at for name, at in measure.where.items() if everything or at != defaults[name]}
    if not everything:
        yield from ("", "Measure (`envlint explain measure` shows the defaults too)")
    for name, where in shown.items():
        value = getattr(measure, name)
        if isinstance(value, Patterns):
            value = [*(value.bundled if everything else ()), *value.added]
        elif isinstance(value, DeclaredSuccess):
            value = value._asdict()
        yield f"  {name} = {json.dumps(value)} (set at {where})"


def _scoped(policy: Policy, id_: str) -> Iterator[str]:
    scopes = [s.files for s in policy.settings if s.rule == id_]
    scopes += [w.files for w in policy.waivers if w.rule == id_]
    if any(scopes):
        yield from ("", "Some runs have an override or a waiver; give a PATH to see its values:")
        yield from (f"  {', '.join(each.patterns)} (at {each.where})" for each in scopes if each)
