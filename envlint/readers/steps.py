"""Find where each step of a training run lies in its files, and read the steps one at a time."""

import zlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import dropwhile

from envlint.readers.containers.table import Position
from envlint.readers.rows import RowReader
from envlint.readers.transcript import (
    ChangedWhileRead,
    CutOff,
    Header,
    Reader,
    Transcript,
    Unreadable,
)
from envlint.records import Record

# Opens one of a run's files by its name within the run, which is empty if it is the run itself.
Opener = Callable[[str], AbstractContextManager[Reader]]


class StepKey(Record):
    """Rollouts that differ in this are never measured together."""

    step: int | None
    env: str
    evaluation: bool


class Span(Record):
    """The rollouts of one step in one file. Those of other steps may lie between them."""

    place: int  # of the first, among the file's rollouts
    locator: Hashable  # of the first
    rollouts: int
    checksum: int
    batch: str | None

    def joined(self, later: "Span") -> "Span":
        return self._replace(
            rollouts=self.rollouts + later.rollouts, checksum=hash((self.checksum, later.checksum))
        )


class Stretch(Record):
    """Adjacent rollouts of one step, one agent and one rank."""

    key: StepKey
    writer: tuple[str | None, str | None]
    span: Span


class Index(Record):
    stretches: Sequence[Stretch]
    header: Header
    last: Span | None  # the file's last rollout, to go on from
    last_line: int

    def is_torn(self) -> bool:
        return any(each.line > self.last_line for each in self.header.unreadable)

    def without_torn_end(self) -> Header:
        """The header, less any complaint about a last line that may still be being written."""
        lines = [each for each in self.header.unreadable if each.line <= self.last_line]
        return self.header._replace(unreadable=lines)


SpansByFile = Mapping[str, Span]  # of one step, by file


def _key_of(row: Transcript) -> StepKey:
    return StepKey(row.step, row.env or "", row.evaluation)


def index_of(reader: Reader, earlier: Index | None = None) -> Index:
    """With the index of a file of several steps that has since grown, only its end is read."""
    if earlier and earlier.last and len(earlier.stretches) > 1:
        rows = _since(reader, earlier.last.locator)
        row = next(rows, None)
        # Unless it was written anew.
        if row and _span_of(row, earlier.last.place) == earlier.last:
            index = _extended(reader, rows, earlier)
            return index._replace(header=_continued(earlier, index.header))
    return _extended(reader, _since(reader, None), None)


def read_steps(
    open_file: Opener, steps: Mapping[StepKey, SpansByFile]
) -> Iterator[tuple[StepKey, list[Transcript]]]:
    """Each step as soon as it is whole, so that only unfinished ones are held."""
    files: dict[str, dict[StepKey, Span]] = {}
    for key, by_file in steps.items():
        for file, span in by_file.items():
            files.setdefault(file, {})[key] = span
    held: dict[StepKey, dict[str, list[Transcript]]] = {key: {} for key in steps}
    for file, spans in files.items():
        with open_file(file) as reader:
            for key, rows in _read_spans(reader, file, spans):
                for row in rows:
                    row.file = file or row.file
                held[key][file] = rows
                if len(held[key]) == len(steps[key]):
                    parts = held.pop(key)
                    yield key, [row for each in steps[key] for row in parts[each]]


def _read_spans(
    reader: Reader, file: str, spans: Mapping[StepKey, Span]
) -> Iterator[tuple[StepKey, list[Transcript]]]:
    held: dict[StepKey, list[Transcript]] = {key: [] for key in spans}
    for row in _since(reader, min(spans.values(), key=lambda each: each.place).locator):
        # An earlier attempt at the step may come before the span.
        if (key := _key_of(row)) in held and (held[key] or row.locator == spans[key].locator):
            held[key].append(row)
            if len(held[key]) == spans[key].rollouts:
                yield key, held.pop(key)
            if not held:
                return
    raise ChangedWhileRead.of(file)


def _extended(reader: Reader, rows: Iterator[Transcript], earlier: Index | None) -> Index:
    stretches = list(earlier.stretches) if earlier else []
    last, line = (earlier.last, earlier.last_line) if earlier else (None, 0)
    torn = []
    try:
        for row in rows:
            key, span = _key_of(row), _span_of(row, last.place + 1 if last else 0)
            last, line = span, row.line
            if (
                stretches
                and stretches[-1].key == key
                and stretches[-1].writer == (row.seat, row.rank)
            ):
                span = stretches.pop().span.joined(span)
            stretches.append(Stretch(key, (row.seat, row.rank), span))
    except CutOff as error:  # A trainer's log may end so at any time.
        torn = [Unreadable((error.where and error.where.line) or 1, error.message)]
    header = reader.header()
    return Index(stretches, header._replace(unreadable=[*header.unreadable, *torn]), last, line)


def _continued(earlier: Index, rest: Header) -> Header:
    start = earlier.without_torn_end()
    return rest._replace(
        env_id=rest.env_id if rest.env_id == start.env_id else None,
        model=rest.model if rest.model == start.model else None,
        records_errors=start.records_errors or rest.records_errors,
        dropped=start.dropped + rest.dropped,
        unreadable=[*start.unreadable, *(u for u in rest.unreadable if u.line > earlier.last_line)],
    )


def _span_of(row: Transcript, place: int) -> Span:
    text = "".join([each.with_calls + each.reasoning for each in (*row.prompt, *row.messages)])
    content = f"{row.step} {row.task_key} {row.reward} {text}".encode(errors="replace")
    return Span(place, row.locator, 1, len(content) << 32 | zlib.crc32(content), row.batch)


def _since(reader: Reader, locator: Hashable | None) -> Iterator[Transcript]:
    if isinstance(reader, RowReader):
        reader.table.resume_at(locator if isinstance(locator, Position) else None)
    return dropwhile(lambda row: locator not in (None, row.locator), reader)
