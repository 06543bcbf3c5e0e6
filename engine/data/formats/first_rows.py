"""A file's first rows, measured so as to tell rows of names from rows of data."""

import math
from collections import Counter

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.data import vocabulary
from engine.data.cells.spelling import MISSING_MARKS, marks_no_value, plain_number, read_word
from engine.data.formats.delimited_text import COMMENT_MARKS, Row


def is_comment(cells: list[str]) -> bool:
    first = cells[0].strip()
    return first.startswith(COMMENT_MARKS) and not first[1:].isdecimal() and first.casefold() not in MISSING_MARKS


class FirstRows:
    """The first rows as a grid, with decimal commas read as points: close enough to tell names from data."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = [Row(row.number, list(map(str.strip, row.cells))) for row in rows]
        self.filled = [len(row.cells) - row.cells.count("") for row in self.rows]
        table = [index for index, row in enumerate(self.rows) if not is_comment(row.cells)]
        table = table if len(table) > 1 else list(range(len(rows)))
        widths: Counter[int] = Counter()
        for index in reversed(table):
            widths[len(self.rows[index].cells)] += self.filled[index] + 1
        self.width = widths.most_common(1)[0][0]
        regular = [index for index in table if len(self.rows[index].cells) == self.width]
        fullest = max(self.filled[index] for index in regular[len(regular) // 2 :])
        regular = [index for index in regular if 2 * self.filled[index] > fullest] or regular
        self.body = regular[len(regular) // 2 :][-40:]
        self.used = float(np.median([self.filled[index] for index in self.body]))
        self.extent = max(filled_extent(self.rows[index].cells) for index in self.body)
        numbers, words = zip(*map(self.parse, self.body), strict=True)
        self.numbers = np.array(numbers)
        self.numeric: Flags = np.isfinite(self.numbers).sum(axis=0) > np.sum(words, axis=0)

    def cells(self, index: int) -> list[str]:
        """Returns a row's cells at the table's width. One that is a cell short is aligned as R's header would be."""
        cells = self.rows[index].cells
        if cells[0] == "#" and len(cells) > self.width:
            cells = cells[1:]
        if len(cells) == self.extent - 1 or (len(cells) == self.width - 1 and not cells[-1]):
            cells = ["", *cells]
        return cells + [""] * (self.width - len(cells))

    def parse(self, index: int) -> tuple[Floats, Flags]:
        """Returns a row's numbers, and which of its cells are words."""
        cells = self.cells(index)[: self.width]
        numbers = np.fromiter(map(_rough_number, cells), float, self.width)
        words = np.isnan(numbers)
        words[words] = [not marks_no_value(cells[place]) for place in np.flatnonzero(words).tolist()]
        return numbers, words

    def is_full(self, index: int) -> bool:
        return len(self.rows[index].cells) >= self.extent - 1 and 2 * self.filled[index] >= self.used

    def may_be_data(self, index: int) -> bool:
        cells = self.rows[index].cells
        return len(cells) == self.width and self.is_full(index) and not is_comment(cells)

    def unlike_data(self, index: int) -> tuple[int, bool]:
        """Returns how many different names a row gives the number columns, and whether it is surely no data row."""
        cells = self.cells(index)
        numbers, words = self.parse(index)
        if not self.numeric.any():
            return self._unlike_words(index), True
        names = {cells[place] for place in np.flatnonzero(words & self.numeric)}
        counted = np.isfinite(numbers) & self.numeric
        others = self.numbers[[other != index for other in self.body]][:, counted]
        candidates = numbers[counted]
        corner = not cells[0] or vocabulary.SAMPLE.fits(cells[0]) or vocabulary.FEATURE.fits(cells[0])
        corner = corner and all(self.cells(other)[0] not in ("", cells[0]) for other in self.body[:3])
        axis = _is_axis(candidates) and not any(map(_is_axis, others))
        if corner or axis or _is_outlying(candidates, others):
            return len(names) + len(set(candidates.tolist())), bool(names or corner or axis)
        return len(names), True

    def _unlike_words(self, index: int) -> int:
        others = [self.cells(other) for other in self.body if other != index]
        cells = self.cells(index)[: min(self.width, 200)]
        new = {cell for place, cell in enumerate(cells) if all(cell != row[place] for row in others)}
        return len(new) if 2 * len(new) > len(cells) else 0


def _rough_number(cell: str) -> float:
    if not cell or cell[0].isalpha():
        return math.nan
    if (number := plain_number(cell.replace(",", "."))) is not None:
        return number
    return np.fmax(read_word(cell, ".").number, read_word(cell, ",").number)


def filled_extent(cells: list[str]) -> int:
    return next((place + 1 for place in reversed(range(len(cells))) if cells[place]), 0)


def _is_axis(numbers: Floats) -> bool:
    """Returns whether the numbers run in nearly even steps, as wavelengths do."""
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
