"""Excel and OpenDocument workbooks, as numbered rows of cells."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import listed, quoted
from engine.base.progress import Progress
from engine.data.names import study_key
from engine.data.reading import limits
from engine.data.reading.spelling import looks_numeric

Cell = str | float

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_BYTES_PER_CELL = 60
_DECLARED_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')


class NeedsSheet(NeedsChoice):
    def __init__(self, cause: str, file: str, sheets: tuple[str, ...]) -> None:
        super().__init__(cause, Setting.SHEET, file=file)
        self.sheets = sheets


@dataclass(frozen=True)
class Worksheet:
    sheet: CalamineSheet
    siblings: tuple[str, ...]
    merged: dict[tuple[int, int], int]
    """The last row of each merged cell, by its first row and column."""

    def rows(self) -> Iterator[tuple[int, list[Cell]]]:
        """The rows that hold anything. Cells merged down a column, as study labels often are, repeat their text."""
        first_column = (self.sheet.start or (0, 0))[1]
        starts: dict[int, list[int]] = {}
        for row, column in self.merged:
            starts.setdefault(row, []).append(column)
        carried: dict[int, tuple[int, Cell]] = {}
        for index, values in enumerate(self.sheet.iter_rows() if self.sheet.height else ()):
            cells: list[Cell] = [value if isinstance(value, float) else str(value) for value in values]
            if all(isinstance(cell, str) and not cell.strip() for cell in cells):
                continue
            for column in starts.get(index, ()):
                if 0 <= (place := column - first_column) < len(cells):
                    carried[place] = self.merged[index, column], cells[place]
            for place, (last, cell) in carried.items():
                if index <= last:
                    cells[place] = cell
            yield index + 1, cells


def is_workbook(source: Input) -> bool:
    with source.open() as stream:
        return stream.read(4) in _SIGNATURES


def open_worksheet(source: Input, progress: Progress) -> Worksheet:
    """The worksheet that was asked for, or else the only one that holds a table."""
    try:
        with source.open() as stream:
            _check_size(stream, source.name, progress)
            stream.seek(0)
            with CalamineWorkbook.from_filelike(stream) as book:
                return _choose(book, source, progress)
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
        raise InputError(
            f"{source.name} is not a workbook that can be read: it may be damaged, or locked with a password."
        ) from error


def _choose(book: CalamineWorkbook, source: Input, progress: Progress) -> Worksheet:
    worksheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = tuple(each.name for each in worksheets)
    if wanted := source.options.sheet:
        for name in sorted(names, key=lambda name: name != wanted):
            if study_key(name) == study_key(wanted):
                return _load(book, name, names)
        raise NeedsSheet(f"{source.name} has no sheet {quoted(wanted)}, only {listed(names)}.", source.name, names)
    filled = []
    for each in worksheets:
        progress.check()
        if each.visible == SheetVisibleEnum.Visible and (loaded := _load(book, each.name, names)).sheet.height:
            filled.append(loaded)
    if not filled:
        raise InputError(f"{source.name} is empty.")
    tables = [each for each in filled if _holds_table(each)] or filled
    if len(tables) > 1:
        found = listed([each.sheet.name for each in tables])
        raise NeedsSheet(f"{source.name} has tables on several sheets: {found}.", source.name, names)
    return tables[0]


def _load(book: CalamineWorkbook, name: str, names: tuple[str, ...]) -> Worksheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return Worksheet(book.get_sheet_by_name(name, load_merged_cells=False), names, {})
    return Worksheet(sheet, names, {top: bottom for top, (bottom, _) in sheet.merged_cell_ranges if bottom > top[0]})


def _holds_table(worksheet: Worksheet) -> bool:
    rows = (cells for _, cells in islice(worksheet.rows(), 200))
    with_numbers = (row for row in rows if any(isinstance(cell, float) or looks_numeric(cell) for cell in row))
    return worksheet.sheet.width > 10 or (worksheet.sheet.width > 1 and len(list(islice(with_numbers, 5))) == 5)


def _check_size(stream: IO[bytes], file: str, progress: Progress) -> None:
    """The reader fills the whole rectangle up to the farthest cell, so one stray cell could exhaust the memory."""
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        cells = sum(member.file_size for member in archive.infolist()) // _MOST_BYTES_PER_CELL
        for member in archive.infolist():
            if cells <= limits.MOST_WORKBOOK_CELLS and re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                with archive.open(member) as xml:
                    cells = max(cells, _cells_spanned(xml, progress))
    if cells > limits.MOST_WORKBOOK_CELLS:
        raise InputError(
            f"{file} is too large for a workbook: it spans about {cells:,} cells, and the limit is "
            f"{limits.MOST_WORKBOOK_CELLS:,}. Delete any stray cells far from the table, or save the table as CSV."
        )
    limits.check_memory(file, 3 * cells)


def _cells_spanned(xml: IO[bytes], progress: Progress) -> int:
    stretch = xml.read(1 << 20)
    rows, columns = _far_corner(_DECLARED_CORNER.findall(stretch[:4096]))
    if 0 < rows * columns <= limits.MOST_WORKBOOK_CELLS:
        return rows * columns
    # The declared size includes cells that are only formatted.
    rows = columns = 0
    while stretch and rows * columns <= limits.MOST_WORKBOOK_CELLS:
        progress.check()
        rows, columns = map(max, (rows, columns), _far_corner(_FILLED_CELL.findall(stretch)))
        stretch = xml.read(1 << 20)
    return rows * columns


def _far_corner(addresses: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    def column(letters: Iterable[int]) -> int:
        return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(list(letters))))

    rows = max((int(row) for _, row in addresses), default=0)
    return rows, max(map(column, {letters for letters, _ in addresses}), default=0)
