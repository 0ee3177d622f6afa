import json
import re
import textwrap
from collections.abc import Iterator

import click

from envlint.cli.options import policy_options
from envlint.cli.output import emit
from envlint.facts.measure import DeclaredSuccess, Measure, Patterns
from envlint.policy.measure import default_measure
from envlint.policy.policy import Policy, load_policy
from envlint.policy.rules import Case, logic_of
from envlint.policy.settings import Configured, find_rule
from envlint.readers.search import find_runs
from envlint.safe_text import one_line


@click.command("explain")
@click.argument("rule")
@click.argument("path", required=False)
@policy_options
def command(rule: str, path: str | None, policy: str | None, enforce: tuple[str, ...]) -> None:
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
    yield from ("", "Question for the judge" if rule.ask else "Cases")
    if rule.for_each:
        yield f"  for each item of {rule.for_each.source}"
    if rule.when:
        yield f"  only when {rule.when.source}"
    yield from (f"  {line}" for line in rule.source.get("ask", "").strip().splitlines())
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
