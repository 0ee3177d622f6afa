"""Tables whose own rows are more than a rollout, or less, with one rollout a row."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from envlint.readers.containers.table import Position, Table
from envlint.readers.values import MALFORMED, Json, decoded, text


class Reshaped(Table):
    """An entry is a finished row, or why there is none."""

    def __init__(self, inner: Table) -> None:
        self.inner = inner

    def parse(self, entry: Any) -> Json:
        if isinstance(entry, Exception):
            raise entry
        return entry  # type: ignore[no-any-return]

    def part(self, position: Position) -> str | None:
        return self.inner.part(position)


class ParallelLists(Reshaped):
    """Each cell of a row is a list, with an item for each rollout. `place` is the item's."""

    held: tuple[int, Sequence[Json]] = (-1, ())

    def entries(self) -> Iterator[tuple[Any, Position]]:
        for entry, position in self.inner.entries():
            try:
                rows = _transposed(self.inner.parse(entry))
            except MALFORMED as error:
                yield error, position
            else:
                yield from ((row, position._replace(place=at)) for at, row in enumerate(rows))

    def rows(self, most_bytes: float = float("inf")) -> Iterator[Json]:
        for row in self.inner.rows(most_bytes):
            with suppress(*MALFORMED):
                yield from _transposed(row)

    def row_at(self, position: Position) -> Json:
        if self.held[0] != position.offset:
            self.held = position.offset, _transposed(self.inner.row_at(position))
        return self.held[1][position.place]

    def resume_at(self, position: Position | None) -> None:
        self.inner.resume_at(position)


def _transposed(row: Json) -> list[Json]:
    """A cell that is no list holds for all. So does none that is shorter: it lost its places."""
    lists = {name: each for name, cell in row.items() if isinstance(each := decoded(cell), list)}
    if not lists:
        raise ValueError("the row has no lists")
    size = max(map(len, lists.values()))
    shared = {name: None if name in lists else cell for name, cell in row.items()}
    whole = {name: each for name, each in lists.items() if len(each) == size}
    return [shared | {name: each[at] for name, each in whole.items()} for at in range(size)]


class Turns(Reshaped):
    """A row whose prompt extends the last one's, for the same task, is that rollout's next turn.

    The last turn's row holds the whole conversation, and `place` is where its first prompt ends.
    """

    def __init__(self, inner: Table, prompt: str, reply: str, task: Sequence[str]) -> None:
        super().__init__(inner)
        self.prompt, self.reply, self.task = prompt, reply, task

    def entries(self) -> Iterator[tuple[Any, Position]]:
        last: tuple[Json, Position] | None = None
        for entry, position in self.inner.entries():
            try:
                row = self.inner.parse(entry)
            except MALFORMED as error:
                yield error, position
                continue
            if last and self._continues(row, last[0]):
                last = row, position._replace(place=last[1].place)
                continue
            if last:
                yield self._whole(*last), last[1]
            last = row, position._replace(place=len(text(row.get(self.prompt))))
        if last:
            yield self._whole(*last), last[1]

    def row_at(self, position: Position) -> Json:
        return self._whole(self.inner.row_at(position), position)

    def _continues(self, row: Json, last: Json) -> bool:
        now, before = row.get(self.prompt), last.get(self.prompt)
        if not (isinstance(now, str) and isinstance(before, str) and before and now != before):
            return False
        # "Add 1 and 1" does not go on as "Add 1 and 10".
        is_apart = not before[-1].isalnum() or now.startswith(before + text(last.get(self.reply)))
        is_one_task = all(row.get(each) == last.get(each) for each in self.task)
        return now.startswith(before) and is_apart and is_one_task

    def _whole(self, row: Json, position: Position) -> Json:
        prompt, end = row.get(self.prompt), position.place
        if not isinstance(prompt, str) or len(prompt) == end:
            return row
        return row | {
            self.prompt: prompt[:end],
            self.reply: prompt[end:] + text(row.get(self.reply)),
        }
