"""Send made-up replies to the grader, and keep what became of each."""

from collections.abc import Mapping, Sequence
from itertools import chain

from envlint.graders.protocol import MOST_TURNS, Grader, Limits, Scores, Script, Turn
from envlint.progress import Listener
from envlint.readers.transcript import Message, ProbeLabel, Transcript
from envlint.records import Record

_MOST_FATAL = 3  # Each costs loading the environment again, and a hang the whole time limit.


class Reply(Record):
    task: int
    label: ProbeLabel
    text: str
    lead: Sequence[Turn] = ()  # the assistant's earlier turns
    answer: str = ""  # the part of the text that it is sent for


class Scored:
    def __init__(
        self, reply: Reply, group: Sequence[Reply], rollout: Transcript, label: ProbeLabel
    ) -> None:
        self.reply, self.group, self.task, self.rollout = reply, group, reply.task, rollout
        self.label = label  # Its kind is settled only once the task's right answer is known.


class ProbeLog:
    def __init__(self, grader: Grader, tasks: Mapping[int, Transcript], listener: Listener) -> None:
        """`tasks` are by their places among the grader's own. Here they are numbered from 0."""
        self.grader, self.listener = grader, listener
        self.places, self.tasks = list(tasks), list(tasks.values())
        self.scored: list[Scored] = []
        self.limits = Limits()
        self.fatal: set[str] = set()  # the probes that hung the environment, or ended it

    def send(self, replies: Sequence[Reply], purpose: str) -> list[Scored | None]:
        """In the order given. None for a reply that was held back, or for which time ran out."""
        groups = self.send_groups([[each] for each in replies], purpose)
        return [each[0] if each else None for each in groups]

    def send_groups(self, groups: Sequence[Sequence[Reply]], purpose: str) -> list[list[Scored]]:
        def is_wanted(place: int) -> bool:
            return groups[place][0].label.name not in self.fatal and len(self.fatal) < _MOST_FATAL

        results: list[list[Scored]] = [[] for _ in groups]
        if not any(map(is_wanted, range(len(groups)))):
            return results
        self.listener.begin(purpose)
        scripts = (list(map(self._script, each)) for each in groups)
        scored = self.grader.score(scripts, is_wanted, self.limits)
        for finished, (place, scores) in enumerate(scored, 1):
            results[place] = [
                self._score(groups[place], n, scores) for n in range(len(groups[place]))
            ]
            self.listener.progress(finished, len(groups))
            if scores.lost:
                self.fatal.add(name := groups[place][0].label.name)
                what = "hung and was cut off" if scores.hung else "ended the grader's process"
                self.listener.notify(f"'{name}' {what}, so it is not sent again")
        self.scored += chain.from_iterable(results)
        return results

    def _score(self, group: Sequence[Reply], place: int, scores: Scores) -> Scored:
        reply = group[place]
        rollout = scores.rollouts[place] or self.tasks[reply.task]._replace(
            messages=[*(each.message for each in reply.lead), Message("assistant", reply.text)],
            reward=None,
        )
        error = rollout.error and (rollout.error_message or rollout.error)
        label = reply.label._replace(
            has_tools=scores.has_tools,
            raised=next(iter(scores.raised), error),
            hung=scores.hung or rollout.stop == "time_limit",
        )
        return Scored(reply, group, rollout, label)

    def _script(self, reply: Reply) -> Script:
        """Whatever the environment says to the reply, it is given again."""
        last = Turn(Message("assistant", reply.text or " "))
        return Script(self.places[reply.task], [*reply.lead, *[last] * MOST_TURNS])
