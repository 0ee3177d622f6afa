"""For a real Harbor job without containers: a scripted agent, and a sandbox that runs nothing."""

import asyncio
import itertools
import json
from pathlib import Path

from harbor.agents.base import BaseAgent
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.models.trajectories import Trajectory

attempts = itertools.count()


async def nothing(*_, **__):
    pass


class Sandbox(BaseEnvironment):
    """It grades by what the agent left in `solved`. The task `ungraded` writes no reward."""

    solved = False
    capabilities = EnvironmentCapabilities()
    start = stop = upload_file = upload_dir = download_file = nothing

    @staticmethod
    def type():
        return "scripted"

    def _validate_definition(self):
        pass

    async def exec(self, *_, **__):
        return ExecResult(stdout="", stderr="", return_code=0)

    async def download_dir(self, source_dir, target_dir):
        if str(source_dir).endswith("verifier") and self.environment_name != "ungraded":
            Path(target_dir, "reward.txt").write_text(str(int(self.solved)))


class Agent(BaseAgent):
    """It solves every other attempt at the task `easy`, and outlasts the limit of `slow`."""

    setup = nothing

    @staticmethod
    def name():
        return "scripted"

    def version(self):
        return "1"

    async def run(self, instruction, environment, context):
        task = environment.environment_name
        environment.solved = task == "easy" and next(attempts) % 2 == 0
        call = {"tool_call_id": "1", "function_name": "shell", "arguments": {"line": "ls"}}
        seen = {"results": [{"source_call_id": "1", "content": "notes.txt"}]}
        steps = [
            {"step_id": 1, "source": "user", "message": instruction},
            {
                "step_id": 2,
                "source": "agent",
                "message": "",
                "tool_calls": [call],
                "observation": seen,
            },
            {"step_id": 3, "source": "agent", "message": "It is done."},
        ]
        saved = Trajectory(session_id="1", agent={"name": "scripted", "version": "1"}, steps=steps)
        (self.logs_dir / "trajectory.json").write_text(json.dumps(saved.to_json_dict()))
        context.n_output_tokens = 7
        await asyncio.sleep(60 if task == "slow" else 0)
