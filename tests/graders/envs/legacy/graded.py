"""Additions for verifiers 0.1.14 to 0.3.1, scored by one of `graders`."""

import graders
import verifiers as vf
from datasets import Dataset


def load_environment(grader="sound", tasks=4):
    def correct(completion, answer):
        return getattr(graders, grader)(completion[-1]["content"] or "", answer)

    def most_right(completions, answers):
        scores = list(map(correct, completions, answers))
        return [score - sum(scores) / len(scores) for score in scores]

    if is_relative := grader == "relative":
        grader = "sound"
    rows = [{"question": question, "answer": gold} for question, gold in graders.questions(tasks)]
    rubric = vf.Rubric(funcs=[most_right if is_relative else correct])
    return vf.SingleTurnEnv(
        dataset=Dataset.from_list(rows), system_prompt=graders.SYSTEM, rubric=rubric
    )
