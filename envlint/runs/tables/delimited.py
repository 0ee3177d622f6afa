"""CSV and TSV, also as spreadsheets save them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from statistics import median_high
from typing import IO, Any, NamedTuple

from envlint.decoding import CONFLICT, CONFLICT_MARKER
from envlint.errors import EnvlintError, Location
from envlint.patterns import pattern
from envlint.runs.limits import MAX_VALUE_BYTES, MB, SAMPLED_ROWS
from envlint.runs.mappings import ANY_TABLE, bundled_mapping
from envlint.runs.sources import folded
from envlint.runs.tables.json_lines import lines
from envlint.runs.tables.table import Position, Table
from envlint.runs.values import Json

_DELIMITERS = ",\t;|"
_DECIMAL_COMMA = pattern(r"\s*[-+]?\d+,\d+([eE][-+]?\d+)?\s*")
_THOUSANDS = pattern(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*")


class DecimalComma(str):
    """A cell such as 0,5. It is a number where one is wanted, and otherwise the text as saved."""

    def __float__(self) -> float:
        return float(self.replace(",", "."))


class Layout(NamedTuple):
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
        for cells, position in islice(self._records(), self.layout.header_index + 1, None):
            if cells[0].startswith(CONFLICT_MARKER) and len(cells) == 1:
                raise EnvlintError(CONFLICT, Location(self.path, position.line))
            if cells[1:] != names[1:]:  # Files that were joined with `cat` repeat the header.
                yield cells, position

    def parse(self, entry: Any) -> Json:
        names = self.layout.names
        if len(entry) < len(names) or any(map(str.strip, entry[len(names) :])):
            cause = f"the row has {len(entry)} cells for {len(names)} columns"
            if breaks := sum(cell.rstrip().count("\n") for cell in entry):
                cause += f" and takes up {breaks + 1} lines, so a quote may be left open"
            raise ValueError(cause)
        cells = zip(names, entry, strict=False)
        return {name: self._cell(cell) for name, cell in cells if name}

    def row_at(self, position: Position) -> Json:
        self.file.seek(position.offset)
        text = _lines(self.file.read(position.size))
        try:
            return self.parse(next(_reader(text, self.layout.delimiter), []))
        except csv.Error as error:
            raise ValueError(str(error)) from None

    def _cell(self, cell: str) -> str | None:
        if "," not in cell[:30] or not _DECIMAL_COMMA.fullmatch(cell):
            return cell.replace("\r\n", "\n") or None
        # Semicolons are used where the comma is the decimal sign. Elsewhere 1,250 could be either.
        is_clear = self.layout.delimiter[0] == ";" or not _THOUSANDS.fullmatch(cell)
        return DecimalComma(cell) if is_clear else cell

    def _records(self) -> Iterator[tuple[list[str], Position]]:
        taken: list[Position] = []  # the lines of the record that is being read

        def text() -> Iterator[str]:
            for line, position in lines(self.file, self.path, self.start):
                taken.append(position)
                if position.offset + position.size - taken[0].offset > MAX_VALUE_BYTES:
                    raise csv.Error(f"the row is over the limit of {MAX_VALUE_BYTES // MB} MB")
                yield line.decode(errors="replace")

        try:
            for cells in _reader(text(), self.layout.delimiter):
                position = taken[0]._replace(size=sum(each.size for each in taken))
                taken.clear()
                if any(map(str.strip, cells)):
                    yield cells, position
        except csv.Error as error:
            cause = str(error).partition(" - ")[0]
            raise EnvlintError(
                f"not valid CSV: {cause}", Location(self.path, taken[0].line)
            ) from None


def layout_of(head: bytes) -> Layout | None:
    """The delimiter and the header that fit the start of a file best, if it is a table at all."""
    text = _lines(head)
    layouts = (_layout(text, _as_typed(text, delimiter)) for delimiter in _DELIMITERS)
    return max(filter(None, layouts), key=lambda each: each[:2], default=None)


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
    filled = (cells for cells in _reader(text, delimiter) if any(map(str.strip, cells)))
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
    index = next((at for at, cells in enumerate(records) if _is_header(cells)), index)
    names = [name.strip() for name in records[index]]
    widths = [len(cells) for cells in records[index:]]
    return Layout(widths.count(len(names)) / len(records), len(names), delimiter, index, names)


def _is_header(cells: list[str]) -> bool:
    """Whether it has the usual names of the three fields that a table needs."""
    usual, names = bundled_mapping(ANY_TABLE).fields, {folded(c) for c in cells if len(c) < 40}
    needed = ("prompt", "completion", "reward")
    return not any(names.isdisjoint(map(folded, usual[field])) for field in needed)


def _reader(text: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_VALUE_BYTES))
    return csv.reader(text, delimiter=delimiter[0], skipinitialspace=delimiter.endswith(" "))
