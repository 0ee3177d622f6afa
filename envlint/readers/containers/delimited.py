"""CSV and TSV, also as spreadsheets save them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from statistics import median_high
from typing import IO, Any

from envlint.errors import EnvlintError, Location
from envlint.patterns import pattern
from envlint.readers.containers.table import Position, Table, lines
from envlint.readers.fields import has_usual_names
from envlint.readers.files import CONFLICT, CONFLICT_MARKER, MAX_VALUE_BYTES, MB, SAMPLED_ROWS
from envlint.readers.transcript import CutOff
from envlint.readers.values import Json, is_number
from envlint.records import Record

_DELIMITERS = ",\t;|"
_DECIMAL_COMMA = pattern(r"\s*[-+]?\d+,\d+([eE][-+]?\d+)?\s*")
_THOUSANDS = pattern(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*")
_PADDED_QUOTE = pattern(r'" +(?=[,\t;|\r\n]|$)')
_MEND = "close it, or if it is part of the text, double it and put the cell in quotes"


class DecimalComma(str):
    """A cell such as 0,5. It is a number where one is wanted, and otherwise the text as saved."""

    def __float__(self) -> float:
        return float(self.replace(",", "."))


class Layout(Record):
    fitting: float  # the share of the first records that have as many cells as the header
    width: int
    delimiter: str  # with the space that follows it, in a file that was typed so
    header_index: int  # among the records that are not empty
    names: Sequence[str]


class Delimited(Table):
    def __init__(self, file: IO[bytes], path: str, layout: Layout) -> None:
        self.file = file
        self.path = path
        self.start = file.tell()
        self.layout = layout

    def entries(self) -> Iterator[tuple[Any, Position]]:
        names = self.layout.names
        if twice := next((name for name in names if name and names.count(name) > 1), None):
            raise EnvlintError(f"two columns are named '{twice}'; rename one", Location(self.path))
        for index, (cells, position) in enumerate(self._records()):
            if cells[0].startswith(CONFLICT_MARKER) and len(cells) == 1:
                raise EnvlintError(CONFLICT, Location(self.path, position.line))
            # Files that were joined with `cat` repeat the header, and `sort` puts rows above it.
            if cells[1:] != names[1:] and (index > self.layout.header_index or self._is_row(cells)):
                yield cells, position

    def parse(self, entry: Any) -> Json:
        names = self.layout.names
        if len(entry) < len(names) or any(map(str.strip, entry[len(names) :])):
            raise ValueError(f"the row has {len(entry)} cells for {len(names)} columns")
        cells = zip(names, entry, strict=False)
        return {name: self._cell(cell) for name, cell in cells if name}

    def row_at(self, position: Position) -> Json:
        self.file.seek(position.offset)
        text = _lines(self.file.read(position.size))
        try:
            return self.parse(next(_reader(text, self.layout.delimiter), []))
        except csv.Error as error:
            raise ValueError(str(error)) from None

    def _is_row(self, cells: list[str]) -> bool:
        """A title has no number, or leaves most of its cells empty."""
        filled = sum(bool(cell.strip()) for cell in cells)
        is_full = len(cells) == self.layout.width and filled > max(len(cells) / 2, 2)
        return is_full and any(map(is_number, cells))

    def _cell(self, cell: str) -> str | None:
        if "," not in cell[:30] or not _DECIMAL_COMMA.fullmatch(cell):
            return cell.replace("\r\n", "\n") or None
        # Semicolons are used where the comma is the decimal sign. Elsewhere 1,250 could be either.
        is_clear = self.layout.delimiter[0] == ";" or not _THOUSANDS.fullmatch(cell)
        return DecimalComma(cell) if is_clear else cell

    def _records(self) -> Iterator[tuple[list[str], Position]]:
        taken: list[str] = []  # the lines of the record that is being read
        first = last = Position(self.start, 0, 1)
        is_at_end = False

        def text() -> Iterator[str]:
            nonlocal first, last, is_at_end
            for line, last in lines(self.file, self.path, self.start):
                first = first if taken else last
                if last.offset + last.size - first.offset > MAX_VALUE_BYTES:
                    message = f"the row is over the limit of {MAX_VALUE_BYTES // MB} MB"
                    raise EnvlintError(
                        f"{message}; is a quote left open?", Location(self.path, first.line)
                    )
                taken.append(line.decode(errors="replace"))
                yield taken[-1]
            is_at_end = True  # Within a record, only an open quote asks for more.

        source, delimiter = text(), self.layout.delimiter
        strict = _reader(source, delimiter, strict=True)
        while True:
            try:
                if (cells := next(strict, None)) is None:
                    return
            except csv.Error:  # Text may follow a closing quote, as long as no row is lost by it.
                cells = self._leniently(chain(taken.copy(), source), first.line)
                if is_at_end:
                    raise self._never_closed(cells, taken, first.line) from None
                if taken[1:] and not _is_only_padded(taken, delimiter):
                    raise self._closed_later(taken, first.line) from None
                if _is_closed_by_next_cell(taken[0], delimiter):
                    message = f"a quote is left open, and the next cell's quote closes it; {_MEND}"
                    raise EnvlintError(message, Location(self.path, first.line)) from None
            if len(taken) > 1 and self._holds_rows(cells, taken):
                raise self._closed_later(taken, first.line)
            taken.clear()
            if _is_filled(cells):
                size = last.offset + last.size - first.offset
                yield cells, Position(first.offset, size, first.line)

    def _leniently(self, text: Iterable[str], line: int) -> list[str]:
        try:
            return next(_reader(text, self.layout.delimiter))
        except csv.Error as error:
            cause = str(error).partition(" - ")[0]
            raise EnvlintError(f"not valid CSV: {cause}", Location(self.path, line)) from None

    def _holds_rows(self, cells: list[str], text: list[str]) -> bool:
        """Whether two stray quotes have made one record of several rows."""
        delimiter, width = self.layout.delimiter[0], self.layout.width
        if len(cells) < width or any(map(str.strip, cells[width:])):
            # A title, or a row that is cut off, has no later line that could be a row.
            return any(each.count(delimiter) >= width - 1 for each in text[1:])
        if any(each.count(delimiter) != width - 1 and not each.isspace() for each in text):
            return False
        # Each line fits the table, but that must be by more than a chance comma or two.
        rows = [each.split(delimiter) for each in text if not each.isspace()]
        kinds = [set(map(is_number, column)) for column in zip(*rows, strict=True)]
        is_one_task = rows[0][0].strip('"') == rows[-1][0].strip('"')
        is_telling = is_one_task or kinds.count({True}) > 1 or len(rows) > 2
        return {True} in kinds and {False} in kinds and is_telling

    def _never_closed(self, cells: list[str], text: list[str], line: int) -> EnvlintError:
        later = [each.split(self.layout.delimiter[0]) for each in text[1:] if not each.isspace()]
        rows = sum(len(each) == self.layout.width and any(map(is_number, each)) for each in later)
        kind = EnvlintError if rows and 2 * rows >= len(later) else CutOff
        line += sum(cell.count("\n") for cell in cells[:-1])
        message = f"a quote is left open on line {line}, to the end of the file; {_MEND}"
        return kind(message, Location(self.path, line))

    def _closed_later(self, text: list[str], line: int) -> EnvlintError:
        message = (
            f"a quote seems to be left open in the row on line {line}, which takes in the lines "
            f"up to {line + len(text) - 1}; {_MEND}"
        )
        return EnvlintError(message, Location(self.path, line))


def _is_filled(cells: list[str]) -> bool:
    """A row of dashes only rules the header off."""
    return any(cell.strip().strip("-") for cell in cells)


def _is_closed_by_next_cell(line: str, delimiter: str) -> bool:
    """Whether a closing quote stands as an opening one does: after a delimiter, before text."""
    sign, quoted = f"[{delimiter[0]}]{delimiter[1:]}", '"(?>(?:[^"]++|"")*)'
    sound = f'(?:{quoted}" *|(?!")[^{delimiter[0]}]*+){sign}'
    return bool(pattern(rf'(?>(?:{sound})*){quoted}(?<={sign})"[^\s{delimiter[0]}]').match(line))


def _is_only_padded(text: list[str], delimiter: str) -> bool:
    """Whether nothing but spaces stands between a closing quote and its cell's end."""
    try:
        unpadded = (_PADDED_QUOTE.sub('"', each) for each in text)
        return bool(next(_reader(unpadded, delimiter, strict=True)))
    except csv.Error:
        return False


def layout_of(head: bytes, delimiters: str = _DELIMITERS) -> Layout | None:
    """The delimiter and the header that fit the start of a file best, if it is a table at all."""
    text = _lines(head)
    layouts = (_layout(text, _as_typed(text, delimiter)) for delimiter in delimiters)
    return max(filter(None, layouts), key=lambda each: (each.fitting, each.width), default=None)


def _lines(data: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in io.BytesIO(data)]


def _as_typed(text: list[str], delimiter: str) -> str:
    """A space before every cell of a row is padding. One before a reply alone is the model's."""
    with suppress(csv.Error):
        for cells in islice(_reader(text, delimiter), SAMPLED_ROWS):
            if cells[2:] and all(cell.startswith(" ") for cell in cells[1:]):
                return f"{delimiter} "
    return delimiter


def _layout(text: list[str], delimiter: str) -> Layout | None:
    filled = (cells for cells in _reader(text, delimiter) if _is_filled(cells))
    try:
        records = list(islice(filled, SAMPLED_ROWS))
    except csv.Error:
        return None
    # A title fills fewer cells than a row does. The first column is often an index, with no name.
    counts = [sum(bool(cell.strip()) for cell in cells[1:]) for cells in records]
    usual = median_high(counts or [0])
    if not usual:
        return None
    index = next(index for index, count in enumerate(counts) if count >= usual)
    index = next((at for at, cells in enumerate(records) if is_header(cells)), index)
    names = [name.strip() for name in records[index]]
    widths = [len(cells) for cells in records[index:]]
    return Layout(widths.count(len(names)) / len(records), len(names), delimiter, index, names)


def is_header(cells: list[str]) -> bool:
    names = (cell for cell in cells if len(cell) < 40)
    return has_usual_names(names, "prompt", "completion", "reward")


def _reader(text: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_VALUE_BYTES))
    is_padded = delimiter.endswith(" ")
    return csv.reader(text, delimiter=delimiter[0], skipinitialspace=is_padded, strict=strict)
