"""A grader that scores with a plain function, for tests that need no verifiers."""

from contextlib import nullcontext

from envlint.graders.protocol import Scores, Traits
from envlint.readers.transcript import Message, Transcript


def task(number, question, gold, system, info=None):
    prompt = [Message("system", system)] * bool(system) + [Message("user", question)]
    unrecorded = ("reward", "error", "error_message", "stop", "stop_reason", "output_tokens")
    return Transcript(
        locator=number,
        line=1,
        task_id=number,
        prompt=prompt,
        gold=gold,
        info=info or {},
        messages=[],
        metrics={},
        truncated=False,
        latency_s=None,
        **dict.fromkeys(unrecorded),
    )


class StandIn:
    """`grade` takes the last reply, the task and the calls; and gives a reward or sub-rewards."""

    traits = Traits(swallows_errors=True)

    def __init__(self, tasks, grade, weights=None, tool=None):
        self.all_tasks, self.grade, self.weights, self.tool = tasks, grade, weights, tool
        self.played = 0

    def load(self, target, folder):
        self.target = target
        return nullcontext(self)

    def tasks(self, most, spread=False):
        return self.all_tasks[:most]

    def score(self, groups, is_wanted):
        for place, group in enumerate(groups):
            if is_wanted(place):
                self.played += len(group.scripts)
                task = self.all_tasks[group.task]
                rollouts = [self.rollout(task, each) for each in group.scripts]
                unfinished = (n for n, r in enumerate(rollouts) if r.stop_reason != "answered")
                yield place, Scores(rollouts, (), False, bool(self.tool), frozenset(unfinished))

    def rollout(self, task, script):
        messages, calls, stop, tokens = [], [], "prompt_too_long", 0
        for turn in script:
            messages.append(turn.message)
            tokens += turn.tokens
            if not turn.message.calls:
                stop = "answered"
                break
            calls += turn.message.calls
            messages += [Message("tool", self.tool(c), answers=c.id) for c in turn.message.calls]
        reply = messages[-1].text if stop == "answered" else ""
        scores = self.grade(reply, task, calls)
        scores = scores if isinstance(scores, dict) else {"score": scores}
        weights = self.weights or dict.fromkeys(scores, 1)
        return task._replace(
            messages=messages,
            reward=float(sum(weights[name] * value for name, value in scores.items())),
            metrics={name: float(value) for name, value in scores.items()},
            weights=weights,
            stop_reason=stop,
            output_tokens=tokens,
            truncated=bool(script) and script[-1].is_cut,
            latency_s=0.25,
        )
