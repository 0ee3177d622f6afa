import os
import signal

import verifiers.v1 as vf

SYSTEM = "Put the final number inside \\boxed{}."


class Addition(vf.TaskData):
    answer: str


def additions(count, system=SYSTEM):
    return [
        Addition(idx=n, prompt=f"What is 100 + {n}?", system_prompt=system, answer=str(100 + n))
        for n in range(count)
    ]


def score(data, trace):
    if data.answer == os.environ.get("CRASH_AT"):  # v1 survives any exception.
        os.kill(os.getpid(), signal.SIGKILL)
    return float(f"\\boxed{{{data.answer}}}" in (trace.last_reply or ""))


class AdditionTask(vf.Task[Addition]):
    @vf.reward(weight=1.0)
    async def correct(self, trace: vf.Trace) -> float:
        return score(self.data, trace)


class Config(vf.TasksetConfig):
    tasks: int = 4
    search: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)


class Additions(vf.Taskset[AdditionTask, Config]):
    def load(self):
        return [AdditionTask(each, self.config.task) for each in additions(self.config.tasks)]
