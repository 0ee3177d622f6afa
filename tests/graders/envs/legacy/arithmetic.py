"""Additions for verifiers 0.1.14 to 0.3.1. The `kind` argument picks the sort of environment."""

import os

import verifiers as vf
from datasets import Dataset
from openai import AsyncOpenAI

SYSTEM = "Put the final number inside \\boxed{}."


def correct(completion, answer):
    return float(f"\\boxed{{{answer}}}" in (completion[-1]["content"] or "")) if completion else 0.0


def lookup(answer):
    raise KeyError(f"no entry for {answer} with {os.environ['ENVLINT_API_KEY']}")


async def ask_a_judge(prompt, completion, answer):
    client = AsyncOpenAI(base_url=os.environ["JUDGE_URL"], api_key="none")
    return float(
        "yes" in await vf.JudgeRubric(judge_client=client).judge(prompt, completion, answer)
    )


async def ask_a_v1_judge():
    from verifiers.v1 import Judge  # Its address is PRIME_INFERENCE_URL.

    return float("yes" in (await Judge().complete("Is it right?")).text)


def plus(left: int, right: int) -> str:
    """Add two numbers.

    Args:
        left: One number.
        right: The other.
    """
    if right:
        raise ConnectionError("Error: the calculator is unavailable")
    return str(left + right)


class Hinting(vf.MultiTurnEnv):
    async def env_response(self, messages, state, **_):
        if state["answer"] == os.environ.get("CRASH_AT"):
            raise RuntimeError("the hints ran out")
        return [vf.UserMessage(content="Count on.")]


def load_environment(kind="single", tasks=4):
    rows = [{"question": f"What is 100 + {n}?", "answer": str(100 + n)} for n in range(tasks)]
    shared = {"dataset": Dataset.from_list(rows), "rubric": vf.Rubric(funcs=[correct])}
    if kind == "chat":
        return Hinting(system_prompt=f"Ask for a hint. {SYSTEM}", max_turns=2, **shared)
    if kind == "tools":
        shared["rubric"] = vf.Rubric(funcs=[correct, lookup])
        return vf.ToolEnv(system_prompt=SYSTEM, tools=[plus], max_turns=3, **shared)
    if kind == "judged":
        client = AsyncOpenAI(base_url=os.environ["JUDGE_URL"], api_key="none")
        shared["rubric"] = vf.JudgeRubric(judge_client=client)
    if kind == "judged-later":
        shared["rubric"] = vf.Rubric(funcs=[ask_a_judge])
    if kind == "judged-by-v1":
        shared["rubric"] = vf.Rubric(funcs=[ask_a_v1_judge])
    own = {"max_tokens": 777, "temperature": 0.3}
    return vf.SingleTurnEnv(system_prompt=SYSTEM, sampling_args=own, **shared)
