"""DArT's report with one row for each marker, in which 2 is the heterozygote."""

from dataclasses import replace

import numpy as np

from engine.base.decisions import Decision, DecisionKind
from engine.data.cells.marks import AsWritten, Marks
from engine.data.cells.table import Table


def plain(table: Table, _: Marks) -> Table:
    titles = {title.casefold() for title in table.header[:40]}
    if not (titles & {"alleleid", "cloneid"} and titles & {"callrate", "oneratioref", "freqhomref", "snpposition"}):
        return table
    # A report of presence and absence has no 2s among its calls.
    calls = (np.isin(table.cells, (0, 1, 2)) | np.isnan(table.cells)).all(axis=0)
    ones, twos = calls & (table.cells == 1), calls & (table.cells == 2)
    if 2 * twos.any(axis=0).sum() <= ones.any(axis=0).sum():
        return table
    cells = table.cells.copy()
    cells[ones], cells[twos] = 2, 1
    text = f"{table.file} is a DArT report, so 2 was read as the heterozygote, and 1 as two copies."
    decision = Decision(DecisionKind.CODING, text, (), int(ones.sum() + twos.sum()), AsWritten.EXPORTS.undo)
    return replace(table, cells=cells, notes=(*table.notes, decision))
