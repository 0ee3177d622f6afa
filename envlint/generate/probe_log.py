"""Send made-up replies to the environment, and keep what became of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from envlint.generate.player import Play, Played, Player
from envlint.generate.request import Listener
from envlint.generate.scripted_endpoint import MOST_TURNS, Turn
from envlint.runs.records import Message, ProbeLabel, Transcript

_MOST_HANGS = 3  # Each costs the whole time limit, and loading the environment again.


class Reply(NamedTuple):
    task: int
    label: ProbeLabel
    text: str
    lead: Sequence[Message] = ()  # the assistant's earlier turns


@dataclass(eq=False)
class Scored:
    task: int
    rollout: Transcript
    label: ProbeLabel  # Its kind is settled only once the task's right answer is known.


class ProbeLog:
    def __init__(self, player: Player, tasks: Sequence[Transcript], listener: Listener) -> None:
        self.player, self.tasks, self.listener = player, tasks, listener
        self.scored: list[Scored] = []
        self.hung: set[str] = set()

    def send(self, replies: Sequence[Reply], purpose: str) -> list[Scored | None]:
        """In the order given. None for a reply that was held back, because its like has hung."""

        def is_wanted(place: int) -> bool:
            return replies[place].label.name not in self.hung and len(self.hung) < _MOST_HANGS

        results: list[Scored | None] = [None] * len(replies)
        if not any(map(is_wanted, range(len(replies)))):
            return results
        self.listener.notify(f"{purpose} ({len(replies)} replies)")
        played = self.player.play(map(_play, replies), is_wanted)
        for finished, (place, result) in enumerate(played, 1):
            results[place] = self._score(replies[place], result)
            self.listener.progress(finished, len(replies))
            if result.hung:
                self.hung.add(name := replies[place].label.name)
                self.listener.notify(f"'{name}' hung, so it was cut off and is not sent again")
        self.scored += filter(None, results)
        return results

    def _score(self, reply: Reply, played: Played) -> Scored:
        rollout = played.rollouts[0] or self.tasks[reply.task]._replace(
            messages=[*reply.lead, Message("assistant", reply.text)],
            reward=None,
        )
        error = rollout.error and (rollout.error_message or rollout.error)
        label = reply.label._replace(
            has_tools=played.has_tools,
            raised=next(iter(played.raised), error),
            hung=played.hung or rollout.stop == "time_limit",
        )
        return Scored(reply.task, rollout, label)


def _play(reply: Reply) -> Play:
    """Whatever the environment says to the reply, it is given again."""
    turns = [*reply.lead, *[Message("assistant", reply.text or " ")] * MOST_TURNS]
    return Play(reply.task, [[Turn(each) for each in turns]])
