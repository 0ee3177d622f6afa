"""An environment whose author chose to give the model a shell."""

import verifiers.v1 as vf
from arithmetic.tasks import Additions


class WithShell(vf.EnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(harness={"id": "bash"})


class OneTurn(vf.Env[WithShell]):
    async def run(self, task, agents):
        await agents.agent.run(task)


__all__ = ["Additions", "OneTurn"]
