"""Send made-up replies to the grader, and keep what became of each."""

from collections.abc import Sequence

from envlint.graders.protocol import MOST_TURNS, Grader, Group, Scores, Turn
from envlint.progress import Listener
from envlint.readers.transcript import Message, ProbeLabel, Transcript
from envlint.records import Record

_MOST_FATAL = 3  # Each costs loading the environment again, and a hang the whole time limit.


class Reply(Record):
    task: int
    label: ProbeLabel
    text: str
    lead: Sequence[Message] = ()  # the assistant's earlier turns


class Scored:
    def __init__(self, task: int, rollout: Transcript, label: ProbeLabel) -> None:
        self.task, self.rollout = task, rollout
        self.label = label  # Its kind is settled only once the task's right answer is known.


class ProbeLog:
    def __init__(self, grader: Grader, tasks: Sequence[Transcript], listener: Listener) -> None:
        self.grader, self.tasks, self.listener = grader, tasks, listener
        self.scored: list[Scored] = []
        self.fatal: set[str] = set()  # the probes that hung the environment, or ended it

    def send(self, replies: Sequence[Reply], purpose: str) -> list[Scored | None]:
        """In the order given. None for a reply that was held back, because its like was fatal."""

        def is_wanted(place: int) -> bool:
            return replies[place].label.name not in self.fatal and len(self.fatal) < _MOST_FATAL

        results: list[Scored | None] = [None] * len(replies)
        if not any(map(is_wanted, range(len(replies)))):
            return results
        self.listener.notify(f"{purpose} ({len(replies)} replies)")
        scores = self.grader.score(map(_group, replies), is_wanted)
        for finished, (place, result) in enumerate(scores, 1):
            results[place] = self._score(replies[place], result)
            self.listener.progress(finished, len(replies))
            if result.lost:
                self.fatal.add(name := replies[place].label.name)
                what = "hung and was cut off" if result.hung else "ended the environment's process"
                self.listener.notify(f"'{name}' {what}, so it is not sent again")
        self.scored += filter(None, results)
        return results

    def _score(self, reply: Reply, scores: Scores) -> Scored:
        rollout = scores.rollouts[0] or self.tasks[reply.task]._replace(
            messages=[*reply.lead, Message("assistant", reply.text)],
            reward=None,
        )
        error = rollout.error and (rollout.error_message or rollout.error)
        label = reply.label._replace(
            has_tools=scores.has_tools,
            raised=next(iter(scores.raised), error),
            hung=scores.hung or rollout.stop == "time_limit",
        )
        return Scored(reply.task, rollout, label)


def _group(reply: Reply) -> Group:
    """Whatever the environment says to the reply, it is given again."""
    turns = [*reply.lead, *[Message("assistant", reply.text or " ")] * MOST_TURNS]
    return Group(reply.task, [[Turn(each) for each in turns]])
