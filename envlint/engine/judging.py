"""Put the questions of `ask` and `ask_each` rules to a judge, and word what it says."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from envlint.engine.evidence import as_rollouts, quoted
from envlint.engine.outcomes import (
    Ask,
    Outcome,
    cited_by,
    evaluate,
    finding_of,
    first_case,
    passed,
    sub_reward_names,
)
from envlint.engine.results import Evidence
from envlint.engine.verdicts import order_by_cause
from envlint.errors import Mistake
from envlint.facts.rows import one_per_task
from envlint.judge.packets import Briefing, Packet, brief, packet_for, packets_for_each
from envlint.judge.protocol import Judge, NoAnswer, VerdictOnly
from envlint.judge.review import Opinion, Session, ask_all, reviews_of
from envlint.language.scope import Facts, Scope, Unknown
from envlint.language.yaml_files import bundled_defaults
from envlint.policy.rules import SAMPLE_SIZE, Case, answers_of
from envlint.policy.settings import Configured
from envlint.policy.wording import wording_of
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import one_line, start_of


class Hearing(Record):
    """All that the judge said for one rule."""

    judge: str
    opinions: list[Opinion]
    shown: int  # rollouts


def convene(
    judge: Judge,
    rules: Sequence[Configured],
    facts: Facts,
    outcomes: Sequence[Outcome],
    spent: Counter[str],
) -> Ask:
    """Tell the judge what was found, and send all the rules' requests side by side."""
    rollouts = facts.document["rollouts"]
    flagged = [rollouts[first.index] for each in outcomes for first in each.rollouts[:1]]
    found = [f"{f.severity} {f.rule}: {f.message}" for f in order_by_cause(outcomes)]
    session = Session(judge, brief(facts.document, found, flagged), spent)
    packets: list[Packet] = []

    def put_aside(configured: Configured, scope: Scope) -> Outcome:
        """Called for each rule that applies. Only the packets are used, and not the outcome."""
        packets.extend(_packets(configured, scope, session))
        return Outcome(configured, "skipped")

    for each in rules:
        evaluate(each, facts, put_aside)
    ask_all(packets, session)
    return partial(judged, session)


def judged(session: Session, configured: Configured, scope: Scope) -> Outcome:
    """A judge's finding explains nothing, since that would soften a rule's."""
    if not (packets := _packets(configured, scope, session)):
        return Outcome(configured, "skipped")
    try:
        hearing = _hear(packets, session)
    except NoAnswer as failure:
        reason = f"the judge {one_line(session.judge.name)} gave no usable answer: {failure}"
        verdict_only = isinstance(failure, VerdictOnly)
        return Outcome(configured, "not_checked", reason=reason, verdict_only=verdict_only)
    outcome = (_counted if configured.rule.among else _opined)(configured, scope, hearing)
    finding = outcome.finding and outcome.finding._replace(judge=hearing.judge)
    read = sum(each.answer != "unsure" for each in hearing.opinions)
    count = read if configured.rule.among else hearing.shown
    return outcome._replace(
        finding=finding, judge=hearing.judge, judged=count, opinions=hearing.opinions
    )


def _opined(configured: Configured, scope: Scope, hearing: Hearing) -> Outcome:
    rule, (opinion,) = configured.rule, hearing.opinions
    reason = _reason(opinion)
    if opinion.answer == "pass":
        return Outcome(configured, "pass", reason=reason)
    words = bundled_defaults("judge")
    if opinion.answer == "unsure":
        raise Unknown(words["unsure"].format(judge=hearing.judge))
    message = words["complaint"].format(judge=hearing.judge, reason=reason or rule.summary)
    # A policy that sets the rule's severity means it for any complaint.
    severity = "warning" if configured.severity else rule.severity_of(opinion.answer)
    finding = finding_of(configured, scope, severity, message, wording_of(rule))
    finding = finding._replace(evidence=_quotes([opinion], scope))
    rollouts = [each.rollout for each in opinion.quotes]
    return Outcome(configured, finding.severity, finding, reason, rollouts=rollouts)


def _counted(configured: Configured, scope: Scope, hearing: Hearing) -> Outcome:
    answers = [(each.rollout, each.answer) for each in hearing.opinions]
    scope = scope.with_params(configured.values() | answers_of(hearing.judge, answers))
    case = first_case(configured, scope)
    return _counted_finding(configured, scope, case, hearing) if case else passed(configured, scope)


def _counted_finding(configured: Configured, scope: Scope, case: Case, hearing: Hearing) -> Outcome:
    wording = wording_of(configured.rule, case)
    cited = cited_by(configured, scope, case)
    by_rollout = {each.rollout: each for each in hearing.opinions if each.quotes}
    opinions = [by_rollout[each] for each in one_per_task(cited, len(cited)) if each in by_rollout]
    finding = finding_of(configured, scope, case.severity, scope.render(wording.message), wording)
    if opinions and (reason := _reason(opinions[0])):
        remark = bundled_defaults("judge")["first_reason"].format(reason=reason)
        finding = finding._replace(message=f"{finding.message} {remark}")
    finding = finding._replace(evidence=_quotes(opinions, scope))
    return Outcome(configured, finding.severity, finding, rollouts=cited)


def _reason(opinion: Opinion) -> str:
    return start_of(one_line(redact(opinion.reason)), 400)


def _quotes(opinions: Sequence[Opinion], scope: Scope) -> list[Evidence]:
    quotes = [each for opinion in opinions for each in opinion.quotes][:3]
    return [quoted(q.rollout, q.source, q.words, sub_reward_names(scope.facts)) for q in quotes]


def _hear(packets: Sequence[Packet], session: Session) -> Hearing:
    reviews = reviews_of(packets, session)
    judges = " and ".join(dict.fromkeys(each.judge for each in reviews))
    opinions = [each for review in reviews for each in review.opinions]
    return Hearing(judges, opinions, sum(len(each.rollouts) for each in packets))


def _packets(configured: Configured, scope: Scope, session: Session) -> list[Packet]:
    """A waiver's cap runs a rule again with other params, which may change what it asks."""
    key = configured.rule.id, repr(configured.values())
    if key not in session.packets:
        session.packets[key] = _new_packets(configured, scope, session.briefing)
    return session.packets[key]


def _new_packets(configured: Configured, scope: Scope, briefing: Briefing) -> list[Packet]:
    rule = configured.rule
    question = scope.render(rule.ask or ())
    if rule.among is None:
        return [packet_for(rule.id, question, briefing)]
    scope.require(rule.among)
    if gap := scope.facts.missing("rollouts.text"):
        raise Unknown("the run does not hold what the model wrote", gap)
    among, size = as_rollouts(scope.select(rule.among)), configured.values().get(SAMPLE_SIZE)
    if size is not None and (isinstance(size, str | list) or size < 1):
        raise Mistake(f"'{SAMPLE_SIZE}' must be a number, and at least 1")
    return list(packets_for_each(rule.id, question, briefing, among, size and int(size)))
