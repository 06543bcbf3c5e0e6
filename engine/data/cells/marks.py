"""The user's word on cells: that one marks a gap, is a low value or is real, or that some stand as written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from engine.base.decisions import Undo
from engine.data.cells.spelling import Form, Word, read_word
from engine.data.cells.table import Table, blocks, word_places
from engine.data.names import column_key, study_key

LOW, GAP = "low", "gap"
"""The two ways to read a cell such as <LOD."""


class AsWritten(StrEnum):
    """What the user can have taken as it stands in the files."""

    ROWS = "rows"
    EXPORTS = "exports"
    STRANDS = "strands"
    TIMES = "times"
    UNITS = "units"
    SCALES = "scales"
    CLASSES = "classes"

    @property
    def undo(self) -> tuple[Undo, ...]:
        return (Undo("--as-written", self.value),)


@dataclass(frozen=True)
class Marks:
    """A gap or a real number may be for one column, as COLUMN=VALUE."""

    gaps: tuple[str, ...] = ()
    lows: tuple[str, ...] = ()
    reals: tuple[str, ...] = ()
    as_written: tuple[str, ...] = ()


def marked_columns(table: Table, texts: Sequence[str]) -> list[tuple[list[int], Word]]:
    """Returns, for each VALUE or COLUMN=VALUE, the places of the columns that it is for, and the value."""
    if not texts:
        return []
    keys, found = list(map(column_key, table.header)), []
    for text in texts:
        name, _, value = text.partition("=")
        named = [place for place, key in enumerate(keys) if value and name and key == column_key(name)]
        if named:
            found.append((named, read_word(value, ".")))
        else:
            found.append((list(range(len(keys))), read_word(text, ".")))
    return found


def with_marks(table: Table, marks: Marks) -> Table:
    if lows := set(map(study_key, marks.lows)):
        words = [Word(word.text, Form.BELOW_LIMIT) if study_key(word.text) in lows else word for word in table.words]
        table = replace(table, words=words)
    cells = table.cells.copy() if marks.gaps else table.cells
    for places, mark in marked_columns(table, marks.gaps):
        key = study_key(mark.text)
        named = np.array([study_key(word.text) == key or word.number == mark.number for word in table.words] + [False])
        for stretch in blocks(*cells.shape):
            chosen = cells[stretch, places]
            cells[stretch, places] = np.where(named[word_places(chosen)] | (chosen == mark.number), np.nan, chosen)
    return replace(table, cells=cells) if marks.gaps else table
