"""Finds the table among a file's first rows: where its names are, where its data start, and what each column holds."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from fastnumbers import try_array

from engine.arrays import Flags, Floats
from engine.data import hints
from engine.data.names import tidy
from engine.data.problems import NeedsChoice, Setting
from engine.data.request import NO_HEADER
from engine.data.spelling import MISSING_MARKS, looks_numeric, read_word
from engine.data.text_files import Row
from engine.errors import InputError

_MOST_LABEL_COLUMNS = 16
_LOSES_SPELLING = re.compile(r"0\d+|\d{16,}")


@dataclass(frozen=True)
class Layout:
    header_row: int
    header: tuple[str, ...]
    least_width: int
    """A row may lack only those last cells that have no name."""
    first_row: int
    """Where reading starts. Full rows just above the header are read too: they matter if samples are in columns."""
    numeric: Flags
    labels: tuple[int, ...]
    """Columns that may hold ids or study names, whose spelling is to be kept."""


def is_comment(cells: list[str]) -> bool:
    return cells[0].lstrip().startswith("#") and cells[0].strip().casefold() not in MISSING_MARKS


class _Sample:
    """The first rows as a grid, with decimal commas read as points: close enough to tell names from data."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = [Row(row.number, [cell.strip() for cell in row.cells]) for row in rows]
        self.filled = [len(row.cells) - row.cells.count("") for row in self.rows]
        table = [i for i, row in enumerate(self.rows) if not is_comment(row.cells)]
        table = table if len(table) > 1 else list(range(len(rows)))
        widths: Counter[int] = Counter()
        for i in reversed(table):
            widths[len(self.rows[i].cells)] += self.filled[i] + 1
        self.width = widths.most_common(1)[0][0]
        regular = [i for i in table if len(self.rows[i].cells) == self.width]
        fullest = max(self.filled[i] for i in regular[len(regular) // 2 :])
        regular = [i for i in regular if 2 * self.filled[i] > fullest] or regular
        self.body = regular[len(regular) // 2 :][-40:]
        self.used = float(np.median([self.filled[i] for i in self.body]))
        self.extent = max(_extent(self.rows[i].cells) for i in self.body)
        numbers, words = zip(*map(self.parse, self.body), strict=True)
        self.numbers = np.array(numbers)
        self.numeric: Flags = np.isfinite(self.numbers).sum(axis=0) > np.sum(words, axis=0)

    def cells(self, index: int) -> list[str]:
        """A row's cells at the table's width. One that is a cell short is aligned as R's header would be."""
        cells = self.rows[index].cells
        if cells[0] == "#" and len(cells) > self.width:
            cells = cells[1:]
        if len(cells) == self.extent - 1 or (len(cells) == self.width - 1 and not cells[-1]):
            cells = ["", *cells]
        return cells + [""] * (self.width - len(cells))

    def parse(self, index: int) -> tuple[Floats, Flags]:
        """A row's numbers, and which of its cells are words."""
        cells = self.cells(index)[: self.width]
        numbers = try_array([cell.replace(",", ".") for cell in cells], on_fail=np.nan, inf=np.nan)
        words = np.zeros(self.width, dtype=bool)
        for place in np.flatnonzero(np.isnan(numbers)).tolist():
            cell = cells[place]
            if cell and not cell[0].isalpha():
                numbers[place] = np.fmax(read_word(cell, ".").number, read_word(cell, ",").number)
            words[place] = math.isnan(numbers[place]) and cell.casefold() not in MISSING_MARKS
        return numbers, words

    def is_full(self, index: int) -> bool:
        return len(self.rows[index].cells) >= self.extent - 1 and 2 * self.filled[index] >= self.used

    def unlike_data(self, index: int) -> tuple[int, bool]:
        """How many different names a row would give to the number columns, and whether it is surely no data row."""
        cells = self.cells(index)
        numbers, words = self.parse(index)
        if not self.numeric.any():
            return self._unlike_words(index), True
        names = {cells[place] for place in np.flatnonzero(words & self.numeric)}
        counted = np.isfinite(numbers) & self.numeric
        others = self.numbers[[i != index for i in self.body]][:, counted]
        own = numbers[counted]
        corner = not cells[0] or hints.names_samples(cells[0]) or hints.names_features(cells[0])
        corner = corner and all(self.cells(i)[0] not in ("", cells[0]) for i in self.body[:3])
        axis = _is_axis(own) and not any(map(_is_axis, others))
        if corner or axis or _is_outlying(own, others):
            return len(names) + len(set(own.tolist())), bool(names or corner or axis)
        return len(names), True

    def _unlike_words(self, index: int) -> int:
        others = [self.cells(i) for i in self.body if i != index]
        cells = self.cells(index)[: min(self.width, 200)]
        new = {cell for place, cell in enumerate(cells) if all(cell != row[place] for row in others)}
        return len(new) if 2 * len(new) > len(cells) else 0


def _extent(cells: list[str]) -> int:
    return next((place + 1 for place in reversed(range(len(cells))) if cells[place]), 0)


def _is_axis(numbers: Floats) -> bool:
    """Whether the numbers run in nearly even steps, as wavelengths do."""
    if len(numbers) < 3 or not np.all(np.abs(numbers) < 1e15):
        return False
    steps = np.diff(numbers) * np.sign(numbers[1] - numbers[0])
    typical = np.median(steps)
    return bool(steps.min() > 0 and np.mean(np.abs(steps - typical) < 0.1 * typical) > 0.7)


def _is_outlying(numbers: Floats, others: Floats) -> bool:
    if not others.size:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        outside = np.abs(numbers - (low + high) / 2) > 3 * (high - low)
    only_whole = len(numbers) > 4 and np.all(numbers % 1 == 0) and np.mean(others % 1 > 0) > 0.8
    return bool(outside.mean() > 0.5 or only_whole)


def find_layout(rows: list[Row], header_row: int | None, file: str) -> Layout:
    sample = _Sample(rows)
    if header_row is None:
        index = _find_header(sample, file)
    elif header_row == NO_HEADER:
        index = None
    elif (index := next((i for i, row in enumerate(rows) if row.number == header_row), None)) is None:
        raise NeedsChoice(f"Row {header_row} of {file} holds no column names.", Setting.HEADER, file=file)
    if index is None:
        first = next(i for i in range(len(rows)) if i in sample.body or _may_be_data(sample, i))
        header = [""] * sample.width
    else:
        first, header = index, [tidy(cell) for cell in sample.cells(index)]
        header[0] = header[0].lstrip("# ") or header[0]
        _check_width(sample, index, file)
        while first and rows[first - 1].number == rows[first].number - 1 and _may_be_data(sample, first - 1):
            first -= 1
    numeric = np.pad(sample.numeric, (0, len(header) - sample.width))
    return Layout(
        NO_HEADER if index is None else rows[index].number,
        tuple(header),
        sample.extent if index is None else _extent(header),
        rows[first].number,
        numeric,
        _label_columns(sample, header),
    )


def _may_be_data(sample: _Sample, index: int) -> bool:
    cells = sample.rows[index].cells
    return len(cells) == sample.width and sample.is_full(index) and not is_comment(cells)


def _find_header(sample: _Sample, file: str) -> int | None:
    """Of the rows above the first plain row of data, the one that best names the columns."""
    rows = sample.rows
    if len(rows) == 1:
        return 0
    headings = []
    for index in filter(sample.is_full, range(len(rows))):
        names, sure = sample.unlike_data(index)
        if names:
            adjoins = index + 1 < len(rows) and rows[index + 1].number == rows[index].number + 1
            fits = len(rows[index].cells) <= sample.width and not is_comment(rows[index].cells)
            headings.append((names, sure, fits, adjoins, -index))
        elif sample.filled[index] >= 0.9 * sample.used and _may_be_data(sample, index):
            break
        if index >= sample.body[0]:
            break
    if not headings:
        for above, row in pairwise(range(len(rows))):
            if _may_be_data(sample, row):
                if not _may_be_data(sample, above) and sample.filled[above] > max(2, sample.width / 3):
                    _check_width(sample, above, file)
                break
        return None
    _, sure, _, _, minus_index = max(headings)
    if not sure:
        number = rows[-minus_index].number
        cause = f"Row {number} of {file} holds only numbers, unlike those below it. They may be names or data."
        raise NeedsChoice(cause, Setting.HEADER, file=file, suggestion=str(number))
    return -minus_index


def _check_width(sample: _Sample, index: int, file: str) -> None:
    row = sample.rows[index]
    if len(row.cells) >= sample.extent or is_comment(row.cells):
        return
    row_names = [sample.rows[i].cells[0] for i in sample.body if i != index]
    if (
        len(row.cells) < sample.extent - 1
        or len(set(row_names)) < len(row_names)
        or any("." in n and looks_numeric(n) for n in row_names)
    ):
        raise InputError(
            f"{file} has {len(row.cells):,} column names in row {row.number}, but {sample.extent:,} cells in the rows "
            "below. A name is missing, or the separator also occurs inside cells, as a decimal comma does."
        )


def _label_columns(sample: _Sample, header: list[str]) -> tuple[int, ...]:
    cells = sample.rows[sample.body[0]].cells
    measured = np.any(sample.numbers % 1 > 0, axis=0)

    def suspicion(place: int) -> int:
        name = header[place]
        if name[:1].isalpha() and (hints.names_samples(name) or hints.study_rank(name) is not None):
            return 2
        if not sample.numeric[place]:
            return 1
        return int(not measured[place] and bool(_LOSES_SPELLING.fullmatch(cells[place])))

    suspects = sorted((-rank, place) for place in range(sample.width) if (rank := suspicion(place)))
    return tuple(place for _, place in suspects[:_MOST_LABEL_COLUMNS])
