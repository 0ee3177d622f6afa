"""How a fact is declared. Its schema, its reference entry and "not checked" follow from this."""

from typing import Final, Literal

from msgspec import Meta

# What a fact is read from. Where a file holds no replies, or no prompts, the rules that read such
# a fact are not checked. Every file has rows.
REPLY: Final = "reply"
PROMPT: Final = "prompt"
ROW: Final = "row"

NOTHING: Final = ""


def Fact(
    meaning: str,
    read_from: Literal["reply", "prompt", "row"],
    *,
    needs: str | None = None,
    made_from: str | None = None,
) -> Meta:
    """A fact that is null throughout a run was not recorded, unless it has `needs`.

    `needs` says that null is an answer: it names the fact that must be recorded, or `NOTHING`.
    `made_from` names a field that a file may have for too few of its rollouts to tell.
    """
    given = {"x-read-from": read_from, "x-needs": needs, "x-made-from": made_from}
    extra = {key: value for key, value in given.items() if value is not None}
    return Meta(description=meaning, extra_json_schema=extra)
