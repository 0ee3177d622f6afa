"""Recover the turns of a chat that was saved as one string, as its template rendered it."""

from collections.abc import Iterator, Sequence

from envlint.record import Record
from envlint.regex import last_group, match_spans, matches
from envlint.runs.chats import role_of
from envlint.runs.records import Message


class ChatTemplate(Record):
    turn: str  # a pattern for what opens a turn, whose one group is the role
    tokens: str = ""  # a pattern for the special tokens that are no part of any turn's text

    def turns_of(self, reply: list[Message]) -> list[Message]:
        """A flat reply starts inside the model's turn, and may go on with the environment's."""
        if len(reply) != 1 or reply[0].calls:
            return reply
        turns = list(self.split(reply[0].text, "assistant"))
        return turns if turns[-1].text or len(turns) == 1 else turns[:-1]

    def split(self, text: str, role: str) -> Iterator[Message]:
        begin = 0
        for start, end in match_spans(text, self.turn):
            yield Message(role, self._bare(text[begin:start]))
            role, begin = role_of(last_group(text[start:end], self.turn) or ""), end
        yield Message(role, self._bare(text[begin:]))

    def _bare(self, text: str) -> str:
        spans = list(match_spans(text, self.tokens)) if self.tokens else []
        for start, end in reversed(spans):
            text = text[:start] + text[end:]
        return text.strip()


def unflattened(
    chat: list[Message], templates: Sequence[ChatTemplate]
) -> tuple[list[Message], ChatTemplate | None]:
    """A string that opens with a turn of one of the templates, as its turns; and that template."""
    for template in templates if len(chat) == 1 and chat[0].role in ("text", "assistant") else ():
        if not matches(chat[0].text, template.turn):  # Much quicker than to split it in vain.
            continue
        lead, *turns = template.split(chat[0].text, "text")
        if not lead.text:
            # A prompt ends by opening the model's turn.
            opens_reply = turns[-1].role == "assistant" and not turns[-1].text
            return turns[:-1] if opens_reply else turns, template
    return chat, None
