"""The rows that describe a training run: one a step, and the curves that are drawn through them."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from envlint.facts.measure import Measure
from envlint.facts.rows import Row, Sample
from envlint.records import Doc, Internal, Record


class Step(Row, Record, kw_only=True):
    """The figures of one training step, for one environment."""

    measure: Internal[Measure]
    samples: Internal[Sequence[Sample]]  # none for an evaluation

    step: int
    env: Annotated[str | None, Doc("The environment's name, where the rollouts give one", "")]
    rollouts: int
    groups: Annotated[int, Doc("The tasks that they are attempts at")]
    reward: Annotated[float | None, Doc("The mean, over the rollouts with no error")]
    paid_frac: Annotated[float | None, Doc("The share of those that succeed, as `pay` defines it")]
    correctness: Annotated[float | None, Doc("From 0 to 1, by what `correctness_from` names", "")]
    unearned_frac: Annotated[float | None, Doc("`paid_frac` less `correctness`", "")]
    format_frac: Annotated[
        float | None, Doc("From 0 to 1: the sub-reward for format, or else `meets_format`", "")
    ]
    unanswered_frac: Annotated[
        float | None, Doc("The share that refuses, or ends without an answer of the kind asked for")
    ]
    unanswered_reward: Annotated[float | None, Doc("The mean reward of those", "")]
    metrics: Annotated[dict[str, float], Doc("The mean of each sub-reward and counter")]
    chars: Annotated[float, Doc("The mean of `output_chars`")]
    prompt_chars: Annotated[float, Doc("The mean length of a prompt, without the system prompt")]
    truncated_frac: Annotated[float | None, Doc("Null if the file has no such flag", "")]
    error_frac: float
    broken_frac: Annotated[float, Doc("Errors, and replies that are empty, loop or mix scripts")]
    flat_frac: Annotated[
        float | None, Doc("Of the groups of two or more, those whose rewards are all equal")
    ]
    info: Annotated[dict[str, str], Doc("The commonest value of each short field of the metadata")]


class Point(Row, Record, kw_only=True):
    """One figure at one step."""

    measure: Internal[Measure]

    step: int
    groups: int
    value: float


class Behaviour(TypedDict):
    name: Annotated[str, Doc("Its words, with `<number>` for any number")]
    pattern: Annotated[str, Doc("A regular expression that finds it in a rollout's `output`")]
    example: Annotated[str, Doc("As a late rollout wrote it")]
    paid_frac: Annotated[float, Doc("The share that is paid, of the rollouts that show it")]
    advantage_z: Annotated[
        float, Doc("Groups in which it earns more, against less, in standard errors")
    ]
    steps: Annotated[list[Point], Doc("The share of the rollouts that show it")]
