"""What a policy's keepers must hear, and no one run can show."""

from collections.abc import Iterator, Sequence

from envlint.engine.accepting import stale_entries
from envlint.engine.results import Notice, RunReport
from envlint.errors import unknown
from envlint.formatting import start_of
from envlint.policy.catalogue import BUILT_IN
from envlint.policy.policy import Policy
from envlint.policy.repository import VARIABLE
from envlint.policy.rules import facts_read
from envlint.safe_text import one_line, redact

_NAMED = {"metrics": "metric", "info": "metadata key"}


def notices(policy: Policy, runs: Sequence[RunReport], saw_all: bool) -> list[Notice]:
    found = [*_repository(policy), *_unknown_names(policy, runs), *_stale(policy, runs, saw_all)]
    return [each._replace(message=one_line(each.message)) for each in found]


def _repository(policy: Policy) -> Iterator[Notice]:
    if policy.for_repositories and policy.repository is None:
        where = policy.for_repositories[0]
        message = (
            f"The entries that name a repository ({where}) do not apply, since this folder has no "
            f"git remote called origin. Set {VARIABLE} to its OWNER/NAME."
        )
        yield Notice("unknown-repository", "warning", message, str(where))


def _unknown_names(policy: Policy, runs: Sequence[RunReport]) -> Iterator[Notice]:
    """Each run only says that a rule was not checked. That none has the name suggests a typo."""
    own = [rule for id_, rule in policy.rules.items() if BUILT_IN not in policy.defined_in[id_]]
    if not own:
        return
    from difflib import get_close_matches

    for rule in own:
        relevant = [run for run in runs if any(c.name == rule.check for c in run.checks)]
        is_unchecked = any(each.rule == rule.id for run in relevant for each in run.not_checked)
        paths = (fact.split(".", 2) for fact in facts_read(rule))
        for field, name in sorted({(p[1], p[2]) for p in paths if p[2:] and p[1] in _NAMED}):
            known = {each for run in relevant for each in run._names.get(field, ())}
            if name not in known and (is_unchecked or get_close_matches(name, known)):
                what = start_of(redact(unknown(_NAMED[field], name, known)), 300)
                message = f"{rule.id} ({rule.where}) reads what no run has: {what}"
                yield Notice("unknown-name", "warning", message, str(rule.where))


def _stale(policy: Policy, runs: Sequence[RunReport], saw_all: bool) -> Iterator[Notice]:
    file = policy.accepted
    locked = {each.rule for run in runs for each in run.findings if each.locked}
    for entry, milder in stale_entries(policy, file, runs, saw_all) if file else ():
        if milder:
            news = f"it is only a {milder.severity}"
        elif entry.rule in locked:
            news = "a locked rule cannot be accepted"
        elif entry.rule in policy.rules:
            news = "it is not found"
        else:
            news = unknown("rule", entry.rule, policy.rules).partition("; choose")[0].rstrip("?")
        advice = f"`envlint accept --prune` {'lowers' if milder else 'removes'} it"
        message = f"The accepted {entry.label} ({entry.where}) " + (
            f"is stale: {news}. {advice}."
            if saw_all
            else f"is stale in the runs checked: {news}. Unless another run needs it, {advice}."
        )
        yield Notice("stale", "note", message, str(entry.where))
