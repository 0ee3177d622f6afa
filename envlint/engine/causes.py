"""Which finding explains which, so that one root cause counts once.

A rule says in which direction a cause can run. Whether it does is read from the rollouts that the
two findings share.
"""

from collections.abc import Sequence
from dataclasses import replace

from envlint.engine.outcomes import Outcome
from envlint.engine.results import Finding
from envlint.policy.report_wording import report_settings
from envlint.policy.rules import RANK


def arrange(outcomes: Sequence[Outcome]) -> list[Finding]:
    """Each root cause followed by what it explains, the worst of them first."""
    pairs = [(each, each.finding) for each in outcomes if each.finding]
    pairs.sort(key=lambda pair: -RANK[pair[1].severity])
    findings = [finding for _, finding in pairs]
    places = range(len(pairs))
    cause: dict[int, int] = {}

    def root(place: int) -> int:
        while place in cause:
            place = cause[place]
        return place

    for source in places:
        for effect in places:
            is_open = effect not in cause and root(source) != effect
            if is_open and explains(pairs[source][0], pairs[effect][0]):
                cause[effect] = source
    arranged = []
    for top in dict.fromkeys(map(root, places)):
        effects = [findings[each] for each in places if each != top and root(each) == top]
        arranged += [findings[top], *(_explained(each, findings[top]) for each in effects)]
    return arranged


def explains(cause: Outcome, effect: Outcome) -> bool:
    if not cause.finding or not effect.finding or cause.id == effect.id or cause.env != effect.env:
        return False
    if cause.finding.severity == "note" and effect.finding.severity != "note":
        return False  # A note is too slight to account for anything graver.
    edges = [each for each in cause.effects if each.rule == effect.id]
    if any(not each.needs_overlap for each in edges):
        return True
    return (bool(edges) or _may_be_its_symptom(cause, effect)) and _covers(cause, effect)


def _explained(effect: Finding, cause: Finding) -> Finding:
    """A symptom's own advice would treat the wrong thing."""
    fix = report_settings()["explained_fix"].replace("{rule}", cause.rule)
    return replace(effect, explained_by=cause.rule, fix=fix)


def _may_be_its_symptom(cause: Outcome, effect: Outcome) -> bool:
    rule, other = cause.configured.rule, effect.configured.rule
    # A finding about whole tasks covers their rollouts without saying anything of them.
    is_a_cause = not (rule.source.get("symptom") or cause.is_about_tasks or cause.judge)
    return is_a_cause and rule.check == other.check and bool(other.source.get("symptom"))


def _covers(cause: Outcome, effect: Outcome) -> bool:
    # By their place in the file, since a locked rule's rollouts may have been measured apart.
    covered = {each._index for each in cause.rollouts}
    shared = sum(each._index in covered for each in effect.rollouts)
    return shared > 0 and shared >= report_settings()["explained_frac"] * len(effect.rollouts)
