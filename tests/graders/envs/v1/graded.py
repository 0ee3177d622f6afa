"""Additions for verifiers 0.4, scored by one of the legacy folder's `graders`."""

import os

import graders
import verifiers.v1 as vf
from verifiers.v1.judges.decision import DecisionJudge, DecisionJudgeConfig


class Question(vf.TaskData):
    answer: str
    grader: str


class Asking(vf.Judge[str]):
    prompt = "Is {reply} right?"


class GradedTask(vf.Task[Question]):
    @vf.reward
    async def correct(self, trace: vf.Trace) -> float:
        if self.data.grader == "judge":
            assert Asking().config.base_url.startswith("http://127.1:")
            await Asking().evaluate(reply=trace.last_reply)
        if self.data.grader == "decision":  # It does not ask through `Judge.complete`.
            config = DecisionJudgeConfig(base_url=os.environ["JUDGE_URL"])
            await DecisionJudge(config).evaluate(question="?", answer="", response="")
        return getattr(graders, self.data.grader)(trace.last_reply or "", self.data.answer)


class Config(vf.TasksetConfig):
    grader: str = "sound"
    tasks: int = 4


class Questions(vf.Taskset[GradedTask, Config]):
    def load(self):
        shared = {"system_prompt": graders.SYSTEM, "grader": self.config.grader}
        return [
            GradedTask(Question(idx=n, prompt=question, answer=gold, **shared), self.config.task)
            for n, (question, gold) in enumerate(graders.questions(self.config.tasks))
        ]


__all__ = ["Questions"]
