"""Additions for verifiers 0.4, with sampling arguments of their own and the default harness."""

import verifiers.v1 as vf

from arithmetic.tasks import Additions


class OwnSampling(vf.EnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(sampling={"max_tokens": 777, "temperature": 0.3})


class OneTurn(vf.Env[OwnSampling]):
    async def run(self, task, agents):
        await agents.agent.run(task)


__all__ = ["Additions", "OneTurn"]
