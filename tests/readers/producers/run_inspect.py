"""Real Inspect evaluations of a scripted model. Usage: run_inspect.py FOLDER"""

import itertools
import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes, match
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import ToolError, tool

MODEL = "mockllm/model"


@tool
def double():
    async def execute(number: int):
        """Double a number.

        Args:
            number: The number.
        """
        if number >= 15:
            raise ToolError("connection refused by the arithmetic service")
        return 2 * number

    return execute


def counted(output):
    output.usage = ModelUsage(input_tokens=10, output_tokens=5, total_tokens=15)
    return output


def scripted(cut_every):
    """It calls the tool, then repeats its reply. Task 10 meets a fault of the provider."""
    replies = itertools.count(1)

    def reply(messages, *_):
        number = int(messages[1].text.split()[-1])
        if number == 10:
            raise RuntimeError("the provider is down")
        if messages[-1].role != "tool":
            return counted(ModelOutput.for_tool_call(MODEL, "double", {"number": number}))
        if next(replies) % cut_every == 0:
            return counted(ModelOutput.from_content(MODEL, "So the", stop_reason="max_tokens"))
        return counted(ModelOutput.from_content(MODEL, f"ANSWER: {messages[-1].text or 0}"))

    return get_model(MODEL, custom_outputs=reply, memoize=False)


def run(name, numbers, epochs, cut_every=1000, **options):
    task = inspect_ai.Task(
        name="doubles",
        dataset=[Sample(f"Double {n}", target=str(2 * n), id=f"n/{n}") for n in numbers],
        solver=[system_message("End with ANSWER: <number>."), use_tools(double()), generate()],
        scorer=[match(numeric=True), includes()],
        epochs=epochs,
    )
    options |= {"display": "none", "max_samples": 1, "fail_on_error": False}
    inspect_ai.eval(task, scripted(cut_every), log_dir=f"{sys.argv[1]}/{name}", **options)


if __name__ == "__main__":
    run("faulty-eval", range(10, 20), 2, cut_every=3, log_format="eval")
    run("faulty-json", range(10, 20), 2, cut_every=3, log_format="json")
    run("small", range(1, 6), 1)
