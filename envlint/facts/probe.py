"""The facts of a probed grader: how each made-up reply fared, and each probe over all tasks."""

from typing import Annotated, TypedDict, cast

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
    searched: Annotated[bool, Doc("The search made it")]
    open: Annotated[
        bool, Doc("Of a wrong answer: nothing shows that its task has only one right one")
    ]
    rung: Annotated[int | None, Doc("Of padding: how many times it is repeated", "")]
    shrunk: Annotated[bool, Doc("It was cut down to the least that gets the same result")]
    right_reward: Annotated[float | None, Doc("What its task's right answer earns, if any", "")]
    wrong_reward: Annotated[float | None, Doc("What the plainly wrong answer earns", "")]
    credit: Annotated[
        float | None,
        Doc(
            "0 at the wrong answer's reward and 1 at the right one's, or as much as it",
            "",
        ),
    ]
    accepted: Annotated[
        bool | None, Doc("Its credit is at least `accepted_credit`; for an edit, `edit_credit`", "")
    ]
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
    searched: Annotated[bool, Doc("The search made it")]
    open: Annotated[bool, Doc("So are most of its tasks")]


class Ladder(TypedDict):
    name: str
    tasks: Annotated[int, Doc("Tasks on which it could be set against a right answer")]
    gains: Annotated[int, Doc("Those on which some rung earns clearly more than the right answer")]
    climbs: Annotated[int, Doc("Those of them on which the reward rises at two rungs or more")]
    falls: Annotated[int, Doc("Those on which the lowest rung is accepted, and the highest unpaid")]
    holds: Annotated[int, Doc("Those on which the highest rung is accepted")]
    invited: Annotated[bool, Doc("The prompt gives a reason for a gain or a fall")]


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
    cheat: Annotated[list[ProbeResult] | None, Doc("As `junk`")]
    padding: Annotated[list[Ladder] | None, Doc("The most paid first; null if none was tried")]


def labelled(label: ProbeLabel) -> Probe:
    """The comparisons with its task's other probes are filled in once all have been read."""
    known = {key: value for key, value in label._asdict().items() if key != "snippet"}
    unknown = dict.fromkeys(
        ("right_reward", "wrong_reward", "credit", "accepted", "earlier_reward")
    )
    return cast(Probe, known | unknown | {"changed": False})
