"""Finds the table among a file's first rows: where its names are, where its data start, and what each column holds."""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Flags
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.inputs import NO_HEADER
from engine.data import vocabulary
from engine.data.cells.spelling import CODE, is_unit, looks_numeric
from engine.data.formats.delimited_text import Row
from engine.data.formats.first_rows import FirstRows, filled_extent, is_comment
from engine.data.names import tidy

_MOST_LABEL_COLUMNS = 64


@dataclass(frozen=True)
class Layout:
    header_row: int
    header: tuple[str, ...]
    least_width: int
    """A row may lack only those last cells that have no name."""
    first_row: int
    """Where reading starts. Full rows just above the header are read too: they matter if samples are in columns."""
    numeric: Flags
    ids_start_with_hash: bool
    labels: tuple[int, ...]
    """Columns that may hold ids or study names, whose spelling is to be kept."""


def find_layout(rows: list[Row], header_row: int | None, file: str) -> Layout:
    sample = FirstRows(rows)
    if header_row is None:
        index = _find_header(sample, file)
    elif header_row == NO_HEADER:
        index = None
    elif header_row in (numbers := [row.number for row in rows]):
        index = numbers.index(header_row)
    else:
        raise NeedsChoice(f"Row {header_row} of {file} holds no column names.", Setting.HEADER, file=file)
    if index is None:
        first = next(place for place in range(len(rows)) if place in sample.body or sample.may_be_data(place))
        header = [""] * sample.width
    else:
        first, header = index, [tidy(cell) for cell in sample.cells(index)]
        header[0] = header[0].lstrip("# ") or header[0]
        _check_width(sample, index, file)
        while first and rows[first - 1].number == rows[first].number - 1 and sample.may_be_data(first - 1):
            first -= 1
    numeric = np.pad(sample.numeric, (0, len(header) - sample.width))
    return Layout(
        NO_HEADER if index is None else rows[index].number,
        tuple(header),
        sample.extent if index is None else filled_extent(header),
        rows[first].number,
        numeric,
        all(is_comment(sample.rows[place].cells) for place in sample.body),
        _label_columns(sample, header),
    )


def _find_header(sample: FirstRows, file: str) -> int | None:
    """Returns the row that best names the columns, among those above the first plain row of data."""
    rows = sample.rows
    if len(rows) == 1:
        return 0
    # A corner such as ID_REF shows the header, whatever rows of description stand above it. But NM is also a state.
    for index in filter(sample.may_be_data, range(sample.body[0])):
        if vocabulary.FEATURE.fits(sample.cells(index)[0]):
            words = sample.parse(index)[1] & sample.numeric
            if words.sum() > max(2, 0.9 * sample.numeric.sum()):
                return index
    headings, last = {}, 0
    for last in filter(sample.is_full, range(len(rows))):
        names, sure = sample.unlike_data(last)
        if names:
            headings[last] = names, sure
        # With no number columns to tell them by, all rows look like headings.
        is_data = not sample.numeric.any() if names else sample.filled[last] >= 0.9 * sample.used
        if last >= sample.body[0] or (is_data and sample.may_be_data(last)):
            break
    if not headings:
        above = next(filter(sample.may_be_data, range(len(rows))), 0) - 1
        if above >= 0 and sample.filled[above] > max(2, sample.width / 3):
            _check_width(sample, above, file)
        return None

    def merit(index: int) -> tuple[int, ...]:
        cells = rows[index].cells
        fits = len(cells) <= sample.width and not is_comment(cells)
        adjoins_the_data = rows[last].number - rows[index].number == last - index
        only_names = not any(is_unit(cell) or looks_numeric(cell) for cell in cells[:50])
        return *headings[index], fits, adjoins_the_data, only_names, -index

    best = max(headings, key=merit)
    if not headings[best][1]:
        cause = f"Row {rows[best].number} of {file} holds only numbers, unlike those below. They may be names or data."
        raise NeedsChoice(cause, Setting.HEADER, file=file, suggestion=str(rows[best].number))
    return best


def _check_width(sample: FirstRows, index: int, file: str) -> None:
    row = sample.rows[index]
    if len(row.cells) >= sample.extent or is_comment(row.cells):
        return
    row_names = [sample.rows[other].cells[0] for other in sample.body if other != index]
    if (
        len(row.cells) < sample.extent - 1
        or len(set(row_names)) < len(row_names)
        or any("." in name and looks_numeric(name) for name in row_names)
    ):
        raise InputError(
            f"{file} has {len(row.cells):,} column names in row {row.number}, but {sample.extent:,} cells in the rows "
            "below. A name is missing, or the separator also occurs inside cells, as a decimal comma does."
        )


def _label_columns(sample: FirstRows, header: list[str]) -> tuple[int, ...]:
    rows = [sample.rows[index].cells for index in sample.body[:4]]
    measured = np.any(sample.numbers % 1 > 0, axis=0)

    def suspicion(place: int) -> int:
        name = header[place]
        if name[:1].isalpha() and (vocabulary.SAMPLE.fits(name) or vocabulary.STUDY.fits(name)):
            return 2
        if not sample.numeric[place]:
            return 1
        if not measured[place] and any(CODE.fullmatch(cells[place]) for cells in rows):
            return 1
        return 0

    suspects = sorted((-rank, place) for place in range(sample.width) if (rank := suspicion(place)))
    return tuple(place for _, place in suspects[:_MOST_LABEL_COLUMNS])
