"""Put the questions of `ask` and `ask_each` rules to a judge."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from envlint.engine.evidence import as_rollouts
from envlint.errors import Mistake
from envlint.judge.packets import Packet, packet_for, packets_for_each
from envlint.judge.protocol import NoAnswer
from envlint.judge.review import Opinion, Session, ask_all, reviews_of
from envlint.language.scope import Facts, Scope, Unknown
from envlint.policy.rules import SAMPLE_SIZE, answers_of
from envlint.policy.settings import Configured
from envlint.records import Record
from envlint.safe_text import one_line


class Hearing(Record):
    """All that the judge said for one rule."""

    judge: str
    opinions: list[Opinion]
    shown: int  # rollouts

    def as_facts(self) -> dict[str, object]:
        return answers_of(self.judge, [(each.rollout, each.answer) for each in self.opinions])


def ask_ahead(rules: Sequence[Configured], facts: Facts, session: Session) -> None:
    """All the rules' requests at once, so that they can go side by side."""
    packets: list[Packet] = []
    for each in (each for each in rules if not each.ignored):
        scope = Scope(facts, each.rule.names, each.values() | answers_of("", []))
        with suppress(Unknown, Mistake):  # Either is reported when the rule is run.
            if not each.rule.when or scope.holds(each.rule.when):
                packets += _packets(each, scope, session)
    ask_all(packets, session)


def hear(configured: Configured, scope: Scope, session: Session) -> Hearing | None:
    """None if there is no rollout to ask about. Raises Unknown without a usable answer."""
    packets = list(_packets(configured, scope, session))
    try:
        reviews = reviews_of(packets, session)
    except NoAnswer as failure:
        name = one_line(session.judge.name)
        raise Unknown(f"the judge {name} gave no usable answer: {failure}") from None
    judges = " and ".join(dict.fromkeys(each.judge for each in reviews))
    opinions = [each for review in reviews for each in review.opinions]
    return Hearing(judges, opinions, sum(len(p.rollouts) for p in packets)) if packets else None


def _packets(configured: Configured, scope: Scope, session: Session) -> Iterator[Packet]:
    rule = configured.rule
    question = scope.render(rule.ask or ())
    if rule.among is None:
        yield packet_for(rule.id, question, session.briefing)
        return
    scope.require(rule.among)
    if gap := scope.facts.missing("rollouts.text"):
        raise Unknown("the run does not hold what the model wrote", gap)
    among, size = as_rollouts(scope.select(rule.among)), configured.values().get(SAMPLE_SIZE)
    if size is not None and (isinstance(size, str | list) or size < 1):
        raise Mistake(f"'{SAMPLE_SIZE}' must be a number, and at least 1")
    yield from packets_for_each(rule.id, question, session.briefing, among, size and int(size))
