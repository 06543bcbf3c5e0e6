"""From an input to its table, as it stands in the file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.inputs import NO_HEADER, Input
from engine.base.progress import Progress
from engine.data.reading import delimited_text, limits, workbooks
from engine.data.reading.decimal_marks import decimal_mark, sampled_decimal_mark
from engine.data.reading.delimited_text import Row, take_sample
from engine.data.reading.find_header import Layout, find_layout
from engine.data.reading.gap_codes import without_gap_codes
from engine.data.reading.parse_rows import Grid
from engine.data.reading.spelling import spell_number
from engine.data.reading.table import Table, Vocabulary

_SAMPLE_CHARACTERS = 60_000
_SAMPLE_CELLS = 10_000
_CELLS_PER_REPORT = 200_000
_LINES_SHOWN = 100


def read_table(source: Input, progress: Progress) -> Table:
    progress.report(0, f"Reading {source.name}")
    read = _read_workbook if workbooks.is_workbook(source) else _read_text
    table = read(source, progress)
    if table.input.options.decimal is None:
        # The first rows held only whole numbers. Any commas further down are among the words.
        mark = decimal_mark((word.text for word in table.words), source.name, point_is_usual=True)
        if mark == "," and not any(np.any(table.numbers(row) % 1 > 0) for row in table.cells):
            return without_gap_codes(read(source.with_options(decimal=mark), progress))
        table = replace(table, input=table.input.with_options(decimal="."))
    return without_gap_codes(table)


def first_lines(source: Input, progress: Progress) -> list[tuple[int, str]]:
    """The start of a file, to show when it cannot be read as a table."""
    try:
        if workbooks.is_workbook(source):
            rows = islice(workbooks.open_worksheet(source, progress).rows(), _LINES_SHOWN)
            return [(number, " | ".join(map(str, cells[:30]))) for number, cells in rows]
        with delimited_text.open_lines(
            source, source.options.encoding or delimited_text.detect_encoding(source)
        ) as lines:
            return [(number, line[:300]) for number, line in islice(lines, _LINES_SHOWN)]
    except InputError:
        return []


def _read_text(source: Input, progress: Progress) -> Table:
    file, options = source.name, source.options
    encoding = options.encoding or delimited_text.detect_encoding(source)
    with delimited_text.open_lines(source, encoding) as lines:
        head = take_sample(lines, lambda line: len(line[1]), _SAMPLE_CHARACTERS)
        declared = delimited_text.declared_separator(head[0][1]) if head else None
        head = head[bool(declared) :]
        if not head:
            raise InputError(f"{file} is empty.")
        separator = options.separator or declared or delimited_text.detect_separator([line for _, line in head])
        limits.check_size(file, len(head), min(line.count(separator) for _, line in head[-2:]) * (separator != " "))
        rows = list(delimited_text.split_lines(iter(head), separator, file))
        layout = find_layout(rows, options.header_row, file)
        count = delimited_text.count_lines(chain(head, lines), file, len(layout.header), progress)
    decimal = options.decimal or sampled_decimal_mark(rows, layout, file, separator)
    source = source.with_options(encoding=encoding, separator=separator, decimal=decimal, sheet=None)
    reading = _Reading.begin(source, layout, count, progress)
    with delimited_text.open_lines(source, encoding) as lines:
        for number, line in reading.tracked(lines):
            if number == layout.header_row:
                reading.grid.add_header(delimited_text.split_line(number, line, separator, lines, file), line)
            elif not reading.grid.add_plain_line(number, line, separator):
                reading.grid.add_cells(number, delimited_text.split_line(number, line, separator, lines, file))
    return reading.table()


def _read_workbook(source: Input, progress: Progress) -> Table:
    worksheet = workbooks.open_worksheet(source, progress)
    head = take_sample(worksheet.rows(), lambda row: len(row[1]) - row[1].count(""), _SAMPLE_CELLS)
    if not head:
        raise InputError(f"The sheet of {source.name} is empty.")
    rows = [Row(n, [spell_number(c) if isinstance(c, float) else c for c in cells]) for n, cells in head]
    layout = find_layout(rows, source.options.header_row, source.name)
    typed = [Row(n, [cell if isinstance(cell, str) else "" for cell in cells]) for n, cells in head]
    decimal = source.options.decimal or sampled_decimal_mark(typed, layout, source.name, "\t")
    source = source.with_options(encoding=None, separator=None, decimal=decimal, sheet=worksheet.sheet.name)
    reading = _Reading.begin(source, layout, worksheet.sheet.height, progress)
    for number, cells in reading.tracked(worksheet.rows()):
        if number == layout.header_row:
            reading.grid.add_header(cells)
        else:
            reading.grid.add_cells(number, cells)
    return replace(reading.table(), sheets=worksheet.siblings)


@dataclass(frozen=True)
class _Reading:
    source: Input
    layout: Layout
    vocabulary: Vocabulary
    grid: Grid
    progress: Progress

    @classmethod
    def begin(cls, source: Input, layout: Layout, rows: int, progress: Progress) -> "_Reading":
        if len(layout.header) == 1 and any(layout.header[0].count(mark) > 1 for mark in ",;|"):
            cause = f"Each row of {source.name} is one cell. A spreadsheet's Text to Columns can split it."
            raise NeedsChoice(cause, Setting.SEPARATOR, file=source.name)
        limits.check_size(source.name, rows, len(layout.header))
        limits.check_memory(source.name, rows * len(layout.header))
        vocabulary = Vocabulary(source.name, source.options.decimal or ".")
        source = source.with_options(header_row=layout.header_row)
        return cls(source, layout, vocabulary, Grid(layout, vocabulary, rows), progress)

    def tracked(self, rows: Iterable[tuple[int, delimited_text.T]]) -> Iterator[tuple[int, delimited_text.T]]:
        """The table's rows, reporting progress on the way."""
        total, width = self.grid.cells.shape
        step = 1 + _CELLS_PER_REPORT // (width + 100)
        for count, row in enumerate(rows):
            if count % step == 0:
                self.progress.report(min(1, count / total), f"Reading {self.source.name}")
            if row[0] >= self.layout.first_row:
                yield row

    def table(self) -> Table:
        file, lines = self.source.name, np.array(self.grid.lines, dtype=np.intp)
        if not np.any(lines > self.layout.header_row):
            raise InputError(f"{file} has no rows of data, only column names.")
        notes = list(self.grid.notes())
        if self.layout.header_row == NO_HEADER:
            notes.append(f"{file} has no row of column names, so its columns are called by their numbers.")
        cells = self.grid.cells[: len(lines)]
        return Table(self.source, self.layout.header, cells, self.vocabulary.words, lines, notes=tuple(notes))
