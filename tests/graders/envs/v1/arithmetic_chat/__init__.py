"""Two turns, played by a role that is not called `agent`."""

import verifiers.v1 as vf
from arithmetic.tasks import SYSTEM, AdditionTask, Config, additions


class Questions(vf.Taskset[AdditionTask, Config]):
    def load(self):
        rows = additions(self.config.tasks, f"Ask for a hint. {SYSTEM}")
        return [AdditionTask(each, self.config.task) for each in rows]


class Roles(vf.EnvConfig):
    pupil: vf.AgentConfig = vf.AgentConfig()


class Hinting(vf.Env[Roles]):
    async def run(self, task, agents):
        async with agents.pupil.interaction(task) as pupil:
            await pupil.turn()
            await pupil.turn("Count on.")


__all__ = ["Hinting", "Questions"]
