"""Numbers such as -999 and 9999 that stand for a gap."""

from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.phrases import counted
from engine.data.cells.table import Table, blocks

_CODES = np.array([sign * (10.0**digits - 1) for digits in range(1, 7) for sign in (-1, 1) if (sign, digits) != (1, 1)])


def without_gap_codes(table: Table) -> Table:
    """A code is the least or the greatest number of its column, and far from the others."""
    cells, notes = table.cells, []
    extremes = np.fmin.reduce(cells), np.fmax.reduce(cells)
    for code in _CODES[np.isin(_CODES, extremes)].tolist():
        alone = abs(code) > 99 and not any(_near(cells[each], code) for each in blocks(*cells.shape))
        suspects = np.flatnonzero(extremes[code > 0] == code).tolist()
        if places := [place for place in suspects if alone or _marks_gaps(cells[:, place], code)]:
            cells, count = cells.copy() if cells is table.cells else cells, 0
            for place in places:
                count += int(np.count_nonzero(coded := cells[:, place] == code))
                cells[coded, place] = np.nan
            notes.append(
                f"In {table.file}, {code:.0f} was read as a mark for a missing value, in {counted(count, 'cell')}."
            )
    return replace(table, cells=cells, notes=(*table.notes, *notes)) if notes else table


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
