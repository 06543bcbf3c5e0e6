"""Text files and workbooks, whose table has to be found among their rows."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

import numpy as np

from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import Progress
from engine.data.cells import limits
from engine.data.cells.spelling import spell_number
from engine.data.cells.table import Table
from engine.data.formats import delimited_text, workbooks
from engine.data.formats.decimal_marks import decimal_mark, sampled_decimal_mark
from engine.data.formats.delimited_text import Row, take_sample
from engine.data.formats.find_header import find_layout
from engine.data.formats.parse_rows import RowParser

_SAMPLE_CHARACTERS = 60_000
_SAMPLE_CELLS = 10_000


def read_text(source: Input, progress: Progress) -> Table:
    return _with_decimal_mark(_read_text, source, progress)


def read_workbook(source: Input, progress: Progress) -> Table:
    return _with_decimal_mark(_read_workbook, source, progress)


def _with_decimal_mark(read: Callable[[Input, Progress], Table], source: Input, progress: Progress) -> Table:
    table = read(source, progress)
    if table.input.options.decimal is None:
        # The first rows held only whole numbers. Any commas further down are among the words.
        mark = decimal_mark((word.text for word in table.words), source.name, point_is_usual=True)
        if mark == "," and not any(np.any(table.numbers(row) % 1 > 0) for row in table.cells):
            return read(source.with_options(decimal=mark), progress)
        table = replace(table, input=table.input.with_options(decimal="."))
    return table


def _read_text(source: Input, progress: Progress) -> Table:
    file, options = source.name, source.options
    encoding = options.encoding or delimited_text.detect_encoding(source)
    with delimited_text.open_lines(source, encoding) as lines:
        head = take_sample(lines, _weight_of_line, _SAMPLE_CHARACTERS)
        declared = delimited_text.declared_separator(head[0][1]) if head else None
        if declared:
            head = head[1:]
        if not head:
            raise InputError(f"{file} is empty.")
        separator = options.separator or declared or delimited_text.detect_separator([line for _, line in head])
        # Spaces may only pad the cells, so their number says nothing of the width.
        least_width = 0 if separator == " " else min(line.count(separator) for _, line in head[-2:])
        limits.check_size(file, len(head), least_width)
        rows = list(delimited_text.split_lines(iter(head), separator, file))
        layout = find_layout(rows, options.header_row, file)
        count = delimited_text.count_lines(chain(head, lines), file, len(layout.header), progress)
    decimal = options.decimal or sampled_decimal_mark(rows, layout, file, separator)
    source = source.with_options(encoding=encoding, separator=separator, decimal=decimal, sheet=None, use_hidden=None)
    parser = RowParser(source, layout, count, progress)
    with delimited_text.open_lines(source, encoding) as lines:
        parser.add_lines(lines, separator)
    return replace(parser.table(), preamble=tuple(line for number, line in head if number < layout.header_row))


def _weight_of_line(numbered_line: tuple[int, str]) -> int:
    _, line = numbered_line
    return 0 if delimited_text.is_remark(line) else len(line)


def _read_workbook(source: Input, progress: Progress) -> Table:
    worksheet = workbooks.open_worksheet(source, progress)
    head = take_sample(worksheet.rows(), lambda row: len(row[1]) - row[1].count(""), _SAMPLE_CELLS)
    if not head:
        raise InputError(f"The sheet of {source.name} is empty.")
    rows, typed = [], []
    for number, cells in head:
        rows.append(Row(number, [spell_number(cell) if isinstance(cell, float) else cell for cell in cells]))
        # Only a number that was typed as text can show a decimal mark.
        typed.append(Row(number, [cell if isinstance(cell, str) else "" for cell in cells]))
    layout = find_layout(rows, source.options.header_row, source.name)
    decimal = source.options.decimal or sampled_decimal_mark(typed, layout, source.name, "\t")
    source = source.with_options(encoding=None, separator=None, decimal=decimal, sheet=worksheet.sheet.name)
    parser = RowParser(source, layout, worksheet.sheet.height, progress)
    for number, cells in parser.tracked(worksheet.rows()):
        if number == layout.header_row:
            parser.add_header(cells)
        else:
            parser.add_cells(number, cells)
    table = parser.table()
    return replace(table, sheets=worksheet.siblings, notes=(*worksheet.notes, *table.notes))
