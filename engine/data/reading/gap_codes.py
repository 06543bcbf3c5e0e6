"""Numbers such as -999 that stand for a gap."""

from dataclasses import replace

import numpy as np

from engine.base.phrases import counted
from engine.data.reading.table import Table, blocks

_CODES = (-99999.0, -9999.0, -999.0)


def without_gap_codes(table: Table) -> Table:
    """A code is a gap only where no other number in the table comes within a third of it. Changes the cells."""
    parts = [table.cells[stretch] for stretch in blocks(*table.cells.shape)]
    if (code := min(np.fmin.reduce(part, axis=None, initial=0) for part in parts)) not in _CODES:
        return table
    if any(((part < code / 3) & (part != code)).any() for part in parts):
        return table
    count = 0
    for part in parts:
        count += int(np.count_nonzero(coded := part == code))
        part[coded] = np.nan
    note = f"In {table.file}, {code:.0f} was read as a mark for a missing value, in {counted(count, 'cell')}."
    return replace(table, notes=(*table.notes, note))
