"""Additions with a tool server."""

import verifiers.v1 as vf
from arithmetic.tasks import Addition, additions, score

from arithmetic_tools.calculator import Calculator


class Tools(vf.TaskConfig):
    tools: vf.ToolsetConfig = vf.ToolsetConfig()


class Calculation(vf.Task[Addition, vf.State, Tools]):
    @classmethod
    def toolsets(cls, config):
        return [Calculator(config.tools)]

    @vf.reward(weight=1.0)
    async def correct(self, trace: vf.Trace) -> float:
        return score(self.data, trace)


class Config(vf.TasksetConfig):
    task: Tools = Tools()


class Calculations(vf.Taskset[Calculation, Config]):
    def load(self):
        return [Calculation(each, self.config.task) for each in additions(4)]


__all__ = ["Calculations"]
