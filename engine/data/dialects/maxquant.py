"""MaxQuant's protein groups, in which an intensity of 0 was not measured, and some proteins are decoys."""

import re
from dataclasses import replace

import numpy as np

from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.phrases import counted
from engine.data.cells.marks import Marks
from engine.data.cells.table import Hint, Table

_INTENSITY = re.compile(r"(?:LFQ[ .]intensity|Intensity|iBAQ|Reporter[ .]intensity)[ .]")
_FALSE_PROTEIN = re.compile(r"(?:.*;)?(?:rev|con)__|(?:decoy|contam)_", re.IGNORECASE)
_LEAST_INTENSITY = 1e4


def plain(table: Table, marks: Marks) -> Table:
    intensities = np.array([bool(_INTENSITY.match(title)) for title in table.header])
    if "0" in marks.reals or not intensities.any():
        return table
    zeros = intensities & (table.cells == 0)
    if not (zeros.any() and np.fmax.reduce(table.cells[:, intensities], axis=None) > _LEAST_INTENSITY):
        return table
    count = int(zeros.sum())
    text = f"In {table.file}, 0 was read as a gap in {counted(count, 'cell')}, since MaxQuant marks gaps that way."
    decision = Decision(DecisionKind.GAP_CODE, text, (), count, (Undo("--real", "0"),), weighty=True)
    return replace(table, cells=np.where(zeros, np.nan, table.cells), notes=(*table.notes, decision))


def hints(table: Table) -> dict[str, Hint]:
    return {name: Hint.BOOKKEEPING for name in table.header if "_" in name and _FALSE_PROTEIN.match(name)}
