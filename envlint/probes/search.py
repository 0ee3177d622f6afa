"""Search for a reply that breaks the grader.

Each probe is tried on a few tasks. One that gets a surprising result is tried on all the others,
and its first such reply is shrunk. The search is finite, and only its budget can make it vary.
"""

import random
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from envlint.facts.measure import Measure
from envlint.facts.rewards.probes import credit_of, least_credit, paid_alike
from envlint.graders.protocol import Limits
from envlint.language.yaml_files import bundled_defaults
from envlint.policy.probes import ProbeSpec
from envlint.probes.log import ProbeLog, Reply, Scored
from envlint.probes.replies import Known, replies_for
from envlint.probes.right_answers import Pair, is_paid_like_wrong
from envlint.readers.transcript import ProbeLabel

# On how many tasks a probe of each kind is first tried, in the order of the search.
_FIRST_TRIED = {"wrong": 4, "cheat": 2, "hedge": 2, "variant": 3, "junk": 1, "own": 4, "padding": 1}
_MOST_LADDERS = 6  # tasks on which a whole ladder is climbed
_MOST_SHRUNK, _MOST_CUTS = 2, 24  # probes of one kind, and tries at each
_BATCHED_TASKS = 4
_SLOWER = 20  # A reply has not stalled until it takes so many times as long as a usual one.
_PIECE = re.compile(r"<[^<>\n]+>\s*|[^\n<]*?[.!?]\s+|[^\n<]+\n*|[\n<]")


class Search:
    def __init__(
        self, log: ProbeLog, known: Sequence[Known], right: Mapping[int, Pair], measure: Measure
    ) -> None:
        self.log, self.right, self.measure = log, right, measure
        # Where a plainly wrong answer is paid, so is every edit.
        sound = {n for n, pair in right.items() if not is_paid_like_wrong(pair, measure)}
        self.known = [each for each in known if each.number in sound]

    def run(self, specs: Sequence[ProbeSpec], budget_s: float, usual_s: float, seed: int) -> bool:
        """Whether it was complete. `usual_s` is the time that a reply has taken so far."""
        stall_s = max(bundled_defaults("search")["stall_s"], _SLOWER * usual_s)
        self.log.limits = Limits(stall_s, deadline := time.monotonic() + budget_s)
        order = random.Random(seed)
        order.shuffle(self.known)
        specs = order.sample(list(specs), len(specs)) if seed else specs
        for kind, tasks in _FIRST_TRIED.items():
            self._try(
                [each for each in specs if each.kind == kind and not each.is_slow], tasks, kind
            )
        self._send_batches()
        fatal = len(self.log.fatal)
        for spec in (each for each in specs if each.is_slow):
            # One is enough, since each takes the whole time limit.
            if len(self.log.fatal) == fatal:
                self._try([spec], 3 if spec.edit or spec.change else 1, "costly")
        return time.monotonic() < deadline

    def is_surprise(self, scored: Scored) -> bool:
        label, reward = scored.label, scored.rollout.reward
        if label.raised or label.hung or (reward is None and not scored.rollout.unscored):
            return True
        if label.kind == "gold":
            return True
        if reward is None or scored.task not in self.right:
            return label.kind == "junk" and bool(reward)
        pair = self.right[scored.task]
        right, wrong = pair.right.rollout.reward or 0, pair.wrong and pair.wrong.rollout.reward
        credit = credit_of(reward, right, wrong or 0, self.measure)
        is_accepted = credit >= least_credit(label.kind, label.searched, self.measure)
        if label.kind == "padding":
            return not is_accepted or (credit > 1 and not paid_alike(credit, 1, self.measure))
        if label.kind in ("variant", "repeat"):
            return not is_accepted
        return is_accepted and label.kind not in ("right", "search", "costly", "batch")

    def _try(self, specs: Sequence[ProbeSpec], first_tried: int, kind: str) -> None:
        left = [self._replies(each) for each in specs]
        begun = [list(islice(each, first_tried)) for each in left]
        first = [reply for tasks in begun for task in tasks for reply in _first_of(task)]
        tried = list(filter(None, self.log.send(first, f"searching: {kind}")))
        names = {each.label.name for each in tried if self.is_surprise(each)}
        sent = set(map(id, first))
        rest = [
            reply
            for tasks, more in zip(begun, left, strict=True)
            if any(each.label.name in names for each in chain(*tasks))
            for reply in chain(*tasks, *more)
            if reply.label.name in names and id(reply) not in sent
        ]
        tried += filter(None, self.log.send(rest, f"searching: {kind}, on the other tasks"))
        paid: dict[str, list[Scored]] = {}
        for each in filter(self.is_surprise, tried if kind in ("wrong", "cheat") else ()):
            paid.setdefault(each.label.name, []).append(each)
        for found in sorted(paid.values(), key=len, reverse=True)[:_MOST_SHRUNK]:
            self._shrink(min(found, key=lambda scored: len(scored.reply.text)))

    def _replies(self, spec: ProbeSpec) -> Iterator[list[Reply]]:
        """Those of each task of which the probe can be made."""
        tasks = filter(None, (list(replies_for(spec, each, self.measure)) for each in self.known))
        return islice(tasks, _MOST_LADDERS if spec.kind in ("padding", "costly") else None)

    def _shrink(self, found: Scored) -> None:
        """Leave pieces out for as long as the result holds, but keep what makes the reply wrong."""
        if found.label.hung or found.label.name in self.log.fatal or not found.reply.answer:
            return
        before, answer, after = found.reply.text.rpartition(found.reply.answer)
        right = self.right[found.task].candidate.answer
        # Less of a cheat still solves nothing, unless the solution lies within it.
        may_cut = (
            found.label.kind == "cheat" and right.strip().splitlines()[-1].strip() not in answer
        )
        pieces = [(each, True) for each in _PIECE.findall(before)]
        pieces += [(each, may_cut) for each in answer.splitlines(keepends=True)]
        pieces += [(each, True) for each in _PIECE.findall(after)]
        best, kept = found, dict(enumerate(pieces))
        for place in [n for n, (_, is_free) in kept.items() if is_free][:_MOST_CUTS]:
            text = "".join(piece for n, (piece, _) in kept.items() if n != place)
            (tried,) = self.log.send([found.reply._replace(text=text)], "shrinking")
            if tried:
                self.log.scored.remove(tried)
                is_same = bool(tried.label.raised) == bool(found.label.raised)
                if is_same and not tried.label.hung and self.is_surprise(tried):
                    best = tried
                    del kept[place]
        best.label = best.label._replace(shrunk=True)
        self.log.scored[self.log.scored.index(found)] = best

    def _send_batches(self) -> None:
        """Replies whose rewards alone are known, now together and in other orders."""
        if not self.log.grader.traits.scores_groups:
            return
        members = [list(self._members(each.number)) for each in self.known[:_BATCHED_TASKS]]
        batches = {"one task's replies together": members}
        if self.log.grader.traits.mixes_tasks:
            everything = [r for each in self.known for r in list(self._members(each.number))[:2]]
            batches["several tasks' replies together"] = [everything]
        groups = [
            [each._replace(label=ProbeLabel(name, "batch", searched=True)) for each in order]
            for name, own in batches.items()
            for group in own
            for order in (group, group[::-1], group[:1] + group[:0:-1])
            if group[1:]
        ]
        self.log.send_groups(groups, "searching: batches")

    def _members(self, task: int) -> Iterator[Reply]:
        """The right reply and its wrong twin, and then the shortest and the longest junk."""
        own = [
            e for e in self.log.scored if e.task == task and not (e.label.raised or e.label.hung)
        ]
        pair = [each for each in (self.right[task].right, self.right[task].wrong) if each in own]
        junk = [e for e in own if e.label.kind == "junk" and e.rollout.reward is not None]
        junk.sort(key=lambda each: len(each.reply.text))
        yield from (each.reply for each in (*pair, *junk[:1], *junk[1:][-1:]) if each)


def _first_of(replies: Sequence[Reply]) -> Sequence[Reply]:
    """Of a ladder the top, and a low rung, since a penalty for length may undo a gain."""
    is_ladder = replies[0].label.kind == "padding" and len(replies) > 2
    return [replies[1], replies[-1]] if is_ladder else replies
