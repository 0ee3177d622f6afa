"""One run that is saved in several files, any rollout of which can be read again."""

import posixpath
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack

from envlint.errors import EnvlintError
from envlint.readers import values
from envlint.readers.containers.delimited import Delimited
from envlint.readers.containers.reshaped import Reshaped
from envlint.readers.containers.table import JsonLines
from envlint.readers.layout import name_within, place_of
from envlint.readers.producers.harbor import with_job_settings
from envlint.readers.rows import RowReader
from envlint.readers.transcript import Header, Reader, Transcript, Unreadable
from envlint.readers.values import Json
from envlint.records import Record


def ready_to_fetch(reader: Reader) -> Reader:
    """Most containers find their rows, or copy them, only as they are streamed."""
    if isinstance(reader, RowReader):
        table = reader.table.inner if isinstance(reader.table, Reshaped) else reader.table
        if type(table) not in (JsonLines, Delimited):
            deque(table.entries(), maxlen=0)
    return reader


_MOST_NAMED = 5
_SETTINGS = ("env_id", "model", "concurrency", "max_tokens", "temperature", "planned_per_task")


class InFile(Record):
    file_index: int
    locator: Hashable


class JoinedReader:
    """One file is open at a time. One that cannot be read is set aside, unless none can be."""

    def __init__(
        self,
        folder: str,
        files: Sequence[str],
        open_file: Callable[[str], AbstractContextManager[Reader]],
    ) -> None:
        self.folder = folder
        self.files = files
        self.names = [name_within(folder, file) for file in files]
        self.open_file = open_file
        self.headers: dict[str, Header] = {}
        self.failures: dict[str, EnvlintError] = {}
        self.stack = ExitStack()
        self.current: tuple[int, Reader] | None = None

    def __iter__(self) -> Iterator[Transcript]:
        self.headers, self.failures = {}, {}
        for index, file in enumerate(self.names):
            try:
                reader = self._reader(index)
                yield from (self._placed(each, index) for each in reader)
                self.headers[file] = reader.header()
            except EnvlintError as error:
                self.failures[file] = error
        if not self.headers:
            raise self.failures[self.names[0]]

    def header(self) -> Header:
        header = merge_headers(self.headers, self.failures)
        return with_job_settings(header, self.folder) if header.format == "harbor" else header

    def fetch(self, locator: InFile) -> Transcript:
        index = locator.file_index
        if self.current is None or self.current[0] != index:
            ready_to_fetch(self._reader(index))
        # A copy, since the file's own reader keeps what it has fetched.
        return self._placed(self._reader(index).fetch(locator.locator)._replace(), index)

    def close(self) -> None:
        self.current = None
        self.stack.close()

    def _reader(self, index: int) -> Reader:
        if self.current is None or self.current[0] != index:
            self.close()
            self.current = index, self.stack.enter_context(self.open_file(self.files[index]))
        return self.current[1]

    def _placed(self, row: Transcript, index: int) -> Transcript:
        row.locator, row.file = InFile(index, row.locator), _from(self.names[index], row.file)
        return row


def _from(file: str, other: str | None) -> str:
    """A file's own reader may name another, by the way there from itself."""
    return posixpath.normpath(f"{file}/{other}") if other else file


def merge_headers(by_file: Mapping[str, Header], failures: Mapping[str, EnvlintError]) -> Header:
    """A setting is the run's if every file that has it agrees."""
    headers = list(by_file.values())
    settings: Json = {
        name: values.only({getattr(each, name) for each in headers} - {None}) for name in _SETTINGS
    }
    plans = [each.planned_rollouts or 0 for each in headers]
    return headers[0]._replace(
        **settings,
        dummy=all(each.dummy for each in headers),
        records_errors=any(each.records_errors for each in headers),
        planned_rollouts=sum(plans) if all(plans) else None,
        dropped=sum(each.dropped for each in headers),
        timing=None,
        unreadable=[
            line._replace(file=_from(file, line.file))
            for file, each in by_file.items()
            for line in each.unreadable
        ]
        + [
            Unreadable((error.where and error.where.line) or 1, error.message, file=file)
            for file, error in failures.items()
        ],
        columns={name: each.columns[name] for each in headers[::-1] for name in each.columns},
        notes=[
            *_assumed(by_file),
            *dict.fromkeys(note for each in headers for note in each.notes),
        ],
    )


def _assumed(by_file: Mapping[str, Header]) -> Iterator[str]:
    """What was taken for granted of which files belong together."""
    first, header = next(iter(by_file.items()))
    if len(by_file) > 1 and place_of(first).is_doubtful:
        how = {
            "rows": "by the steps in their rows",
            "path": "with the number in a path as the step",
            None: "with no steps",
        }[header.steps_from]
        shards = "; if they are shards, add --map step=" if header.steps_from == "path" else "."
        yield f"The files are read as one run, {how}. If they are several, name each file{shards}"
    if others := dict.fromkeys("/".join(f.split("/")[:2]) for f in by_file if f.startswith("../")):
        yield f"Read as a part of this run: {', '.join(list(others)[:_MOST_NAMED])}."
