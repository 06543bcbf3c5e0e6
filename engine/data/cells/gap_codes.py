"""Numbers that stand for a gap: -999 and 9999, a 9 among genotypes, and a 0 where nothing can be 0."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.phrases import counted, listed
from engine.data import hints
from engine.data.cells.marks import marked_columns
from engine.data.cells.table import GapCode, Table, blocks

_CODES = np.array([sign * (10.0**digits - 1) for digits in range(1, 7) for sign in (-1, 1) if (sign, digits) != (1, 1)])
_NO_CALLS = (9.0, 5.0, -1.0)
_LEAST_MARKERS, _NARROW, _MOST_NAMED = 10, 100, 20
_FAR_ZERO, _MOST_ZEROS = 5, 0.2
"""Under an unknown name, a 0 is a gap if it lies this many deviations below the rest, in at most this share of rows."""
_LEAST_INTENSITY = 1e4

Found = Iterator[tuple[float, list[int]]]
"""Each code, with the places of the columns in which it is one."""


def without_gap_codes(table: Table, reals: Sequence[str], *, intensities: bool = False) -> Table:
    """A code is the least or the greatest number of its column. MaxQuant's `intensities` have 0 for one."""
    real = marked_columns(table, reals)
    extremes = np.fmin.reduce(table.cells), np.fmax.reduce(table.cells)
    for find in (_nines, _no_calls, _unquantified if intensities else _zeros):
        for code, found in list(find(table, *extremes)):
            spared = {place for places, word in real if word.number == code for place in places}
            if places := [place for place in found if place not in spared]:
                table = _without(table, code, places)
                extremes = np.fmin.reduce(table.cells), np.fmax.reduce(table.cells)
    return table


def _without(table: Table, code: float, places: list[int]) -> Table:
    cells, count, codes, names = (
        table.cells if table.codes else table.cells.copy(),
        0,
        [],
        [table.header[p] for p in places],
    )
    for place, name in zip(places, names, strict=True):
        count += len(rows := np.flatnonzero(cells[:, place] == code))
        cells[rows, place] = np.nan
        if len(places) <= _MOST_NAMED:
            low, high = np.fmin.reduce(cells[:, place]), np.fmax.reduce(cells[:, place])
            codes.append(GapCode(name, code, table.place(rows[0], name) * bool(code == -9 and low - code < high - low)))
    note = f"In {table.file}, {code:.0f} was read as a mark for a missing value, in {counted(count, 'cell')} of "
    notes = (*table.notes, f"{note}{listed(names, 3)}.")
    return replace(table, cells=cells, notes=notes, codes=(*table.codes, *(codes or [GapCode("", code)])))


def _nines(table: Table, lows: Floats, highs: Floats) -> Found:
    for code in _CODES[np.isin(_CODES, [lows, highs])].tolist():
        alone = abs(code) > 99 and not any(_near(table.cells[each], code) for each in blocks(*table.cells.shape))
        suspects = np.flatnonzero((highs if code > 0 else lows) == code).tolist()
        yield code, [place for place in suspects if alone or _marks_gaps(table.cells[:, place], code)]


def _no_calls(table: Table, lows: Floats, highs: Floats) -> Found:
    """Nearly every column holds 0 to 2 but for the code, whereas rare counts would have their 3s and 4s."""
    for code in _NO_CALLS:
        fits, coded = np.isin(lows, code) | (lows >= 0), (highs if code > 0 else lows) == code
        fits &= (highs <= 2) | (highs == code)
        if not (coded & fits).any() or (len(lows) > _NARROW and fits.mean() < 0.9):
            continue
        uses, twos = np.zeros((2, len(lows)))
        for cells in (table.cells[each] for each in blocks(*table.cells.shape)):
            fits &= ~((cells != code) & ((cells < 0) | (cells > 2))).any(axis=0)
            uses, twos = uses + (cells == code).sum(axis=0), twos + (cells == 2).sum(axis=0)
        panel = fits.sum() >= max(_LEAST_MARKERS, 0.9 * np.isfinite(lows).sum() - _LEAST_MARKERS)
        # Markers coded −1, 0 and 1 have no 2s, and copy numbers have fewer 2s than losses.
        if panel and (code > 0 or twos[fits].sum() > uses[fits].sum() / 2):
            yield code, np.flatnonzero(fits & coded).tolist()
        elif code == 9 and len(lows) <= _NARROW:
            yield code, np.flatnonzero(fits & (uses >= 3) & (uses < table.size / 2) & (lows < 2)).tolist()


def _zeros(table: Table, lows: Floats, _: Floats) -> Found:
    """In a wide table where many columns have zeros, those are counts of none."""
    suspects = np.flatnonzero(lows == 0).tolist()
    usual = len(lows) > _NARROW and len(suspects) > _LEAST_MARKERS
    yield 0.0, [] if usual else [p for p in suspects if _zero_marks_gaps(table.cells[:, p], table.header[p])]


def _zero_marks_gaps(column: Floats, name: str) -> bool:
    others, zeros = column[column > 0], np.count_nonzero(column == 0)
    if len(np.unique(others[:1000])) <= 10:
        return False
    if hints.names_vital_sign(name):
        return bool(np.quantile(others, 0.05) > np.median(others) / 5)
    return bool(zeros <= _MOST_ZEROS * len(column) and others.mean() > _FAR_ZERO * others.std() < 2 * others.min())


def _unquantified(table: Table, lows: Floats, highs: Floats) -> Found:
    yield (
        0.0,
        np.flatnonzero(lows == 0).tolist() if np.median(highs[highs > 0].tolist() or 0) > _LEAST_INTENSITY else [],
    )


def _near(cells: Floats, code: float) -> bool:
    """Whether any other number comes within a third of the code, or passes it."""
    beyond = cells[cells > code / 3] if code > 0 else cells[cells < code / 3]
    return not np.isin(beyond, _CODES).all()


def _marks_gaps(column: Floats, code: float) -> bool:
    """A rare taxon may well count 99 or 999 in one sample. It will not do so twice, nor among steady numbers."""
    others = column[np.isfinite(column) & (column != code)] * np.sign(code)
    if len(others) < 5 or others.min() == (nearest := others.max()):
        return False
    if nearest <= 0:
        # The code is its column's only negative number, or its only positive one.
        return code < 0 or code > 99
    if np.count_nonzero(column == code) > 1:
        return abs(code) > 3 * nearest
    return bool(abs(code) > 10 * nearest and np.median(np.abs(others)) > nearest / 10)
