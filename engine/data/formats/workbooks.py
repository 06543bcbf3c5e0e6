"""Excel and OpenDocument workbooks, as numbered rows of cells."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Finding, Undo
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted, joined, listed, quoted
from engine.base.progress import Progress
from engine.data.cells import limits
from engine.data.cells.spelling import looks_numeric
from engine.data.formats.sheet_state import SheetState, binary_sheet_states, sheet_states
from engine.data.names import study_key

Cell = str | float

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_BYTES_PER_CELL = 60
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)
_BAD_XML = (ExpatError, SyntaxError, LookupError, StopIteration)


class NeedsSheet(NeedsChoice):
    def __init__(self, cause: str, file: str, sheets: tuple[str, ...]) -> None:
        super().__init__(cause, Setting.SHEET, file=file)
        self.sheets = sheets


@dataclass(frozen=True)
class Worksheet:
    sheet: CalamineSheet
    siblings: tuple[str, ...]
    state: SheetState
    skips_hidden: bool = False
    notes: tuple[Finding, ...] = ()

    def rows(self) -> Iterator[tuple[int, list[Cell]]]:
        """Yields the rows that hold anything.

        Cells merged down a column, as study labels often are, repeat their text.
        """
        first_column = (self.sheet.start or (0, 0))[1]
        starts: dict[int, list[int]] = {}
        for row, column in self.state.merged:
            starts.setdefault(row, []).append(column)
        carried: dict[int, tuple[int, Cell]] = {}
        hidden_rows, hidden_columns = self.hidden() if self.skips_hidden else (set(), set())
        for index, values in enumerate(self._values()):
            cells: list[Cell] = [value if isinstance(value, float) else str(value) for value in values]
            if all(isinstance(cell, str) and not cell.strip() for cell in cells):
                continue
            for column in starts.get(index, ()):
                if 0 <= (place := column - first_column) < len(cells):
                    carried[place] = self.state.merged[index, column], cells[place]
            for place, (last, cell) in carried.items():
                if index <= last:
                    cells[place] = cell
            if hidden_columns:
                cells = [cell for place, cell in enumerate(cells) if place not in hidden_columns]
            if index not in hidden_rows:
                yield index + 1, cells

    def hidden(self) -> tuple[set[int], set[int]]:
        """Returns the hidden rows, and the places in a row of the hidden columns."""
        (_, first), (bottom, right) = self.sheet.start or (0, 0), self.sheet.end or (0, 0)
        rows = {row for run in self.state.hidden_rows for row in run[: max(0, bottom + 1 - run.start)]}
        columns = {column for run in self.state.hidden_columns for column in run[: max(0, right + 1 - run.start)]}
        return rows, {column - first for column in columns}

    def _values(self) -> Iterator[Sequence[object]]:
        count = 0
        try:
            for count, values in enumerate(self.sheet.iter_rows() if self.sheet.height else (), 1):  # noqa: B007
                yield values
        except (OverflowError, ValueError) as error:
            raise InputError(
                f"Row {count + 1} of the sheet {quoted(self.sheet.name)} has a date or duration that is too large. "
                "Give that cell the format of a number."
            ) from error


def is_workbook(source: Input) -> bool:
    with source.open() as stream:
        return stream.read(4) in _SIGNATURES


def open_worksheet(source: Input, progress: Progress) -> Worksheet:
    """Returns the worksheet that was asked for, or else the only one that holds a table."""
    try:
        with source.open() as stream:
            states = _checked_states(stream, source.name, progress)
            stream.seek(0)
            with CalamineWorkbook.from_filelike(stream) as book:
                return _as_seen(_choose(book, source, states, progress), source)
    except (*_DAMAGE, *_BAD_XML) as error:
        raise InputError(
            f"{source.name} is not a workbook that can be read: it may be damaged, or locked with a password."
        ) from error


def _as_seen(worksheet: Worksheet, source: Input) -> Worksheet:
    """Asks about whatever the user would see differently in the spreadsheet."""
    # A project's copy cannot be saved again, and has to open as it did.
    if worksheet.state.uncomputed and not source.checksum:
        raise InputError(
            f"{source.name} has formulas with no stored result, as in {worksheet.state.uncomputed}. Open the file in "
            "Excel and save it, which computes them."
        )
    rows, columns = worksheet.hidden()
    if source.options.use_hidden or not (rows or columns):
        return worksheet
    filled_rows, filled_columns = 0, set()
    for number, cells in worksheet.rows():
        if number - 1 in rows:
            filled_rows += 1
        filled_columns |= {place for place in columns if place >= 0 and cells[place] != ""}
    counts = {"hidden or filtered row": filled_rows, "hidden column": len(filled_columns)}
    if not (unseen := joined([counted(count, noun) for noun, count in counts.items() if count])):
        return worksheet
    if source.options.use_hidden is None:
        raise NeedsChoice(f"{source.name} has {unseen}.", Setting.HIDDEN, file=source.name)
    text, undo = f"Skipped {unseen} of {source.name}.", Undo("--hidden", "use")
    skipped = Decision(DecisionKind.SKIPPED_ROWS, text, (), filled_rows, (undo,))
    return replace(worksheet, skips_hidden=True, notes=(skipped,))


def _choose(book: CalamineWorkbook, source: Input, states: dict[str, SheetState], progress: Progress) -> Worksheet:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in sheets)
    if wanted := source.options.sheet:
        for name in sorted(names, key=lambda name: name != wanted):
            if study_key(name) == study_key(wanted):
                return _load(book, name, names, states)
        raise NeedsSheet(f"{source.name} has no sheet {quoted(wanted)}, only {listed(names)}.", source.name, names)
    filled = []
    for sheet in sheets:
        progress.check()
        if sheet.visible == SheetVisibleEnum.Visible:
            loaded = _load(book, sheet.name, names, states)
            if loaded.sheet.height:
                filled.append(loaded)
    if not filled:
        raise InputError(f"{source.name} is empty.")
    tables = [worksheet for worksheet in filled if _holds_table(worksheet)] or filled
    if len(tables) > 1:
        found = listed([worksheet.sheet.name for worksheet in tables])
        raise NeedsSheet(f"{source.name} has tables on several sheets: {found}.", source.name, names)
    return tables[0]


def _load(book: CalamineWorkbook, name: str, names: tuple[str, ...], states: dict[str, SheetState]) -> Worksheet:
    state = states.get(name, SheetState())
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return Worksheet(book.get_sheet_by_name(name, load_merged_cells=False), names, state)
    merged = {top: bottom for top, (bottom, _) in sheet.merged_cell_ranges or () if bottom > top[0]}
    return Worksheet(sheet, names, replace(state, merged=state.merged | merged))


def _holds_table(worksheet: Worksheet) -> bool:
    rows = (cells for _, cells in islice(worksheet.rows(), 200))
    with_numbers = (row for row in rows if any(isinstance(cell, float) or looks_numeric(cell) for cell in row))
    return worksheet.sheet.width > 10 or (worksheet.sheet.width > 1 and len(list(islice(with_numbers, 5))) == 5)


def _checked_states(stream: IO[bytes], file: str, progress: Progress) -> dict[str, SheetState]:
    """Returns the sheets' states, and refuses a far-off cell, up to which the reader would fill the memory."""
    if not zipfile.is_zipfile(stream):
        stream.seek(0)
        return binary_sheet_states(stream.read())
    with zipfile.ZipFile(stream) as archive:
        cells = sum(member.file_size for member in archive.infolist()) // _MOST_BYTES_PER_CELL
        states = sheet_states(archive, progress) if cells <= limits.MOST_WORKBOOK_CELLS else {}
    cells = max(cells, sum(state.cells for state in states.values()))
    if cells > limits.MOST_WORKBOOK_CELLS:
        raise InputError(
            f"{file} is too large for a workbook: it spans about {cells:,} cells, and the limit is "
            f"{limits.MOST_WORKBOOK_CELLS:,}. Delete any stray cells far from the table, or save the table as CSV."
        )
    limits.check_memory(file, 3 * cells)
    return states
