"""Two reward functions as TRL calls them. One has a fault, which `envlint probe` finds."""

import re


def accuracy(completions: list[str], answer: list[str], **columns: object) -> list[float]:
    return [float(gold in reply) for reply, gold in zip(completions, answer, strict=True)]


def boxed(completions: list[str], **columns: object) -> list[float]:
    return [float(bool(re.search(r"\\boxed\{.+\}", reply))) for reply in completions]
