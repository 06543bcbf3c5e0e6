"""R/qtl's table, which gives the markers' chromosomes and positions in rows that are blank under the first column."""

import numpy as np

from engine.data.cells.marks import AsWritten, Marks
from engine.data.cells.table import Table


def plain(table: Table, _: Marks) -> Table:
    start = table.rows_above_header
    first_rows, below = table.cells[start : start + 3], table.cells[start + 3 : start + 23]
    if not (len(below) and table.is_gap(first_rows[:1, 0])[0]):
        return table
    calls = table.is_text(below).sum(axis=0) > len(below) / 2
    if calls.sum() < 3:
        return table
    numbered = np.isfinite(table.numbers(first_rows))[:, calls].mean(axis=1) > 0.5
    count = int(np.logical_and.accumulate(numbered & table.is_gap(first_rows[:, 0])).sum())
    return table.without_descriptions(count, AsWritten.EXPORTS.undo)
