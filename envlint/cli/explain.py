import json
from collections.abc import Iterator

import click

from envlint.cli.options import policy_options
from envlint.cli.output import emit
from envlint.policy.policy import Policy, load_policy
from envlint.policy.settings import Configured, find_rule
from envlint.runs.find import find_runs
from envlint.safe_text import one_line


@click.command("explain")
@click.argument("rule")
@click.argument("path", required=False)
@policy_options
def command(rule: str, path: str | None, policy: str | None, enforce: tuple[str, ...]) -> None:
    """Show a rule, its values, and the line that set each.

    With a PATH, show them as they apply to that run, after overrides and waivers.
    """
    loaded = load_policy(policy, enforce=enforce)
    id_ = find_rule(loaded.rules, rule, None).id
    runs = find_runs(path) if path else []
    applied = loaded.configured(runs[0] if len(runs) == 1 else path)
    configured = next(each for each in applied if each.rule.id == id_)
    lines = [*_describe(configured), *([] if path else _scoped(loaded, id_))]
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
    for name, (value, where) in configured.params.items():
        yield f"  {name} = {json.dumps(value)} (set at {where})"
    if configured.lock:
        yield f"  locked = true (set at {configured.lock})"
    for waiver in configured.waivers:
        state = "expired on" if waiver.expired() else "waived until"
        cap = "".join(f", up to {name} = {each.value}" for name, each in waiver.cap.items())
        yield f"  {state} {waiver.expires} by {waiver.owner}{cap} (at {waiver.where})"
        yield f"    because: {waiver.reason}"
    yield from ("", "Question for the judge" if rule.ask else "Cases")
    if rule.when:
        yield f"  only when {rule.when.source}"
    yield from (f"  {line}" for line in rule.source.get("ask", "").strip().splitlines())
    yield from (f"  {case.severity} if {case.condition.source}" for case in rule.cases)
    if rule.names.lets:
        yield from ("", "Where")
        yield from (f"  {name} = {query}" for name, query in rule.names.lets.items())
    if "fix" in rule.source:
        yield from ("", f"Fix: {rule.source['fix']}")


def _scoped(policy: Policy, id_: str) -> Iterator[str]:
    scopes = [s.files for s in policy.settings if s.rule == id_]
    scopes += [w.files for w in policy.waivers if w.rule == id_]
    if any(scopes):
        yield from ("", "Some runs have an override or a waiver; give a PATH to see its values:")
        yield from (f"  {', '.join(each.patterns)} (at {each.where})" for each in scopes if each)
