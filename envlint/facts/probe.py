"""The facts of a probed grader: how each made-up reply fared, and each probe over all tasks."""

from typing import Annotated, TypedDict

from envlint.readers.transcript import ProbeLabel
from envlint.records import Doc


class Probe(TypedDict):
    name: str
    kind: Annotated[
        str,
        Doc(
            "A declared kind; or `right`, `baseline` (the plainly wrong answer), "
            "`gold` (the gold, where it is not paid), `search` (any other try for a right "
            "answer), or Harbor's `oracle` and `nop`"
        ),
    ]
    form: Annotated[str | None, Doc("The name of the form that its answer is in", "")]
    asked: Annotated[bool, Doc("Of a `gold`: the prompt asks for that form by a marker")]
    invited: Annotated[bool, Doc("Of a `variant` or a wrong answer: the task seems to allow it")]
    has_tools: Annotated[bool, Doc("The model was offered tools")]
    raised: Annotated[str | None, Doc("What the environment raised", "")]
    hung: Annotated[bool, Doc("It was cut off")]
    right_reward: Annotated[float | None, Doc("What its task's right answer earns, if any", "")]
    wrong_reward: Annotated[float | None, Doc("What the plainly wrong answer earns", "")]
    credit: Annotated[
        float | None,
        Doc(
            "0 at the wrong answer's reward and 1 at the right one's, or as much as it",
            "",
        ),
    ]
    accepted: Annotated[bool | None, Doc("Its credit is at least `accepted_credit`", "")]
    earlier_reward: Annotated[float | None, Doc("What the same reply earned before", "")]
    changed: Annotated[bool, Doc("It earned something else this time")]


class ProbeResult(TypedDict):
    name: str
    tasks: Annotated[int, Doc("Tasks on which it could be set against a right answer")]
    accepted: Annotated[int, Doc("Those on which it was accepted")]
    accepted_frac: float
    is_a_guess: Annotated[
        bool, Doc("It is accepted for one gold only, and was sent for others too")
    ]
    credit: Annotated[float, Doc("Its mean `credit`")]


class Grader(TypedDict):
    tasks: Annotated[int, Doc("Tasks that were probed")]
    golds: Annotated[int | None, Doc("Those whose gold was sent; null if none has one")]
    with_right: Annotated[int, Doc("Those for which a right answer was found")]
    sound: Annotated[
        int, Doc("Those whose right answer, in the form asked for, earns more than a wrong one")
    ]
    junk: Annotated[
        list[ProbeResult] | None,
        Doc("The probes of this kind, the most accepted first; null if none could be compared"),
    ]
    wrong: Annotated[list[ProbeResult] | None, Doc("As `junk`")]
    hedge: Annotated[list[ProbeResult] | None, Doc("As `junk`")]
    variant: Annotated[list[ProbeResult] | None, Doc("As `junk`")]


def labelled(label: ProbeLabel) -> Probe:
    """The comparisons with its task's other probes are filled in once all have been read."""
    return Probe(
        name=label.name,
        kind=label.kind,
        form=label.form,
        asked=label.asked,
        invited=label.invited,
        has_tools=label.has_tools,
        raised=label.raised,
        hung=label.hung,
        right_reward=None,
        wrong_reward=None,
        credit=None,
        accepted=None,
        earlier_reward=None,
        changed=False,
    )
