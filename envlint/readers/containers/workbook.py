"""A sheet of an .xlsx workbook, copied out as CSV, whose reader knows titles and totals."""

import csv
import io
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any
from zipfile import ZipFile

from envlint.errors import EnvlintError, cause_of
from envlint.readers.containers.copied import NOT_INSTALLED
from envlint.readers.containers.delimited import Delimited, is_header, layout_of
from envlint.readers.containers.table import Position
from envlint.readers.files import MB, SAMPLED_ROWS, check_unpacked, unpacked_limit
from envlint.readers.refusals import NOT_A_RUN, NotARun, Refused


class Sheet(Delimited):
    numbers: dict[int, int]  # the sheet's own number of each, by its offset in the copy

    def part(self, position: Position) -> str | None:
        return f"row {self.numbers[position.offset]}"


@contextmanager
def sheet_of(archive: ZipFile, file: IO[bytes], path: str) -> Iterator[Sheet]:
    limit = unpacked_limit(file)
    check_unpacked(sum(each.file_size for each in archive.infolist()), limit)
    with tempfile.TemporaryFile() as copy:
        numbers = {}
        for number, cells in enumerate(_rows(file), 1):
            numbers[copy.tell()] = number
            csv.writer(line := io.StringIO()).writerow(cells)
            copy.write(line.getvalue().encode(errors="replace"))
            check_unpacked(copy.tell(), limit)
        copy.seek(0)
        if not (layout := layout_of(copy.read(MB), ",")):
            raise NotARun(NOT_A_RUN)
        copy.seek(0)
        sheet = Sheet(copy, path, layout)
        sheet.numbers = numbers
        yield sheet


def _rows(file: IO[bytes]) -> Iterator[list[str]]:
    try:
        import openpyxl
    except ImportError:
        raise EnvlintError(NOT_INSTALLED.format("a workbook", "xlsx")) from None
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of styles that it does not know
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            yield from _cells(_chosen(book.worksheets))
    except EnvlintError:
        raise
    except Exception as error:  # The library lets out those of zip, of XML and of its own checks.
        raise EnvlintError(f"the workbook is cut off or corrupt: {cause_of(error)}") from None


def _chosen(sheets: list[Any]) -> Any:
    """The sheet with the usual columns, or else the largest."""
    starts = {sheet: list(islice(_cells(sheet), SAMPLED_ROWS)) for sheet in sheets}
    usual = [sheet for sheet, rows in starts.items() if any(map(is_header, rows))]
    if len(usual) > 1:
        names = ", ".join(each.title for each in usual)
        raise Refused(f"several sheets hold rollouts ({names}); save each as a file of its own")
    return max(usual or sheets, key=lambda sheet: sum(map(any, starts[sheet])))


def _cells(sheet: Any) -> Iterator[list[str]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some writers state a wrong size.
    width = max(map(len, islice(sheet.iter_rows(values_only=True), SAMPLED_ROWS)), default=0)
    for row in sheet.iter_rows(values_only=True):
        cells = ["" if each is None else unescape(str(each)) for each in row]
        yield cells + [""] * (width - len(cells))
